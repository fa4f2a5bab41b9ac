"""Diagonals and triangles. Diagonal k of a matrix holds the elements [i, i + k]."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType
from piragua.ir.dims import maximum, minimum
from piragua.ops.primitives.movement import pad_axis
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, iota, ops, prim, require
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import inverse, normalize_axes


def _diagonal_numbers(rows: Dim, columns: Dim) -> Tensor:
    return iota([1, columns], 1) - iota([rows, 1])


def _matrix_sizes(x: Tensor) -> tuple[Dim, Dim]:
    if x.rank < 2:
        raise InferError(f"x must have at least 2 axes, got {x.type}")
    return x.shape[-2], x.shape[-1]


def _matrix_axes_last(rank: int, first: int, second: int) -> list[int]:
    axes = normalize_axes([first, second], rank)
    return [*(axis for axis in range(rank) if axis not in axes), *axes]


def _places(x: Tensor, offset: int) -> list[Tensor]:
    """The rows and the columns of a diagonal of the last two axes."""
    starts = maximum(-offset, 0), maximum(offset, 0)
    length = minimum(x.shape[-2] - starts[0], x.shape[-1] - starts[1])
    return [iota([maximum(length, 0)]) + start for start in starts]


def _embedded(x: Tensor, offset: int, padding: float) -> Tensor:
    size = x.shape[-1] + abs(offset)
    by_column = pad_axis(x, x.rank - 1, max(offset, 0), max(-offset, 0)).unsqueeze(-2)
    return ops.where(_diagonal_numbers(size, size) == offset, by_column, padding)


@rules("eye")
class Eye:
    """Ones on the diagonal and zeros elsewhere. With `num_columns` of -1 it is square."""

    samples = [case(num_rows=9), case(num_rows=2, num_columns=5, dtype="int32")]

    def reference(*, num_rows: int, num_columns: int, **_: Any) -> Array:
        return np.eye(num_rows, None if num_columns == -1 else num_columns)

    def decompose(*, num_rows: Dim, num_columns: Dim, dtype: DType, place: str) -> Tensor:
        columns = num_rows if num_columns == -1 else num_columns
        return (_diagonal_numbers(num_rows, columns) == 0).astype(dtype)


@rules("tril")
class Tril:
    """Zeroes what is above a diagonal of the last two axes."""

    samples = [case(f32[2, 4, 9], diagonal=2), case(i64[5, 3], diagonal=-1)]

    def reference(x: Array, *, diagonal: int) -> Array:
        return np.tril(x, diagonal)

    def decompose(x: Tensor, *, diagonal: Dim) -> Tensor:
        return ops.where(_diagonal_numbers(*_matrix_sizes(x)) <= diagonal, x, 0)


@rules("triu")
class Triu:
    """Zeroes what is below a diagonal of the last two axes."""

    samples = Tril.samples

    def reference(x: Array, *, diagonal: int) -> Array:
        return np.triu(x, diagonal)

    def decompose(x: Tensor, *, diagonal: Dim) -> Tensor:
        return ops.where(_diagonal_numbers(*_matrix_sizes(x)) >= diagonal, x, 0)


@translates("tril_triu")
def tril_triu(op: LegacyOp) -> Outputs:
    return op.build("tril" if op.attrs["lower"] else "triu")


def _indices(triangle: Any, rows: int, columns: int, offset: int, dtype: DType) -> Tensor:
    """They are a constant, made while loading, so a file must not ask for too many."""
    if max(rows, columns) > 4096:
        raise InferError(f"the matrix can be at most 4096 by 4096, got {rows} by {columns}")
    return as_tensor(np.array(triangle(rows, offset, columns), dtype))


@rules("tril_indices")
class TrilIndices:
    """The rows, and below them the columns, of the elements that `tril` keeps."""

    samples = [case(rows=4, cols=3, offset=-1, dtype="int32")]

    def reference(*, rows: int, cols: int, offset: int, **_: Any) -> Any:
        return np.argwhere(np.tri(rows, cols, offset)).T

    def decompose(*, rows: int, cols: int, offset: int, dtype: DType, place: str) -> Tensor:
        return _indices(np.tril_indices, rows, cols, offset, dtype)


@rules("triu_indices")
class TriuIndices:
    """The rows, and below them the columns, of the elements that `triu` keeps."""

    samples = [case(row=4, col=3, offset=1, dtype="int64")]

    def reference(*, row: int, col: int, offset: int, **_: Any) -> Any:
        return np.argwhere(1 - np.tri(row, col, offset - 1)).T

    def decompose(*, row: int, col: int, offset: int, dtype: DType, place: str) -> Tensor:
        return _indices(np.triu_indices, row, col, offset, dtype)


@rules("diagonal")
class Diagonal:
    """A diagonal of two axes, as a new last axis in their place."""

    samples = [
        case(f32[4, 2, 5], offset=2, axis1=0, axis2=-1),
        case(f32[3, 4], offset=1, axis1=1, axis2=0),
        case(f32[3, 4], offset=-7),
    ]

    def reference(x: Array, *, offset: int, axis1: int, axis2: int) -> Array:
        return np.diagonal(x, offset, axis1, axis2)

    def decompose(x: Tensor, *, offset: int, axis1: int, axis2: int) -> Tensor:
        x = x.transpose(_matrix_axes_last(x.rank, axis1, axis2))
        return prim.gather(x, _places(x, offset), x.rank - 2)


@rules("diag")
class Diag:
    """A diagonal of a matrix, or the square matrix that has a vector for that diagonal."""

    samples = [case(f32[4], offset=-2, padding_value=7), case(i64[()]), case(f32[3, 5], offset=1)]

    def reference(x: Array, *, offset: int, padding_value: float) -> Any:
        if x.ndim == 2:
            return np.diag(x, offset)
        return np.where(np.diag(np.ones(x.size), offset), np.diag(x.ravel(), offset), padding_value)

    def decompose(x: Tensor, *, offset: int, padding_value: float) -> Tensor:
        require(x.rank <= 2, f"x must be a vector or a matrix, got {x.type}")
        if x.rank == 2:
            return ops.diagonal(x, offset)
        return _embedded(x.reshape([x.size]), offset, padding_value)


@translates("diag")
def legacy_diag(op: LegacyOp) -> Outputs:
    return {"Out": ops.diag(op["Diagonal"])}


@rules("diag_embed")
class DiagEmbed:
    """The last axis becomes a diagonal of two new ones."""

    samples = [case(f32[2, 4], offset=1), case(f32[2, 3], offset=-1, dim1=2, dim2=0)]

    def reference(input: Array, *, offset: int, dim1: int, dim2: int) -> Array:
        return np.moveaxis(np.apply_along_axis(np.diag, -1, input, offset), (-2, -1), (dim1, dim2))

    def decompose(input: Tensor, *, offset: int, dim1: int, dim2: int) -> Tensor:
        perm = inverse(_matrix_axes_last(input.rank + 1, dim1, dim2))
        return _embedded(input, offset, 0).transpose(perm)


@rules("fill_diagonal")
class FillDiagonal:
    """x, with a value on a diagonal. With `wrap`, it starts again further down a tall matrix."""

    samples = [
        case(f32[9, 3], value=7, offset=offset, wrap=wrap)
        for offset, wrap in ((0, True), (1, False), (-1, True))
    ] + [case(f32[3, 3, 3], value=7)]

    def reference(x: Array, *, value: float, offset: int, wrap: bool) -> Array:
        out, main = x.copy(), np.zeros(x.shape, bool)
        np.fill_diagonal(main, True, wrap)
        for *row, column in np.argwhere(main):
            if 0 <= column + offset < x.shape[-1]:
                out[(*row, column + offset)] = value
        return out

    def decompose(x: Tensor, *, value: float, offset: int, wrap: bool) -> Tensor:
        columns = _matrix_sizes(x)[1]
        first, *others, last = (iota(x.shape, axis) for axis in range(x.rank))
        first = first % (columns + 1) if wrap else first
        chosen = (first < columns) & (last == first + offset)
        for other in others:
            chosen = chosen & (other == first)
        return ops.where(chosen, value, x)


@rules("fill_diagonal_tensor")
class FillDiagonalTensor:
    """x, with y where `diagonal` would read."""

    samples = [case(f32[4, 2, 5], f32[2, 3], offset=2, dim1=0, dim2=2)]

    def reference(x: Array, y: Array, *, offset: int, dim1: int, dim2: int) -> Array:
        out = x.copy()
        view = np.diagonal(out, offset, dim1, dim2)
        view.flags.writeable = True
        view[...] = y.reshape(view.shape)
        return out

    def decompose(x: Tensor, y: Tensor, *, offset: int, dim1: int, dim2: int) -> Tensor:
        perm = _matrix_axes_last(x.rank, dim1, dim2)
        x = x.transpose(perm)
        places = _places(x, offset)
        y = y.reshape(x.shape[:-2] + places[0].shape)
        return prim.scatter(x, y, places, x.rank - 2).transpose(inverse(perm))

    def recover(out_grad: Tensor, offset: int, dim1: int, dim2: int) -> dict[str, Any]:
        return {"y": ops.diagonal(out_grad, offset, dim1, dim2)}
