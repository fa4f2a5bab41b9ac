"""Runs a native plan, and hands its `onednn_op` steps to the library by address."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from piragua.backends.native.executable import Executable, KernelTime
from piragua.backends.native.plan import Artifact, Event, HostCall, Place, Plan
from piragua.backends.native.target import Target
from piragua.backends.native.workspace import Workspace, address_of, aligned_empty
from piragua.backends.onednn import library
from piragua.backends.onednn.library import Arg, Handle, Primitive
from piragua.backends.onednn.primitives import RECIPES, Operand, reorder
from piragua.ir import Array, flatten
from piragua.ir.dims import substitute, symbols_in
from piragua.ops.onednn import PREFIX

MAX_PREPARED = 2048  # Pairs of an op and its sizes, per concurrent caller.


class _Site:
    """One op of a plan. All callers share it, and so its reordered weights."""

    def __init__(self, call: HostCall, plan: Plan) -> None:
        self.call = call
        places = flatten(call.operands + call.results)
        symbols = symbols_in(tuple(call.attrs.values())).union(*(p.type.symbols for p in places))
        self.size_registers = [plan.symbols[str(name)] for name in symbols]
        self.weights: list[tuple[Handle, Array]] = []  # By layout, which sizes may change.


@dataclass(frozen=True)
class _Prepared:
    """Per primitive, its arguments: the register that has the address, or an array."""

    allocations: list[tuple[Place, tuple[int, ...]]]
    steps: list[tuple[Primitive, list[Any]]]


class _Session:
    """What one caller at a time needs: a stream, a scratchpad and primitives."""

    def __init__(self) -> None:
        self._stream, self._scratchpad = library.new_stream(), aligned_empty(0)
        self._slot: Callable[..., list[_Prepared]] = lru_cache(MAX_PREPARED)(lambda *key: [])

    def run(self, site: _Site, workspace: Workspace, outputs: list[Any]) -> None:
        registers = workspace.registers
        slot = self._slot(site, *[registers[n] for n in site.size_registers])
        if not slot:
            slot.append(self._prepare(site, workspace))
        for place, shape in slot[0].allocations:
            workspace.allocate(place, outputs, shape)
        for primitive, args in slot[0].steps:
            self._execute(primitive, args, registers)

    def _execute(self, primitive: Primitive, args: list[Any], registers: Any) -> None:
        if primitive.scratch_bytes > len(self._scratchpad):
            self._scratchpad = aligned_empty(primitive.scratch_bytes)
        addresses = [registers[x] if isinstance(x, int) else address_of(x) for x in args]
        primitive.run(self._stream, [*addresses, address_of(self._scratchpad)])

    def _prepare(self, site: _Site, workspace: Workspace) -> _Prepared:
        results = [(place, workspace.shape(place)) for place in flatten(site.call.results)]
        is_empty = not any(prod(shape) for _, shape in results)
        return _Prepared(
            [(place, shape) for place, shape in results if place.grows or place.output is not None],
            [] if is_empty else list(self._steps(site, workspace)),
        )

    def _steps(self, site: _Site, workspace: Workspace) -> Iterator[tuple[Primitive, list[Any]]]:
        call = site.call
        attrs = {name: substitute(v, workspace) for name, v in call.attrs.items()}
        operands = (
            place and Operand(place.register, place.type.dtype, workspace.shape(place))
            for place in call.operands + call.results
        )
        for recipe in RECIPES[call.op.removeprefix(PREFIX)](*operands, **attrs):
            args = {k: x.register if isinstance(x, Operand) else x for k, x in recipe.args.items()}
            wanted = recipe.given_weights and library.layout_of(recipe.descriptor, Arg.WEIGHTS)
            if recipe.given_weights and wanted:
                reordering = partial(_reordering, recipe.given_weights, wanted, args[Arg.WEIGHTS])
                if library.is_same_layout(recipe.given_weights, wanted):
                    pass
                elif attrs["constant_weights"]:
                    args[Arg.WEIGHTS] = self._kept(site, wanted, reordering, workspace)
                else:
                    yield (step := reordering())
                    args[Arg.WEIGHTS] = step[1][1]
            yield Primitive(recipe.descriptor, list(args)), list(args.values())

    def _kept(self, site: _Site, wanted: Handle, reordering: Any, workspace: Workspace) -> Array:
        for layout, weights in site.weights:
            if library.is_same_layout(layout, wanted):
                return weights
        primitive, (source, weights) = reordering()
        self._execute(primitive, [source, weights], workspace.registers)
        site.weights.append(kept := (wanted, np.asarray(weights)))
        return kept[1]


def _reordering(given: Handle, wanted: Handle, source: Any) -> tuple[Primitive, list[Any]]:
    primitive = Primitive(reorder(given, wanted), [Arg.SOURCE, Arg.RESULT])
    return primitive, [source, aligned_empty(library.byte_size(wanted))]


class OneDNNExecutable(Executable):
    """Native kernels run on the caller alone, so that no worker spins against OpenMP's."""

    def __init__(self, artifact: Artifact, constants: Any, target: Target, threads: int) -> None:
        super().__init__(artifact, constants, target, 1)
        self._library_threads = threads
        self._sites = {
            id(event): _Site(event, plan)
            for plan in self.plans
            for event in plan.events.values()
            if isinstance(event, HostCall) and event.op.startswith(PREFIX)
        }

    def _workspace(self, plan: Plan) -> Workspace:
        library.use_threads(self._library_threads)
        workspace = super()._workspace(plan)
        workspace.delegated = workspace.delegated or _Session()
        return workspace

    def _handle(self, event: Event, workspace: Workspace, outputs: list[Any]) -> None:
        if site := self._sites.get(id(event)):
            workspace.delegated.run(site, workspace, outputs)
        else:
            super()._handle(event, workspace, outputs)

    def _timed(self, event: Event, seconds: float, workspace: Workspace) -> list[KernelTime]:
        if not (site := self._sites.get(id(event))):
            return super()._timed(event, seconds, workspace)
        call = site.call
        flops = substitute(call.attrs.get("flops", 0), workspace)
        return [KernelTime(call.op, (call.origin.op or call.op,), seconds, flops, False)]
