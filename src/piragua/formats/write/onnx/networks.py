"""Native forms of the layers of networks. Each declines what only the decomposition gets right."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir import Shape
from piragua.ir.dims import proven, symbols_in
from piragua.ir.types import FLOAT16, FLOAT32, is_float
from piragua.ops import convolutions, normalization, resizes
from piragua.ops.pooling import Cells, Sliding, pooling_windows
from piragua.ops.spatial import explicit_padding, is_channels_last, to_channels_last
from piragua.tracing import Tensor, full, iota
from piragua.tracing.shapes import normalize_axes

# ONNX Runtime has most layers in these types only.
_USUAL = (FLOAT16, FLOAT32)


def _image_form(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Like `form`, for a function that takes its first tensor with channels first."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @form(*names)
        def rule(graph: Graph, x: Tensor, *others: Any, data_format: str, **attrs: Any) -> Any:
            if x.dtype not in _USUAL:
                return NotImplemented
            if not is_channels_last(data_format):
                return function(graph, x, *others, **attrs)
            out = function(graph, x.moveaxis(-1, 1), *others, **attrs)
            perm = (0, *range(2, x.rank), 1)
            return out if out is NotImplemented else graph.Transpose(out, perm=perm)

        return function

    return register


@_image_form("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose")
def conv_transpose(graph: Graph, x: Tensor, filter: Tensor, **attrs: Any) -> Any:
    geometry = convolutions.transposed_geometry(to_channels_last(x), filter, **attrs)
    strides, dilations, before = (geometry[key] for key in ("strides", "dilations", "before"))
    excess = [
        (x.shape[2 + n] - 1) * strides[n]
        + (filter.shape[2 + n] - 1) * dilations[n]
        + 1
        - before[n]
        - size
        for n, size in enumerate(geometry["sizes"])
    ]
    if not all(isinstance(n, int) and -n < step for n, step in zip(excess, strides, strict=True)):
        return NotImplemented
    return graph.ConvTranspose(
        x,
        filter,
        strides=strides,
        dilations=dilations,
        group=geometry["groups"],
        pads=(*before, *(max(n, 0) for n in excess)),
        output_padding=tuple(max(-n, 0) for n in excess),
    )


@_image_form("pool2d", "pool3d")
def pool(graph: Graph, x: Tensor, *, pooling_type: str, exclusive: bool, **attrs: Any) -> Any:
    kind = "MaxPool" if pooling_type == "max" else "AveragePool"
    found = pooling_windows(x.shape[2:], **attrs)
    if all(isinstance(w, Cells) and w.count == 1 for w in found):
        return graph.node(f"Global{kind}", x)
    if any(isinstance(w, Cells) and w.count != 1 for w in found):
        return _cell_means(x, found) if pooling_type == "avg" else NotImplemented
    windows = [w if isinstance(w, Sliding) else Sliding(w.size, w.size, w.size) for w in found]
    taps, strides = tuple(w.taps for w in windows), tuple(w.stride for w in windows)
    node = partial(graph.node, kind, x, kernel_shape=taps, strides=strides)
    before, after = tuple(w.before for w in windows), tuple(map(_padding_reached, windows))
    if symbols_in(before + after):
        is_same = (before, after) == explicit_padding((), "SAME", x.shape[2:], taps, strides)
        ignores_padding = pooling_type == "max" or exclusive
        return node(auto_pad="SAME_UPPER") if is_same and ignores_padding else NotImplemented
    if not all(
        proven(a < w.taps) and proven(w.before < w.taps)
        for a, w in zip(after, windows, strict=True)
    ):
        return NotImplemented
    counting = {}
    if pooling_type == "avg" and not exclusive:
        # Paddle counts no more padding at the end than there is in front.
        if not all(proven(a <= b) for a, b in zip(after, before, strict=True)):
            return NotImplemented
        counting = {"count_include_pad": 1}
    return node(pads=before + after, **counting)


def _cell_means(x: Tensor, cells: Sequence[Sliding | Cells]) -> Tensor:
    """Adaptive pooling as a matrix product per axis, which serves every input size."""
    for axis, along in reversed(list(enumerate(cells, 2))):
        start, end = along.bounds(iota((along.count,)))
        places = iota((along.size, 1))
        weights = ((start <= places) & (places < end)).astype(x.dtype) / (end - start).astype(
            x.dtype
        )
        x = (x.moveaxis(axis, -1) @ weights).moveaxis(-1, axis)
    return x


def _padding_reached(windows: Sliding) -> Any:
    reached = windows.bounds(windows.count - 1)[1] - windows.size
    return max(reached, 0) if isinstance(reached, int) else windows.after


def _resize(
    mode: str,
    graph: Graph,
    x: Tensor,
    *sizing: Any,
    interp_method: str,
    align_corners: bool,
    align_mode: int,
    **attrs: Any,
) -> Any:
    axes = resizes.resized_axes(x.shape[2:], *sizing, **attrs)
    centred = mode == "cubic" or (mode == "linear" and align_mode == 0)
    mapping = "align_corners" if align_corners else "half_pixel" if centred else "asymmetric"
    resize = partial(graph.Resize, x, None, mode=mode, coordinate_transformation_mode=mapping)
    factors = [resizes.whole_factor(axis, align_corners) for axis in axes]
    if None not in factors:
        return resize(np.array([1, 1, *factors], FLOAT32), nearest_mode="floor")
    if mode == "nearest":
        return NotImplemented  # ONNX divides where Paddle multiplies, so ties would round apart.
    if align_corners or all(axis.scale is None for axis in axes):
        return resize(None, [*x.shape[:2], *(axis.new_size for axis in axes)])
    if sizing[0] is None and all(isinstance(axis.scale, float) for axis in axes):
        return resize(np.array([1, 1, *(axis.scale for axis in axes)], FLOAT32))
    return NotImplemented


_image_form("nearest_interp")(partial(_resize, "nearest"))
_image_form("linear_interp", "bilinear_interp", "trilinear_interp")(partial(_resize, "linear"))
_image_form("bicubic_interp")(partial(_resize, "cubic"))


def _affine(x: Tensor, shape: Shape, scale: Tensor | None, bias: Tensor | None) -> list[Tensor]:
    return [
        full(shape, default, x.dtype) if given is None else given.reshape(shape).astype(x.dtype)
        for given, default in ((scale, 1), (bias, 0))
    ]


@form("batch_norm", "sync_batch_norm")
def batch_norm(
    graph: Graph,
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    *,
    momentum: float,
    epsilon: float,
    data_format: str,
    **mode: bool,
) -> Any:
    if normalization.is_training(**mode) or is_channels_last(data_format) or x.dtype not in _USUAL:
        return NotImplemented
    shape = x.shape[1:2]
    parameters = (
        *_affine(x, shape, scale, bias),
        *(t.astype(x.dtype).reshape(shape) for t in (mean, variance)),
    )
    out = graph.BatchNormalization(x, *parameters, epsilon=epsilon)
    return out, mean, variance, mean, (variance + epsilon) ** -0.5


@form("layer_norm")
def layer_norm(graph: Graph, x: Tensor, *affine: Any, epsilon: float, begin_norm_axis: int) -> Any:
    if x.dtype not in _USUAL:
        return NotImplemented
    parameters = _affine(x, x.shape[begin_norm_axis:], *affine)
    return graph.LayerNormalization(x, *parameters, axis=begin_norm_axis, epsilon=epsilon)


@form("instance_norm")
def instance_norm(graph: Graph, x: Tensor, *affine: Any, epsilon: float) -> Any:
    if x.dtype not in _USUAL or x.rank < 3:
        return NotImplemented
    return graph.InstanceNormalization(x, *_affine(x, x.shape[1:2], *affine), epsilon=epsilon)


@form("softmax")
def softmax(graph: Graph, x: Tensor, *, axis: int) -> Any:
    return graph.Softmax(x, axis=axis) if x.rank else NotImplemented


@form("log_softmax")
def log_softmax(graph: Graph, x: Tensor, *, axis: int) -> Any:
    return graph.LogSoftmax(x, axis=axis) if x.rank else NotImplemented


@form("mean")
def mean(graph: Graph, x: Tensor, *, axis: tuple[int, ...], keepdim: bool) -> Any:
    if not x.rank or not is_float(x.dtype):
        return NotImplemented
    return graph.reduce("ReduceMean", x, normalize_axes(axis or None, x.rank), keepdim)


@form("matmul")
def matmul(graph: Graph, x: Tensor, y: Tensor, *, transpose_x: bool, transpose_y: bool) -> Any:
    pairs = (x, transpose_x), (y, transpose_y)
    return graph.MatMul(*(t.moveaxis(-1, -2) if swap and t.rank > 1 else t for t, swap in pairs))


@_image_form("prelu")
def prelu(graph: Graph, x: Tensor, alpha: Tensor, *, mode: str) -> Any:
    if mode == "element":
        return NotImplemented
    return graph.PRelu(x, alpha.reshape((alpha.size, *(1,) * (x.rank - 2))[: x.rank]))


@_image_form("pad3d")
def pad3d(graph: Graph, x: Tensor, *, paddings: Shape, mode: str, pad_value: float) -> Any:
    if mode not in ("reflect", "replicate"):
        return NotImplemented
    widths = 0, 0, *paddings[-2::-2], 0, 0, *paddings[::-2]
    return graph.Pad(x, widths, mode="edge" if mode == "replicate" else mode)


@form("grid_sample")
def grid_sample(graph: Graph, x: Tensor, grid: Tensor, *, mode: str, **attrs: Any) -> Any:
    if x.rank != 4 or x.dtype not in _USUAL or mode != "bilinear":
        return NotImplemented
    return graph.GridSample(x, grid, **attrs)  # Bilinear is the default under either name.
