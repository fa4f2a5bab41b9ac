- op: eigh
  args: (Tensor x, str UPLO = "L")
  output: Tensor(out_w), Tensor(out_v)
  backward: eigh_grad
  compat: {inputs: {x: X}, outputs: {out_w: Eigenvalues, out_v: Eigenvectors}}
- backward_op: eigh_grad
  forward: eigh (Tensor x, str UPLO) -> Tensor(out_w), Tensor(out_v)
  args: (Tensor out_w, Tensor out_v, Tensor out_w_grad, Tensor out_v_grad)
  output: Tensor(x_grad)

- op: eigvalsh
  args: (Tensor x, str uplo = "L", bool is_test = false)
  output: Tensor(eigenvalues), Tensor(eigenvectors)
  backward: eigvalsh_grad
  compat:
    inputs: {x: X}
    outputs: {eigenvalues: Eigenvalues, eigenvectors: Eigenvectors}
    attrs: {uplo: UPLO}
- backward_op: eigvalsh_grad
  forward: eigvalsh (Tensor x, str uplo, bool is_test) -> Tensor(eigenvalues), Tensor(eigenvectors)
  args: (Tensor eigenvectors, Tensor eigenvalues_grad, str uplo, bool is_test)
  output: Tensor(x_grad)

- op: qr
  args: (Tensor x, str mode = "reduced")
  output: Tensor(q), Tensor(r)
  backward: qr_grad
  compat: {inputs: {x: X}, outputs: {q: Q, r: R}}
- backward_op: qr_grad
  forward: qr (Tensor x, str mode) -> Tensor(q), Tensor(r)
  args: (Tensor x, Tensor q, Tensor r, Tensor q_grad, Tensor r_grad, str mode)
  output: Tensor(x_grad)

- op: svd
  args: (Tensor x, bool full_matrices = false)
  output: Tensor(u), Tensor(s), Tensor(vh)
  backward: svd_grad
  compat: {inputs: {x: X}, outputs: {u: U, s: S, vh: VH}}
- backward_op: svd_grad
  forward: svd (Tensor x, bool full_matrices) -> Tensor(u), Tensor(s), Tensor(vh)
  args: (Tensor x, Tensor u, Tensor vh, Tensor s, Tensor u_grad, Tensor vh_grad, Tensor s_grad, bool full_matrices)
  output: Tensor(x_grad)
  optional: u_grad, vh_grad, s_grad

- op: svdvals
  args: (Tensor x)
  output: Tensor(s)
  backward: svdvals_grad
- backward_op: svdvals_grad
  forward: svdvals (Tensor x) -> Tensor(s)
  args: (Tensor x, Tensor s_grad)
  output: Tensor(x_grad)

- op: matrix_rank_atol_rtol
  args: (Tensor x, Tensor atol, Tensor rtol, bool hermitian = false)
  output: Tensor(out)
  optional: rtol
  traits: StopsGradient

- op: matrix_rank_tol
  args: (Tensor x, Tensor atol_tensor, bool use_default_tol = true, bool hermitian = false)
  output: Tensor(out)
  traits: StopsGradient

- op: matrix_rank
  args: (Tensor x, float tol, bool use_default_tol = true, bool hermitian = false)
  output: Tensor(out)
  traits: StopsGradient
  compat: {inputs: {x: X}, outputs: {out: Out}, defaults: {tol: 0.0}, extra: {inputs: [TolTensor]}}
