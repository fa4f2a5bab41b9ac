"""Chooses the register tile of a contraction from a model of the processor."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import ceil, log2

_MAX_ROWS = 8  # Each row has a pointer, and x86 has few registers for those.
_MAX_VECTORS = 6
_FMA_PER_CYCLE, _LOADS_PER_CYCLE, _FMA_LATENCY = 2, 2, 4


@dataclass(frozen=True)
class Tile:
    """With a `fold`, that many lanes share a column, each with its own part of the sum.

    So 24 columns fill three vectors of 16, and a single column fills one.
    """

    rows: int
    vectors: int
    lanes: int
    fold: int = 1

    @property
    def columns(self) -> int:
        return self.vectors * self.lanes // self.fold


def _step_cycles(rows: int, vectors: int) -> float:
    """One step along the contracted axis. Loads that the pipes hide still cost a little."""
    loads = rows + vectors
    bound = max(rows * vectors / _FMA_PER_CYCLE, loads / _LOADS_PER_CYCLE, _FMA_LATENCY)
    return bound + 0.04 * loads + 0.08 * vectors


def cycles(tile: Tile, rows: int, columns: int, depth: int) -> float:
    vectors = ceil(columns * tile.fold / tile.lanes)
    panels, rest = divmod(vectors, tile.vectors)
    step = panels * _step_cycles(tile.rows, tile.vectors) + (rest and _step_cycles(tile.rows, rest))
    ending = tile.rows * (vectors * (2 + 1.5 * log2(tile.fold)) + panels + (rest > 0))
    return ceil(rows / tile.rows) * (step * depth / tile.fold + ending)


@cache
def choose_tile(rows: int, columns: int, depth: int, run: int, lanes: int, registers: int) -> Tile:
    """`run` is how many of the contracted elements lie side by side in the left operand."""
    tiles = [
        Tile(height, width, lanes, fold)
        for fold in (1, 2, 4, 8, 16)
        if fold <= lanes and run % fold == 0
        for height in range(1, _MAX_ROWS + 1)
        for width in range(1, _MAX_VECTORS + 1)
        if height * width + min(height, width) <= registers
    ]
    # A fold must earn its longer code.
    return min(tiles, key=lambda t: (cycles(t, rows, columns, depth) * t.fold**0.03, t.vectors))
