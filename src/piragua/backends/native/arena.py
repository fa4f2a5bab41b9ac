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
from piragua.ir import Dim, Value
from piragua.ir.dims import ceil_div, maximum
from piragua.passes.typical import typical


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
    extents = np.array([max(typical(sizes[value]), 1) for value in values], object)
    starts = np.zeros(len(values), object)

    def contemporaries(n: int, among: int) -> list[int]:
        found = np.flatnonzero((first[:among] <= last[n]) & (last[:among] >= first[n]))
        return sorted(found.tolist(), key=starts.__getitem__)

    for n in range(len(values)):
        for other in contemporaries(n, n):
            if starts[n] + extents[n] <= starts[other]:
                break
            starts[n] = max(starts[n], starts[other] + extents[other])

    def highest(dims: list[Dim]) -> Dim:
        return reduce(lambda a, b: name(maximum(a, b)), dims[1:], dims[0]) if dims else 0

    offsets: dict[Value, Dim] = {}
    ends: dict[int, Dim] = {}
    covered: set[int] = set()
    for n in sorted(range(len(values)), key=starts.__getitem__):
        tops: list[int] = []
        for other in reversed([m for m in contemporaries(n, len(values)) if starts[m] < starts[n]]):
            # One that lives beside a higher one ends beneath that.
            if not any(first[other] <= last[top] and last[other] >= first[top] for top in tops):
                tops.append(other)
        covered.update(tops)
        offsets[values[n]] = highest([ends[top] for top in tops])
        ends[n] = name(offsets[values[n]] + ceil_div(sizes[values[n]], ALIGNMENT) * ALIGNMENT)
    return offsets, highest([end for n, end in ends.items() if n not in covered])
