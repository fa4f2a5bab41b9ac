- op: equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: not_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: less_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: less_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: greater_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: greater_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: bitwise_and
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: bitwise_or
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: bitwise_xor
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient

- op: bitwise_not
  args: (Tensor x)
  output: Tensor(out)
  traits: StopsGradient
