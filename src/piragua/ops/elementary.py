"""Exponentials, logarithms, roots and rounding."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from piragua import kernel
from piragua.ir import Array
from piragua.ir.types import is_inexact
from piragua.kernel import Scalar
from piragua.ops.elementwise import Elementwise, OfFraction, OfPositive, Unary, halves_in_float32
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, ops, prim
from piragua.tracing.samples import case, f32, f64, i32


@rules("exp")
class Exp(Unary):
    """e ** x."""

    reference, scalar = np.exp, kernel.exp

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return out


@rules("expm1")
class Expm1(Unary):
    """exp(x) - 1, accurate near zero."""

    reference, scalar = np.expm1, kernel.expm1

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.exp(x)  # out + 1 would cancel.


@rules("expm1_grad")
class Expm1Grad:
    """Paddle gives this op no x, so it is less accurate than `pg.grad`."""

    def decompose(out: Tensor, out_grad: Tensor) -> Tensor:
        return out_grad * (out + 1)


@rules("log")
class Log(OfPositive):
    """The natural logarithm."""

    reference, scalar = np.log, kernel.log

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / x


@rules("log1p")
class Log1p(OfFraction):
    """log(1 + x), accurate near zero."""

    reference = np.log1p

    def scalar(x: Scalar) -> Scalar:
        rounded = x + 1
        corrected = kernel.log(rounded) * (x / (rounded - 1))  # The ratio undoes the rounding.
        return kernel.where(rounded.equals(1) | x.equals(math.inf), x, corrected)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / (x + 1)


@rules("log2")
class Log2(OfPositive):
    """The binary logarithm."""

    reference, scalar = np.log2, partial(kernel.libm, "log2")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return math.log2(math.e) / x


@rules("log10")
class Log10(OfPositive):
    """The decimal logarithm."""

    reference, scalar = np.log10, partial(kernel.libm, "log10")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return math.log10(math.e) / x


@rules("sqrt")
class Sqrt(OfPositive):
    """The square root."""

    reference, scalar = np.sqrt, partial(kernel.intrinsic, "sqrt")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 0.5 / out


@rules("sqrt_grad")
class SqrtGrad:
    def recover(out: Tensor, grad_x: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"grad_out": grad_x * out * 2}


@rules("tanh")
class Tanh(Unary):
    """The hyperbolic tangent."""

    reference, scalar = np.tanh, kernel.tanh

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return prim.sech_squared(x)


@rules("tanh_grad")
class TanhGrad:
    def decompose(out: Tensor, out_grad: Tensor) -> Tensor:
        return out_grad * (1 - out * out)


@rules("prim.sech_squared")
class SechSquared(Unary):
    """The slope of tanh. Spelt 1 - tanh(x)**2, it would cancel to zero in the tails."""

    def reference(x: Array) -> Any:
        return np.cosh(x) ** -2

    def decompose(x: Tensor) -> Tensor:
        if x.dtype.kind == "c":
            return 1 - ops.tanh(x) ** 2
        decay = ops.exp(abs(x) * -2)
        return decay * 4 / (decay + 1) ** 2

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.tanh(x) * out * -2


@rules("erf")
class Erf(Unary):
    """The error function."""

    scalar = kernel.erf

    def reference(x: Array) -> Any:
        return np.vectorize(math.erf, [float])(x)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.exp(-x * x) * (2 / math.sqrt(math.pi))


class Rounding(Elementwise):
    """Integers stay as they are."""

    samples = [case(f32[2, 19]), case(f64[5]), case(i32[5])]
    intrinsic: str

    @classmethod
    def scalar(cls, x: Scalar) -> Scalar:
        return kernel.intrinsic(cls.intrinsic, x) if is_inexact(x.dtype) else x

    def derivative(out: Tensor, x: Tensor) -> Any:
        return 0


@rules("floor")
class Floor(Rounding):
    """Rounds down."""

    reference, intrinsic = np.floor, "floor"


@rules("ceil")
class Ceil(Rounding):
    """Rounds up."""

    reference, intrinsic = np.ceil, "ceil"


@rules("trunc")
class Trunc(Rounding):
    """Rounds toward zero."""

    reference, intrinsic = np.trunc, "trunc"


@rules("rint")
class Rint(Rounding):
    """Rounds to the nearest integer, ties to even."""

    reference, intrinsic = np.rint, "roundeven"


@rules("round")
class Round:
    """Rounds to `decimals` places, ties to even. Integers stay as they are."""

    samples = [
        case(f32[2, 19]),
        case(f64[9], decimals=2),
        case(f32[9].between(-99, 99), decimals=-1),
    ]

    def reference(x: Array, *, decimals: int) -> Any:
        return np.round(x, decimals) if is_inexact(x.dtype) else x

    @halves_in_float32
    def decompose(x: Tensor, *, decimals: int) -> Tensor:
        if decimals == 0 or not is_inexact(x.dtype):
            return ops.rint(x)
        power = 10.0 ** abs(decimals)
        return ops.rint(x * power) / power if decimals > 0 else ops.rint(x / power) * power


@translates("round")
def translate_round(op: LegacyOp) -> Outputs:
    """Before 3.0, ties went away from zero."""
    x, out = op["X"], op.build("round")["Out"]
    if op.version >= 3_000_000 or not is_inexact(x.dtype):
        return {"Out": out}
    return {"Out": ops.where(abs(x - out) == 0.5, x + ops.sign(x) * 0.5, out)}
