"""Turns LoD into ordinary int64 vectors of lengths, so that no backend knows of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from piragua.ir import Block, Dim, Function, Module, Operation, TensorType, Value, flatten
from piragua.ir.core import Slot
from piragua.ir.types import INT64
from piragua.passes.cleanup import remove_dead_code
from piragua.passes.lower import Lowering, has_code, retrace
from piragua.schema import OpInfo, rule
from piragua.tracing import Tensor, invocation
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay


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
    definitions = [op.definition for op in trial.block.walk()]
    for op in trial.block:
        op.erase()
    return any(isinstance(found, OpInfo) and "SetsLoD" in found.traits for found in definitions)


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
        return super().op(op, operands, attrs)

    def _define(self, value: Value, levels: Sequence[Tensor]) -> None:
        for count, lengths in zip(value.type.lod, levels, strict=True):
            self.lengths[count], self.sizes[str(count)] = lengths, lengths.shape[0]
