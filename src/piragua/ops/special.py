"""Special functions. Those that C's library lacks run as host calls."""

from __future__ import annotations

import math
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, TensorType
from piragua.kernel import libm
from piragua.ops.elementwise import Inexact, OfFraction, OfPositive
from piragua.schema import rules
from piragua.tracing import Tensor, ops
from piragua.tracing.samples import case, f32


@rules("logit")
class Logit:
    """log(p / (1 - p)), where p is x limited to [eps, 1 - eps]. With no `eps`, p is x."""

    samples = [case(f32[2, 19].between(0, 1), eps=0.1), case(f32[5].between(0.2, 0.8), eps=0)]

    def reference(x: Array, *, eps: float) -> Any:
        p = np.clip(x, eps, 1 - eps) if eps else x
        return np.log(p / (1 - p))

    def decompose(x: Tensor, *, eps: float) -> Tensor:
        p = ops.clip(x, eps, 1 - eps) if eps else x
        return ops.log(p) - ops.log1p(-p)


def _erfinv(y: float) -> float:
    if not abs(y) < 1:
        return y * math.inf if abs(y) == 1 else math.nan
    if abs(y) < 1e-4:  # Here 1 - y would round the argument away.
        return math.sqrt(math.pi) / 2 * y * (1 + math.pi / 12 * y * y)
    return math.copysign(NormalDist().inv_cdf((1 - abs(y)) / 2) / math.sqrt(2), y)


@rules("erfinv")
class Erfinv(OfFraction):
    """The inverse of erf."""

    reference = np.vectorize(_erfinv, [float])

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.exp(out * out) * (math.sqrt(math.pi) / 2)


def _is_pole(x: Any) -> Any:
    return (x <= 0) & (x == np.floor(x))


@rules("lgamma", "gammaln")
class Lgamma(OfPositive):
    """The logarithm of the size of the gamma function."""

    scalar = partial(libm, "lgamma")

    def reference(x: Array) -> Any:
        return np.vectorize(math.lgamma, [float])(np.where(_is_pole(x), math.inf, x))

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.digamma(x)


_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}


def _polygamma_of_positive(x: Array, n: int) -> Any:
    """The recurrence moves x up to where the asymptotic series is exact."""
    steps = 16 + n
    far = x + steps
    total = math.factorial(n) * (
        sum((x + k) ** -(n + 1) for k in range(steps)) + far ** -(n + 1) / 2
    )
    total += math.factorial(n - 1) * far**-n if n else -np.log(far)
    for k, number in _BERNOULLI.items():
        total += number * math.factorial(k + n - 1) / math.factorial(k) * far ** -(k + n)
    return total if n % 2 else -total


@rules("polygamma")
class Polygamma(Inexact):
    """The nth derivative of digamma."""

    samples = [case(f32[2, 5].between(0.5, 9), n=1), case(f32[5].between(-1.8, -1.2), n=2)]

    @classmethod
    def infer(cls, *operands: TensorType, **attrs: Any) -> TensorType:
        if attrs["n"] < 0:
            raise InferError(f"n must not be negative, got {attrs['n']}")
        return super().infer(*operands)

    def reference(x: Array, *, n: int) -> Any:
        x = x.astype(float)
        cotangent = np.polynomial.Polynomial([0, math.pi])  # pi * cot(pi x), in powers of the cot.
        for _ in range(n):
            cotangent = cotangent.deriv() * np.polynomial.Polynomial([-math.pi, 0, -math.pi])
        reflected = (-1) ** n * _polygamma_of_positive(1 - x, n) - cotangent(
            1 / np.tan(math.pi * (x % 1))
        )
        return np.where(
            x < 0, np.where(_is_pole(x), np.nan, reflected), _polygamma_of_positive(x, n)
        )

    def derivative(out: Tensor, x: Tensor, *, n: int) -> Tensor:
        return ops.polygamma(x, n + 1)


@rules("digamma")
class Digamma:
    """The derivative of lgamma."""

    samples = [case(f32[2, 5].between(0.5, 9)), case(f32[5].between(-1.8, -1.2))]

    def decompose(x: Tensor) -> Tensor:
        return ops.polygamma(x, 0)

    reference = partial(Polygamma.reference, n=0)


@rules("nextafter")
class NextAfter(Inexact):
    """The float next to x in the direction of y."""

    samples = [case(f32[2, 5], f32[2, 5])]
    reference, scalar = np.nextafter, partial(libm, "nextafter")
