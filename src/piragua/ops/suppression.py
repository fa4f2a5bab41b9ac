"""Non-maximum suppression. It works in buffers of a fixed size, and cuts the result at the end."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, dims
from piragua.ir.types import BOOL, INT32, INT64
from piragua.ops.boxes import check_boxes, sample_boxes
from piragua.ops.primitives.detection import overlap
from piragua.ops.ragged import Sequences, given_lengths, longest, rows_where
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, full, iota, ops, prim
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_dtype, same_shape

_scores = f32.between(0, 1)


def best(scores: Tensor, limit: int, threshold: float = -math.inf) -> Tensor:
    """`prim.rank_above`, for a limit that may be too large, or negative for none."""
    count = scores.shape[1]
    return prim.rank_above(scores, count if limit < 0 else dims.minimum(limit, count), threshold)


def picked(x: Tensor, order: Tensor) -> Tensor:
    """x[row, order[row, k]], with anything where the order is -1."""
    return prim.gather(x, [iota(order.shape), ops.maximum(order, 0)], 0)


def reference_best(scores: Array, limit: int, threshold: float = -math.inf) -> Array:
    above = np.flatnonzero(scores > threshold)
    return above[np.argsort(-scores[above], kind="stable")][: None if limit < 0 else limit]


def reference_nms(
    boxes: Array, threshold: float, eta: float = 1, extra: int = 0, undefined: float = math.inf
) -> list[int]:
    kept: list[int] = []
    for number, box in enumerate(boxes):
        if (overlap(np, box, boxes[kept].T, extra, undefined) <= threshold).all():
            kept.append(number)
            threshold *= eta if eta < 1 and threshold > 0.5 else 1
    return kept


@rules("nms")
class Nms:
    """The indices of the boxes that stay, of [N, 4] boxes that are sorted from the best down."""

    samples = [case(sample_boxes(40), threshold=0.3), case(sample_boxes(0))]

    def reference(x: Array, *, threshold: float) -> Any:
        return reference_nms(x, threshold, undefined=0)

    def decompose(x: Tensor, *, threshold: float) -> Tensor:
        check_boxes(x, "x", 2)
        stays = prim.suppress(x.T.unsqueeze(0), full((1, x.shape[0]), True, BOOL), threshold)
        return rows_where(stays.squeeze(0) > 0)


@dataclass(frozen=True)
class Candidates:
    """Each class's best boxes in each image: `numbers` and `scores` are [images * classes, K]."""

    numbers: Tensor
    scores: Tensor
    corners: Tensor
    images: Dim
    classes: Dim

    @staticmethod
    def among(boxes: Tensor, scores: Tensor, trim: bool = False, **attrs: Any) -> Candidates:
        """From scores [N, C, M], and boxes [N, M, 4] or [N, M, C, 4]."""
        same_dtype(boxes.type, scores.type)
        images, classes, count = scores.shape
        scores = ops.where(iota((classes, 1)) == attrs["background_label"], -math.inf, scores)
        scores = scores.reshape((images * classes, count))
        numbers = best(scores, attrs["nms_top_k"], attrs["score_threshold"])
        if trim:
            numbers = numbers.narrow(1, 0, longest((numbers >= 0).astype(INT64).sum(1)))
        row = iota(numbers.shape)
        places = [row // classes, ops.maximum(numbers, 0), row % classes][: boxes.rank - 1]
        corners = prim.gather(boxes, places, 0).moveaxis(2, 1)
        return Candidates(numbers, picked(scores, numbers), corners, images, classes)

    def by_image(self, x: Tensor) -> Tensor:
        return x.reshape((self.images, self.classes * x.shape[1]))

    def listed(self, order: Tensor, scores: Tensor) -> tuple[Sequences, Tensor, Tensor, Tensor]:
        """For columns of `by_image`: the images, and each one's result row, number and label."""
        images = Sequences.counted((order >= 0).astype(INT64).sum(1))
        column, width = images.packed(order), self.numbers.shape[1]
        label = column // width
        place = [images.owners * self.classes + label, column % width]
        heads = (label.astype(scores.dtype), prim.gather(scores, place, 0))
        box = prim.gather(self.corners.moveaxis(1, 2), place, 0)
        rows = concat([*(head.unsqueeze(1) for head in heads), box], 1)
        return images, rows, prim.gather(self.numbers, place, 0), label


def _check_shared_boxes(bboxes: Tensor, scores: Tensor) -> None:
    check_boxes(bboxes, "bboxes", 3)
    if scores.rank != 3:
        raise InferError(f"the scores must be [N, classes, boxes], got {scores.type}")
    same_shape(bboxes.shape[:2], scores.shape[::2], "the images and boxes of bboxes and scores")


def _reference_results(found: list[list[tuple[Any, ...]]]) -> tuple[Array, Array, list[int]]:
    """From each image's (index, label, score, *box)."""
    table = np.reshape([row for rows in found for row in rows], (-1, 7))
    return table[:, 1:], table[:, :1], list(map(len, found))


@rules("multiclass_nms3")
class MulticlassNms3:
    """Rows of (label, score, box) by image and label, their boxes' indices, and counts per image.

    The boxes are [N, M, 4] for scores [N, C, M]; or [M, C, 4] for scores [M, C], and then
    `rois_num` or the LoD of the boxes tells the images apart.
    """

    samples = [
        case(*inputs, **{"score_threshold": 0.2, "nms_top_k": -1, "keep_top_k": -1, **attrs})
        for inputs, attrs in (
            ((sample_boxes(2, 30), _scores[2, 4, 30], None), {"nms_top_k": 12, "keep_top_k": 9}),
            ((sample_boxes(2, 9), _scores[2, 2, 9], None), {"score_threshold": 1.0}),
            (
                (sample_boxes(1, 30, scale=40), _scores[1, 3, 30], None),
                {"normalized": False, "nms_threshold": 0.7, "nms_eta": 0.8, "background_label": -1},
            ),
            (
                (sample_boxes(20, 3), _scores[20, 3], np.array([12, 0, 8], np.int32)),
                {"keep_top_k": 7, "background_label": 1},
            ),
        )
    ]

    def reference(bboxes: Array, scores: Array, rois_num: Array | None, **attrs: Any) -> Any:
        classes, per_class = scores.shape[1], scores.ndim == 2
        if per_class:
            counts = given_lengths(bboxes, rois_num, "rois_num")
        else:
            counts = np.full(len(scores), scores.shape[2])
            scores = scores.swapaxes(1, 2).reshape(-1, classes)
            bboxes = np.broadcast_to(bboxes.reshape(-1, 1, 4), (*scores.shape, 4))
        greedy = attrs["nms_threshold"], attrs["nms_eta"], int(not attrs["normalized"])
        found = []
        for count, end in zip(counts, np.cumsum(counts), strict=True):
            rows = []
            for label in sorted(set(range(classes)) - {attrs["background_label"]}):
                own = np.asarray(scores[end - count : end, label])
                top = (
                    end - count + reference_best(own, attrs["nms_top_k"], attrs["score_threshold"])
                )
                kept = top[reference_nms(np.asarray(bboxes[top, label]), *greedy)]
                for n in np.sort(kept) if per_class else kept:
                    index = n * classes + label if per_class else n
                    rows.append((index, label, scores[n, label], *bboxes[n, label]))
            chosen = reference_best(np.array([row[2] for row in rows]), attrs["keep_top_k"])
            found.append([rows[n] for n in np.sort(chosen)])
        return _reference_results(found)

    def decompose(bboxes: Tensor, scores: Tensor, rois_num: Tensor | None, **attrs: Any) -> Any:
        if per_class := scores.rank == 2:
            same_shape(bboxes.shape, (*scores.shape, 4), "bboxes and a box per score")
            given = Sequences.given(bboxes, rois_num, "rois_num")
            bboxes, scores = given.padded(bboxes, 0), given.padded(scores, -math.inf).moveaxis(2, 1)
        else:
            _check_shared_boxes(bboxes, scores)
        top = Candidates.among(bboxes, scores, **attrs)
        greedy = attrs["nms_threshold"], attrs["nms_eta"], int(not attrs["normalized"]), math.inf
        stays = prim.suppress(top.corners, top.numbers >= 0, *greedy) > 0
        order = best(top.by_image(ops.where(stays, top.scores, -math.inf)), attrs["keep_top_k"])
        # The chosen ones go back in the order of their labels.
        count = scores.shape[2]
        within = top.numbers if per_class else iota(top.numbers.shape, 1)
        rank = top.by_image(iota(top.numbers.shape) % top.classes * count + within)
        earliness = ops.where(order < 0, 0, top.classes * count - picked(rank, order))
        order = ops.where(order < 0, -1, picked(order, best(earliness, -1, 0)))
        images, rows, number, label = top.listed(order, top.scores)
        if per_class:
            index = (given.starts.take(images.owners) + number) * top.classes + label
        else:
            index = images.owners * count + number
        return rows, index.unsqueeze(1).astype(INT32), images.lengths.astype(INT32)


@translates("multiclass_nms", "multiclass_nms2")
def _multiclass_nms(op: LegacyOp) -> Outputs:
    """These tell the images apart by LoD, not by counts."""
    results = op.build("multiclass_nms3")
    ends = ops.cumsum(results["NmsRoisNum"], 0).astype(INT32)
    offsets = ops.concat([np.zeros(1, INT32), ends], 0)
    return {slot: ops.lod_reset(results[slot], offsets) for slot in ("Out", "Index")}


@rules("matrix_nms")
class MatrixNms:
    """Like `multiclass_nms3`, but overlaps lower scores, and each image's best rows come first."""

    samples = [
        case(sample_boxes(2, 20, scale=scale), _scores[2, 3, 20], score_threshold=0.2, **attrs)
        for scale, attrs in (
            (1, {"nms_top_k": 12, "keep_top_k": 9, "post_threshold": 0.3}),
            (30, {"nms_top_k": -1, "keep_top_k": -1, "use_gaussian": True, "normalized": False}),
        )
    ]

    def reference(bboxes: Array, scores: Array, **attrs: Any) -> Any:
        found = []
        for image, (boxes, by_class) in enumerate(zip(bboxes, scores, strict=True)):
            rows = []
            for label in sorted(set(range(len(by_class))) - {attrs["background_label"]}):
                top = reference_best(by_class[label], attrs["nms_top_k"], attrs["score_threshold"])
                corners, worst = boxes[top].T, np.zeros(len(top), boxes.dtype)
                for k, n in enumerate(top):
                    iou = overlap(np, boxes[n], corners[:, :k], int(not attrs["normalized"]), 0)
                    worst[k], decay = iou.max(initial=0), (1 - iou) / (1 - worst[:k])
                    if attrs["use_gaussian"]:
                        decay = np.exp((worst[:k] ** 2 - iou**2) * attrs["gaussian_sigma"])
                    score = by_class[label, n] * np.fmin.reduce(decay, initial=1)
                    rows.append((image * len(boxes) + n, label, score, *boxes[n]))
            decayed = np.array([row[2] for row in rows], scores.dtype)
            chosen = reference_best(decayed, attrs["keep_top_k"], attrs["post_threshold"])
            found.append([rows[n] for n in chosen])
        return _reference_results(found)

    def decompose(bboxes: Tensor, scores: Tensor, **attrs: Any) -> Any:
        _check_shared_boxes(bboxes, scores)
        top = Candidates.among(bboxes, scores, trim=True, **attrs)
        sides = [top.corners[:, k] for k in range(4)]
        pairs = ([side.unsqueeze(axis) for side in sides] for axis in (2, 1))
        iou = overlap(ops, next(pairs), next(pairs), int(not attrs["normalized"]), 0)
        is_earlier = iota(iou.shape[1:], 1) < iota(iou.shape[1:], 0)
        worst = ops.where(is_earlier, iou, 0).max(2).unsqueeze(1)
        if attrs["use_gaussian"]:
            decay = ops.exp((worst * worst - iou * iou) * attrs["gaussian_sigma"])
        else:
            decay = (1 - iou) / (1 - worst)
        decayed = top.scores * ops.where(is_earlier & (decay < 1), decay, 1).min(2)
        final = top.by_image(ops.where(top.numbers < 0, -math.inf, decayed))
        order = best(final, attrs["keep_top_k"], attrs["post_threshold"])
        images, rows, number, _ = top.listed(order, decayed)
        index = images.owners * scores.shape[2] + number
        return rows, index.unsqueeze(1).astype(INT32), images.lengths.astype(INT32)
