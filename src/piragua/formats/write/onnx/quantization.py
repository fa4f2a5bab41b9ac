"""Paddle's 8-bit quantisation as QuantizeLinear and DequantizeLinear.

Paddle's scale is the largest magnitude, and ONNX's the step. ONNX rounds ties to even, always.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir.types import FLOAT32
from piragua.tracing import Tensor, ops

_TOP = 127


def _is_plain(x: Tensor, scale: Tensor | None, bit_length: int, **attrs: Any) -> bool:
    known = None if scale is None else scale.constant
    is_fixed = attrs.get("is_test", True) and not attrs.get("only_observer")
    is_usable = known is not None and known.dtype == FLOAT32 and bool(np.all(known > 1e-30))
    return is_fixed and is_usable and bit_length == 8 and x.dtype in (FLOAT32, np.int8)


def _node(graph: Graph, kind: str, x: Tensor, scale: Tensor, axis: int = 0) -> Any:
    step = np.squeeze(np.asarray(scale.constant)) / np.float32(_TOP)
    per_axis = {"axis": axis} if step.ndim else {}
    return graph.node(kind, x, step, np.zeros(step.shape, np.int8), **per_axis)


def _symmetric(graph: Graph, x: Tensor, scale: Tensor, round_type: int) -> Any:
    """The levels for one scale. `round_type` 1 leaves out -128."""
    clipped = graph.Clip(x, -scale.reshape(())) if round_type == 1 else x
    return _node(graph, "QuantizeLinear", clipped, scale)


@form("quantize_linear", folds=False)
def quantize(graph: Graph, x: Tensor, scale: Tensor, *unused: Any, **attrs: Any) -> Any:
    if not _is_plain(x, scale, **attrs) or (attrs["round_type"] and scale.size != 1):
        return NotImplemented
    if scale.size == 1:
        return graph.cast(_symmetric(graph, x, scale, attrs["round_type"]), x.dtype)
    return graph.cast(_node(graph, "QuantizeLinear", x, scale, attrs["quant_axis"]), x.dtype)


@form("dequantize_linear", folds=False)
def dequantize(graph: Graph, x: Tensor, scale: Tensor, *unused: Any, **attrs: Any) -> Any:
    if not _is_plain(x, scale, **attrs):
        return NotImplemented
    source = x.value.producer
    if source is not None and source.name == "onnx.Cast":
        x = Tensor(source.inputs[0])
    elif x.constant is not None and np.array_equal(x.constant, x.constant.astype(np.int8)):
        x = x.astype(np.int8)
    if x.dtype != np.int8:
        return NotImplemented
    return _node(graph, "DequantizeLinear", x, scale, attrs["quant_axis"])


@form("fake_quantize_moving_average_abs_max", "fake_quantize_range_abs_max")
def fake_quantize(graph: Graph, x: Tensor, scale: Tensor, *unused: Any, **attrs: Any) -> Any:
    if not _is_plain(x, scale, **attrs):
        return NotImplemented
    return graph.cast(_symmetric(graph, x, scale, attrs["round_type"]), x.dtype), scale


@form("fake_quantize_dequantize_moving_average_abs_max")
def round_trip(graph: Graph, x: Tensor, scale: Tensor, *state: Any, **attrs: Any) -> Any:
    if not _is_plain(x, scale, **attrs):
        return NotImplemented
    levels = _symmetric(graph, x, scale, attrs["round_type"])
    return _node(graph, "DequantizeLinear", levels, scale), scale, *reversed(state)


@form("fake_quantize_dequantize_abs_max", folds=False)
@form("fake_channel_wise_quantize_dequantize_abs_max", folds=False)
def weights(graph: Graph, x: Tensor, **attrs: Any) -> Any:
    """Stored as int8."""
    per_axis = "quant_axis" in attrs
    quantizer = ops.fake_channel_wise_quantize_abs_max if per_axis else ops.fake_quantize_abs_max
    levels, scale = quantizer(x, **attrs)
    # A pruned channel has the scale 0, which ONNX forbids; its levels are 0 under any other.
    usable = ops.where(scale > 1e-30, scale, 1)
    if levels.constant is None or not _is_plain(x, usable, **attrs):
        return NotImplemented
    stored = levels.astype(np.int8)
    return _node(graph, "DequantizeLinear", stored, usable, attrs.get("quant_axis", 0)), scale
