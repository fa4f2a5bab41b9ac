- op: equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: not_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: less_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: less_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: greater_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: greater_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat:
    inputs: {x: X, y: Y}
    outputs: {out: Out}
    extra: {attrs: [int axis = -1, bool force_cpu = false]}

- op: bitwise_and
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: bitwise_or
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: bitwise_xor
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: bitwise_not
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X}, outputs: {out: Out}}

- op: bitwise_left_shift
  args: (Tensor x, Tensor y, bool is_arithmetic = true)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient

- op: bitwise_right_shift
  args: (Tensor x, Tensor y, bool is_arithmetic = true)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
