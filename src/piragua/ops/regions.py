"""Pooling of an NCHW feature map over boxes, each to a fixed grid of bins.

`boxes_num`, or else the LoD of the boxes, tells which image each box belongs to.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim
from piragua.ir.lod import LoDTensor
from piragua.ir.types import INT64
from piragua.ops.boxes import check_boxes, halves, rounded, sample_boxes
from piragua.ops.ragged import Sequences, given_lengths, longest
from piragua.schema import rules
from piragua.tracing import Tensor, concat, full, iota, ops, prim, zeros_like
from piragua.tracing.samples import Case, case, f32
from piragua.tracing.shapes import same_size


def _cases(channels: int, *variants: dict[str, Any]) -> list[Case]:
    boxes, counts = sample_boxes(4, scale=30) - 5, np.array([1, 3], np.int32)
    grid = {"pooled_height": 2, "pooled_width": 3, "spatial_scale": 0.5}
    return [
        *(case(f32[2, channels, 7, 9], boxes, counts, **grid, **attrs) for attrs in variants),
        case(f32[2, channels, 7, 9], LoDTensor(boxes, [[0, 4, 4]]), None, **grid, **variants[0]),
        case(f32[2, channels, 7, 9], boxes[:0], 0 * counts, **grid, **variants[0]),
    ]


def _images(x: Tensor, boxes: Tensor, boxes_num: Tensor | None, bins: tuple[int, int]) -> Tensor:
    if x.rank != 4 or min(bins) < 1:
        raise InferError(f"expected NCHW and a positive pooled size, got {x.type} and {list(bins)}")
    check_boxes(boxes, "the boxes", 2)
    images = Sequences.given(boxes, boxes_num, "boxes_num")
    same_size(images.count, x.shape[0], "the numbers of images that boxes and x have")
    return images.owners


def _regions(x: Array, boxes: Array, boxes_num: Array | None) -> Iterator[tuple[Array, Array]]:
    images = np.repeat(np.arange(len(x)), given_lengths(boxes, boxes_num, "boxes_num"))
    return ((x[image], box) for image, box in zip(images, np.asarray(boxes), strict=True))


def _reference_rounded(x: Array) -> Any:
    return np.trunc(x + np.copysign(np.float32(0.5), x))


def _reference_weights(start: Any, length: Any, bins: int, ratio: int, size: int) -> Array:
    """[bins, size]: the share that each row or column has in each bin."""
    weights, samples = np.zeros((bins, size)), ratio if ratio > 0 else math.ceil(length / bins)
    for number, sample in np.ndindex(bins, max(samples, 0)):
        at = start + number * (length / bins) + (sample + 0.5) * (length / bins) / samples
        if -1 <= at <= size:
            weights[number] += (1 - abs(np.arange(size) - np.clip(at, 0, size - 1))).clip(0)
    return weights / max(samples, 1)


def _bilinear_taps(start: Tensor, length: Tensor, bins: int, ratio: int, size: Dim) -> list[Tensor]:
    """Along one axis, from [R, 1, 1]: the places and the weights, both [R, bins, taps]."""
    step = length / bins
    samples = full(step.shape, ratio, step.dtype) if ratio > 0 else ops.maximum(ops.ceil(step), 0)
    shape = (bins, ratio if ratio > 0 else longest(samples.astype(INT64)))
    number, sample = (iota(shape, axis).astype(step.dtype) for axis in (0, 1))
    # Paddle's order of operations: whole-numbered boxes put samples exactly on the image's edge.
    at = start + number * step + (sample + 0.5) * step / ops.maximum(samples, 1)
    weight = ops.where((sample < samples) & (at >= -1) & (at <= size), 1 / samples, 0)
    at = ops.where(at > 0, ops.minimum(at, size - 1), 0)
    low, upper = at.astype(INT64), (at - ops.floor(at)) * weight
    return [concat([low, ops.minimum(low + 1, size - 1)], 2), concat([weight - upper, upper], 2)]


@rules("roi_align")
class RoiAlign:
    """Each bin's mean of bilinear samples: `sampling_ratio` per axis, or about one per pixel."""

    samples = _cases(3, {}, {"aligned": True}, {"sampling_ratio": 2})

    def reference(x: Array, boxes: Array, boxes_num: Array | None, **attrs: Any) -> Array:
        bins, out = (attrs["pooled_height"], attrs["pooled_width"]), []
        for image, box in _regions(x, boxes, boxes_num):
            start, end = (box * attrs["spatial_scale"] - 0.5 * attrs["aligned"]).reshape(2, 2)
            length = end - start if attrs["aligned"] else np.maximum(end - start, 1)
            ratios = [attrs["sampling_ratio"]] * 2
            down, across = map(
                _reference_weights, start[::-1], length[::-1], bins, ratios, x.shape[2:]
            )
            out.append(down @ image @ across.T)
        return np.reshape(out, (len(boxes), x.shape[1], *bins))

    def decompose(
        x: Tensor,
        boxes: Tensor,
        boxes_num: Tensor | None,
        *,
        pooled_height: int,
        pooled_width: int,
        spatial_scale: float,
        sampling_ratio: int,
        aligned: bool,
    ) -> Tensor:
        bins = pooled_height, pooled_width
        images = _images(x, boxes, boxes_num, bins)
        start, end = halves(prim.stop_gradient(boxes) * spatial_scale - 0.5 * aligned)
        length = end - start if aligned else ops.maximum(end - start, 1)
        taps = []
        for axis in (0, 1):
            span = (part[:, 1 - axis, None, None] for part in (start, length))
            taps += _bilinear_taps(
                next(span), next(span), bins[axis], sampling_ratio, x.shape[2 + axis]
            )
        return prim.sample_regions(x.moveaxis(1, 3), images, *taps).moveaxis(3, 1)


def _bin_pixels(
    x: Tensor, images: Tensor, bins: tuple[int, int], step: Tensor, start: Tensor, shift: Tensor
) -> tuple[list[Tensor], Tensor]:
    """Image, row and column of each bin's pixels, and which of those are real.

    All are [R, bins down, bins across, rows, columns]. Bin k begins at `k * step + start`, which
    is rounded and then moved by `shift`; each of these is [R, 2], with x before y.
    """
    places, inside = [images[:, None, None, None, None]], []
    for axis, size in enumerate(x.shape[2:]):
        number = prim.iota(bins[axis]).astype(x.dtype)
        width, origin, moved = (part[:, 1 - axis, None] for part in (step, start, shift))
        low, high = number * width + origin, (number + 1) * width + origin
        ends = ops.floor(low) + moved, ops.ceil(high) + moved
        first, end = (ops.where(at > 0, ops.minimum(at, size), 0).astype(INT64) for at in ends)
        pixel = first.unsqueeze(2) + prim.iota(longest(end - first))
        spread = (slice(None), *[(slice(None), None), (None, slice(None))][axis] * 2)
        places.append(ops.minimum(pixel, size - 1)[spread])
        inside.append((pixel < end.unsqueeze(2))[spread])
    real = inside[0] & inside[1]
    return [place.broadcast_to(real.shape) for place in places], real


def _reference_bins(
    image: Array, start: Array, length: Array, bins: tuple[int, int], shift: Any = (0, 0)
) -> Iterator[tuple[int, int, Array]]:
    """Each bin that has pixels, with those pixels."""
    step = length[::-1] / np.array(bins, length.dtype)
    for place in np.ndindex(bins):
        low, high = (np.array(place, step.dtype) + side for side in (0, 1))
        top, left = (np.floor(low * step + start[::-1]) + shift).clip(0).astype(int)
        bottom, right = (np.ceil(high * step + start[::-1]) + shift).clip(0).astype(int)
        if (pixels := image[:, top:bottom, left:right]).size:
            yield place[0], place[1], pixels


@rules("roi_pool")
class RoiPool:
    """The maximum of each bin, whose edges are rounded to whole pixels; 0 if it is empty."""

    samples = _cases(3, {})

    def reference(x: Array, boxes: Array, boxes_num: Array | None, **attrs: Any) -> Array:
        bins = attrs["pooled_height"], attrs["pooled_width"]
        out = np.zeros((len(boxes), x.shape[1], *bins), x.dtype)
        for pooled, (image, box) in zip(out, _regions(x, boxes, boxes_num), strict=True):
            start, end = _reference_rounded(box * attrs["spatial_scale"]).reshape(2, 2)
            length = np.maximum(end - start + 1, 1)
            for i, j, pixels in _reference_bins(image, 0 * start, length, bins, start[::-1]):
                pooled[:, i, j] = pixels.max((1, 2))
        return out

    def decompose(x: Tensor, boxes: Tensor, boxes_num: Tensor | None, **attrs: Any) -> Tensor:
        bins = attrs["pooled_height"], attrs["pooled_width"]
        images = _images(x, boxes, boxes_num, bins)
        start, end = halves(rounded(prim.stop_gradient(boxes) * attrs["spatial_scale"]))
        step = ops.maximum(end - start + 1, 1) / np.array(bins[::-1], float)
        places, real = _bin_pixels(x, images, bins, step, zeros_like(start), start)
        pixels = ops.where(real.unsqueeze(5), prim.gather(x.moveaxis(1, 3), places, 0), -math.inf)
        return ops.where(real.max((3, 4)).unsqueeze(3), pixels.max((3, 4)), 0).moveaxis(3, 1)


@rules("psroi_pool")
class PsroiPool:
    """R-FCN's pooling: the mean of each bin, in channels that belong to that bin alone."""

    samples = _cases(12, {"output_channels": 2})

    def reference(x: Array, boxes: Array, boxes_num: Array | None, **attrs: Any) -> Array:
        bins = attrs["pooled_height"], attrs["pooled_width"]
        out = np.zeros((len(boxes), attrs["output_channels"], *bins), x.dtype)
        for pooled, (image, box) in zip(out, _regions(x, boxes, boxes_num), strict=True):
            start, end = _reference_rounded(box).reshape(2, 2)
            start, end = start * attrs["spatial_scale"], (end + 1) * attrs["spatial_scale"]
            for i, j, pixels in _reference_bins(image, start, np.maximum(end - start, 0.1), bins):
                pooled[:, i, j] = pixels.mean((1, 2)).reshape(pooled.shape)[:, i, j]
        return out

    def decompose(x: Tensor, boxes: Tensor, boxes_num: Tensor | None, **attrs: Any) -> Tensor:
        bins, outputs = (attrs["pooled_height"], attrs["pooled_width"]), attrs["output_channels"]
        images = _images(x, boxes, boxes_num, bins)
        same_size(x.shape[1], outputs * math.prod(bins), "the channels and outputs times bins")
        start, end = halves(rounded(prim.stop_gradient(boxes)))
        start, end = start * attrs["spatial_scale"], (end + 1) * attrs["spatial_scale"]
        step = ops.maximum(end - start, 0.1) / np.array(bins[::-1], float)
        (image, *pixel), real = _bin_pixels(x, images, bins, step, start, zeros_like(start))
        by_bin = x.reshape((x.shape[0], outputs, *bins, *x.shape[2:])).moveaxis(1, 5)
        pixels = prim.gather(by_bin, [image, iota(real.shape, 1), iota(real.shape, 2), *pixel], 0)
        sums = ops.where(real.unsqueeze(5), pixels, 0).sum((3, 4))
        return (sums / ops.maximum(real.astype(x.dtype).sum((3, 4)), 1).unsqueeze(3)).moveaxis(3, 1)
