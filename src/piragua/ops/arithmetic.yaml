- op: add
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: subtract
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: multiply
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: floor_divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: remainder
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: elementwise_pow
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: maximum
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: minimum
  args: (Tensor x, Tensor y)
  output: Tensor(out)

- op: pow
  args: (Tensor x, Scalar y = 1.0f)
  output: Tensor(out)

- op: abs
  args: (Tensor x)
  output: Tensor(out)

- op: cast
  args: (Tensor x, DataType dtype)
  output: Tensor(out)

- op: where
  args: (Tensor condition, Tensor x, Tensor y)
  output: Tensor(out)
