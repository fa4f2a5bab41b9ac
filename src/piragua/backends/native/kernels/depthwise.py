"""Depthwise convolution: a tile is a run of pixels in one row, by one vector of channels."""

from __future__ import annotations

from collections.abc import Iterator

from piragua.backends.native.kernels.fused import Footprint, Generator
from piragua.ir import Dim, DType
from piragua.ir.dims import ceil_div, maximum, minimum, product, proven
from piragua.kernel import Buffer, Index, Variable, as_index, fma, lane, local, loop, scalar, when
from piragua.kernel.loops import positions
from piragua.kernel.program import BEGIN, END, current

_MAX_PIXELS = 10
_USUAL_PIXELS = (
    7  # For an unknown width: nearly enough sums to fill the pipes, and a narrow map fits.
)


def channel_vectors(channels: Dim, lanes: int) -> Iterator[tuple[Dim, Dim]]:
    """(first channel, lane). The last vector overlaps the one before, so one body serves all."""
    width = min(lanes, 1 << (channels.bit_length() - 1)) if isinstance(channels, int) else 1
    for first in loop(0, channels, width):
        is_even = isinstance(channels, int) and channels % width == 0
        yield first if is_even else as_index(minimum(first, channels - width)), lane(width)


def zero_vector(dtype: DType, lanes: int) -> Buffer:
    """What a pointer to padding points to."""
    zeros = local(dtype, lanes)
    zeros[lane(lanes)] = 0
    return zeros.at(0)


class Depthwise(Generator):
    name = "depthwise"

    def plan(self) -> None:
        op = self.group.anchor
        assert op is not None
        self.x, self.filter = map(self.fusion.buffer, op.inputs)
        self.strides, self.dilations = op.attrs["strides"], op.attrs["dilations"]
        self.before, self.after = op.attrs["before"], op.attrs["after"]
        self.lanes = self.target.lanes_of(self.x.dtype)
        self.axes, self.width = self.result.shape[:-2], self.result.shape[-2]
        self.footprint = Footprint(self.axes, self.touch)
        taps = product(self.filter.shape[:-1])
        self.flops = 2 * self.result.type.size * taps
        self.cycles = self.result.type.size * (taps + self.footprint.instructions) // self.lanes

    def touch(self, index: Index) -> None:
        anywhere = tuple(current().index() for _ in self.filter.shape)
        element = self.x[index[:1] + anywhere] * self.filter[anywhere]
        self.finish(index + anywhere[-2:], element)

    def pixels(self) -> int:
        """As many sums as the registers hold beside a row of the filter, with the least waste."""
        taps, registers = self.filter.shape[-2], self.target.registers
        assert isinstance(taps, int)
        most = min(_MAX_PIXELS, max(registers - taps - 2, registers // 2 - 1))
        if not isinstance(width := self.width, int):
            return _USUAL_PIXELS
        return min(range(min(most, width), 0, -1), key=lambda n: -(-width // n) * max(n + 1, 7))

    def write(self) -> None:
        zeros = zero_vector(self.x.dtype, self.lanes)
        for pixels in self.tile_widths():
            for row in positions(BEGIN, END, self.axes):
                for start in loop(0, self.width, pixels):
                    # The last tile overlaps the one before, so no tile ends past the row.
                    column = as_index(minimum(start, self.width - pixels))
                    for first, across in channel_vectors(self.x.shape[-1], self.lanes):
                        self.write_tile(row, column, pixels, first, across, zeros)

    def tile_widths(self) -> Iterator[int]:
        pixels = self.pixels()
        if isinstance(self.width, int):
            yield pixels
            return
        with when(scalar(self.width) >= pixels):
            yield pixels
        with when(scalar(self.width) < pixels):
            yield 1

    def filter_rows(self, row: Index, axis: int = 0) -> Iterator[tuple[Index, Index]]:
        """(taps, input positions) along the outer spatial axes, skipping the padding."""
        if axis == len(row) - 1:
            yield (), ()
            return
        top, step = row[1 + axis] * self.strides[axis] - self.before[axis], self.dilations[axis]
        first = maximum(ceil_div(-top, step), 0)
        last = minimum(ceil_div(self.x.shape[1 + axis] - top, step), self.filter.shape[axis])
        for tap in loop(as_index(first), as_index(last, -(2**62))):
            for taps, places in self.filter_rows(row, axis + 1):
                yield (tap, *taps), (top + tap * step, *places)

    def prefetch(self, row: Index, left: Dim, count: int, channel: Dim) -> None:
        """What the next tile is the first to read. The processor cannot follow so many strides."""
        if len(row) != 2:
            return
        bottom = row[1] * self.strides[0] + (self.filter.shape[0] - 1) * self.dilations[0]
        for back in range(min(self.strides[0], 2)):
            newest = minimum(bottom - self.before[0], self.x.shape[1] - 1) - back
            start = newest * self.x.strides[1] + left * self.x.strides[2]
            line = self.x.at(self.x.address((row[0], 0, 0, channel)) + start)
            for pixel in range(count):
                line.prefetch(pixel * self.x.strides[2])

    def write_tile(
        self, row: Index, column: Dim, pixels: int, first: Dim, across: Dim, zeros: Buffer
    ) -> None:
        stride, dilation = self.strides[-1], self.dilations[-1]
        sums = [Variable(scalar(0, self.x.dtype), like=across) for _ in range(pixels)]
        readers: dict[int, list[tuple[int, int]]] = {}
        for pixel in range(pixels):
            for tap in range(self.filter.shape[-2]):  # type: ignore[arg-type]
                readers.setdefault(pixel * stride + tap * dilation, []).append((pixel, tap))
        left = column * stride - self.before[-1]
        for taps, places in self.filter_rows(row):
            line = self.x.at(
                self.x.address((row[0], *places, 0, first)) + left * self.x.strides[-2]
            )
            weights = {}
            for offset in sorted(readers):
                pointer = line.at(offset * self.x.strides[-2])
                margins = offset - self.before[-1], max(readers) - offset - self.after[-1]
                if not all(proven(margin >= 0) for margin in margins):
                    exists = scalar(left + offset).view("uint64") < self.x.shape[-2]
                    pointer = pointer.either(exists, zeros)
                element = pointer[across]
                for pixel, tap in readers[offset]:
                    if tap not in weights:
                        weights[tap] = self.filter[(*taps, tap, first + across)]
                    sums[pixel].value = fma(element, weights[tap], sums[pixel].value)
        self.prefetch(row, left + max(readers) + 1, pixels * stride, first)
        for pixel, so_far in enumerate(sums):
            self.finish((*row, column + pixel, first + across), so_far.value)
