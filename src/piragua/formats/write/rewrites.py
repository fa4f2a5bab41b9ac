"""Primitives in simpler terms, where no format has them as they are."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from piragua.ir import Dim, Expr, Shape
from piragua.ir.dims import clamp, product
from piragua.ir.types import INT64
from piragua.ops.primitives.detection import overlap
from piragua.ops.primitives.windows import window_counts
from piragua.tracing import Tensor, full, iota, ops, prim, scan
from piragua.tracing.shapes import replaced


def _repeat(x: Tensor, *, factors: Shape) -> Tensor:
    for axis, factor in enumerate(factors):
        if factor != 1:
            column = x.unsqueeze(axis + 1)
            copies = column.broadcast_to(replaced(column.shape, axis + 1, factor))
            x = copies.reshape(replaced(x.shape, axis, x.shape[axis] * factor))
    return x


def _patches(x: Tensor, *, window: Shape, strides: Shape, dilations: Shape) -> Tensor:
    rank, counts = len(window), window_counts(x.shape[1:-1], window, strides, dilations)
    for axis in reversed(range(rank)):
        places = iota((counts[axis], 1)) * strides[axis] + iota((window[axis],)) * dilations[axis]
        x = x.take(places, 1 + axis)
    return x.transpose((0, *range(1, 2 * rank, 2), *range(2, 2 * rank + 1, 2), 2 * rank + 1))


def _depth_to_space(x: Tensor, *, blocks: Shape) -> Tensor:
    rank, channels = len(blocks), x.shape[-1] // product(blocks)
    pairs = (axis + side for axis in range(1, rank + 1) for side in (0, rank))
    mixed = x.reshape((*x.shape[:-1], *blocks, channels)).transpose((0, *pairs, 2 * rank + 1))
    spatial = (size * block for size, block in zip(x.shape[1:-1], blocks, strict=True))
    return mixed.reshape((x.shape[0], *spatial, channels))


def _search(sequence: Tensor, values: Tensor, *, right: bool) -> Tensor:
    elements, values = sequence.unsqueeze(-2), values.unsqueeze(-1)
    return (~(values < elements) if right else elements < values).astype(INT64).sum(-1)


def _rank_above(scores: Tensor, *, limit: Dim, threshold: float) -> Tensor:
    order = prim.argsort(scores, limit, descending=True)
    return ops.where(prim.gather(scores, [iota(order.shape), order], 0) > threshold, order, -1)


def _suppress(
    corners: Tensor, candidates: Tensor, *, threshold: float, eta: float, **geometry: Any
) -> Tensor:
    sides = list(corners.moveaxis(1, 0))

    def step(worst: Tensor, allowed: Tensor, box: Tensor, *turn: Tensor) -> list[Tensor]:
        """`worst` is each box's largest overlap with those that have stayed."""
        is_candidate, place = turn
        stays = is_candidate.unsqueeze(1) & (worst.take(place, 1).unsqueeze(1) <= allowed)
        found = overlap(ops, list(box.T.unsqueeze(2)), sides, **geometry)
        worst = ops.where(stays, ops.maximum(worst, found), worst)
        allowed = ops.where(stays & (allowed > 0.5), allowed * min(eta, 1), allowed)
        return [worst, allowed, stays.squeeze(1).astype(corners.dtype)]

    rows, count = candidates.shape
    state = [
        full((rows, count), -math.inf, corners.dtype),
        full((rows, 1), threshold, corners.dtype),
    ]
    return scan(step, state, [corners.moveaxis(2, 0), candidates.T, iota((count,))])[2].T


REWRITES: dict[str, Callable[..., Tensor]] = {
    "prim.search": _search,
    "prim.rank_above": _rank_above,
    "prim.suppress": _suppress,
    "prim.repeat": _repeat,
    "prim.patches": _patches,
    "prim.depth_to_space": _depth_to_space,
}


def flat_index(x: Tensor, indices: Sequence[Tensor], axis: int) -> tuple[Tensor, Tensor]:
    """x with the indexed axes merged, and one int64 index into that axis."""
    end, index = axis + len(indices), indices[0].astype(INT64)
    for size, inner in zip(x.shape[axis + 1 :], indices[1:], strict=False):
        index = index * size + inner.astype(INT64)
    return x.reshape((*x.shape[:axis], product(x.shape[axis:end]), *x.shape[end:])), index


def reshape_target(x: Tensor, shape: Shape) -> Shape:
    """`shape` with fewer sizes to compute: 0 copies an axis of x, and -1 stands for the rest."""
    dynamic = [size for size in shape if isinstance(size, Expr)]
    return tuple(
        size
        if not isinstance(size, Expr) or 0 in shape
        else (0 if x.shape[axis : axis + 1] == (size,) else -1 if len(dynamic) == 1 else size)
        for axis, size in enumerate(shape)
    )


def slice_ranges(x: Tensor, starts: Shape, sizes: Shape, steps: Shape) -> list[Shape]:
    """A `prim.slice` as Python would spell it: the axes that it cuts, starts, ends and steps."""
    ranges = []
    for axis, (start, size, step) in enumerate(zip(starts, sizes, steps, strict=True)):
        if (start, size, step) != (0, x.shape[axis], 1):
            end = start + size * step
            # Going backwards, the end may be below zero, where it would count from the far side.
            ranges.append((axis, start, end - x.shape[axis] * _is_negative(step), step))
    return list(zip(*ranges, strict=True))


def _is_negative(step: Dim) -> Dim:
    return clamp(-step, 0, 1)
