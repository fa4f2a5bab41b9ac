- op: logit
  args: (Tensor x, double eps = 1e-6)
  output: Tensor(out)
  inplace: (x -> out)
  backward: logit_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: logit_grad
  forward: logit (Tensor x, double eps) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, double eps)
  output: Tensor(x_grad)

- op: erfinv
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: erfinv_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: erfinv_grad
  forward: erfinv (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: lgamma
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: lgamma_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: lgamma_grad
  forward: lgamma (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: gammaln
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: gammaln_grad
- backward_op: gammaln_grad
  forward: gammaln (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: digamma
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  backward: digamma_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: digamma_grad
  forward: digamma (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)

- op: polygamma
  args: (Tensor x, int n)
  output: Tensor(out)
  inplace: (x -> out)
  backward: polygamma_grad
  compat: {}
- backward_op: polygamma_grad
  forward: polygamma (Tensor x, int n) -> Tensor(out)
  args: (Tensor x, Tensor out_grad, int n)
  output: Tensor(x_grad)

- op: nextafter
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient
  compat: {}
