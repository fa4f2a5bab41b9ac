"""Joins kernels into launches.

The kernels of a launch run in turn on one band of rows, then on the next. What passes between them
stays in a thread's cache, and the threads meet once per launch and not once per kernel.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from math import lcm
from typing import Any, TypeAlias

from piragua.backends.native import llvm_ir
from piragua.backends.native.arena import Lifetime
from piragua.backends.native.fusion import Fusion, Group, Memory
from piragua.backends.native.kernels.contraction import Contraction
from piragua.backends.native.kernels.depthwise import Depthwise
from piragua.backends.native.kernels.fused import Generator
from piragua.backends.native.kernels.loops import Map, OwnKernel, Reduction
from piragua.backends.native.kernels.winograd import WinogradInput, WinogradOutput
from piragua.backends.native.storage import Kind, kind_of
from piragua.backends.native.target import Target
from piragua.ir import Block, Dim, Operation, Value
from piragua.ir.dims import ceil_div, exact_div, product, total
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
_MAX_CHAIN = 512


class FusedKernel:
    def __init__(self, fusion: Fusion, group: Group, target: Target) -> None:
        name = group.anchor.name if group.anchor else ""
        self.generator = _GENERATORS.get(name, OwnKernel)(fusion, group, target)
        with Kernel(target.lanes) as kernel:
            self.generator.write()
        self.code = llvm_ir.emit(kernel)
        self.written = {fusion.buffer(x).memory.root: None for x in group.root.outputs}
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
    """Several kernels share the count of `units`; a single one has a unit per row."""

    kernels: list[FusedKernel]
    units: Dim

    def rows_per_unit(self, kernel: FusedKernel) -> Dim:
        return 1 if len(self.kernels) == 1 else kernel.splits[self.units][0]

    @property
    def grain(self) -> int:
        return lcm(*(k.generator.grain for k in self.kernels if self.rows_per_unit(k) == 1))

    @cached_property
    def written(self) -> dict[Value, None]:
        return {value: None for kernel in self.kernels for value in kernel.written}

    @cached_property
    def lifetimes(self) -> dict[Value, Lifetime]:
        """Of all that it touches, in positions of its kernels."""
        lifetimes: dict[Value, Lifetime] = {}
        for n, kernel in enumerate(self.kernels):
            for value in (*kernel.touched, *kernel.written):
                lifetimes.setdefault(value, Lifetime(n, n)).last = n
        return lifetimes

    @cached_property
    def unit_bytes(self) -> dict[Value, Dim]:
        """Of the tensors that all its kernels cut alike."""
        apart = {v for k in self.kernels for v in k.touched if v not in k.splits[self.units][1]}
        sizes = {v: exact_div(v.type.size, self.units) for v in self.lifetimes if v not in apart}
        return {v: size * v.dtype.itemsize for v, size in sizes.items() if size is not None}

    @cached_property
    def live_bytes(self) -> Dim:
        """Per unit, where the most is alive."""
        spans = [(self.lifetimes[value], size) for value, size in self.unit_bytes.items()]
        moments = (
            [s for at, s in spans if at.first <= n <= at.last] for n in range(len(self.kernels))
        )
        return total(max(moments, key=lambda sizes: sum(map(typical, sizes))))


Step: TypeAlias = Launch | Operation


@dataclass
class _Band:
    """What is known of a growing launch, were it cut into this many units."""

    units: Dim
    apart: set[Value] = field(default_factory=set)
    touched: set[Value] = field(default_factory=set)
    written: set[Value] = field(default_factory=set)
    weight_bytes: int = 0

    def add(self, kernel: FusedKernel, cache_bytes: int) -> bool:
        """False if the kernel cannot join, or should not."""
        if self.units not in kernel.splits:
            return False
        aligned = kernel.splits[self.units][1]
        apart = kernel.touched.keys() - aligned
        self.weight_bytes += sum(
            typical_bytes(v.type) for v in apart - self.apart if v.type.constant is not None
        )
        self.apart |= apart
        self.written |= kernel.written.keys()
        passed_on = self.touched & kernel.touched.keys() & self.written
        self.touched |= kernel.touched.keys()
        unit_bytes = sum(typical_bytes(value.type) for value in aligned) / typical(self.units)
        # Every band reads all the weights, so they must stay in the cache too.
        fits = max(self.weight_bytes, unit_bytes) <= cache_bytes
        return fits and not passed_on & self.apart


class Scheduler:
    def __init__(self, fusion: Fusion, target: Target, threads: int) -> None:
        self.fusion, self.target, self.threads = fusion, target, threads
        groups = fusion.groups.items()
        self.kernels = {op: FusedKernel(fusion, group, target) for op, group in groups}

    def steps(self, block: Block, skipped: set[Operation]) -> Iterator[Step]:
        waiting: list[FusedKernel] = []
        for op in block.ops:
            if op in self.kernels:
                waiting.append(self.kernels[op])
            elif kind_of(op) in (Kind.RUNTIME, Kind.HOST) and op not in skipped:
                yield from self._launches(waiting)
                yield op
                waiting = []
        yield from self._launches(waiting)

    def _launches(self, kernels: list[FusedKernel]) -> Iterator[Launch]:
        """Greedily the longest chain; of its cuts, the finest."""
        start = 0
        while start < len(kernels):
            first = kernels[start]
            options = [(1, 0, product(first.generator.axes))]
            for units in first.splits:
                if units != 0 and shares_evenly(typical(units), self.threads) >= 0:
                    band, chain = _Band(units), kernels[start : start + _MAX_CHAIN]
                    limit = self.target.l2_bytes * 5 // 4
                    length = len(list(takewhile(partial(band.add, cache_bytes=limit), chain)))
                    options += [(length, typical(units), units)] * (length > 1)
            length, _, units = max(options, key=lambda option: option[:2])
            yield Launch(kernels[start : start + length], units)
            start += length


def shares_evenly(units: Dim, threads: int) -> Any:
    """Not negative if no thread gets much more than its share of the units."""
    return 7 * units - 6 * threads * ceil_div(units, threads)
