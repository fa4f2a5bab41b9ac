- op: logical_and
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: logical_or
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: logical_xor
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}

- op: logical_not
  args: (Tensor x)
  output: Tensor(out)
  inplace: (x -> out)
  traits: StopsGradient
  compat: {inputs: {x: X}, outputs: {out: Out}}

- op: isnan
  args: (Tensor x)
  output: Tensor(out)
  traits: StopsGradient
  compat: {op: isnan_v2, inputs: {x: X}, outputs: {out: Out}}

- op: isinf
  args: (Tensor x)
  output: Tensor(out)
  traits: StopsGradient
  compat: {op: isinf_v2, inputs: {x: X}, outputs: {out: Out}}

- op: isfinite
  args: (Tensor x)
  output: Tensor(out)
  traits: StopsGradient
  compat: {op: isfinite_v2, inputs: {x: X}, outputs: {out: Out}}

- op: isclose
  args: (Tensor x, Tensor y, Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false)
  output: Tensor(out)
  traits: StopsGradient
  compat:
    inputs: {x: Input, y: Other}
    outputs: {out: Out}
    scalar: {rtol: {tensor_name: Rtol}, atol: {tensor_name: Atol}}
    defaults: {rtol: '1e-5', atol: '1e-8'}

- op: allclose
  args: (Tensor x, Tensor y, Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false)
  output: Tensor(out)
  traits: StopsGradient
  compat:
    inputs: {x: Input, y: Other}
    outputs: {out: Out}
    scalar: {rtol: {tensor_name: Rtol}, atol: {tensor_name: Atol}}
    defaults: {rtol: '1e-5', atol: '1e-8'}

- op: equal_all
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  traits: StopsGradient
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
