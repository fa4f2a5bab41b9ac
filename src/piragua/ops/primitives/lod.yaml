- op: prim.lengths
  args: (Tensor x, int level = -1)
  output: Tensor(out)
  traits: Primitive, SetsLoD

- op: prim.with_lengths
  args: (Tensor x, Tensor[] lengths)
  output: Tensor(out)
  traits: Primitive, SetsLoD

- op: prim.share_lod
  args: (Tensor x, Tensor source, int levels)
  output: Tensor(out)
  traits: Primitive, SetsLoD
