"""The region proposals of two-stage detectors, and their way through a feature pyramid."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.lod import LoDTensor, with_lengths
from piragua.ir.types import INT32, INT64
from piragua.ops.boxes import check_boxes, clipped, decoded, halves, reference_decoded, sample_boxes
from piragua.ops.primitives.detection import area
from piragua.ops.ragged import Sequences, given_lengths, joined
from piragua.ops.suppression import best, picked, reference_best, reference_nms
from piragua.schema import rules
from piragua.tracing import Tensor, concat, full, iota, ops, prim
from piragua.tracing.samples import Case, case, f32
from piragua.tracing.shapes import same_shape, same_size

_MAX_GROWTH = math.log(1000 / 16)


def _case(image: Any, **attrs: Any) -> Case:
    maps = f32[2, 3, 4, 5].between(0, 1), f32[2, 12, 4, 5].between(-1, 1)
    anchors = sample_boxes(4, 5, 3, scale=60), f32[4, 5, 3, 4].between(0.5, 1)
    usual = {"pre_nms_top_n": 40, "post_nms_top_n": 12, "nms_thresh": 0.4, "min_size": 5.0}
    return case(*maps, np.array(image, np.float32), *anchors, **{**usual, "eta": 1.0, **attrs})


@rules("generate_proposals")
class GenerateProposals:
    """Each image's best decoded anchors after suppression, their scores, and their counts.

    An image that has none gets one box of zeros.
    """

    samples = [
        _case([[40, 50], [55, 30]]),
        _case([[40, 50], [3, 3]], pre_nms_top_n=0, post_nms_top_n=0, pixel_offset=False),
        _case([[40, 50], [55, 30]], nms_thresh=0.0, pre_nms_top_n=0),
    ]

    @staticmethod
    def scales(im_shape: Any) -> Any:
        """By how much each image was enlarged, [N, 1]: `min_size` applies before that."""
        return 1

    @classmethod
    def reference(cls, *operands: Array, pixel_offset: bool = True, **attrs: Any) -> Any:
        scores, deltas, im_shape, anchors, variances = operands
        extra, rois, probabilities = int(pixel_offset), [], []
        scales = np.broadcast_to(cls.scales(im_shape), (len(scores), 1)).astype(scores.dtype)
        for score, delta, shape, scale in zip(scores, deltas, im_shape, scales, strict=True):
            score, delta = np.moveaxis(score, 0, 2).ravel(), np.moveaxis(delta, 0, 2).reshape(-1, 4)
            top = reference_best(score, attrs["pre_nms_top_n"] or -1)
            delta = delta[top] * variances.reshape(-1, 4)[top]
            delta[:, 2:] = np.minimum(delta[:, 2:], _MAX_GROWTH)
            boxes = reference_decoded(anchors.reshape(-1, 4)[top], delta, extra)
            boxes = np.minimum(boxes, shape[[1, 0, 1, 0]] - extra).clip(0)
            sides = (boxes[:, 2:] - boxes[:, :2]) / scale + extra
            kept = np.flatnonzero(sides.min(1) >= max(attrs["min_size"], 1))
            if attrs["nms_thresh"] > 0:
                kept = kept[reference_nms(boxes[kept], attrs["nms_thresh"], attrs["eta"], extra)]
                kept = kept[: max(attrs["post_nms_top_n"], 0) or None]
            rois.append(boxes[kept] if len(kept) else np.zeros((1, 4)))
            probabilities += list(score[top[kept]]) or [0]
        rows = joined(rois, np.zeros((0, 4)))
        return rows, np.reshape(probabilities, (-1, 1)), list(map(len, rois))

    @classmethod
    def decompose(cls, *operands: Tensor, pixel_offset: bool = True, **attrs: Any) -> Any:
        scores, deltas, im_shape, anchors, variances = operands
        if (scores.rank, im_shape.rank) != (4, 2):
            raise InferError(
                f"expected NCHW scores and 2-D sizes, got {scores.type}, {im_shape.type}"
            )
        batch, per_cell, height, width = scores.shape
        count, extra = per_cell * height * width, int(pixel_offset)
        same_shape(deltas.shape, (batch, 4 * per_cell, height, width), "the deltas and 4 per score")
        same_shape((anchors.size, variances.size), (4 * count,) * 2, "the anchors and the scores")
        same_size(im_shape.shape[0], batch, "the numbers of image sizes and of images")
        scores = scores.moveaxis(1, 3).reshape((batch, count))
        top = best(scores, attrs["pre_nms_top_n"] or -1)
        anchors, variances = (
            x.reshape((count, 4)).take(ops.maximum(top, 0)) for x in (anchors, variances)
        )
        deltas = picked(deltas.moveaxis(1, 3).reshape((batch, count, 4)), top) * variances
        deltas = ops.minimum(deltas, np.array([math.inf] * 2 + [_MAX_GROWTH] * 2))
        boxes = clipped(decoded(anchors, deltas, extra), im_shape[:, None, :2] - extra)
        low, high = halves(boxes)
        shortest = (high - low).min(2) / cls.scales(im_shape) + extra
        stays, limit = (top >= 0) & (shortest >= max(attrs["min_size"], 1)), -1
        if attrs["nms_thresh"] > 0:
            greedy = attrs["nms_thresh"], attrs["eta"], extra, math.inf
            stays = prim.suppress(boxes.moveaxis(2, 1), stays, *greedy) > 0
            limit = attrs["post_nms_top_n"] or -1
        order = best(stays.astype(INT32), limit, 0)
        images = Sequences.counted(ops.maximum((order >= 0).astype(INT64).sum(1), 1))
        is_real = images.packed(order).unsqueeze(1) >= 0
        rois, probabilities = (
            ops.where(is_real, images.packed(picked(x, order)), 0)
            for x in (boxes, picked(scores, top).unsqueeze(2))
        )
        return rois, probabilities, images.lengths.astype(INT32)


@rules("legacy_generate_proposals")
class LegacyGenerateProposals(GenerateProposals):
    """`generate_proposals` of Paddle 1.x: im_info has each image's scale, and results have LoD."""

    samples = [_case([[40, 50, 2], [55, 30, 0.5]])]

    @staticmethod
    def scales(im_shape: Any) -> Any:
        return im_shape[:, 2:]

    @classmethod
    def reference(cls, *operands: Array, pixel_offset: bool = True, **attrs: Any) -> Any:
        *results, counts = super().reference(*operands, **attrs)
        return *(with_lengths(result, [counts]) for result in results), counts

    @classmethod
    def decompose(cls, *operands: Tensor, pixel_offset: bool = True, **attrs: Any) -> Any:
        same_shape(operands[2].shape[1:], (3,), "a row of im_info and height, width and scale")
        *results, counts = super().decompose(*operands, **attrs)
        return *(prim.with_lengths(result, [counts.astype(INT64)]) for result in results), counts


_LEVELS = {"min_level": 2, "max_level": 5, "refer_level": 4, "refer_scale": 100}


@rules("distribute_fpn_proposals")
class DistributeFpnProposals:
    """The boxes of each level, their counts per image, and where each box has gone.

    Without `rois_num`, LoD tells the images apart, in the input and in the results.
    """

    samples = [
        case(sample_boxes(12, scale=300), np.array([5, 7], np.int32), **_LEVELS, pixel_offset=True),
        case(
            LoDTensor(sample_boxes(9, scale=200), [[0, 2, 9]]), None, **_LEVELS, pixel_offset=False
        ),
    ]

    def reference(rois: Array, rois_num: Array | None, **attrs: Any) -> Any:
        lengths, rois = given_lengths(rois, rois_num, "rois_num"), np.asarray(rois)
        size = np.sqrt(area(np, list(rois.T), int(attrs["pixel_offset"])))
        level = np.floor(np.log2(size / attrs["refer_scale"] + 1e-6) + attrs["refer_level"])
        level = level.clip(attrs["min_level"], attrs["max_level"])
        masks = [level == number for number in range(attrs["min_level"], attrs["max_level"] + 1)]
        image = np.repeat(np.arange(len(lengths)), lengths)
        counts = [np.bincount(image[mask], minlength=len(lengths)) for mask in masks]
        pairs = zip(masks, counts, strict=True)
        parts = [with_lengths(rois[mask], [n] if rois_num is None else []) for mask, n in pairs]
        return parts, counts, np.argsort(np.argsort(level, kind="stable"))[:, None]

    def decompose(
        fpn_rois: Tensor,
        rois_num: Tensor | None,
        *,
        min_level: int,
        max_level: int,
        refer_level: int,
        refer_scale: int,
        pixel_offset: bool,
    ) -> tuple[list[Tensor], list[Tensor], Tensor]:
        check_boxes(fpn_rois, "fpn_rois", 2)
        if not 0 <= max_level - min_level < 32:
            raise InferError(f"there must be 1 to 32 levels, got {min_level} to {max_level}")
        images = Sequences.given(fpn_rois, rois_num, "rois_num")
        size = ops.sqrt(area(ops, list(fpn_rois.T), int(pixel_offset)))
        level = ops.floor(ops.log2(size / refer_scale + 1e-6) + refer_level)
        level = ops.where(level > min_level, ops.minimum(level, max_level), min_level)
        parts, counts, taken = [], [], []
        for number in range(min_level, max_level + 1):
            chosen, rows = images.selected(level == number)
            part = fpn_rois.take(rows)
            parts.append(chosen.tagged(part) if rois_num is None else part)
            counts.append(chosen.lengths.astype(INT32))
            taken.append(rows)
        order = concat(taken)
        places = prim.scatter(full((images.rows,), 0, INT64), iota(order.shape), [order], 0)
        return parts, counts, places.unsqueeze(1).astype(INT32)


@rules("collect_fpn_proposals")
class CollectFpnProposals:
    """The best boxes of all levels and images, by image and then by score, and their counts.

    Without counts for the levels, the scores' LoD tells the images apart, and the result has LoD.
    """

    samples = [
        case(
            *([sample_boxes(5), sample_boxes(4, seed=1)], [f32[5, 1], f32[4, 1]]),
            [np.array([2, 3], np.int32), np.array([3, 1], np.int32)],
            post_nms_topn=6,
        ),
        case(
            [LoDTensor(sample_boxes(5), [[0, 3, 5]])],
            [f32[5, 1].with_lod([0, 3, 5])],
            None,
            post_nms_topn=9,
        ),
    ]

    def reference(rois: Any, scores: Any, nums: Any, *, post_nms_topn: int) -> Any:
        pairs = zip(scores, nums or [None] * len(scores), strict=True)
        lengths = [given_lengths(*pair, "multi_level_rois_num") for pair in pairs]
        image = np.concatenate([np.repeat(np.arange(len(level)), level) for level in lengths])
        top = reference_best(np.concatenate(scores).ravel(), post_nms_topn)
        out = np.concatenate(rois)[top[np.argsort(image[top], kind="stable")]]
        counts = np.bincount(image[top], minlength=len(lengths[0]))
        return with_lengths(out, [] if nums else [counts]), counts

    def decompose(rois: Any, scores: Any, nums: Any, *, post_nms_topn: int) -> Any:
        if not len(rois) == len(scores) == len(nums or rois) > 0:
            raise InferError("each level needs boxes and scores, and all or none have counts")
        levels = []
        for boxes, score, num in zip(rois, scores, nums or [None] * len(rois), strict=True):
            check_boxes(boxes, "each level's boxes", 2)
            same_size(score.size, boxes.shape[0], "the numbers of scores and of boxes")
            levels.append(Sequences.given(score, num, "multi_level_rois_num"))
            same_size(levels[0].count, levels[-1].count, "the levels' numbers of images")
        image, score = concat([level.owners for level in levels]), concat(scores)
        top = best(score.reshape((1, score.size)), post_nms_topn)
        count = levels[0].count
        owner = ops.where(top < 0, count, picked(image.unsqueeze(0), top))
        images = Sequences.counted((owner == iota((count, 1))).astype(INT64).sum(1))
        rows = picked(top, best(count - owner, -1, 0)).squeeze(0).narrow(0, 0, images.rows)
        out = concat(rois).take(rows)
        return out if nums else images.tagged(out), images.lengths.astype(INT32)
