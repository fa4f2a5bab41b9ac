"""Arrays whose rows are cut into sequences."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from piragua.errors import InputError
from piragua.ir.types import INT64, Array


class LoDTensor(np.ndarray[Any, np.dtype[Any]]):
    """An ndarray with offsets in `.lod`: `[[0, 3, 7]]` means rows 0-2, then rows 3-6.

    Each level cuts the next one, and the last cuts the rows. `copy` and `astype` keep the
    offsets; other derived arrays have none.
    """

    lod: list[list[int]]

    def __new__(cls, data: ArrayLike, lod: Iterable[Iterable[int]]) -> LoDTensor:
        self = np.asarray(data).view(cls)
        try:
            self.lod = [list(map(index, level)) for level in lod]
        except TypeError:
            raise InputError(f"LoD must be a list of lists of integers, got {lod!r}") from None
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

    def copy(self, *args: Any, **keywords: Any) -> Any:
        return with_lod(np.asarray(self).copy(*args, **keywords), self.lod)

    def astype(self, *args: Any, **keywords: Any) -> Any:
        return with_lod(np.asarray(self).astype(*args, **keywords), self.lod)


def lod_of(array: object) -> list[list[int]]:
    return array.lod if isinstance(array, LoDTensor) else []


def lengths_of(array: object) -> list[Array]:
    """Per level, the length of each sequence."""
    return [np.diff(np.array(level, INT64)) for level in lod_of(array)]


def with_lod(array: Array, lod: list[list[int]]) -> Array:
    """A plain array if there are no levels."""
    return LoDTensor(array, lod) if lod else np.asarray(array)


def with_lengths(array: Array, lengths: Iterable[Iterable[int]]) -> Array:
    return with_lod(array, [list(accumulate(level, initial=0)) for level in lengths])


def sequences_of(array: Array) -> list[Array]:
    """The rows of each sequence of the last level."""
    return [np.asarray(array)[start:end] for start, end in pairwise(lod_of(array)[-1])]
