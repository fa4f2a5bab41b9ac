"""Max, average and Lp pooling: over sliding windows, adaptive cells, or whole images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import ceil_div, floor_div, product, proven
from piragua.ir.types import FLOAT32
from piragua.ops.spatial import (
    along,
    check_choice,
    check_lengths,
    check_positive,
    check_rank,
    explicit_padding,
    from_channels_last,
    to_channels_last,
    widened,
)
from piragua.schema import rules
from piragua.tracing import Tensor, assume, ops, prim, require
from piragua.tracing.samples import Case, case, f32


@dataclass(frozen=True)
class Sliding:
    """The windows along one axis. `after` includes what lets the last window overhang."""

    size: Dim
    taps: Dim
    stride: Dim
    before: Dim = 0
    after: Dim = 0

    @property
    def count(self) -> Dim:
        return floor_div(self.before + self.size + self.after - self.taps, self.stride) + 1

    def bounds(self, position: Any) -> tuple[Any, Any]:
        start = position * self.stride - self.before
        return start, start + self.taps


@dataclass(frozen=True)
class Cells:
    """`count` cells that cover one axis, and overlap where it does not divide evenly."""

    size: Dim
    count: Dim

    @property
    def taps(self) -> Dim:
        return ceil_div(self.size + self.count - 1, self.count)

    def bounds(self, position: Any) -> tuple[Any, Any]:
        end = ((position + 1) * self.size + self.count - 1) // self.count
        return position * self.size // self.count, end


def pooling_windows(
    sizes: Shape,
    *,
    kernel_size: Shape,
    strides: Shape,
    paddings: Shape,
    ceil_mode: bool,
    global_pooling: bool,
    adaptive: bool,
    padding_algorithm: str = "EXPLICIT",
) -> Sequence[Sliding | Cells]:
    if global_pooling:
        kernel_size = sizes if adaptive else (1,) * len(sizes)
    check_lengths(len(sizes), kernel_size=kernel_size)
    check_positive(kernel_size=kernel_size)
    if adaptive or global_pooling:
        return list(map(_adaptive, sizes, kernel_size))
    check_lengths(len(sizes), strides=strides)
    check_positive(strides=strides)
    padding = explicit_padding(paddings, padding_algorithm, sizes, kernel_size, strides)
    windows = []
    for size, taps, stride, before, after in zip(
        sizes, kernel_size, strides, *padding, strict=True
    ):
        after += stride - 1 if ceil_mode else 0
        # Paddle divides toward zero, so one window that overhangs by less than a stride counts.
        if not assume((missing := taps - before - size - after) <= 0):
            require(missing < stride, f"the input is too small: a window of {taps} on {size}")
            after += missing
        windows.append(Sliding(size, taps, stride, before, after))
    return windows


def _adaptive(size: Dim, count: Dim) -> Sliding | Cells:
    taps = floor_div(size, count)
    return Sliding(size, taps, taps) if taps * count == size and count != 1 else Cells(size, count)


def gathered(x: Tensor, axis: int, start: Tensor, end: Tensor, taps: Dim) -> tuple[Tensor, Tensor]:
    """The axis becomes [windows, taps]; also gives the places. Short windows repeat the last."""
    places = ops.minimum(start.unsqueeze(1) + prim.iota(taps), end.unsqueeze(1) - 1)
    places = ops.maximum(ops.minimum(places, x.shape[axis] - 1), 0)
    return x.take(places, axis), places


def _reduce(x: Tensor, kind: str, windows: Sequence[Sliding | Cells]) -> Tensor:
    """The sum or the maximum of each window, channels last."""
    whole = [n for n, w in enumerate(windows, 1) if isinstance(w, Cells) and w.count == 1]
    x = prim.reduce(x, kind, whole) if whole else x
    for axis, cells in enumerate(windows, 1):
        if isinstance(cells, Cells) and axis not in whole:
            start, end = cells.bounds(prim.iota(cells.count))
            x, _ = gathered(x, axis, start, end, cells.taps)
            if kind == "sum":
                inside = prim.iota(cells.taps) < (end - start).unsqueeze(1)
                x = ops.where(inside.reshape(inside.shape + (1,) * (x.rank - axis - 2)), x, 0)
            x = prim.reduce(x, kind, [axis + 1]).squeeze(axis + 1)
    sliding = [w if isinstance(w, Sliding) else Sliding(w.count, 1, 1) for w in windows]
    before, after = (0, *(w.before for w in sliding), 0), (0, *(w.after for w in sliding), 0)
    if any(before + after):
        x = prim.pad(x, before, after, lowest(x.dtype) if kind == "max" else 0)
    taps, strides = [w.taps for w in sliding], [w.stride for w in sliding]
    if all(step == 1 for step in taps + strides):
        return x
    axes = range(1 + len(taps), 1 + 2 * len(taps))
    return prim.reduce(prim.patches(x, taps, strides, [1] * len(taps)), kind, axes).squeeze(axes)


def lowest(dtype: Any) -> float:
    """The maximum of a window that lies wholly in the padding."""
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min)
    narrow = dtype if dtype.itemsize < 4 else FLOAT32
    return float(np.nextafter(*np.array([-np.inf, 0], narrow)))


def _divisor(windows: Sliding | Cells, exclusive: bool) -> Tensor | Dim:
    """How many elements each window along an axis stands for."""
    if isinstance(windows, Cells):
        if windows.count == 1:
            return windows.size
        start, end = windows.bounds(prim.iota(windows.count))
        return end - start  # type: ignore[no-any-return]
    # Paddle counts the padding in front for both ends, and never the overhang of ceil_mode.
    counted = 0 if exclusive else windows.before
    if counted == windows.before and proven(windows.after <= counted):
        return windows.taps
    start, end = windows.bounds(prim.iota(windows.count))
    return ops.minimum(end, windows.size + counted) - ops.maximum(start, -counted)


def _reference(
    x: Array, pooling_type: str, windows: Sequence[Sliding | Cells], exclusive: bool = False
) -> Array:
    """Every kind of pooling is separable, so this takes one axis at a time."""
    for axis, along_axis in enumerate(windows, 1):
        rows, size = np.moveaxis(x, axis, 0), x.shape[axis]
        counted = 0 if exclusive else getattr(along_axis, "before", 0)
        count: Any = along_axis.count
        pooled = []
        for start, end in map(along_axis.bounds, range(count)):
            window = rows[max(start, 0) : max(end, 0)]
            if pooling_type == "max":
                pooled.append(window.max(0, initial=lowest(x.dtype)))
            else:
                length = min(end, size + counted) - max(start, -counted)
                pooled.append(window.sum(0) / (length if pooling_type == "avg" else 1))
        x = np.stack(pooled, axis)
    return x


def _case(x: Any, pooling_type: str, *kernel_size: int, **attrs: Any) -> Case:
    rank = len(kernel_size)
    usual: dict[str, Any] = {
        "strides": (2,) * rank,
        "paddings": (1,) * rank,
        "padding_algorithm": "EXPLICIT",
    }
    usual |= dict.fromkeys(("ceil_mode", "exclusive", "global_pooling", "adaptive"), False)
    attrs = {"data_format": "NCHW", **usual, **attrs}
    return case(x, pooling_type=pooling_type, kernel_size=kernel_size, **attrs)


@rules("pool2d")
class Pool2d:
    """The maximum or mean of each window. With `adaptive`, `kernel_size` is the output's size."""

    rank = 4
    samples = [
        _case(f32[2, 3, 6, 7], "max", 3, 3),
        _case(f32[2, 3, 6, 7], "avg", 3, 2, ceil_mode=True),
        _case(f32[2, 6, 7, 3], "avg", 3, 3, exclusive=True, data_format="NHWC"),
        _case(f32[2, 3, 2, 6], "avg", 3, 2, paddings=(0, 0), exclusive=True),
        _case(f32[2, 3, 5, 4], "max", 2, 3, padding_algorithm="SAME"),
        _case(f32[2, 3, 4, 5], "avg", 2, 2, global_pooling=True),
        *(_case(f32[2, 3, 7, 6], kind, 3, 2, adaptive=True) for kind in ("avg", "max")),
        _case(f32[2, 3, 2, 6], "avg", 5, 1, adaptive=True),
    ]

    def reference(
        x: Array, *, pooling_type: str, exclusive: bool, data_format: str, **attrs: Any
    ) -> Array:
        x = to_channels_last(x, data_format)
        out = _reference(x, pooling_type, pooling_windows(x.shape[1:-1], **attrs), exclusive)
        return from_channels_last(out, data_format)

    @classmethod
    def decompose(
        cls, x: Tensor, *, pooling_type: str, exclusive: bool, data_format: str, **attrs: Any
    ) -> Tensor:
        check_rank("x", x, cls.rank)
        check_choice("pooling_type", pooling_type, ("max", "avg"))
        x = to_channels_last(x, data_format)
        windows = pooling_windows(x.shape[1:-1], **attrs)
        if pooling_type == "max":
            return from_channels_last(_reduce(x, "max", windows), data_format)
        sums = _reduce(widened(x), "sum", windows)
        divisors = [_divisor(along_axis, exclusive) for along_axis in windows]
        count: Any = product(d for d in divisors if not isinstance(d, Tensor))
        for axis, divisor in enumerate(divisors, 1):
            if isinstance(divisor, Tensor):
                count = along(divisor.astype(sums.dtype), axis, x.rank) * count
        means: Tensor = sums / count
        return from_channels_last(means.astype(x.dtype), data_format)


@rules("pool2d_grad")
class Pool2dGrad:
    def recover(*, x: Tensor, grad_x_grad: Tensor | None, **attrs: Any) -> dict[str, Tensor]:
        return dict.fromkeys(("out", "grad_out"), ops.pool2d(x, **attrs))


@rules("pool3d")
class Pool3d(Pool2d):
    """`pool2d` for volumes."""

    rank = 5
    samples = [
        _case(f32[2, 2, 3, 4, 5], "max", 2, 3, 2),
        _case(f32[2, 2, 3, 4, 5], "avg", 2, 1, 3, adaptive=True),
    ]


@rules("lp_pool2d")
class LpPool2d:
    """The p-th root of the sum of the p-th powers in each window, where p is `norm_type`."""

    samples = [
        _case(f32[2, 3, 6, 7].between(0.5, 2), "lp", 3, 2, norm_type=p) for p in (2, 1.5, np.inf)
    ]

    def reference(x: Array, *, norm_type: float, data_format: str, **attrs: Any) -> Array:
        x = to_channels_last(x, data_format)
        if norm_type == np.inf:
            return from_channels_last(
                _reference(x, "max", _lp_windows(x.shape, **attrs)), data_format
            )
        sums = _reference(x**norm_type, "sum", _lp_windows(x.shape, **attrs))
        return from_channels_last(sums ** (1 / norm_type), data_format)

    def decompose(x: Tensor, *, norm_type: float, data_format: str, **attrs: Any) -> Tensor:
        check_rank("x", x, 4)
        if norm_type == 0 or not norm_type > -np.inf:
            raise InferError(f"norm_type must not be 0, -inf or NaN, got {norm_type}")
        x = to_channels_last(x, data_format)
        if norm_type == np.inf:
            return from_channels_last(_reduce(x, "max", _lp_windows(x.shape, **attrs)), data_format)
        sums = _reduce(widened(x) ** norm_type, "sum", _lp_windows(x.shape, **attrs))
        return from_channels_last((sums ** (1 / norm_type)).astype(x.dtype), data_format)


def _lp_windows(
    shape: Shape, *, pooling_type: str, exclusive: bool, **attrs: Any
) -> Sequence[Sliding | Cells]:
    check_choice("pooling_type", pooling_type, ("lp", ""))
    return pooling_windows(shape[1:-1], **attrs)
