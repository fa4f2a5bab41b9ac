"""Distinct elements and how often they occur."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType, Shape, TensorType
from piragua.ir.dims import fresh_size, maximum
from piragua.ir.types import FLOAT32, FLOAT64, INT64, is_integer
from piragua.ops.primitives.indexed import in_range
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, ops, prim, require
from piragua.tracing.samples import case, f32, i32, i64
from piragua.tracing.shapes import normalize_axis, replaced


def _distinct_types(x: TensorType, axis: Shape, dtype: DType) -> tuple[TensorType, ...]:
    """The types of the distinct items, of an index per such item, and of one per item of x."""
    if len(axis) > 1 or not is_integer(dtype):
        raise InferError(f"takes at most one axis and an integer dtype, got {list(axis)}, {dtype}")
    shape = x.shape if axis else (x.size,)
    position, count = normalize_axis(axis[0], x.rank) if axis else 0, fresh_size()
    out = x.with_shape(replaced(shape, position, count))
    return out, TensorType(dtype, (count,)), TensorType(dtype, (shape[position],))


@rules("unique")
class Unique:
    """The distinct elements, or slices along an axis, in order.

    Then the first index of each, the position among them of each item of x, and their counts.
    """

    samples = [case(i64[3, 5]), case(i32[9, 2].between(0, 2), axis=(0,), dtype="int32")]

    def infer(x: TensorType, *, axis: Shape, dtype: DType, **_: Any) -> Any:
        out, per_distinct, per_item = _distinct_types(x, axis, dtype)
        return out, per_distinct, per_item, per_distinct

    def reference(x: Array, *, axis: tuple[int, ...], **_: Any) -> Any:
        out, first, inverse, counts = np.unique(x, True, True, True, *axis, equal_nan=False)
        return out, first, inverse.ravel(), counts


@translates("unique")
def legacy_unique(op: LegacyOp) -> Outputs:
    results = op.build("unique")
    if op.attrs.get("is_sorted"):
        return results
    # Paddle 1 lists the elements in the order of their first appearance.
    order = ops.argsort.results(results["Indices"])[1]
    ranks = ops.argsort.results(order)[1].astype(results["Index"].dtype)
    return {"Out": ops.gather(results["Out"], order), "Index": ops.gather(ranks, results["Index"])}


@rules("unique_consecutive")
class UniqueConsecutive:
    """One item of each run of equal ones; the run of each item of x; the lengths of the runs."""

    samples = [
        case(i64[3, 5].between(0, 2), dtype="int64"),
        case(i32[2, 9].between(0, 2), axis=(-1,), dtype="int32"),
    ]

    def infer(x: TensorType, *, axis: Shape, dtype: DType, **_: Any) -> Any:
        out, per_run, per_item = _distinct_types(x, axis, dtype if is_integer(dtype) else INT64)
        return out, per_item, per_run

    def reference(x: Array, *, axis: tuple[int, ...], **_: Any) -> Any:
        items = np.moveaxis(x, axis[0], 0) if axis else x.ravel()
        starts = np.ones(len(items), bool)
        starts[1:] = (items[1:] != items[:-1]).any(tuple(range(1, items.ndim)))
        runs = np.cumsum(starts) - 1
        return np.compress(starts, x, axis[0] if axis else None), runs, np.bincount(runs)


@rules("bincount")
class Bincount:
    """How often each integer from 0 on occurs, or the sum of its weights."""

    samples = [
        case(i64[20].between(0, 6), None),
        case(i32[9].between(0, 3), f32[9], minlength=5),
        case(i64[0], None),
    ]

    def reference(x: Array, weights: Array | None, *, minlength: int) -> Array:
        return np.bincount(in_range(x, int(x.max(initial=0)) + 1), weights, minlength)

    def decompose(x: Tensor, weights: Tensor | None, *, minlength: Dim) -> Tensor:
        require(x.rank == 1 and is_integer(x.dtype), f"x must be a vector of integers: {x.type}")
        require(minlength >= 0, f"minlength must not be negative, got {minlength}")
        if weights is None:
            weights = full(x.shape, 1, INT64)
        elif weights.dtype != FLOAT32:
            weights = weights.astype(FLOAT64)
        (size,) = ops.maximum((x.astype(INT64) + 1).max(), minlength).to_dims()
        zeros = full([maximum(size, 0)], 0, weights.dtype)
        return prim.scatter(zeros, weights, [x], 0, accumulate=True)


@rules("histogram")
class Histogram:
    """Counts or weights in equal bins from `min` to `max`; if those are equal, over all of x."""

    samples = [
        case(f32[5, 9], None, bins=4, min=-2, max=2),
        case(f32[19], f32[19].between(0, 1), bins=3, density=True),
        case(i64[4].between(2, 3), None, bins=3),
    ]

    def reference(input: Array, weight: Any, *, bins: int, density: bool, **span: float) -> Any:
        low, high = span["min"], span["max"]
        low, high = (input.min(), input.max()) if low == high and input.size else (low, high)
        edges = (low - 1, high + 1) if low == high else (low, high)
        return np.histogram(input.astype(FLOAT64), bins, edges, density, weight)[0]

    def decompose(input: Tensor, weight: Any, *, bins: int, density: bool, **span: float) -> Tensor:
        require(bins > 0 and span["min"] <= span["max"], "bins must be positive, and min <= max")
        x = input.reshape([input.size]).astype(FLOAT64)
        low, high = (full((), span[end], FLOAT64) for end in ("min", "max"))
        if span["min"] == span["max"]:
            margin = (x.min() == x.max()).astype(FLOAT64)
            low, high = x.min() - margin, x.max() + margin
        inside = (x >= low) & (x <= high)
        places = ops.minimum(ops.where(inside, (x - low) * bins / (high - low), 0), bins - 1)
        shares = inside.astype(FLOAT64)
        shares = shares if weight is None else shares * weight.reshape(x.shape).astype(FLOAT64)
        sums = prim.scatter(full([bins], 0, FLOAT64), shares, [places.astype(INT64)], 0, True)
        if density:
            sums = sums / (sums.sum() * (high - low) / bins)
        return sums.astype(FLOAT32 if density or weight is not None else INT64)
