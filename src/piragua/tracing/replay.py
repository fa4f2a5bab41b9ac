"""Runs the ops of a block again, on other values, under the active builder.

This one walk interprets (under an `Evaluator`), inlines and specialises (under a `Recorder`), and
lowers. Types are inferred anew, and the old symbols take the values of the new sizes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from piragua.errors import InferError
from piragua.ir import Block, Dim, Operation, TensorType, Value, flatten, map_slots
from piragua.ir.dims import as_symbol, substitute
from piragua.schema import op_info
from piragua.tracing.builder import current
from piragua.tracing.control import cond, scan, while_loop
from piragua.tracing.shapes import same_size
from piragua.tracing.tensor import Tensor, as_tensor


class Replay:
    """A pass subclasses it and overrides `op`. Parameters that are not given stay parameters."""

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self.parameters = parameters or {}
        self.values: dict[Value, Tensor] = {}
        self.sizes: dict[str, Dim] = {}

    def call(self, block: Block, args: Sequence[Tensor]) -> list[Tensor]:
        """Like `block`, for arguments that nothing has checked yet."""
        if len(args) != len(block.args):
            raise InferError(f"expected {len(block.args)} inputs, got {len(args)}")
        for old, new in zip(block.args, args, strict=True):
            if (old.dtype, old.type.rank) != (new.dtype, new.rank):
                raise InferError(f"input {old.name} must be {old.type}, got {new.type}")
            self.bind(old, new)
            for wanted, found in zip(substitute(old.shape, self.sizes), new.shape, strict=True):
                same_size(wanted, found, f"input {old.name} ({old.type}, given {new.type}): sizes")
        return self.block(block, *args)

    def block(self, block: Block, *args: Tensor) -> list[Tensor]:
        if len(args) != len(block.args):
            raise InferError(f"a region takes {len(block.args)} arguments, got {len(args)}")
        outer_sizes, self.sizes = self.sizes, dict(self.sizes)
        for old, new in zip(block.args, args, strict=True):
            self.bind(old, new)
        builder = current()
        last_use = {value: op for op in block for value in _uses(op)}
        for op in block.ops:
            operands = map_slots(self.values.__getitem__, op.operands)
            attrs = {name: substitute(value, self.sizes) for name, value in op.attrs.items()}
            with builder.located(op.origin):
                results = self.op(op, operands, attrs)
            if op.regions and len(results) != len(op.results):
                raise InferError(f"{op!r} has {len(op.results)} results; it gave {len(results)}")
            for old_slot, new_slot in zip(op.results, results, strict=False):
                for old, new in zip(flatten([old_slot]), flatten([new_slot]), strict=False):
                    self.bind(old, new)
            for value in _uses(op):  # An interpreted model must not keep every activation.
                if last_use[value] is op and value.producer and value.producer.block is block:
                    self.values.pop(value, None)
        self.sizes = outer_sizes
        return [self.values[value] for value in block.results]

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        """One slot of tensors per result of `op`."""
        regions = [partial(self.block, region) for region in op.regions]
        match op.name:
            case "if":
                return cond(operands[0], *regions)
            case "while":
                return while_loop(operands[0], regions[0], operands[1:])
            case "scan":
                count = attrs["carried"]
                return scan(regions[0], operands[:count], operands[count:], attrs["reverse"])
            case "prim.constant":
                return [as_tensor(attrs["value"])]
            case "builtin.parameter" if attrs["name"] in self.parameters:
                return [as_tensor(self.parameters[attrs["name"]])]
        info = op_info(op.name)
        values = map_slots(lambda x: x.value, operands)
        values += (None,) * (len(info.inputs) - len(values))
        given = {port.name for port, slot in zip(info.inputs, values, strict=True) if slot}
        defaults = {a.name: a.default for a in info.attrs if a.name not in given}
        return map_slots(Tensor, current().apply(info, values, defaults | attrs))

    def bind(self, old: Value, new: Tensor) -> None:
        self.values[old] = new
        new.value.name = new.value.name or old.name
        for old_dim, new_dim in _paired_dims(old.type, new.type):
            if (name := as_symbol(old_dim)) is not None and new_dim is not None:
                self.sizes.setdefault(name, new_dim)


def _uses(op: Operation) -> list[Value]:
    return op.inputs + [value for region in op.regions for value in region.captures()]


def _paired_dims(old: TensorType, new: TensorType) -> list[tuple[Any, Any]]:
    if old.rank != new.rank:  # A `squeeze` has met sizes other than those that it assumed.
        return []
    pairs = [*zip(old.shape, new.shape, strict=True), *zip(old.lod, new.lod, strict=False)]
    if old.content is not None and old.constant is None and new.content is not None:
        pairs += zip(old.content.flat, new.content.ravel().tolist(), strict=True)
    return pairs
