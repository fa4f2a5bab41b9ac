"""The builder that computes each op at once with NumPy. Replaying under it interprets the IR."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from piragua.errors import DefinitionError
from piragua.ir import Array, Condition, TensorType, Value, map_slots
from piragua.ir.core import Slot
from piragua.ir.lod import lod_of
from piragua.schema import OpInfo, rule
from piragua.tracing import invocation, recorder
from piragua.tracing.builder import Builder


class Evaluator(Builder):
    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        with invocation.explained(info, operands, self.origin):
            inputs, keywords = invocation.arguments(info, operands, attrs)
            types = recorder.infer(info, operands[: len(inputs)], keywords)
            if rule(info.name, "reference"):
                arrays = map_slots(lambda x: x.constant, inputs)
                results = invocation.call_reference(info, arrays, keywords, types)
                return map_slots(self.constant, results)
            if decompose := rule(info.name, "decompose"):
                return invocation.call_decompose(info, decompose, inputs, keywords)
        raise DefinitionError(f"{info.where}: {info.name} needs `reference` or `decompose`")

    def constant(self, array: Array) -> Value:
        counts = tuple(len(level) - 1 for level in lod_of(array))
        return Value(TensorType(array.dtype, array.shape, counts, array), None)

    def guard(self, condition: Condition, message: str) -> None:
        """Only sizes that the op is about to compute can be unknown, so all is checked."""
