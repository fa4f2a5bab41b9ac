- op: prim.rank_above
  args: (Tensor scores, int64_t limit, Scalar threshold)
  output: Tensor(out)
  traits: Primitive

- op: prim.suppress
  args: (Tensor corners, Tensor candidates, float threshold, float eta = 1.0, int extra = 0, float undefined = 0.0)
  output: Tensor(out)
  traits: Primitive, StopsGradient

- op: prim.sample_regions
  args: (Tensor x, Tensor images, Tensor rows, Tensor row_weights, Tensor columns, Tensor column_weights)
  output: Tensor(out)
  traits: Primitive
