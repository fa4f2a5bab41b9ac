"""The loops of object detection that tensor operations cannot express, or not cheaply."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, Dim, TensorType
from piragua.ir.dims import minimum
from piragua.ir.types import BOOL, INT64, is_float
from piragua.kernel import Buffer, Scalar, Variable, as_index
from piragua.schema import rules
from piragua.tracing import Tensor, prim, require
from piragua.tracing.samples import boolean, case, f32, i64
from piragua.tracing.shapes import same_dtype, same_shape

Box: TypeAlias = Sequence[Any] | Array  # x1, y1, x2, y2: numbers, arrays, tensors or scalars.


@rules("prim.rank_above")
class RankAbove:
    """Per row, the columns of the `limit` best scores above the threshold, then -1s.

    The best comes first, and of equal scores the earlier one.
    """

    samples = [
        case(f32[3, 40], limit=9, threshold=-math.inf),
        case(i64[2, 30], limit=30, threshold=0),
        case(f32[2, 3], limit=0, threshold=0.5),
    ]

    def infer(scores: TensorType, *, limit: Dim, threshold: float) -> TensorType:
        if scores.rank != 2:
            raise InferError(f"the scores must be 2-D, got {scores}")
        require(limit >= 0, f"the limit must not be negative, got {limit}")
        require(scores.shape[1] >= limit, f"{scores} does not have {limit} scores per row")
        return TensorType(INT64, (scores.shape[0], limit))

    def reference(scores: Array, *, limit: int, threshold: float) -> Array:
        order = np.argsort(-scores, 1, kind="stable")[:, :limit]
        return np.where(np.take_along_axis(scores, order, 1) > threshold, order, -1)

    def kernel(out: Buffer, scores: Buffer, *, limit: Dim, threshold: float) -> None:
        """The row of `out` is a heap with the worst entry on top; -1 scores the threshold."""
        if limit == 0:
            return
        for (row,) in kernel.parallel(scores.shape[0]):
            heap, score = out.at(out.address((row, 0))), partial(_score, scores, row, threshold)
            for place in kernel.loop(limit):
                heap[place] = -1
            bar = Variable(kernel.scalar(threshold, scores.dtype))
            for column in kernel.loop(scores.shape[1] * minimum(limit, 1)):
                with kernel.when(scores[row, column] > bar.value):
                    _replace_top(heap, limit, kernel.scalar(column), score)
                    bar.value = score(heap[0])
            for done in kernel.loop(1, limit):
                last, heap[limit - done] = heap[limit - done], heap[0]
                _replace_top(heap, limit - done, last, score)


def _score(scores: Buffer, row: Dim, threshold: float, column: Scalar) -> Scalar:
    return kernel.where(column < 0, threshold, scores[row, as_index(kernel.maximum(column, 0))])


def _replace_top(heap: Buffer, size: Dim, entry: Scalar, score: Callable[[Scalar], Scalar]) -> None:
    def is_worse(a: Scalar, b: Scalar) -> Scalar:
        left, right = score(a), score(b)
        return (left < right) | (left.equals(right) & (a > b))

    place, sinks = Variable(kernel.scalar(0)), Variable(kernel.scalar(True, BOOL))
    for _ in kernel.repeat_while(sinks):
        first = place.value * 2 + 1
        left, right = (kernel.minimum(first + side, size - 1) for side in (0, 1))
        child = kernel.where(is_worse(heap[as_index(right)], heap[as_index(left)]), right, left)
        below = heap[as_index(child)]
        sinks.value = (first < size) & is_worse(below, entry)
        heap[as_index(place.value)] = kernel.where(sinks.value, below, entry)
        place.value = child


def area(xp: Any, box: Box, extra: int) -> Any:
    """`xp` is NumPy, `ops` or `kernel`. `extra` is 1 if a box includes its last pixel, else 0."""
    width, height = box[2] - box[0], box[3] - box[1]
    return xp.where((width < 0) | (height < 0), 0, (width + extra) * (height + extra))


def overlap(xp: Any, a: Box, b: Box, extra: int, undefined: float) -> Any:
    """Intersection over union of boxes; `undefined` if the union is empty."""
    width, height = (xp.minimum(a[k + 2], b[k + 2]) - xp.maximum(a[k], b[k]) for k in (0, 1))
    common = (width + extra) * (height + extra)
    union = area(xp, a, extra) + area(xp, b, extra) - common
    apart = (b[0] > a[2]) | (b[2] < a[0]) | (b[1] > a[3]) | (b[3] < a[1])
    return xp.where(apart, 0, xp.where(abs(union) > 0, common / union, undefined))


def _sample_corners(rows: int, count: int) -> Array:
    low, size = np.random.default_rng(0).uniform(1, 9, (2, rows, 2, count))
    return np.concatenate([low, low + size], 1).astype(np.float32)


@rules("prim.suppress")
class Suppress:
    """Greedy suppression in each row of boxes, [rows, 4, K]: 1 for those that stay, else 0.

    A candidate stays unless it overlaps an earlier one that stayed by more than the threshold.
    Each that stays multiplies a threshold above 0.5 by `eta`.
    """

    samples = [
        case(_sample_corners(3, 41), boolean[3, 41], threshold=0.2),
        case(_sample_corners(2, 60), boolean[2, 60], threshold=0.7, eta=0.8, extra=1),
    ]

    def infer(corners: TensorType, candidates: TensorType, **_: Any) -> TensorType:
        if not is_float(corners.dtype) or (candidates.dtype, candidates.rank) != (BOOL, 2):
            raise InferError(f"expected float boxes and a mask, got {corners} and {candidates}")
        rows, count = candidates.shape
        same_shape(corners.shape, (rows, 4, count), "the boxes and their mask")
        return corners.with_shape(candidates.shape)

    def reference(
        corners: Array, candidates: Array, *, threshold: float, eta: float, **geometry: Any
    ) -> Array:
        out = np.zeros(candidates.shape, bool)
        for boxes, mask, stays in zip(corners, candidates, out, strict=True):
            allowed = threshold
            for n in np.flatnonzero(mask):
                stays[n] = (overlap(np, boxes[:, n], boxes[:, stays], **geometry) <= allowed).all()
                allowed *= eta if stays[n] and eta < 1 and allowed > 0.5 else 1
        return out

    def kernel(
        out: Buffer,
        corners: Buffer,
        candidates: Buffer,
        *,
        threshold: float,
        eta: float,
        **geometry: Any,
    ) -> None:
        """Until a box's turn, `out` holds its largest overlap with those that have stayed."""
        for (row,) in kernel.parallel(out.shape[0]):
            end = Variable(kernel.scalar(0))
            for n in kernel.loop(out.shape[1]):
                out[row, n] = kernel.where(candidates[row, n], -math.inf, 0.0)
                end.value = kernel.where(candidates[row, n], kernel.scalar(n + 1), end.value)
            count, allowed = as_index(end.value), Variable(kernel.scalar(threshold, out.dtype))
            for n in kernel.loop(count):
                stays = candidates[row, n] & (out[row, n] <= allowed.value)
                out[row, n] = stays
                with kernel.when(stays):
                    box = [corners[row, k, n] for k in range(4)]
                    for later in kernel.vectors(n + 1, count):
                        others = [corners[row, k, later] for k in range(4)]
                        found = overlap(kernel, box, others, **geometry)
                        out[row, later] = kernel.maximum(out[row, later], found)
                    if eta < 1:
                        now = allowed.value
                        allowed.value = kernel.where(now > 0.5, now * eta, now)


@rules("prim.sample_regions")
class SampleRegions:
    """Weighted sums of pixels of x, [N, H, W, C], as [regions, bins down, bins across, C].

    A bin sums its rows times its columns, each [regions, bins, taps]. Regions differ in how many
    taps they need; the kernel skips those of weight 0.
    """

    samples = [
        case(
            *(f32[2, 5, 6, 19], i64[3].between(0, 2)),
            *(i64[3, 2, 4].between(0, 5), f32[3, 2, 4], i64[3, 3, 2].between(0, 6), f32[3, 3, 2]),
        )
    ]

    def infer(x: TensorType, images: TensorType, *taps: TensorType) -> TensorType:
        rows, row_weights, columns, column_weights = taps
        if [operand.rank for operand in (x, images, rows, columns)] != [4, 1, 3, 3]:
            raise InferError(f"cannot sample {x} at {images}, {rows} and {columns}")
        for places, weights in ((rows, row_weights), (columns, column_weights)):
            same_shape(weights.shape, (*images.shape, *places.shape[1:]), "taps and their weights")
            same_shape(weights.shape, places.shape, "taps and their weights")
        for size in x.shape[:3]:
            require(size >= minimum(images.size, 1), f"an empty image cannot be sampled, got {x}")
        shape = (*rows.shape[:2], columns.shape[1], x.shape[3])
        return TensorType(same_dtype(x, row_weights, column_weights), shape)

    def reference(x: Array, images: Array, *taps: Array) -> Array:
        out = np.zeros((*taps[0].shape[:2], taps[2].shape[1], x.shape[3]), x.dtype)
        for n, (image, rows, down, columns, across) in enumerate(zip(images, *taps, strict=True)):
            pixels = x[image, rows[:, :, None, None], columns]
            out[n] = np.einsum("isjtc,is,jt->ijc", pixels, down, across)
        return out

    def decompose(x: Tensor, images: Tensor, *taps: Tensor) -> Tensor:
        rows, down = (part[:, :, None, :, None] for part in taps[:2])
        columns, across = (part[:, None, :, None, :] for part in taps[2:])
        weights = down * across
        places = (images[:, None, None, None, None], rows, columns)
        pixels = prim.gather(x, [place.broadcast_to(weights.shape) for place in places], 0)
        return (pixels * weights.unsqueeze(5)).sum((3, 4))

    def kernel(out: Buffer, x: Buffer, images: Buffer, *taps: Buffer) -> None:
        rows, down, columns, across = taps
        for n, i, j in kernel.parallel(*out.shape[:3]):
            image = kernel.checked_index(images[n], x.shape[0])
            for c in kernel.vectors(x.shape[3]):
                out[n, i, j, c] = 0
            for s in kernel.loop(rows.shape[2]):
                for t in kernel.loop(columns.shape[2]):
                    weight = down[n, i, s] * across[n, j, t]
                    with kernel.when(weight.differs(0)):
                        row = kernel.checked_index(rows[n, i, s], x.shape[1])
                        column = kernel.checked_index(columns[n, j, t], x.shape[2])
                        for c in kernel.vectors(x.shape[3]):
                            pixel = x[image, row, column, c]
                            out[n, i, j, c] = kernel.fma(weight, pixel, out[n, i, j, c])
