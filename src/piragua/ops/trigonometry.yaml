- op: sin
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: sin_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: sin_grad
  forward: sin (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: sin_double_grad
- backward_op: sin_double_grad
  forward: sin_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)
  backward: sin_triple_grad
- backward_op: sin_triple_grad
  forward: sin_double_grad (Tensor x, Tensor grad_out_forward, Tensor grad_x_grad_forward) -> Tensor(grad_x), Tensor(grad_out_grad)
  args: (Tensor x, Tensor grad_out_forward, Tensor grad_x_grad_forward, Tensor grad_x_grad, Tensor grad_out_grad_grad)
  output: Tensor(x_grad), Tensor(grad_out_forward_grad), Tensor(grad_x_grad_forward_grad)
  optional: grad_out_forward, grad_x_grad_forward, grad_out_grad_grad, grad_out_forward_grad

- op: cos
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: cos_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: cos_grad
  forward: cos (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: cos_double_grad
- backward_op: cos_double_grad
  forward: cos_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)
  backward: cos_triple_grad
- backward_op: cos_triple_grad
  forward: cos_double_grad (Tensor x, Tensor grad_out_forward, Tensor grad_x_grad_forward) -> Tensor(grad_x), Tensor(grad_out_grad)
  args: (Tensor x, Tensor grad_out_forward, Tensor grad_x_grad_forward, Tensor grad_x_grad, Tensor grad_out_grad_grad)
  output: Tensor(x_grad), Tensor(grad_out_forward_grad), Tensor(grad_x_grad_forward_grad)
  optional: grad_out_forward, grad_x_grad_forward, grad_out_grad_grad, grad_out_forward_grad

- op: tan
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: tan_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: tan_grad
  forward: tan (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: asin
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: asin_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: asin_grad
  forward: asin (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: acos
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: acos_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: acos_grad
  forward: acos (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: acos_double_grad
- backward_op: acos_double_grad
  forward: acos_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: atan
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: atan_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: atan_grad
  forward: atan (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: atan2
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: atan2_grad
  compat: {inputs: {x: X1, y: X2}, outputs: {out: Out}}
- backward_op: atan2_grad
  forward: atan2 (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: sinh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: sinh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: sinh_grad
  forward: sinh (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: cosh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: cosh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: cosh_grad
  forward: cosh (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: asinh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: asinh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: asinh_grad
  forward: asinh (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: acosh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: acosh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: acosh_grad
  forward: acosh (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: atanh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: atanh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: atanh_grad
  forward: atanh (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
