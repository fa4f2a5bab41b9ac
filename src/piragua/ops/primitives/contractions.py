"""Matrix products and convolutions."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Shape, TensorType
from piragua.ir.dims import ceil_div, floor_div, maximum, minimum, product, total
from piragua.ops.elementwise import conjugate
from piragua.ops.primitives.movement import flip, pad_axis, spread
from piragua.ops.primitives.windows import Patches, window_counts
from piragua.schema import rules
from piragua.tracing import Tensor, prim, require
from piragua.tracing.samples import case, f32, f64, i64
from piragua.tracing.shapes import same_dtype, same_shape, same_size


@rules("prim.matmul")
class Matmul:
    """[*batch, M, K] x [*batch, K, N], or [*rows, K] x [K, N]."""

    samples = [
        case(f32[2, 7, 5], f32[5, 19]),
        case(f32[2, 3, 13, 4], f32[2, 3, 4, 9]),
        case(f64[3, 6], f64[6, 1]),
        case(i64[2, 3], i64[3, 2]),
        case(f32[2, 0], f32[0, 3]),
    ]

    def infer(x: TensorType, y: TensorType) -> TensorType:
        if x.rank < 2 or y.rank not in (2, x.rank):
            raise InferError(f"cannot multiply {x} by {y}")
        if y.rank > 2:
            same_shape(x.shape[:-2], y.shape[:-2], "the batch sizes")
        same_size(x.shape[-1], y.shape[-2], "contracted dims")
        return TensorType(same_dtype(x, y), (*x.shape[:-1], y.shape[-1]))

    def reference(x: Array, y: Array) -> Any:
        return x @ y

    def vjp(grad: Tensor, out: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        x, y = conjugate(x), conjugate(y)
        x_grad = prim.matmul(grad, y.moveaxis(-1, -2))
        if y.rank == 2:
            x, grad = (t.reshape((product(t.shape[:-1]), t.shape[-1])) for t in (x, grad))
        return x_grad, prim.matmul(x.moveaxis(-1, -2), grad)


def _conv_case(x: Any, filter: Any, stride: int = 1, dilation: int = 1, **attrs: Any) -> Any:
    rank = len(x.shape) - 2
    geometry = {"strides": (stride,) * rank, "dilations": (dilation,) * rank}
    return case(x, filter, **{"before": (1,) * rank, "after": (1,) * rank, **geometry, **attrs})


@rules("prim.conv")
class Conv:
    """x is [batch, *spatial, channels]; the filter is [*window, channels / groups, outputs]."""

    samples = [
        _conv_case(f32[2, 6, 7, 3], f32[3, 3, 3, 10], stride=2),
        _conv_case(f32[1, 7, 6, 4], f32[2, 3, 2, 6], dilation=2, groups=2, before=(0, 2)),
        _conv_case(f32[2, 5, 13, 11], f32[3, 3, 1, 11], groups=11),
        _conv_case(f32[1, 6, 5, 2], f32[3, 2, 1, 4], stride=2, dilation=2, groups=2),
        _conv_case(f32[1, 3, 4, 3, 2], f32[2, 2, 2, 2, 3]),
        _conv_case(f32[2, 9, 5], f32[4, 1, 5], stride=3, groups=5),
    ]

    def infer(
        x: TensorType,
        filter: TensorType,
        *,
        strides: Shape,
        dilations: Shape,
        before: Shape,
        after: Shape,
        groups: int,
    ) -> TensorType:
        if not x.rank == filter.rank == len(before) + 2 == len(after) + 2:
            raise InferError(f"{x}, the filter {filter} and the padding differ in rank")
        if groups < 1 or filter.shape[-1] % groups != 0:
            raise InferError(f"groups must divide the {filter.shape[-1]} outputs, got {groups}")
        same_size(x.shape[-1], filter.shape[-2] * groups, "the channels of input and filter")
        for padding in before + after:
            require(padding >= 0, f"padding must not be negative, got {padding}")
        padded = tuple(map(total, zip(before, x.shape[1:-1], after, strict=True)))
        counts = window_counts(padded, filter.shape[:-2], strides, dilations)
        return TensorType(same_dtype(x, filter), (x.shape[0], *counts, filter.shape[-1]))

    def reference(
        x: Array, filter: Array, *, before: Any, after: Any, groups: int, **steps: Any
    ) -> Any:
        window, (depth, outputs) = filter.shape[:-2], filter.shape[-2:]
        padded = np.pad(x, [(0, 0), *zip(before, after, strict=True), (0, 0)])
        patches = Patches.reference(padded, window=window, **steps)
        shape = (*patches.shape[: x.ndim - 1], outputs)
        out = np.zeros((groups, int(np.prod(shape[:-1])), outputs // groups), x.dtype)
        for tap in np.ndindex(window):
            rows = patches[(..., *tap, slice(None))].reshape(out.shape[1], groups, depth)
            weights = filter[tap].reshape(depth, groups, outputs // groups)
            out += rows.swapaxes(0, 1) @ weights.swapaxes(0, 1)
        return out.swapaxes(0, 1).reshape(shape)

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, filter: Tensor, **attrs: Any
    ) -> tuple[Tensor, Tensor]:
        groups, after = attrs["groups"], attrs.pop("after")
        x_grad = transposed_conv(grad, filter, sizes=x.shape[1:-1], **attrs)
        padded = prim.pad(x, (0, *attrs["before"], 0), (0, *after, 0))
        window, (depth, outputs) = filter.shape[:-2], filter.shape[-2:]
        patches = prim.patches(padded, window, attrs["strides"], attrs["dilations"])
        if depth == 1 and outputs == groups:
            weighted = patches * grad.reshape((*grad.shape[:-1], *(1,) * len(window), outputs))
            return x_grad, weighted.sum(range(x.rank - 1)).reshape(filter.shape)
        rows, taps = product(grad.shape[:-1]), product(window)
        left = patches.reshape((rows, taps, groups, depth)).transpose((2, 1, 3, 0))
        right = grad.reshape((rows, groups, outputs // groups)).transpose((1, 0, 2))
        by_group = prim.matmul(left.reshape((groups, taps * depth, rows)), right)
        return x_grad, by_group.transpose((1, 0, 2)).reshape(filter.shape)


def transposed_conv(
    x: Tensor,
    filter: Tensor,
    *,
    sizes: Shape,
    strides: Shape,
    dilations: Shape,
    before: Shape,
    groups: int,
) -> Tensor:
    """The transpose of the `prim.conv` with this filter whose input has the spatial `sizes`.

    Each of the stride's phases is a small convolution of its own, so no zero is multiplied.
    """
    rank, (depth, outputs) = len(sizes), filter.shape[-2:]
    split: list[Any] = []
    paddings, skipped = [], []
    steps = [1 if stride != 1 else step for stride, step in zip(strides, dilations, strict=True)]
    for axis, stride in enumerate(strides):
        span = (filter.shape[axis] - 1) * floor_div(dilations[axis], steps[axis]) + 1
        taps = ceil_div(span, stride)
        if steps[axis] != dilations[axis]:
            filter = spread(filter, axis, 0, dilations[axis], span)
        filter = pad_axis(filter, axis, 0, taps * stride - span)
        split += [taps, stride]
        reach = (taps - 1) * steps[axis]
        first = minimum(floor_div(before[axis], stride), reach)
        end = ceil_div(before[axis] + sizes[axis], stride)
        paddings.append((reach - first, maximum(end - x.shape[1 + axis], 0)))
        skipped.append(before[axis] - first * stride)
    filter = filter.reshape((*split, depth, groups, outputs // groups))
    for axis in range(rank):
        filter = flip(filter, 2 * axis)
    tap_axes, phase_axes = range(0, 2 * rank, 2), range(1, 2 * rank, 2)
    filter = filter.transpose((*tap_axes, 2 * rank + 2, 2 * rank + 1, *phase_axes, 2 * rank))
    phases = product(strides)
    filter = filter.reshape((*filter.shape[: rank + 1], groups * phases * depth))
    y = prim.conv(x, filter, (1,) * rank, steps, *zip(*paddings, strict=True), groups)
    if phases != 1:
        if groups != 1:
            y = y.reshape((*y.shape[:-1], groups, phases, depth)).moveaxis(-2, -3).reshape(y.shape)
        y = prim.depth_to_space(y, strides)
    for axis, size in enumerate(sizes):
        y = y.narrow(1 + axis, skipped[axis], size)
    return y
