"""Nearest, linear and cubic resizes. Each is done one axis at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Expr, Shape
from piragua.ir.dims import floor_div, total
from piragua.ir.types import FLOAT32, INT64
from piragua.ops.spatial import (
    along,
    check_choice,
    check_lengths,
    check_positive,
    check_rank,
    from_channels_last,
    spatial_axes,
    to_channels_last,
    widened,
)
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, assume, from_dims, ops, prim
from piragua.tracing.samples import case, f32, u8

Scale: TypeAlias = float | Tensor | None

_LONGEST_COMPARED = 2**14


@dataclass(frozen=True)
class _Axis:
    size: Dim
    new_size: Dim
    scale: Scale


def _scaled_size(size: Dim, scale: float | Tensor) -> Dim:
    """The float32 product, rounded down: a symbolic quotient where that gives the same."""
    if isinstance(scale, float):
        if isinstance(size, int):
            return int(np.float32(size) * np.float32(scale))
        if scale.is_integer():
            return size * int(scale)
        top, bottom = Fraction(scale).limit_denominator(1000).as_integer_ratio()
        sizes = np.arange(_LONGEST_COMPARED)
        products = (sizes.astype(FLOAT32) * np.float32(scale)).astype(INT64)
        if (products == sizes * top // bottom).all() and assume(size < _LONGEST_COMPARED):
            return size * top // bottom
    return (as_tensor(size, FLOAT32) * scale).to_dims()[0]


def _sizes_in(x: Tensor | Array) -> Shape:
    return x.to_dims() if isinstance(x, Tensor) else tuple(x.astype(INT64).ravel().tolist())


def _scales(scale_tensor: Tensor | Array | None, scale: Sequence[float], rank: int) -> list[Any]:
    scales: list[Any] = list(scale)
    if isinstance(scale_tensor, Tensor) and scale_tensor.constant is None:
        scales = list(scale_tensor.astype(FLOAT32).reshape((scale_tensor.size,)))
    elif scale_tensor is not None:
        known: Any = scale_tensor.constant if isinstance(scale_tensor, Tensor) else scale_tensor
        scales = known.astype(float).ravel().tolist()
    if any(isinstance(item, float) and not 0 < item < np.inf for item in scales):
        raise InferError(f"scale must be positive, got {scales}")
    scales = scales * rank if len(scales) == 1 else scales or [None] * rank
    check_lengths(rank, scale=scales)
    return scales


def resized_axes(
    sizes: Shape,
    out_size: Any,
    size_tensor: Any,
    scale_tensor: Any,
    *,
    scale: Sequence[float],
    out_d: int,
    out_h: int,
    out_w: int,
) -> list[_Axis]:
    """The new sizes come from the first that is given: tensors of sizes, a scale, attributes."""
    rank = len(sizes)
    scales: list[Any] = [None] * rank if size_tensor else _scales(scale_tensor, scale, rank)
    if size_tensor or out_size is not None:
        new_sizes = [size for part in size_tensor or [out_size] for size in _sizes_in(part)]
    elif scales[0] is not None:
        new_sizes = list(map(_scaled_size, sizes, scales))
    else:
        new_sizes = list((out_d, out_h, out_w)[-rank:])
    check_lengths(rank, size=new_sizes)
    check_positive(size=[size for size in new_sizes if isinstance(size, int)])
    if any(isinstance(item, float) and 1 < item < 2 for item in scales):
        # A scale too small to change any size leaves the image as it is.
        change = total((new - old) * (new - old) for old, new in zip(sizes, new_sizes, strict=True))
        scales = scales if assume(change > 0) else [None] * rank
    return list(map(_Axis, sizes, new_sizes, scales))


def _step(axis: _Axis, align_corners: bool) -> Tensor:
    old, new = (as_tensor(size, FLOAT32) for size in (axis.size, axis.new_size))
    if align_corners:
        return ops.where(new > 1, old - 1, 0) / ops.maximum(new - 1, 1)
    return old / new if axis.scale is None else as_tensor(1 / axis.scale, FLOAT32)


def _sources(axis: _Axis, align_corners: bool, centred: bool) -> Tensor:
    """Where each new element lies among the old ones. Paddle's float32 rounding decides ties."""
    places, step = prim.iota(axis.new_size).astype(FLOAT32), _step(axis, align_corners)
    return (places + 0.5) * step - 0.5 if centred else places * step


def _reference_step(axis: Any, align_corners: bool) -> Any:
    if align_corners:
        return (axis.size - 1) / (axis.new_size - 1) if axis.new_size > 1 else 0
    return 1 / axis.scale if axis.scale else axis.size / axis.new_size


def _reference_sources(axis: Any, align_corners: bool, centred: bool) -> Any:
    step, half = _reference_step(axis, align_corners), 0.5 if centred else 0
    return (np.arange(axis.new_size, dtype=FLOAT32) + half) * step - half


def whole_factor(axis: _Axis, align_corners: bool) -> int | None:
    """The factor, if the sources are exactly the new positions divided by a whole number."""
    factor = floor_div(axis.new_size, axis.size)
    if isinstance(factor, Expr) or factor * axis.size != axis.new_size:
        return None
    if align_corners:
        return 1 if factor == 1 else None
    return None if isinstance(axis.scale, Tensor) or axis.scale not in (None, factor) else factor


class _Resize:
    """A subclass gives `weights(fraction)` for the taps from `first_tap` on; nearest has none."""

    ranks: tuple[int, ...]
    first_tap = 0

    def weights(fraction: Any) -> list[Any]:
        return []

    def is_centred(align_mode: int) -> bool:
        """Whether elements are taken to lie at the centres of their cells."""
        return False

    @classmethod
    def reference(
        cls,
        x: Array,
        *sizing: Any,
        data_format: str,
        interp_method: str,
        align_corners: bool,
        align_mode: int,
        **attrs: Any,
    ) -> Array:
        dimensions = spatial_axes(x.ndim, data_format)
        axes = resized_axes(tuple(x.shape[n] for n in dimensions), *sizing, **attrs)
        centred = cls.is_centred(align_mode) and not align_corners
        for n, axis in zip(dimensions, axes, strict=True):
            sources = _reference_sources(axis, align_corners, centred)
            floor = np.floor(sources).astype(INT64)
            if weights := cls.weights(sources - floor.astype(FLOAT32)):
                taps = enumerate(weights, cls.first_tap)
                parts = [x.take(floor + at, n, mode="clip") * along(w, n, x.ndim) for at, w in taps]
                x = sum(parts[1:], parts[0])
            else:
                x = x.take((sources + 0.5 * align_corners).astype(INT64), n, mode="clip")
        return x

    @classmethod
    def decompose(
        cls,
        x: Tensor,
        *sizing: Any,
        data_format: str,
        interp_method: str,
        align_corners: bool,
        align_mode: int,
        **attrs: Any,
    ) -> Tensor:
        check_rank("x", x, *cls.ranks)
        check_choice("align_mode", align_mode, (0, 1))
        out = to_channels_last(x, data_format)
        axes = resized_axes(out.shape[1:-1], *sizing, **attrs)
        out = cls.resize(out, axes, align_corners, cls.is_centred(align_mode) and not align_corners)
        return from_channels_last(out.astype(x.dtype), data_format)

    @classmethod
    def resize(cls, x: Tensor, axes: list[_Axis], align_corners: bool, centred: bool) -> Tensor:
        x = x.astype(FLOAT32) if x.dtype.kind in "iu" else widened(x)
        for n, axis in reversed(list(enumerate(axes, 1))):
            if whole_factor(axis, align_corners) != 1:
                sources = _sources(axis, align_corners, centred)
                floor = ops.floor(sources)
                first, *others = (
                    _take(x, floor + at, n) * along(weight.astype(x.dtype), n, x.rank)
                    for at, weight in enumerate(cls.weights(sources - floor), cls.first_tap)
                )
                x = sum(others, first)
        return x


def _take(x: Tensor, places: Tensor, axis: int) -> Tensor:
    return x.take(ops.maximum(ops.minimum(places.astype(INT64), x.shape[axis] - 1), 0), axis)


@rules("nearest_interp")
class Nearest(_Resize):
    """Resizes by copying the element before each position, or with `align_corners` the nearest."""

    ranks = (3, 4, 5)
    samples = [
        case(f32[2, 3, 4, 5], scale=(2, 3), align_corners=False),
        case(f32[2, 3, 4, 5], out_h=7, out_w=3),
        case(u8[2, 5, 4, 3], scale=(0.5, 1.5), align_corners=False, data_format="NHWC"),
    ]

    @classmethod
    def resize(cls, x: Tensor, axes: list[_Axis], align_corners: bool, centred: bool) -> Tensor:
        factors = [whole_factor(axis, align_corners) for axis in axes]
        for n, axis in enumerate(axes, 1):
            if factors[n - 1] is None:
                sources = _sources(axis, align_corners, centred)
                x = _take(x, sources + 0.5 if align_corners else sources, n)
        repeats = (1, *(factor or 1 for factor in factors), 1)
        return prim.repeat(x, repeats) if max(repeats) > 1 else x


@rules("linear_interp")
class Linear(_Resize):
    """Resizes by linear interpolation. `align_mode` 0 puts elements at the centres of cells."""

    ranks = (3,)
    samples = [case(f32[2, 3, 5], out_w=8), case(f32[2, 3, 5], scale=(0.7,), align_corners=False)]

    def weights(fraction: Any) -> list[Any]:
        return [1 - fraction, fraction]

    def is_centred(align_mode: int) -> bool:
        return align_mode == 0


@rules("bilinear_interp")
class Bilinear(Linear):
    """`linear_interp` along two axes."""

    ranks = (4,)
    samples = [
        case(f32[2, 3, 4, 5], scale=(2, 2), align_corners=False, align_mode=0),
        case(f32[2, 4, 5, 3], out_h=7, out_w=1, data_format="NHWC"),
        case(f32[2, 3, 4, 5], out_h=3, out_w=9, align_corners=False),
    ]


@rules("trilinear_interp")
class Trilinear(Linear):
    """`linear_interp` along three axes."""

    ranks = (5,)
    samples = [case(f32[2, 2, 3, 2, 4], out_d=4, out_h=3, out_w=2)]


def _cubic_near(distance: Any, slope: float) -> Any:
    """Keys' kernel within one element. `slope` is its slope at a distance of one."""
    return ((slope + 2) * distance - (slope + 3)) * distance * distance + 1


def _cubic_far(distance: Any, slope: float) -> Any:
    return slope * (((distance - 5) * distance + 8) * distance - 4)


@rules("bicubic_interp")
class Bicubic(_Resize):
    """Resizes by cubic convolution along two axes."""

    ranks, first_tap = (4,), -1
    samples = [case(f32[2, 3, 4, 5], out_h=6, out_w=3, align_corners=on) for on in (False, True)]

    def weights(fraction: Any) -> list[Any]:
        near = [_cubic_near(t, -0.75) for t in (fraction, 1 - fraction)]
        return [_cubic_far(1 + fraction, -0.75), *near, _cubic_far(2 - fraction, -0.75)]

    def is_centred(align_mode: int) -> bool:
        return True


def _filter(distance: Any, interp_method: str) -> Any:
    if interp_method == "bilinear":
        return (1 - distance) * (distance < 1).astype(distance.dtype)
    near, within = ((distance < limit).astype(distance.dtype) for limit in (1, 2))
    return near * _cubic_near(distance, -0.5) + (within - near) * _cubic_far(distance, -0.5)


@rules("interp_antialias")
class Antialiased:
    """A bilinear or bicubic resize whose filter widens as the image shrinks."""

    samples = [
        case(f32[2, 3, 7, 4], out_h=3, out_w=6, interp_method=method, align_corners=False)
        for method in ("bilinear", "bicubic")
    ]

    def reference(
        x: Array,
        *sizing: Any,
        data_format: str,
        interp_method: str,
        align_corners: bool,
        align_mode: int,
        **attrs: Any,
    ) -> Array:
        x = to_channels_last(x, data_format)
        for n, axis in enumerate(resized_axes(x.shape[1:-1], *sizing, **attrs), 1):
            step = _reference_step(axis, align_corners)
            centres = _reference_sources(axis, align_corners, centred=True)
            distances = abs(np.arange(x.shape[n], dtype=FLOAT32)[:, None] - centres) / max(step, 1)
            weights = _filter(distances.astype(x.dtype), interp_method)
            x = (x.swapaxes(n, -1) @ (weights / weights.sum(0))).swapaxes(n, -1)
        return from_channels_last(x, data_format)

    def decompose(
        x: Tensor,
        *sizing: Any,
        data_format: str,
        interp_method: str,
        align_corners: bool,
        align_mode: int,
        **attrs: Any,
    ) -> Tensor:
        check_rank("x", x, 4)
        check_choice("interp_method", interp_method, ("bilinear", "bicubic"))
        out = to_channels_last(widened(x), data_format)
        for n, axis in enumerate(resized_axes(out.shape[1:-1], *sizing, **attrs), 1):
            places = prim.iota(axis.size).astype(FLOAT32).unsqueeze(1)
            distances = abs(places - _sources(axis, align_corners, centred=True))
            distances /= ops.maximum(_step(axis, align_corners), 1)
            weights = _filter(distances.astype(out.dtype), interp_method)
            out = prim.matmul(out.moveaxis(n, -1), weights / weights.sum(0)).moveaxis(-1, n)
        return from_channels_last(out.astype(x.dtype), data_format)


@translates(
    "nearest_interp", "linear_interp", "bilinear_interp", "trilinear_interp", "bicubic_interp"
)
def _first_version(op: LegacyOp) -> Outputs:
    """Here the one scale only sets the size; the step between sources is the sizes' ratio."""
    x, scale = op["X"], op.attrs.get("scale", 0)
    dimensions = spatial_axes(x.rank, op.attrs.get("data_layout", "NCHW"))
    unscaled = {"scale": (), "scale_tensor": None}
    scales = _scales(op.get("Scale"), [scale] if scale > 0 else [], len(dimensions))
    if op.get("SizeTensor") is not None or op.get("OutSize") is not None or scales[0] is None:
        return op.build(op.type, **unscaled)
    if isinstance(scales[0], float) and scales[0].is_integer():
        return op.build(op.type, scale=scales, scale_tensor=None)
    sizes = [_scaled_size(x.shape[n], scales[0]) for n in dimensions]
    return op.build(op.type, **unscaled, out_size=from_dims(sizes).astype(np.int32))
