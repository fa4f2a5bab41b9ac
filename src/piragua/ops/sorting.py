"""Sorting, selecting by rank, and searching. NaN is the largest value; ties keep their order."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import product
from piragua.ir.types import INT32, INT64
from piragua.ops.gathering import along_axis
from piragua.ops.primitives.ordering import stable_order
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, iota, ops, prim, require
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import normalize_axes, normalize_axis

_WITH_NAN = np.array([[2, np.nan, -np.inf, 5, 1], [np.inf, 0.5, np.nan, 3, np.nan]], np.float32)


def _pick(rows: Tensor, indices: Tensor) -> Tensor:
    return prim.gather(rows, along_axis(rows, indices, -1), 0)


def _as_rows(x: Tensor, axis: int) -> Tensor:
    return x.reshape(x.shape or (1,)).moveaxis(axis, -1)


def _with_values(x: Tensor, indices: Tensor, axis: int, keepdim: bool = True) -> list[Tensor]:
    """An op's two results, from the indices that it chose in each of `_as_rows(x, axis)`."""
    results = [y.moveaxis(-1, axis) for y in (_pick(_as_rows(x, axis), indices), indices)]
    return [y if keepdim and x.rank else y.squeeze(axis) for y in results]


def _numpy_ranked(x: Array, ranks: Any, axis: int, descending: bool, keepdim: bool = True) -> Any:
    rows = np.moveaxis(np.atleast_1d(x), axis, -1)
    indices = stable_order(rows, descending)[..., ranks]
    results = (np.moveaxis(y, -1, axis) for y in (np.take_along_axis(rows, indices, -1), indices))
    return [y if keepdim and x.ndim else y.squeeze(axis) for y in results]


@rules("topk")
class Topk:
    """The k largest or smallest elements along an axis, in order, and their indices."""

    samples = [
        case(f32[3, 37], k=5),
        case(i64[9, 4], k=9, axis=0, largest=False),
        case(_WITH_NAN, k=3),
        case(f32[()]),
    ]

    def reference(x: Array, *, k: int, axis: int, largest: bool, sorted: bool) -> Any:
        return _numpy_ranked(x, slice(k), axis, largest)

    def decompose(x: Tensor, *, k: Dim, axis: int, largest: bool, sorted: bool) -> list[Tensor]:
        return _with_values(x, prim.argsort(_as_rows(x, axis), k, largest), axis)


@translates("top_k")
def top_k(op: LegacyOp) -> Outputs:
    return op.build("topk")


@rules("argsort")
class Argsort:
    """The elements along an axis in order, and their indices. It is always stable."""

    samples = [
        case(f32[3, 37]),
        case(i64[20, 3], axis=0, descending=True),
        case(_WITH_NAN),
        case(f32[2, 0]),
    ]

    def reference(x: Array, *, axis: int, descending: bool, stable: bool) -> Any:
        return _numpy_ranked(x, slice(None), axis, descending)

    def decompose(x: Tensor, *, axis: int, descending: bool, stable: bool) -> list[Tensor]:
        rows = _as_rows(x, axis)
        return _with_values(x, prim.argsort(rows, rows.shape[-1], descending), axis)


@rules("kthvalue")
class Kthvalue:
    """The k-th smallest element along an axis, counting from 1, and its index."""

    samples = [case(f32[3, 9], k=4), case(i64[5, 2], k=5, axis=0, keepdim=True)]

    def reference(x: Array, *, k: int, axis: int, keepdim: bool) -> Any:
        return _numpy_ranked(x, [k - 1], axis, False, keepdim)

    def decompose(x: Tensor, *, k: Dim, axis: int, keepdim: bool) -> list[Tensor]:
        require(k >= 1, f"k must be positive, got {k}")
        return _with_values(x, prim.argsort(_as_rows(x, axis), k)[..., -1:], axis, keepdim)


@rules("mode")
class Mode:
    """The smallest of the most frequent elements along an axis, and its last index."""

    samples = [case(i64[4, 11]), case(f32[5, 3], axis=0, keepdim=True)]

    def reference(x: Array, *, axis: int, keepdim: bool) -> Any:
        def last_index(row: Array) -> Any:
            values, counts = np.unique(row, return_counts=True, equal_nan=False)
            return np.flatnonzero(np.isclose(row, values[counts.argmax()], 0, 0, True))[-1:]

        rows = np.atleast_1d(x)
        indices = np.apply_along_axis(last_index, axis, rows)
        results = np.take_along_axis(rows, indices, axis), indices
        return [y if keepdim and x.ndim else y.squeeze(axis) for y in results]

    def decompose(x: Tensor, *, axis: int, keepdim: bool) -> list[Tensor]:
        ordered, order = ops.argsort.results(_as_rows(x, axis))
        run_lengths = iota(ordered.shape, -1) - ops.searchsorted(ordered, ordered)
        run_lengths = ops.where(ordered == ordered, run_lengths, 0)
        longest = prim.argsort(run_lengths, 1, descending=True)
        return _with_values(x, _pick(order, longest), axis, keepdim)


def _median_shapes(shape: Shape, axis: Shape, keepdim: bool) -> tuple[list[int], Any, Any]:
    """The permutation and the shape that make rows of the reduced axes; the result's shape."""
    reduced = sorted(normalize_axes(axis if axis and shape else None, len(shape)))
    kept = [a for a in range(len(shape)) if a not in reduced]
    rows = (*(shape[a] for a in kept), product(shape[a] for a in reduced))
    ones = tuple(1 if a in reduced else size for a, size in enumerate(shape))
    return kept + reduced, rows, ones if keepdim else rows[:-1]


@rules("median")
class Median:
    """The middle element and its index; NaN, if there is one. Without axes, of all elements.

    Of two in the middle, the mode `min` takes the lower, and `avg` their mean and both indices.
    """

    skips_nan = False
    samples = [
        case(f32[3, 6], axis=(1,)),
        case(f32[3, 2, 5], axis=(0, -1), keepdim=False, mode="min"),
        case(f32[3, 3]),
        *(case(_WITH_NAN, axis=(axis,)) for axis in (0, 1)),
    ]

    @classmethod
    def reference(cls, x: Array, *, axis: Any, keepdim: bool, mode: str) -> Any:
        def middle(row: Array) -> Any:
            gaps, order = np.isnan(row), stable_order(row, False)
            count = len(row) - gaps.sum()
            if gaps.any() and not cls.skips_nan:
                return np.full(2, gaps.argmax())
            return order[[(count - 1) // 2, count // 2]] if count else np.full(2, -1)

        perm, sizes, shape = _median_shapes(x.shape, axis, keepdim)
        rows = x.transpose(perm).reshape(sizes)
        indices = np.apply_along_axis(middle, -1, rows).reshape(*shape, 2)
        pairs = np.take_along_axis(rows, indices.reshape(*sizes[:-1], 2), -1).reshape(*shape, 2)
        return (pairs.mean(-1), indices) if mode == "avg" else (pairs[..., 0], indices[..., 0])

    @classmethod
    def decompose(cls, x: Tensor, *, axis: Shape, keepdim: bool, mode: str) -> Any:
        if mode not in ("avg", "min"):
            raise InferError(f"mode must be avg or min, got {mode!r}")
        perm, sizes, shape = _median_shapes(x.shape, axis, keepdim)
        rows = x.transpose(perm).reshape(sizes)
        count = (rows == rows).astype(INT64).sum(-1, keepdims=True)
        ranks = concat([ops.maximum(count - 1, 0) // 2, count // 2], -1)
        ranks = ranks if cls.skips_nan else ops.where(count < sizes[-1], count, ranks)
        indices = _pick(prim.argsort(rows, sizes[-1]), ranks)
        lower, upper = (y.reshape(shape) for y in ops.unbind(_pick(rows, indices), -1))
        indices = (ops.where(count == 0, -1, indices) if cls.skips_nan else indices).reshape(
            (*shape, 2)
        )
        return (
            (ops.divide(lower + upper, 2), indices) if mode == "avg" else (lower, indices[..., 0])
        )


@rules("nanmedian")
class Nanmedian(Median):
    """`median` of the elements that are not NaN. Where there are none, the index is -1."""

    skips_nan = True


@rules("searchsorted")
class Searchsorted:
    """Where each value would go in a sorted vector, or in its own row of a sorted tensor."""

    samples = [
        case(np.array([-2, 0, 0, 1]), i64[3, 5], right=True),
        case(np.sort(_WITH_NAN[:, :2]), f32[2, 7], out_int32=True),
        case(f32[0], f32[3]),
    ]

    def reference(sorted_sequence: Array, values: Array, *, out_int32: bool, right: bool) -> Any:
        if sorted_sequence.ndim == 1:
            return np.searchsorted(sorted_sequence, values, "right" if right else "left")
        pairs = zip(sorted_sequence, values, strict=True)
        rows = [Searchsorted.reference(*pair, out_int32=out_int32, right=right) for pair in pairs]
        return np.reshape(rows, values.shape)

    def decompose(sequence: Tensor, values: Tensor, *, out_int32: bool, right: bool) -> Tensor:
        normalize_axis(-1, sequence.rank)
        common = np.result_type(sequence.dtype, values.dtype)
        rows = values.reshape([values.size]) if sequence.rank == 1 else values
        found = prim.search(sequence.astype(common), rows.astype(common), right)
        return found.reshape(values.shape).astype(INT32 if out_int32 else INT64)
