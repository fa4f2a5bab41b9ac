"""Patterns over the IR, and a worklist that applies rules until none matches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from piragua.ir.core import Block, Operation, Value

Bindings: TypeAlias = dict[str, Any]
Rule: TypeAlias = Callable[[Operation, Bindings], Sequence[Value] | None]


@dataclass(frozen=True)
class Capture:
    """`P.x` binds an operand or attribute to `x`; `P.add(...)` is a pattern for that op."""

    name: str

    def __getattr__(self, name: str) -> Capture:
        return Capture(f"{self.name}.{name}")

    def __call__(self, *operands: Capture | Pattern, **attrs: Any) -> Pattern:
        return Pattern(self.name, operands, attrs)


@dataclass(frozen=True)
class Pattern:
    op: str
    operands: tuple[Capture | Pattern, ...]
    attrs: dict[str, Any] = field(default_factory=dict)
    label: str = ""
    exclusive: bool = False

    def named(self, label: str) -> Pattern:
        """Also bind the op's result."""
        return Pattern(self.op, self.operands, self.attrs, label, self.exclusive)

    def once(self) -> Pattern:
        """Match only a result with a single user, which the rewrite then leaves dead."""
        return Pattern(self.op, self.operands, self.attrs, self.label, True)

    def match(self, op: Operation | None, bound: Bindings) -> bool:
        if op is None or op.name != self.op or (self.exclusive and len(op.result.users) != 1):
            return False
        if self.label:
            bound[self.label] = op.result
        pairs = [
            *zip(self.operands, op.operands, strict=False),
            *((wanted, op.attrs.get(name)) for name, wanted in self.attrs.items()),
        ]
        return all(_match(wanted, found, bound) for wanted, found in pairs)


def _match(wanted: Any, found: Any, bound: Bindings) -> bool:
    if isinstance(wanted, Pattern):
        return isinstance(found, Value) and wanted.match(found.producer, bound)
    if isinstance(wanted, Capture):
        earlier = bound.setdefault(wanted.name, found)
        return earlier is found or bool(earlier == found)
    return bool(wanted == found)


class _Captures:
    def __getattr__(self, name: str) -> Capture:
        return Capture(name)


P = _Captures()
ANY = Pattern("*", ())  # As a root, it matches every op.


class Rewriter:
    """A rule inserts new ops before the matched one and returns its new results, or None."""

    def __init__(self) -> None:
        self._rules: dict[str, list[tuple[Pattern, Rule]]] = defaultdict(list)

    def add(self, pattern: Pattern, rule: Rule) -> None:
        self._rules[pattern.op].append((pattern, rule))

    def apply(self, block: Block) -> bool:
        """Rewrite to a fixed point, dropping the ops that die. Returns whether any rule fired."""
        pending = dict.fromkeys(reversed(list(block.walk())))
        changed = False
        while pending:
            op, _ = pending.popitem()
            if op.block is None or erase_if_dead(op):
                continue
            home, before = op.block, op.previous
            results = self._first_match(op)
            added = _ops_between(before.next if before else home.first, op)
            if results is None:
                for unused in reversed(added):
                    erase_if_dead(unused)
                continue
            changed = True
            users = [user for value in op.outputs for user in value.users]
            sources = [value.producer for value in op.inputs if value.producer]
            for old, new in zip(op.outputs, results, strict=True):
                if new.producer in added:
                    new.name = old.name
                old.replace_uses(new)
            op.erase()
            for source in sources:
                erase_if_dead(source)
            for revisit in reversed([*added, *users]):
                pending.pop(revisit, None)
                pending[revisit] = None
        return changed

    def _first_match(self, op: Operation) -> Sequence[Value] | None:
        for pattern, rule in self._rules.get(op.name, []) + self._rules.get(ANY.op, []):
            bound: Bindings = {}
            matches = pattern is ANY or pattern.match(op, bound)
            if matches and (results := rule(op, bound)) is not None:
                return results
        return None


def _ops_between(op: Operation | None, end: Operation) -> list[Operation]:
    ops = []
    while op is not None and op is not end:
        ops.append(op)
        op = op.next
    return ops


def erase_if_dead(root: Operation) -> bool:
    """Erase an op without users, and then those that only it used."""
    candidates = [root]
    while candidates:
        op = candidates.pop()
        unused = op.block is not None and not any(value.users for value in op.outputs)
        if unused and not op.has_effect and not op.new_symbols:
            candidates += filter(None, (value.producer for value in op.inputs))
            op.erase()
    return root.block is None
