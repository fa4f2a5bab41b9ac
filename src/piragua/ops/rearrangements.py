"""Ops that move the elements of images between channels, positions and frames."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import equal
from piragua.ops.primitives.movement import pad_axis
from piragua.ops.primitives.windows import window_counts
from piragua.ops.spatial import (
    along,
    check_lengths,
    check_positive,
    check_rank,
    from_channels_last,
    to_channels_last,
)
from piragua.schema import rules
from piragua.tracing import Tensor, concat, full, ops, prim, require
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_size, static


def _quotient(size: Dim, divisor: Dim, name: str) -> Dim:
    check_positive(**{name: divisor})
    require(equal(size % divisor, 0), f"{name} ({divisor}) must divide the size {size}")
    return size // divisor


def _image(x: Tensor, data_format: str = "NCHW") -> Tensor:
    check_rank("x", x, 4)
    return to_channels_last(x, data_format)


@rules("pixel_shuffle")
class PixelShuffle:
    """Turns each run of r * r channels into a block of r by r positions."""

    samples = [
        case(f32[2, 8, 2, 3], upscale_factor=2),
        case(f32[2, 2, 3, 18], upscale_factor=3, data_format="NHWC"),
    ]

    def reference(x: Array, *, upscale_factor: int, data_format: str) -> Array:
        x, r = to_channels_last(x, data_format), upscale_factor
        out = np.empty((len(x), x.shape[1] * r, x.shape[2] * r, x.shape[3] // r**2), x.dtype)
        for row, column in np.ndindex(r, r):
            out[:, row::r, column::r] = x[..., row * r + column :: r * r]
        return from_channels_last(out, data_format)

    def decompose(x: Tensor, *, upscale_factor: int, data_format: str) -> Tensor:
        check_positive(upscale_factor=upscale_factor)
        x = _image(x, data_format)
        channels = _quotient(x.shape[3], upscale_factor**2, "the square of upscale_factor")
        out = prim.depth_to_space(_interleaved(x, channels), (upscale_factor,) * 2)
        return from_channels_last(out, data_format)

    def recover(*, out_grad: Tensor, upscale_factor: int, data_format: str) -> dict[str, Any]:
        return {"x": ops.pixel_unshuffle(out_grad, upscale_factor, data_format)}


@rules("pixel_unshuffle")
class PixelUnshuffle:
    """The inverse of `pixel_shuffle`."""

    samples = [case(f32[2, 3, 4, 6], downscale_factor=2)]

    def reference(x: Array, *, downscale_factor: int, data_format: str) -> Array:
        x, r = to_channels_last(x, data_format), downscale_factor
        blocks = np.stack([x[:, row::r, column::r] for row, column in np.ndindex(r, r)], -1)
        return from_channels_last(
            blocks.reshape(*blocks.shape[:3], x.shape[3] * r * r), data_format
        )

    def decompose(x: Tensor, *, downscale_factor: int, data_format: str) -> Tensor:
        x, r = _image(x, data_format), downscale_factor
        rows, columns = (_quotient(size, r, "downscale_factor") for size in x.shape[1:3])
        blocks = x.reshape((x.shape[0], rows, r, columns, r, x.shape[3]))
        out = blocks.transpose((0, 1, 3, 5, 2, 4))
        return from_channels_last(out.reshape((*out.shape[:3], x.shape[3] * r * r)), data_format)

    def recover(*, out_grad: Tensor, downscale_factor: int, data_format: str) -> dict[str, Any]:
        return {"x": ops.pixel_shuffle(out_grad, downscale_factor, data_format)}


def _interleaved(x: Tensor, groups: Dim) -> Tensor:
    """The last axis, with its groups' first elements first, then their second ones, and so on."""
    grouped = x.reshape((*x.shape[:-1], groups, _quotient(x.shape[-1], groups, "groups")))
    return grouped.moveaxis(-1, -2).reshape(x.shape)


@rules("channel_shuffle")
class ChannelShuffle:
    """Interleaves the groups of channels."""

    samples = [case(f32[2, 6, 2, 3], groups=2), case(f32[2, 2, 3, 6], groups=3, data_format="NHWC")]

    def reference(x: Array, *, groups: int, data_format: str) -> Array:
        x = to_channels_last(x, data_format)
        order = np.arange(x.shape[3]).reshape(groups, -1).T.ravel()
        return from_channels_last(x[..., order], data_format)

    def decompose(x: Tensor, *, groups: int, data_format: str) -> Tensor:
        return from_channels_last(_interleaved(_image(x, data_format), groups), data_format)


@rules("shuffle_channel")
class ShuffleChannel:
    """`channel_shuffle`, for channels first."""

    samples = [case(f32[2, 6, 2, 3], group=3)]

    def reference(x: Array, *, group: int) -> Array:
        return ChannelShuffle.reference(x, groups=group, data_format="NCHW")

    def decompose(x: Tensor, *, group: int) -> Tensor:
        return ops.channel_shuffle(x, group)


_BLOCKS = {"kernel_sizes": (2, 3), "strides": (2, 1), "paddings": (1, 0, 0, 1), "dilations": (2, 1)}


def _padded(sizes: Shape, paddings: Shape) -> Shape:
    """`paddings` is top, left, bottom, right."""
    check_lengths(4, paddings=paddings)
    return tuple(paddings[n] + size + paddings[2 + n] for n, size in enumerate(sizes))


def _block_places(
    sizes: Any, *, kernel_sizes: Any, strides: Any, paddings: Any, dilations: Any
) -> Array:
    """[taps, blocks]: the flat position of each tap, or one past the end for padding."""
    margins, end = [paddings[::2], paddings[1::2]], np.prod(sizes)
    places = np.pad(np.arange(end).reshape(sizes), margins, constant_values=end)
    spans = (np.array(kernel_sizes) - 1) * dilations + 1
    blocks = np.lib.stride_tricks.sliding_window_view(places, tuple(spans))
    blocks = blocks[tuple(slice(None, None, step) for step in (*strides, *dilations))]
    return blocks.reshape(-1, np.prod(kernel_sizes)).T


@rules("unfold")
class Unfold:
    """[N, C * taps, blocks]: each sliding block of an image as a column."""

    samples = [case(f32[2, 3, 5, 4], **_BLOCKS)]

    def reference(x: Array, **attrs: Any) -> Array:
        places = _block_places(x.shape[2:], **attrs)
        flat = np.pad(x.reshape(*x.shape[:2], x.shape[2] * x.shape[3]), [(0, 0), (0, 0), (0, 1)])
        return flat.take(places, 2).reshape(len(x), x.shape[1] * len(places), places.shape[1])

    def decompose(
        x: Tensor, *, kernel_sizes: Shape, strides: Shape, paddings: Shape, dilations: Shape
    ) -> Tensor:
        check_lengths(4, paddings=paddings)
        padded = prim.pad(_image(x), (0, *paddings[:2], 0), (0, *paddings[2:], 0))
        blocks = prim.patches(padded, kernel_sizes, strides, dilations)
        batch, rows, columns, height, width, channels = blocks.shape
        shape = batch, channels * height * width, rows * columns
        return blocks.transpose((0, 5, 3, 4, 1, 2)).reshape(shape)


@rules("fold")
class Fold:
    """The transpose of `unfold`: it sums the blocks into an image of `output_sizes`."""

    samples = [case(f32[2, 12, 6], output_sizes=(5, 4), **_BLOCKS)]

    def reference(x: Array, *, output_sizes: Any, **attrs: Any) -> Array:
        places = _block_places(output_sizes, **attrs)
        shape = len(x), x.shape[1] // len(places)
        flat = np.zeros((*shape, np.prod(output_sizes) + 1), x.dtype)
        key: Any = ..., places
        np.add.at(flat, key, x.reshape(*shape, *places.shape))
        return flat[..., :-1].reshape(*shape, *output_sizes)

    def decompose(
        x: Tensor,
        *,
        output_sizes: Shape,
        kernel_sizes: Shape,
        strides: Shape,
        paddings: Shape,
        dilations: Shape,
    ) -> Tensor:
        check_rank("x", x, 3)
        check_lengths(2, output_sizes=output_sizes)
        sizes = _padded(output_sizes, paddings)
        counts = window_counts(sizes, kernel_sizes, strides, dilations)
        same_size(x.shape[2], counts[0] * counts[1], "the numbers of columns and of blocks")
        channels = _quotient(x.shape[1], kernel_sizes[0] * kernel_sizes[1], "the number of taps")
        blocks = to_channels_last(x.reshape((x.shape[0], channels, *kernel_sizes, *counts)))
        places = [
            along(prim.iota(kernel_sizes[n]) * dilations[n], n, 4)
            + along(prim.iota(counts[n]) * strides[n], 2 + n, 4)
            for n in range(2)
        ]
        places = [place.broadcast_to(blocks.shape[1:-1]) for place in places]
        zeros = full((x.shape[0], *sizes, channels), 0, x.dtype)
        out = prim.scatter(zeros, blocks, places, 1, accumulate=True)
        out = out.narrow(1, paddings[0], output_sizes[0]).narrow(2, paddings[1], output_sizes[1])
        return from_channels_last(out)


def _shifted_channels(channels: int, shift_ratio: float) -> tuple[int, int]:
    one, two = (int(np.float32(channels * n) * np.float32(shift_ratio)) for n in (1, 2))
    require(0 <= one <= two <= channels, f"shift_ratio must be in [0, 0.5], got {shift_ratio}")
    return one, two


@rules("temporal_shift")
class TemporalShift:
    """In clips of `seg_num` frames, takes some channels from the previous and next frames."""

    samples = [
        case(f32[6, 9, 2, 2], seg_num=3),
        case(f32[4, 2, 2, 5], seg_num=2, data_format="NHWC"),
    ]

    def reference(x: Array, *, seg_num: int, shift_ratio: float, data_format: str) -> Array:
        x = to_channels_last(x, data_format)
        one, two = _shifted_channels(x.shape[3], shift_ratio)
        clips = x.reshape(-1, seg_num, *x.shape[1:])
        out = clips.copy()
        out[..., :two] = 0
        out[:, 1:, ..., :one] = clips[:, :-1, ..., :one]
        out[:, :-1, ..., one:two] = clips[:, 1:, ..., one:two]
        return from_channels_last(out.reshape(x.shape), data_format)

    def decompose(x: Tensor, *, seg_num: int, shift_ratio: float, data_format: str) -> Tensor:
        x = _image(x, data_format)
        one, two = _shifted_channels(static(x.shape[3], "the number of channels"), shift_ratio)
        clips = x.reshape((_quotient(x.shape[0], seg_num, "seg_num"), seg_num, *x.shape[1:]))
        padded = pad_axis(clips, 1, 1, 1)
        parts = padded[:, :-2, ..., :one], padded[:, 2:, ..., one:two], clips[..., two:]
        return from_channels_last(concat(parts, -1).reshape(x.shape), data_format)
