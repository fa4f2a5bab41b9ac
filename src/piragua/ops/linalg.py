"""Inverses, determinants and solutions of batches of matrices. LAPACK runs them as host calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, TensorType
from piragua.ir.types import FLOAT32, FLOAT64
from piragua.ops.elementwise import conjugate, real_dtype
from piragua.schema import rules
from piragua.tracing import Tensor, iota, ops, prim, stack
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import broadcast_shapes, same_dtype, same_size

WELL_POSED = np.array(
    [[[4, 1, 0.5], [1, 3, -1], [0.5, -1, 5]], [[2, 0.3, 1], [0.3, 6, 0], [1, 0, 3]]]
)
SKEWED = (WELL_POSED * [[1, -1, 2], [0.5, -1, 1], [1, 3, 1]]).astype(FLOAT32)


def matrix_sizes(x: TensorType) -> tuple[Dim, Dim]:
    if x.rank < 2 or real_dtype(x.dtype) not in (FLOAT32, FLOAT64):
        raise InferError(f"there must be matrices of float32 or float64, got {x}")
    return x.shape[-2], x.shape[-1]


def square_size(x: TensorType) -> Dim:
    return same_size(*matrix_sizes(x), "the numbers of rows and columns")


def lapack(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    try:
        return function(*args, **keywords)
    except np.linalg.LinAlgError as error:
        raise InferError(str(error).lower()) from None


def adjoint(x: Tensor) -> Tensor:
    return conjugate(x.moveaxis(-1, -2))


def above_diagonal(x: Tensor) -> Tensor:
    """How far each element is above the diagonal."""
    return iota(x.shape[-2:], 1) - iota(x.shape[-2:], 0)


def triangle(x: Tensor, upper: bool, diagonal: float = 1) -> Tensor:
    """One triangle of x, and its diagonal times a factor."""
    height = above_diagonal(x)
    return ops.where(
        height > 0 if upper else height < 0, x, ops.where(height == 0, x * diagonal, 0)
    )


@rules("inverse")
class Inverse:
    """The inverse. A singular matrix is an error."""

    samples = [case(SKEWED)]

    def infer(x: TensorType) -> TensorType:
        square_size(x)
        return x.with_shape(x.shape)

    def reference(x: Array) -> Any:
        return lapack(np.linalg.inv, x)

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        return -(adjoint(out) @ grad @ adjoint(out))


def _per_matrix(x: Tensor) -> Tensor:
    return x.reshape((*x.shape, 1, 1))


@rules("det")
class Det:
    """The determinant. Up to 8 rows, its derivatives hold at singular matrices too."""

    samples = [case(SKEWED), case(f64[2, 2])]
    reference = np.linalg.det

    def infer(x: TensorType) -> TensorType:
        square_size(x)
        return x.with_shape(x.shape[:-2])

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        size = x.shape[-1]
        if size not in range(1, 9):
            return _per_matrix(grad * conjugate(out)) * adjoint(ops.inverse(x))
        if size == 1:
            return _per_matrix(grad)
        others = iota((size, size - 1), 1)
        others = ops.where(others < iota(others.shape, 0), others, others + 1)
        minors = ops.det(x.take(others, -2).take(others, -1).moveaxis(-3, -2))
        return _per_matrix(grad) * conjugate(ops.where(above_diagonal(x) % 2 == 0, minors, -minors))


@rules("slogdet_v2")
class SignAndLogDet:
    """The sign of the determinant, and the logarithm of its size."""

    samples = [case(SKEWED)]
    reference = np.linalg.slogdet

    def infer(x: TensorType) -> tuple[TensorType, TensorType]:
        det = Det.infer(x)
        return det, det.with_dtype(real_dtype(x.dtype))

    def vjp(grad: Any, out: Any, x: Tensor) -> Tensor:
        return _per_matrix(grad[1]) * adjoint(ops.inverse(x))


@rules("slogdet")
class Slogdet:
    """The results of `slogdet_v2`, stacked."""

    samples = [case(SKEWED)]

    def reference(x: Array) -> Any:
        return np.stack(np.linalg.slogdet(x))

    def decompose(x: Tensor) -> Tensor:
        return stack([part.astype(x.dtype) for part in ops.slogdet_v2.results(x)])


@rules("solve")
class Solve:
    """The solution of x @ out = y."""

    samples = [case(SKEWED, f32[3, 2]), case(WELL_POSED[0], f64[3])]

    def infer(x: TensorType, y: TensorType) -> TensorType:
        if not y.rank:
            raise InferError(f"y must be a vector or matrices, got {y}")
        same_size(square_size(x), y.shape[-2:][0], "the numbers of rows")
        return TensorType(
            same_dtype(x, y), broadcast_shapes(x.shape[:-2], y.shape[:-2]) + y.shape[-2:]
        )

    def reference(x: Array, y: Array) -> Any:
        return lapack(np.linalg.solve, x, y)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        if y.rank == 1:
            grad, out = grad.unsqueeze(-1), out.unsqueeze(-1)
        solved = ops.solve(adjoint(x), grad)
        y_grad = solved.squeeze(-1) if y.rank == 1 else solved
        return prim.sum_to(-(solved @ adjoint(out)), x.shape), prim.sum_to(y_grad, y.shape)


@rules("triangular_solve")
class TriangularSolve:
    """`solve` with one triangle of x, perhaps transposed, perhaps with ones for its diagonal."""

    samples = [
        case(SKEWED, f32[3, 2]),
        case(SKEWED, f32[2, 3, 1], upper=False, transpose=True, unitriangular=True),
    ]

    def reference(x: Array, y: Array, *, upper: bool, transpose: bool, unitriangular: bool) -> Any:
        x = np.triu(x) if upper else np.tril(x)
        x = np.where(np.eye(x.shape[-1], dtype=bool), 1, x) if unitriangular else x
        return Solve.reference(x.mT if transpose else x, y)

    def decompose(
        x: Tensor, y: Tensor, *, upper: bool, transpose: bool, unitriangular: bool
    ) -> Tensor:
        square_size(x.type)
        x = triangle(x, upper)
        x = ops.where(above_diagonal(x) == 0, 1, x) if unitriangular else x
        return ops.solve(x.moveaxis(-1, -2) if transpose else x, y)


@rules("cholesky")
class Cholesky:
    """The triangular factor of (x + x.T) / 2, which must be positive definite."""

    samples = [case(WELL_POSED), case(WELL_POSED[0].astype(FLOAT32), upper=True)]

    def infer(x: TensorType, *, upper: bool) -> TensorType:
        return Inverse.infer(x)

    def reference(x: Array, *, upper: bool) -> Any:
        return lapack(np.linalg.cholesky, (x + x.mT.conj()) / 2, upper=upper)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, upper: bool) -> Tensor:
        grad, lower = (adjoint(grad), adjoint(out)) if upper else (grad, out)
        inverse = ops.inverse(lower)
        half = adjoint(inverse) @ triangle(adjoint(lower) @ grad, False, 0.5) @ inverse
        return (half + adjoint(half)) * 0.5


@rules("cholesky_solve")
class CholeskySolve:
    """The solution of A @ out = x, where y is the Cholesky factor of A."""

    samples = [case(f32[2, 3, 2], SKEWED, upper=upper) for upper in (False, True)]

    def reference(x: Array, y: Array, *, upper: bool) -> Any:
        lower = np.triu(y).mT.conj() if upper else np.tril(y)
        return Solve.reference(lower @ lower.mT.conj(), x)

    def decompose(x: Tensor, y: Tensor, *, upper: bool) -> Tensor:
        square_size(y.type)
        lower = triangle(adjoint(y) if upper else y, False)
        return ops.solve(adjoint(lower), ops.solve(lower, x))


@rules("matrix_power")
class MatrixPower:
    """x times itself n times. A negative n takes the inverse."""

    samples = [case(SKEWED / 4, n=n) for n in (0, 5, -2)]

    def reference(x: Array, *, n: int) -> Any:
        return lapack(np.linalg.matrix_power, x, n)

    def decompose(x: Tensor, *, n: int) -> Tensor:
        square_size(x.type)
        if n == 0:
            return (above_diagonal(x) == 0).astype(x.dtype).broadcast_to(x.shape)
        if n < 0:
            return ops.matrix_power(ops.inverse(x), -n)
        half = ops.matrix_power(x, n // 2)
        return x if n == 1 else half @ half @ x if n % 2 else half @ half
