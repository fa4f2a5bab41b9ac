"""Gives every stored tensor an address."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from piragua.backends.native.arena import Lifetime, lay_out
from piragua.backends.native.assembler import Assembler
from piragua.backends.native.bytecode import Register
from piragua.backends.native.fusion import Fusion, Memory
from piragua.backends.native.launch import Launch
from piragua.backends.native.plan import Allocate, Place
from piragua.backends.native.schedule import Step
from piragua.backends.native.target import Target
from piragua.backends.native.views import compact
from piragua.backends.native.workspace import ALIGNMENT, aligned_empty
from piragua.ir import Array, Block, Dim, Expr, Operation, TensorType, Value
from piragua.ir.dims import floor_div, maximum, minimum
from piragua.ir.types import DTYPES


def byte_size(type: TensorType) -> Dim:
    return type.size * type.dtype.itemsize


@dataclass(frozen=True)
class Home:
    """`capacity` belongs to a block that grows; `unit_bytes` to a launch's scratch buffer."""

    address: Dim
    capacity: Expr | None = None
    output: int | None = None
    unit_bytes: Dim = 0


@dataclass(frozen=True)
class Banding:
    band: Dim
    scratch_bytes: Dim = 0


class Constants:
    """The weights, end to end. They stay out of the code, and the cache maps them."""

    def __init__(self) -> None:
        self._offsets: dict[Value, int] = {}
        self._size = 0

    def offset(self, value: Value) -> int:
        if value not in self._offsets:
            self._offsets[value] = self._size
            self._size += -(-_elements(value).nbytes // ALIGNMENT) * ALIGNMENT
        return self._offsets[value]

    def to_bytes(self) -> Array:
        data = aligned_empty(self._size)
        data[:] = 0
        for value, start in self._offsets.items():
            array = _elements(value)
            data[start : start + array.nbytes].view(array.dtype).reshape(array.shape)[...] = array
        return data


def _elements(value: Value) -> Array:
    assert value.producer is not None
    return compact(np.asarray(value.producer.attrs["value"]))


class Homes:
    def __init__(
        self,
        body: Block,
        steps: Mapping[Block, list[Step]],
        fusion: Fusion,
        assembler: Assembler,
        constants: Constants,
        target: Target,
    ) -> None:
        self._steps, self._fusion, self._assembler = steps, fusion, assembler
        self._constants, self._target = constants, target
        self._constants_start = assembler.variable(True, Register.CONSTANTS)
        self.of: dict[Value, Home] = {arg: Home(assembler.variable(True)) for arg in body.args}
        for position, result in enumerate(body.results):
            address = assembler.variable(assembler.is_early(result.shape))
            self.of[result] = Home(address, output=position)
        self.counters: dict[Operation, Expr] = {}  # Per scan, the row that it is at.
        self.bandings: dict[Launch, Banding] = {}
        self._rows: dict[Value, tuple[Value, Expr]] = {}
        self._lifetimes: dict[Value, Lifetime] = {}
        self._clock = 0
        self._trace(body)
        self._plan_arena()

    def address(self, value: Value) -> Dim:
        """Of a stored value or a dense view."""
        memory: Memory = self._fusion.buffer(value).memory
        return self.home(memory.root).address + memory.offset * value.dtype.itemsize

    def home(self, root: Value) -> Home:
        if root in self._rows:
            whole, counter = self._rows[root]
            return Home(self.address(whole) + counter * byte_size(root.type))
        if root.producer and root.producer.name == "prim.constant":
            return Home(self._constants_start + self._constants.offset(root))
        return self.of[root]

    def place(self, value: Value) -> Place:
        home = self.home(self._fusion.buffer(value).memory.root)
        register = self._assembler.register(self.address(value))
        return Place(value.type.with_shape(value.shape), register, home.output, bool(home.capacity))

    def _growing(self, early: bool = False) -> Home:
        return Home(self._assembler.variable(early), self._assembler.variable(early))

    def _trace(self, block: Block) -> set[Value]:
        """Record lifetimes, and house the values that control flow passes on."""
        seen: set[Value] = set()
        for step in self._steps[block]:
            self._clock += 1
            started = self._clock
            if isinstance(step, Launch):
                touched = set(self._touch(*step.lifetimes))
            else:
                self._house_carried(step)
                touched = set(self._touch(*step.inputs, *step.outputs))
                for region in step.regions:
                    touched |= self._trace(region)
                # What was there before a loop must last through all its turns.
                self._touch(*(v for v in touched if self._lifetimes[v].first <= started))
            seen |= touched
        self._clock += 1
        return seen | set(self._touch(*block.results))

    def _touch(self, *values: Value) -> list[Value]:
        roots = [self._fusion.buffer(value).memory.root for value in values]
        for root in roots:
            self._lifetimes.setdefault(root, Lifetime(self._clock, self._clock)).last = self._clock
        return roots

    def _house_carried(self, op: Operation) -> None:
        if op.name == "if":
            for values in zip(op.outputs, *(region.results for region in op.regions), strict=True):
                self.of |= dict.fromkeys(values, self._growing())
        elif op.regions:
            body, skip = op.regions[0], int(op.name == "while")
            count = op.attrs.get("carried", len(op.outputs))
            for n in range(count):
                values = op.inputs[skip + n], body.args[n], op.outputs[n]
                self.of |= dict.fromkeys(values, self._growing())
                self.of[body.results[skip + n]] = self._growing()
            if op.name == "scan":
                counter = self.counters[op] = self._assembler.variable()
                rows, wholes = (
                    body.args[count:] + body.results[count:],
                    op.inputs[count:] + op.outputs[count:],
                )
                self._rows |= {
                    row: (whole, counter) for row, whole in zip(rows, wholes, strict=True)
                }

    def _plan_arena(self) -> None:
        assembler, arena = self._assembler, self._growing(early=True)
        scratch = dict(self._plan_scratch())
        sizes: dict[Any, Dim] = {}
        for value in self._lifetimes:
            is_constant = value.producer and value.producer.name == "prim.constant"
            if not (is_constant or value in self.of or value in self._rows or value in scratch):
                if assembler.is_early(value.shape):
                    sizes[value] = byte_size(value.type)
                else:
                    self.of[value] = self._growing()
        offsets, size = lay_out(self._lifetimes, sizes, assembler.named)
        per_thread: Dim = 0
        for banding in self.bandings.values():
            per_thread = assembler.named(maximum(per_thread, banding.scratch_bytes))
        # Every launch uses the same stride, so that a thread's scratch stays in its own cache.
        self.bandings = {k: replace(b, scratch_bytes=per_thread) for k, b in self.bandings.items()}
        self.of |= {value: Home(arena.address + offset) for value, offset in offsets.items()}
        for value, (offset, unit_bytes) in scratch.items():
            self.of[value] = Home(arena.address + size + offset, unit_bytes=unit_bytes)
        needed = assembler.named(size + per_thread * assembler.variable(True, Register.THREADS))
        type = TensorType(DTYPES["u8"], (needed,))
        place = Place(type, assembler.register(arena.address), grows=True)
        assert arena.capacity is not None
        assembler.trap_if_negative(arena.capacity - needed, Allocate(place), in_prologue=True)

    def _plan_scratch(self) -> Iterator[tuple[Value, tuple[Dim, Dim]]]:
        """A tensor that lives within one banded launch needs room for a band only."""
        launches = [s for steps in self._steps.values() for s in steps if isinstance(s, Launch)]
        for launch in launches:
            if len(launch.kernels) == 1:
                self.bandings[launch] = Banding(maximum(launch.units, 1) * launch.grain)
                continue
            grain_bytes = maximum(launch.live_bytes * launch.grain, 1)
            band = maximum(floor_div(self._target.l2_bytes // 3, grain_bytes), 1) * launch.grain
            sizes = {
                value: minimum(band, launch.units) * size
                for value, size in launch.unit_bytes.items()
                if self._lifetimes[value].first == self._lifetimes[value].last
                and value in launch.written
                and value not in self.of
                and value not in self._rows
                and self._assembler.is_early((band, size, launch.units))
            }
            offsets, size = lay_out(launch.lifetimes, sizes, self._assembler.named)
            self.bandings[launch] = Banding(band, size)
            yield from ((v, (offset, launch.unit_bytes[v])) for v, offset in offsets.items())
