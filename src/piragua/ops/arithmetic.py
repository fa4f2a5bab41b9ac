"""Arithmetic, casts and selection."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, DType, TensorType, dims
from piragua.ir.types import BOOL, is_integer
from piragua.kernel import Scalar
from piragua.ops.elementwise import (
    Elementwise,
    aligned,
    conjugate,
    on_each_dim,
    promoted,
    real_dtype,
    translate_aligned,
    unbroadcast,
)
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, ops
from piragua.tracing.samples import boolean, case, f32, i64
from piragua.tracing.shapes import broadcast_shapes, same_dtype

BINARY = [case(f32[2, 3, 19], f32[3, 1]), case(f32[()], f32[5]), case(i64[2, 7], i64[7])]
DIVISIONS = [case(f32[2, 19], f32[19].between(0.5, 2)), case(i64[9], i64[9].between(-3, 0))]


@rules("add")
class Add(Elementwise):
    """x + y. On bools it is `or`."""

    samples = BINARY
    reference, on_dims = np.add, on_each_dim(operator.add)

    def scalar(x: Scalar, y: Scalar) -> Scalar:
        return x | y if x.dtype == BOOL else x + y

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return 1, 1


@rules("subtract")
class Subtract(Elementwise):
    """x - y."""

    samples = BINARY
    reference, scalar, on_dims = np.subtract, operator.sub, on_each_dim(operator.sub)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return 1, -1


@rules("multiply")
class Multiply(Elementwise):
    """x * y."""

    samples = BINARY
    reference, scalar, on_dims = np.multiply, operator.mul, on_each_dim(operator.mul)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return y, x


@rules("divide")
class Divide(Elementwise):
    """x / y. Integers divide toward zero."""

    samples = DIVISIONS
    scalar = operator.truediv

    def reference(x: Array, y: Array) -> Any:
        return (x - np.fmod(x, y)) // y if is_integer(x.dtype) else x / y

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return 1 / y, -out / y


@rules("floor_divide")
class FloorDivide(Elementwise):
    """x // y, as in Python."""

    samples = DIVISIONS
    reference, scalar, on_dims = np.floor_divide, operator.floordiv, on_each_dim(dims.floor_div)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return 0, 0


@rules("remainder")
class Remainder(Elementwise):
    """x % y, with the sign of y as in Python."""

    samples = DIVISIONS
    reference, scalar = np.remainder, operator.mod
    on_dims = on_each_dim(lambda x, y: x - dims.floor_div(x, y) * y if y != 0 else 0)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return 1, -(x // y)


@rules("elementwise_pow")
class ElementwisePow(Elementwise):
    """x ** y."""

    samples = [case(f32[2, 9].between(0.5, 2), f32[9]), case(i64[5], i64[5].between(0, 4))]

    def reference(x: Array, y: Array) -> Any:
        return np.power(x.astype(float), y) if is_integer(x.dtype) else np.power(x, y)

    def scalar(x: Scalar, y: Scalar) -> Scalar:
        if is_integer(x.dtype):
            return kernel.libm("pow", x.astype(float), y.astype(float)).astype(x.dtype)
        return kernel.libm("pow", x, y)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return y * x ** ops.where(y == 0, 1, y - 1), out * ops.log(ops.where(x == 0, 1, x))


@rules("pow")
class Pow:
    """x to a constant power."""

    samples = [case(f32[2, 9].between(0.5, 2), y=y) for y in (0, 3, -2, 0.5, 1.7)]

    def reference(x: Array, *, y: float) -> Any:
        return ElementwisePow.reference(x, np.asarray(y, float if is_integer(x.dtype) else x.dtype))

    def decompose(x: Tensor, *, y: float) -> Tensor:
        if y == 0:
            return full(x.shape, 1, x.dtype)
        if y in range(1, 9):
            half = x if y == 1 else ops.pow(x, y // 2)
            return x if y == 1 else half * half * x if y % 2 else half * half
        if is_integer(x.dtype):
            return ops.pow(x.astype(float), y).astype(x.dtype)
        if y in (-0.5, -1, -2):
            return 1 / ops.pow(x, -y)
        return ops.sqrt(x) if y == 0.5 else ops.elementwise_pow(x, y)


@translates("pow")
def translate_pow(op: LegacyOp) -> Outputs:
    x, factor = op["X"], op.get("FactorTensor")
    if factor is None:
        return op.build("pow")
    return {"Out": ops.elementwise_pow(x, factor.astype(x.dtype))}


def _share(wins: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Ties share the gradient."""
    share = ops.where(x == y, 0.5, wins.astype(x.dtype))
    return share, 1 - share


@rules("maximum")
class Maximum(Elementwise):
    """The larger of the two, or NaN if either is. Ties share the gradient."""

    samples = BINARY
    reference, scalar, on_dims = np.maximum, kernel.maximum, on_each_dim(dims.maximum)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return _share(x > y, x, y)


@rules("minimum")
class Minimum(Elementwise):
    """The smaller of the two, or NaN if either is. Ties share the gradient."""

    samples = BINARY
    reference, scalar, on_dims = np.minimum, kernel.minimum, on_each_dim(dims.minimum)

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> Any:
        return _share(x < y, x, y)


@rules("abs")
class Abs(Elementwise):
    """|x|."""

    samples = [case(f32[2, 19]), case(i64[5])]
    reference, scalar = np.abs, operator.abs

    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        return real_dtype(dtype)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return conjugate(x / ops.where(out == 0, 1, out)) if x.dtype.kind == "c" else ops.sign(x)


@rules("cast")
class Cast:
    """x in another element type. Floats become integers toward zero."""

    samples = [case(f32[2, 19], dtype=name) for name in ("int32", "bool", "float16", "float64")]

    def infer(x: TensorType, *, dtype: DType) -> TensorType:
        return x.with_dtype(dtype)

    def reference(x: Array, *, dtype: DType) -> Array:
        return (x if dtype.kind in "bc" else x.real).astype(dtype)

    def on_dims(x: Array, *, dtype: DType) -> Array:
        return x if dtype.itemsize >= 4 else np.full(x.shape, None)

    def scalar(x: Scalar, *, dtype: DType) -> Scalar:
        return x.astype(dtype)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, dtype: DType) -> Tensor:
        return grad.astype(x.dtype)

    def recover(out_grad: Tensor, **_: Any) -> dict[str, Any]:
        return {"dtype": out_grad.dtype}


@rules("where")
class Where:
    """x where the condition holds, else y."""

    samples = [case(boolean[2, 19], f32[19], f32[2, 1])]
    reference, scalar = np.where, kernel.where

    def promote(condition: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, ...]:
        return condition, *promoted(x, y)

    def infer(condition: TensorType, x: TensorType, y: TensorType) -> TensorType:
        if condition.dtype != BOOL:
            raise InferError(f"the condition must be a bool tensor, got {condition}")
        return TensorType(same_dtype(x, y), broadcast_shapes(condition.shape, x.shape, y.shape))

    def vjp(grad: Tensor, out: Tensor, condition: Tensor, x: Tensor, y: Tensor) -> Any:
        return (
            None,
            unbroadcast(ops.where(condition, grad, 0), x, condition, y),
            unbroadcast(ops.where(condition, 0, grad), y, condition, x),
        )


@rules("where_double_grad")
class WhereDoubleGrad:
    def decompose(condition: Tensor, *grads: Tensor | None) -> Tensor:
        return ops.where(condition, *(0 if grad is None else grad for grad in grads))


_LEGACY_NAMES = ("sub", "mul", "div", "floordiv", "mod", "pow", "max", "min")
translates(*(f"elementwise_{name}" for name in _LEGACY_NAMES))(translate_aligned)


@translates("elementwise_add")
def _translate_add(op: LegacyOp) -> Outputs:
    is_twin = op.attrs.get("use_mkldnn") or op.attrs.get("use_onednn")
    return op.build("onednn_op.add" if is_twin else "add", **aligned(op))


@translates("grad_add")
def translate_grad_add(op: LegacyOp) -> Outputs:
    return {"Out": ops.add(**aligned(op))}
