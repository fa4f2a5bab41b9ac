"""The builder that appends ops to a block, inferring their types."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from piragua.errors import DefinitionError
from piragua.ir import Array, Block, Condition, Operation, Origin, TensorType, Value
from piragua.ir.core import Slot, flatten, map_slots
from piragua.ir.dims import Atom, fresh_size, symbols_in
from piragua.ir.types import is_inexact
from piragua.schema import OpInfo, op_info, rule
from piragua.tracing import invocation, lod
from piragua.tracing.builder import Builder
from piragua.tracing.content import MAX_TRACKED, with_contents

_MAX_REMEMBERED = 4096
_remembered: dict[Any, tuple[Any, ...]] = {}


class Recorder(Builder):
    def __init__(
        self, block: Block, before: Operation | None = None, origin: Origin | None = None
    ) -> None:
        super().__init__(origin)
        self.block, self.before = block, before
        self._inferring = False

    def nested(self) -> Self:
        """A builder of the same kind, for a new region."""
        inner = copy.copy(self)
        inner.block, inner.before = Block(), None
        return inner

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        self._inferring = True
        try:
            with invocation.explained(info, operands, self.origin):
                types = infer(info, operands, attrs)
        finally:
            self._inferring = False
        return self.insert(Operation(info.name, operands, types, attrs, (), self.origin, info))

    def constant(self, array: Array) -> Value:
        info, types = op_info("prim.constant"), [TensorType.of(array)]
        op = Operation(info.name, (), types, {"value": array}, (), self.origin, info)
        self.insert(op)
        return op.result

    def guard(self, condition: Condition, message: str) -> None:
        # A recorded op demands the same again whenever it is replayed, so it needs no guard.
        if not self._inferring:
            self.emit_guard(condition, message)

    def emit_guard(self, condition: Condition, message: str) -> None:
        info, attrs = op_info("prim.guard"), {"condition": condition, "message": message}
        self.insert(Operation(info.name, (), (), attrs, (), self.origin, info))

    def insert(self, op: Operation) -> tuple[Slot, ...]:
        pass_stop_gradient(op)
        self.block.insert(op, self.before)
        return op.results


def pass_stop_gradient(op: Operation) -> None:
    """A float result carries a gradient if an operand does, unless the op stops gradients."""
    sources = op.inputs + [value for region in op.regions for value in region.captures()]
    stops = isinstance(op.definition, OpInfo) and "StopsGradient" in op.definition.traits
    stopped = stops or all(value.stop_gradient for value in sources)
    for value in op.outputs:
        value.stop_gradient = stopped or not is_inexact(value.dtype)


def infer(info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]) -> tuple[Any, ...]:
    """The result types: from the op's `infer`, or else from tracing its decomposition."""
    types = map_slots(lambda value: value.type, operands)
    own_rule = rule(info.name, "infer")
    if own_rule and not any(operands[len(info.tensors) :]):
        inputs = types[: len(info.tensors)]
        results = invocation.as_slots(info, own_rule(*inputs, **attrs))
        return with_contents(info, inputs, attrs, lod.shared_by_types(info, results, types))
    types = map_slots(_without_large_content, types)
    key = (info.name, map_slots(_identity, types), repr(attrs))
    if (known := _remembered.get(key)) is not None:
        return known
    results, is_repeatable = _infer_by_tracing(info, types, attrs)
    results = lod.shared_by_types(info, results, types)
    if is_repeatable and not any(isinstance(value, np.ndarray) for value in attrs.values()):
        if len(_remembered) > _MAX_REMEMBERED:
            _remembered.clear()
        _remembered[key] = results
    return results


def _without_large_content(type: TensorType) -> TensorType:
    is_large = type.content is not None and type.content.size > MAX_TRACKED
    return type.with_content(None) if is_large or type.lod else type


def _identity(type: TensorType) -> Any:
    return type, None if type.content is None else repr(type.content.tolist())


def _infer_by_tracing(
    info: OpInfo, types: tuple[Any, ...], attrs: Mapping[str, Any]
) -> tuple[tuple[Any, ...], bool]:
    block = Block()
    with Recorder(block):
        inputs, keywords = invocation.arguments(info, map_slots(block.add_arg, types), attrs)
        if own_rule := rule(info.name, "infer"):
            results = invocation.call_infer(info, own_rule, inputs, keywords)
        elif decompose := rule(info.name, "decompose"):
            values = invocation.call_decompose(info, decompose, inputs, keywords)
            results = map_slots(lambda value: value.type, values)
        else:
            raise DefinitionError(f"{info.where}: {info.name} needs `infer` or `decompose`")
    outer = symbols_in(tuple(attrs.values())).union(*(type.symbols for type in flatten(types)))
    if all(type.symbols <= outer for type in flatten(results)):
        return results, True
    renamed: dict[Any, Any] = {}
    return map_slots(lambda type: _hide_inner_symbols(type, outer, renamed), results), False


def _hide_inner_symbols(
    type: TensorType, outer: frozenset[Atom], renamed: dict[Any, Any]
) -> TensorType:
    """Symbols defined inside a decomposition mean nothing outside it."""

    def visible(dim: Any) -> Any:
        return dim if symbols_in(dim) <= outer else renamed.setdefault(dim, fresh_size())

    if type.symbols <= outer:
        return type
    return TensorType(type.dtype, tuple(map(visible, type.shape)), tuple(map(visible, type.lod)))
