"""Running sums, products and extremes along an axis."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.ir import Array, Dim, DType
from piragua.ir.types import INT64
from piragua.ops.aggregates import finite_peak, index_dtype
from piragua.ops.elementwise import halves_in_float32
from piragua.ops.primitives.movement import flip, pad_axis
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, prim, scan
from piragua.tracing.samples import case, f32, f64, i32, i64
from piragua.tracing.shapes import normalize_axis


class Running:
    """A subclass gives NumPy's `ufunc`, its `neutral` element, and `combine` or `inclusive`."""

    samples = [
        case(f32[2, 3, 9], axis=1),
        case(f64[2, 5], axis=-1, exclusive=True, reverse=True),
        case(f32[2, 3], flatten=True, exclusive=True),
        case(f32[()]),
    ]
    ufunc: np.ufunc
    neutral: float
    combine: Callable[..., Tensor]

    @classmethod
    def reference(
        cls, x: Array, *, axis: int, flatten: bool, exclusive: bool, reverse: bool
    ) -> Any:
        order = slice(None, None, -1 if reverse else 1)
        rows = np.moveaxis(x.ravel() if flatten or not x.ndim else x, axis, 0)[order]
        first = np.full((1, *rows.shape[1:]), cls.neutral, x.dtype)
        running = cls.ufunc.accumulate(np.concatenate([first, rows]))
        out = np.moveaxis((running[:-1] if exclusive else running[1:])[order], 0, axis)
        return out if flatten else out.reshape(x.shape)

    @classmethod
    def decompose(
        cls, x: Tensor, *, axis: Dim, flatten: bool, exclusive: bool, reverse: bool
    ) -> Tensor:
        out = x.reshape((x.size,)) if flatten or not x.rank else x
        axis = normalize_axis(axis, out.rank)
        out = cls.inclusive(flip(out, axis) if reverse else out, axis)
        if exclusive:
            out = pad_axis(out, axis, 1, 0, cls.neutral).narrow(axis, 0, out.shape[axis])
        out = flip(out, axis) if reverse else out
        return out if flatten else out.reshape(x.shape)

    @classmethod
    def inclusive(cls, x: Tensor, axis: int) -> Tensor:
        rows = x.moveaxis(axis, 0)
        first = full(rows.shape[1:], cls.neutral, x.dtype)
        _, running = scan(lambda so_far, row: [cls.combine(so_far, row)] * 2, [first], [rows])
        return running.moveaxis(0, axis)


@rules("cumsum")
class Cumsum(Running):
    """The running sum along an axis."""

    samples = [*Running.samples, case(i64[2, 7])]
    ufunc, neutral, inclusive = np.add, 0, prim.cumsum


@rules("cumprod")
class Cumprod(Running):
    """The running product along an axis."""

    samples = [case(f32[2, 3, 5], dim=1), case(f64[2, 4], dim=-1, exclusive=True, reverse=True)]
    ufunc, neutral, combine = np.multiply, 1, operator.mul

    @classmethod
    def reference(cls, x: Array, *, dim: int, **order: Any) -> Any:  # type: ignore[override]
        return super().reference(x, axis=dim, flatten=False, **order)

    @classmethod
    def decompose(cls, x: Tensor, *, dim: int, **order: Any) -> Tensor:  # type: ignore[override]
        return super().decompose(x, axis=dim, flatten=False, **order)


@rules("logcumsumexp")
class LogCumSumExp(Running):
    """log(cumsum(exp(x))), without overflow."""

    ufunc, neutral = np.logaddexp, -math.inf

    @halves_in_float32
    def combine(x: Tensor, y: Tensor) -> Tensor:
        peak = finite_peak(ops.maximum(x, y))
        return ops.log(ops.exp(x - peak) + ops.exp(y - peak)) + peak


class RunningExtreme:
    """The extreme so far, and where it last stood. NaN is extreme."""

    samples = [
        case(f32[2, 7, 3], axis=1),
        case(i32[2, 9], dtype="int32"),
        case(np.array([1, np.nan, 3, np.nan], np.float32)),
    ]
    ufunc: np.ufunc
    matches: Callable[..., Tensor]

    @classmethod
    def reference(cls, x: Array, *, axis: int, dtype: DType) -> Any:
        rows = np.moveaxis(np.atleast_1d(x), axis, -1)
        values = cls.ufunc.accumulate(rows, -1)
        stands = np.where((rows == values) | np.isnan(rows), np.arange(rows.shape[-1]), 0)
        results = values, np.maximum.accumulate(stands, -1)
        return tuple(np.moveaxis(out, -1, axis).reshape(x.shape) for out in results)

    @classmethod
    def decompose(cls, x: Tensor, *, axis: int, dtype: DType) -> Any:
        def step(best: Tensor, at: Tensor, row: Tensor, position: Tensor) -> list[Tensor]:
            wins = cls.matches(row, best) | ops.isnan(row) | (position == 0)
            return [ops.where(wins, row, best), ops.where(wins, position, at)] * 2

        rows = x.reshape(x.shape or (1,)).moveaxis(axis, 0)
        first = [full(rows.shape[1:], 0, type) for type in (x.dtype, INT64)]
        results = scan(step, first, [rows, iota(rows.shape[:1])])[2:]
        values, positions = (out.moveaxis(0, axis).reshape(x.shape) for out in results)
        return values, positions.astype(index_dtype(dtype))


@rules("cummax")
class Cummax(RunningExtreme):
    """The maximum so far along an axis, and where it last stood."""

    ufunc, matches = np.maximum, operator.ge


@rules("cummin")
class Cummin(RunningExtreme):
    """The minimum so far along an axis, and where it last stood."""

    ufunc, matches = np.minimum, operator.le
