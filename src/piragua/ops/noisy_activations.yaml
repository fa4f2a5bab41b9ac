- op: rrelu
  args: (Tensor x, float lower = 0.125, float upper = 0.33333334, bool is_test = false)
  output: Tensor(out), Tensor(noise)
  intermediate: noise
  backward: rrelu_grad
  compat:
    inputs: {x: X}
    outputs: {out: Out, noise: Noise}
- backward_op: rrelu_grad
  forward: rrelu (Tensor x, float lower, float upper, bool is_test) -> Tensor(out), Tensor(noise)
  args: (Tensor x, Tensor noise, Tensor out_grad)
  output: Tensor(x_grad)

- op: gumbel_softmax
  args: (Tensor x, float temperature = 1.0, bool hard = false, int axis = -1)
  output: Tensor(out)
  backward: gumbel_softmax_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: gumbel_softmax_grad
  forward: gumbel_softmax (Tensor x, float temperature, bool hard, int axis) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, int axis)
  output: Tensor(x_grad)

