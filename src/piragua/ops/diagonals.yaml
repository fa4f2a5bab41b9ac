- op: eye
  args: (Scalar(int64_t) num_rows, Scalar(int64_t) num_columns = -1,
    DataType dtype = DataType::FLOAT32, Place place = {})
  output: Tensor(out)
  traits: ForwardOnly
  compat:
    outputs: {out: Out}
    scalar:
      num_rows: {data_type: int64_t, support_tensor: true}
      num_columns: {data_type: int64_t, support_tensor: true}

- op: tril
  args: (Tensor x, int diagonal = 0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: tril_grad
  compat: {op: tril_triu, inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool lower = true]}}
- backward_op: tril_grad
  forward: tril (Tensor x, int diagonal) -> Tensor(out)
  args: (Tensor out_grad, int diagonal)
  output: Tensor(x_grad)

- op: triu
  args: (Tensor x, int diagonal = 0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: triu_grad
  compat: {op: tril_triu, inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool lower = false]}}
- backward_op: triu_grad
  forward: triu (Tensor x, int diagonal) -> Tensor(out)
  args: (Tensor out_grad, int diagonal)
  output: Tensor(x_grad)

- legacy_op: tril_triu
  args: (Tensor X, int diagonal = 0, bool lower = false)
  output: Tensor(Out)

- op: tril_indices
  args: (int rows, int cols, int offset, DataType dtype, Place place = {})
  output: Tensor(out)
  compat: {defaults: {rows: 0, cols: 0, offset: 0, dtype: 3}}

- op: triu_indices
  args: (int row, int col, int offset, DataType dtype, Place place = {})
  output: Tensor(out)
  compat: {defaults: {row: 0, col: 0, offset: 0, dtype: 3}}

- op: diagonal
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  output: Tensor(out)
  backward: diagonal_grad
  compat: {inputs: {x: Input}, outputs: {out: Out}}
- backward_op: diagonal_grad
  forward: diagonal (Tensor x, int offset, int axis1, int axis2) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int offset = 0, int axis1 = 0, int axis2 = 1)
  output: Tensor(x_grad)

- op: diag
  args: (Tensor x, int offset = 0, float padding_value = 0.0)
  output: Tensor(out)
  backward: diag_grad
  compat: {op: diag_v2, inputs: {x: X}, outputs: {out: Out}}
- backward_op: diag_grad
  forward: diag (Tensor x, int offset, float padding_value) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int offset)
  output: Tensor(x_grad)

- legacy_op: diag
  args: (Tensor Diagonal)
  output: Tensor(Out)

- op: diag_embed
  args: (Tensor input, int offset = 0, int dim1 = -2, int dim2 = -1)
  output: Tensor(out)
  compat: {inputs: {input: Input}, outputs: {out: Out}}

- op: fill_diagonal
  args: (Tensor x, float value = 0, int offset = 0, bool wrap = false)
  output: Tensor(out)
  inplace: (x -> out)
  backward: fill_diagonal_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: fill_diagonal_grad
  forward: fill_diagonal (Tensor x, float value, int offset, bool wrap) -> Tensor(out)
  args: (Tensor out_grad, float value, int offset, bool wrap)
  output: Tensor(x_grad)

- op: fill_diagonal_tensor
  args: (Tensor x, Tensor y, int64_t offset = 0, int dim1 = 0, int dim2 = 1)
  output: Tensor(out)
  inplace: (x -> out)
  backward: fill_diagonal_tensor_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: fill_diagonal_tensor_grad
  forward: fill_diagonal_tensor (Tensor x, Tensor y, int64_t offset, int dim1, int dim2)
    -> Tensor(out)
  args: (Tensor out_grad, int64_t offset, int dim1, int dim2)
  output: Tensor(x_grad)
