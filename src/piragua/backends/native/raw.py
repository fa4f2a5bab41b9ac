"""What the runtime needs beyond the kernel language: raw memory, atomics and calls."""

from __future__ import annotations

from numpy.typing import DTypeLike

from piragua.ir import Dim
from piragua.ir.types import INT64, as_dtype
from piragua.kernel import Buffer, Scalar, as_index, scalar
from piragua.kernel.program import current
from piragua.kernel.scalars import Operand


def memory_at(address: Operand, dtype: DTypeLike = INT64) -> Buffer:
    pointer = object()
    current().emit("address", pointer, scalar(address))
    return Buffer(pointer, as_dtype(dtype), (2**62,), (1,))


def address_of(buffer: Buffer) -> Scalar:
    result = Scalar(INT64)
    current().emit("address_of", result, buffer.memory)
    return result


def word(memory: Buffer, position: Dim) -> Dim:
    """An integer in memory, as an index."""
    return as_index(memory[position], -(2**62))


def atomic(how: str, memory: Buffer, position: Dim, operand: Operand = 0) -> Scalar:
    """`load`, `store`, or one of `add`, `xchg` and `max`, which give the old value."""
    result = Scalar(INT64)
    current().emit("atomic", result, how, memory.memory, position, scalar(operand))
    return result


def call(function: Scalar | str, *args: Operand) -> Scalar:
    """By address, or by name within the module."""
    result = Scalar(INT64)
    current().emit("call", result, function, *map(scalar, args))
    return result


def return_value(value: Operand) -> None:
    current().emit("return", None, scalar(value))


def pause(is_x86: bool) -> None:
    current().emit("pause", None, is_x86)
