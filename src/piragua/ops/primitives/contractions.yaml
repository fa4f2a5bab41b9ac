- op: prim.matmul
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: Primitive

- op: prim.conv
  args: (Tensor x, Tensor filter, int64_t[] strides, int64_t[] dilations, int64_t[] before, int64_t[] after, int groups = 1)
  output: Tensor(out)
  traits: Primitive
