- op: builtin.parameter
  args: (str name, int64_t[] shape, DataType dtype)
  output: Tensor(out)
  traits: Primitive

- op: prim.constant
  args: (Array value)
  output: Tensor(out)
  traits: Primitive

- op: prim.dims
  args: (int64_t[] values)
  output: Tensor(out)
  traits: Primitive

- op: prim.read_dims
  args: (Tensor x)
  output: Tensor(out)
  traits: Primitive

- op: prim.guard
  args: (Condition condition, str message)
  output: ""
  traits: Primitive, SideEffect

- op: prim.iota
  args: (int64_t size)
  output: Tensor(out)
  traits: Primitive

- op: prim.stop_gradient
  args: (Tensor x)
  output: Tensor(out)
  traits: Primitive, StopsGradient
