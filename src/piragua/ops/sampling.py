"""Ops that read an image at computed, fractional positions."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import equal, total
from piragua.ir.types import INT64
from piragua.ops.primitives.windows import window_counts
from piragua.ops.spatial import (
    along,
    check_choice,
    check_lengths,
    check_positive,
    check_rank,
    from_channels_last,
    to_channels_last,
    widened,
)
from piragua.schema import rules, translates
from piragua.tracing import (
    LegacyOp,
    Outputs,
    Tensor,
    as_tensor,
    full,
    iota,
    ops,
    prim,
    require,
    stack,
)
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_shape, same_size


def _read(x: Tensor, places: Sequence[Tensor]) -> Tensor:
    """x is [*batch, *spatial, C]; a whole-numbered place is [*batch, ...]. Outside is zero."""
    batch_rank, shape = x.rank - 1 - len(places), places[0].shape
    indices, inside = [iota(shape, axis) for axis in range(batch_rank)], as_tensor(True)
    for place, size in zip(places, x.shape[batch_rank:], strict=False):
        fits = (place >= 0) & (place < size)
        indices.append(ops.where(fits, place, 0).astype(INT64))
        inside &= fits
    return ops.where(inside.unsqueeze(-1), prim.gather(x, indices, 0), 0)


def _interpolate(x: Tensor, places: Sequence[Tensor]) -> Tensor:
    floors = list(map(ops.floor, places))
    parts: list[Tensor] = []
    for corner in itertools.product((0, 1), repeat=len(places)):
        weight: Any = 1
        for place, floor, upper in zip(places, floors, corner, strict=True):
            weight *= place - floor if upper else 1 - (place - floor)
        read = _read(x, [floor + upper for floor, upper in zip(floors, corner, strict=True)])
        parts.append(read * weight.unsqueeze(-1))
    return sum(parts[1:], parts[0])


def _interpolate_reference(images: Array, places: Array) -> Any:
    """[N, *spatial, C] at [N, ..., axes], read from a copy with a border of zeros."""
    sizes = np.array(images.shape[1:-1])
    framed = np.pad(images, [(0, 0), *[(1, 2)] * len(sizes), (0, 0)])
    places = np.clip(places, -1, sizes.astype(places.dtype))
    batch, out = along(np.arange(len(images)), 0, places.ndim - 1), 0
    for corner in np.ndindex((2,) * len(sizes)):
        at = np.floor(places) + np.array(corner, places.dtype)
        weight = (1 - abs(places - at)).prod(-1, keepdims=True)
        out += framed[(batch, *np.moveaxis(at.astype(INT64) + 1, -1, 0))] * weight
    return out


def _pixel_position(place: Tensor, size: Dim, padding_mode: str, align_corners: bool) -> Tensor:
    """From [-1, 1] to elements, and back inside the image as `padding_mode` says."""
    span, origin = (size - 1, 0.0) if align_corners else (size, -0.5)
    place = (place + 1) * (as_tensor(span, place.dtype) / 2)
    if padding_mode == "reflection":
        period = ops.maximum(as_tensor(2 * span, place.dtype), 1)
        place = abs(place) - ops.floor(abs(place) / period) * period
        place = ops.minimum(place, period - place)
    place += origin
    return place if padding_mode == "zeros" else ops.minimum(ops.maximum(place, 0), size - 1)


@rules("grid_sample")
class GridSample:
    """Reads x at the positions in `grid`: (x, y) or (x, y, z), from -1 to 1 across the image."""

    _grid = f32[2, 3, 4, 2].between(-1.6, 1.6)
    samples = [
        case(f32[2, 3, 4, 5], _grid),
        case(f32[2, 3, 4, 5], _grid, padding_mode="reflection", align_corners=False),
        case(f32[2, 3, 4, 5], _grid, mode="nearest", padding_mode="border"),
        case(f32[2, 2, 3, 2, 4], f32[2, 2, 1, 3, 3].between(-1.2, 1.2), align_corners=False),
    ]

    def reference(
        x: Array, grid: Array, *, mode: str, padding_mode: str, align_corners: bool
    ) -> Array:
        sizes = np.array(x.shape[2:], grid.dtype)
        span = sizes - align_corners
        places = (grid[..., ::-1] + 1) * (span / 2)
        if padding_mode == "reflection":
            places = span - abs(abs(places) % np.maximum(2 * span, 1) - span)
        places -= 0 if align_corners else 0.5
        places = places if padding_mode == "zeros" else np.clip(places, 0, sizes - 1)
        places = np.rint(places) if mode == "nearest" else places
        out: Array = _interpolate_reference(to_channels_last(x), places)
        return from_channels_last(out)

    def decompose(
        x: Tensor, grid: Tensor, *, mode: str, padding_mode: str, align_corners: bool
    ) -> Tensor:
        check_rank("x", x, 4, 5)
        check_rank("grid", grid, x.rank)
        check_choice("mode", mode, ("bilinear", "nearest"))
        check_choice("padding_mode", padding_mode, ("zeros", "border", "reflection"))
        same_size(grid.shape[-1], x.rank - 2, "the grid's last size and the spatial rank")
        same_size(x.shape[0], grid.shape[0], "the batch sizes of x and grid")
        image = to_channels_last(widened(x))
        places = [
            _pixel_position(
                grid[..., -1 - n].astype(image.dtype), size, padding_mode, align_corners
            )
            for n, size in enumerate(x.shape[2:])
        ]
        if mode == "nearest":
            out = _read(image, list(map(ops.rint, places)))
        else:
            out = _interpolate(image, places)
        return from_channels_last(out.astype(x.dtype))


@translates("grid_sampler")
def _with_outward_ties(op: LegacyOp) -> Outputs:
    """Before 3.0, `nearest` sent ties away from zero. So the grid is moved onto those elements."""
    original = op.build("grid_sample")
    if op.version >= 3_000_000 or op.attrs.get("mode") != "nearest":
        return original
    rule = op.attrs.get("padding_mode", "zeros"), op.attrs.get("align_corners", True)
    centres = []
    for n, size in enumerate(reversed(op["X"].shape[2:])):
        place = _pixel_position(op["Grid"][..., n], size, *rule)
        centres.append((2 * ops.where(place > -0.5, ops.floor(place + 0.5), -1) + 1) / size - 1)
    return op.build(
        "grid_sample", grid=stack(centres, -1), padding_mode="zeros", align_corners=False
    )


@rules("affine_grid")
class AffineGrid:
    """The grid for `grid_sample` that applies one affine map per image."""

    samples = [
        case(f32[2, 2, 3], output_shape=(2, 3, 4, 5)),
        case(f32[2, 3, 4], output_shape=(2, 1, 2, 3, 4), align_corners=False),
    ]

    def reference(theta: Array, *, output_shape: Any, align_corners: bool) -> Any:
        sizes = output_shape[2:]
        axes = (np.linspace(-1, 1, n) * (1 if align_corners else 1 - 1 / n) for n in sizes)
        points = np.stack([*np.meshgrid(*axes, indexing="ij")[::-1], np.ones(sizes)], -1)
        return np.einsum("...j,nij->n...i", points, theta)

    def decompose(theta: Tensor, *, output_shape: Shape, align_corners: bool) -> Tensor:
        if (rank := len(output_shape) - 2) not in (2, 3):
            raise InferError(f"output_shape must have 4 or 5 entries, got {list(output_shape)}")
        same_shape(theta.shape[1:], (rank, rank + 1), "the shapes of theta and of an affine map")
        check_positive(output_shape=output_shape[2:])
        maps = widened(theta).reshape((theta.shape[0], *(1,) * rank, rank, rank + 1))
        out = maps[..., rank]
        for n, size in enumerate(output_shape[2:]):
            places, length = prim.iota(size).astype(maps.dtype), as_tensor(size, maps.dtype)
            places = (
                places / ops.maximum(length - 1, 1) if align_corners else (places + 0.5) / length
            )
            out += maps[..., rank - 1 - n] * along(2 * places - 1, 1 + n, rank + 2)
        return out.astype(theta.dtype)

    def recover(*, output_grad: Tensor, **_: Any) -> dict[str, Any]:
        batch, *_sizes, rank = output_grad.shape
        return {"input": full((batch, rank, rank + 1), 0, output_grad.dtype)}


@rules("deformable_conv")
class DeformableConv:
    """A convolution whose taps are moved by `offset`, as (y, x) pairs, and weighted by `mask`."""

    _geometry = {"strides": (2, 1), "paddings": (1, 0), "dilations": (1, 2), "im2col_step": 1}
    samples = [
        case(
            f32[2, 4, 4, 5],
            f32[2, 16, 3, 3],
            f32[6, 2, 2, 2],
            f32[2, 8, 3, 3],
            **_geometry,
            deformable_groups=2,
            groups=2,
        ),
        case(
            f32[2, 2, 4, 5],
            f32[2, 8, 3, 3],
            f32[3, 2, 2, 2],
            None,
            **_geometry,
            deformable_groups=1,
            groups=1,
        ),
    ]

    def reference(
        x: Array, offset: Array, filter: Array, mask: Array | None, **attrs: Any
    ) -> Array:
        parts, groups = attrs["deformable_groups"], attrs["groups"]
        (batch, channels), window, counts = x.shape[:2], filter.shape[2:], offset.shape[2:]
        images = to_channels_last(x.reshape(batch * parts, channels // parts, *x.shape[2:]))
        corners = np.moveaxis(np.indices(counts), 0, -1) * attrs["strides"] - attrs["paddings"]
        taps = np.moveaxis(np.indices(window), 0, -1).reshape(-1, 1, 1, 2) * attrs["dilations"]
        moves = np.moveaxis(offset.reshape(len(images), len(taps), 2, *counts), 2, -1)
        read = _interpolate_reference(images, moves + (corners + taps).astype(x.dtype))
        read *= 1 if mask is None else mask.reshape(*read.shape[:-1], 1)
        columns = np.moveaxis(read, -1, 1).reshape(batch, groups, filter[0].size, np.prod(counts))
        out: Array = filter.reshape(groups, -1, filter[0].size) @ columns
        return out.reshape(batch, len(filter), *counts)

    def decompose(
        x: Tensor,
        offset: Tensor,
        filter: Tensor,
        mask: Tensor | None,
        *,
        strides: Shape,
        paddings: Shape,
        dilations: Shape,
        deformable_groups: int,
        groups: int,
        im2col_step: int,
    ) -> Tensor:
        check_rank("x", x, 4)
        check_rank("the filter", filter, 4)
        check_lengths(2, paddings=paddings)
        check_positive(deformable_groups=deformable_groups, groups=groups)
        (batch, channels), window, parts = x.shape[:2], filter.shape[2:], deformable_groups
        require(equal(channels % parts, 0), f"deformable_groups must divide {channels} channels")
        padded = tuple(map(total, zip(paddings, x.shape[2:], paddings, strict=True)))
        counts, taps = window_counts(padded, window, strides, dilations), window[0] * window[1]

        def per_tap(name: str, given: Tensor, width: int) -> Tensor:
            wanted = batch, parts * taps * width, *counts
            same_shape(given.shape, wanted, f"the shapes of {name} and of the output's taps")
            split = widened(given).reshape((batch, parts, taps, width, *counts))
            return split.transpose((0, 1, 4, 5, 2, 3))

        moves, places = per_tap("offset", offset, 2), []
        for n in range(2):
            corner = along(prim.iota(counts[n]) * strides[n] - paddings[n], n, 3)
            tap = iota(window, n).reshape((taps,)) * dilations[n]
            places.append(moves[..., n] + (corner + tap).astype(moves.dtype))
        images = widened(x).reshape((batch, parts, channels // parts, *x.shape[2:]))
        read = _interpolate(images.moveaxis(2, -1), places)
        read = read if mask is None else read * per_tap("mask", mask, 1)
        columns = read.moveaxis(1, -2).reshape((batch, counts[0] * counts[1], taps, channels))
        weights = widened(filter).reshape((*filter.shape[:2], 1, taps)).transpose((2, 3, 1, 0))
        out = prim.conv(columns, weights, (1, 1), (1, 1), (0, 0), (0, 0), groups)
        return from_channels_last(out.reshape((batch, *counts, filter.shape[0])).astype(x.dtype))


@translates("deformable_conv_v1")
def _without_mask(op: LegacyOp) -> Outputs:
    return op.build("deformable_conv")
