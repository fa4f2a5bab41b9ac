- op: prim.argsort
  args: (Tensor x, int64_t k, bool descending = false)
  output: Tensor(out)
  traits: Primitive, StopsGradient

- op: prim.search
  args: (Tensor sequence, Tensor values, bool right = false)
  output: Tensor(out)
  traits: Primitive, StopsGradient
