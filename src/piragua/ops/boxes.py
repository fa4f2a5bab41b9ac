"""Arithmetic on boxes, whose last axis is (x1, y1, x2, y2).

`extra` is 1 where a box includes its last pixel, and else 0.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.lod import lengths_of
from piragua.ops.ragged import Sequences
from piragua.schema import rule, rules
from piragua.tracing import Tensor, as_tensor, concat, from_dims, iota, ops, stack
from piragua.tracing.samples import case, f32, i32
from piragua.tracing.shapes import same_shape, same_size


def sample_boxes(*shape: int, scale: float = 1, seed: int = 0) -> Array:
    """Boxes within [0, scale], many of which overlap."""
    low, size = np.random.default_rng(seed).uniform(0.05, 0.5, (2, *shape, 2)) * scale
    return np.concatenate([low, low + size], -1).astype(np.float32)


def check_boxes(x: Tensor, name: str, *ranks: int) -> None:
    if x.rank not in ranks:
        raise InferError(f"{name} must have rank {' or '.join(map(str, ranks))}, got {x.type}")
    same_size(x.shape[-1], 4, f"the last axis of {name} and a box's 4 coordinates")


def halves(x: Tensor) -> tuple[Tensor, Tensor]:
    return x.narrow(-1, 0, 2), x.narrow(-1, 2, 2)


def rounded(x: Tensor) -> Tensor:
    """As C's `round`: halves go away from zero."""
    return ops.where(x < 0, -ops.floor(0.5 - x), ops.floor(x + 0.5))


def decoded(priors: Tensor, deltas: Tensor, extra: int) -> Tensor:
    """Boxes from shifts of the priors' centres and logarithms of factors for their sizes."""
    (low, high), (shift, growth) = halves(priors), halves(deltas)
    size = high - low + extra
    centre, half = shift * size + (low + size * 0.5), ops.exp(growth) * size * 0.5
    return concat([centre - half, centre + half - extra], -1)


def reference_decoded(priors: Array, deltas: Array, extra: int) -> Array:
    size = priors[..., 2:] - priors[..., :2] + extra
    centre = priors[..., :2] + size / 2 + deltas[..., :2] * size
    size = size * np.exp(deltas[..., 2:])
    return np.concatenate([centre - size / 2, centre + size / 2 - extra], -1)


def clipped(boxes: Tensor, heights_and_widths: Tensor) -> Tensor:
    """Each coordinate from 0 to its limit; the limits broadcast as [..., 2]."""
    limits = heights_and_widths.take(as_tensor(np.array([1, 0, 1, 0])), -1)
    return ops.maximum(ops.minimum(boxes, limits), 0)


@rules("box_coder")
class BoxCoder:
    """Encodes [N, 4] targets against [M, 4] priors as [N, M, 4], or decodes such offsets.

    With `axis` 1, decoding takes a prior for each of the N rows instead.
    """

    samples = [
        case(sample_boxes(3), f32[3, 4].between(0.1, 1), sample_boxes(5, seed=1)),
        case(sample_boxes(3, scale=9), None, sample_boxes(2, scale=20), box_normalized=False),
        case(
            sample_boxes(3), f32[3, 4].between(0.1, 1), f32[2, 3, 4], code_type="decode_center_size"
        ),
        case(
            *(sample_boxes(2, scale=9), None, f32[2, 3, 4]),
            code_type="decode_center_size",
            box_normalized=False,
            axis=1,
            variance=(0.1, 0.1, 0.2, 0.2),
        ),
    ]

    def reference(priors: Array, variances: Array | None, targets: Array, **attrs: Any) -> Any:
        extra = int(not attrs["box_normalized"])
        scale = np.array([attrs["variance"] or (1,) * 4]) if variances is None else variances
        if attrs["code_type"] == "decode_center_size":
            priors, scale = (np.expand_dims(x, attrs["axis"]) for x in (priors, scale))
            return reference_decoded(priors, targets * scale, extra)
        size, targets = priors[:, 2:] - priors[:, :2] + extra, targets[:, None]
        shift = ((targets[..., :2] + targets[..., 2:]) / 2 - priors[:, :2] - size / 2) / size
        growth = np.log(abs((targets[..., 2:] - targets[..., :2] + extra) / size))
        return np.concatenate([shift, growth], -1) / scale

    def decompose(
        prior_box: Tensor,
        prior_box_var: Tensor | None,
        target_box: Tensor,
        *,
        code_type: str,
        box_normalized: bool,
        axis: int,
        variance: tuple[float, ...],
    ) -> Tensor:
        check_boxes(prior_box, "prior_box", 2)
        if len(variance) not in (0, 4) or axis not in (0, 1):
            raise InferError(f"expected 0 or 4 variances and axis 0 or 1, got {variance}, {axis}")
        scale = as_tensor(np.array([variance or (1.0,) * 4]), prior_box.dtype)
        if prior_box_var is not None:
            same_shape(prior_box.shape, prior_box_var.shape, "the priors and their variances")
            scale = prior_box_var
        extra = int(not box_normalized)
        if code_type == "decode_center_size":
            check_boxes(target_box, "target_box", 3)
            same_size(target_box.shape[1 - axis], prior_box.shape[0], "the targets and the priors")
            return decoded(prior_box.unsqueeze(axis), target_box * scale.unsqueeze(axis), extra)
        if code_type != "encode_center_size":
            known = "encode_center_size or decode_center_size"
            raise InferError(f"code_type must be {known}, got {code_type!r}")
        check_boxes(target_box, "target_box", 2)
        (low, high), (start, end) = halves(prior_box), halves(target_box.unsqueeze(1))
        size = high - low + extra
        shift = ((start + end) * 0.5 - (low + size * 0.5)) / size
        return concat([shift, ops.log(abs((end - start + extra) / size))], -1) / scale


@rules("box_clip")
class BoxClip:
    """Each sequence of boxes, inside its image before scaling; im_info: height, width, scale."""

    samples = [
        case(
            f32[5, 2, 4].between(-9, 40).with_lod([0, 2, 5]),
            np.array([[30, 41, 2], [25, 20, 0.8]], np.float32),
        )
    ]

    def reference(input: Array, im_info: Array) -> Any:
        limits = np.floor(im_info[:, [1, 0, 1, 0]] / im_info[:, 2:] + 0.5) - 1
        limits = np.repeat(limits, lengths_of(input)[-1], 0)
        return np.minimum(input, limits if input.ndim == 2 else limits[:, None]).clip(0)

    def decompose(input: Tensor, im_info: Tensor) -> Tensor:
        check_boxes(input, "the input", 2, 3)
        images = Sequences.of(input)
        same_shape(im_info.shape, (images.count, 3), "im_info and [images, 3]")
        limits = (rounded(im_info[:, :2] / im_info[:, 2:]) - 1).take(images.owners)
        return clipped(input, limits if input.rank == 2 else limits.unsqueeze(1))


@rules("iou_similarity")
class IouSimilarity:
    """Intersection over union of each box of x with each of y."""

    samples = [
        case(
            sample_boxes(5, scale=scale),
            sample_boxes(3, scale=scale, seed=1),
            box_normalized=scale == 1,
        )
        for scale in (1, 30)
    ]

    def reference(x: Array, y: Array, *, box_normalized: bool) -> Any:
        extra, x = int(not box_normalized), x[:, None]
        sides = np.minimum(x[..., 2:], y[:, 2:]) - np.maximum(x[..., :2], y[:, :2]) + extra
        common = sides.clip(0).prod(-1)
        areas = [(boxes[..., 2:] - boxes[..., :2] + extra).prod(-1) for boxes in (x, y)]
        return common / (areas[0] + areas[1] - common + 1e-10)

    def decompose(x: Tensor, y: Tensor, *, box_normalized: bool) -> Tensor:
        check_boxes(x, "x", 2)
        check_boxes(y, "y", 2)
        extra, (low, high), (start, end) = int(not box_normalized), halves(x[:, None]), halves(y)
        common = ops.maximum(ops.minimum(high, end) - ops.maximum(low, start) + extra, 0).prod(-1)
        both = (high - low + extra).prod(-1) + (end - start + extra).prod(-1)
        return common / (both - common + 1e-10)


@rules("yolo_box")
class YoloBox:
    """Boxes, [N, A * H * W, 4], and class scores from a YOLOv3 head; zeros below `conf_thresh`."""

    samples = [
        case(
            *(f32[2, channels, 3, 4], i32[2, 2].between(60, 200)),
            anchors=(10, 13, 46, 30),
            class_num=3,
            conf_thresh=0.3,
            **attrs,
        )
        for channels, attrs in (
            (16, {}),
            (
                18,
                {"iou_aware": True, "iou_aware_factor": 0.4, "clip_bbox": False, "scale_x_y": 1.2},
            ),
        )
    ]

    def reference(x: Array, img_size: Array, *, anchors: Any, **attrs: Any) -> tuple[Any, Any]:
        (batch, _, height, width), count = x.shape, len(anchors) // 2
        head = x[:, count * attrs["iou_aware"] :].reshape(batch, count, -1, height, width)
        head, scale = np.moveaxis(head, 2, -1), attrs["scale_x_y"]
        logistic = rule("sigmoid", "reference")
        confidence = logistic(head[..., 4:5])
        if attrs["iou_aware"]:
            share = attrs["iou_aware_factor"]
            confidence = confidence ** (1 - share) * logistic(x[:, :count, ..., None]) ** share
        image = img_size[:, None, None, None, ::-1]
        cells = np.moveaxis(np.indices((height, width))[::-1], 0, -1)
        centre = (cells + logistic(head[..., :2]) * scale - (scale - 1) / 2) / (width, height)
        size = np.exp(head[..., 2:4]) * np.reshape(anchors, (count, 1, 1, 2))
        size = size / (width, height) / attrs["downsample_ratio"]
        low, high = (centre - size / 2) * image, (centre + size / 2) * image
        if attrs["clip_bbox"]:
            low, high = np.maximum(low, 0), np.minimum(high, image - 1)
        results = np.concatenate([low, high], -1), confidence * logistic(head[..., 5:])
        boxes, scores = (np.where(confidence < attrs["conf_thresh"], 0, y) for y in results)
        return boxes.reshape(batch, -1, 4), scores.reshape(batch, -1, attrs["class_num"])

    def decompose(
        x: Tensor,
        img_size: Tensor,
        *,
        anchors: tuple[int, ...],
        class_num: int,
        conf_thresh: float,
        downsample_ratio: int,
        clip_bbox: bool,
        scale_x_y: float,
        iou_aware: bool,
        iou_aware_factor: float,
    ) -> tuple[Tensor, Tensor]:
        if x.rank != 4 or not anchors or len(anchors) % 2:
            raise InferError(f"expected NCHW and pairs of anchor sizes, got {x.type} and {anchors}")
        (batch, channels, height, width), count = x.shape, len(anchors) // 2
        same_size(channels, count * (5 + class_num + iou_aware), "the channels and their need")
        same_shape(img_size.shape, (batch, 2), "img_size and [N, 2]")
        head = x.narrow(1, count * iou_aware, count * (5 + class_num))
        head = head.reshape((batch, count, 5 + class_num, height, width)).moveaxis(2, 4)
        confidence = ops.sigmoid(head.narrow(4, 4, 1))
        if iou_aware:
            iou = ops.sigmoid(x.narrow(1, 0, count).unsqueeze(4))
            confidence = confidence ** (1 - iou_aware_factor) * iou**iou_aware_factor
        image = img_size[:, None, None, None, ::-1].astype(x.dtype)
        cell_size = image / from_dims([width, height]).astype(x.dtype)
        cells = stack([iota((height, width), 1), iota((height, width), 0)], 2).astype(x.dtype)
        shift, growth = halves(head)
        centre = (cells + ops.sigmoid(shift) * scale_x_y - (scale_x_y - 1) / 2) * cell_size
        half_anchors = np.reshape(anchors, (count, 1, 1, 2)) / (2 * downsample_ratio)
        half = ops.exp(growth) * half_anchors * cell_size
        low, high = centre - half, centre + half
        if clip_bbox:
            low, high = ops.maximum(low, 0), ops.minimum(high, image - 1)

        def listed(y: Tensor) -> Tensor:
            kept = ops.where(confidence < conf_thresh, 0, y)
            return kept.reshape((batch, count * height * width, y.shape[4]))

        scores = confidence * ops.sigmoid(head.narrow(4, 5, class_num))
        return listed(concat([low, high], 4)), listed(scores)
