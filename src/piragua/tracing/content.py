"""Evaluates small tensors while tracing, so `shape -> slice -> stack -> reshape` has a type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from piragua.ir import Array, Expr, TensorType, flatten, map_slots
from piragua.ir.dims import symbols_in
from piragua.ir.types import is_integer
from piragua.schema import OpInfo, rule
from piragua.tracing import invocation

MAX_TRACKED = 64


def with_contents(
    info: OpInfo, inputs: tuple[Any, ...], attrs: Mapping[str, Any], results: tuple[Any, ...]
) -> tuple[Any, ...]:
    """Constants go through the op's `reference`, and symbolic integers through its `on_dims`."""
    operands: list[TensorType] = flatten(inputs)
    if operands and all(type.content is None for type in operands):
        return results
    outputs: list[TensorType] = flatten(results)
    if len(outputs) != 1 or outputs[0].content is not None or symbols_in(tuple(attrs.values())):
        return results
    if not all(_is_small(type) and not type.lod for type in operands + outputs):
        return results
    if all(type.constant is not None for type in operands) and rule(info.name, "reference"):
        arrays = map_slots(lambda type: type.content, inputs)
        (content,) = flatten(invocation.call_reference(info, arrays, attrs, results))
    elif (on_dims := rule(info.name, "on_dims")) and is_integer(outputs[0].dtype):
        if not all(is_integer(type.dtype) for type in operands):
            return results
        content = on_dims(*map_slots(dims_of, inputs), **attrs)
        content = simplest(np.asarray(content, object), outputs[0])
    else:
        return results
    return map_slots(lambda type: type.with_content(content), results)


def _is_small(type: TensorType) -> bool:
    return isinstance(size := type.size, int) and size <= MAX_TRACKED and type.is_static


def dims_of(type: TensorType) -> Array:
    """The elements of a small integer tensor as objects: ints, Exprs, and None where unknown."""
    shape: Any = type.shape
    return np.full(shape, None) if type.content is None else type.content.astype(object)


def simplest(dims: Array, type: TensorType) -> Array | None:
    """Content in its normal form: plain where it is constant, and absent where it is unknown."""
    if not any(dim is None or isinstance(dim, Expr) for dim in dims.flat):
        return dims.astype(np.int64).astype(type.dtype)
    return None if all(dim is None for dim in dims.flat) else dims
