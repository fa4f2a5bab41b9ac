"""Grids of default boxes, [H, W, boxes per cell, 4], with their variances in the same shape."""

from __future__ import annotations

import math
from itertools import product
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, from_dims, iota, ops
from piragua.tracing.samples import case, f32

Floats = tuple[float, ...]
_VARIANCES = (0.1, 0.1, 0.2, 0.2)


def _extent(x: Tensor) -> Tensor:
    """Width, height, width, height: a factor for each corner."""
    if x.rank != 4:
        raise InferError(f"the feature map and the image must be NCHW, got {x.type}")
    return from_dims([x.shape[3], x.shape[2]] * 2).astype(x.dtype)


def _cells(x: Tensor) -> Tensor:
    """[H, W, 1, 4]: column, row, column, row."""
    shape = (*x.shape[2:], 1, *_extent(x).shape)
    return ops.where(np.array([True, False] * 2), iota(shape, 1), iota(shape, 0)).astype(x.dtype)


def _steps(x: Tensor, image: Tensor, step_w: float, step_h: float) -> Tensor:
    if step_w and step_h:
        return as_tensor(np.array([step_w, step_h] * 2), x.dtype)
    return _extent(image).astype(x.dtype) / _extent(x)


def _around(sizes: list[tuple[float, float]]) -> Array:
    """The corners of boxes of these widths and heights around the origin."""
    if not sizes:
        raise InferError("there must be at least one size and one aspect ratio")
    return np.array([(-w / 2, -h / 2, w / 2, h / 2) for w, h in sizes])


def _with_variances(boxes: Tensor, variances: Floats) -> tuple[Tensor, Tensor]:
    if len(variances) != 4:
        raise InferError(f"there must be 4 variances, got {list(variances)}")
    return boxes, as_tensor(np.array(variances), boxes.dtype).broadcast_to(boxes.shape)


def _clipped(boxes: Tensor, clip: bool) -> Tensor:
    return ops.minimum(ops.maximum(boxes, 0), 1) if clip else boxes


def _stretched(size: float, ratio: float) -> tuple[float, float]:
    if ratio <= 0:
        raise InferError(f"an aspect ratio must be positive, got {ratio}")
    return size * math.sqrt(ratio), size / math.sqrt(ratio)


def _reference_grid(x: Array, steps: Any, offset: float, corners: Any) -> Any:
    rows, columns = np.indices(x.shape[2:])
    centres = (np.stack([columns, rows], -1) + offset) * steps
    return np.tile(centres, 2)[:, :, None] + corners


def _reference_steps(x: Array, image: Array, attrs: dict[str, Any]) -> Any:
    given = attrs["step_w"], attrs["step_h"]
    return given if all(given) else np.divide(image.shape[:1:-1], x.shape[:1:-1])


def _prior_sizes(
    min_sizes: Floats, max_sizes: Floats, aspect_ratios: Floats, flip: bool, **attrs: Any
) -> list[tuple[float, float]]:
    if max_sizes and len(max_sizes) != len(min_sizes):
        raise InferError(f"{len(min_sizes)} min_sizes need as many max_sizes, got {max_sizes}")
    ratios = [1.0]
    for ratio in aspect_ratios:
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if flip and ratio else [ratio]
    sizes = []
    for number, size in enumerate(min_sizes):
        square, *oblong = (_stretched(size, ratio) for ratio in ratios)
        large = [_stretched(math.sqrt(size * max_sizes[number]), 1)] if max_sizes else []
        is_large_second = attrs["min_max_aspect_ratios_order"]
        sizes += [square, *(large + oblong if is_large_second else oblong + large)]
    return sizes


@rules("prior_box")
class PriorBox:
    """SSD's boxes for each cell of the feature map, as fractions of the image."""

    samples = [
        case(
            *(f32[1, 2, 3, 4], f32[1, 3, 30, 50]),
            min_sizes=(8.0, 12.0),
            max_sizes=(10.0, 20.0),
            aspect_ratios=(2.0, 1.0, 3.0),
            variances=_VARIANCES,
            **attrs,
        )
        for attrs in (
            {},
            {"flip": False, "clip": False, "min_max_aspect_ratios_order": True},
            {"step_w": 9.0, "step_h": 11.0, "offset": 0.25},
        )
    ]

    def reference(input: Array, image: Array, **attrs: Any) -> tuple[Array, Array]:
        steps, corners = _reference_steps(input, image, attrs), _around(_prior_sizes(**attrs))
        boxes = _reference_grid(input, steps, attrs["offset"], corners) / (image.shape[:1:-1] * 2)
        boxes = boxes.clip(0, 1) if attrs["clip"] else boxes
        return boxes, np.broadcast_to(attrs["variances"], boxes.shape)

    def decompose(input: Tensor, image: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        steps = _steps(input, image, attrs["step_w"], attrs["step_h"])
        boxes = (_cells(input) + attrs["offset"]) * steps + _around(_prior_sizes(**attrs))
        boxes /= _extent(image).astype(input.dtype)
        return _with_variances(_clipped(boxes, attrs["clip"]), attrs["variances"])


def _dense_boxes(fixed_sizes: Floats, fixed_ratios: Floats, densities: Any, **_: Any) -> Any:
    """Per box of a cell: its corners, its density, and its place in the cell's own grid."""
    if len(fixed_sizes) != len(densities) or min(densities, default=0) < 1:
        raise InferError(f"each of the fixed_sizes needs a positive density, got {densities}")
    if len(fixed_ratios) * sum(density**2 for density in densities) > 10_000:
        raise InferError(f"a cell can have at most 10000 boxes, got the densities {densities}")
    boxes = [
        (_stretched(size, ratio), [density], [column + 0.5, row + 0.5] * 2)
        for size, density in zip(fixed_sizes, densities, strict=True)
        for ratio, row, column in product(fixed_ratios, range(density), range(density))
    ]
    corners = _around([box[0] for box in boxes])
    return corners, np.array([box[1] for box in boxes], float), np.array([box[2] for box in boxes])


@rules("density_prior_box")
class DensityPriorBox:
    """Boxes of fixed sizes, each repeated on a `density` x `density` grid inside every cell."""

    samples = [
        case(
            *(f32[1, 2, 3, 4], f32[1, 3, 30, 50]),
            variances=_VARIANCES,
            fixed_sizes=(8.0, 20.0),
            fixed_ratios=(1.0, 2.0),
            densities=(3, 1),
            **attrs,
        )
        for attrs in ({}, {"clip": False, "flatten_to_2d": True, "step_w": 9.0, "step_h": 12.0})
    ]

    def reference(input: Array, image: Array, **attrs: Any) -> tuple[Array, Array]:
        steps = _reference_steps(input, image, attrs)
        (corners, density, place), cell = _dense_boxes(**attrs), sum(steps) // 2
        corners += place * (cell // density) - cell / 2
        boxes = _reference_grid(input, steps, attrs["offset"], corners) / (image.shape[:1:-1] * 2)
        boxes = boxes.clip([0, 0, -np.inf, -np.inf], [np.inf, np.inf, 1, 1])
        boxes = boxes.clip(0, 1) if attrs["clip"] else boxes
        boxes = boxes.reshape(-1, 4) if attrs["flatten_to_2d"] else boxes
        return boxes, np.broadcast_to(attrs["variances"], boxes.shape)

    def decompose(input: Tensor, image: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        steps = _steps(input, image, attrs["step_w"], attrs["step_h"])
        (corners, density, place), cell = _dense_boxes(**attrs), (steps[0] + steps[1]) // 2
        centres = (_cells(input) + attrs["offset"]) * steps + (cell // density * place - cell / 2)
        boxes = (centres + corners) / _extent(image).astype(input.dtype)
        is_low = np.array([True, True, False, False])
        boxes = ops.where(is_low, ops.maximum(boxes, 0), ops.minimum(boxes, 1))
        boxes = _clipped(boxes, attrs["clip"])
        boxes = boxes.reshape((-1, 4)) if attrs["flatten_to_2d"] else boxes
        return _with_variances(boxes, attrs["variances"])


def _anchor_corners(anchor_sizes: Floats, aspect_ratios: Floats, stride: Floats, **_: Any) -> Array:
    if len(stride) != 2 or min(stride + aspect_ratios) <= 0:
        found = f"{list(stride)} and {list(aspect_ratios)}"
        raise InferError(f"two strides and the aspect ratios must be positive, got {found}")
    sizes = []
    for ratio, size in product(aspect_ratios, anchor_sizes):
        width = math.floor(math.sqrt(stride[0] * stride[1] / ratio) + 0.5)
        height = math.floor(width * ratio + 0.5)
        sizes.append((size / stride[0] * width - 1, size / stride[1] * height - 1))
    return _around(sizes)


@rules("anchor_generator")
class AnchorGenerator:
    """Faster R-CNN's anchors for each cell of the feature map, in pixels."""

    samples = [
        case(
            f32[1, 2, 3, 4],
            anchor_sizes=(32.0, 64.0),
            aspect_ratios=(0.5, 1.0, 2.0),
            variances=_VARIANCES,
            stride=(16.0, 12.0),
        )
    ]

    def reference(input: Array, **attrs: Any) -> tuple[Array, Array]:
        offset = attrs["offset"]
        boxes = _reference_grid(input, attrs["stride"], offset, _anchor_corners(**attrs) - offset)
        return boxes, np.broadcast_to(attrs["variances"], boxes.shape)

    def decompose(input: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        corners, stride = _anchor_corners(**attrs), np.array(attrs["stride"] * 2)
        boxes = _cells(input) * stride + (corners + attrs["offset"] * (stride - 1))
        return _with_variances(boxes, attrs["variances"])
