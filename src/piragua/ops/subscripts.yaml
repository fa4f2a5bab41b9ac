- op: einsum
  args: (Tensor[] x, str equation)
  output: Tensor(out), Tensor[](inner_cache), Tensor[](xshape)
  optional: inner_cache, xshape
  backward: einsum_grad
  compat: {inputs: {x: Operands}, outputs: {out: Out, inner_cache: InnerCache, xshape: XShape}}
- backward_op: einsum_grad
  forward: einsum (Tensor[] x, str equation) -> Tensor(out), Tensor[](inner_cache), Tensor[](x_shape)
  args: (Tensor[] x_shape, Tensor[] inner_cache, Tensor out_grad, str equation)
  output: Tensor[](x_grad)
