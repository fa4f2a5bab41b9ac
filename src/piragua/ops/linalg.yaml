- op: inverse
  args: (Tensor x)
  output: Tensor(out)
  backward: inverse_grad
  compat: {inputs: {x: Input}, outputs: {out: Output}}
- backward_op: inverse_grad
  forward: inverse (Tensor x) -> Tensor(out)
  args: (Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: det
  args: (Tensor x)
  output: Tensor(out)
  backward: det_grad
  compat: {op: determinant, inputs: {x: Input}, outputs: {out: Out}}
- backward_op: det_grad
  forward: det (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: slogdet_v2
  args: (Tensor x)
  output: Tensor(sign), Tensor(logdet)
  backward: slogdet_v2_grad
- backward_op: slogdet_v2_grad
  forward: slogdet_v2 (Tensor x) -> Tensor(sign), Tensor(logdet)
  args: (Tensor x, Tensor sign, Tensor logdet, Tensor sign_grad, Tensor logdet_grad)
  output: Tensor(x_grad)

- op: slogdet
  args: (Tensor x)
  output: Tensor(out)
  backward: slogdet_grad
  compat: {op: slogdeterminant, inputs: {x: Input}, outputs: {out: Out}}
- backward_op: slogdet_grad
  forward: slogdet (Tensor x) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad)
  output: Tensor(x_grad)

- op: solve
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  backward: solve_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: solve_grad
  forward: solve (Tensor x, Tensor y) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out, Tensor out_grad)
  output: Tensor(x_grad), Tensor(y_grad)

- op: triangular_solve
  args: (Tensor x, Tensor y, bool upper = true, bool transpose = false, bool unitriangular = false)
  output: Tensor(out)
  backward: triangular_solve_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: triangular_solve_grad
  forward: triangular_solve (Tensor x, Tensor y, bool upper, bool transpose, bool unitriangular) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, bool upper, bool transpose, bool unitriangular)
  output: Tensor(x_grad), Tensor(y_grad)

- op: cholesky
  args: (Tensor x, bool upper = false)
  output: Tensor(out)
  backward: cholesky_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: cholesky_grad
  forward: cholesky (Tensor x, bool upper) -> Tensor(out)
  args: (Tensor out, Tensor out_grad, bool upper)
  output: Tensor(x_grad)

- op: cholesky_solve
  args: (Tensor x, Tensor y, bool upper = false)
  output: Tensor(out)
  backward: cholesky_solve_grad
  compat: {inputs: {x: X, y: Y}, outputs: {out: Out}}
- backward_op: cholesky_solve_grad
  forward: cholesky_solve (Tensor x, Tensor y, bool upper) -> Tensor(out)
  args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, bool upper)
  output: Tensor(x_grad), Tensor(y_grad)

- op: matrix_power
  args: (Tensor x, int n)
  output: Tensor(out)
  backward: matrix_power_grad
  compat: {inputs: {x: X}, outputs: {out: Out}}
- backward_op: matrix_power_grad
  forward: matrix_power (Tensor x, int n) -> Tensor(out)
  args: (Tensor x, Tensor out, Tensor out_grad, int n)
  output: Tensor(x_grad)
