"""Turns the scheduled steps of a function into the runtime's instructions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from piragua.backends.native.assembler import Assembler, Instruction
from piragua.backends.native.bytecode import MAX_ARGUMENTS, Op
from piragua.backends.native.fusion import Memory
from piragua.backends.native.homes import Constants, Homes, byte_size
from piragua.backends.native.launch import FusedKernel, Launch
from piragua.backends.native.llvm_ir import Emitted
from piragua.backends.native.plan import (
    Allocate,
    Finish,
    HostCall,
    Launched,
    Plan,
    Poll,
    Violation,
)
from piragua.backends.native.schedule import Scheduler
from piragua.errors import PiraguaError
from piragua.ir import Block, Dim, Operation, Origin, Value, map_slots
from piragua.ir.dims import as_symbol, minimum, total


class KernelTable:
    """Each distinct kernel once."""

    def __init__(self) -> None:
        self.functions: dict[str, Emitted] = {}
        self._numbers: dict[str, int] = {}

    def number(self, kernel: FusedKernel) -> int:
        if len(kernel.code.arguments) > MAX_ARGUMENTS:
            raise PiraguaError(f"{kernel.generator.group.root.name} has too many operands")
        if kernel.code.text not in self._numbers:
            self.functions[f"{kernel.generator.name}_{len(self._numbers)}"] = kernel.code
        return self._numbers.setdefault(kernel.code.text, len(self._numbers))


class Planner:
    def __init__(
        self, body: Block, scheduler: Scheduler, kernels: KernelTable, constants: Constants
    ) -> None:
        self._body, self._kernels = body, kernels
        self._assembler = assembler = Assembler()
        self.is_early = assembler.is_early
        self._tables: list[int] = []
        for arg in body.args:
            for name in sorted(arg.type.symbols):
                assembler.declare(name, early=True)
        early_guards = [
            op
            for op in body
            if op.name == "prim.guard" and assembler.is_early(op.attrs["condition"])
        ]
        for op in early_guards:
            self._guard(op, in_prologue=True)
        blocks = [body, *(region for op in body.walk() for region in op.regions)]
        self._steps = {block: list(scheduler.steps(block, set(early_guards))) for block in blocks}
        fusion, target = scheduler.fusion, scheduler.target
        self._homes = Homes(body, self._steps, fusion, assembler, constants, target)
        self._allocated = {x for x in body.results if assembler.is_early(x.shape)}

    @property
    def launches(self) -> list[Launch]:
        return [
            step for steps in self._steps.values() for step in steps if isinstance(step, Launch)
        ]

    def plan(self, suits: tuple[Dim, ...] = ()) -> Plan:
        early_outputs = tuple(
            self._homes.place(x) for x in self._body.results if x in self._allocated
        )
        inputs = tuple(map(self._homes.place, self._body.args))
        self._block(self._body)
        self._assembler.trap_if_negative(-1, Finish())
        code, events = self._assembler.finish()
        return Plan(
            code=code,
            tables=np.array(self._tables, np.int64),
            registers=np.array(self._assembler.registers, np.int64),
            symbols={str(name): register for name, register in self._assembler.symbols.items()},
            inputs=inputs,
            early_outputs=early_outputs,
            output_count=len(self._body.results),
            events=events,
            suits=suits,
        )

    def _block(self, block: Block) -> None:
        handlers = {
            "prim.guard": self._guard,
            "prim.read_dims": self._read_dims,
            "if": self._if,
            "while": self._while,
            "scan": self._scan,
        }
        for step in self._steps[block]:
            if isinstance(step, Launch):
                self._launch(step)
            else:
                handlers.get(step.name, self._host_call)(step)

    def _allocate(self, roots: Iterable[Value]) -> None:
        """Before a tensor is first written, if its size was not known at the start."""
        for root in roots:
            home = self._homes.home(root)
            if root not in self._allocated and (home.capacity or home.output is not None):
                self._allocated.add(root)
                slack = home.capacity - byte_size(root.type) if home.capacity else -1
                self._assembler.trap_if_negative(slack, Allocate(self._homes.place(root)))

    def _launch(self, launch: Launch) -> None:
        self._allocate(launch.written)
        register, banding = self._assembler.register, self._homes.bandings[launch]
        generators = [kernel.generator for kernel in launch.kernels]
        is_alone = len(generators) == 1
        header = (
            *(launch.units, launch.grain, banding.band),
            *((generators[0].parts, generators[0].prefers_parts) if is_alone else (1, 0)),
            *(total(generator.cycles for generator in generators), banding.scratch_bytes),
        )
        words = [*map(register, header), len(generators)]
        for kernel in launch.kernels:
            parts = 1 if is_alone else kernel.generator.parts
            words += [self._kernels.number(kernel), register(launch.cuts[kernel].rows_per_unit)]
            words += [register(parts), len(kernel.code.arguments)]
            for argument in kernel.code.arguments:
                words += map(register, self._argument(argument))
        ops = [op for generator in generators for op in reversed(generator.group.ops)]
        names = Counter(generator.name for generator in generators)
        described = Launched(
            name=" + ".join(
                f"{count} {name}" if count > 1 else name for name, count in names.items()
            ),
            roles=tuple(dict.fromkeys(op.origin.role for op in ops if op.origin.role)),
            ops=tuple(dict.fromkeys(op.origin.op or op.name for op in ops)),
            flops=total(generator.flops for generator in generators),
            culprits=tuple(_culprit(generator.group.ops) for generator in generators),
        )
        self._assembler.emit(Op.LAUNCH, len(self._tables), event=described)
        self._tables += words

    def _argument(self, argument: Memory | Dim) -> tuple[Dim, Dim]:
        if not isinstance(argument, Memory):
            return argument, 0
        home = self._homes.home(argument.root)
        return home.address + argument.offset * argument.root.dtype.itemsize, home.unit_bytes

    def _guard(self, op: Operation, in_prologue: bool = False) -> None:
        condition = op.attrs["condition"]
        slack = minimum(condition.slack, -condition.slack) if condition.exact else condition.slack
        event = Violation(self._assembler.is_early(condition))
        self._assembler.trap_if_negative(slack, event, in_prologue)

    def _load(self, op: Op, address: Dim, into: Dim) -> Dim:
        register = self._assembler.register(address)
        self._assembler.emit(op, self._assembler.declare(str(into)), register)
        return into

    def _read_dims(self, op: Operation) -> None:
        assert op.result.type.content is not None
        for position, dim in enumerate(op.result.type.content.flat):
            if (name := as_symbol(dim)) and name not in self._assembler.symbols:
                self._load(Op.LOAD_WORD, self._homes.address(op.inputs[0]) + 8 * position, dim)

    def _host_call(self, op: Operation) -> None:
        for value in op.outputs:
            for name in sorted(value.type.symbols):
                self._assembler.declare(name)
        operands, results = (map_slots(self._homes.place, x) for x in (op.operands, op.results))
        event = HostCall(op.name, operands, results, op.attrs, op.origin)
        self._assembler.trap_if_negative(-1, event)

    def _flag(self, predicate: Value) -> Dim:
        return self._load(Op.LOAD_BYTE, self._homes.address(predicate), self._assembler.variable())

    def _jump_if(self, dim: Dim, target: object = None) -> Instruction:
        return self._assembler.emit(Op.JUMP_IF, target, self._assembler.register(dim))

    def _if(self, op: Operation) -> None:
        to_else = self._jump_if(1 - self._flag(op.inputs[0]))
        self._branch(op, op.regions[0])
        to_end = self._jump_if(1)
        to_else.a = self._assembler.here()
        self._branch(op, op.regions[1])
        to_end.a = self._assembler.here()

    def _branch(self, op: Operation, region: Block) -> None:
        self._block(region)
        self._assembler.move(_size_pairs(op.outputs, region.results))

    def _while(self, op: Operation) -> None:
        body = op.regions[0]
        self._assembler.move(_size_pairs(body.args, op.inputs[1:]))
        to_end = self._jump_if(1 - self._flag(op.inputs[0]))
        top = self._assembler.here()
        self._block(body)
        again = self._flag(body.results[0])
        self._turn(body.args, body.results[1:], _size_pairs(body.args, body.results[1:]))
        self._jump_if(again, top)
        to_end.a = self._assembler.here()
        self._assembler.move(_size_pairs(op.outputs, body.args))

    def _scan(self, op: Operation) -> None:
        body, count, row = op.regions[0], op.attrs["carried"], self._homes.counters[op]
        length, backward = op.inputs[count].shape[0], op.attrs["reverse"]
        self._allocate(op.outputs[count:])
        self._assembler.move([(row, length - 1 if backward else 0)])
        to_end = self._jump_if(1 - length)
        top = self._assembler.here()
        self._block(body)
        self._turn(body.args[:count], body.results[:count], [(row, row + (-1 if backward else 1))])
        self._jump_if(row + 1 if backward else length - row, top)
        to_end.a = self._assembler.here()

    def _turn(self, old: list[Value], new: list[Value], moves: list[tuple[Dim, Dim]]) -> None:
        """End a loop's turn: the carried values swap blocks, so that none is copied."""
        for pair in zip(old, new, strict=True):
            a, b = map(self._homes.home, pair)
            assert a.capacity and b.capacity
            moves += [(a.address, b.address), (a.capacity, b.capacity)]
            moves += [(b.address, a.address), (b.capacity, a.capacity)]
        countdown = self._assembler.variable()
        self._assembler.move([*moves, (countdown, countdown - 1)])
        self._assembler.trap_if_negative(countdown, Poll(self._assembler.register(countdown)))


def _size_pairs(targets: list[Value], sources: list[Value]) -> list[tuple[Dim, Dim]]:
    pairs = zip(targets, sources, strict=True)
    return [pair for a, b in pairs for pair in zip(a.shape, b.shape, strict=True)]


def _culprit(ops: list[Operation]) -> Origin:
    return next((op for op in ops if op.name == "prim.gather"), ops[0]).origin
