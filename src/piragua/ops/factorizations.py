"""Eigenvalues, QR, singular values and ranks. LAPACK runs them as host calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, TensorType
from piragua.ir.dims import maximum, minimum
from piragua.ir.types import INT32
from piragua.ops.elementwise import real_dtype
from piragua.ops.linalg import (
    SKEWED,
    WELL_POSED,
    Inverse,
    above_diagonal,
    adjoint,
    lapack,
    matrix_sizes,
    triangle,
)
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, full, ops, zeros_like
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import same_size


def _reciprocal_gaps(values: Tensor) -> Tensor:
    """1 / (values[j] - values[i]), and zero where the two are equal."""
    gaps = values.unsqueeze(-2) - values.unsqueeze(-1)
    return ops.where(gaps == 0, 0, 1 / ops.where(gaps == 0, 1, gaps))


def _as_diagonal(values: Tensor, like: Tensor) -> Tensor:
    return ops.where(above_diagonal(like) == 0, values.unsqueeze(-2).astype(like.dtype), 0)


def _require_real(x: Tensor) -> None:
    if x.dtype.kind == "c":
        raise InferError(f"only the factors of real matrices have gradients, got {x}")


@rules("eigh")
class Eigh:
    """Ascending eigenvalues and their vectors, of the symmetric matrix with one triangle of x."""

    samples = [case(WELL_POSED), case(SKEWED)]

    def infer(x: TensorType, *, UPLO: str) -> tuple[TensorType, TensorType]:
        if UPLO not in ("L", "U"):
            raise InferError(f"the triangle must be 'L' or 'U', got {UPLO!r}")
        vectors = Inverse.infer(x)
        return TensorType(real_dtype(x.dtype), x.shape[:-1]), vectors

    def reference(x: Array, *, UPLO: Any) -> Any:
        return lapack(np.linalg.eigh, x, UPLO)

    def vjp(grad: Any, out: Any, x: Tensor, *, UPLO: str) -> Tensor:
        values, vectors = out
        inner = _reciprocal_gaps(values) * (adjoint(vectors) @ grad[1]) + _as_diagonal(
            grad[0], vectors
        )
        both = vectors @ inner @ adjoint(vectors)
        return triangle(both + adjoint(both), UPLO == "U", 0.5)

    def recover(out_v: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"x": out_v}  # Only its type counts.


@rules("eigvalsh")
class Eigvalsh:
    """`eigh`, under the name that Paddle uses when only the values are wanted."""

    samples = [case(WELL_POSED), case(SKEWED, uplo="U")]

    def reference(x: Array, *, uplo: str, is_test: bool) -> Any:
        return Eigh.reference(x, UPLO=uplo)

    def decompose(x: Tensor, *, uplo: str, is_test: bool) -> Any:
        return ops.eigh(x, uplo)


@rules("eigvalsh_grad")
class EigvalshGrad:
    def decompose(
        eigenvectors: Tensor, eigenvalues_grad: Tensor, *, uplo: str, is_test: bool
    ) -> Tensor:
        symmetric = eigenvectors * eigenvalues_grad.unsqueeze(-2) @ adjoint(eigenvectors)
        return triangle(symmetric * 2, uplo == "U", 0.5)


@rules("qr")
class Qr:
    """x = q @ r. The mode is "reduced", "complete", or "r" for an empty q."""

    samples = [case(f64[2, 4, 3]), case(f32[2, 3], mode="complete")]

    def infer(x: TensorType, *, mode: str) -> tuple[TensorType, TensorType]:
        if mode not in ("reduced", "complete", "r"):
            raise InferError(f"there is no mode {mode!r}")
        rows, columns = matrix_sizes(x)
        depth = rows if mode == "complete" else minimum(rows, columns)
        q = x.with_shape((0,) if mode == "r" else (*x.shape[:-1], depth))
        return q, x.with_shape((*x.shape[:-2], depth, columns))

    def reference(x: Array, *, mode: Any) -> Any:
        out = np.linalg.qr(x, mode)
        return (np.empty(0), out) if mode == "r" else out

    def vjp(grad: Any, out: Any, x: Tensor, *, mode: str) -> Tensor:
        _require_real(x)
        (q_grad, r_grad), (q, r) = grad, out
        if mode == "r":
            q = ops.qr.results(x)[0]
            q_grad = zeros_like(q)
        depth = same_size(
            q.shape[-1],
            minimum(*x.shape[-2:]),
            "for a gradient, the columns of q and the rank of x",
        )
        # The columns beyond the square are q.T @ x.
        rest = x.shape[-1] - depth
        rest_grad = r_grad.narrow(-1, depth, rest)
        q_grad = q_grad + x.narrow(-1, depth, rest) @ adjoint(rest_grad)
        r, r_grad = r.narrow(-1, 0, depth), r_grad.narrow(-1, 0, depth)
        lower = triangle(r @ adjoint(r_grad) - adjoint(q_grad) @ q, False, 0.5)
        square_grad = adjoint(ops.solve(r, adjoint(q_grad + q @ (lower + adjoint(lower)))))
        return concat([square_grad, q @ rest_grad], -1)


@rules("svd")
class Svd:
    """x = u @ diag(s) @ vh, with s descending."""

    samples = [case(f64[2, 4, 3]), case(f64[2, 3]), case(SKEWED, full_matrices=True)]

    def infer(x: TensorType, *, full_matrices: bool) -> tuple[TensorType, ...]:
        batch, (rows, columns) = x.shape[:-2], matrix_sizes(x)
        depth = minimum(rows, columns)
        u = x.with_shape((*batch, rows, rows if full_matrices else depth))
        vh = x.with_shape((*batch, columns if full_matrices else depth, columns))
        return u, TensorType(real_dtype(x.dtype), (*batch, depth)), vh

    def reference(x: Array, *, full_matrices: bool) -> Any:
        return lapack(np.linalg.svd, x, full_matrices)

    def vjp(
        grad: Sequence[Tensor], out: Sequence[Tensor], x: Tensor, *, full_matrices: bool
    ) -> Tensor:
        """The vectors that `full_matrices` adds are arbitrary, and pass on no gradient."""
        _require_real(x)
        s = out[1]
        u, u_grad = (t.narrow(-1, 0, s.shape[-1]) for t in (out[0], grad[0]))
        v, v_grad = (adjoint(t).narrow(-1, 0, s.shape[-1]) for t in (out[2], grad[2]))
        gaps, row = _reciprocal_gaps(s * s), s.unsqueeze(-2)
        left, right = adjoint(u) @ u_grad, adjoint(v) @ v_grad
        inner = gaps * ((left - adjoint(left)) * row + adjoint(row) * (right - adjoint(right)))
        divisor = ops.where(row == 0, 1, row)
        u_part = u @ (inner + _as_diagonal(grad[1], inner)) + (u_grad - u @ left) / divisor
        return u_part @ adjoint(v) + u @ adjoint((v_grad - v @ right) / divisor)


@rules("svdvals")
class Svdvals:
    """The singular values, descending."""

    samples = [case(f64[2, 4, 3])]
    reference = np.linalg.svdvals

    def decompose(x: Tensor) -> Any:
        return ops.svd.results(x)[1]


_DEFICIENT = WELL_POSED * [1, 1, 0] * [[1], [1], [0]]


@rules("matrix_rank_atol_rtol")
class MatrixRankAtolRtol:
    """How many singular values exceed both `atol` and `rtol` times the largest.

    Without `rtol` and with an `atol` of zero, rounding alone sets the limit.
    """

    samples = [
        case(WELL_POSED, np.array(1.0), np.array(0.5)),
        case(_DEFICIENT, np.array(0.0), None, hermitian=True),
    ]

    def reference(x: Array, atol: Array, rtol: Array | None, *, hermitian: bool) -> Any:
        if rtol is None:
            rtol = np.where(atol == 0, np.finfo(x.dtype).eps * max(x.shape[-2:]), 0)
        largest = np.linalg.svd(x, compute_uv=False, hermitian=hermitian)[..., 0]
        return np.linalg.matrix_rank(x, np.maximum(atol, rtol * largest), hermitian)

    def decompose(x: Tensor, atol: Tensor, rtol: Tensor | None, *, hermitian: bool) -> Tensor:
        values = abs(ops.eigh.results(x)[0]) if hermitian else ops.svdvals(x)
        if rtol is None:
            size = full((), maximum(*x.shape[-2:]), values.dtype)
            rtol = ops.where(atol == 0, size * float(np.finfo(values.dtype).eps), 0)
        limit = ops.maximum(atol.astype(values.dtype), rtol.astype(values.dtype) * values.max(-1))
        return ops.sum(values > limit.unsqueeze(-1), [-1])


@rules("matrix_rank_tol")
class MatrixRankTol:
    """How many singular values exceed `atol_tensor`."""

    samples = [case(WELL_POSED, np.array([3.0, 2]), use_default_tol=False)]

    def reference(x: Array, atol_tensor: Array, *, use_default_tol: bool, hermitian: bool) -> Any:
        return np.linalg.matrix_rank(x, None if use_default_tol else atol_tensor, hermitian)

    def decompose(
        x: Tensor, atol_tensor: Tensor, *, use_default_tol: bool, hermitian: bool
    ) -> Tensor:
        zero = full((), 0, atol_tensor.dtype)
        limits = (zero, None) if use_default_tol else (atol_tensor, zero)
        return ops.matrix_rank_atol_rtol(x, *limits, hermitian)


@rules("matrix_rank")
class MatrixRank:
    """How many singular values exceed `tol`, or by default what rounding could explain."""

    samples = [case(_DEFICIENT, tol=0), case(WELL_POSED, tol=3, use_default_tol=False)]

    def reference(x: Array, *, tol: Any, **attrs: bool) -> Any:
        return MatrixRankTol.reference(x, tol, **attrs)

    def decompose(x: Tensor, *, tol: float, **attrs: bool) -> Tensor:
        return ops.matrix_rank_tol(x, full((), tol, real_dtype(x.dtype)), **attrs)


@translates("matrix_rank")
def translate_matrix_rank(op: LegacyOp) -> Outputs:
    if (tol := op.get("TolTensor")) is None:
        rank = op.build("matrix_rank")["Out"]
    else:
        rank = ops.matrix_rank_tol(op["X"], tol, False, op.attrs.get("hermitian", False))
    return {"Out": rank.astype(INT32)}
