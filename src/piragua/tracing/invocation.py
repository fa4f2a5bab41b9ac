"""The calling convention of rules.

Tensors are positional and attributes are keywords. A mutable attribute reaches a rule in the same
form whether it was given as a constant or as a tensor: an `IntArray` is a tuple of dims, an integer
`Scalar` is a dim, and only a float `Scalar` that is computed at run time stays a 0-D tensor.
A rule may leave out trailing results, which are then absent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from piragua.errors import DefinitionError, InferError
from piragua.ir import Array, Origin, TensorType, flatten, map_slots
from piragua.ir.core import Slot
from piragua.ir.lod import lod_of, with_lod
from piragua.ir.types import FLOAT32, is_half, is_integer
from piragua.schema import OpInfo, rule
from piragua.schema.attributes import coerce, is_list_type
from piragua.tracing import lod, tensor


def arguments(
    info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The positional and keyword arguments of a rule, as traced tensors and attribute values."""
    tensors = map_slots(tensor.Tensor, operands)
    given = dict(zip((port.name for port in info.inputs), tensors, strict=False))
    keywords = {
        attr.name: attrs[attr.name] if attr.name in attrs else _read(attr.type, given[attr.name])
        for attr in info.attrs
    }
    return tensors[: len(info.tensors)], keywords


def _read(type: str, given: tensor.Tensor | tuple[tensor.Tensor, ...]) -> Any:
    members = flatten([given])
    if is_list_type(type):
        return tuple(dim for member in members for dim in member.to_dims())
    (scalar,) = members
    if scalar.constant is not None and scalar.stop_gradient:
        return coerce(type, scalar.reshape(()).constant)
    scalar = scalar.reshape(())
    return scalar.to_dims()[0] if is_integer(scalar.dtype) or "(int" in type else scalar


def as_slots(info: OpInfo, returned: Any) -> tuple[Any, ...]:
    slots = [returned] if len(info.outputs) == 1 else returned
    slots = list(slots) if isinstance(slots, tuple | list) else [slots]
    slots += [None] * (len(info.outputs) - len(slots))
    return tuple(tuple(slot) if isinstance(slot, list) else slot for slot in slots)[
        : len(info.outputs)
    ]


def call_infer(
    info: OpInfo, infer: Callable[..., Any], inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    typed = {k: v.type if isinstance(v, tensor.Tensor) else v for k, v in keywords.items()}
    return as_slots(info, infer(*map_slots(lambda x: x.type, inputs), **typed))


def call_decompose(
    info: OpInfo, decompose: Callable[..., Any], inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Slot, ...]:
    results = as_slots(info, decompose(*inputs, **keywords))
    return map_slots(lambda x: x.value, lod.shared_by_tensors(info, results, inputs))


def call_reference(
    info: OpInfo, arrays: Sequence[Any], keywords: Mapping[str, Any], types: Sequence[Any]
) -> tuple[Any, ...]:
    """The op's NumPy results, in the inferred `types`. Half types are computed in float32."""

    def widened(array: Array) -> Array:
        return array.astype(FLOAT32) if is_half(array.dtype) else array

    def checked(result: Any, type: TensorType) -> Array:
        array = with_lod(np.asarray(result, type.dtype), lod_of(result))
        sizes = zip(array.shape, type.shape, strict=False)
        if array.ndim != type.rank or any(isinstance(t, int) and a != t for a, t in sizes):
            raise DefinitionError(f"{info.name}: reference gives {array.shape}, but infer {type}")
        return lod.shared_by_array(array, type, arrays)

    with np.errstate(all="ignore"):
        try:
            returned = rule(info.name, "reference")(*map_slots(widened, arrays), **keywords)
        except IndexError as error:
            raise InferError(f"an index is out of range: {error}") from error
        except (ArithmeticError, MemoryError, ValueError) as error:
            raise InferError(f"it cannot be computed for these operands: {error}") from error
        return tuple(
            tuple(checked(*pair) for pair in zip(slot, type, strict=True))
            if isinstance(type, tuple)
            else (None if type is None else checked(slot, type))
            for slot, type in zip(as_slots(info, returned), types, strict=True)
        )


@contextmanager
def explained(info: OpInfo, operands: Sequence[Slot], origin: Origin) -> Iterator[None]:
    """A rule says what it needs and what it got; this adds the op, and where it came from."""
    try:
        yield
    except InferError as error:
        if error.context:
            # The outermost op is the one that the user wrote.
            error.args = (error.args[0].partition(": ")[2],)
        error.args = (f"{info.name}: {error.args[0]}",)
        error.context = [f"{info.name}({', '.join(map(repr, flatten(operands)))})"]
        error.context += [f"from {origin.source}"] if origin.source else []
        error.context += [f"in scope {origin.scope}"] if origin.scope else []
        raise
