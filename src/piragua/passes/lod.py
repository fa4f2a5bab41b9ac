"""Turns LoD into ordinary int64 vectors of lengths, so that no backend knows of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from piragua.ir import (
    Block,
    Dim,
    Function,
    Module,
    Operation,
    TensorType,
    Value,
    flatten,
    map_slots,
)
from piragua.ir.core import Slot
from piragua.ir.types import INT64
from piragua.passes.cleanup import remove_dead_code
from piragua.passes.lod_calls import dense_twin
from piragua.passes.lower import Lowering, has_code, retrace
from piragua.schema import OpInfo, registry, rule
from piragua.tracing import Tensor, invocation
from piragua.tracing.builder import current
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay

_BRIDGES = ("prim.lengths", "prim.with_lengths", "prim.share_lod")


def remove_lod(module: Module) -> Module:
    """The lengths follow the other arguments and results, value by value and level by level."""
    body = module.function.body
    if not _any_lod([*body.args, *(value for op in body.walk() for value in op.outputs)]):
        return module
    old = retrace(module.function, Replay(), _Exposing(Block())).body
    with Recorder(block := Block()):
        args = [Tensor(block.add_arg(arg.type.with_lod(()), arg.name)) for arg in old.args]
        replay = _Explicit()
        for arg in old.args:
            for level, count in enumerate(arg.type.lod):
                lengths = block.add_arg(TensorType(INT64, (count,)), f"{arg.name}.lengths{level}")
                replay.lengths[count] = Tensor(lengths)
        results, names = replay.block(old, *args), list(module.output_names)
        for name, declared, result in zip(
            module.output_names, body.results, old.results, strict=True
        ):
            for level in range(len(declared.type.lod)):
                results.append(replay.lengths[result.type.lod[level]])
                names.append(f"{name}.lengths{level}")
        block.finish(result.value for result in results)
    remove_dead_code(block)
    return replace(module, function=Function(block, module.function.name), output_names=names)


def _any_lod(slots: Sequence[Slot]) -> bool:
    return any(value.type.lod for value in flatten(slots))


class _Exposing(Recorder):
    """Decomposes the ops that read or set LoD. Those that only pass it on stay whole."""

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        results = super().apply(info, operands, attrs)
        decompose = None if has_code(info) else rule(info.name, "decompose")
        if not (decompose and _any_lod([*operands, *results]) and _uses_lod(info, operands, attrs)):
            return results
        assert self.block.last is not None
        self.block.last.erase()
        origin = self.origin if self.origin.op else self.origin.within(info.name)
        with invocation.explained(info, operands, origin), self.located(origin):
            arguments = invocation.arguments(info, operands, attrs)
            return invocation.call_decompose(info, decompose, *arguments)


def _uses_lod(info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]) -> bool:
    with Lowering(Block()) as trial:
        trial.apply(info, operands, attrs)
    uses = any(op.name in _BRIDGES or _is_call_on_lod(op) for op in trial.block.walk())
    for op in trial.block:
        op.erase()
    return uses


def _is_call_on_lod(op: Operation) -> bool:
    """Whether a user's `reference` runs on LoD. No built-in op that needs LoD is a host call."""
    info = op.definition
    if not isinstance(info, OpInfo) or not _any_lod([*op.operands, *op.results]):
        return False
    is_host_call = not has_code(info) and not rule(info.name, "decompose")
    return is_host_call and info.name in registry.outside_ops()


class _Explicit(Replay):
    def __init__(self) -> None:
        super().__init__()
        self.lengths: dict[Dim, Tensor] = {}  # By the symbol that names the level.

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        match op.name:
            case "prim.lengths":
                return [self.lengths[op.inputs[0].type.lod[attrs["level"]]]]
            case "prim.with_lengths":
                self._define(op.result, operands[1])
                return operands[:1]
            case "prim.share_lod":
                return operands[:1]
        if _is_call_on_lod(op):
            return self._call_twin(op, operands, attrs)
        return super().op(op, operands, attrs)

    def _call_twin(
        self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]
    ) -> list[Any]:
        twin = dense_twin(op.name)
        count = len(twin.tensors) - 1
        inputs = flatten(op.operands[:count])
        lengths = [self.lengths[level] for x in inputs for level in x.type.lod]
        made = [
            len(y.type.lod) * any(n not in self.lengths for n in y.type.lod) for y in op.outputs
        ]
        values = map_slots(lambda x: x.value, [*operands[:count], lengths, *operands[count:]])
        layout = {"lod_in": tuple(len(x.type.lod) for x in inputs), "lod_out": tuple(made)}
        *results, new = map_slots(Tensor, current().apply(twin, values, attrs | layout))
        levels = iter(new)
        for value, number in zip(op.outputs, made, strict=True):
            if number:
                self._define(value, list(islice(levels, number)))
        return results

    def _define(self, value: Value, levels: Sequence[Tensor]) -> None:
        for count, lengths in zip(value.type.lod, levels, strict=True):
            self.lengths[count], self.sizes[str(count)] = lengths, lengths.shape[0]
