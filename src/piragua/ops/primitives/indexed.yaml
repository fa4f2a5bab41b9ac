- op: prim.gather
  args: (Tensor x, Tensor[] indices, int axis)
  output: Tensor(out)
  traits: Primitive

- op: prim.scatter
  args: (Tensor x, Tensor updates, Tensor[] indices, int axis, bool accumulate = false)
  output: Tensor(out)
  traits: Primitive

- op: prim.nonzero
  args: (Tensor x)
  output: Tensor(out)
  traits: Primitive
