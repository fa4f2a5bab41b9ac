"""Rewrites written on traced values.

A rule takes what its pattern binds, and returns the replacement or None. What it builds is lowered
and folded at once, so arithmetic on weights costs nothing at run time.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from piragua.ir import Function, Operation, TensorType, Value, flatten, map_slots
from piragua.ir.rewrite import Bindings, Pattern, Rewriter
from piragua.passes.cleanup import remove_dead_code, share_common_ops
from piragua.passes.lower import Lowering
from piragua.schema import op_info, rule
from piragua.tracing import Tensor
from piragua.tracing.builder import current

F = TypeVar("F", bound=Callable[..., Any])


class RuleSet:
    def __init__(self, *included: RuleSet) -> None:
        self._included = included
        self._own: list[tuple[Pattern, Callable[..., Any]]] = []

    def rule(self, *patterns: Pattern) -> Callable[[F], F]:
        """The function may also take `op`, the matched operation."""

        def register(function: F) -> F:
            self._own += [(pattern, function) for pattern in patterns]
            return function

        return register

    def __call__(self, function: Function) -> bool:
        rewriter = Rewriter()
        for rules in (*self._included, self):
            for pattern, rewrite in rules._own:
                rewriter.add(pattern, _on_tensors(rewrite))
        changed = rewriter.apply(function.body)
        share_common_ops(function.body)
        remove_dead_code(function.body)
        return changed


def _on_tensors(rewrite: Callable[..., Any]) -> Callable[..., Sequence[Value] | None]:
    takes_op = "op" in inspect.signature(rewrite).parameters

    def apply(op: Operation, bound: Bindings) -> Sequence[Value] | None:
        arguments = {name: _traced(item) for name, item in bound.items()}
        assert op.block is not None
        with Lowering(op.block, op, op.origin):
            result = rewrite(**arguments, **({"op": op} if takes_op else {}))
        return None if result is None else [x.value for x in flatten([result])]

    return apply


def _traced(item: Any) -> Any:
    is_list = isinstance(item, tuple) and item and isinstance(item[0], Value)
    return map_slots(Tensor, [item])[0] if is_list or isinstance(item, Value) else item


def is_elementwise(op: Operation) -> bool:
    return rule(op.name, "scalar") is not None


def operands_of(op: Operation) -> list[Tensor]:
    return list(map(Tensor, op.inputs))


def rebuilt(op: Operation, *operands: Any, **changed: Any) -> Tensor:
    """The same op on other operands."""
    info = op_info(op.name)
    values = map_slots(lambda x: x.value, operands)
    values += (None,) * (len(info.inputs) - len(values))
    (result,) = flatten(current().apply(info, values, op.attrs | changed))
    return Tensor(result)


def produced_by(x: Tensor, name: str) -> Operation | None:
    op = x.value.producer
    return op if op is not None and op.name == name else None


def private_op(name: str, operands: Sequence[Tensor], type: TensorType, **attrs: Any) -> Tensor:
    """An op that only one backend knows, and that has no definition."""
    builder = current()
    assert isinstance(builder, Lowering)
    op = Operation(name, [x.value for x in operands], [type], attrs, origin=builder.origin)
    builder.insert(op)
    return Tensor(op.result)
