"""Orders the kernels, and joins as many as it can into each launch."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeAlias

from piragua.backends.native.fusion import Fusion
from piragua.backends.native.launch import Cut, FusedKernel, Launch
from piragua.backends.native.storage import Kind, kind_of
from piragua.backends.native.target import Target
from piragua.ir import Block, Dim, Operation, Value
from piragua.ir.dims import ceil_div
from piragua.passes.typical import typical, typical_bytes

Step: TypeAlias = Launch | Operation

_MAX_CHAIN, _MAX_SKIPPED_IN_A_ROW = 2048, 12


class _Chain:
    """The kernels that can follow the first band by band, if the work is cut into these units.

    One that cannot is set aside: `before` the launch if it needs nothing from it, else `after`.
    """

    def __init__(self, kernels: Iterable[FusedKernel], units: Dim, cache_bytes: int) -> None:
        self.units, self._cache_bytes = units, cache_bytes
        self.cuts: dict[FusedKernel, Cut] = {}
        self.before: list[FusedKernel] = []
        self.after: list[FusedKernel] = []
        self._touched: set[Value] = set()
        self._written: set[Value] = set()
        self._apart: set[Value] = set()
        self._weights: set[Value] = set()
        self._weight_bytes = 0
        late: set[Value] = set()
        skipped: list[tuple[list[FusedKernel], FusedKernel]] = []
        for kernel in kernels:
            if late.isdisjoint(kernel.touched) and self._add(kernel):
                for side, aside in skipped:
                    side.append(aside)
                skipped = []
                continue
            if not self.cuts or len(skipped) == _MAX_SKIPPED_IN_A_ROW:
                break
            is_free = all(
                value not in late and value not in self._written for value in kernel.touched
            )
            skipped.append((self.before if is_free else self.after, kernel))
            late.update(() if is_free else kernel.written)

    def _add(self, kernel: FusedKernel) -> bool:
        if (cut := kernel.cut(self.units)) is None:
            return False
        shared = [v for v in kernel.touched if v in self._touched]
        passed_on = (v for v in shared if v in self._written or v in kernel.written)
        if any(value in self._apart or value not in cut.aligned for value in passed_on):
            return False
        # Every band reads all the weights, so they must stay in the cache too.
        weights = kernel.generator.weights - self._weights
        weight_bytes = self._weight_bytes + sum(typical_bytes(value.type) for value in weights)
        unit_bytes = sum(typical_bytes(value.type) for value in cut.aligned) / typical(self.units)
        if max(weight_bytes, unit_bytes) > self._cache_bytes:
            return False
        self.cuts[kernel], self._weight_bytes = cut, weight_bytes
        self._weights.update(weights)
        self._touched.update(kernel.touched)
        self._written.update(kernel.written)
        self._apart.update(kernel.touched.keys() - cut.aligned)
        return True


class Scheduler:
    def __init__(self, fusion: Fusion, target: Target, threads: int) -> None:
        self.fusion, self.target, self.threads = fusion, target, threads
        groups = fusion.groups.items()
        self.kernels = {op: FusedKernel(fusion, group, target) for op, group in groups}
        batched = (k.generator.axes[:1] for k in self.kernels.values() if len(k.generator.axes) > 1)
        self._slab_counts = sorted({n for (n,) in batched if isinstance(n, int) and n > 1})

    def steps(self, block: Block, skipped: set[Operation]) -> Iterator[Step]:
        waiting: deque[FusedKernel] = deque()
        for op in block.ops:
            if op in self.kernels:
                waiting.append(self.kernels[op])
            elif kind_of(op) in (Kind.RUNTIME, Kind.HOST) and op not in skipped:
                yield from self._launches(waiting)
                yield op
        yield from self._launches(waiting)

    def _launches(self, waiting: deque[FusedKernel]) -> Iterator[Launch]:
        """Greedily the longest chain; of its cuts, the finest."""
        while waiting:
            chains = [
                _Chain(islice(waiting, _MAX_CHAIN), units, self.target.l2_bytes * 5 // 4)
                for units in (*waiting[0].axis_cuts, *self._slab_counts)
                if units != 0 and shares_evenly(typical(units), self.threads) >= 0
            ]
            best = max(chains, key=lambda c: (len(c.cuts), typical(c.units)), default=None)
            if best is None or len(best.cuts) < 2:
                yield Launch.alone(waiting.popleft())
                continue
            for _ in (*best.before, *best.cuts, *best.after):
                waiting.popleft()
            waiting.extendleft(reversed(best.after))
            yield from self._launches(deque(best.before))
            yield Launch(best.cuts, best.units)


def shares_evenly(units: Dim, threads: int) -> Dim:
    """Not negative if no thread gets much more than its share of the units."""
    return 7 * units - 6 * threads * ceil_div(units, threads)
