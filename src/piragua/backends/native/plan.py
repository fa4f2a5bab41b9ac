"""A compiled function as plain data: what the cache stores and the runtime executes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from piragua.ir import Array, Dim, Origin, TensorType


@dataclass(frozen=True)
class Place:
    """A tensor whose address is in a register."""

    type: TensorType
    register: int
    output: int | None = None  # Its position, if it is a result of the function.
    grows: bool = False  # If so, the next register holds the capacity.


@dataclass(frozen=True)
class Finish:
    pass


@dataclass(frozen=True)
class Poll:
    """Lets Python handle signals during a long loop, and resets the countdown in `register`."""

    register: int


@dataclass(frozen=True)
class Violation:
    """The sizes break a guard. If it is `early`, the inputs' sizes alone do."""

    early: bool


@dataclass(frozen=True)
class Allocate:
    place: Place


@dataclass(frozen=True)
class HostCall:
    op: str
    operands: tuple[Any, ...]
    results: tuple[Any, ...]
    attrs: Mapping[str, Any]
    origin: Origin


@dataclass(frozen=True)
class Launched:
    """Describes a launch, for its errors and for profiles."""

    name: str
    ops: tuple[str, ...]
    roles: tuple[str, ...]
    flops: Dim
    culprits: tuple[Origin, ...]  # Per kernel, the op that checks indices.


Event: TypeAlias = Finish | Poll | Violation | Allocate | HostCall | Launched


@dataclass(frozen=True, eq=False)
class Plan:
    code: Array
    tables: Array
    registers: Array  # Their first values.
    symbols: Mapping[str, int]  # Name -> register.
    inputs: tuple[Place, ...]
    early_outputs: tuple[Place, ...]  # Those whose sizes follow from the inputs'.
    output_count: int
    events: Mapping[int, Event]  # Why the runtime may stop at an instruction.
    suits: tuple[Dim, ...]  # A call takes the first plan for which none of these is negative.


@dataclass(frozen=True)
class Artifact:
    plans: tuple[Plan, ...]
    object_code: bytes
    kernel_names: tuple[str, ...]
