"""Index maps over the spatial axes of [batch, *spatial, channels]."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape, TensorType
from piragua.ir.dims import floor_div, product
from piragua.kernel import Index, Scalar, Source
from piragua.ops.primitives.movement import spread
from piragua.schema import rules
from piragua.tracing import Tensor, require
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import inverse, same_size, static


def window_counts(sizes: Shape, window: Shape, strides: Shape, dilations: Shape) -> Shape:
    """How many windows fit along each axis."""
    if not len(sizes) == len(window) == len(strides) == len(dilations):
        found = f"{list(window)}, {list(strides)} and {list(dilations)}"
        raise InferError(f"window, strides and dilations need {len(sizes)} entries, got {found}")
    counts = []
    for size, taps, stride, dilation in zip(sizes, window, strides, dilations, strict=True):
        for name, value in (("window", taps), ("stride", stride), ("dilation", dilation)):
            require(value >= 1, f"the {name} must be positive, got {value}")
        span = (taps - 1) * dilation + 1
        require(size >= span, f"the input is too small: a window spans {span}, its axis {size}")
        counts.append(floor_div(size - span, stride) + 1)
    return tuple(counts)


@rules("prim.patches")
class Patches:
    """[batch, *positions, *window, channels]: pooling is a reduction of this."""

    samples = [
        case(f32[2, 7, 6, 9], window=(3, 2), strides=(2, 1), dilations=(1, 2)),
        case(f32[1, 5, 2], window=(2,), strides=(3,), dilations=(1,)),
    ]

    def infer(x: TensorType, *, window: Shape, strides: Shape, dilations: Shape) -> TensorType:
        counts = window_counts(x.shape[1:-1], window, strides, dilations)
        return x.with_shape((x.shape[0], *counts, *window, x.shape[-1]))

    def reference(x: Array, *, window: Any, strides: Any, dilations: Any) -> Array:
        spans = [(taps - 1) * step + 1 for taps, step in zip(window, dilations, strict=True)]
        spatial: Any = tuple(range(1, x.ndim - 1))
        views = np.lib.stride_tricks.sliding_window_view(x, spans, spatial)
        steps = [slice(None, None, step) for step in (1, *strides, 1, *dilations)]
        return np.moveaxis(views[tuple(steps)], x.ndim - 1, -1)

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, *, window: Shape, strides: Shape, dilations: Shape
    ) -> Tensor:
        first_tap_axis = 1 + len(window)
        for axis, size in enumerate(x.shape[1:-1]):
            taps = [
                grad.narrow(first_tap_axis, tap, 1).squeeze(first_tap_axis)
                for tap in range(static(window[axis], "the window"))
            ]
            placed = [
                spread(part, 1 + axis, tap * dilations[axis], strides[axis], size)
                for tap, part in enumerate(taps)
            ]
            grad = sum(placed[1:], placed[0])
        return grad

    def element(
        index: Index, x: Source, *, window: Shape, strides: Shape, dilations: Shape
    ) -> Scalar:
        rank = len(window)
        parts = zip(index[1:], strides, index[1 + rank :], dilations, strict=False)
        return x[(index[0], *(at * s + tap * d for at, s, tap, d in parts), index[-1])]


def _interleaving(rank: int) -> list[int]:
    """[batch, *spatial, *blocks, channels] -> each block axis after its spatial axis."""
    return [0, *(axis + side for axis in range(1, rank + 1) for side in (0, rank)), 2 * rank + 1]


@rules("prim.depth_to_space")
class DepthToSpace:
    """The channels, read as [*blocks, channels], become blocks of positions."""

    samples = [case(f32[2, 3, 2, 54], blocks=(2, 3)), case(f32[1, 2, 9, 4], blocks=(2, 2))]

    def infer(x: TensorType, *, blocks: Shape) -> TensorType:
        channels = floor_div(x.shape[-1], product(blocks))
        same_size(x.shape[-1], channels * product(blocks), "the channels and their blocks")
        spatial = (size * block for size, block in zip(x.shape[1:-1], blocks, strict=True))
        return x.with_shape((x.shape[0], *spatial, channels))

    def reference(x: Array, *, blocks: tuple[int, ...]) -> Array:
        channels = x.shape[-1] // int(np.prod(blocks))
        mixed = x.reshape(*x.shape[:-1], *blocks, channels).transpose(_interleaving(len(blocks)))
        return mixed.reshape(len(x), *np.multiply(x.shape[1:-1], blocks), channels)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, blocks: Shape) -> Tensor:
        perm, split = _interleaving(len(blocks)), (*x.shape[:-1], *blocks, out.shape[-1])
        return grad.reshape(split[axis] for axis in perm).transpose(inverse(perm)).reshape(x.shape)

    def element(index: Index, x: Source, *, blocks: Shape) -> Scalar:
        place: Dim = 0
        for i, block in zip(index[1:-1], blocks, strict=True):
            place = place * block + i % block
        channel = place * floor_div(x.shape[-1], product(blocks)) + index[-1]
        return x[(index[0], *map(floor_div, index[1:-1], blocks), channel)]
