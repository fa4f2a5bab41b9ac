"""What both readers make of a program: statements that assign to variables, not yet SSA."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

from piragua.errors import FormatError
from piragua.formats.structural import STRUCTURAL
from piragua.ir import Origin, TensorType
from piragua.schema.roles import BACKWARD, LOSS

_MAIN_SLOTS = ("Out", "Output", "Y", "Loss")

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

    @property
    def reads(self) -> list[Name]:
        return [name for names in self.inputs.values() for name in names]

    @property
    def writes(self) -> list[Name]:
        return [name for names in self.outputs.values() for name in names]


@dataclass
class Branch:
    """`prune` fills in `reads`, and `writes`: the variables that it assigns for later use."""

    origin: Origin
    condition: Name
    if_true: list[Statement]
    if_false: list[Statement]
    reads: Collection[Name] = ()
    writes: Sequence[Name] = ()


@dataclass
class Loop:
    """The body assigns the next `condition`. `prune` fills in `reads` and the carried `writes`."""

    origin: Origin
    condition: Name
    body: list[Statement]
    reads: Collection[Name] = ()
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
    declared: Mapping[Name, TensorType]

    def __post_init__(self) -> None:
        names = [item.name for item in self.inputs] + [item.name for item in self.stored]
        for name in names + [name for name, _ in self.outputs]:
            if not isinstance(name, str):
                raise FormatError(f"a name must be text, got {name!r}")

    @property
    def record_names(self) -> list[str]:
        """The tensors of a combined weights file, in its order."""
        return sorted({stored.name for stored in self.stored})


def copy(origin: Origin, source: Name, target: Name) -> Call:
    return structural("assign", origin, [source], [[target]], {})


def copies(origin: Origin, sources: Sequence[Name], targets: Sequence[Name]) -> list[Statement]:
    """Assigns all targets at once, by statements that `prune` can drop one by one."""
    held = [("next", target) for target in targets]
    pairs = zip([*sources, *held], [*held, *targets], strict=True)
    return [copy(origin, source, target) for source, target in pairs]


def structural(
    name: str,
    origin: Origin,
    operands: Sequence[Name],
    results: Sequence[Sequence[Name]],
    attrs: Mapping[str, Any],
) -> Call:
    outputs = {str(position): names for position, names in enumerate(results)}
    return Call(name, origin, {"": operands}, outputs, partial(STRUCTURAL[name], attrs))


def select(origin: Origin, mask: Name, candidates: Sequence[Name], target: Name) -> Branch:
    """Paddle's `select_input`, which its exporters only ever give two candidates."""
    if_false, if_true = (copy(origin, candidate, target) for candidate in candidates)
    return Branch(origin, mask, [if_true], [if_false])


def forward_part(body: Sequence[Statement]) -> list[Statement]:
    """A training program up to its loss. PIR gives no role to the ops that seed the gradient."""
    forward = list(takewhile(lambda statement: statement.origin.role != BACKWARD, body))
    while forward and isinstance(last := forward[-1], Call) and last.op in ("full", "full_like"):
        forward.pop()
    return [statement for statement in forward if statement.origin.role in ("", LOSS)]


def forward_results(body: Sequence[Statement]) -> list[tuple[str, Name]]:
    """The outputs of a program that fetches nothing: the main results of ops that none reads."""
    read: set[Name] = set()
    results: list[Name] = []
    for step in reversed(forward_part(body)):
        if isinstance(step, Call) and step.reads and read.isdisjoint(step.writes):
            main = (step.outputs[slot] for slot in _MAIN_SLOTS if slot in step.outputs)
            results += next(main, step.writes)[:1]
        read.update(name for call in _calls([step]) for name in call.reads)
        if not isinstance(step, Call):
            read.add(step.condition)
    return [(str(name), name) for name in results[::-1]]


def prune(body: Sequence[Statement], live: set[Name]) -> list[Statement]:
    """The statements that the `live` variables depend on; `live` becomes those that they read.

    A call that assigns nothing is there for its effect, and stays.
    """
    kept: list[Statement] = []
    for statement in reversed(body):
        writes = statement.writes if isinstance(statement, Call) else assigned([statement])
        needed = [name for name in writes if name in live]
        if not needed and (writes or not isinstance(statement, Call)):
            continue
        if isinstance(statement, Branch):
            statement = _prune_branch(statement, needed)
        elif isinstance(statement, Loop):
            statement = _prune_loop(statement, set(needed))
        live.difference_update(needed)
        live.update(statement.reads)
        kept.append(statement)
    return kept[::-1]


def _prune_branch(branch: Branch, writes: list[Name]) -> Branch:
    live_if_true, live_if_false = set(writes), set(writes)
    if_true, if_false = prune(branch.if_true, live_if_true), prune(branch.if_false, live_if_false)
    reads = live_if_true | live_if_false | {branch.condition}
    return replace(branch, if_true=if_true, if_false=if_false, reads=reads, writes=writes)


def _prune_loop(loop: Loop, carried: set[Name]) -> Loop:
    changed = assigned(loop.body)
    while True:
        live = carried | {loop.condition}
        body = prune(loop.body, live)
        if live.intersection(changed) <= carried:
            writes = [name for name in changed if name in carried]
            return replace(loop, body=body, reads=live | carried | {loop.condition}, writes=writes)
        carried |= live.intersection(changed)


def assigned(body: Sequence[Statement]) -> dict[Name, None]:
    """An ordered set, so that loading is repeatable."""
    return {name: None for call in _calls(body) for name in call.writes}


def _calls(body: Sequence[Statement]) -> list[Call]:
    calls = []
    for statement in body:
        if isinstance(statement, Call):
            calls.append(statement)
        elif isinstance(statement, Branch):
            calls += _calls(statement.if_true) + _calls(statement.if_false)
        else:
            calls += _calls(statement.body)
    return calls
