- op: prim.reduce
  args: (Tensor x, str kind, int[] axes)
  output: Tensor(out)
  traits: Primitive

- op: prim.sum_to
  args: (Tensor x, int64_t[] shape)
  output: Tensor(out)
  traits: Primitive

- op: prim.cumsum
  args: (Tensor x, int axis)
  output: Tensor(out)
  traits: Primitive
