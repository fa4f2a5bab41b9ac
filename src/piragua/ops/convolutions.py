"""Convolutions and transposed convolutions, in two and three dimensions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.ir import Array, Shape
from piragua.ir.dims import equal, minimum
from piragua.ops.primitives import contractions
from piragua.ops.spatial import (
    Image,
    along,
    check_choice,
    check_lengths,
    check_positive,
    check_rank,
    explicit_padding,
    from_channels_last,
    is_channels_last,
    to_channels_last,
)
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, ops, prim, require
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_size


def _window_first(filter: Image) -> Image:
    return filter.transpose((*range(2, filter.ndim), 1, 0))


def _geometry(
    x: Image,
    filter: Image,
    *,
    strides: Shape,
    paddings: Shape,
    padding_algorithm: str,
    dilations: Shape,
    groups: int,
) -> dict[str, Any]:
    """The attributes of `prim.conv`, for an x with channels last. SAME drops the dilations."""
    check_lengths(x.ndim - 2, strides=strides, dilations=dilations)
    check_positive(strides=strides, dilations=dilations, groups=groups)
    if padding_algorithm == "SAME":
        dilations = (1,) * len(dilations)
    sizes, window = x.shape[1:-1], filter.shape[2:]
    padding = explicit_padding(paddings, padding_algorithm, sizes, window, strides)
    return {"strides": strides, "dilations": dilations, "groups": groups, **padding._asdict()}


@rules("conv2d")
class Conv2d:
    """Cross-correlation with a filter of shape [outputs, channels / groups, *window]."""

    rank = 4
    samples = [
        case(f32[2, 3, 6, 7], f32[4, 3, 3, 3], strides=(2, 1), paddings=(1, 0)),
        case(f32[2, 4, 6, 5], f32[6, 2, 2, 3], paddings=(1, 0, 2, 1), dilations=(2, 1), groups=2),
        case(
            f32[2, 6, 5, 3],
            f32[2, 3, 3, 1],
            strides=(2, 3),
            padding_algorithm="SAME",
            data_format="NHWC",
        ),
    ]

    def reference(x: Array, filter: Array, *, data_format: str, **attrs: Any) -> Array:
        x = to_channels_last(x, data_format)
        geometry = _geometry(x, filter, **attrs)
        out: Array = contractions.Conv.reference(x, _window_first(filter), **geometry)
        return from_channels_last(out, data_format)

    @classmethod
    def decompose(cls, x: Tensor, filter: Tensor, *, data_format: str, **attrs: Any) -> Tensor:
        check_rank("the input", x, cls.rank)
        check_rank("the filter", filter, cls.rank)
        x = to_channels_last(x, data_format)
        out = prim.conv(x, _window_first(filter), **_geometry(x, filter, **attrs))
        return from_channels_last(out, data_format)


@rules("depthwise_conv2d")
class DepthwiseConv2d(Conv2d):
    """`conv2d` with one group per channel."""

    samples = [case(f32[2, 3, 6, 7], f32[6, 1, 3, 3], strides=(2, 2), paddings=(1, 1), groups=3)]


@rules("conv3d")
class Conv3d(Conv2d):
    """`conv2d` for volumes."""

    rank = 5
    samples = [case(f32[2, 2, 3, 4, 5], f32[3, 2, 2, 3, 2], strides=(1, 2, 2), paddings=(1, 1, 0))]


def transposed_geometry(
    x: Image, filter: Image, *, output_padding: Shape, output_size: Shape, **attrs: Any
) -> dict[str, Any]:
    geometry, rank = _geometry(x, filter, **attrs), x.ndim - 2
    after, extra = geometry.pop("after"), output_padding or (0,) * rank
    check_lengths(rank, output_padding=extra, output_size=output_size or extra)
    sizes = []
    for axis, stride in enumerate(geometry["strides"]):
        dilation = geometry["dilations"][axis]
        reach = (x.shape[1 + axis] - 1) * stride + (filter.shape[2 + axis] - 1) * dilation + 1
        least = reach - geometry["before"][axis] - after[axis]
        sizes.append(output_size[axis] if output_size else least + extra[axis])
        choices = stride if output_size else max(stride, dilation)
        message = f"the output size must be in [{least}, {least + choices}), got {sizes[-1]}"
        require(minimum(sizes[-1] - least, least + choices - 1 - sizes[-1]) >= 0, message)
    check_positive(output_size=sizes)
    return {**geometry, "sizes": tuple(sizes)}


@rules("conv2d_transpose")
class Conv2dTranspose:
    """The transpose of `conv2d`. The filter is [channels, outputs / groups, *window]."""

    rank = 4
    samples = [
        case(f32[2, 3, 4, 3], f32[3, 2, 2, 2], strides=(2, 2)),
        case(f32[2, 2, 3, 4], f32[2, 3, 3, 3], strides=(2, 1), output_padding=(1, 0)),
        case(
            f32[2, 3, 4, 4],
            f32[4, 3, 3, 2],
            strides=(3, 2),
            paddings=(1, 2, 0, 1),
            output_size=(9, 8),
            dilations=(2, 1),
            groups=2,
            data_format="NHWC",
        ),
    ]

    def reference(x: Array, filter: Array, *, data_format: str, **attrs: Any) -> Array:
        x, groups = to_channels_last(x, data_format), attrs["groups"]
        geometry = transposed_geometry(x, filter, **attrs)
        counts, window = np.array(x.shape[1:-1]), filter.shape[2:]
        first, sizes = np.array(geometry["before"]), np.array(geometry["sizes"])
        extent = counts * geometry["strides"]
        canvas = np.maximum(extent + np.multiply(window, geometry["dilations"]), first + sizes)
        out = np.zeros((len(x), *canvas, groups * filter.shape[1]), x.dtype)
        rows = x.reshape(-1, groups, x.shape[-1] // groups).swapaxes(0, 1)
        for tap in np.ndindex(window):
            part = rows @ filter[(..., *tap)].reshape(groups, -1, filter.shape[1])
            start = np.multiply(tap, geometry["dilations"])
            places = (slice(None), *map(slice, start, start + extent, geometry["strides"]))
            out[places] += part.swapaxes(0, 1).reshape(*x.shape[:-1], out.shape[-1])
        kept: Array = out[(slice(None), *map(slice, first, first + sizes))]
        return from_channels_last(kept, data_format)

    @classmethod
    def decompose(cls, x: Tensor, filter: Tensor, *, data_format: str, **attrs: Any) -> Tensor:
        check_rank("the input", x, cls.rank)
        check_rank("the filter", filter, cls.rank)
        x = to_channels_last(x, data_format)
        geometry = transposed_geometry(x, filter, **attrs)
        channels = same_size(x.shape[-1], filter.shape[0], "the channels of input and filter")
        require(equal(channels % attrs["groups"], 0), f"groups must divide {channels} channels")
        out = contractions.transposed_conv(x, _window_first(filter), **geometry)
        return from_channels_last(out, data_format)


@rules("depthwise_conv2d_transpose")
class DepthwiseConv2dTranspose(Conv2dTranspose):
    """`conv2d_transpose` with one group per channel."""

    samples = [case(f32[2, 3, 3, 4], f32[3, 1, 4, 4], strides=(2, 2), paddings=(1, 1), groups=3)]


@rules("conv3d_transpose")
class Conv3dTranspose(Conv2dTranspose):
    """`conv2d_transpose` for volumes."""

    rank = 5
    samples = [case(f32[2, 2, 2, 3, 2], f32[2, 3, 2, 3, 2], strides=(2, 1, 2), paddings=(0, 1, 0))]


@translates("conv2d", "depthwise_conv2d", "conv3d")
def _fused(op: LegacyOp) -> Outputs:
    """Paddle 2.6 and 3 drop the Bias that old oneDNN passes left here, so this does too."""
    x = op["Input"]
    if op.attrs.get("fuse_relu_before_depthwise_conv"):
        x = ops.relu(x)
    return _activated(op, op.build(op.type, input=x)["Output"])


@translates("conv2d_transpose", "depthwise_conv2d_transpose")
def _fused_transpose(op: LegacyOp) -> Outputs:
    out = op.build(op.type)["Output"]
    if (bias := op.get("Bias")) is not None:
        out += along(bias, -1 if is_channels_last(op.attrs.get("data_format", "NCHW")) else 1, 4)
    return _activated(op, out)


def _activated(op: LegacyOp, out: Tensor) -> Outputs:
    """Only oneDNN's kernels read the attributes of a fusion."""
    if not op.attrs.get("use_mkldnn"):
        return {"Output": out}
    check_choice("fuse_residual_connection", op.attrs.get("fuse_residual_connection", 0), [False])
    alpha, beta = op.attrs.get("fuse_alpha", 0), op.attrs.get("fuse_beta", 0)
    activations: dict[str, Callable[[], Tensor]] = {
        "": lambda: out,
        "relu": lambda: ops.relu(out),
        "relu6": lambda: ops.relu6(out),
        "leaky_relu": lambda: ops.leaky_relu(out, alpha),
        "sigmoid": lambda: ops.sigmoid(out),
        "swish": lambda: ops.swish(out),
        "hard_swish": lambda: ops.hardswish(out),
        "hard_sigmoid": lambda: ops.hardsigmoid(out, alpha, beta),
    }
    check_choice("fuse_activation", name := op.attrs.get("fuse_activation", ""), activations)
    return {"Output": activations[name]()}
