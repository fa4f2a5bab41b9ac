"""Paddle's reductions. An empty list of axes means all of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType, Shape
from piragua.ir.dims import product
from piragua.ir.types import BOOL, INT32, INT64, is_inexact
from piragua.ops.elementwise import build_twin, halves_in_float32
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, assume, full, iota, ops, prim, require
from piragua.tracing.legacy import legacy_dtype
from piragua.tracing.samples import boolean, case, f16, f32, f64, i32
from piragua.tracing.shapes import broadcast_shapes, normalize_axes, normalize_axis, same_shape

Axes = tuple[int, ...]


def reduced_axes(x: Array | Tensor, axis: Shape, reduce_all: bool = False) -> Axes:
    """A 0-D tensor takes the axis 0 or -1, and has nothing to reduce."""
    return normalize_axes(None if reduce_all else axis or None, max(x.ndim, 1))[: x.ndim]


def _samples(*more: Any, **attrs: Any) -> list[Any]:
    return [
        case(f32[2, 3, 19], axis=(-1,), keepdim=True, **attrs),
        case(f64[2, 3, 4], axis=(0, 2), keepdim=False, **attrs),
        case(f32[2, 3], axis=(), keepdim=False, **attrs),
        case(f32[()], axis=(0,), keepdim=False, **attrs),
        *more,
    ]


class Reduction:
    """A subclass gives NumPy's function, and `reduce(x, axes, keepdim)` on traced values."""

    samples = _samples(case(i32[3, 5], axis=(1,)))
    numpy: Callable[..., Any]
    reduce: Callable[..., Tensor]

    @classmethod
    def reference(cls, x: Array, *, axis: Axes, keepdim: bool, reduce_all: bool = False) -> Any:
        return cls.numpy(x, reduced_axes(x, axis, reduce_all), keepdims=keepdim)

    @classmethod
    def decompose(
        cls, x: Tensor, *, axis: Shape, keepdim: bool, reduce_all: bool = False
    ) -> Tensor:
        return cls.reduce(x, reduced_axes(x, axis, reduce_all), keepdim)

    @staticmethod
    def recover(reduce_all: bool = False, **_: Any) -> dict[str, Any]:
        return {"axis": ()} if reduce_all else {}


@rules("sum")
class Sum:
    """The sum. Without a `dtype`, bools and int32 are summed as int64."""

    samples = _samples(
        case(i32[3, 5], axis=(1,)), case(boolean[9]), case(f32[2, 3], dtype="float64")
    )

    def reference(x: Array, *, axis: Axes, dtype: DType | None, keepdim: bool) -> Any:
        x = x if dtype is None else x.astype(dtype)
        return x.sum(reduced_axes(x, axis), np.promote_types(x.dtype, INT64), keepdims=keepdim)

    def decompose(x: Tensor, *, axis: Shape, dtype: DType | None, keepdim: bool) -> Tensor:
        if dtype is None:
            dtype = INT64 if x.dtype in (BOOL, INT32) else x.dtype
        reduce = Tensor.max if dtype == BOOL else Tensor.sum
        return reduce(x.astype(dtype), reduced_axes(x, axis), keepdim)

    def recover(out_grad: Tensor, **attrs: Any) -> dict[str, Any]:
        return Reduction.recover(**attrs) | {"dtype": out_grad.dtype}


@rules("sum_double_grad")
class SumDoubleGrad:
    def decompose(grad_x_grad: Tensor, **attrs: Any) -> Tensor:
        return ops.sum(grad_x_grad, **attrs)


@rules("nansum")
class NanSum:
    """A sum in which NaN counts as zero."""

    samples = [case(f32[2, 3], axis=(1,)), case(np.array([1, np.nan, 2], np.float32))]

    def reference(x: Array, **attrs: Any) -> Any:
        return Sum.reference(np.where(np.isnan(x), 0, x), **attrs)

    def decompose(x: Tensor, **attrs: Any) -> Tensor:
        return ops.sum(ops.where(ops.isnan(x), 0, x) if is_inexact(x.dtype) else x, **attrs)


@rules("mean")
class Mean(Reduction):
    """The arithmetic mean, in the type of x."""

    samples = _samples(case(f16[2, 9], axis=(1,)))

    def numpy(x: Array, axes: Axes, keepdims: bool) -> Any:
        total = x.sum(axes, np.promote_types(x.dtype, float), keepdims=keepdims)
        return total / np.prod([x.shape[axis] for axis in axes])

    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        wide = x if x.dtype.itemsize >= 4 else x.astype(np.float32)
        count = product(x.shape[axis] for axis in axes)
        return ops.divide(wide.sum(axes, keepdim), count).astype(x.dtype)


@rules("mean_double_grad")
class MeanDoubleGrad:
    def decompose(grad_x_grad: Tensor, **attrs: Any) -> Tensor:
        return ops.mean(grad_x_grad, **attrs)


@rules("mean_all")
class MeanAll:
    """The mean of all the elements."""

    samples = [case(f32[2, 19])]
    reference = np.mean

    def decompose(x: Tensor) -> Tensor:
        return ops.mean(x)


def _not_empty(x: Tensor, axes: Axes) -> Tensor:
    for axis in axes:
        require(x.shape[axis] > 0, f"axis {axis} of {x} is empty, so it has no extreme")
    return x


@rules("max", "amax")
class Max(Reduction):
    """The largest element. Ties share the gradient."""

    numpy = np.max

    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        return _not_empty(x, axes).max(axes, keepdim)


@rules("min", "amin")
class Min(Reduction):
    """The smallest element. Ties share the gradient."""

    numpy = np.min

    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        return _not_empty(x, axes).min(axes, keepdim)


@rules("prod")
class Prod(Reduction):
    """The product."""

    samples = _samples(case(i32[3, 2], axis=(1,), keepdim=True, reduce_all=True), reduce_all=False)
    numpy, reduce = np.prod, Tensor.prod


class Quantifier(Reduction):
    samples = [case(boolean[9, 2], axis=(1,)), case(i32[2, 3], keepdim=True), case(boolean[2, 0])]


@rules("all")
class AllOf(Quantifier):
    """Whether no element is zero."""

    numpy = np.all

    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        return x.astype(BOOL).min(axes, keepdim)


@rules("any")
class AnyOf(Quantifier):
    """Whether some element is not zero."""

    numpy = np.any

    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        return x.astype(BOOL).max(axes, keepdim)


_LEGACY_NAMES = ("sum", "mean", "max", "min", "amax", "amin", "prod", "all", "any")


@translates(*(f"reduce_{name}" for name in _LEGACY_NAMES))
def translate_reduction(op: LegacyOp) -> Outputs:
    overrides: dict[str, Any] = {"axis": ()} if op.attrs.get("reduce_all") else {}
    if (dtype := legacy_dtype(op.attrs.get("out_dtype", -1))) and op.type != "reduce_sum":
        overrides["x"] = op["X"].astype(dtype)
    return build_twin(op, **overrides)


def finite_peak(peak: Tensor) -> Tensor:
    """What to subtract before exponentiating. The result does not depend on it."""
    return prim.stop_gradient(ops.where(ops.isfinite(peak), peak, 0))


@rules("logsumexp")
class LogSumExp(Reduction):
    """log(sum(exp(x))), without overflow."""

    samples = _samples()

    def numpy(x: Array, axes: Axes, keepdims: bool) -> Any:
        return np.logaddexp.reduce(x.astype(float), axes, keepdims=keepdims)  # type: ignore[call-overload]

    @halves_in_float32
    def reduce(x: Tensor, axes: Axes, keepdim: bool) -> Tensor:
        peak = finite_peak(x.max(axes, keepdims=True))
        out = ops.log(ops.exp(x - peak).sum(axes, keepdims=True)) + peak
        return out if keepdim else out.squeeze(axes)


@rules("var")
class Var:
    """The summed squared deviations, over the count less `correction`."""

    samples = [
        case(f32[2, 3, 9], axis=(-1, 1), keepdim=True),
        case(f64[2, 3], unbiased=False, correction=0),
    ]

    def reference(x: Array, *, axis: Axes, keepdim: bool, unbiased: bool, correction: float) -> Any:
        return np.var(x, reduced_axes(x, axis), ddof=correction, keepdims=keepdim)

    @halves_in_float32
    def decompose(
        x: Tensor, *, axis: Axes, keepdim: bool, unbiased: bool, correction: float
    ) -> Tensor:
        axes = reduced_axes(x, axis)
        count = full((), product(x.shape[axis] for axis in axes), x.dtype)
        squares = ((x - x.mean(axes, keepdims=True)) ** 2).sum(axes, keepdim)
        return squares / ops.maximum(count - correction, 0)


def root(x: Tensor, degree: float = 2) -> Tensor:
    """A root whose derivatives at zero are zero, as those of a norm should be."""
    return ops.where(x == 0, 0, ops.where(x == 0, 1, x) ** (1 / degree))


@rules("std")
class Std:
    """The square root of `var`."""

    samples = Var.samples

    def reference(x: Array, **attrs: Any) -> Any:
        return np.sqrt(Var.reference(x, **attrs))

    def decompose(x: Tensor, **attrs: Any) -> Tensor:
        return root(ops.var(x, **attrs))


@rules("reduce_as")
class ReduceAs:
    """Sums x down to the shape of `target`."""

    samples = [case(f32[2, 3, 4], f32[3, 1])]

    def reference(x: Array, target: Array) -> Any:
        x = x.sum(tuple(range(x.ndim - target.ndim)))
        return x.sum(tuple(np.flatnonzero(np.equal(target.shape, 1))), keepdims=True)

    def decompose(x: Tensor, target: Tensor) -> Tensor:
        same_shape(broadcast_shapes(x.shape, target.shape), x.shape, "x and the broadcast target")
        return prim.sum_to(x.astype(INT64) if x.dtype in (BOOL, INT32) else x, target.shape)


def index_dtype(dtype: DType | None) -> DType:
    if dtype is not None and dtype not in (INT32, INT64):
        raise InferError(f"the dtype of indices must be int32 or int64, got {dtype}")
    return dtype or INT64


class Position:
    """The first extreme along an axis, or in the flattened tensor. NaN is extreme."""

    samples = [
        case(f32[2, 3, 19], axis=-1),
        case(i32[2, 7, 3], axis=1, keepdims=True, dtype="int32"),
        case(f32[2, 3], axis=0, flatten=True, keepdims=True),
        case(np.array([1, np.nan, 3, np.nan], np.float32), axis=0),
        case(f32[()], axis=0),
    ]
    numpy: Callable[..., Any]
    extreme: Callable[..., Tensor]

    @classmethod
    def reference(cls, x: Array, *, axis: int, keepdims: bool, flatten: bool, dtype: Any) -> Any:
        return cls.numpy(x, None if flatten or not x.ndim else axis, keepdims=keepdims)

    @classmethod
    def decompose(
        cls, x: Tensor, *, axis: Dim, keepdims: bool, flatten: bool, dtype: Any
    ) -> Tensor:
        if flatten or not x.rank:
            found = cls.decompose(
                x.reshape((x.size,)), axis=0, keepdims=False, flatten=False, dtype=dtype
            )
            return found.reshape((1,) * x.rank) if keepdims else found
        axis = normalize_axis(axis, x.rank)
        x, size = prim.stop_gradient(_not_empty(x, (axis,))), x.shape[axis]
        is_extreme = (x == cls.extreme(x, axis, True)) | ops.isnan(x)
        # Narrow positions fill a vector as the elements do.
        positions = iota(x.shape, axis).astype(INT32 if assume(size < 2**31) else INT64)
        first = ops.where(is_extreme, positions, np.iinfo(positions.dtype).max).min(axis, keepdims)
        return first.astype(index_dtype(dtype))


@rules("argmax")
class Argmax(Position):
    """The position of the first maximum. NaN counts as one."""

    numpy, extreme = np.argmax, Tensor.max


@rules("argmin")
class Argmin(Position):
    """The position of the first minimum. NaN counts as one."""

    numpy, extreme = np.argmin, Tensor.min


class ExtremeWithIndex:
    """The first extreme along an axis, and its position. The gradient goes there alone."""

    samples = [case(f32[2, 3, 9], dim=1), case(i32[3, 5], dim=-1, keepdim=True)]
    position: type[Position]

    @classmethod
    def reference(cls, x: Array, *, dim: int, keepdim: bool, flatten: bool) -> Any:
        axis = None if flatten or not x.ndim else dim
        extreme = np.max if cls.position is Argmax else np.min
        return extreme(x, axis, keepdims=keepdim), cls.position.numpy(x, axis, keepdims=keepdim)

    @classmethod
    def decompose(cls, x: Tensor, *, dim: Dim, keepdim: bool, flatten: bool) -> Any:
        axes = reduced_axes(x, (dim,), flatten)
        index = cls.position.decompose(x, axis=dim, keepdims=True, flatten=flatten, dtype=INT64)
        positions = iota((x.size,)).reshape(x.shape) if len(axes) != 1 else iota(x.shape, axes[0])
        values = ops.where(positions == index, x, 0).sum(axes, keepdim)
        return values, index.reshape(values.shape)


@rules("max_with_index")
class MaxWithIndex(ExtremeWithIndex):
    """The first maximum along an axis, and its position."""

    position = Argmax


@rules("min_with_index")
class MinWithIndex(ExtremeWithIndex):
    """The first minimum along an axis, and its position."""

    position = Argmin
