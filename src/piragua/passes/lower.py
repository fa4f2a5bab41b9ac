"""Decomposes ops into primitives, folds constants, and turns demands on sizes into guards."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from piragua.ir import Block, Condition, Function, Operation, Origin, TensorType, flatten, map_slots
from piragua.ir.core import Slot
from piragua.ir.dims import symbols_in
from piragua.passes.cleanup import remove_dead_code
from piragua.schema import OpInfo, rule
from piragua.tracing import Tensor, invocation
from piragua.tracing.recorder import Recorder, infer
from piragua.tracing.replay import Replay

# Folding may grow constants (padding, packing), but must not build what is cheaper to compute.
_MAX_GROWTH, _ALWAYS_FOLDED_ELEMENTS = 64, 2**20


def has_code(info: OpInfo) -> bool:
    """Whether an op says how to compute it in the kernel language."""
    return any(rule(info.name, kind) for kind in ("scalar", "element", "kernel"))


class Lowering(Recorder):
    """Records the ops that `keep` chooses and those without a decomposition."""

    def __init__(
        self,
        block: Block,
        before: Operation | None = None,
        origin: Origin | None = None,
        keep: Callable[[OpInfo], bool] = has_code,
    ) -> None:
        super().__init__(block, before, origin)
        self.keep = keep

    def guard(self, condition: Condition, message: str) -> None:
        self.emit_guard(condition, message)

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        origin = self.origin if self.origin.op else self.origin.within(info.name)
        with invocation.explained(info, operands, origin), self.located(origin):
            inputs, keywords = invocation.arguments(info, operands, attrs)
            decompose = rule(info.name, "decompose")
            if decompose and not self.keep(info):
                if checks := rule(info.name, "infer"):
                    invocation.call_infer(info, checks, inputs, keywords)
                return invocation.call_decompose(info, decompose, inputs, keywords)
            computed = {k: v.value for k, v in keywords.items() if isinstance(v, Tensor)}
            attrs = {name: value for name, value in keywords.items() if name not in computed}
            mutable = (computed.get(port.name) for port in info.inputs[len(inputs) :])
            operands = (*operands[: len(inputs)], *mutable)
            types = infer(info, operands, attrs)
            if (arrays := _folded(info, operands, attrs, types)) is not None:
                return map_slots(self.constant, arrays)
            if info.has_effect and not flatten([*operands, *types]):
                return ()  # A guard: inferring it has emitted it, unless it now holds.
            return self.insert(Operation(info.name, operands, types, attrs, (), origin, info))


def _folded(
    info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any], types: tuple[Any, ...]
) -> tuple[Any, ...] | None:
    results: list[TensorType] = flatten(types)
    if any(type.lod for type in results):
        return None  # A constant holds no offsets.
    if results and all(type.constant is not None for type in results):
        return map_slots(lambda type: type.constant, types)
    arrays = [value.type.constant for value in flatten(operands)]
    if any(array is None for array in arrays) or any(operands[len(info.tensors) :]):
        return None
    if info.has_effect or not rule(info.name, "reference") or symbols_in(tuple(attrs.values())):
        return None
    limit = max(_ALWAYS_FOLDED_ELEMENTS, _MAX_GROWTH * sum(array.size for array in arrays))
    if any(isinstance(type.size, int) and type.size > limit for type in results):
        return None
    inputs = map_slots(lambda value: value.type.constant, operands[: len(info.tensors)])
    return invocation.call_reference(info, inputs, attrs, types)


def retrace(
    function: Function,
    replay: Replay,
    builder: Recorder,
    types: Sequence[TensorType] | None = None,
) -> Function:
    """A new function: `function` replayed under a builder, on its own or on narrower types."""
    old = function.body.args
    with builder:
        pairs = zip(old, types or [arg.type for arg in old], strict=True)
        args = [Tensor(builder.block.add_arg(type, arg.name)) for arg, type in pairs]
        builder.block.finish(result.value for result in replay.call(function.body, args))
    remove_dead_code(builder.block)
    return Function(builder.block, function.name)


def lower(
    function: Function,
    parameters: Mapping[str, Any] | None = None,
    types: Sequence[TensorType] | None = None,
    keep: Callable[[OpInfo], bool] = has_code,
) -> Function:
    """The given parameters become constants."""
    return retrace(function, Replay(parameters), Lowering(Block(), keep=keep), types)
