"""The rules that all elementwise primitives share. Modules without a `.yaml` define no op."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType, TensorType
from piragua.ir.types import BOOL, is_inexact
from piragua.tracing import Tensor, prim
from piragua.tracing.shapes import broadcast_shapes, same_dtype


class Elementwise:
    """Operands have one dtype and broadcast as in NumPy. A subclass states:

    - `scalar(*elements)`, in the kernel language: its code alone, fused, or as an epilogue;
    - `derivative(out, *operands)`: one partial derivative per operand;
    - `reference`, and `on_dims` if shape arithmetic may pass through it.
    """

    derivative: Callable[..., Any]

    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        return dtype

    @classmethod
    def infer(cls, *operands: TensorType, **attrs: Any) -> TensorType:
        shape = broadcast_shapes(*(x.shape for x in operands))
        return TensorType(cls.result_dtype(same_dtype(*operands)), shape)

    @classmethod
    def vjp(cls, grad: Tensor, out: Tensor, *operands: Tensor, **attrs: Any) -> tuple[Tensor, ...]:
        partials = cls.derivative(out, *operands, **attrs)
        pairs = zip(partials if isinstance(partials, tuple) else (partials,), operands, strict=True)
        return tuple(unbroadcast(grad * partial, x, *operands) for partial, x in pairs)


class Inexact(Elementwise):
    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        if not is_inexact(dtype):
            raise InferError(f"the operand must be a float tensor, got {dtype}", "cast it first")
        return dtype


class Predicate(Elementwise):
    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        return BOOL


def unbroadcast(grad: Tensor, x: Tensor, *operands: Tensor) -> Tensor:
    """Sum a gradient over the axes along which `x` was broadcast against the other operands."""
    if all(other.shape in (x.shape, ()) for other in operands):
        return grad
    return prim.sum_to(grad, x.shape)


def on_each_dim(function: Callable[..., Any]) -> Callable[..., Array]:
    """An `on_dims` rule from a function of dims."""

    def rule(*operands: Array) -> Array:
        def known(*dims: Any) -> Any:
            return None if any(dim is None for dim in dims) else function(*dims)

        return np.asarray(np.frompyfunc(known, len(operands), 1)(*operands), object)

    return rule
