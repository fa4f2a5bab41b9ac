"""Writes the runtime's instructions. A dim becomes a register, computed where it is needed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.backends.native.bytecode import Op, Register
from piragua.backends.native.plan import Event
from piragua.ir import Array, Dim, Expr
from piragua.ir.dims import Atom, as_symbol, fresh_value, symbols_in

_ATOM_OPS = {"//": Op.FLOOR_DIVIDE, "min": Op.MINIMUM, "max": Op.MAXIMUM}


@dataclass(eq=False)
class Instruction:
    op: Op
    a: Any  # A register, a position in the tables, or the instruction that a jump lands after.
    b: int = 0
    c: int = 0
    event: Event | None = None


class Assembler:
    """What follows from *early* symbols is computed once, in a prologue."""

    def __init__(self) -> None:
        self.prologue: list[Instruction] = []
        self.body: list[Instruction] = []
        self.registers = [0] * Register.FIRST_FREE
        self.symbols: dict[str, int] = {}
        self.early: set[str] = set()
        self._constants: dict[int, int] = {0: Register.ZERO}
        self._computed: dict[tuple[Op, int, int], int] = {}
        self._early_dims: dict[Dim, int] = {}
        self._early_registers: set[int] = {Register.ZERO}

    def new_register(self, initial: int = 0) -> int:
        self.registers.append(initial)
        return len(self.registers) - 1

    def declare(self, name: str, early: bool = False, register: int | None = None) -> int:
        if name not in self.symbols:
            self.symbols[name] = self.new_register() if register is None else register
            if early:
                self.early.add(name)
                self._early_registers.add(self.symbols[name])
        return self.symbols[name]

    def variable(self, early: bool = False, register: int | None = None) -> Expr:
        """A register as a dim."""
        symbol = fresh_value()
        self.declare(str(symbol), early, register)
        return symbol

    def is_early(self, item: object) -> bool:
        return symbols_in(item) <= self.early

    def named(self, dim: Dim) -> Dim:
        """An early dim as a single symbol, which keeps the expressions built on it small."""
        return self.variable(True, self.register(dim)) if isinstance(dim, Expr) else dim

    def register(self, dim: Dim) -> int:
        if not isinstance(dim, Expr):
            if dim not in self._constants:
                self._constants[dim] = self.new_register(max(-(2**63), min(dim, 2**63 - 1)))
                self._early_registers.add(self._constants[dim])
            return self._constants[dim]
        if dim in self._early_dims:
            return self._early_dims[dim]
        result = None
        for monomial, coefficient in sorted(dim.terms.items()):
            factors = list(map(self._atom, monomial))
            factors += [self.register(coefficient)] if coefficient != 1 or not monomial else []
            term = factors[0]
            for factor in factors[1:]:
                term = self._compute(Op.MULTIPLY, term, factor)
            result = term if result is None else self._compute(Op.ADD, result, term)
        assert result is not None
        if result in self._early_registers:
            self._early_dims[dim] = result
        return result

    def _atom(self, atom: Atom) -> int:
        if atom.kind == "symbol":
            return self.symbols[atom]
        return self._compute(_ATOM_OPS[atom.kind], *map(self.register, atom.args))

    def _compute(self, op: Op, b: int, c: int) -> int:
        if (op, b, c) in self._computed:
            return self._computed[op, b, c]
        instruction = Instruction(op, result := self.new_register(), b, c)
        if {b, c} <= self._early_registers:
            self._computed[op, b, c] = result
            self._early_registers.add(result)
            self.prologue.append(instruction)
        else:
            self.body.append(instruction)
        return result

    def emit(self, op: Op, a: Any, b: int = 0, event: Event | None = None) -> Instruction:
        self.body.append(Instruction(op, a, b, event=event))
        return self.body[-1]

    def trap_if_negative(self, dim: Dim, event: Event, in_prologue: bool = False) -> None:
        instruction = Instruction(Op.TRAP_IF, 0, self.register(dim), event=event)
        (self.prologue if in_prologue else self.body).append(instruction)

    def move(self, assignments: list[tuple[Dim, Dim]]) -> None:
        """Give symbols new values, all at once."""
        pairs = [(as_symbol(target), value) for target, value in assignments if target != value]
        held = [self.emit(Op.ADD, self.new_register(), self.register(v)).a for _, v in pairs]
        for (name, _), register in zip(pairs, held, strict=True):
            assert name is not None
            self.emit(Op.ADD, self.declare(name), register)

    def here(self) -> Instruction:
        """A place to jump to."""
        return self.emit(Op.ADD, Register.ZERO)

    def finish(self) -> tuple[Array, dict[int, Event]]:
        listing = self.prologue + self.body
        position = {instruction: n for n, instruction in enumerate(listing)}
        rows = [(i.op, position[i.a] + 1 if i.op is Op.JUMP_IF else i.a, i.b, i.c) for i in listing]
        return np.array(rows, np.int64), {n: i.event for n, i in enumerate(listing) if i.event}
