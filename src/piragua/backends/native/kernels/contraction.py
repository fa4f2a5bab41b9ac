"""The one register-tiled micro-kernel of matmuls and convolutions.

The left operand is any strided view, so a convolution's patches are never copied. The right one
comes packed in panels of one tile's width.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from piragua.backends.native.kernels.fused import Footprint, Generator
from piragua.backends.native.target import Dot
from piragua.backends.native.tiles import Tile
from piragua.ir import Dim, DType
from piragua.ir.dims import ceil_div, minimum, product
from piragua.ir.types import DTYPES, INT32, is_bfloat16
from piragua.kernel import (
    Buffer,
    Index,
    Scalar,
    Variable,
    as_index,
    fma,
    lane,
    local,
    loop,
    scalar,
    unravel,
    when,
)
from piragua.kernel.loops import positions, runs
from piragua.kernel.program import BEGIN, END, PART_BEGIN, PART_END, current
from piragua.kernel.scalars import computed_as, from_half
from piragua.passes.typical import typical

_MAX_UNROLLED_STEPS = 9
_CACHE_LINE = 64
_TABLE_COST = 15  # Of looking up a tile's rows, in steps of half a tile.


def multiply_add(dot: Dot | None, a: Scalar, b: Scalar, so_far: Scalar) -> Scalar:
    if dot is None:
        return fma(a, b, so_far)
    if dot.intrinsic:
        current().emit("dot", result := Scalar(so_far.dtype, so_far.lanes), dot, so_far, a, b)
        return result

    def unpack(word: Scalar, dtype: DType, position: int) -> Scalar:
        bits = (word >> position * 8 * dtype.itemsize).astype(f"uint{8 * dtype.itemsize}")
        return from_half(bits, dtype) if is_bfloat16(dtype) else bits.view(dtype).astype(INT32)

    for position in range(dot.pack):
        so_far = fma(unpack(a, dot.left, position), unpack(b, dot.right, position), so_far)
    return so_far


class Contraction(Generator):
    name = "contract"

    def plan(self) -> None:
        op = self.group.anchor
        assert op is not None
        self.a, self.b = map(self.fusion.buffer, op.inputs)
        self.batch, self.outer, self.columns = (op.attrs[k] for k in ("batch", "outer", "columns"))
        self.tile = Tile(*op.attrs["tile"])
        self.groups, _, self.steps_per_tile = self.b.shape[-4:-1]
        self.is_packed, self.panels = op.attrs["packed"], ceil_div(self.columns, self.tile.columns)
        self.weights = frozenset(() if self.batch else [self.b.memory.root])
        dots = {"integer": self.target.integer_dot, "bfloat16": self.target.bfloat16_dot}
        self.dot = dots.get(op.attrs["dot"])
        self.pack, self.dtype = self.dot.pack if self.dot else 1, op.result.dtype
        self.depth = self.steps_per_tile * self.tile.fold * self.pack
        self.axes, self.grain = self.a.shape[: self.outer], self.tile.rows
        self.parts = self.groups * self.panels
        self.footprint = Footprint(self.axes, self.touch)
        self.flops = 2 * self.result.type.size * self.depth
        vectors = product(self.axes) * self.groups * ceil_div(self.columns, self.tile.lanes)
        self.cycles = (
            vectors * (self.steps_per_tile * self.tile.fold + self.footprint.instructions) // 2
        )
        rows = product(self.axes[self.batch :])
        # Each thread reads all of one operand and its share of the other: share the larger.
        self.prefers_parts = self.columns - rows if not self.batch else 0
        self.weight_bytes = typical(product(self.b.shape[-4:])) * self.b.dtype.itemsize

    def touch(self, index: Index) -> None:
        def anywhere(count: int) -> Index:
            return tuple(current().index() for _ in range(count))

        self.a[index + anywhere(len(self.a.shape) - self.outer)]
        right = self.b[index[: self.batch] + anywhere(4)]
        self.finish(index + anywhere(1), right.astype(computed_as(self.dtype)))

    def block_rows(self) -> int:
        """The rows that pass by each panel in turn. They stay in L2, so few do if the panels do."""
        if self.weight_bytes <= self.target.l1_bytes // 2:
            return 4 * self.tile.rows
        if self.weight_bytes <= self.target.l2_bytes // 2:
            return 8 * self.tile.rows
        fitting = self.target.l2_bytes // 2 // (typical(self.depth) * self.a.dtype.itemsize + 1)
        return max(16, min(64, fitting // self.tile.rows)) * self.tile.rows

    def write(self) -> None:
        assert self.footprint is not None
        axes = range(self.batch, self.outer)
        flat = self.footprint.flat_axes(axes)
        run = product(self.axes[axis] for axis in flat)
        # A tile within one run has fixed offsets; one across runs wastes no rows at their ends.
        is_one_run = run == product(self.axes[self.batch :])
        if is_one_run or typical(self.depth) * self.tile.rows < _TABLE_COST * typical(run):
            self.write_by_runs(flat or [self.outer - 1])
        else:
            self.write_by_table()

    def write_by_runs(self, flat: list[int]) -> None:
        run, height = product(self.axes[axis] for axis in flat), self.tile.rows
        for outer, first, last in runs(BEGIN, END, (*self.axes[: flat[0]], run)):
            zeros = (0,) * (flat[-1] - flat[0]), (0,) * (self.outer - flat[-1] - 1)
            for rows in self.tile_heights(last - first):
                for start in loop(first, last, block := self.block_rows()):
                    for group, panel, width in self.each_panel():
                        for row in loop(start, minimum(start + block, last), rows):
                            # The last tile overlaps the one before.
                            top = as_index(minimum(row, last - rows)) if rows > 1 else row
                            indices = [(*outer, *zeros[0], top + n, *zeros[1]) for n in range(rows)]
                            self.write_tile(indices, group, panel, width, (row - start) // height)

    def tile_heights(self, count: Dim) -> Iterator[int]:
        if self.tile.rows == 1:
            yield 1
            return
        with when(scalar(count) >= self.tile.rows):
            yield self.tile.rows
        with when(scalar(count) < self.tile.rows):
            yield 1

    def write_by_table(self) -> None:
        """Finding a row's index takes divisions, so a table of them is filled once per block."""
        shape, block, height = self.axes[self.batch :], self.block_rows(), self.tile.rows
        table = local(INT32, block, len(shape))
        for batch, first, last in runs(BEGIN, END, (*self.axes[: self.batch], product(shape))):
            for start in loop(first, last, block):
                count, filled = as_index(minimum(last - start, block)), Variable(scalar(0))
                for index in positions(start, start + count, shape):
                    for axis, position in enumerate(index):
                        table[as_index(filled.value), axis] = position
                    filled.value += 1
                for group, panel, width in self.each_panel():
                    for row in loop(0, count, height):
                        # Past the end, the last row is computed again.
                        rows = [as_index(minimum(row + n, count - 1)) for n in range(height)]
                        found = [[as_index(table[r, a]) for a in range(len(shape))] for r in rows]
                        indices = [(*batch, *index) for index in found]
                        self.write_tile(indices, group, panel, width, row // height)

    def each_panel(self) -> Iterator[tuple[Dim, Dim, int]]:
        for part in loop(PART_BEGIN, PART_END):
            index = (0, part) if self.groups == 1 else unravel(part, (self.groups, self.panels))
            group, panel = map(as_index, index)
            yield from ((group, panel, width) for width in self.panel_widths(panel))

    def panel_widths(self, panel: Dim) -> Iterator[int]:
        """The code for a full panel, and for a narrower last one."""
        full, rest = self.columns // self.tile.columns, self.columns % self.tile.columns
        if full == 0 or rest == 0:
            yield rest or self.tile.columns
            return
        with when(scalar(panel) < full):
            yield self.tile.columns
        with when(scalar(panel) >= full):
            yield rest

    def write_tile(self, rows: list[Index], group: Dim, panel: Dim, width: int, turn: Dim) -> None:
        lanes, fold, inner = self.tile.lanes, self.tile.fold, len(self.a.shape) - self.outer - 1
        left = [self.a.at(self.a.address((*row, group, *(0,) * inner))) for row in rows]
        if inner > 1:  # Windows overlap, and keeping what they share would spill the sums.
            left = [pointer.unrelated() for pointer in left]
        place = (panel, 0, 0) if self.is_packed else (0, 0, panel * self.tile.columns)
        right = self.b.at(self.b.address((*rows[0][: self.batch], group, *place)))
        starts, copies = range(0, width * fold, lanes), [n % fold for n in range(lanes)]
        counts = [lanes if self.is_packed else min(lanes, width - start) for start in starts]
        folded, across = lane(fold * self.pack), {n: lane(n * self.pack) for n in set(counts)}
        sums = [[Variable(scalar(0, self.dtype), lanes=lanes) for _ in starts] for _ in rows]
        # Hold the operand of which there is less in registers, and stream the other.
        pairs = [(row, column) for row in range(len(rows)) for column in range(len(starts))]
        pairs.sort(key=lambda pair: pair if len(starts) <= len(rows) else pair[::-1])
        first = as_index(group * self.columns + panel * self.tile.columns)
        self.claim_results(rows, first, width)
        for offset, step in self.steps(right, turn):
            at = step * self.b.strides[-2]
            elements: dict[int, Scalar] = {}
            weights: dict[int, Scalar] = {}
            for row, column in pairs:
                if column not in weights:
                    start, count = starts[column] * self.pack, counts[column]
                    loaded = self.load(right, at + start + across[count])
                    weights[column] = loaded.pick([n % count for n in range(lanes)])
                if row not in elements:
                    elements[row] = self.load(left[row], offset + folded).pick(copies)
                so_far = sums[row][column]
                so_far.value = multiply_add(self.dot, elements[row], weights[column], so_far.value)
        for column, start in enumerate(starts):
            used = min(lanes // fold, width - start // fold)
            at = first + start // fold + lane(used)
            for index, row_sums in zip(rows, sums, strict=True):
                value = row_sums[column].value
                while value.lanes > lanes // fold:
                    value = value.pick(range(0, value.lanes, 2)) + value.pick(
                        range(1, value.lanes, 2)
                    )
                self.finish((*index, at), value.pick(range(used)))

    def claim_results(self, rows: list[Index], first: Dim, width: int) -> None:
        """Asks early for the lines of the tile after next, which another core may hold."""
        result = self.fusion.buffer(self.result)
        ahead = 2 * len(rows) * result.strides[-2]
        for index in rows:
            line = result.at(result.address((*index, first)) + ahead)
            for start in range(0, width, _CACHE_LINE // result.dtype.itemsize):
                line.prefetch(start, to_write=True)

    def load(self, pointer: Buffer, at: Dim) -> Scalar:
        """Narrow numbers come packed in 32-bit words."""
        if self.dot is None:
            return pointer[at]
        return replace(pointer, dtype=DTYPES[f"u{32 // self.pack}"])[at].view(INT32)

    def steps(self, right: Buffer, turn: Dim) -> Iterator[tuple[Dim, Dim]]:
        """(offset in a row of the left operand, row of the panel) for each contracted element."""
        axes: list[tuple[Dim, Dim]] = []
        pairs = zip(self.a.shape[self.outer + 1 :], self.a.strides[self.outer + 1 :], strict=True)
        for size, stride in (pair for pair in pairs if pair[0] != 1):
            is_next = axes and axes[-1][1] == size * stride
            axes[-1:] = [(axes[-1][0] * size, stride)] if is_next else [*axes[-1:], (size, stride)]
        if (fold := self.tile.fold * self.pack) > 1:
            axes[-1] = axes[-1][0] // fold, fold
        yield from self.nested_steps(axes, 0, 0, right, turn)

    def nested_steps(
        self, axes: list[tuple[Dim, Dim]], offset: Dim, step: Dim, right: Buffer, turn: Dim
    ) -> Iterator[tuple[Dim, Dim]]:
        if not axes:
            yield offset, step
            return
        (size, stride), inner = axes[0], product(size for size, _ in axes[1:])
        unroll = 1
        if isinstance(size, int) and isinstance(inner, int) and size:
            unroll = next(n for n in (4, 3, 2, 1) if size % n == 0) if inner == 1 else 1
            is_short = size * inner <= _MAX_UNROLLED_STEPS and isinstance(stride, int)
            unroll = size if is_short else unroll
        for first in loop(0, size, unroll):
            if inner == 1 and self.is_packed and self.weight_bytes > self.target.l2_bytes // 2:
                self.prefetch(right, step + first, unroll, turn)
            for position in (first + n for n in range(unroll)):
                yield from self.nested_steps(
                    axes[1:], offset + position * stride, step + position * inner, right, turn
                )

    def prefetch(self, right: Buffer, step: Dim, unroll: int, turn: Dim) -> None:
        """One line per iteration: a few tiles in a row together fetch the next panel."""
        line = _CACHE_LINE // self.b.dtype.itemsize
        turns = -(-unroll * self.tile.vectors * self.tile.lanes * self.pack // line)
        share = turn % turns * (self.steps_per_tile // unroll) * line
        right.prefetch(self.b.strides[-3] + share + step * -(-line // unroll))
