"""Joins kernels into launches.

The kernels of a launch run in turn on one band of rows, then on the next. What passes between them
stays in a thread's cache, and the threads meet once per launch and not once per kernel.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import lcm
from typing import TypeAlias

from piragua.backends.native import llvm_ir
from piragua.backends.native.fusion import Fusion, Group, Memory
from piragua.backends.native.kernels.contraction import Contraction
from piragua.backends.native.kernels.depthwise import Depthwise
from piragua.backends.native.kernels.fused import Generator
from piragua.backends.native.kernels.loops import Map, OwnKernel, Reduction
from piragua.backends.native.kernels.winograd import WinogradInput, WinogradOutput
from piragua.backends.native.storage import Kind, kind_of
from piragua.backends.native.target import Target
from piragua.ir import Block, Dim, Operation, Value
from piragua.ir.dims import product
from piragua.kernel.program import Kernel
from piragua.passes.typical import typical, typical_bytes

_GENERATORS: dict[str, type[Generator]] = {
    "": Map,
    "prim.reduce": Reduction,
    "native.contract": Contraction,
    "native.depthwise": Depthwise,
    "native.winograd_input": WinogradInput,
    "native.winograd_output": WinogradOutput,
}
_MIN_UNITS_PER_THREAD = 4


class FusedKernel:
    def __init__(self, fusion: Fusion, group: Group, target: Target) -> None:
        name = group.anchor.name if group.anchor else ""
        self.generator = _GENERATORS.get(name, OwnKernel)(fusion, group, target)
        with Kernel(target.lanes) as kernel:
            self.generator.write()
        self.code = llvm_ir.emit(kernel)
        self.written: set[Value] = {fusion.buffer(x).memory.root for x in group.root.outputs}
        pointers = [item for item in self.code.arguments if isinstance(item, Memory)]
        self.touched: dict[Value, None] = dict.fromkeys(memory.root for memory in pointers)

    @cached_property
    def splits(self) -> dict[Dim, tuple[Dim, set[Value]]]:
        """Ways to cut the work into equal units: count -> (rows per unit, tensors cut alike).

        A tensor is cut alike if unit n touches only the nth of that many equal pieces of it.
        """
        axes, footprint = self.generator.axes, self.generator.footprint
        found = {}
        aligned = set(self.touched)
        for depth in range(1, len(axes) + 1) if footprint else ():
            units = product(axes[:depth])
            for memory, address in footprint.accesses if footprint and axes[depth - 1] != 1 else ():
                if memory is not None and memory.root in aligned and footprint:
                    stride = footprint.stride(address, depth - 1)
                    if stride is None or stride * units != memory.root.type.size:
                        aligned.remove(memory.root)
            found[units] = product(axes[depth:]), set(aligned)
        return found


@dataclass(eq=False)
class Launch:
    kernels: list[FusedKernel]
    options: list[Dim] = field(default_factory=list)  # The unit counts that suit all its kernels.

    @property
    def units(self) -> Dim:
        if len(self.kernels) == 1:
            return product(self.kernels[0].generator.axes)
        return max(self.options, key=typical)

    def rows_per_unit(self, kernel: FusedKernel) -> Dim:
        return 1 if len(self.kernels) == 1 else kernel.splits[self.units][0]

    @property
    def grain(self) -> int:
        return lcm(*(k.generator.grain for k in self.kernels if self.rows_per_unit(k) == 1))

    @property
    def touched(self) -> dict[Value, None]:
        return {value: None for kernel in self.kernels for value in kernel.touched}

    def aligned(self, units: Dim) -> list[Value]:
        apart = {v for k in self.kernels for v in k.touched if v not in k.splits[units][1]}
        return [value for value in self.touched if value not in apart]


Step: TypeAlias = Launch | Operation


class Scheduler:
    def __init__(self, fusion: Fusion, target: Target, threads: int) -> None:
        self.fusion, self.target, self.threads = fusion, target, threads
        self.kernels = {
            op: FusedKernel(fusion, group, target) for op, group in fusion.groups.items()
        }

    def steps(self, block: Block, skipped: set[Operation]) -> Iterator[Step]:
        launch = None
        for op in block.ops:
            if kernel := self.kernels.get(op):
                if launch and (options := self._options(launch, kernel)):
                    launch.kernels.append(kernel)
                    launch.options = options
                    continue
                yield from [launch] if launch else []
                launch = Launch([kernel], list(kernel.splits))
            elif kind_of(op) in (Kind.RUNTIME, Kind.HOST) and op not in skipped:
                yield from [launch, op] if launch else [op]
                launch = None
        yield from [launch] if launch else []

    def _options(self, launch: Launch, kernel: FusedKernel) -> list[Dim]:
        return [
            units
            for units in launch.options
            if units in kernel.splits
            and typical(units) >= _MIN_UNITS_PER_THREAD * self.threads
            and self._can_band(Launch([*launch.kernels, kernel]), units)
        ]

    def _can_band(self, launch: Launch, units: Dim) -> bool:
        aligned, last = set(launch.aligned(units)), launch.kernels[-1]
        earlier = Launch(launch.kernels[:-1])
        written = last.written.union(*(kernel.written for kernel in earlier.kernels))
        if not written & last.touched.keys() & earlier.touched.keys() <= aligned:
            return False
        # Every band reads all the weights, so they must stay in the cache too.
        weights = [v for v in launch.touched if v not in aligned and v.type.constant is not None]
        return sum(typical_bytes(value.type) for value in weights) <= self.target.l2_bytes * 1.25
