- op: relu
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: relu_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: relu_grad
  forward: relu (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: relu_double_grad
- backward_op: relu_double_grad
  forward: relu_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_x_grad)
  output: Tensor(grad_out_grad)

- op: relu6
  args: (Tensor x)
  output: Tensor(out)
  backward: relu6_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [float threshold = 6.0, bool use_mkldnn = false]}
- backward_op: relu6_grad
  forward: relu6 (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: leaky_relu
  args: (Tensor x, double negative_slope = 0.02)
  output: Tensor(out)
  inplace: (x -> out)
  backward: leaky_relu_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {negative_slope: alpha}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: leaky_relu_grad
  forward: leaky_relu (Tensor x, double negative_slope) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, double negative_slope)
  output: Tensor(x_grad)
  backward: leaky_relu_double_grad
- backward_op: leaky_relu_double_grad
  forward: leaky_relu_grad (Tensor x, Tensor grad_out, double negative_slope) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_x_grad, double negative_slope)
  output: Tensor(grad_out_grad)

- op: prelu
  args: (Tensor x, Tensor alpha, str data_format = "NCHW", str mode = "all")
  output: Tensor(out)
  backward: prelu_grad
  compat:
    inputs: {x: X, alpha: Alpha}
    outputs: {out: Out}
    extra: {attrs: [bool is_test = false, str mkldnn_data_type = "float32",
      bool use_mkldnn = false]}
- backward_op: prelu_grad
  forward: prelu (Tensor x, Tensor alpha, str data_format, str mode) -> Tensor(out)
  args: (Tensor x, Tensor alpha, Tensor out_grad, str data_format, str mode)
  output: Tensor(x_grad), Tensor(alpha_grad)

- op: hardsigmoid
  args: (Tensor x, float slope = 0.2, float offset = 0.5)
  output: Tensor(out)
  backward: hardsigmoid_grad
  compat: {op: hard_sigmoid, inputs: {x: X}, outputs: {out: Out}}
- backward_op: hardsigmoid_grad
  forward: hardsigmoid (Tensor x, float slope, float offset) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, float slope, float offset)
  output: Tensor(x_grad)

- op: hardswish
  args: (Tensor x)
  output: Tensor(out)
  backward: hardswish_grad
  compat:
    op: hard_swish
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [float threshold = 6.0, float scale = 6.0, float offset = 3.0,
      bool use_mkldnn = false]}
- backward_op: hardswish_grad
  forward: hardswish (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: hardtanh
  args: (Tensor x, float t_min = 0, float t_max = 24)
  output: Tensor(out)
  inplace: (x -> out)
  backward: hardtanh_grad
  compat: {op: brelu, inputs: {x: X}, outputs: {out: Out}}
- backward_op: hardtanh_grad
  forward: hardtanh (Tensor x, float t_min, float t_max) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float t_min, float t_max)
  output: Tensor(x_grad)

- op: hardshrink
  args: (Tensor x, float threshold = 0.5)
  output: Tensor(out)
  backward: hardshrink_grad
  compat: {op: hard_shrink, inputs: {x: X}, outputs: {out: Out}}
- backward_op: hardshrink_grad
  forward: hardshrink (Tensor x, float threshold) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float threshold)
  output: Tensor(x_grad)

- op: softshrink
  args: (Tensor x, float threshold = 0.5)
  output: Tensor(out)
  backward: softshrink_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, attrs: {threshold: lambda}}
- backward_op: softshrink_grad
  forward: softshrink (Tensor x, float threshold) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float threshold)
  output: Tensor(x_grad)

- op: thresholded_relu
  args: (Tensor x, float threshold = 1.0, float value = 0.0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: thresholded_relu_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: thresholded_relu_grad
  forward: thresholded_relu (Tensor x, float threshold, float value) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float threshold, float value)
  output: Tensor(x_grad)

- op: maxout
  args: (Tensor x, int groups, int axis = 1)
  output: Tensor(out)
  backward: maxout_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: maxout_grad
  forward: maxout (Tensor x, int groups, int axis) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int groups, int axis)
  output: Tensor(x_grad)
