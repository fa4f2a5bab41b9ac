"""Ops that repeat or reorder elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.types import INT64
from piragua.ops.primitives.movement import flip
from piragua.ops.reshaping import decoded
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, from_dims, iota, ops, prim, require
from piragua.tracing.indexing import broadcast_together
from piragua.tracing.samples import case, f32, i32, i64
from piragua.tracing.shapes import normalize_axes, normalize_axis, replaced, same_size, with_rank


@rules("expand")
class Expand:
    """Broadcasts x to a shape, in which -1 keeps a size."""

    samples = [
        case(f32[3, 1], shape=(2, -1, 19)),
        case(i64[()], shape=(2,)),
        case(f32[2, 1], shape=(2, 0)),
    ]

    def reference(x: Array, *, shape: tuple[int, ...]) -> Array:
        sizes = [x.shape[axis - len(shape)] if n == -1 else n for axis, n in enumerate(shape)]
        return np.broadcast_to(x, sizes)

    def decompose(x: Tensor, *, shape: Shape) -> Tensor:
        own = with_rank(x.shape, len(shape))
        shape = decoded(shape, lambda sizes: ops.where(sizes == -1, from_dims(own), sizes))
        if -1 in shape[: len(shape) - x.rank]:
            raise InferError(f"a -1 in {list(shape)} stands for an axis that {x.type} lacks")
        return x.broadcast_to(
            old if new == -1 else new for old, new in zip(own, shape, strict=True)
        )


@rules("expand_as")
class ExpandAs:
    """Broadcasts x to the shape of y, or without y to `target_shape`."""

    samples = [case(f32[3, 1], i64[2, 3, 4]), case(f32[4], None, target_shape=(2, 4))]

    def reference(x: Array, y: Array | None, *, target_shape: tuple[int, ...]) -> Array:
        return Expand.reference(x, shape=target_shape if y is None else y.shape)

    def decompose(x: Tensor, y: Tensor | None, *, target_shape: Shape) -> Tensor:
        return ops.expand(x, target_shape) if y is None else x.broadcast_to(y.shape)

    def recover(out_grad: Tensor, **_: Any) -> dict[str, Any]:
        return {"y": out_grad}


@rules("broadcast_tensors")
class BroadcastTensors:
    """Each tensor, broadcast against all the others."""

    samples = [case([f32[3, 1], f32[4], f32[2, 1, 1]])]

    def reference(input: tuple[Array, ...]) -> Any:
        return np.broadcast_arrays(*input)

    def decompose(input: tuple[Tensor, ...]) -> list[Tensor]:
        return broadcast_together(list(input))


@rules("meshgrid")
class Meshgrid:
    """Result i holds vector i along axis i of the grid that all the vectors span."""

    samples = [case([f32[3], f32[()], f32[4]])]

    def reference(inputs: tuple[Array, ...]) -> Any:
        return np.meshgrid(*inputs, indexing="ij")

    def decompose(inputs: tuple[Tensor, ...]) -> list[Tensor]:
        if any(x.rank > 1 for x in inputs):
            raise InferError(f"the inputs must be vectors, got {[x.type for x in inputs]}")
        ones = (1,) * len(inputs)
        return broadcast_together(
            [x.reshape(replaced(ones, n, x.size)) for n, x in enumerate(inputs)]
        )


@rules("tile")
class Tile:
    """Copies of x side by side. The shorter of its shape and the counts gains leading ones."""

    samples = [
        case(f32[2, 3], repeat_times=(2, 1, 3)),
        case(f32[2, 1, 3], repeat_times=(4, 2)),
        case(i64[()], repeat_times=(3,)),
    ]

    def reference(x: Array, *, repeat_times: tuple[int, ...]) -> Array:
        return np.tile(x, repeat_times)

    def decompose(x: Tensor, *, repeat_times: Shape) -> Tensor:
        x = x.reshape(with_rank(x.shape, max(x.rank, len(repeat_times))))
        for axis, count in enumerate(with_rank(repeat_times, x.rank)):
            shape = replaced(x.shape, axis, x.shape[axis] * count)
            if 1 in (count, x.shape[axis]):
                x = x.broadcast_to(shape)
            else:
                copies = (*x.shape[:axis], count, *x.shape[axis:])
                x = x.unsqueeze(axis).broadcast_to(copies).reshape(shape)
        return x


@translates("expand")
def legacy_expand(op: LegacyOp) -> Outputs:
    counts = op.inputs.get("ExpandTimes") or op.inputs.get("expand_times_tensor")
    return {"Out": ops.tile(op["X"], counts or op.attrs["expand_times"])}


@translates("expand_as")
def legacy_expand_as(op: LegacyOp) -> Outputs:
    return {"Out": ops.tile(op["X"], ops.shape64(op["target_tensor"]) // ops.shape64(op["X"]))}


def _checked_size(size: Dim, output_size: Dim) -> Dim:
    return size if output_size == -1 else same_size(size, output_size, "the sum and output_size")


@rules("repeat_interleave")
class RepeatInterleave:
    """Each slice along an axis, `repeats` times in a row."""

    samples = [case(f32[2, 5], repeats=3, axis=-1), case(f32[2, 5], repeats=2, axis=0)]

    def reference(x: Array, *, repeats: int, axis: int, output_size: int) -> Array:
        return np.repeat(x, repeats, axis)

    def decompose(x: Tensor, *, repeats: Dim, axis: int, output_size: Dim) -> Tensor:
        axis = normalize_axis(axis, x.rank)
        _checked_size(x.shape[axis] * repeats, output_size)
        return prim.repeat(x, replaced((1,) * x.rank, axis, repeats))


@rules("repeat_interleave_with_tensor_index")
class RepeatInterleaveWithTensorIndex:
    """Slice i along an axis, `repeats[i]` times in a row."""

    samples = [case(f32[2, 5], i32[5].between(0, 4), axis=1)]

    def reference(x: Array, repeats: Array, *, axis: int, output_size: int) -> Array:
        if (repeats < 0).any():
            raise InferError(f"repeats must not be negative, got {repeats.min()}")
        return np.repeat(x, repeats, axis)

    def decompose(x: Tensor, repeats: Tensor, *, axis: int, output_size: Dim) -> Tensor:
        counts = repeats.astype(INT64).broadcast_to([x.shape[normalize_axis(axis, x.rank)]])
        least, size = concat([counts.min(0, True), counts.sum(0, True)]).to_dims()
        require(least >= 0, "repeats must not be negative")
        positions = iota([_checked_size(size, output_size)])
        return x.take(ops.searchsorted(prim.cumsum(counts, 0), positions, right=True), axis)


@translates("repeat_interleave")
def legacy_repeat_interleave(op: LegacyOp) -> Outputs:
    return op.build(op.type + "_with_tensor_index" * bool(op.inputs.get("RepeatsTensor")))


@rules("flip", "reverse")
class Flip:
    """Reverses the order along the axes."""

    samples = [case(f32[2, 3, 19], axis=(0, -1)), case(f32[0, 3], axis=(0,))]

    def reference(x: Array, *, axis: tuple[int, ...]) -> Any:
        return np.flip(x, axis)

    def decompose(x: Tensor, *, axis: Shape) -> Tensor:
        for position in normalize_axes(axis, x.rank):
            x = flip(x, position)
        return x


@rules("roll")
class Roll:
    """Shifts along each axis, wrapping around; without axes, in row-major order."""

    samples = [case(f32[4, 19], shifts=(-5, 3), axis=(0, -1)), case(f32[3, 4], shifts=(5,))]

    def reference(x: Array, *, shifts: tuple[int, ...], axis: tuple[int, ...]) -> Array:
        return np.roll(x, shifts, axis or None)

    def decompose(x: Tensor, *, shifts: Shape, axis: Shape) -> Tensor:
        if not axis:
            return ops.roll(x.reshape([x.size]), shifts, [0]).reshape(x.shape)
        if len(shifts) != len(axis):
            raise InferError(f"each of the axes {list(axis)} needs one shift, got {list(shifts)}")
        for shift, given in zip(shifts, axis, strict=True):
            position = normalize_axis(given, x.rank)
            size = x.shape[position]
            if not (isinstance(size, int) and isinstance(shift, int)):
                x = x.take((iota([size]) - shift) % size, position)
            elif size and (cut := -shift % size):
                x = concat(
                    [x.narrow(position, cut, size - cut), x.narrow(position, 0, cut)], position
                )
        return x
