"""Circular and hyperbolic functions, and their inverses."""

from __future__ import annotations

from functools import partial

import numpy as np

from piragua.kernel import libm
from piragua.ops.elementwise import Inexact, OfFraction, Unary
from piragua.schema import rules
from piragua.tracing import Tensor, ops
from piragua.tracing.samples import case, f32


@rules("sin")
class Sin(Unary):
    reference, scalar = np.sin, partial(libm, "sin")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.cos(x)


@rules("cos")
class Cos(Unary):
    reference, scalar = np.cos, partial(libm, "cos")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return -ops.sin(x)


@rules("tan")
class Tan(OfFraction):
    reference, scalar = np.tan, partial(libm, "tan")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return out * out + 1


@rules("asin")
class Asin(OfFraction):
    reference, scalar = np.arcsin, partial(libm, "asin")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt((1 - x) * (1 + x))


@rules("acos")
class Acos(OfFraction):
    reference, scalar = np.arccos, partial(libm, "acos")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return -ops.rsqrt((1 - x) * (1 + x))


@rules("atan")
class Atan(Unary):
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
    reference, scalar = np.sinh, partial(libm, "sinh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.cosh(x)


@rules("cosh")
class Cosh(Unary):
    reference, scalar = np.cosh, partial(libm, "cosh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.sinh(x)


@rules("asinh")
class Asinh(Unary):
    reference, scalar = np.arcsinh, partial(libm, "asinh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt(x * x + 1)


@rules("acosh")
class Acosh(Inexact):
    samples = [case(f32[2, 19].between(1.3, 9))]
    reference, scalar = np.arccosh, partial(libm, "acosh")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.rsqrt(x - 1) * ops.rsqrt(x + 1)


@rules("atanh")
class Atanh(OfFraction):
    reference = np.arctanh

    def decompose(x: Tensor) -> Tensor:
        return (ops.log1p(x) - ops.log1p(-x)) * 0.5

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / ((1 - x) * (1 + x))
