"""Winograd's transforms, which turn a convolution into a few matmuls with fewer products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from piragua.backends.native.kernels.depthwise import channel_vectors, zero_vector
from piragua.backends.native.kernels.fused import Footprint, Generator
from piragua.ir import Array
from piragua.ir.dims import minimum
from piragua.kernel import Index, Scalar, as_index, fma, local, loop, scalar, when
from piragua.kernel.loops import positions
from piragua.kernel.program import BEGIN, END, current

# Points in pairs of opposite sign halve the transforms' work. These keep the error small;
# past a side of 8, too many digits are lost.
_POINTS = {4: (1,), 6: (0.625, 1.5), 8: (1, 2, 0.5)}


@dataclass(frozen=True)
class Transforms:
    """outputs = output @ ((filter @ taps) * (input @ inputs)), by Toom-Cook interpolation."""

    input: Array
    filter: Array
    output: Array


@cache
def transforms(size: int, taps: int) -> Transforms:
    side = size + taps - 1
    points = np.array([0, *(sign * point for point in _POINTS[side] for sign in (1, -1))], float)

    def evaluation(terms: int) -> Array:
        """A polynomial's values at the points, and at infinity."""
        return np.vstack([np.vander(points, terms, increasing=True), np.eye(terms)[-1]])

    interpolation = np.linalg.inv(evaluation(side)).T
    interpolation[np.abs(interpolation) < 1e-12] = 0
    scales = np.array([row[np.flatnonzero(row)[-1]] for row in interpolation])[:, None]
    return Transforms(
        (interpolation / scales).round(12), evaluation(taps) * scales, evaluation(size).T
    )


def _combine(weights: Sequence[float], values: Sequence[Scalar]) -> Scalar:
    terms = sorted(
        ((w, n) for n, w in enumerate(map(float, weights)) if w), key=lambda t: t[0] != 1
    )
    first = values[terms[0][1]] if terms[0][0] == 1 else values[terms[0][1]] * terms[0][0]

    def add(so_far: Scalar, term: tuple[float, int]) -> Scalar:
        weight, value = term[0], values[term[1]]
        return (
            so_far + value
            if weight == 1
            else so_far - value
            if weight == -1
            else fma(value, weight, so_far)
        )

    return reduce(add, terms[1:], first)


def _transform_input(matrix: Array, values: Sequence[Scalar]) -> list[Scalar]:
    """The rows of two opposite points differ only in the sign of the odd columns."""
    results, is_even = [_combine(matrix[0], values)], np.arange(len(values)) % 2 == 0
    for row in matrix[1:-1:2]:
        even, odd = _combine(row * is_even, values), _combine(row * ~is_even, values)
        results += [even + odd, even - odd]
    return [*results, _combine(matrix[-1], values)]


def _transform_output(matrix: Array, values: Sequence[Scalar]) -> list[Scalar]:
    pairs = list(zip(values[1:-1:2], values[2:-1:2], strict=True))
    by_parity = [a + b for a, b in pairs], [a - b for a, b in pairs]
    return [
        _combine([row[0], *row[1:-1:2], row[-1]], [values[0], *by_parity[n % 2], values[-1]])
        for n, row in enumerate(matrix)
    ]


class _Transform(Generator):
    def plan(self) -> None:
        op = self.group.anchor
        assert op is not None
        self.attrs: dict[str, Any] = op.attrs
        self.x, self.size = self.fusion.buffer(op.inputs[0]), op.attrs["size"]
        self.side = self.size + op.attrs["taps"] - 1
        self.matrices, self.lanes = transforms(self.size, op.attrs["taps"]), self.target.lanes
        tiled = op.result if op.name == "native.winograd_input" else op.inputs[0]
        self.axes = tiled.shape[:3]
        self.footprint = Footprint(self.axes, self.touch)
        self.cycles = tiled.type.size * 4 // self.lanes

    def touch(self, index: Index) -> None:
        raise NotImplementedError


class WinogradInput(_Transform):
    name = "winograd_input"

    def touch(self, index: Index) -> None:
        anywhere = tuple(current().index() for _ in range(3))
        self.finish(index + anywhere[:2], self.x[index[:1] + anywhere])

    def write(self) -> None:
        side, matrix = self.side, self.matrices.input
        zeros, rows = (
            zero_vector(self.x.dtype, self.lanes),
            local(self.x.dtype, side, side, self.lanes),
        )
        for image, *tile in positions(BEGIN, END, self.axes):
            top, left = (
                n * self.size - pad for n, pad in zip(tile, self.attrs["before"], strict=True)
            )
            inside = (scalar(top) >= 0) & (scalar(top + side) <= self.x.shape[1])
            inside &= (scalar(left) >= 0) & (scalar(left + side) <= self.x.shape[2])
            for first, across in channel_vectors(self.x.shape[-1], self.lanes):
                for is_edge, condition in ((False, inside), (True, ~inside)):
                    with when(condition):
                        for row in loop(side):
                            corner = (top + row) * self.x.strides[1] + left * self.x.strides[2]
                            line = self.x.at(self.x.address((image, 0, 0, first)) + corner)
                            pointers = [line.at(n * self.x.strides[2]) for n in range(side)]
                            for n in range(side * is_edge):
                                exists = scalar(top + row).view("uint64") < self.x.shape[1]
                                exists &= scalar(left + n).view("uint64") < self.x.shape[2]
                                pointers[n] = pointers[n].either(exists, zeros)
                            elements = [pointer[across] for pointer in pointers]
                            for n, value in enumerate(_transform_input(matrix, elements)):
                                rows[row, n, across] = value
                for column in loop(side):
                    elements = [rows[row, column, across] for row in range(side)]
                    for n, value in enumerate(_transform_input(matrix, elements)):
                        self.finish((image, *tile, n * side + column, first + across), value)


class WinogradOutput(_Transform):
    name = "winograd_output"

    def touch(self, index: Index) -> None:
        anywhere = tuple(current().index() for _ in range(3))
        self.finish(index[:1] + anywhere, self.x[index + anywhere[:1]])

    def write(self) -> None:
        side, size, matrix = self.side, self.size, self.matrices.output
        _, height, width, channels = self.result.shape
        columns = local(self.x.dtype, size, side, self.lanes)
        for image, *tile in positions(BEGIN, END, self.axes):
            top, left = (n * size for n in tile)
            for first, across in channel_vectors(channels, self.lanes):
                channel = first + across
                for column in loop(side):
                    points = (row * side + column for row in range(side))
                    elements = [self.x[(image, *tile, n * channels + channel)] for n in points]
                    for n, value in enumerate(_transform_output(matrix, elements)):
                        columns[n, column, across] = value
                for row in loop(minimum(size, height - top)):
                    elements = [columns[row, column, across] for column in range(side)]
                    # Past the edge, the last pixel is stored, then overwritten by its own value.
                    for n, value in reversed(list(enumerate(_transform_output(matrix, elements)))):
                        at = as_index(minimum(left + n, width - 1))
                        self.finish((image, top + row, at, channel), value)
