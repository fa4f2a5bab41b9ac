"""Convolution by Winograd's method: whether it pays, and the ops that compute it."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from piragua.backends.native import tiles
from piragua.backends.native.kernels.winograd import transforms
from piragua.backends.native.packing import contract
from piragua.backends.native.target import Target
from piragua.ir import Array, Dim, Operation, Shape
from piragua.ir.dims import ceil_div, maximum, product
from piragua.ir.types import FLOAT32
from piragua.ops.primitives.movement import pad_axis
from piragua.passes.rules import private_op
from piragua.passes.typical import typical
from piragua.tracing import Tensor, as_tensor, prim

_BYTES_PER_CYCLE = 5  # From the last-level cache or memory, for weights that are read once.


@dataclass(frozen=True)
class Scheme:
    """Tiles of `size` outputs a side, for a filter of `taps`.

    A wider filter is cut into `pieces` that start one tile apart, so that they multiply the
    transforms of neighbouring tiles.
    """

    size: int
    taps: int
    pieces: int = 1

    @property
    def side(self) -> int:
        return self.size + self.taps - 1


def by_winograd(
    op: Operation, x: Tensor, filter: Tensor, target: Target, pack: int
) -> Tensor | None:
    """None if a direct convolution, at `pack` products a lane, takes fewer cycles."""
    weights, (stride, *_), (dilation, *_) = (
        filter.constant,
        op.attrs["strides"],
        op.attrs["dilations"],
    )
    is_even = (op.attrs["strides"], op.attrs["dilations"]) == ((stride,) * 2, (dilation,) * 2)
    if weights is None or weights.dtype != FLOAT32 or op.attrs["groups"] != 1 or not is_even:
        return None
    (taps, across, depth, outputs), (batch, *sides, _) = weights.shape, op.result.shape
    if taps != across or not isinstance(stride * dilation, int) or min(stride, dilation) != 1:
        return None
    direct = _products(typical(batch * product(sides)), 1, taps**2 * depth // pack, outputs, target)
    # A stride moves into the channels, and a dilation into the batch.
    taps, depth = ceil(taps / stride), depth * stride**2
    shape = (batch * dilation**2, *(ceil_div(side, dilation) for side in sides), outputs)
    copying = typical(x.size + op.result.type.size) * (stride * dilation > 1) * 4 / _BYTES_PER_CYCLE
    costs = {scheme: _cycles(scheme, shape, depth, target) for scheme in _schemes(taps)}
    scheme = min(costs, key=costs.__getitem__, default=None)
    if not scheme or weights.shape[2] < target.lanes or costs[scheme] + copying >= direct:
        return None
    if not np.isfinite(weights).all():
        return None
    if stride * dilation == 1:
        return _convolve(x, weights, op.attrs["before"], shape, scheme, target)
    phases = _phases(
        x, op.attrs["before"], [side + taps - 1 for side in shape[1:3]], stride * dilation
    )
    if stride > 1:
        x = phases.transpose((0, 1, 3, 2, 4, 5))
        padded = np.pad(weights, [(0, taps * stride - across)] * 2 + [(0, 0)] * 2)
        weights = padded.reshape(taps, stride, taps, -1, outputs).swapaxes(1, 2)
        weights = weights.reshape(taps, taps, depth, outputs)
        return _convolve(x.reshape((*x.shape[:3], depth)), weights, (0, 0), shape, scheme, target)
    x = phases.transpose((0, 2, 4, 1, 3, 5))
    y = _convolve(x.reshape((shape[0], *x.shape[3:])), weights, (0, 0), shape, scheme, target)
    y = y.reshape((batch, dilation, dilation, *shape[1:])).transpose((0, 3, 1, 4, 2, 5))
    y = y.reshape((batch, shape[1] * dilation, shape[2] * dilation, outputs))
    return prim.slice(y, (0,) * 4, op.result.shape, (1,) * 4)


def _schemes(taps: int) -> list[Scheme]:
    """A side of 6 at most doubles the rounding error of a direct sum.

    A side of 8 multiplies it by ten for three taps, so it is kept for wide filters, whose long
    direct sums err nearly as much.
    """
    if taps > 5:
        return [Scheme(4, 5, ceil((taps - 1) / 4))]
    return {3: [Scheme(2, 3), Scheme(4, 3)], 4: [Scheme(3, 4)], 5: [Scheme(2, 5)]}.get(taps, [])


def _products(rows: int, points: int, depth: int, outputs: int, target: Target) -> float:
    tile = tiles.choose_tile(rows, outputs, depth, depth, target.lanes, target.registers - 1)
    computing = points * tiles.cycles(tile, rows, outputs, depth)
    reading = 4 * points * depth * outputs / _BYTES_PER_CYCLE
    return max(computing, reading) + min(computing, reading) / 4


def _cycles(scheme: Scheme, shape: Shape, depth: int, target: Target) -> float:
    count, outputs = typical(product(_grid(shape, scheme))), typical(shape[-1])
    vectors = ceil(depth / target.lanes) + ceil(outputs / target.lanes)
    transforming = count * vectors * scheme.side**2 * (2 + scheme.side / 3)
    return (
        _products(count, scheme.side**2, depth * scheme.pieces**2, outputs, target) + transforming
    )


def _grid(shape: Shape, scheme: Scheme) -> Shape:
    return shape[0], ceil_div(shape[1], scheme.size), ceil_div(shape[2], scheme.size)


def _phases(x: Tensor, before: Shape, sides: list[Dim], step: int) -> Tensor:
    """x, padded or cut to [batch, sides[0], step, sides[1], step, channels]."""
    for axis, side in enumerate(sides, 1):
        missing = maximum(side * step - before[axis - 1] - x.shape[axis], 0)
        x = pad_axis(x, axis, before[axis - 1], missing)
    x = x.narrow(1, 0, sides[0] * step).narrow(2, 0, sides[1] * step)
    return x.reshape((x.shape[0], sides[0], step, sides[1], step, x.shape[-1]))


def _convolve(
    x: Tensor, weights: Array, before: Shape, shape: Shape, scheme: Scheme, target: Target
) -> Tensor:
    depth, points, pieces, grid = x.shape[-1], scheme.side**2, scheme.pieces, _grid(shape, scheme)
    geometry = {"size": scheme.size, "taps": scheme.taps}
    tiled = x.type.with_shape((grid[0], grid[1] + pieces - 1, grid[2] + pieces - 1, points, depth))
    a = private_op("native.winograd_input", [x], tiled, before=before, **geometry)
    if pieces > 1:
        a = prim.patches(a.reshape((*tiled.shape[:3], -1)), (pieces, pieces), (1, 1), (1, 1))
        a = a.reshape((*grid, pieces, pieces, points, depth)).moveaxis(-2, 3)
    products = contract(a, as_tensor(_transformed(weights, scheme)), 3, target)
    return private_op("native.winograd_output", [products], x.type.with_shape(shape), **geometry)


def _transformed(filter: Any, scheme: Scheme) -> Any:
    """[taps, taps, depth, outputs] -> [points, pieces * pieces * depth, outputs]."""
    matrix = transforms(scheme.size, scheme.taps).filter
    spread = np.zeros((scheme.side, scheme.pieces, len(filter)))
    for tap in range(len(filter)):
        piece = min(tap // scheme.size, scheme.pieces - 1)
        spread[:, piece, tap] = matrix[:, tap - piece * scheme.size]
    both = np.einsum("api,bqj->abpqij", spread, spread).reshape(-1, len(filter) ** 2)
    weights = (both @ filter.reshape(len(filter) ** 2, -1)).astype(FLOAT32)
    return weights.reshape(scheme.side**2, -1, filter.shape[-1])
