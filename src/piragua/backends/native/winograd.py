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
from piragua.ir import Operation
from piragua.ir.dims import ceil_div
from piragua.ir.types import FLOAT32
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


def choose_scheme(op: Operation, filter: Tensor, target: Target, pack: int) -> Scheme | None:
    """The one of fewest cycles, unless a direct convolution, `pack` products a lane, has fewer."""
    attrs, shape = op.attrs, op.result.shape
    is_plain = attrs["groups"] == 1 and attrs["strides"] == attrs["dilations"] == (1, 1)
    if not is_plain or filter.constant is None or filter.dtype != FLOAT32:
        return None
    taps, across, depth, outputs = filter.constant.shape
    if taps != across or taps < 3 or depth < target.lanes or not np.isfinite(filter.constant).all():
        return None

    def products(count: int, points: int, length: int) -> float:
        tile = tiles.choose_tile(count, outputs, length, depth, target.lanes, target.registers - 1)
        computing = points * tiles.cycles(tile, count, outputs, length)
        reading = 4 * points * length * int(outputs) / _BYTES_PER_CYCLE
        return max(computing, reading) + min(computing, reading) / 4

    def cycles(scheme: Scheme | None) -> float:
        if scheme is None:
            return products(typical(shape[0] * shape[1] * shape[2]), 1, taps * taps * depth // pack)
        count = typical(
            shape[0] * ceil_div(shape[1], scheme.size) * ceil_div(shape[2], scheme.size)
        )
        vectors = ceil(depth / target.lanes) + ceil(outputs / target.lanes)
        transforming = count * vectors * scheme.side**2 * (2 + scheme.side / 3)
        return float(products(count, scheme.side**2, depth * scheme.pieces**2) + transforming)

    # A side of 6 at most doubles the rounding error of a direct sum. A side of 8 multiplies it by
    # ten for three taps, so it is kept for wide filters, whose long direct sums err as much.
    schemes = {3: [Scheme(2, 3), Scheme(4, 3)], 4: [Scheme(3, 4)], 5: [Scheme(2, 5)]}.get(
        taps, [Scheme(4, 5, ceil((taps - 1) / 4))]
    )
    return min([None, *schemes], key=cycles)


def winograd(op: Operation, x: Tensor, filter: Tensor, scheme: Scheme, target: Target) -> Tensor:
    batch, height, width, _ = op.result.shape
    depth, points, pieces = x.shape[-1], scheme.side**2, scheme.pieces
    grid = (batch, ceil_div(height, scheme.size), ceil_div(width, scheme.size))
    geometry = {"size": scheme.size, "taps": scheme.taps}
    tiled = x.type.with_shape((batch, grid[1] + pieces - 1, grid[2] + pieces - 1, points, depth))
    a = private_op("native.winograd_input", [x], tiled, before=op.attrs["before"], **geometry)
    if pieces > 1:
        a = prim.patches(a.reshape((*tiled.shape[:3], -1)), (pieces, pieces), (1, 1), (1, 1))
        a = a.reshape((*grid, pieces, pieces, points, depth)).moveaxis(-2, 3)
    products = contract(a, as_tensor(_transformed(filter.constant, scheme)), 3, target)
    return private_op("native.winograd_output", [products], op.result.type, **geometry)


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
