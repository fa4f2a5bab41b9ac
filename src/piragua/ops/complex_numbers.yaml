- op: real
  args: (Tensor x)
  output: Tensor(out)
  backward: real_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: real_grad
  forward: real (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: imag
  args: (Tensor x)
  output: Tensor(out)
  backward: imag_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: imag_grad
  forward: imag (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: conj
  args: (Tensor x)
  output: Tensor(out)
  backward: conj_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: conj_grad
  forward: conj (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: complex
  args: (Tensor real, Tensor imag)
  output: Tensor(out)
  backward: complex_grad
  compat: {inputs: {real: X, imag: Y}, outputs: {out: Out}}
- backward_op: complex_grad
  forward: complex (Tensor real, Tensor imag) -> Tensor(out)
  args: (Tensor real, Tensor imag, Tensor out_grad)
  output: Tensor(real_grad), Tensor(imag_grad)

- op: as_complex
  args: (Tensor x)
  output: Tensor(out)
  backward: as_complex_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: as_complex_grad
  forward: as_complex (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: as_real
  args: (Tensor x)
  output: Tensor(out)
  backward: as_real_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: as_real_grad
  forward: as_real (Tensor x) -> Tensor(out)
  args: (Tensor out_grad)
  output: Tensor(x_grad)

- op: angle
  args: (Tensor x)
  output: Tensor(out)
  backward: angle_grad
  compat: {inputs: {x: X}, outputs: {out: Out}, extra: {attrs: [bool use_mkldnn = false]}}
- backward_op: angle_grad
  forward: angle (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
