"""SSA values, operations and blocks.

An operand or result position is a *slot*: one value, a tuple of values (`Tensor[]`), or None
(absent). Control flow is structured, so a region is exactly one block; it uses outer values
directly and ends in a `return` op.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from piragua.ir.dims import Atom, symbols_in
from piragua.ir.types import Array, DType, Shape, TensorType

Slot: TypeAlias = "Value | tuple[Value, ...] | None"


def flatten(slots: Iterable[Any]) -> list[Any]:
    """The members of slots, in order, without the absent ones."""
    members: list[Any] = []
    for slot in slots:
        if isinstance(slot, tuple | list):
            members += slot
        elif slot is not None:
            members.append(slot)
    return members


def map_slots(function: Callable[[Any], Any], slots: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(
        tuple(map(function, slot))
        if isinstance(slot, tuple | list)
        else (None if slot is None else function(slot))
        for slot in slots
    )


@dataclass(frozen=True, slots=True)
class Origin:
    """Where an op came from: a place in a file or a source line, a name scope and a role.

    `op` names the op that the user wrote, once it has been decomposed.
    """

    source: str = ""
    scope: str = ""
    role: str = ""
    op: str = ""

    def within(self, op: str) -> Origin:
        return Origin(self.source, self.scope, self.role, op)


class Definition(Protocol):
    """What the IR needs to know of an op's definition."""

    @property
    def grad_semantics(self) -> tuple[bool, ...]: ...

    @property
    def has_effect(self) -> bool: ...

    def check(self, op: Operation) -> None:
        """Raises TypeError or ValueError unless the op has this signature."""


class Value:
    __slots__ = ("name", "owner", "stop_gradient", "type", "users")

    def __init__(self, type: TensorType, owner: Operation | Block | None, name: str = "") -> None:
        self.type = type
        self.owner = owner
        self.name = name
        self.stop_gradient = True
        self.users: dict[Operation, None] = {}  # An ordered set, so that passes are repeatable.

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def producer(self) -> Operation | None:
        return self.owner if isinstance(self.owner, Operation) else None

    def replace_uses(self, new: Value) -> None:
        for user in list(self.users):
            user.set_operands(map_slots(lambda v: new if v is self else v, user.operands))

    def __reduce__(self) -> tuple[Any, ...]:
        return Value, (self.type, None, self.name), (None, {"stop_gradient": self.stop_gradient})

    def __repr__(self) -> str:
        return f"%{self.name or '_'}: {self.type}"


class Operation:
    __slots__ = (
        *("attrs", "block", "definition", "name", "next", "operands"),
        *("origin", "previous", "regions", "results"),
    )

    def __init__(
        self,
        name: str,
        operands: Sequence[Slot] = (),
        result_types: Sequence[Any] = (),
        attrs: Mapping[str, Any] | None = None,
        regions: Sequence[Region] = (),
        origin: Origin | None = None,
        definition: Definition | None = None,
    ) -> None:
        self.name = name
        self.attrs = dict(attrs or {})
        self.results: tuple[Slot, ...] = map_slots(lambda type: Value(type, self), result_types)
        self.regions = tuple(regions)
        self.origin = origin or Origin()
        self.definition = definition
        self.block: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self.operands: tuple[Slot, ...] = ()
        self.set_operands(operands)
        for region in self.regions:
            region.parent = self

    @property
    def inputs(self) -> list[Value]:
        return flatten(self.operands)

    @property
    def outputs(self) -> list[Value]:
        return flatten(self.results)

    @property
    def result(self) -> Value:
        return self.outputs[0]

    @property
    def has_effect(self) -> bool:
        return self.name == "return" or bool(self.definition and self.definition.has_effect)

    @property
    def used_symbols(self) -> frozenset[Atom]:
        in_attrs = symbols_in(tuple(self.attrs.values()))
        return in_attrs.union(*(value.type.symbols for value in self.inputs))

    @property
    def new_symbols(self) -> frozenset[Atom]:
        """Symbols that only the results mention: this op may be what gives them a value."""
        symbols = frozenset[Atom]().union(*(value.type.symbols for value in self.outputs))
        return symbols - self.used_symbols if any(s[0] == "_" for s in symbols) else frozenset()

    def get_input_grad_semantics(self) -> list[bool]:
        """Per input, then per mutable attribute: whether the op defines its gradient."""
        if self.definition is None:
            return [True] * len(self.operands)
        return list(self.definition.grad_semantics)

    def set_operands(self, operands: Sequence[Slot]) -> None:
        for value in self.inputs:
            value.users.pop(self, None)
        self.operands = tuple(operands)
        for value in self.inputs:
            value.users[self] = None

    def erase(self) -> None:
        for region in self.regions:
            for op in region.walk():
                op.set_operands(())
        self.set_operands(())
        if self.block is not None:
            self.block.remove(self)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.name, self.operands, (), self.attrs, self.regions, self.origin, self.definition
        return Operation, parts, [self.results]

    def __setstate__(self, state: list[tuple[Slot, ...]]) -> None:
        (self.results,) = state
        for value in self.outputs:
            value.owner = self

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.inputs))})"


class Block:
    """Arguments and a linked list of ops, which may change while it is iterated."""

    def __init__(self) -> None:
        self.args: list[Value] = []
        self.parent: Operation | None = None
        self.first: Operation | None = None
        self.last: Operation | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # Ops go in order and links are rebuilt: following them would recurse once per op.
        return Block, (), (self.args, list(self))

    def __setstate__(self, state: tuple[list[Value], list[Operation]]) -> None:
        self.args, ops = state
        for arg in self.args:
            arg.owner = self
        for op in ops:
            self.insert(op)

    def add_arg(self, type: TensorType, name: str = "") -> Value:
        self.args.append(Value(type, self, name))
        return self.args[-1]

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        op.block = self
        self._link(before.previous if before else self.last, op)
        self._link(op, before)

    def remove(self, op: Operation) -> None:
        self._link(op.previous, op.next)
        op.block = op.previous = op.next = None

    def _link(self, left: Operation | None, right: Operation | None) -> None:
        if left is None:
            self.first = right
        else:
            left.next = right
        if right is None:
            self.last = left
        else:
            right.previous = left

    def finish(self, results: Iterable[Value]) -> None:
        self.insert(Operation("return", list(results)))

    @property
    def terminator(self) -> Operation:
        assert self.last is not None and self.last.name == "return", "the block is not finished"
        return self.last

    @property
    def results(self) -> list[Value]:
        return self.terminator.inputs

    @property
    def ops(self) -> list[Operation]:
        """The ops as they are now, without the `return`."""
        return [op for op in self if op.name != "return"]

    def __iter__(self) -> Iterator[Operation]:
        ops, op = [], self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return (op for op in ops if op.block is self)

    def walk(self) -> Iterator[Operation]:
        """Every op, each before those of its regions."""
        for op in self:
            yield op
            for region in op.regions:
                yield from region.walk()

    def captures(self) -> list[Value]:
        """The outer values that the block uses."""
        ops = list(self.walk())
        inside = {self, *ops, *(region for op in ops for region in op.regions)}
        return list({v: None for op in ops for v in op.inputs if v.owner not in inside})


Region: TypeAlias = Block


@dataclass
class Function:
    body: Block
    name: str = "main"


@dataclass
class Module:
    """A function with the arrays of its `builtin.parameter` ops and the names of its results."""

    function: Function
    parameters: dict[str, Array]
    output_names: list[str]
    # Files that travel with the model, by name, such as `inference.yml`.
    companions: dict[str, bytes] = field(default_factory=dict)
