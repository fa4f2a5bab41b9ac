"""Circular and hyperbolic functions, and their inverses."""

from __future__ import annotations

import math
import operator
from functools import partial, reduce

import numpy as np

from piragua.ir.types import FLOAT32, FLOAT64
from piragua.kernel import Scalar, intrinsic, libm, minimum, polynomial
from piragua.ops.elementwise import Inexact, OfFraction, Unary
from piragua.schema import rules
from piragua.tracing import Tensor, ops
from piragua.tracing.samples import case, f32

# 2**174 / (2 pi), cut into pieces whose products with a float32 are exact in a float64.
_TURN_BITS = 0xA2F9836E4E441529FC2757D1F534DDC0DB6295993C4
_TURNS_PER_RADIAN = [
    math.ldexp(_TURN_BITS >> at & (2**29 - 1), at - 174) for at in range(145, -1, -29)
]
_SINE_OF_TURNS = [(-1) ** k * math.tau ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(7)]


def _wave(name: str, x: Scalar) -> Scalar:
    """sin or cos. In float32 it works on whole vectors, and is accurate for every argument."""
    if x.dtype != FLOAT32:
        return libm(name, x)

    def fraction(turns: Scalar) -> Scalar:
        return turns - intrinsic("roundeven", turns)

    turns = fraction(
        reduce(operator.add, (fraction(x.astype(FLOAT64) * piece) for piece in _TURNS_PER_RADIAN))
    )
    if name == "cos":
        turns = 0.25 - abs(turns)
    else:
        turns = intrinsic("copysign", minimum(abs(turns), 0.5 - abs(turns)), turns)
    return (turns * polynomial(turns * turns, _SINE_OF_TURNS)).astype(FLOAT32)


@rules("sin")
class Sin(Unary):
    """The sine."""

    reference, scalar = np.sin, partial(_wave, "sin")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.cos(x)


@rules("cos")
class Cos(Unary):
    """The cosine."""

    reference, scalar = np.cos, partial(_wave, "cos")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return -ops.sin(x)


@rules("tan")
class Tan(OfFraction):
    """The tangent."""

    reference, scalar = np.tan, partial(libm, "tan")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return out * out + 1


@rules("asin")
class Asin(OfFraction):
    """The arcsine."""

    reference, scalar = np.arcsin, partial(libm, "asin")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt((1 - x) * (1 + x))


@rules("acos")
class Acos(OfFraction):
    """The arccosine."""

    reference, scalar = np.arccos, partial(libm, "acos")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return -ops.rsqrt((1 - x) * (1 + x))


@rules("atan")
class Atan(Unary):
    """The arctangent."""

    reference, scalar = np.arctan, partial(libm, "atan")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / (x * x + 1)


@rules("atan2")
class Atan2(Inexact):
    """The angle of the point (y, x): the arctangent of x / y."""

    samples = [case(f32[2, 19], f32[2, 19])]
    reference, scalar = np.arctan2, partial(libm, "atan2")

    def derivative(out: Tensor, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        square = x * x + y * y
        square = ops.where(square == 0, 1, square)
        return y / square, -x / square


@rules("sinh")
class Sinh(Unary):
    """The hyperbolic sine."""

    reference, scalar = np.sinh, partial(libm, "sinh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.cosh(x)


@rules("cosh")
class Cosh(Unary):
    """The hyperbolic cosine."""

    reference, scalar = np.cosh, partial(libm, "cosh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.sinh(x)


@rules("asinh")
class Asinh(Unary):
    """The inverse hyperbolic sine."""

    reference, scalar = np.arcsinh, partial(libm, "asinh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt(x * x + 1)


@rules("acosh")
class Acosh(Inexact):
    """The inverse hyperbolic cosine."""

    samples = [case(f32[2, 19].between(1.3, 9))]
    reference, scalar = np.arccosh, partial(libm, "acosh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt(x - 1) * ops.rsqrt(x + 1)


@rules("atanh")
class Atanh(OfFraction):
    """The inverse hyperbolic tangent."""

    reference = np.arctanh

    def decompose(x: Tensor) -> Tensor:
        return (ops.log1p(x) - ops.log1p(-x)) * 0.5

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / ((1 - x) * (1 + x))
