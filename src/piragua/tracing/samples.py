"""Example calls of an op, which drive every check of it: `case(f32[2, 3], axis=-1)`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from piragua.ir import Array, DType
from piragua.ir.lod import with_lod
from piragua.ir.types import DTYPES, is_inexact


@dataclass(frozen=True)
class Random:
    """A random array: `f32[2, 3]`, `f32[4].between(0.5, 2)`, `i64[5].between(0, 3)`."""

    dtype: DType
    shape: tuple[int, ...] = ()
    low: float = -3
    high: float = 3
    lod: tuple[list[int], ...] = ()

    def __getitem__(self, shape: int | tuple[int, ...]) -> Random:
        return replace(self, shape=shape if isinstance(shape, tuple) else (shape,))

    def between(self, low: float, high: float) -> Random:
        """`high` is excluded."""
        return replace(self, low=low, high=high)

    def with_lod(self, *levels: list[int]) -> Random:
        """`f32[5, 2].with_lod([0, 2, 5])` holds two sequences."""
        return replace(self, lod=levels)

    def draw(self, rng: np.random.Generator) -> Array:
        values: Array = np.asarray(rng.uniform(self.low, self.high, self.shape))
        if self.dtype.kind == "c":
            values = values + 1j * rng.uniform(self.low, self.high, self.shape)
        elif not is_inexact(self.dtype):
            values = values > 0 if self.dtype.kind == "b" else np.floor(values)
        return with_lod(np.asarray(values).astype(self.dtype), list(self.lod))


@dataclass(frozen=True)
class Case:
    """An input is a `Random`, an ndarray, a list of those, or None."""

    inputs: tuple[Any, ...]
    attrs: Mapping[str, Any]

    def draw(self, rng: np.random.Generator) -> list[Any]:
        def drawn(item: Any) -> Any:
            if isinstance(item, list):
                return list(map(drawn, item))
            return item.draw(rng) if isinstance(item, Random) else item

        return list(map(drawn, self.inputs))


def case(*inputs: Any, **attrs: Any) -> Case:
    return Case(inputs, attrs)


f16, f32, f64, c64 = (Random(DTYPES[name]) for name in ("f16", "f32", "f64", "c64"))
i8, i32, i64, boolean = (Random(DTYPES[name]) for name in ("i8", "i32", "i64", "bool"))
u8 = Random(DTYPES["u8"], low=0, high=256)
