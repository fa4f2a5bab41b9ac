"""Runs a compiled plan: one native call, which returns early only when it needs Python."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from piragua.backends.native import jit, pool
from piragua.backends.native.bytecode import Register
from piragua.backends.native.plan import (
    Allocate,
    Artifact,
    Event,
    Finish,
    HostCall,
    Launched,
    Place,
    Plan,
    Poll,
    Violation,
)
from piragua.backends.native.target import Target
from piragua.backends.native.workspace import Workspace, address_of
from piragua.errors import InferError, InputError
from piragua.ir import Array, flatten, map_slots
from piragua.ir.dims import MAX_SIZE, as_symbol, evaluate, substitute
from piragua.schema import op_info
from piragua.tracing.evaluator import Evaluator

POLL_INTERVAL = 256


class GuardFailed(Exception):
    """The plan does not serve these inputs. They may still be valid."""

    def __init__(self, early: bool) -> None:
        self.early = early


@dataclass(frozen=True)
class KernelTime:
    name: str
    ops: tuple[str, ...]
    seconds: float
    flops: int
    is_host: bool
    roles: tuple[str, ...] = ()


class Executable:
    """Immutable, so any number of threads may call it; each call borrows a workspace."""

    def __init__(self, artifact: Artifact, constants: Any, target: Target, threads: int) -> None:
        self.plans, self.threads = artifact.plans, threads
        self._library = jit.Library(artifact.object_code, artifact.kernel_names, target)
        self._kernels = np.array(self._library.addresses, np.int64)
        self._constants = np.frombuffer(constants, np.uint8)
        self._prepare = lru_cache(256)(partial(_prepare, self.plans))
        self.release_memory()

    def release_memory(self) -> None:
        self._idle: dict[Plan, list[Workspace]] = {plan: [] for plan in self.plans}

    def _workspace(self, plan: Plan) -> Workspace:
        try:
            return self._idle[plan].pop()
        except IndexError:
            workspace = Workspace(plan)
        for register, array in (
            (Register.CODE, plan.code),
            (Register.TABLES, plan.tables),
            (Register.KERNELS, self._kernels),
            (Register.CONSTANTS, self._constants),
        ):
            workspace.registers[register] = address_of(array)
        workspace.registers[Register.THREADS] = self.threads
        return workspace

    def __call__(
        self, inputs: Sequence[Array], times: list[KernelTime] | None = None
    ) -> list[Array]:
        plan, sizes, shapes = self._prepare(*[array.shape for array in inputs])
        inputs = [np.asarray(x, order="C") if x.flags.aligned else x.copy() for x in inputs]
        outputs: list[Any] = [None] * plan.output_count
        team, workspace = pool.team(self.threads), self._workspace(plan)
        registers = workspace.registers
        registers[Register.POOL], registers[Register.STEPPING] = team.address, times is not None
        for register, size in sizes:
            registers[register] = size
        for place, array in zip(plan.inputs, inputs, strict=True):
            registers[place.register] = address_of(array)
        for place, shape in zip(plan.early_outputs, shapes, strict=True):
            workspace.allocate(place, outputs, shape)
        at = -1
        while True:
            started = time.perf_counter()
            at = team.run(0, workspace.address, at + 1)
            if (event := plan.events.get(at)) is None:
                raise InputError("the inputs are too large: a size overflows 64 bits")
            if isinstance(event, Finish | Violation):
                self._idle[plan].append(workspace)
                if isinstance(event, Violation):
                    raise GuardFailed(event.early)
                return outputs
            self._handle(event, workspace, outputs)
            if times is not None:
                times += self._timed(event, time.perf_counter() - started, workspace)

    def _handle(self, event: Event, workspace: Workspace, outputs: list[Any]) -> None:
        _handle(event, workspace, outputs)

    def _timed(self, event: Event, seconds: float, workspace: Workspace) -> list[KernelTime]:
        return _timed(event, seconds, workspace)


def _shape(place: Place, sizes: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(evaluate(dim, sizes) for dim in place.type.shape)


def _prepare(plans: Sequence[Plan], *shapes: tuple[int, ...]) -> tuple[Plan, Any, Any]:
    """Input shapes -> the plan, the registers that they set, and its early outputs' shapes."""
    sizes: dict[str, int] = {}
    for place, shape in zip(plans[0].inputs, shapes, strict=True):
        if max(shape, default=0) > MAX_SIZE:
            raise InputError(f"a size must be at most {MAX_SIZE}, got {list(shape)}")
        for dim, size in zip(place.type.shape, shape, strict=True):
            if name := as_symbol(dim):
                sizes.setdefault(name, size)
        if _shape(place, sizes) != shape:
            raise GuardFailed(early=True)
    plan = next(plan for plan in plans if all(evaluate(slack, sizes) >= 0 for slack in plan.suits))
    outputs = [_shape(place, sizes) for place in plan.early_outputs]
    if any(size < 0 for shape in outputs for size in shape):
        raise GuardFailed(early=True)
    return plan, [(plan.symbols[name], size) for name, size in sizes.items()], outputs


def _handle(event: Event, workspace: Workspace, outputs: list[Any]) -> None:
    match event:
        case Allocate(place):
            workspace.allocate(place, outputs, workspace.shape(place))
        case Poll(register):
            workspace.registers[register] = POLL_INTERVAL
        case Launched() if fault := workspace.registers[Register.FAULT]:
            origin = event.culprits[fault - 1]
            error = InferError(f"{origin.op}: an index is out of range")
            error.context += [f"from {origin.source}"] if origin.source else []
            raise error
        case HostCall():
            _call_host(event, workspace, outputs)


def _call_host(call: HostCall, workspace: Workspace, outputs: list[Any]) -> None:
    attrs = {name: substitute(value, workspace) for name, value in call.attrs.items()}
    with Evaluator(call.origin) as evaluator:
        operands = map_slots(lambda place: evaluator.constant(workspace.view(place)), call.operands)
        results = evaluator.apply(op_info(call.op), operands, attrs)
    for place, result in zip(flatten(call.results), flatten(results), strict=True):
        array = result.type.content
        for dim, size in zip(place.type.shape, array.shape, strict=True):
            if name := as_symbol(dim):
                workspace.define(name, size)
        workspace.allocate(place, outputs, array.shape)
        if array.size:
            workspace.view(place)[...] = array


def _timed(event: Event, seconds: float, workspace: Workspace) -> list[KernelTime]:
    if isinstance(event, Launched):
        flops = substitute(event.flops, workspace)
        return [KernelTime(event.name, event.ops, seconds, flops, False, event.roles)]
    if isinstance(event, HostCall):
        return [KernelTime(event.op, (event.origin.op or event.op,), seconds, 0, True)]
    return []
