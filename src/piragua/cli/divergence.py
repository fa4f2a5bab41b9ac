"""At which op two runs part ways."""

from __future__ import annotations

import copy
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache

from piragua.api.convert import distance
from piragua.api.program import Program
from piragua.ir import Array, Operation, Value
from piragua.passes.cleanup import remove_dead_code


@dataclass(frozen=True)
class Side:
    program: Program
    run: Callable[[Program], list[Array]]

    def compute(self, values: Sequence[Value]) -> list[Array]:
        """Run only as far as these inner values."""
        function, values = copy.deepcopy((self.program.module.function, values))
        function.body.terminator.set_operands(values)
        remove_dead_code(function.body)
        names = [f"value{position}" for position in range(len(values))]
        return self.run(
            Program(replace(self.program.module, function=function, output_names=names))
        )


def first_divergence(left: Side, right: Side, tolerance: float) -> tuple[Operation, float] | None:
    """An op of `left` before which both sides agree, and after which they do not.

    It bisects, cutting both programs short: exposing every value at once would undo the fusion
    whose fault may be sought.
    """
    pairs = _corresponding_ops(left.program, right.program)
    order = {op: position for position, op in enumerate(left.program.module.function.body)}

    @cache
    def difference_after(cut: int) -> float:
        end = order[pairs[cut][0]]
        live = [
            (value, twin)
            for op, other in pairs[: cut + 1]
            for value, twin in zip(op.outputs, other.outputs, strict=False)
            if any(order.get(user, len(order)) > end for user in value.users)
        ]
        if not live:
            return 0.0
        ours, theirs = zip(*live, strict=True)
        return distance(right.compute(theirs), left.compute(ours))

    cut = bisect_left(range(len(pairs)), True, key=lambda cut: difference_after(cut) > tolerance)
    return (pairs[cut][0], difference_after(cut)) if cut < len(pairs) else None


def _corresponding_ops(*programs: Program) -> list[tuple[Operation, Operation]]:
    """Files differ in their names and in some ops, so these are matched as a diff matches lines."""

    def signature(op: Operation) -> object:
        sizes = (size if isinstance(size, int) else None for size in op.result.shape)
        return op.name, op.result.dtype, *sizes

    left, right = ([op for op in p.ops if op.inputs and op.outputs] for p in programs)
    matcher = SequenceMatcher(None, list(map(signature, left)), list(map(signature, right)), False)
    blocks = matcher.get_matching_blocks()
    return [(left[a + n], right[b + n]) for a, b, size in blocks for n in range(size)]
