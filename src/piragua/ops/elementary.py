"""Elementary functions."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from piragua import kernel
from piragua.ir import Array
from piragua.ops.elementwise import Inexact
from piragua.schema import rules
from piragua.tracing import Tensor, ops
from piragua.tracing.samples import case, f32, f64


class Unary(Inexact):
    samples = [case(f32[2, 19]), case(f64[5])]


class OfPositive(Inexact):
    samples = [case(f32[2, 19].between(0.1, 9)), case(f64[5].between(0.1, 9))]


@rules("exp")
class Exp(Unary):
    reference, scalar = np.exp, kernel.exp

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return out


@rules("log")
class Log(OfPositive):
    reference, scalar = np.log, kernel.log

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 / x


@rules("sqrt")
class Sqrt(OfPositive):
    reference, scalar = np.sqrt, partial(kernel.intrinsic, "sqrt")

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 0.5 / out


@rules("tanh")
class Tanh(Unary):
    reference, scalar = np.tanh, kernel.tanh

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return 1 - out * out


@rules("erf")
class Erf(Unary):
    scalar = kernel.erf

    def reference(x: Array) -> Any:
        return np.vectorize(math.erf, [float])(x)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.exp(-x * x) * (2 / math.sqrt(math.pi))


@rules("floor")
class Floor(Unary):
    reference, scalar = np.floor, partial(kernel.intrinsic, "floor")

    def derivative(out: Tensor, x: Tensor) -> Any:
        return 0
