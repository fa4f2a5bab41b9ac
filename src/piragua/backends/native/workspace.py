"""The registers and memory of one call at a time. They are kept for the next, and only grow."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from piragua.backends.native.plan import Place, Plan
from piragua.errors import InputError
from piragua.ir import Array
from piragua.ir.dims import evaluate

ALIGNMENT = 64
_MIN_ALIGNED_BYTES = 16384  # Aligning a smaller result costs more than it saves.


def address_of(array: Array) -> int:
    """`array.ctypes.data`, ten times as fast: NumPy's ABI has the pointer first in the object."""
    return ctypes.c_int64.from_address(id(array) + object.__basicsize__).value


def aligned_empty(size: int) -> Array:
    try:
        raw = np.empty(size + ALIGNMENT, np.uint8)
    except (MemoryError, ValueError):
        raise InputError(f"the inputs are too large: they need {size:,} bytes at once") from None
    start = -address_of(raw) % ALIGNMENT
    return raw[start : start + size]


class Workspace(Mapping[str, int]):
    """As a mapping, it gives the present value of each symbol."""

    def __init__(self, plan: Plan) -> None:
        self._symbols = plan.symbols
        self._storage = plan.registers.copy()
        self._blocks: dict[int, Array] = {}  # By address, as loops swap them between registers.
        self.registers: Any = self._storage.data
        self.address: int = self._storage.ctypes.data
        self.delegated: Any = None  # What a library that runs some of the ops keeps per caller.

    def __getitem__(self, symbol: str) -> int:
        value: int = self.registers[self._symbols[symbol]]
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._symbols)

    def __len__(self) -> int:
        return len(self._symbols)

    def define(self, symbol: str, value: int) -> None:
        self.registers[self._symbols[symbol]] = value

    def shape(self, place: Place) -> tuple[int, ...]:
        return tuple(max(evaluate(dim, self), 0) for dim in place.type.shape)

    def allocate(self, place: Place, outputs: list[Any], shape: tuple[int, ...]) -> None:
        dtype = place.type.dtype
        size = math.prod(shape) * dtype.itemsize
        if place.output is not None:
            is_small = size < _MIN_ALIGNED_BYTES
            array = (
                np.empty(shape, dtype)
                if is_small
                else np.ndarray(shape, dtype, aligned_empty(size))
            )
            outputs[place.output], self.registers[place.register] = array, address_of(array)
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
        size = math.prod(shape) * dtype.itemsize
        address = self.registers[place.register]
        memory: Any = (ctypes.c_char * size).from_address(address) if size else b""
        return np.frombuffer(memory, dtype).reshape(shape)
