"""exp, log, tanh and erf on whole vectors. LLVM would call the C library once per lane."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from piragua.ir.types import FLOAT32
from piragua.kernel.scalars import Scalar, fma, intrinsic, libm, maximum, minimum, where

_LN2_HIGH = 0.693145751953125  # Few bits, so that its product with an exponent is exact.
_LN2_LOW = 1.4286068203094173e-06


def polynomial(x: Scalar, coefficients: Sequence[float]) -> Scalar:
    """The constant term comes first."""
    result = fma(x, coefficients[-1], coefficients[-2])
    for coefficient in reversed(coefficients[:-2]):
        result = fma(result, x, coefficient)
    return result


@cache
def _fit(function: Callable[[float], float], low: float, high: float, degree: int) -> list[float]:
    """Interpolation at Chebyshev points, which is within a bit or two of the best polynomial."""
    series = np.polynomial.Chebyshev.interpolate(np.vectorize(function), degree, [low, high])
    return [float(c) for c in series.convert(kind=np.polynomial.Polynomial).coef]


def _expm1_tail(r: float) -> float:
    return sum(r**k / math.factorial(k + 2) for k in range(24))


def _reduce(x: Scalar) -> tuple[Scalar, Scalar]:
    """(k, exp(r) - 1) with x = k ln 2 + r; k comes as an integer of x's width."""
    info = np.finfo(x.dtype)
    rounder = 1.5 * 2.0**info.nmant  # Adding it leaves the nearest integer in the low bits.
    shifted = fma(x, 1 / math.log(2), rounder)
    k = shifted - rounder
    r = fma(k, -_LN2_LOW, fma(k, -_LN2_HIGH, x))
    if x.dtype == FLOAT32:
        tail = _fit(_expm1_tail, -0.35, 0.35, 4)
    else:
        tail = [1 / math.factorial(n) for n in range(2, 14)]
    integer = f"int{info.bits}"
    exponent = shifted.view(integer) - int(np.array(rounder, x.dtype).view(integer))
    return exponent, fma(r * r, polynomial(r, tail), r)


def _power_of_two(exponent: Scalar, like: Scalar) -> Scalar:
    info = np.finfo(like.dtype)
    return ((exponent + (info.maxexp - 1)) << info.nmant).view(like.dtype)


def exp(x: Scalar) -> Scalar:
    """Results below the smallest normal number are zero: subnormals would slow all that follows."""
    info = np.finfo(x.dtype)
    low, high = math.log(2) * (info.minexp + 0.51), math.log(2) * (info.maxexp + 0.4)
    exponent, fraction = _reduce(minimum(maximum(x, low), high))
    # Half the power, doubled in the last step, so that the largest exponent fits.
    result = fma(fraction, 2, 2) * _power_of_two(exponent - 1, x)
    return where(x < low, 0, result)


def expm1(x: Scalar) -> Scalar:
    info = np.finfo(x.dtype)
    exponent, fraction = _reduce(minimum(maximum(x, -64), math.log(2) * (info.maxexp + 0.4)))
    half = _power_of_two(exponent - 1, x)
    return fma(half, fraction, half - 0.5) * 2


def tanh(x: Scalar) -> Scalar:
    exponent, fraction = _reduce(minimum(abs(x), 20) * 2)
    power = _power_of_two(exponent, x)
    grown = fma(power, fraction, power - 1)
    return intrinsic("copysign", grown / (grown + 2), x)


def log(x: Scalar) -> Scalar:
    if x.dtype != FLOAT32:
        return libm("log", x)
    is_tiny = x < 2.0**-126
    bits = where(is_tiny, x * 2.0**23, x).view(np.int32)
    exponent = (bits - 0x3F3504F3) >> 23  # Leaves a mantissa between sqrt(1/2) and sqrt(2).
    mantissa = (bits - (exponent << 23)).view(FLOAT32)
    k = where(is_tiny, exponent - 23, exponent).astype(FLOAT32)
    s = (mantissa - 1) / (mantissa + 1)
    series = fma(s * s * s, polynomial(s * s, [2 / 3, 2 / 5, 2 / 7, 2 / 9]), s + s)
    result = fma(k, _LN2_HIGH, fma(k, _LN2_LOW, series))
    special = where(x.equals(0), -math.inf, where(x < 0, math.nan, x))
    return where((x > 0) & (x < math.inf), result, special)


def _erf_over_x(square: float) -> float:
    return math.erf(math.sqrt(square)) / math.sqrt(square)


def _log2_erfc(shifted: float) -> float:
    return math.log2(math.erfc(shifted + 1))


def erf(x: Scalar) -> Scalar:
    if x.dtype != FLOAT32:
        return libm("erf", x)
    size = minimum(abs(x), 4)
    near = x * polynomial(x * x, _fit(_erf_over_x, 0, 1, 6))
    power = polynomial(size - 1, _fit(_log2_erfc, 0, 3, 7))
    shifted = power + 1.5 * 2.0**23
    rest = polynomial(power - (shifted - 1.5 * 2.0**23), _fit(math.exp2, -0.5, 0.5, 5))
    erfc = (rest.view(np.int32) + (shifted.view(np.int32) << 23)).view(FLOAT32)
    return where(size >= 1, intrinsic("copysign", 1 - erfc, x), near)
