"""Ops that join tensors along an axis, and those that cut them apart."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import total
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, ops, stack
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import normalize_axis, same_shape, same_size, static


def _first(x: Sequence[Tensor]) -> Tensor:
    if not x:
        raise InferError("x must hold at least one tensor")
    return x[0]


MAX_PARTS = 10_000  # Each is an op of its own.


@rules("concat")
class Concat:
    """Joins tensors along an axis that they have."""

    samples = [
        case([f32[2, 3], f32[2, 0], f32[2, 17]], axis=-1),
        case([f32[2, 3], f32[0], f32[1, 3]]),
        case([i64[2]]),
    ]

    def reference(x: tuple[Array, ...], *, axis: int) -> Array:
        return np.concatenate([part for part in x if part.shape != (0,)] or x, axis)

    def decompose(x: tuple[Tensor, ...], *, axis: int) -> Tensor:
        # An empty vector stands for "nothing yet" beside tensors of any rank.
        return concat([part for part in x if part.shape != (0,)] or [_first(x)], axis)


@rules("stack")
class Stack:
    """Joins tensors of one shape along a new axis."""

    samples = [case([f32[2, 3], f32[2, 3]], axis=-1), case([i64[()]] * 3)]

    def reference(x: tuple[Array, ...], *, axis: int) -> Array:
        return np.stack(x, axis)

    def decompose(x: tuple[Tensor, ...], *, axis: int) -> Tensor:
        shape = _first(x).shape
        for part in x[1:]:
            shape = same_shape(shape, part.shape, "the shapes of stacked tensors")
        return stack(x, axis)


@rules("split")
class Split:
    """Cuts an axis into parts of the given sizes, one of which may be -1."""

    samples = [
        case(f32[2, 9], sections=(2, -1, 0, 3), axis=-1),
        case(f32[4, 3], sections=(1, 3), axis=0),
    ]

    def reference(x: Array, *, sections: tuple[int, ...], axis: int) -> list[Array]:
        sizes = [x.shape[axis] - sum(sections) - 1 if size < 0 else size for size in sections]
        return np.split(x, np.cumsum(sizes)[:-1], axis)

    def decompose(x: Tensor, *, sections: Shape, axis: int) -> list[Tensor]:
        length = x.shape[normalize_axis(axis, x.rank)]
        if sections.count(-1) > 1:
            raise InferError(f"only one of the sections may be -1, got {list(sections)}")
        sizes = [length - total(sections) - 1 if size == -1 else size for size in sections]
        same_size(total(sizes), length, "the sum of the sections and the size of the axis")
        starts: list[Dim] = [0, *accumulate(sizes[:-1])]
        return [x.narrow(axis, start, size) for start, size in zip(starts, sizes, strict=False)]


@rules("split_with_num")
class SplitWithNum:
    """Cuts an axis into `num` equal parts."""

    samples = [case(f32[2, 9], num=3, axis=1), case(f32[4, 3], num=2, axis=0)]

    def reference(x: Array, *, num: int, axis: int) -> list[Array]:
        return np.split(x, num, axis)

    def decompose(x: Tensor, *, num: int, axis: int) -> list[Tensor]:
        if not 1 <= num <= MAX_PARTS:
            raise InferError(f"num must be in [1, {MAX_PARTS}], got {num}")
        return list(ops.split(x, [x.shape[normalize_axis(axis, x.rank)] // num] * num, axis))


@translates("split")
def legacy_split(op: LegacyOp) -> Outputs:
    return op.build("split_with_num" if op.attrs.get("num", 0) > 0 else "split")


@rules("unbind", "unstack")
class Unstack:
    """The slices along an axis, without that axis. `num` is their count, if the size is dynamic."""

    samples = [case(f32[2, 3, 4], axis=-2), case(i64[3])]

    def reference(x: Array, *, axis: int, num: int = 0) -> list[Array]:
        return list(np.moveaxis(x, axis, 0))

    def decompose(x: Tensor, *, axis: int, num: int = 0) -> list[Tensor]:
        size = x.shape[normalize_axis(axis, x.rank)]
        count = same_size(size, num, "num and the size of the axis") if num > 0 else size
        rows = range(static(count, "the size of the axis"))
        if len(rows) > MAX_PARTS:
            raise InferError(f"there can be at most {MAX_PARTS} slices, got {count}")
        return [x.narrow(axis, row, 1).squeeze(axis) for row in rows]
