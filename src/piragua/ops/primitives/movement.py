"""Primitives that only move elements. An `element` rule is an index map, so it fuses for free."""

from __future__ import annotations

from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape, TensorType
from piragua.ir.dims import clamp, floor_div, maximum, minimum, total
from piragua.kernel import Index, Scalar, Source
from piragua.schema import rules
from piragua.tracing import Tensor, assume, prim, require
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import (
    inverse,
    normalize_axes,
    replaced,
    reshape_groups,
    same_dtype,
    same_shape,
    same_size,
)


def _one_per_axis(x: TensorType, **lists: Shape) -> None:
    for name, items in lists.items():
        if len(items) != x.rank:
            raise InferError(f"{name} must have one entry per axis of {x}, got {list(items)}")


def _not_negative(**lists: Shape) -> None:
    for name, items in lists.items():
        for item in items:
            require(item >= 0, f"{name} must not be negative, got {list(items)}")


@rules("transpose")
class Transpose:
    """Axis i of the result is axis perm[i] of x."""

    samples = [case(f32[2, 3, 20], perm=(1, 2, 0)), case(f32[0, 3], perm=(-1, 0))]

    def infer(x: TensorType, *, perm: tuple[int, ...]) -> TensorType:
        if len(normalize_axes(perm, x.rank)) != x.rank:
            raise InferError(f"perm must name each axis of x once, got {list(perm)} for {x}")
        return x.with_shape(x.shape[axis] for axis in perm)

    def reference(x: Array, *, perm: tuple[int, ...]) -> Array:
        return np.transpose(x, perm)

    on_dims = reference

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, perm: tuple[int, ...]) -> Tensor:
        return grad.transpose(inverse(normalize_axes(perm, len(perm))))

    def recover(out_grad: Tensor, perm: tuple[int, ...]) -> dict[str, Any]:
        return {"x": out_grad.transpose(inverse(normalize_axes(perm, len(perm))))}

    def element(index: Index, x: Source, *, perm: tuple[int, ...]) -> Scalar:
        return x[tuple(index[axis] for axis in inverse(normalize_axes(perm, len(perm))))]


@rules("prim.reshape")
class Reshape:
    samples = [case(f32[2, 3, 4], shape=(4, 6)), case(f32[1], shape=())]

    def infer(x: TensorType, *, shape: Shape) -> TensorType:
        _not_negative(sizes=shape)
        result = x.with_shape(shape)
        same_size(x.size, result.size, f"the element counts of {x} and {list(shape)}")
        return result

    def reference(x: Array, *, shape: tuple[int, ...]) -> Array:
        return x.reshape(shape)

    on_dims = reference

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, shape: Shape) -> Tensor:
        return grad.reshape(x.shape)

    def element(index: Index, x: Source, *, shape: Shape) -> Scalar:
        source: dict[int, Dim] = {}
        for old, new in reshape_groups(x.shape, shape):
            flat: Dim = 0
            for axis in new:
                flat = flat * shape[axis] + index[axis]
            source |= zip(old, kernel.unravel(flat, [x.shape[axis] for axis in old]), strict=True)
        return x[tuple(source.get(axis, 0) for axis in range(len(x.shape)))]


@rules("prim.broadcast")
class Broadcast:
    """Stretches the axes of size 1; the rank stays."""

    samples = [case(f32[2, 1, 4], shape=(2, 3, 4)), case(f32[3, 1], shape=(3, 17))]

    def infer(x: TensorType, *, shape: Shape) -> TensorType:
        _one_per_axis(x, shape=shape)
        _not_negative(sizes=shape)
        for size, target in zip(x.shape, shape, strict=True):
            if size not in (1, target):
                same_size(size, target, f"the sizes of {x} and {list(shape)}")
        return x.with_shape(shape)

    def reference(x: Array, *, shape: tuple[int, ...]) -> Array:
        return np.broadcast_to(x, shape)

    on_dims = reference

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, shape: Shape) -> Tensor:
        return prim.sum_to(grad, x.shape)

    def element(index: Index, x: Source, *, shape: Shape) -> Scalar:
        return x[tuple(0 if size == 1 else i for i, size in zip(index, x.shape, strict=True))]


@rules("prim.slice")
class Slice:
    """out[i] = x[starts + i * steps]."""

    samples = [
        case(f32[5, 21], starts=(1, 2), sizes=(2, 18), steps=(2, 1)),
        case(f32[4, 7], starts=(0, 6), sizes=(4, 3), steps=(1, -2)),
    ]

    def infer(x: TensorType, *, starts: Shape, sizes: Shape, steps: Shape) -> TensorType:
        _one_per_axis(x, starts=starts, sizes=sizes, steps=steps)
        _not_negative(sizes=sizes)
        for limit, start, size, step in zip(x.shape, starts, sizes, steps, strict=True):
            if (start, size, step) != (0, limit, 1):
                last = start + (size - 1) * step
                room = minimum(minimum(start, last), limit - 1 - maximum(start, last))
                message = f"{size} elements from {start} on do not fit in an axis of {limit}"
                require(maximum(room, -size) >= 0, message)
        return x.with_shape(sizes)

    def reference(x: Any, *, starts: Any, sizes: Any, steps: Any) -> Any:
        ranges = zip(starts, sizes, steps, strict=True)
        ends = ((start, start + size * step, step) for start, size, step in ranges)
        kept = x[(..., *(slice(a, b if b >= 0 else None, step) for a, b, step in ends))]
        return kept[(..., *map(slice, sizes))]

    on_dims = reference

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, *, starts: Shape, steps: Shape, **_: Any
    ) -> Tensor:
        for axis, limit in enumerate(x.shape):
            grad = spread(grad, axis, starts[axis], steps[axis], limit)
        return grad

    def element(index: Index, x: Source, *, starts: Shape, sizes: Shape, steps: Shape) -> Scalar:
        return x[tuple(a + i * step for i, a, step in zip(index, starts, steps, strict=True))]


def flip(x: Tensor, axis: int) -> Tensor:
    return x.narrow(axis, x.shape[axis] - 1, x.shape[axis], -1)


def pad_axis(x: Tensor, axis: int, before: Dim, after: Dim, value: float = 0) -> Tensor:
    if before == 0 and after == 0:
        return x
    none = (0,) * x.rank
    return prim.pad(x, replaced(none, axis, before), replaced(none, axis, after), value)


def spread(x: Tensor, axis: int, start: Dim, step: Dim, limit: Dim) -> Tensor:
    """The transpose of a slice: x at start, start + step, ... in an axis of `limit` zeros."""
    size = x.shape[axis]
    if not assume(step > 0):
        return flip(spread(x, axis, limit - 1 - start, -step, limit), axis)
    if step != 1:
        spaced = pad_axis(x.unsqueeze(axis + 1), axis + 1, 0, step - 1)
        size = minimum(size * step, limit - start)
        x = spaced.reshape(replaced(x.shape, axis, x.shape[axis] * step)).narrow(axis, 0, size)
    return pad_axis(x, axis, start, limit - start - size)


@rules("prim.pad")
class Pad:
    samples = [
        case(f32[3, 4, 9], before=(1, 2, 0), after=(0, 1, 0), value=-1.5),
        case(i64[2, 5], before=(0, 3), after=(0, 2)),
    ]

    def infer(x: TensorType, *, before: Shape, after: Shape, value: float) -> TensorType:
        _one_per_axis(x, before=before, after=after)
        _not_negative(padding=before + after)
        return x.with_shape(map(total, zip(before, x.shape, after, strict=True)))

    def reference(x: Array, *, before: Any, after: Any, value: float) -> Array:
        widths = list(zip(before, after, strict=True))
        return np.pad(x, widths, constant_values=value) if widths else x

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, before: Shape, **_: Any) -> Tensor:
        return prim.slice(grad, before, x.shape, (1,) * x.rank)

    def element(index: Index, x: Source, *, before: Shape, after: Shape, value: float) -> Scalar:
        """x must not be empty: a clamped read stands in for the elements outside it."""
        wanted = [i - skipped for i, skipped in zip(index, before, strict=True)]
        padded = [axis for axis, pair in enumerate(zip(before, after, strict=True)) if any(pair)]
        nearest = list(wanted)
        for axis in padded:
            nearest[axis] = clamp(wanted[axis], 0, x.shape[axis] - 1)
        inside = [kernel.scalar(wanted[axis]).equals(nearest[axis]) for axis in padded]
        read = x[tuple(nearest)]
        return kernel.where(reduce(Scalar.__and__, inside), read, value) if inside else read


@rules("prim.concat")
class Concat:
    samples = [
        case([f32[2, 3, 5], f32[2, 3, 11], f32[2, 3, 0]], axis=2),
        case([i64[2]] * 2, axis=0),
    ]

    def infer(x: tuple[TensorType, ...], *, axis: int) -> TensorType:
        normalize_axes(axis, min(part.rank for part in x))
        others = (replaced(part.shape, axis, 1) for part in x)
        shape = reduce(lambda a, b: same_shape(a, b, f"the sizes beside axis {axis}"), others)
        length = total(part.shape[axis] for part in x)
        return TensorType(same_dtype(*x), replaced(shape, axis, length))

    def reference(x: tuple[Array, ...], *, axis: int) -> Array:
        return np.concatenate(x, axis)

    on_dims = reference

    def vjp(grad: Tensor, out: Tensor, x: tuple[Tensor, ...], *, axis: int) -> tuple[list[Tensor]]:
        sizes = [part.shape[axis] for part in x]
        places = zip(accumulate(sizes, initial=0), sizes, strict=False)
        return ([grad.narrow(axis, start, size) for start, size in places],)


@rules("prim.repeat")
class Repeat:
    """Each element `factors` times in a row along each axis: a nearest-neighbour upsample."""

    samples = [case(f32[2, 3, 9], factors=(2, 3, 1)), case(f32[2, 5], factors=(1, 2))]

    def infer(x: TensorType, *, factors: Shape) -> TensorType:
        _one_per_axis(x, factors=factors)
        _not_negative(factors=factors)
        return x.with_shape(size * factor for size, factor in zip(x.shape, factors, strict=True))

    def reference(x: Array, *, factors: tuple[int, ...]) -> Array:
        for axis, factor in enumerate(factors):
            x = x if factor == 1 else np.repeat(x, factor, axis)
        return x

    on_dims = reference

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, factors: Shape) -> Tensor:
        split = grad.reshape(size for pair in zip(x.shape, factors, strict=True) for size in pair)
        return split.sum(2 * axis + 1 for axis, n in enumerate(factors) if n != 1).reshape(x.shape)

    def element(index: Index, x: Source, *, factors: Shape) -> Scalar:
        return x[tuple(map(floor_div, index, factors))]
