- op: pad
  args: (Tensor x, int[] paddings, Scalar pad_value)
  output: Tensor(out)
  backward: pad_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {pad_value: {data_type: float, support_tensor: true}}
    defaults: {pad_value: 0.0}
- backward_op: pad_grad
  forward: pad (Tensor x, int[] paddings, Scalar pad_value) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int[] paddings, Scalar pad_value)
  output: Tensor(x_grad)
  support_tensor: pad_value
  backward: pad_double_grad
- backward_op: pad_double_grad
  forward: pad_grad (Tensor x, Tensor grad_out, int[] paddings, Scalar pad_value) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, int[] paddings, Scalar pad_value)
  output: Tensor(grad_out_grad)
  support_tensor: pad_value

- legacy_op: pad_constant_like
  args: (Tensor X, Tensor Y, float pad_value = 0.0)
  output: Tensor(Out)

- op: pad3d
  args: (Tensor x, IntArray paddings, str mode = "constant", double pad_value = 0.0,
    str data_format = "NCDHW")
  output: Tensor(out)
  backward: pad3d_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {pad_value: value}
    int_array: {paddings: {data_type: int, tensor_name: Paddings}}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: pad3d_grad
  forward: pad3d (Tensor x, IntArray paddings, str mode, double pad_value, str data_format)
    -> Tensor(out)
  args: (Tensor x, Tensor out_grad, IntArray paddings, str mode, double pad_value, str data_format)
  output: Tensor(x_grad)
  support_tensor: paddings
  backward: pad3d_double_grad
- backward_op: pad3d_double_grad
  forward: pad3d_grad (Tensor x, Tensor grad_out, IntArray paddings, str mode, double pad_value,
    str data_format) -> Tensor(grad_x)
  args: (Tensor grad_x_grad, IntArray paddings, str mode, double pad_value, str data_format)
  output: Tensor(grad_out_grad)
  support_tensor: paddings

- legacy_op: pad2d
  args: (Tensor X, Tensor Paddings, int[] paddings, float pad_value = 0.0, str mode = "constant",
    str data_format = "NCHW", bool use_mkldnn = false)
  output: Tensor(Out)
  optional: Paddings
