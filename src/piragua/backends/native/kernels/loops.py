"""Kernels of elementwise ops, index maps and reductions, and those that an op brings itself."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from piragua.backends.native.kernels.fused import Evaluation, Footprint, Generator
from piragua.ir import Dim, Operation, Shape, map_slots
from piragua.ir.dims import ceil_div, product, total
from piragua.kernel import Index, Scalar, Variable, local, loop, scalar, vectors
from piragua.kernel.loops import positions, runs
from piragua.kernel.program import BEGIN, END, Kernel, current
from piragua.ops.primitives.reductions import MONOIDS
from piragua.passes.typical import typical
from piragua.schema import op_info, rule

_MAX_WHOLE_ROW = 2048  # Longer rows are shared among threads.
_MIN_STREAMED_ROW = 256
_MAX_UNROLLED = 9
_ACCUMULATORS = 4  # Enough independent sums to hide the latency of an addition.
_LIGHT_BODY = 24


def _assemble(rank: int, *parts: tuple[Sequence[int], Sequence[Dim]]) -> Index:
    """An index from (axes, positions) pairs; other axes are at 0."""
    given = {axis: i for axes, index in parts for axis, i in zip(axes, index, strict=True)}
    return tuple(given.get(axis, 0) for axis in range(rank))


class Map(Generator):
    """Vectors run along the last axes, or along the one before if those are very short."""

    name = "map"

    def plan(self) -> None:
        self.footprint = footprint = Footprint(self.result.shape, self.touch)
        shape, self.lanes = self.result.shape, self.target.lanes_of(self.result.dtype)
        self.inner = footprint.flat_axes(range(len(shape)))
        self.unrolled: list[int] = []
        run = product(shape[axis] for axis in self.inner)
        if isinstance(run, int) and 1 < run < 4 and self.inner[0] and self.group.anchor is None:
            self.unrolled, self.inner = self.inner, footprint.flat_axes(range(self.inner[0]))
        self.outer = range(min(self.inner + self.unrolled, default=0))
        self.run = product(shape[axis] for axis in self.inner)
        self.splits_rows = typical(self.run) > _MAX_WHOLE_ROW or (
            not isinstance(self.run, int) and typical(product(shape[: len(self.outer)])) < 8
        )
        self.axes = shape[: self.inner[-1] + 1 if self.splits_rows else len(self.outer)]
        self.grain = 64 if self.splits_rows else 1
        self.cycles = ceil_div(self.result.type.size * (footprint.instructions + 4), 2 * self.lanes)

    def touch(self, index: Index) -> None:
        self.finish(index)

    def indices(self, width: int) -> Iterator[Index]:
        shape = self.result.shape
        rows = shape[: len(self.outer)]
        spans: Iterator[tuple[Index, Dim, Dim]] = (
            runs(BEGIN, END, (*rows, self.run))
            if self.splits_rows
            else ((row, 0, self.run) for row in positions(BEGIN, END, rows))
        )
        for row, first, last in spans:
            for column in vectors(first, last, width):
                for rest in _every_index([shape[axis] for axis in self.unrolled]):
                    along = self.inner[-1:], [column][: len(self.inner)]
                    yield _assemble(len(shape), (self.outer, row), along, (self.unrolled, rest))

    def write(self) -> None:
        assert self.footprint is not None
        addresses = [address for memory, address in self.footprint.accesses if memory]
        is_streamed = all(
            self.footprint.stride(address, axis) in (0, 1)
            for address in addresses
            for axis in self.inner[-1:]
        )
        is_light = is_streamed and self.footprint.instructions < _LIGHT_BODY
        for index in self.indices(self.lanes * (2 if is_light else 1)):
            self.finish(index)


def _every_index(shape: Sequence[Any]) -> Iterator[Index]:
    return itertools.product(*map(range, shape))


def _nested_loops(shape: Sequence[Dim]) -> Iterator[Index]:
    if isinstance(count := product(shape), int) and count <= _MAX_UNROLLED:
        yield from _every_index(shape)
        return
    for first in loop(shape[0]):
        for rest in _nested_loops(shape[1:]):
            yield (first, *rest)


class Reduction(Map):
    """Vectors run along the input's last axis, whether that is reduced or kept."""

    name = "reduce"

    def plan(self) -> None:
        assert self.group.anchor is not None
        op: Operation = self.group.anchor
        self.x, self.monoid = op.inputs[0], MONOIDS[op.attrs["kind"]]
        shape = self.x.shape
        self.reduced = [axis for axis in sorted(op.attrs["axes"]) if shape[axis] != 1]
        super().plan()
        self.lanes = self.target.lanes_of(self.x.dtype)
        reading = Footprint(shape, lambda index: self.read(index))
        self.across: list[int] = []
        if self.reduced and all(size == 1 for size in shape[self.reduced[-1] + 1 :]):
            last_kept = max((a for a, n in enumerate(self.result.shape) if n != 1), default=-1)
            self.across = reading.flat_axes([axis for axis in self.reduced if axis > last_kept])
            self.axes, self.grain = self.result.shape, 1
        self.cycles += ceil_div(self.x.type.size * (reading.instructions + 2), 2 * self.lanes)

    def read(self, index: Index) -> Scalar:
        return Evaluation(self.fusion, self.group).read(self.x, index)

    def touch(self, index: Index) -> None:
        anywhere = [current().index() for _ in self.reduced]
        self.finish(index, self.read(self.within(index, (self.reduced, anywhere))))

    def within(self, index: Index, *parts: tuple[Sequence[int], Sequence[Dim]]) -> Index:
        return _assemble(len(index), (range(len(index)), index), *parts)

    def write(self) -> None:
        width = self.lanes * _ACCUMULATORS
        outer = [axis for axis in self.reduced if axis not in self.across]
        sizes: Shape = tuple(self.x.shape[axis] for axis in outer)
        identity = scalar(self.monoid.identity(self.x.dtype), self.x.dtype)
        is_wide = isinstance(self.run, int) and _MIN_STREAMED_ROW <= self.run <= _MAX_WHOLE_ROW
        if not self.across and is_wide and typical(product(sizes)) > 4 * _MAX_UNROLLED:
            self.write_by_rows(outer, sizes, identity)
            return
        if not self.across:
            for index in self.indices(width):
                so_far = Variable(identity, like=total(index))
                for steps in _nested_loops(sizes):
                    element = self.read(self.within(index, (outer, steps)))
                    so_far.value = self.monoid.combine(so_far.value, element)
                self.finish(index, so_far.value)
            return
        length = product(self.x.shape[axis] for axis in self.across)
        width = width if typical(length) >= 2 * width else self.lanes
        for index in positions(BEGIN, END, self.axes):
            self.finish(index, self.fold_row(index, outer, sizes, length, width, identity))

    def write_by_rows(self, reduced: list[int], sizes: Shape, identity: Scalar) -> None:
        """Reads wide rows whole. Going down narrow columns would defeat prefetching."""
        shape, so_far = self.result.shape, local(identity.dtype, typical(self.run))
        for row in positions(BEGIN, END, shape[: len(self.outer)]):
            for column in vectors(0, self.run, self.lanes):
                so_far[column] = identity
            for steps in _nested_loops(sizes):
                for column in vectors(0, self.run, self.lanes * _ACCUMULATORS):
                    place = (self.outer, row), (self.inner[-1:], [column]), (reduced, steps)
                    element = self.read(_assemble(len(shape), *place))
                    so_far[column] = self.monoid.combine(so_far[column], element)
            for column in vectors(0, self.run, self.lanes):
                index = _assemble(len(shape), (self.outer, row), (self.inner[-1:], [column]))
                self.finish(index, so_far[column])

    def fold_row(
        self,
        index: Index,
        outer: list[int],
        sizes: Shape,
        length: Dim,
        width: int,
        identity: Scalar,
    ) -> Scalar:
        """One accumulator per width of vector that covers a part of the row."""
        combine = self.monoid.combine
        widths = [1 << n for n in range(width.bit_length())]
        partial = {w: Variable(identity, lanes=w) for w in widths}
        used: dict[int, None] = {}
        for steps in _nested_loops(sizes):
            for column in vectors(0, length, width):
                element = self.read(
                    self.within(index, (outer, steps), (self.across[-1:], [column]))
                )
                used[lanes := current().lanes_of(column)] = None
                partial[lanes].value = combine(partial[lanes].value, element)
        result = None
        for lanes in used:
            value = partial[lanes].value
            result = value if result is None else combine(result.fold(combine, lanes), value)
        return identity if result is None else result.fold(combine)


class OwnKernel(Generator):
    """An op's `kernel(out, *inputs, **attrs)` rule, on dense buffers."""

    name = "kernel"

    def plan(self) -> None:
        op = self.group.root
        with Kernel(self.target.lanes) as kernel:
            self.write()
        self.footprint, self.axes = None, (kernel.rows,)
        self.cycles = total(value.type.size for value in op.inputs + op.outputs)

    def write(self) -> None:
        op, info = self.group.root, op_info(self.group.root.name)
        operands, results = (map_slots(self.fusion.buffer, x) for x in (op.operands, op.results))
        named = zip((port.name for port in info.inputs), operands, strict=False)
        computed = {name: x for name, x in list(named)[len(info.tensors) :] if x is not None}
        out = results[0] if len(results) == 1 else results
        rule(op.name, "kernel")(out, *operands[: len(info.tensors)], **op.attrs, **computed)
