"""A kernel as data: a tree of instructions, which a backend turns into machine code."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from piragua.errors import PiraguaError
from piragua.ir import Dim, Expr
from piragua.ir.dims import MAX_SIZE, Atom, as_symbol, symbol, symbols_in

_active: ContextVar[Kernel] = ContextVar("kernel")

# The bounds of a kernel's share of the work, which the scheduler sets for each call.
BEGIN, END = symbol("_begin", high=2**62), symbol("_end", high=2**62)
PART_BEGIN, PART_END = symbol("_part_begin"), symbol("_part_end")


@dataclass(eq=False, slots=True)
class Instruction:
    op: str
    result: Any
    args: tuple[Any, ...]
    body: list[Instruction] = field(default_factory=list)


class Kernel:
    """A context manager: while it is entered, the kernel language appends to it.

    The work is `rows` x `parts` independent pieces, of which one call does those in
    [BEGIN, END) x [PART_BEGIN, PART_END).
    """

    def __init__(self, lanes: int = 1) -> None:
        self.lanes = lanes  # Of float32, in one register of the target.
        self.body: list[Instruction] = []
        self.rows: Dim = 1
        self.parts: Dim = 1
        self.varying: dict[Atom, int] = {}  # Symbols that differ by lane -> their lane counts.
        self._open = self.body
        self._serial = itertools.count()

    def __enter__(self) -> Self:
        self._token = _active.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _active.reset(self._token)

    def emit(self, op: str, result: Any, *args: Any) -> None:
        self._open.append(Instruction(op, result, args))

    @contextmanager
    def nest(self, op: str, result: Any, *args: Any) -> Iterator[None]:
        self.emit(op, result, *args)
        outer, self._open = self._open, self._open[-1].body
        try:
            yield
        finally:
            self._open = outer

    def index(self, low: int = 0, high: int = MAX_SIZE, lanes: int = 1) -> Expr:
        """A new symbol for an instruction to define."""
        index = symbol(f"_i{next(self._serial)}", low, high)
        if lanes > 1 and (atom := as_symbol(index)):
            self.varying[atom] = lanes
        return index

    def lanes_of(self, dim: Dim) -> int:
        return max((self.varying.get(name, 1) for name in symbols_in(dim)), default=1)


def current() -> Kernel:
    try:
        return _active.get()
    except LookupError:
        raise PiraguaError("the kernel language works only inside a kernel rule") from None
