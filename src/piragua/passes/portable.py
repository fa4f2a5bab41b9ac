"""Changes to a module that leave it in Paddle's own ops, so that any format can hold it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from piragua.errors import InputError
from piragua.ir import Array, Block, Dim, Module, Operation, flatten, map_slots
from piragua.ir.dims import as_symbol, proven, substitute, symbols_in, total
from piragua.ops.normalization import is_training
from piragua.ops.spatial import along, is_channels_last
from piragua.passes.cleanup import remove_dead_code
from piragua.passes.lower import retrace
from piragua.schema import op_info
from piragua.tracing import Tensor, as_tensor, ops
from piragua.tracing.calls import OpFunction
from piragua.tracing.evaluator import Evaluator
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay
from piragua.tracing.shapes import replaced, with_rank

_CONVOLUTIONS = ("conv2d", "depthwise_conv2d", "conv3d")


def with_input_shapes(module: Module, shapes: Mapping[str, Sequence[int | None]]) -> Module:
    """Fix dynamic sizes; -1 or None leaves one as it is."""
    inputs = {arg.name: arg for arg in module.function.body.args}
    sizes: dict[str, Dim] = {}
    for name, shape in shapes.items():
        if name not in inputs:
            raise InputError(f"there is no input {name!r}; the inputs are {list(inputs)}")
        old = inputs[name].shape
        given = [(a, b) for a, b in zip(old, shape, strict=False) if b not in (-1, None)]
        for size, fixed in given:
            if (symbol := as_symbol(size)) and fixed is not None and fixed >= 0:
                sizes.setdefault(symbol, fixed)
        if len(shape) != len(old) or any(substitute(a, sizes) != b for a, b in given):
            wanted = list(substitute(old, sizes))
            raise InputError(f"input {name!r} has the shape {wanted}, and cannot be {list(shape)}")
    types = [replace(arg.type, shape=substitute(arg.shape, sizes)) for arg in inputs.values()]
    return replace(module, function=retrace(module.function, Replay(), Recorder(Block()), types))


def with_outputs(module: Module, names: Sequence[str]) -> Module:
    """Keep these outputs and what they need. All inputs stay."""
    function = retrace(module.function, Replay(), Recorder(Block()))
    body = function.body
    values = dict(zip(module.output_names, body.results, strict=True))
    if not names or not set(names) <= values.keys():
        found = module.output_names
        raise InputError(f"the outputs must be among {found}, got {list(names)}")
    body.terminator.set_operands([values[name] for name in names])
    remove_dead_code(body)
    return replace(module, function=function, output_names=list(names))


def folded(module: Module) -> Module:
    """Compute ahead what depends on no input, and merge batch norms into convolutions."""
    folding = _Folding(module.parameters)
    function = retrace(module.function, folding, Recorder(Block()))
    return replace(module, function=function, parameters=folding.stored)


class _Folding(Replay):
    def __init__(self, parameters: Mapping[str, Array]) -> None:
        super().__init__()
        self.stored = dict(parameters)

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        if op.name == "batch_norm" and (out := self._merged(op, *operands, **attrs)) is not None:
            return [out]
        results = super().op(op, operands, attrs)
        inputs, outputs = flatten(operands), flatten(results)
        if inputs and all(x.constant is not None for x in outputs):
            return map_slots(lambda x: as_tensor(x.constant), results)
        if op.regions or not inputs or any(self._array(x) is None for x in inputs):
            return results
        # Folding must not grow the file, as expanding or dequantising weights would.
        if symbols_in(tuple(attrs.values())) or not proven(_bytes(outputs) <= _bytes(inputs)):
            return results
        with Evaluator():
            given = map_slots(lambda x: as_tensor(self._array(x)), operands)
            computed = super().op(op, given, attrs)
        return map_slots(lambda x: self._store(x.constant), computed)

    def _array(self, x: Tensor) -> Array | None:
        source = x.value.producer
        if source is not None and source.name == "builtin.parameter":
            return self.stored[source.attrs["name"]]
        return x.constant

    def _store(self, array: Array) -> Tensor:
        name = next(
            name for n in count(len(self.stored)) if (name := f"folded_{n}") not in self.stored
        )
        self.stored[name] = array
        return OpFunction(op_info("builtin.parameter"))(name, array.shape, array.dtype)

    def _merged(self, op: Operation, x: Tensor, *stats: Any, **attrs: Any) -> Tensor | None:
        """batch_norm(conv(x, w) [+ b]) is conv(x, w * slope) + offset."""
        mode = {key: attrs[key] for key in ("is_test", "use_global_stats", "trainable_statistics")}
        if is_training(**mode) or any(value.users for value in op.outputs[1:]):
            return None
        old, conv, shift = _sole_source(op), x.value.producer, None
        if old and conv and old.name == conv.name == "add":
            shift = Tensor(conv.inputs[1])
            old, conv = _sole_source(old), conv.inputs[0].producer
        if not old or not conv or conv.name not in _CONVOLUTIONS:
            return None
        layout, (image, filter) = attrs["data_format"], map(Tensor, conv.inputs)
        axis = -1 if is_channels_last(layout) else 1
        channels = replaced((1,) * x.rank, axis, x.shape[axis])
        if (
            is_channels_last(conv.attrs["data_format"]) != is_channels_last(layout)
            or (shift is not None and with_rank(shift.shape, x.rank) != channels)
            or any(self._array(t) is None for t in flatten([filter, shift, *stats]))
        ):
            return None
        weights, mean, variance, scale, bias, added = (
            default if t is None else np.asarray(self._array(t), np.float64)
            for t, default in zip([filter, *stats, shift], [0, 0, 0, 1, 0, 0], strict=True)
        )
        slope = scale / np.sqrt(variance + attrs["epsilon"])
        offset = (np.ravel(added) - mean) * slope + bias
        filter = self._store((weights * along(slope, 0, x.rank)).astype(filter.dtype))
        out: Tensor = getattr(ops, conv.name)(image, filter, **conv.attrs)
        return out + self._store(along(offset, axis, x.rank).astype(x.dtype))


def _sole_source(op: Operation) -> Operation | None:
    """The op that gives the first operand, if nothing else uses that."""
    return op.inputs[0].producer if len(op.inputs[0].users) == 1 else None


def _bytes(tensors: Sequence[Tensor]) -> Dim:
    return total(x.size * x.dtype.itemsize for x in tensors)
