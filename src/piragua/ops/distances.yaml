- op: p_norm
  args: (Tensor x, float porder = 2, int axis = -1, float epsilon = 1.0e-12f, bool keepdim = false, bool asvector = false)
  output: Tensor(out)
  backward: p_norm_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: p_norm_grad
  forward: p_norm (Tensor x, float porder, int axis, float epsilon, bool keepdim, bool asvector) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, float porder, int axis, float epsilon, bool keepdim, bool asvector)
  output: Tensor(x_grad)

- op: frobenius_norm
  args: (Tensor x, IntArray axis, bool keep_dim, bool reduce_all)
  output: Tensor(out)
  backward: frobenius_norm_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    attrs: {axis: dim}
    int_array: {axis: {support_tensor: true}}
    defaults: {dim: [0], keep_dim: false, reduce_all: false}
    extra: {attrs: [int in_dtype = -1, int out_dtype = -1, bool use_mkldnn = false]}
- backward_op: frobenius_norm_grad
  forward: frobenius_norm (Tensor x, IntArray axis, bool keep_dim, bool reduce_all) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis, bool keep_dim, bool reduce_all)
  output: Tensor(x_grad)
  support_tensor: axis

- op: dist
  args: (Tensor x, Tensor y, float p = 2.0)
  output: Tensor(out)
  backward: dist_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: dist_grad
  forward: dist (Tensor x, Tensor y, float p) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, float p)
  output: Tensor(x_grad), Tensor(y_grad)

- op: norm
  args: (Tensor x, int axis, float epsilon, bool is_test)
  output: Tensor(out), Tensor(norm)
  backward: norm_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out, norm: Norm}
    defaults: {epsilon: 1.0e-10, is_test: false}
- backward_op: norm_grad
  forward: norm (Tensor x, int axis, float epsilon, bool is_test) -> Tensor(out), Tensor(norm)
  args: (Tensor x, Tensor norm, Tensor out_grad, int axis, float epsilon, bool is_test)
  output: Tensor(x_grad)

- op: squared_l2_norm
  args: (Tensor x)
  output: Tensor(out)
  backward: squared_l2_norm_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: squared_l2_norm_grad
  forward: squared_l2_norm (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: l1_norm
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: l1_norm_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: l1_norm_grad
  forward: l1_norm (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: clip_by_norm
  args: (Tensor x, float max_norm)
  output: Tensor(out)
  backward: clip_by_norm_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: clip_by_norm_grad
  forward: clip_by_norm (Tensor x, float max_norm) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float max_norm)
  output: Tensor(x_grad)

- op: renorm
  args: (Tensor x, float p, int axis, float max_norm)
  output: Tensor(out)
  inplace: (x -> out)
  backward: renorm_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out}
    extra: {attrs: [bool use_cudnn = false, bool use_mkldnn = false]}
- backward_op: renorm_grad
  forward: renorm (Tensor x, float p, int axis, float max_norm) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, float p, int axis, float max_norm)
  output: Tensor(x_grad)
