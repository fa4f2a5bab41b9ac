"""The registers and memory of one call at a time. They are kept for the next, and only grow."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from piragua.backends.native.plan import Place, Plan
from piragua.errors import InputError
from piragua.ir import Array
from piragua.ir.dims import substitute

ALIGNMENT = 64


def aligned_empty(size: int) -> Array:
    try:
        raw = np.empty(size + ALIGNMENT, np.uint8)
    except (MemoryError, ValueError):
        raise InputError(f"the inputs are too large: they need {size:,} bytes at once") from None
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start + size]


class Workspace(Mapping[str, int]):
    """As a mapping, it gives the present value of each symbol."""

    def __init__(self, plan: Plan) -> None:
        self._symbols = plan.symbols
        self._storage = plan.registers.copy()
        self._blocks: dict[int, Array] = {}  # By address, as loops swap them between registers.
        self.registers: Any = memoryview(self._storage)
        self.address: int = self._storage.ctypes.data

    def __getitem__(self, symbol: str) -> int:
        value: int = self.registers[self._symbols[symbol]]
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._symbols)

    def __len__(self) -> int:
        return len(self._symbols)

    def shape(self, place: Place) -> tuple[int, ...]:
        return tuple(max(size, 0) for size in substitute(place.type.shape, self))

    def allocate(self, place: Place, outputs: list[Any], shape: tuple[int, ...]) -> None:
        size = int(np.prod(shape, dtype=object)) * place.type.dtype.itemsize
        if place.output is not None:
            block = aligned_empty(size)
            outputs[place.output] = block.view(place.type.dtype).reshape(shape)
            self.registers[place.register] = block.ctypes.data
        elif place.grows and size > self.registers[place.register + 1]:
            # Free the old block first. A block that grew once is likely to grow again.
            grew = self._blocks.pop(self.registers[place.register], None) is not None
            self.registers[place.register] = self.registers[place.register + 1] = 0
            block = aligned_empty(size + size // 4 * grew)
            self._blocks[block.ctypes.data] = block
            self.registers[place.register] = block.ctypes.data
            self.registers[place.register + 1] = len(block)

    def view(self, place: Place) -> Array:
        shape, dtype = self.shape(place), place.type.dtype
        size = int(np.prod(shape)) * dtype.itemsize
        memory = (
            (ctypes.c_char * size).from_address(self.registers[place.register]) if size else b""
        )
        return np.frombuffer(memory, dtype).reshape(shape)  # type: ignore[call-overload,no-any-return]
