"""Chooses the register tile of a contraction from a model of the processor."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil

from piragua.backends.native.target import Target
from piragua.ir import DType

_MAX_ROWS = 8  # Each row has a pointer, and x86 has few registers for those.
_MAX_VECTORS = 6
_FMA_PER_CYCLE, _LOADS_PER_CYCLE, _FMA_LATENCY = 2, 2, 4


@dataclass(frozen=True)
class Tile:
    rows: int
    vectors: int
    lanes: int

    @property
    def columns(self) -> int:
        return self.vectors * self.lanes


def step_cycles(rows: int, vectors: int) -> float:
    """One step along the contracted axis. Loads that the pipes hide still cost a little."""
    loads = rows + vectors
    bound = max(rows * vectors / _FMA_PER_CYCLE, loads / _LOADS_PER_CYCLE, _FMA_LATENCY)
    return bound + 0.04 * loads + 0.08 * vectors


def choose_tile(rows: int, columns: int, dtype: DType, target: Target) -> Tile:
    lanes = target.lanes_of(dtype)
    spare = 2 if target.name == "sse2" else 1  # Without FMA, a product needs a register too.
    tiles = [
        Tile(height, width, lanes)
        for height in range(1, _MAX_ROWS + 1)
        for width in range(1, _MAX_VECTORS + 1)
        if height * width + min(height, width) + spare <= target.registers
    ]
    return min(tiles, key=lambda tile: (cycles(tile, rows, columns), tile.vectors))


def cycles(tile: Tile, rows: int, columns: int) -> float:
    """For a whole product, per step along the contracted axis."""
    panels, rest = divmod(ceil(columns / tile.lanes), tile.vectors)
    per_row = panels * step_cycles(tile.rows, tile.vectors)
    return ceil(rows / tile.rows) * (per_row + (step_cycles(tile.rows, rest) if rest else 0))
