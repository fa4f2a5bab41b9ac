- op: row_conv
  args: (Tensor x, Tensor filter)
  output: Tensor(out)
  backward: row_conv_grad
  compat: {inputs: {x: X, filter: Filter}, outputs: {out: Out}}
- backward_op: row_conv_grad
  forward: row_conv (Tensor x, Tensor filter) -> Tensor(out)
  args: (Tensor x, Tensor filter, Tensor out_grad)
  output: Tensor(x_grad), Tensor(filter_grad)
