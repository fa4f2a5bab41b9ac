- op: scale
  args: (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true)
  output: Tensor(out)
  inplace: (x -> out)
  backward: scale_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {scale: {tensor_name: ScaleTensor}}
    extra: {attrs: [bool use_mkldnn = false]}
- backward_op: scale_grad
  forward: scale (Tensor x, Scalar scale, Scalar bias, bool bias_after_scale) -> Tensor(out)
  args: (Tensor out_grad, Scalar scale = 1.0)
  output: Tensor(x_grad)
  support_tensor: scale

- op: clip
  args: (Tensor x, Scalar min, Scalar max)
  output: Tensor(out)
  inplace: (x -> out)
  backward: clip_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    scalar: {min: {tensor_name: Min}, max: {tensor_name: Max}}
    extra: {attrs: [str mkldnn_data_type = "float32", bool use_mkldnn = false]}
- backward_op: clip_grad
  forward: clip (Tensor x, Scalar min, Scalar max) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, Scalar min = 0., Scalar max = 0.)
  output: Tensor(x_grad)
  support_tensor: min, max
  backward: clip_double_grad
- backward_op: clip_double_grad
  forward: clip_grad (Tensor x, Tensor grad_out, Scalar min, Scalar max) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_x_grad, Scalar min = 0., Scalar max = 0.)
  output: Tensor(grad_out_grad)
  support_tensor: min, max

- op: add_n
  args: (Tensor[] inputs)
  output: Tensor(out)
  backward: add_n_grad
  compat:
    op: sum
    inputs: {inputs: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_mkldnn = false, str mkldnn_data_type = "float32"]}
- backward_op: add_n_grad
  forward: add_n (Tensor[] inputs) -> Tensor(out)
  args: (Tensor[] inputs, Tensor out_grad)
  output: Tensor[](inputs_grad)

- op: increment
  args: (Tensor x, float value = 1.0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: increment_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, attrs: {value: step}}
- backward_op: increment_grad
  forward: increment (Tensor x, float value) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: square
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: square_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: square_grad
  forward: square (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: square_double_grad
- backward_op: square_double_grad
  forward: square_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: reciprocal
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: reciprocal_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: reciprocal_grad
  forward: reciprocal (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: rsqrt
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: rsqrt_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: rsqrt_grad
  forward: rsqrt (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: rsqrt_double_grad
- backward_op: rsqrt_double_grad
  forward: rsqrt_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_x, Tensor grad_x_grad)
  output: Tensor(out_grad), Tensor(grad_out_grad)

- op: sign
  args: (Tensor x)
  output: Tensor(out)
  backward: sign_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: sign_grad
  forward: sign (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: lerp
  args: (Tensor x, Tensor y, Tensor weight)
  output: Tensor(out)
  inplace: (x -> out)
  backward: lerp_grad
  compat: {inputs: {x: X, y: Y, weight: Weight}, outputs: {out: Out}}
- backward_op: lerp_grad
  forward: lerp (Tensor x, Tensor y, Tensor weight) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor weight, Tensor out, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: fmax
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: fmax_grad
  compat:
    op: elementwise_fmax
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: fmax_grad
  forward: fmax (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: fmin
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: fmin_grad
  compat:
    op: elementwise_fmin
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: fmin_grad
  forward: fmin (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: heaviside
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: heaviside_grad
  compat:
    op: elementwise_heaviside
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [float Scale_out = 1.0, float Scale_x = 1.0, float Scale_y = 1.0,
      str mkldnn_data_type = "float32", bool use_mkldnn = false, bool use_quantizer = false]}
- backward_op: heaviside_grad
  forward: heaviside (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: copysign
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  backward: copysign_grad
- backward_op: copysign_grad
  forward: copysign (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: trunc_divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)

- legacy_op: grad_add
  args: (Tensor X, Tensor Y, int axis = -1)
  output: Tensor(Out)
