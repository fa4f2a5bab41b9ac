"""Lays out tensors in one block of memory, from their lifetimes.

They are packed at typical sizes. Only the order is kept: each starts where the last of those
beneath it ends, which is right at any sizes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from piragua.backends.native.workspace import ALIGNMENT
from piragua.ir import Array, Dim, Value
from piragua.ir.dims import ceil_div, maximum
from piragua.passes.typical import typical

_MAX_EXTENT = 2**40  # So that their sums fit in 64 bits.


@dataclass
class Lifetime:
    first: int
    last: int


def lay_out(
    lifetimes: Mapping[Value, Lifetime], sizes: Mapping[Value, Dim], name: Callable[[Dim], Dim]
) -> tuple[dict[Value, Dim], Dim]:
    """Each value's offset in bytes, and the total. `name` turns a dim into a symbol."""
    values = sorted(sizes, key=lambda value: -typical(sizes[value]))
    first = np.array([lifetimes[value].first for value in values])
    last = np.array([lifetimes[value].last for value in values])
    extents = np.array([min(max(typical(sizes[value]), 1), _MAX_EXTENT) for value in values])
    starts = np.zeros(len(values), np.int64)

    def lives_beside(n: int, others: slice | Array) -> Array:
        return np.asarray((first[others] <= last[n]) & (last[others] >= first[n]))

    def contemporaries(n: int, among: int) -> Array:
        found = np.flatnonzero(lives_beside(n, slice(among)))
        return found[starts[found].argsort(kind="stable")]

    # Thousands may be alive at once, so NumPy does the inner loops.
    for n in range(len(values)):
        others = contemporaries(n, n)
        gaps = np.maximum.accumulate(np.append(0, starts[others] + extents[others]))
        starts[n] = gaps[np.append(gaps[:-1] + extents[n] <= starts[others], True).argmax()]

    def highest(dims: list[Dim]) -> Dim:
        return reduce(lambda a, b: name(maximum(a, b)), dims[1:], dims[0]) if dims else 0

    offsets: dict[Value, Dim] = {}
    ends: dict[int, Dim] = {}
    covered: set[int] = set()
    for n in sorted(range(len(values)), key=starts.__getitem__):
        tops: list[int] = []
        others = contemporaries(n, len(values))
        beneath = others[starts[others] < starts[n]]
        while beneath.size:
            tops.append(int(beneath[-1]))
            # One that lives beside a higher one ends beneath that.
            beneath = beneath[~lives_beside(tops[-1], beneath)]
        covered.update(tops)
        offsets[values[n]] = highest([ends[top] for top in tops])
        ends[n] = name(offsets[values[n]] + ceil_div(sizes[values[n]], ALIGNMENT) * ALIGNMENT)
    return offsets, highest([end for n, end in ends.items() if n not in covered])
