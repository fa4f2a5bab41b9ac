"""Finds the layers that gain from int8, and rewrites them with Paddle's quantisation ops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from piragua.ir import Array, Block, Module, Operation, TensorType
from piragua.ir.types import BOOL, FLOAT32
from piragua.ops.spatial import along, is_channels_last
from piragua.passes.calibration import Fit
from piragua.passes.lower import retrace
from piragua.schema import op_info
from piragua.tracing import Tensor, ops
from piragua.tracing.calls import OpFunction
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay

# With fewer channels, converting costs more than it saves. Instructions take four at a time.
_MIN_CHANNELS, _PACK = 16, 4


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    op: Operation
    stored: Array  # The weights, as the op takes them.
    order: tuple[int, ...]  # Their axes, as [*window, channels, outputs].
    axis: int  # That of the channels, in the input and in the result.
    pads: bool

    @property
    def weights(self) -> Array:
        """[taps, channels, outputs]"""
        moved = self.stored.transpose(self.order)
        return moved.reshape(-1, *moved.shape[-2:])

    def as_stored(self, weights: Array) -> Array:
        moved = weights.reshape([self.stored.shape[axis] for axis in self.order])
        return np.ascontiguousarray(moved.transpose(np.argsort(self.order)))


def find_layers(module: Module) -> list[Layer]:
    """Dense convolutions and matmuls with fixed float32 weights, outside control flow."""
    found = (_as_layer(op, module.parameters) for op in module.function.body.ops)
    return [layer for layer in found if layer]


def _as_layer(op: Operation, parameters: Mapping[str, Array]) -> Layer | None:
    if op.name not in ("conv2d", "conv3d", "matmul", "linear_v2"):
        return None
    (x, weights), attrs = op.inputs[:2], op.attrs
    name, stored = op.result.name or op.name, weights.type.constant
    if weights.producer and weights.producer.name == "builtin.parameter":
        stored = parameters[name := weights.producer.attrs["name"]]
    if stored is None or x.dtype != FLOAT32 or attrs.get("groups", 1) != 1:
        return None
    if op.name.startswith("conv"):
        axis = -1 if is_channels_last(attrs["data_format"]) else 1
        pads = any(attrs["paddings"]) or attrs["padding_algorithm"] == "SAME"
        layer = Layer(name, op, stored, (*range(2, stored.ndim), 1, 0), axis, pads)
    elif stored.ndim == 2 and not attrs.get("transpose_x"):
        is_transposed = attrs.get("transpose_y") or attrs.get("transpose_weight")
        layer = Layer(name, op, stored, (1, 0) if is_transposed else (0, 1), -1, False)
    else:
        return None
    channels = stored.shape[layer.order[-2]]
    is_deep = channels >= _MIN_CHANNELS and channels % _PACK == 0
    return layer if is_deep and stored.size and np.isfinite(stored).all() else None


class _Quantizing(Replay):
    def __init__(self, module: Module, fits: Mapping[Layer, Fit]) -> None:
        super().__init__()
        self.stored = dict(module.parameters)
        self._fits = {layer.op: (n, layer, fit) for n, (layer, fit) in enumerate(fits.items())}

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        if op not in self._fits:
            return super().op(op, operands, attrs)
        (_, layer, fit), (x, _, *rest) = self._fits[op], operands
        x = x * self._store(along(1 / fit.reach, layer.axis, x.rank))
        if fit.centre.any():
            x = x + self._store(along(-fit.centre / fit.reach, layer.axis, x.rank))
        unit = self._scales(np.ones(1, FLOAT32))
        x = ops.quantize_linear(x, *unit, quant_axis=-1)[0]
        x = ops.dequantize_linear(x, *unit, quant_axis=-1)[0]
        levels, scales = self._store(layer.as_stored(fit.levels)), self._scales(fit.largest)
        weights = ops.dequantize_linear(levels, *scales, quant_axis=layer.order[-1])[0]
        (y,) = super().op(op, (x, weights, *rest), attrs)
        return [y + self._store(along(fit.bias, layer.axis, y.rank))]

    def _scales(self, largest: Array) -> tuple[Tensor, Tensor]:
        return self._store(largest), self._store(np.zeros_like(largest))

    def _store(self, array: Array) -> Tensor:
        names = (f"quantized_{n}" for n in count(len(self.stored)))
        name = next(name for name in names if name not in self.stored)
        self.stored[name] = array
        return OpFunction(op_info("builtin.parameter"))(name, array.shape, array.dtype)


class _Switching(_Quantizing):
    def __init__(self, module: Module, fits: Mapping[Layer, Fit], switches: Tensor) -> None:
        super().__init__(module, fits)
        self._switches = switches

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        results = super().op(op, operands, attrs)
        if op not in self._fits:
            return results
        switch = self._switches[self._fits[op][0]]
        return [ops.where(switch, *results, *Replay.op(self, op, operands, attrs))]


def quantized(module: Module, fits: Mapping[Layer, Fit]) -> Module:
    replay = _Quantizing(module, fits)
    function = retrace(module.function, replay, Recorder(Block()))
    used = {op.attrs["name"] for op in function.body.walk() if op.name == "builtin.parameter"}
    parameters = {name: array for name, array in replay.stored.items() if name in used}
    return replace(module, function=function, parameters=parameters)


def switchable(module: Module, fits: Mapping[Layer, Fit]) -> Module:
    """A new first input says which of the layers are quantised, so one compilation tries all."""
    block = Block()
    switches = Tensor(block.add_arg(TensorType(BOOL, (len(fits),)), "quantized_layers"))
    replay = _Switching(module, fits, switches)
    function = retrace(module.function, replay, Recorder(block))
    return replace(module, function=function, parameters=replay.stored)


def observed(module: Module, layers: Sequence[Layer]) -> Module:
    """The results are the layers' inputs, channels last."""
    results: list[Tensor] = []
    axes = {layer.op: layer.axis for layer in layers}

    class Observing(Replay):
        def op(self, op: Operation, operands: Any, attrs: dict[str, Any]) -> Sequence[Any]:
            if op in axes:
                results.append(operands[0].moveaxis(axes[op], -1))
            return super().op(op, operands, attrs)

        def call(self, block: Block, args: Sequence[Tensor]) -> list[Tensor]:
            super().call(block, args)
            return results

    function = retrace(module.function, Observing(), Recorder(Block()))
    return replace(module, function=function, output_names=[f"x{n}" for n in range(len(layers))])
