- op: prim.patches
  args: (Tensor x, int64_t[] window, int64_t[] strides, int64_t[] dilations)
  output: Tensor(out)
  traits: Primitive

- op: prim.depth_to_space
  args: (Tensor x, int64_t[] blocks)
  output: Tensor(out)
  traits: Primitive
