"""Generated kernels, and the launches that run them.

The kernels of a launch run in turn on one band of rows, then on the next. What passes between them
stays in a thread's cache, and the threads meet once per launch and not once per kernel.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from piragua.backends.native import llvm_ir
from piragua.backends.native.arena import Lifetime
from piragua.backends.native.fusion import Fusion, Group, Memory
from piragua.backends.native.kernels.contraction import Contraction
from piragua.backends.native.kernels.depthwise import Depthwise
from piragua.backends.native.kernels.fused import Generator
from piragua.backends.native.kernels.loops import Map, OwnKernel, Reduction
from piragua.backends.native.kernels.winograd import WinogradInput, WinogradOutput
from piragua.backends.native.target import Target
from piragua.ir import Dim, Value
from piragua.ir.dims import exact_div, product, total
from piragua.kernel.program import Kernel
from piragua.passes.typical import typical

_GENERATORS: dict[str, type[Generator]] = {
    "": Map,
    "prim.reduce": Reduction,
    "native.contract": Contraction,
    "native.depthwise": Depthwise,
    "native.winograd_input": WinogradInput,
    "native.winograd_output": WinogradOutput,
}


@dataclass(frozen=True)
class Cut:
    """A kernel's work in equal units. Unit n touches only the nth piece of an `aligned` tensor."""

    rows_per_unit: Dim
    aligned: frozenset[Value]


class FusedKernel:
    def __init__(self, fusion: Fusion, group: Group, target: Target) -> None:
        name = group.anchor.name if group.anchor else ""
        self.generator = _GENERATORS.get(name, OwnKernel)(fusion, group, target)
        with Kernel(target.lanes) as kernel:
            self.generator.write()
        self.code = llvm_ir.emit(kernel)
        self.written = {fusion.buffer(x).memory.root: None for x in group.root.outputs}
        pointers = [item for item in self.code.arguments if isinstance(item, Memory)]
        self.touched = dict.fromkeys(memory.root for memory in pointers) | self.written
        self._cuts: dict[Dim, Cut | None] = {}

    @cached_property
    def axis_cuts(self) -> dict[Dim, Cut]:
        """By count of units: one per position of the first axis, of the first two, and so on."""
        axes, footprint = self.generator.axes, self.generator.footprint
        if footprint is None:
            return {}
        cuts, aligned = {}, set(self.touched)
        for axis in (axis for axis, size in enumerate(axes) if size != 1):
            units = product(axes[: axis + 1])
            for memory, address in footprint.accesses:
                if memory is not None and memory.root in aligned:
                    stride = footprint.stride(address, axis)
                    if stride is None or stride * units != memory.root.type.size:
                        aligned.remove(memory.root)
            cuts[units] = Cut(product(axes[axis + 1 :]), frozenset(aligned))
        return cuts

    def cut(self, units: Dim) -> Cut | None:
        """Units may also be runs of finer ones."""
        if units not in self._cuts:
            runs = ((exact_div(finer, units), cut) for finer, cut in self.axis_cuts.items())
            coarse = (Cut(cut.rows_per_unit * run, cut.aligned) for run, cut in runs if run)
            self._cuts[units] = next(coarse, None)
        return self._cuts[units]


@dataclass(eq=False)
class Launch:
    """A single kernel has a unit per row."""

    cuts: dict[FusedKernel, Cut]
    units: Dim

    @staticmethod
    def alone(kernel: FusedKernel) -> Launch:
        return Launch({kernel: Cut(1, frozenset())}, product(kernel.generator.axes))

    @property
    def kernels(self) -> list[FusedKernel]:
        return list(self.cuts)

    @cached_property
    def grain(self) -> int:
        """That of the heaviest kernel: a light one's must not keep the threads from sharing."""
        heaviest = max(self.cuts, key=lambda kernel: typical(kernel.generator.cycles))
        return heaviest.generator.grain if self.cuts[heaviest].rows_per_unit == 1 else 1

    @cached_property
    def written(self) -> dict[Value, None]:
        return {value: None for kernel in self.cuts for value in kernel.written}

    @cached_property
    def lifetimes(self) -> dict[Value, Lifetime]:
        """Of all that it touches, in positions of its kernels."""
        lifetimes: dict[Value, Lifetime] = {}
        for n, kernel in enumerate(self.cuts):
            for value in kernel.touched:
                lifetimes.setdefault(value, Lifetime(n, n)).last = n
        return lifetimes

    @cached_property
    def unit_bytes(self) -> dict[Value, Dim]:
        """Of the tensors that all its kernels cut alike."""
        apart = {v for k, cut in self.cuts.items() for v in k.touched if v not in cut.aligned}
        sizes = {v: exact_div(v.type.size, self.units) for v in self.lifetimes if v not in apart}
        return {v: size * v.dtype.itemsize for v, size in sizes.items() if size is not None}

    @cached_property
    def live_bytes(self) -> Dim:
        """Per unit, where the most is alive."""
        spans = [(self.lifetimes[value], size) for value, size in self.unit_bytes.items()]
        changes = [0] * (len(self.cuts) + 1)
        for at, size in spans:
            changes[at.first] += typical(size)
            changes[at.last + 1] -= typical(size)
        live = list(accumulate(changes))
        peak = live.index(max(live))
        return total(size for at, size in spans if at.first <= peak <= at.last)
