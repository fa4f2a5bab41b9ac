"""The rules that all elementwise primitives share. Modules without a `.yaml` define no op."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType, TensorType, flatten
from piragua.ir.types import BOOL, FLOAT32, is_bfloat16, is_half, is_inexact
from piragua.schema.registry import find_legacy
from piragua.tracing import LegacyOp, Outputs, Tensor, ops, prim
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import broadcast_shapes, same_dtype

Rule = TypeVar("Rule", bound=Callable[..., Any])


class Elementwise:
    """Operands have one dtype and broadcast as in NumPy. A subclass states:

    - `scalar(*elements)`, in the kernel language: its code alone, fused, or as an epilogue;
      or else `decompose`;
    - `derivative(out, *operands)`: one partial derivative per operand;
    - `reference`, and `on_dims` if shape arithmetic may pass through it.
    """

    derivative: Callable[..., Any]

    @classmethod
    def promote(cls, *operands: Tensor) -> tuple[Tensor, ...]:
        return promoted(*operands) if len(operands) == 2 else operands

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
        return tuple(unbroadcast(_chained(grad, partial), x, *operands) for partial, x in pairs)


def _chained(grad: Tensor, partial: Any) -> Tensor:
    """Each order differentiates the last one's ops, so a product with 1 would keep multiplying."""
    return grad if isinstance(partial, int) and partial == 1 else grad * conjugate(partial)


class Inexact(Elementwise):
    """A function of floats. Integers become float32."""

    @classmethod
    def promote(cls, *operands: Tensor) -> tuple[Tensor, ...]:
        return tuple(
            x if is_inexact(x.dtype) else x.astype(FLOAT32) for x in super().promote(*operands)
        )

    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        if not is_inexact(dtype):
            raise InferError(f"the operand must be a float tensor, got {dtype}", "cast it first")
        return dtype


class Unary(Inexact):
    samples = [case(f32[2, 19]), case(f64[5])]


class OfPositive(Inexact):
    samples = [case(f32[2, 19].between(0.1, 9)), case(f64[5].between(0.1, 9))]


class OfFraction(Inexact):
    samples = [case(f32[2, 19].between(-0.8, 0.8)), case(f64[5].between(-0.8, 0.8))]


class Predicate(Elementwise):
    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        return BOOL


def _category(x: Tensor) -> int:
    """Bool, integer, float or complex."""
    return {"b": 0, "i": 1, "u": 1, "c": 3}.get(x.dtype.kind, 2)


def promoted(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Paddle's promotion. It leaves an integer tensor and a float tensor as they are: an error."""
    if x.dtype == y.dtype:
        return x, y
    low, high = sorted((x, y), key=lambda t: (_category(t), t.rank > 0))
    if _category(low) < _category(high) < 3 and low.rank and high.rank:
        return x, y
    if low.rank == 0 < high.rank or _category(low) < min(_category(high), 2):
        dtype = high.dtype
    else:
        dtype = np.promote_types(*(FLOAT32 if is_bfloat16(t.dtype) else t.dtype for t in (x, y)))
    return x.astype(dtype), y.astype(dtype)


def real_dtype(dtype: DType) -> DType:
    return np.finfo(dtype).dtype if dtype.kind == "c" else dtype


def conjugate(x: Tensor) -> Tensor:
    """Complex gradients follow Paddle: they are with respect to the conjugate."""
    return ops.conj(x) if isinstance(x, Tensor) and x.dtype.kind == "c" else x


def _recast(item: Any, old: DType, new: DType) -> Any:
    if isinstance(item, tuple):
        return tuple(_recast(member, old, new) for member in item)
    return item.astype(new) if isinstance(item, Tensor) and item.dtype == old else item


def halves_in_float32(decompose: Rule) -> Rule:
    """Makes a decomposition round to float16 or bfloat16 once, at its end."""

    @wraps(decompose)
    def rule(*inputs: Any, **attrs: Any) -> Any:
        half = flatten(inputs[:1])[0].dtype
        if not is_half(half):
            return decompose(*inputs, **attrs)
        return _recast(decompose(*_recast(inputs, half, FLOAT32), **attrs), FLOAT32, half)

    return cast(Rule, rule)


def build_twin(op: LegacyOp, **overrides: Any) -> Outputs:
    """Build the op whose compat entry names this legacy op."""
    twin = find_legacy(op.type)
    assert twin is not None
    return op.build(twin.name, **overrides)


def aligned(op: LegacyOp) -> dict[str, Tensor]:
    """X and Y, with trailing axes added to the one of lower rank so that it starts at `axis`."""
    operands = {"x": op["X"], "y": op["Y"]}
    (name, low), (_, high) = sorted(operands.items(), key=lambda item: item[1].rank)
    axis, room = op.attrs.get("axis", -1), high.rank - low.rank
    missing = room - axis if axis >= 0 else -1 - axis
    if missing == 0 or room == 0 or low.rank == 0:
        return operands
    if missing > room or any(size != 1 for size in low.shape[high.rank - axis :] if axis >= 0):
        raise InferError(f"{op.type}: {low} does not fit in {high} from axis {axis} on")
    if missing < 0:  # Old programs let axes of size 1 hang over the end.
        return operands | {name: ops.squeeze(low, range(missing, 0))}
    return operands | {name: ops.unsqueeze(low, range(low.rank, low.rank + missing))}


def translate_aligned(op: LegacyOp) -> Outputs:
    return build_twin(op, **aligned(op))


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
