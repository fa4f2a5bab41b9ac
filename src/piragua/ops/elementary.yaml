- op: exp
  args: (Tensor x)
  output: Tensor(out)

- op: log
  args: (Tensor x)
  output: Tensor(out)

- op: sqrt
  args: (Tensor x)
  output: Tensor(out)

- op: tanh
  args: (Tensor x)
  output: Tensor(out)

- op: erf
  args: (Tensor x)
  output: Tensor(out)

- op: floor
  args: (Tensor x)
  output: Tensor(out)
