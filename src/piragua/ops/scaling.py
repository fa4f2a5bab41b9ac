"""Arithmetic that is composed of the elementwise primitives."""

from __future__ import annotations

import operator
from functools import reduce
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.types import is_inexact, is_integer
from piragua.ops.elementwise import Elementwise, OfPositive, promoted
from piragua.schema import rules
from piragua.tracing import Tensor, full, ops
from piragua.tracing.samples import case, f32, f64, i32, i64
from piragua.tracing.shapes import same_shape


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


@rules("scale")
class Scale:
    """x * scale + bias, or (x + bias) * scale. Both numbers first take the type of x."""

    samples = [
        case(f32[2, 19], scale=1.5, bias=-0.25),
        case(f64[5], scale=-2, bias=3, bias_after_scale=False),
        case(i64[5], scale=2.5, bias=1),
    ]

    def reference(x: Array, *, scale: float, bias: float, bias_after_scale: bool) -> Any:
        a, b = (np.asarray(number).astype(x.dtype) for number in (scale, bias))
        return x * a + b if bias_after_scale else (x + b) * a

    def decompose(x: Tensor, *, scale: Any, bias: Any, bias_after_scale: bool) -> Tensor:
        steps = [(operator.mul, scale, 1), (operator.add, bias, 0)]
        for apply, value, neutral in steps if bias_after_scale else reversed(steps):
            if not (_is_number(value) and value == neutral):
                x = apply(x, full((), value, x.dtype))
        return x


@rules("increment")
class Increment:
    """Adds `value` to a tensor of one element."""

    samples = [case(f32[1], value=2.5), case(i64[()])]

    def reference(x: Array, *, value: float) -> Any:
        return x + np.asarray(value).astype(x.dtype)

    def decompose(x: Tensor, *, value: float) -> Tensor:
        return ops.add(x, value)


@rules("clip")
class Clip:
    """Limits x to [min, max]."""

    samples = [case(f32[2, 19], min=-1, max=0.5), case(i32[9], min=-1.0, max=1.5)]

    def reference(x: Array, *, min: float, max: float) -> Any:
        if is_integer(x.dtype):
            return np.where(x < min, min, np.where(x > max, max, x.astype(object)))
        return np.clip(x, min, max)

    def decompose(x: Tensor, *, min: Any, max: Any) -> Tensor:
        if _is_number(min) and _is_number(max) and min > max:
            raise InferError(f"min must not exceed max, got {min} and {max}")
        # Exporters spell a missing bound as some huge number, which an integer cannot hold.
        limits = np.iinfo(x.dtype) if is_integer(x.dtype) else None
        if not (limits and _is_number(min) and min <= limits.min):
            x = ops.maximum(x, full((), min, x.dtype))
        if not (limits and _is_number(max) and max >= limits.max):
            x = ops.minimum(x, full((), max, x.dtype))
        return x

    def vjp(grad: Tensor, out: Tensor, x: Tensor, **bounds: Any) -> Tensor:
        return ops.where(out == x, grad, 0)


@rules("add_n")
class AddN:
    """The sum of tensors of one shape."""

    samples = [case([f32[2, 19]] * 3), case([i64[3]])]

    def reference(inputs: tuple[Array, ...]) -> Any:
        return np.sum(inputs, axis=0)

    def decompose(inputs: tuple[Tensor, ...]) -> Tensor:
        if not inputs:
            raise InferError("there must be at least one input")
        for x in inputs:
            if {x.shape, inputs[0].shape} != {(), (1,)}:
                same_shape(x.shape, inputs[0].shape, "the shapes of the inputs")
        return reduce(operator.add, inputs)


@rules("square")
class Square:
    """x * x."""

    samples = [case(f32[2, 19]), case(i32[5])]
    reference = np.square

    def decompose(x: Tensor) -> Tensor:
        return x * x


@rules("reciprocal")
class Reciprocal(OfPositive):
    """1 / x."""

    reference = np.reciprocal

    def decompose(x: Tensor) -> Tensor:
        return 1 / x

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return -(out * out)


@rules("rsqrt")
class Rsqrt(OfPositive):
    """1 / sqrt(x)."""

    def reference(x: Array) -> Any:
        return 1 / np.sqrt(x)

    def decompose(x: Tensor) -> Tensor:
        return 1 / ops.sqrt(x)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return out * out * (out * -0.5)


@rules("rsqrt_grad")
class RsqrtGrad:
    def recover(out: Tensor, grad_x: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"grad_out": grad_x * -2 / out**3}


@rules("sign")
class Sign(Elementwise):
    """-1, 0 or 1."""

    samples = [case(f32[2, 19]), case(i32[9])]
    reference = np.sign

    def decompose(x: Tensor) -> Tensor:
        if x.dtype.kind == "c":
            return x / ops.where(x == 0, 1, abs(x))
        return ops.where(x > 0, 1, ops.where(x < 0, -1, x))

    def derivative(out: Tensor, x: Tensor) -> Any:
        return 0


@rules("lerp")
class Lerp:
    """x + weight * (y - x), exact at both ends."""

    samples = [case(f32[2, 19], f32[19], f32[2, 1])]

    def reference(x: Array, y: Array, weight: Array) -> Any:
        return (1 - weight) * x + weight * y

    def decompose(x: Tensor, y: Tensor, weight: Tensor) -> Tensor:
        return ops.where(weight < 0.5, x + weight * (y - x), y - (y - x) * (1 - weight))


class Binary:
    samples = [case(f32[2, 19], f32[19]), case(i32[3, 1], i32[7])]
    promote = promoted


@rules("fmax")
class Fmax(Binary):
    """The maximum, passing over NaN."""

    reference = np.fmax

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return ops.where((x >= y) | ops.isnan(y), x, y)


@rules("fmin")
class Fmin(Binary):
    """The minimum, passing over NaN."""

    reference = np.fmin

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return ops.where((x <= y) | ops.isnan(y), x, y)


@rules("heaviside")
class Heaviside(Binary):
    """1 above zero, 0 below, and y at zero."""

    def reference(x: Array, y: Array) -> Any:
        return np.heaviside(np.nan_to_num(x, nan=-1), y)

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return ops.where(x == 0, y, (x > 0).astype(x.dtype))


@rules("copysign")
class Copysign(Binary):
    """The size of x with the sign of y."""

    reference = np.copysign

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        is_negative = (y < 0) | (1 / y < 0)  # Only its reciprocal shows the sign of a zero.
        return ops.where(is_negative, -abs(x), abs(x))


@rules("trunc_divide")
class TruncDivide(Binary):
    """Divides, and rounds toward zero."""

    samples = [case(f32[2, 19], f32[19].between(0.5, 2)), case(i64[9], i64[9].between(-3, 0))]

    def reference(x: Array, y: Array) -> Any:
        return (
            np.trunc(x / y) if is_inexact(x.dtype) else np.sign(x * np.sign(y)) * (abs(x) // abs(y))
        )

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return ops.trunc(ops.divide(x, y))
