- op: all_reduce
  args: (Tensor x, int ring_id = 0, int reduce_type = 0)
  output: Tensor(out)
  inplace: (x -> out)
  traits: ForwardOnly, SideEffect
