"""What both readers make of a program: statements that assign to variables, not yet SSA."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from piragua.ir import Origin, TensorType

Name: TypeAlias = Hashable
Slots: TypeAlias = Mapping[str, Sequence[Name]]
Statement: TypeAlias = "Call | Branch | Loop"


@dataclass
class Call:
    """`build` takes the inputs' contents by slot, and returns the outputs' by slot.

    It is None for an op that is not supported. An output that it leaves out is not assigned.
    """

    op: str
    origin: Origin
    inputs: Slots
    outputs: Slots
    build: Callable[[dict[str, list[Any]]], Mapping[str, Any]] | None
    declared: Mapping[Name, TensorType] = field(default_factory=dict)

    @property
    def reads(self) -> list[Name]:
        return [name for names in self.inputs.values() for name in names]

    @property
    def writes(self) -> list[Name]:
        return [name for names in self.outputs.values() for name in names]


@dataclass
class Branch:
    """`writes`, which `prune` fills in, are the variables that it assigns for later use."""

    origin: Origin
    condition: Name
    if_true: list[Statement]
    if_false: list[Statement]
    writes: Sequence[Name] = ()


@dataclass
class Loop:
    """The body assigns the next `condition`. `prune` fills in `writes`, the carried variables."""

    origin: Origin
    condition: Name
    body: list[Statement]
    writes: Sequence[Name] = ()


@dataclass(frozen=True)
class Input:
    """A size is -1 where any will do."""

    variable: Name
    name: str
    type: TensorType
    lod_level: int = 0


@dataclass(frozen=True)
class Stored:
    variable: Name
    name: str
    stop_gradient: bool


@dataclass
class Script:
    inputs: list[Input]
    stored: list[Stored]
    body: list[Statement]
    outputs: list[tuple[str, Name]]

    @property
    def record_names(self) -> list[str]:
        """The tensors of a combined weights file, in its order."""
        return sorted({stored.name for stored in self.stored})


def copy(origin: Origin, sources: Sequence[Name], targets: Sequence[Name]) -> Call:
    """Assigns all targets at once."""
    return Call("copy", origin, {"x": sources}, {"x": targets}, lambda inputs: inputs)


def prune(body: Sequence[Statement], live: set[Name]) -> list[Statement]:
    """The statements that the `live` variables depend on; `live` becomes those that they read."""
    kept: list[Statement] = []
    for statement in reversed(body):
        if isinstance(statement, Branch):
            statement = _prune_branch(statement, live)
        elif isinstance(statement, Loop):
            statement = _prune_loop(statement, live)
        elif not live.isdisjoint(writes := statement.writes) or not (writes or statement.build):
            live.difference_update(writes)
            live.update(statement.reads)
            kept.append(statement)
        if not isinstance(statement, Call) and statement.writes:
            kept.append(statement)
    return kept[::-1]


def _prune_branch(branch: Branch, live: set[Name]) -> Branch:
    writes = [name for name in _assigned([branch]) if name in live]
    live_if_true, live_if_false = set(writes), set(writes)
    if_true, if_false = prune(branch.if_true, live_if_true), prune(branch.if_false, live_if_false)
    if writes:
        live.difference_update(writes)
        live.update(live_if_true, live_if_false, [branch.condition])
    return replace(branch, if_true=if_true, if_false=if_false, writes=writes)


def _prune_loop(loop: Loop, live: set[Name]) -> Loop:
    assigned = _assigned(loop.body)
    carried = live.intersection(assigned)
    if not carried:
        return loop
    while True:
        needed = carried | {loop.condition}
        body = prune(loop.body, needed)
        if needed.intersection(assigned) <= carried:
            live.update(needed, carried, [loop.condition])
            return replace(loop, body=body, writes=[name for name in assigned if name in carried])
        carried |= needed.intersection(assigned)


def _assigned(body: Sequence[Statement]) -> dict[Name, None]:
    """An ordered set, so that loading is repeatable."""
    names: dict[Name, None] = {}
    for statement in body:
        if isinstance(statement, Call):
            names |= dict.fromkeys(statement.writes)
        elif isinstance(statement, Branch):
            names |= _assigned(statement.if_true) | _assigned(statement.if_false)
        else:
            names |= _assigned(statement.body)
    return names
