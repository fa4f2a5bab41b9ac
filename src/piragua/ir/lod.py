"""Arrays whose rows are cut into sequences."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from piragua.errors import InputError


class LoDTensor(np.ndarray[Any, np.dtype[Any]]):
    """An ndarray with offsets in `.lod`: `[[0, 3, 7]]` means rows 0-2, then rows 3-6.

    Each level cuts the next one, and the last cuts the rows. Derived arrays have no offsets.
    """

    lod: list[list[int]]

    def __new__(cls, data: ArrayLike, lod: Iterable[Iterable[int]]) -> LoDTensor:
        self = np.asarray(data).view(cls)
        self.lod = [[int(offset) for offset in level] for level in lod]
        count = len(self) if self.ndim else 0
        for level in reversed(self.lod):
            if level[:1] != [0] or level[-1] != count or any(a > b for a, b in pairwise(level)):
                raise InputError(f"LoD offsets must rise from 0 to {count}, got {level}")
            count = len(level) - 1
        return self

    def __array_finalize__(self, source: object) -> None:
        self.lod = []

    def __reduce__(self) -> tuple[Any, ...]:
        return LoDTensor, (np.asarray(self), self.lod)
