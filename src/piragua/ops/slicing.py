"""Reading and writing slices. Bounds wrap and clamp as in Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape, flatten
from piragua.ir.dims import MAX_SIZE, clamp, maximum, minimum
from piragua.ir.types import BOOL
from piragua.ops.creation import listed_values
from piragua.ops.primitives.movement import spread
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, concat, full, ops, prim
from piragua.tracing.indexing import OPEN_END, depends_on_data, element_position, slice_bounds
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import normalize_axes, replaced, same_size


class Range(NamedTuple):
    """The arguments of `Tensor.narrow`."""

    axis: int
    start: Dim
    size: Dim
    step: Dim


def _ranges(
    x: Tensor, axes: Shape, starts: Shape, ends: Shape, steps: Shape, dropped: Shape = ()
) -> list[Range]:
    if not len(axes) == len(starts) == len(ends) == len(steps):
        found = ", ".join(str(list(items)) for items in (axes, starts, ends, steps))
        raise InferError(f"axes, starts, ends and steps must be equally long, got {found}")
    ranges, single = [], normalize_axes(dropped, x.rank)
    normal = normalize_axes(axes, x.rank)
    for axis, start, end, step in zip(normal, starts, ends, steps, strict=True):
        if axis in single and (end - start == 1 or depends_on_data(start, end)):
            ranges.append(Range(axis, element_position(start, x.shape[axis]), 1, 1))
            continue
        first, size = slice_bounds(start, end, step, x.shape[axis])
        size = same_size(size, 1, "the size of a dropped axis and 1") if axis in single else size
        ranges.append(Range(axis, first, size, step))
    return ranges


def _read(x: Tensor, ranges: Sequence[Range]) -> Tensor:
    for part in ranges:
        x = x.narrow(*part)
    return x


def _write(x: Tensor, ranges: Sequence[Range], values: Tensor) -> Tensor:
    if not ranges:
        return values.broadcast_to(x.shape)
    axis, start, size, step = ranges[0]
    inner, limit = _write(x.narrow(*ranges[0]), ranges[1:], values), x.shape[axis]
    if size == 0:
        return x
    if step == 1 and not depends_on_data(start, size):
        parts = [
            x.narrow(axis, 0, start),
            inner,
            x.narrow(axis, start + size, limit - start - size),
        ]
        return concat([part for part in parts if part.shape[axis] != 0], axis)
    # A select has no intermediate whose size changes from one turn of a loop to the next.
    inside = spread(full(replaced((1,) * x.rank, axis, size), True, BOOL), axis, start, step, limit)
    return ops.where(inside, inner if size == 1 else spread(inner, axis, start, step, limit), x)


def _key(x: Array, axes: Any, starts: Any, ends: Any, steps: Any, dropped: Any = ()) -> Any:
    key = [slice(None)] * x.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        is_last = axis in dropped and (start, end) == (-1, 0)
        key[axis] = slice(-1, None) if is_last else slice(start, end, step)
    return (*key, ...)


@rules("slice")
class Slice:
    """`input[start:end]` along each of the axes. Those in `decrease_axis` are then dropped."""

    samples = [
        case(f32[5, 21], axes=(0, 1), starts=(1, -19), ends=(-1, OPEN_END)),
        case(f32[5, 4], axes=(0,), starts=(-1,), ends=(0,), decrease_axis=(0,)),
        case(f32[5, 4], axes=(0, -1), starts=(2, 3), ends=(100, 1)),
        case(i64[4], axes=(0,), starts=(2,), ends=(3,), decrease_axis=(0,)),
    ]

    def reference(x: Array, *, axes: Any, starts: Any, ends: Any, **attrs: Any) -> Any:
        dropped = attrs["decrease_axis"]
        return x[_key(x, axes, starts, ends, [1] * len(axes), dropped)].squeeze(dropped)

    def decompose(x: Tensor, *, axes: Shape, starts: Shape, ends: Shape, **attrs: Any) -> Tensor:
        dropped = attrs["decrease_axis"]
        return _read(x, _ranges(x, axes, starts, ends, (1,) * len(axes), dropped)).squeeze(dropped)


@rules("strided_slice")
class StridedSlice:
    """`x[start:end:stride]` along each of the axes."""

    samples = [
        case(f32[5, 21], axes=(0, 1), starts=(1, -1), ends=(OPEN_END, -OPEN_END), strides=(2, -1)),
        case(f32[7, 4], axes=(0,), starts=(100,), ends=(1,), strides=(-3,)),
        case(f32[7, 4], axes=(1,), starts=(1,), ends=(3,), strides=(-1,)),
    ]

    def reference(x: Array, *, axes: Any, starts: Any, ends: Any, strides: Any) -> Any:
        return x[_key(x, axes, starts, ends, strides)]

    def decompose(x: Tensor, *, axes: Shape, starts: Shape, ends: Shape, strides: Shape) -> Tensor:
        return _read(x, _ranges(x, axes, starts, ends, strides))


def _legacy_bounds(op: LegacyOp, name: str, steps_name: str) -> dict[str, list[Dim]]:
    """Going backward in Paddle 2, -1 is the open end, and a bound before the axis stands for 0."""
    found = op.arguments(name)
    if all(isinstance(step, int) and step > 0 for step in flatten([found[steps_name]])):
        return {}
    starts, ends, steps = (
        [dim for part in flatten([found[key]]) for dim in as_tensor(part).to_dims()]
        for key in ("starts", "ends", steps_name)
    )
    for n, axis in enumerate(found["axes"]):
        size = found["x"].shape[axis]
        starts[n] = starts[n] if starts[n] == -1 else maximum(starts[n], -size)
        is_open = clamp(-steps[n], 0, 1) * maximum(minimum(ends[n] + 2, -ends[n]), 0)
        if name == "strided_slice" and ends[n] != -1:
            ends[n] = maximum(ends[n], -size)
        ends[n] -= is_open * MAX_SIZE
    return {"starts": starts, "ends": ends}


@translates("strided_slice")
def legacy_strided_slice(op: LegacyOp) -> Outputs:
    out = op.build("strided_slice", **_legacy_bounds(op, "strided_slice", "strides"))["Out"]
    dropped = op.attrs.get("decrease_axis", ())
    return {"Out": ops.squeeze(out, dropped) if len(dropped) else out}


def _assignment(
    *, axes: Any, starts: Any, ends: Any, steps: Any = (1,), dropped: Any = (), new: Any = ()
) -> dict[str, Any]:
    bounds = {"axes": axes, "starts": starts, "ends": ends, "steps": steps}
    return bounds | {"decrease_axes": dropped, "none_axes": new}


@rules("set_value_with_tensor")
class SetValueWithTensor:
    """x after `x[start:end:step] = values`; the axes that the index drops and adds are listed."""

    samples = [
        case(f32[5, 4], f32[4], **_assignment(axes=[0], starts=[1], ends=[-1])),
        case(f32[5, 4], f32[5], **_assignment(axes=[1], starts=[2], ends=[3], dropped=[1])),
        case(f32[3, 4], f32[3, 1, 2], **_assignment(axes=[1], starts=[1], ends=[3], new=[1])),
        case(
            f32[3, 9],
            f32[2, 3],
            **_assignment(axes=[0, 1], starts=[0, 7], ends=[3, 0], steps=[2, -3]),
        ),
    ]

    def reference(x: Array, values: Array, **attrs: Any) -> Array:
        out, dropped = x.copy(), attrs["decrease_axes"]
        view = out[_key(x, attrs["axes"], attrs["starts"], attrs["ends"], attrs["steps"], dropped)]
        kept = view.shape
        for axis in attrs["none_axes"]:
            view = np.expand_dims(view, axis)
        added = [axis for axis in range(view.ndim) if axis not in attrs["none_axes"]]
        if values.shape == kept:
            view[...] = values.reshape(view.shape)
        else:
            view.squeeze(tuple(added[axis] for axis in dropped))[...] = values
        return out

    def decompose(x: Tensor, values: Tensor, **attrs: Any) -> Tensor:
        dropped = normalize_axes(attrs["decrease_axes"], x.rank)
        ranges = _ranges(x, attrs["axes"], attrs["starts"], attrs["ends"], attrs["steps"], dropped)
        window = _read(x, ranges).shape
        if values.shape != window:
            sizes: list[Dim | None] = [None if a in dropped else n for a, n in enumerate(window)]
            for axis in attrs["none_axes"]:
                sizes.insert(axis, 1)
            indexed = [size for size in sizes if size is not None]
            values = values.broadcast_to([1] * (values.rank - len(indexed)) + indexed)
        return _write(x, ranges, values.astype(x.dtype).reshape(window))


@rules("set_value")
class SetValue:
    """`set_value_with_tensor`, with the values and their shape as attributes."""

    samples = [
        case(f32[5, 4], shape=[1], values=[2.5], **_assignment(axes=[0], starts=[-2], ends=[9])),
        case(i64[4], shape=[2], values=[7, 8], **_assignment(axes=[0], starts=[1], ends=[3])),
    ]

    def reference(x: Array, *, shape: Any, values: Any, **attrs: Any) -> Array:
        return SetValueWithTensor.reference(x, np.reshape(values, shape), **attrs)

    def decompose(x: Tensor, *, shape: Shape, values: Any, **attrs: Any) -> Tensor:
        return ops.set_value_with_tensor(x, ops.assign_value(shape, x.dtype, values), **attrs)


@translates("set_value")
def legacy_set_value(op: LegacyOp) -> Outputs:
    bounds = _legacy_bounds(op, "set_value", "steps")
    if op.get("ValueTensor") is None:
        return op.build("set_value", values=listed_values(op), **bounds)
    return op.build("set_value_with_tensor", **bounds)


@rules("crop")
class Crop:
    """The box of `shape` at `offsets`. A size of -1 reaches to the end."""

    samples = [case(f32[4, 5], shape=(-1, 2), offsets=(1, 3)), case(f32[4, 5], shape=(2, 5))]

    def reference(x: Any, *, shape: Any, offsets: Any) -> Any:
        tail = x[(..., *(slice(start, None) for start in offsets))]
        return tail[(..., *(slice(size if size >= 0 else None) for size in shape))]

    def decompose(x: Tensor, *, shape: Shape, offsets: Shape) -> Tensor:
        shape, offsets = shape or (-1,) * x.rank, offsets or (0,) * x.rank
        if not len(shape) == len(offsets) == x.rank:
            raise InferError(f"shape and offsets must have one entry per axis of {x.type}")
        sizes = [
            limit - start if size == -1 else size
            for limit, start, size in zip(x.shape, offsets, shape, strict=True)
        ]
        return prim.slice(x, offsets, sizes, (1,) * x.rank)

    def recover(out_grad: Tensor, **_: Any) -> dict[str, Any]:
        return {"shape": out_grad.shape}


@translates("crop")
def legacy_crop(op: LegacyOp) -> Outputs:
    like = op.get("Y")
    return op.build("crop") if like is None else op.build("crop", shape=ops.shape64(like))
