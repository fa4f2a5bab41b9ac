- op: as_strided
  args: (Tensor input, int64_t[] dims = {}, int64_t[] stride = {}, int64_t offset = 0)
  output: Tensor(out)
  backward: as_strided_grad
  compat: {op: as_strided}
- backward_op: as_strided_grad
  forward: as_strided (Tensor input, int64_t[] dims, int64_t[] stride, int64_t offset)
    -> Tensor(out)
  args: (Tensor input, Tensor out_grad, int64_t[] dims = {}, int64_t[] stride = {},
    int64_t offset = 0)
  output: Tensor(input_grad)

- op: tensor_unfold
  args: (Tensor input, int64_t axis, int64_t size, int64_t step)
  output: Tensor(out)
  backward: tensor_unfold_grad
  compat: {op: tensor_unfold}
- backward_op: tensor_unfold_grad
  forward: tensor_unfold (Tensor input, int64_t axis, int64_t size, int64_t step) -> Tensor(out)
  args: (Tensor input, Tensor out_grad, int64_t axis, int64_t size, int64_t step)
  output: Tensor(input_grad)

- op: index_select_strided
  args: (Tensor x, int64_t index, int axis = 0)
  output: Tensor(out)
  backward: index_select_strided_grad
  compat: {op: index_select_strided}
- backward_op: index_select_strided_grad
  forward: index_select_strided (Tensor x, int64_t index, int axis) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int64_t index, int axis)
  output: Tensor(x_grad)

- op: view_slice
  args: (Tensor input, int64_t begin_idx, int64_t end_idx)
  output: Tensor(out)
