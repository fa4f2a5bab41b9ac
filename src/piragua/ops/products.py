"""Products of vectors and matrices."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.dims import equal, product
from piragua.ops.elementwise import promoted
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, iota, ops, prim, require, stack
from piragua.tracing.samples import case, f32, f64, i64
from piragua.tracing.shapes import (
    broadcast_shapes,
    normalize_axes,
    normalize_axis,
    same_dtype,
    same_shape,
    same_size,
    with_rank,
)


def _require_ranks(**operands: tuple[Tensor, int]) -> None:
    for name, (x, rank) in operands.items():
        if x.rank != rank:
            raise InferError(f"{name} must have rank {rank}, got {x}")


def _transposed(x: Any, transpose: bool) -> Any:
    return (
        x.transpose((*range(x.ndim - 2), x.ndim - 1, x.ndim - 2)) if transpose and x.ndim > 1 else x
    )


def _batched_product(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.kind == "c":
        (a, b), (c, d) = ((ops.real(t), ops.imag(t)) for t in (x, y))
        return ops.complex(a @ c - b @ d, a @ d + b @ c)
    batch = broadcast_shapes(x.shape[:-2], y.shape[:-2])
    x = x.broadcast_to(batch + x.shape[-2:])
    if all(size == 1 for size in y.shape[:-2]):
        return prim.matmul(x, y.reshape(y.shape[-2:]))
    return prim.matmul(x, y.broadcast_to(batch + y.shape[-2:]))


@rules("matmul")
class Matmul:
    """NumPy's matmul, after transposing the last two axes of the operands that say so."""

    samples = [
        case(f32[2, 7, 5], f32[5, 19]),
        case(f32[2, 1, 4, 3], f32[3, 5, 4], transpose_x=True, transpose_y=True),
        case(f64[3, 4], f64[2, 4, 2]),
        case(f32[4], f32[2, 3, 4], transpose_y=True),
        case(f32[2, 4], f32[4]),
        case(i64[3], i64[3]),
    ]

    def reference(x: Array, y: Array, *, transpose_x: bool, transpose_y: bool) -> Any:
        return _transposed(x, transpose_x) @ _transposed(y, transpose_y)

    def decompose(x: Tensor, y: Tensor, *, transpose_x: bool, transpose_y: bool) -> Tensor:
        if not (x.rank and y.rank):
            raise InferError(f"the operands must not be 0-D, got {x} and {y}", "use multiply")
        same_dtype(x.type, y.type)
        x_axis = max(x.rank - (2 if transpose_x else 1), 0)
        y_axis = max(y.rank - (1 if transpose_y else 2), 0)
        left = _transposed(x, transpose_x) if x.rank > 1 else x.unsqueeze(0)
        right = _transposed(y, transpose_y) if y.rank > 1 else y.unsqueeze(1)
        depth, other = x.shape[x_axis], y.shape[y_axis]
        if depth != other:
            found = f"{depth} (x axis {x_axis}) and {other} (y axis {y_axis})"
            hint = f"y fits when transposed; set transpose_y={str(not transpose_y).lower()}"
            fits = y.rank > 1 and right.shape[-1] == depth
            require(equal(depth, other), f"contracted dims must match, got {found}", hint * fits)
        added = [axis for axis, operand in ((-2, x), (-1, y)) if operand.rank == 1]
        return _batched_product(left, right).squeeze(added)


@rules("legacy_matmul")
class LegacyMatmul:
    """alpha * matmul(x, y)."""

    samples = [case(f32[2, 3, 5], f32[4, 5], transpose_y=True, alpha=0.25)]

    def reference(x: Array, y: Array, *, alpha: float, **transposes: bool) -> Any:
        return alpha * Matmul.reference(x, y, **transposes)

    def decompose(x: Tensor, y: Tensor, *, alpha: float, **transposes: bool) -> Tensor:
        return ops.scale(ops.matmul(x, y, **transposes), alpha)


@translates("matmul")
def translate_matmul(op: LegacyOp) -> Outputs:
    if op.attrs["head_number"] != 1:
        raise InferError(f"matmul: head_number must be 1, got {op.attrs['head_number']}")
    out = ops.matmul(op["X"], op["Y"], op.attrs["transpose_X"], op.attrs["transpose_Y"])
    return {"Out": out if op.attrs["alpha"] == 1 else ops.scale(out, op.attrs["alpha"])}


@rules("matmul_with_flatten")
class MatmulWithFlatten:
    """Contracts the axes of x from `x_num_col_dims` on with the first `y_num_col_dims` of y."""

    samples = [
        case(f32[2, 3, 4], f32[12, 5]),
        case(f32[2, 3, 4], f32[2, 2, 3, 2], x_num_col_dims=2, y_num_col_dims=2),
    ]

    def reference(x: Array, y: Array, *, x_num_col_dims: int, y_num_col_dims: int) -> Any:
        depth = math.prod(y.shape[:y_num_col_dims])
        rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
        return np.tensordot(x.reshape(*rows, depth), y.reshape(depth, *columns), 1)

    def decompose(x: Tensor, y: Tensor, *, x_num_col_dims: int, y_num_col_dims: int) -> Tensor:
        if not (0 < x_num_col_dims < x.rank and 0 < y_num_col_dims < y.rank):
            raise InferError(
                f"{x} and {y} cannot be cut at axes {x_num_col_dims} and {y_num_col_dims}"
            )
        rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
        left = x.reshape((*rows, product(x.shape[x_num_col_dims:])))
        right = y.reshape((product(y.shape[:y_num_col_dims]), product(columns)))
        return (left @ right).reshape(rows + columns)


@translates("mul")
def translate_mul(op: LegacyOp) -> Outputs:
    x, y = op["X"], op["Y"]
    cuts = op.attrs["x_num_col_dims"], op.attrs["y_num_col_dims"]
    is_plain = cuts == (x.rank - 1, 1) and y.rank == 2
    return {"Out": ops.matmul(x, y) if is_plain else ops.matmul_with_flatten(x, y, *cuts)}


@rules("fc")
class Fc:
    """A fully connected layer over the axes from `in_num_col_dims` on, with an optional relu."""

    samples = [
        case(f32[2, 3, 4], f32[12, 5], f32[5], activation_type="relu"),
        case(f32[2, 3, 4], f32[8, 9], None, in_num_col_dims=2, padding_weights=True),
    ]

    def reference(
        input: Array,
        w: Array,
        bias: Array | None,
        *,
        in_num_col_dims: int,
        activation_type: str,
        padding_weights: bool,
    ) -> Any:
        w = w[:-4, :-4] if padding_weights else w
        out = input.reshape(*input.shape[:in_num_col_dims], len(w)) @ w
        out = out if bias is None else out + bias.ravel()
        return np.maximum(out, 0) if activation_type else out

    def decompose(
        input: Tensor,
        w: Tensor,
        bias: Tensor | None,
        *,
        in_num_col_dims: int,
        activation_type: str,
        padding_weights: bool,
    ) -> Tensor:
        if activation_type not in ("", "relu"):
            raise InferError(f"activation_type must be empty or 'relu', got {activation_type!r}")
        _require_ranks(w=(w, 2))
        out = ops.matmul_with_flatten(input, w[:-4, :-4] if padding_weights else w, in_num_col_dims)
        out = out if bias is None else out + bias.reshape(out.shape[-1:])
        return ops.relu(out) if activation_type else out


@rules("linear_v2")
class Linear:
    """input @ weight + bias."""

    samples = [
        case(f32[2, 3, 4], f32[4, 5], f32[5]),
        case(f32[2, 4], f32[5, 4], f32[1], transpose_weight=True),
    ]

    def reference(input: Array, weight: Array, bias: Array, *, transpose_weight: bool) -> Any:
        return input @ (weight.T if transpose_weight else weight) + bias

    def decompose(input: Tensor, weight: Tensor, bias: Tensor, *, transpose_weight: bool) -> Tensor:
        return ops.matmul(input, weight, transpose_y=transpose_weight) + bias


@rules("bmm")
class Bmm:
    """[B, M, K] x [B, K, N]."""

    samples = [case(f32[2, 3, 4], f32[2, 4, 5])]
    reference = np.matmul

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        _require_ranks(x=(x, 3), y=(y, 3))
        same_size(x.shape[0], y.shape[0], "the batch sizes")
        return x @ y


@rules("mv")
class Mv:
    """A matrix times a vector."""

    samples = [case(f32[3, 9], f32[9])]
    reference = np.matmul

    def decompose(x: Tensor, vec: Tensor) -> Tensor:
        _require_ranks(x=(x, 2), vec=(vec, 1))
        return x @ vec


@rules("dot")
class Dot:
    """The inner product of two vectors, or of each pair of rows."""

    samples = [case(f32[19], f32[19]), case(i64[2, 5], i64[2, 5])]

    def reference(x: Array, y: Array) -> Any:
        return np.einsum("...i,...i", x, y)

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        same_shape(x.shape, y.shape, "the shapes")
        return (x * y).sum(-1)


@rules("addmm")
class Addmm:
    """beta * input + alpha * (x @ y)."""

    samples = [case(f32[1, 5], f32[3, 4], f32[4, 5], beta=0.5, alpha=-2)]

    def reference(input: Array, x: Array, y: Array, *, beta: float, alpha: float) -> Any:
        return (beta * input if beta else 0) + alpha * (x @ y)

    def decompose(input: Tensor, x: Tensor, y: Tensor, *, beta: float, alpha: float) -> Tensor:
        out = ops.scale(x @ y, alpha)
        return out + ops.scale(input, beta).broadcast_to(out.shape) if beta else out


@rules("baddbmm")
class Baddbmm(Addmm):
    """`addmm` of batches of matrices."""

    samples = [case(f32[2, 3, 5], f32[2, 3, 4], f32[2, 4, 5], beta=0.5, alpha=-2)]


@rules("bilinear")
class Bilinear:
    """out[n, k] = x[n] @ weight[k] @ y[n] + bias[k]."""

    samples = [case(f32[2, 3], f32[2, 4], f32[5, 3, 4], f32[1, 5])]

    def reference(x: Array, y: Array, weight: Array, bias: Array | None) -> Any:
        return np.einsum("ni,kij,nj->nk", x, weight, y) + (0 if bias is None else bias)

    def decompose(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        _require_ranks(x=(x, 2), y=(y, 2), weight=(weight, 3))
        out = (ops.matmul_with_flatten(x, weight.moveaxis(1, 0)) * y.unsqueeze(1)).sum(-1)
        return out if bias is None else out + bias

    def recover(weight: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"bias": full((1, weight.shape[0]), 0, weight.dtype)}


@rules("multi_dot")
class MultiDot:
    """The product of a chain of matrices. The first and the last may be vectors."""

    samples = [case([f32[2, 3], f32[3, 4], f32[4, 5]]), case([f32[2, 3], f32[3, 4], f32[4]])]
    reference = np.linalg.multi_dot

    def decompose(x: tuple[Tensor, ...]) -> Tensor:
        if len(x) < 2:
            raise InferError(f"there must be at least two operands, got {len(x)}")
        return reduce(ops.matmul, x)


@rules("trace")
class Trace:
    """The sum of a diagonal."""

    samples = [case(f32[3, 4]), case(f32[2, 4, 3], offset=-1, axis1=-2, axis2=0)]
    reference = np.trace

    def decompose(x: Tensor, *, offset: int, axis1: int, axis2: int) -> Tensor:
        rows, columns = normalize_axes((axis1, axis2), x.rank)
        on_diagonal = iota(x.shape, rows) + offset == iota(x.shape, columns)
        return ops.where(on_diagonal, x, 0).sum((rows, columns))


@rules("kron")
class Kron:
    """The Kronecker product."""

    samples = [case(f32[2, 3], f32[2, 2, 4])]
    reference, promote = np.kron, promoted

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        outer, inner = (with_rank(t.shape, max(x.rank, y.rank)) for t in (x, y))
        left = x.reshape(size for own in outer for size in (own, 1))
        right = y.reshape(size for own in inner for size in (1, own))
        return (left * right).reshape(a * b for a, b in zip(outer, inner, strict=True))


def _cross_axis(x: Array | Tensor, axis: int) -> int:
    return x.shape.index(3) if axis == 9 and 3 in x.shape else normalize_axis(axis, x.ndim)


@rules("cross")
class Cross:
    """The cross product. The axis 9 stands for the first one of size 3."""

    samples = [case(f32[2, 3, 4], f32[2, 3, 4]), case(f32[2, 3], f32[2, 3], axis=-1)]

    def reference(x: Array, y: Array, *, axis: int) -> Any:
        return np.cross(x, y, axis=_cross_axis(x, axis))

    def decompose(x: Tensor, y: Tensor, *, axis: int) -> Tensor:
        axis = _cross_axis(x, axis)
        same_size(
            same_shape(x.shape, y.shape, "the shapes")[axis], 3, "the length of the vectors and 3"
        )
        a, b = ([t.narrow(axis, i, 1).squeeze(axis) for i in range(3)] for t in (x, y))
        return stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)], axis)
