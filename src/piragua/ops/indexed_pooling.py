"""Max pooling that also says where each maximum is, and its inverse."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import floor_div, product
from piragua.ir.types import FLOAT32, INT32, INT64
from piragua.ops.pooling import Cells, Sliding, gathered, lowest, pooling_windows
from piragua.ops.spatial import along, check_choice, check_lengths, check_positive, check_rank
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, full, iota, ops, prim, require
from piragua.tracing.samples import case, f32, i32
from piragua.tracing.shapes import same_shape


@dataclass(frozen=True)
class _Fractional:
    """Windows at a fractional stride, shifted by `phase`. With no `width`, they adjoin."""

    size: Dim
    count: int
    width: int
    phase: float

    @property
    def taps(self) -> Dim:
        return self.width or floor_div(self.size, self.count) + 2

    def bounds(self, position: Any) -> tuple[Any, Any]:
        traced = isinstance(position, Tensor)
        real: Any = (lambda n: as_tensor(n, FLOAT32)) if traced else np.float32
        position = position.astype(FLOAT32) if traced else real(position)
        stride = real(self.size - self.width) / max(self.count - bool(self.width), 1)
        phase = real(self.phase)
        if not self.width:
            base = self.size // self.count
            first = real(base + 2) / stride - 1
            last = real(self.size + 1 - base) / stride - (self.count - 1)
            phase = phase * (ops.minimum if traced else min)(first, last)

        def edge(index: Any) -> Any:
            return ((index + phase) * stride).astype(INT64) - (phase * stride).astype(INT64)

        start = edge(position)
        return start, start + self.width if self.width else edge(position + 1)


Windows: TypeAlias = Sequence[Sliding | Cells | _Fractional]


class _MaxWithIndex:
    """A subclass gives `rank`, and `windows(sizes, **attrs)`."""

    rank = 4

    def windows(sizes: Shape, **attrs: Any) -> Windows:
        return pooling_windows(sizes, **attrs)

    @classmethod
    def reference(cls, x: Array, **attrs: Any) -> tuple[Array, Array]:
        windows: Any = cls.windows(x.shape[2:], **attrs)
        places = np.arange(np.prod(x.shape[2:])).reshape(x.shape[2:])
        counts = tuple(along_axis.count for along_axis in windows)
        out = np.full(x.shape[:2] + counts, lowest(x.dtype), x.dtype)
        mask = np.full(out.shape, -1)
        for position in np.ndindex(counts):
            bounds = (w.bounds(at) for w, at in zip(windows, position, strict=True))
            box: Any = tuple(slice(max(start, 0), max(end, 0)) for start, end in bounds)
            if (inside := places[box].ravel()).size:
                values = x[(..., *box)].reshape(*x.shape[:2], inside.size)
                out[(..., *position)] = values.max(-1)
                mask[(..., *position)] = inside[values.argmax(-1)]
        return out, mask

    @classmethod
    def decompose(cls, x: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        check_rank("x", x, cls.rank)
        sizes = x.shape[2:]
        tap_axes, flat, filled = range(3, 2 + 2 * len(sizes), 2), as_tensor(0), []
        for n, windows in enumerate(cls.windows(sizes, **attrs)):
            start, end = windows.bounds(prim.iota(windows.count))
            x, places = gathered(x, 2 + 2 * n, start, end, windows.taps)
            flat = flat.reshape((*flat.shape, 1, 1)) * sizes[n] + places
            filled.append(along((start < sizes[n]) & (end > 0), 2 + n, cls.rank))
        out = x.max(tap_axes, keepdims=True)
        first = ops.where((x == out) | (x != x), flat, product(sizes)).min(tap_axes)
        is_filled = reduce(operator.and_, filled)
        out = ops.where(is_filled, out.squeeze(tap_axes), lowest(x.dtype))
        return out, ops.where(is_filled, first, -1).astype(INT32)


@rules("max_pool2d_with_index")
class MaxPool2dWithIndex(_MaxWithIndex):
    """Each window's maximum, and the flat position in its image of the first such element."""

    samples = [
        case(f32[2, 3, 6, 7], kernel_size=(3, 2), strides=(2, 3), paddings=(1, 0)),
        case(f32[2, 2, 7, 5], kernel_size=(3, 2), adaptive=True),
        case(f32[2, 2, 4, 5], kernel_size=(3, 2), strides=(2, 2), ceil_mode=True),
    ]


@rules("max_pool3d_with_index")
class MaxPool3dWithIndex(_MaxWithIndex):
    """`max_pool2d_with_index` for volumes."""

    rank = 5
    samples = [case(f32[2, 2, 3, 4, 5], kernel_size=(2, 2, 3), strides=(1, 2, 2))]


@rules("fractional_max_pool2d")
class FractionalMaxPool2d(_MaxWithIndex):
    """Max pooling to `output_size` at a fractional stride, whose phase is `random_u`."""

    samples = [
        case(f32[2, 2, 7, 9], output_size=(3, 4), kernel_size=size, random_u=0.3)
        for size in ((0, 0), (2, 3))
    ]

    def windows(sizes: Shape, **attrs: Any) -> Windows:
        counts, widths, phase = attrs["output_size"], attrs["kernel_size"], attrs["random_u"]
        check_lengths(len(sizes), output_size=counts, kernel_size=widths)
        check_positive(output_size=counts)
        if not 0 < phase < 1:
            raise InferError(f"random_u must be in (0, 1), got {phase}", "export with a random_u")
        for size, count, width in zip(sizes, counts, widths, strict=True):
            require(size >= max(count, width), f"an axis of {size} is too small to pool")
        return [_Fractional(*parts, phase) for parts in zip(sizes, counts, widths, strict=True)]


@rules("fractional_max_pool3d")
class FractionalMaxPool3d(FractionalMaxPool2d):
    """`fractional_max_pool2d` for volumes."""

    rank = 5
    samples = [case(f32[2, 2, 5, 4, 5], output_size=(2, 3, 2), random_u=0.6)]


def _unpooled_sizes(sizes: Shape, *, ksize: Shape, strides: Shape, **attrs: Any) -> Any:
    check_choice("data_format", attrs["data_format"], ("NCHW", "NCDHW"))
    if any(size != 0 for size in attrs["output_size"]):
        check_lengths(len(sizes), output_size=attrs["output_size"])
        return attrs["output_size"]
    paddings = attrs["padding" if "padding" in attrs else "paddings"]
    check_lengths(len(sizes), ksize=ksize, strides=strides, paddings=paddings)
    axes = zip(sizes, ksize, strides, paddings, strict=True)
    return [(size - 1) * stride + taps - 2 * padding for size, taps, stride, padding in axes]


@rules("unpool")
class Unpool:
    """Puts each element at its flat position in an image of zeros."""

    rank = 4
    _geometry = {"ksize": (2, 2), "strides": (2, 2), "padding": (0, 0), "data_format": "NCHW"}
    samples = [
        case(f32[2, 2, 2, 3], i32[2, 2, 2, 3].between(0, 30), output_size=(5, 6), **_geometry)
    ]

    def reference(x: Array, indices: Array, **attrs: Any) -> Array:
        sizes = _unpooled_sizes(x.shape[2:], **attrs)
        out = np.zeros((*x.shape[:2], *sizes), x.dtype)
        if (indices < 0).any():
            raise IndexError(indices.min())
        for image in np.ndindex(x.shape[:2]):
            out[image].put(indices[image], x[image])
        return out

    @classmethod
    def decompose(cls, x: Tensor, indices: Tensor, **attrs: Any) -> Tensor:
        check_rank("x", x, cls.rank)
        shape = same_shape(x.shape, indices.shape, "the shapes of x and indices")
        sizes = _unpooled_sizes(shape[2:], **attrs)
        check_positive(output_size=sizes)
        zeros = full((*shape[:2], product(sizes)), 0, x.dtype)
        out = prim.scatter(zeros, x, [iota(shape, 0), iota(shape, 1), indices], 0)
        return out.reshape((*shape[:2], *sizes))


@rules("unpool3d")
class Unpool3d(Unpool):
    """`unpool` for volumes."""

    rank = 5
    samples = [case(f32[2, 2, 2, 1, 2], i32[2, 2, 2, 1, 2].between(0, 18), ksize=(2, 2, 2))]
