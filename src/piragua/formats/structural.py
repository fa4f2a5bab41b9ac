"""Ops that readers resolve themselves, since they act on variables and arrays, not on values.

They have their PIR names, and their arguments as in PIR; legacy ops are mapped onto them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from piragua.formats.arrays import TensorArray
from piragua.ir import Dim, flatten
from piragua.ir.types import INT64
from piragua.tracing import Tensor, from_dims, require


@dataclass(frozen=True)
class Structural:
    """`function(*operands, **attrs)` returns a list. `updates`: result 0 replaces this operand."""

    function: Callable[..., Sequence[Any]]
    updates: int | None = None

    def __call__(self, attrs: Mapping[str, Any], inputs: Mapping[str, list[Any]]) -> dict[str, Any]:
        results = self.function(*flatten(inputs.values()), **attrs)
        return {str(position): result for position, result in enumerate(results)}


def _index(x: Tensor) -> Dim:
    (index,) = x.to_dims()
    return index


def _copy(x: Any, *target: Any, **_: Any) -> list[Any]:
    return [x]


def _write(array: TensorArray, x: Tensor, index: Tensor, **_: Any) -> list[TensorArray]:
    return [array.written(_index(index), x)]


def _read(array: TensorArray, index: Tensor, **_: Any) -> list[Tensor]:
    return [array.read(array.wrapped(_index(index)))]


def _slice(array: TensorArray, start: Tensor, end: Tensor, **_: Any) -> list[TensorArray]:
    return [array.sliced(_index(start), _index(end))]


def _pop(array: TensorArray, *, index: int, **_: Any) -> list[Any]:
    return [array.without(array.wrapped(index)), array.read(array.wrapped(index))]


def _join(array: TensorArray, *, axis: int = 0, use_stack: bool = False, **_: Any) -> list[Tensor]:
    return list(array.joined(axis, use_stack))


def _assert(condition: Tensor, *shown: Tensor, **_: Any) -> list[Tensor]:
    require(_index(condition.astype(INT64).min()) >= 1, "an assertion of the model fails")
    return []


STRUCTURAL = {
    "assign": Structural(_copy),
    "assign_array": Structural(_copy),
    "assign_out_": Structural(_copy, updates=1),
    "assign_array_": Structural(_copy, updates=0),
    "memcpy": Structural(_copy),
    "print": Structural(_copy),
    "assert": Structural(_assert),
    "create_array": Structural(lambda **_: [TensorArray()]),
    "array_write_": Structural(_write, updates=0),
    "array_read": Structural(_read),
    "array_length": Structural(lambda array, **_: [from_dims([array.length])]),
    "array_pop": Structural(_pop, updates=0),
    "array_to_tensor": Structural(_join),
    "slice_array": Structural(_slice),
    "slice_array_dense": Structural(_read),
}

# Legacy type -> PIR name, the slots of its operands, and those of its results.
LEGACY_STRUCTURAL = {
    "assign": ("assign", ["X"], ["Out"]),
    "memcpy": ("memcpy", ["X"], ["Out"]),
    "print": ("print", ["In"], ["Out"]),
    "assert": ("assert", ["Cond"], []),
    "write_to_array": ("array_write_", ["Out", "X", "I"], ["Out"]),
    "read_from_array": ("array_read", ["X", "I"], ["Out"]),
    "lod_array_length": ("array_length", ["X"], ["Out"]),
    "tensor_array_to_tensor": ("array_to_tensor", ["X"], ["Out", "OutIndex"]),
}
