- op: stateless_uniform
  args: (Tensor key, IntArray shape, DataType dtype = DataType::FLOAT32)
  output: Tensor(out)
  support_tensor: shape
  traits: ForwardOnly

- op: dropout
  args: (Tensor x, Tensor seed_tensor, Scalar p = 0.5f, bool is_test = false,
    str mode = "downgrade_in_infer", int seed = 0, bool fix_seed = false)
  output: Tensor(out), Tensor(mask)
  optional: seed_tensor
  intermediate: mask
  inplace: (x -> out)
  traits: Random
  backward: dropout_grad
  compat:
    op: dropout
    inputs: {x: X, seed_tensor: Seed}
    outputs: {out: Out, mask: Mask}
    attrs: {p: dropout_prob, mode: dropout_implementation}
    scalar: {p: {data_type: float, support_tensor: true}}
- backward_op: dropout_grad
  forward: dropout (Tensor x, Tensor seed_tensor, Scalar p, bool is_test, str mode, int seed,
    bool fix_seed) -> Tensor(out), Tensor(mask)
  args: (Tensor mask, Tensor out_grad, Scalar p, bool is_test, str mode)
  output: Tensor(x_grad)
  support_tensor: p
