- op: exp
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: exp_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: exp_grad
  forward: exp (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: exp_double_grad
- backward_op: exp_double_grad
  forward: exp_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(out_grad), Tensor(grad_out_grad)

- op: expm1
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: expm1_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: expm1_grad
  forward: expm1 (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: log
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: log_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: log_grad
  forward: log (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  backward: log_double_grad
- backward_op: log_double_grad
  forward: log_grad (Tensor x, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor x, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(x_grad), Tensor(grad_out_grad)

- op: log1p
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: log1p_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: log1p_grad
  forward: log1p (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: log2
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: log2_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: log2_grad
  forward: log2 (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: log10
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: log10_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: log10_grad
  forward: log10 (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: sqrt
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: sqrt_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: sqrt_grad
  forward: sqrt (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: sqrt_double_grad
- backward_op: sqrt_double_grad
  forward: sqrt_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_x, Tensor grad_x_grad)
  output: Tensor(out_grad), Tensor(grad_out_grad)

- op: tanh
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: tanh_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: tanh_grad
  forward: tanh (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  backward: tanh_double_grad
- backward_op: tanh_double_grad
  forward: tanh_grad (Tensor out, Tensor grad_out) -> Tensor(grad_x)
  args: (Tensor out, Tensor grad_out, Tensor grad_x_grad)
  output: Tensor(out_grad), Tensor(grad_out_grad)
  backward: tanh_triple_grad
- backward_op: tanh_triple_grad
  forward: tanh_double_grad (Tensor out, Tensor grad_out_forward, Tensor grad_x_grad_forward) -> Tensor(grad_out_new), Tensor(grad_out_grad)
  args: (Tensor out, Tensor grad_out_forward, Tensor grad_x_grad_forward, Tensor grad_out_new_grad, Tensor grad_out_grad_grad)
  output: Tensor(out_grad), Tensor(grad_out_forward_grad), Tensor(grad_x_grad_forward_grad)
  optional: grad_out_new_grad, grad_out_grad_grad

- op: prim.sech_squared
  args: (Tensor x)
  output: Tensor(out)
  traits: Primitive

- op: erf
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: erf_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: erf_grad
  forward: erf (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: floor
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: floor_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: floor_grad
  forward: floor (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: ceil
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: ceil_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: ceil_grad
  forward: ceil (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: trunc
  args: (Tensor input)
  output: Tensor(out)
  inplace: (input -> out)
  backward: trunc_grad
  compat: {inputs: {input: X}, outputs: {out: Out}}
- backward_op: trunc_grad
  forward: trunc (Tensor input) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(input_grad)

- op: round
  args: (Tensor x, int decimals = 0)
  output: Tensor(out)
  inplace: (x -> out)
  backward: round_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: round_grad
  forward: round (Tensor x, int decimals) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: rint
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: rint_grad
- backward_op: rint_grad
  forward: rint (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)
