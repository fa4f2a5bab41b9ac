"""Smooth activations, and softmax."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.dims import floor_div
from piragua.ops.elementwise import Unary, halves_in_float32
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, ops, prim
from piragua.tracing.samples import case, f16, f32, f64
from piragua.tracing.shapes import normalize_axis, same_size


def _logistic(x: Array) -> Any:
    return np.exp(-np.logaddexp(0, -x))


class Activation:
    samples = Unary.samples


@rules("sigmoid")
class Sigmoid(Unary):
    """1 / (1 + exp(-x))."""

    reference = _logistic

    def decompose(x: Tensor) -> Tensor:
        return 1 / (ops.exp(-x) + 1)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return prim.sech_squared(x * 0.5) * 0.25


@rules("sigmoid_grad")
class SigmoidGrad:
    def decompose(out: Tensor, out_grad: Tensor) -> Tensor:
        return out_grad * out * (1 - out)


@rules("logsigmoid")
class Logsigmoid(Unary):
    """log(sigmoid(x)), without overflow."""

    def reference(x: Array) -> Any:
        return -np.logaddexp(0, -x)

    def decompose(x: Tensor) -> Tensor:
        return ops.minimum(x, 0) - ops.log1p(ops.exp(-abs(x)))

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.sigmoid(-x)


@rules("silu", "swish")
class Silu(Activation):
    """x * sigmoid(x)."""

    def reference(x: Array) -> Any:
        return x * _logistic(x)

    def decompose(x: Tensor) -> Tensor:
        return x * ops.sigmoid(x)


@translates("swish")
def translate_swish(op: LegacyOp) -> Outputs:
    x, beta = op["X"], op.attrs.get("beta", 1)
    return {"Out": ops.swish(x) if beta == 1 else x * ops.sigmoid(x * beta)}


@rules("swiglu")
class Swiglu:
    """silu(x) * y. Without y, the two are the halves of x's last axis."""

    samples = [case(f32[2, 9], f32[2, 9]), case(f32[2, 3, 10], None)]

    def reference(x: Array, y: Array | None) -> Any:
        x, y = np.split(x, 2, -1) if y is None else (x, y)
        return x * _logistic(x) * y

    def decompose(x: Tensor, y: Tensor | None) -> Tensor:
        if y is None:
            width = x.shape[normalize_axis(-1, x.rank)]
            half = floor_div(width, 2)
            same_size(2 * half, width, "two halves and the last axis")
            x, y = x.narrow(-1, 0, half), x.narrow(-1, half, half)
        return ops.silu(x) * y


@rules("gelu")
class Gelu:
    """x times the normal distribution function of x, or times its approximation by tanh."""

    samples = [case(f32[2, 19]), case(f64[5]), case(f32[2, 19], approximate=True)]

    def reference(x: Array, *, approximate: bool) -> Any:
        if approximate:
            return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
        return x / 2 * np.vectorize(math.erfc, [float])(-x / math.sqrt(2))

    @halves_in_float32
    def decompose(x: Tensor, *, approximate: bool) -> Tensor:
        if approximate:  # (1 + tanh(t)) / 2 is sigmoid(2 t).
            slope = 2 * math.sqrt(2 / math.pi)
            return x * ops.sigmoid(x * (x * x * (0.044715 * slope) + slope))
        return x * (ops.erf(x * math.sqrt(0.5)) * 0.5 + 0.5)


@rules("softplus")
class Softplus:
    """log(1 + exp(beta * x)) / beta, and x itself where beta * x is above the threshold."""

    samples = [case(f32[2, 19]), case(f64[9], beta=2, threshold=3)]

    def reference(x: Array, *, beta: float, threshold: float) -> Any:
        return np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta)

    def decompose(x: Tensor, *, beta: float, threshold: float) -> Tensor:
        return ops.where(x * beta > threshold, x, ops.logsigmoid(x * -beta) / -beta)


@rules("soft_relu")
class SoftRelu:
    """The softplus of x limited to [-threshold, threshold]."""

    samples = [case(f32[2, 19], threshold=2)]

    def reference(x: Array, *, threshold: float) -> Any:
        return np.log1p(np.exp(np.clip(x, -threshold, threshold)))

    def decompose(x: Tensor, *, threshold: float) -> Tensor:
        return -ops.logsigmoid(-ops.hardtanh(x, -threshold, threshold))


@rules("mish")
class Mish:
    """x * tanh(softplus(x)), where `lambda` is the threshold of the softplus."""

    samples = [case(f32[2, 19], **{"lambda": threshold}) for threshold in (20, 1)]

    def reference(x: Array, **attrs: float) -> Any:
        return x * np.tanh(np.where(x > attrs["lambda"], x, np.logaddexp(0, x)))

    @halves_in_float32
    def decompose(x: Tensor, **attrs: float) -> Tensor:
        if attrs["lambda"] < 20:
            return x * ops.tanh(ops.softplus(x, threshold=attrs["lambda"]))
        # From 20 on, the tanh is 1 in every type. Below, it is a ratio of powers of one exp.
        power = ops.exp(ops.minimum(x, 20))
        grown = power * (power + 2)
        return x * (grown / (grown + 2))

    def vjp(grad: Tensor, out: Tensor, x: Tensor, **attrs: float) -> Tensor:
        threshold = attrs["lambda"]
        softplus = ops.softplus(x, threshold=threshold)
        slope = ops.where(x > threshold, 1, ops.sigmoid(x))
        return grad * (ops.tanh(softplus) + x * slope * prim.sech_squared(softplus))


@rules("softsign")
class Softsign(Unary):
    """x / (1 + |x|)."""

    def reference(x: Array) -> Any:
        return x / (1 + np.abs(x))

    def decompose(x: Tensor) -> Tensor:
        return x / (abs(x) + 1)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return (1 / (abs(x) + 1)) ** 2


def _exponential_below_zero(x: Tensor, alpha: float, rate: float = 1) -> Tensor:
    # The branch that is not taken must not overflow: its gradient would be 0 * inf.
    return ops.where(x > 0, x, ops.expm1(ops.where(x > 0, 0, x * rate)) * alpha)


class ExponentialUnit:
    samples = [case(f32[2, 19]), case(f64[9], alpha=0.5)]


@rules("elu")
class Elu(ExponentialUnit):
    """x above zero, and alpha * (exp(x) - 1) below."""

    def reference(x: Array, *, alpha: float) -> Any:
        return np.where(x > 0, x, alpha * np.expm1(x))

    def decompose(x: Tensor, *, alpha: float) -> Tensor:
        return _exponential_below_zero(x, alpha)


@rules("celu")
class Celu(ExponentialUnit):
    """x above zero, and alpha * (exp(x / alpha) - 1) below."""

    def reference(x: Array, *, alpha: float) -> Any:
        return np.where(x > 0, x, alpha * np.expm1(x / alpha))

    def decompose(x: Tensor, *, alpha: float) -> Tensor:
        if alpha == 0:
            raise InferError("alpha must not be zero")
        return _exponential_below_zero(x, alpha, 1 / alpha)


@rules("selu")
class Selu(ExponentialUnit):
    """scale * elu(x, alpha)."""

    def reference(x: Array, *, scale: float, alpha: float) -> Any:
        return scale * Elu.reference(x, alpha=alpha)

    def decompose(x: Tensor, *, scale: float, alpha: float) -> Tensor:
        return ops.elu(x, alpha) * scale


@rules("selu_grad")
class SeluGrad:
    def decompose(out: Tensor, out_grad: Tensor, *, scale: float, alpha: float) -> Tensor:
        return out_grad * ops.where(out > 0, scale, out + scale * alpha)


@rules("tanh_shrink")
class TanhShrink(Unary):
    """x - tanh(x)."""

    def reference(x: Array) -> Any:
        return x - np.tanh(x)

    def decompose(x: Tensor) -> Tensor:
        return x - ops.tanh(x)

    def derivative(out: Tensor, x: Tensor) -> Tensor:
        return ops.tanh(x) ** 2


@rules("stanh")
class Stanh(Activation):
    """scale_b * tanh(scale_a * x)."""

    def reference(x: Array, *, scale_a: float, scale_b: float) -> Any:
        return scale_b * np.tanh(scale_a * x)

    def decompose(x: Tensor, *, scale_a: float, scale_b: float) -> Tensor:
        return ops.tanh(x * scale_a) * scale_b


def _along(x: Array | Tensor, axis: int) -> tuple[int, ...]:
    """A 0-D tensor takes the axis 0 or -1, and has nothing to reduce."""
    return (normalize_axis(axis, max(x.ndim, 1)),)[: x.ndim]


def _below_peak(x: Tensor, axis: int) -> Tensor:
    return x - prim.stop_gradient(x.max(_along(x, axis), keepdims=True))


@rules("log_softmax")
class LogSoftmax:
    """x - logsumexp(x) along an axis."""

    samples = [
        case(f32[2, 3, 19], axis=-1),
        case(f64[2, 4, 3], axis=1),
        case(f16[2, 9], axis=0),
        case(f32[()], axis=0),
    ]

    def reference(x: Array, *, axis: int) -> Any:
        shifted = x - x.max(_along(x, axis), keepdims=True, initial=-np.inf)
        return shifted - np.log(np.exp(shifted).sum(_along(x, axis), keepdims=True))

    @halves_in_float32
    def decompose(x: Tensor, *, axis: int) -> Tensor:
        shifted = _below_peak(x, axis)
        return shifted - ops.log(ops.exp(shifted).sum(_along(x, axis), keepdims=True))

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, axis: int) -> Tensor:
        return grad - ops.exp(out) * grad.sum(_along(out, axis), keepdims=True)


@rules("softmax")
class Softmax:
    """exp(x) / sum(exp(x)) along an axis."""

    samples = LogSoftmax.samples

    def reference(x: Array, *, axis: int) -> Any:
        return np.exp(LogSoftmax.reference(x, axis=axis))

    @halves_in_float32
    def decompose(x: Tensor, *, axis: int) -> Tensor:
        powers = ops.exp(_below_peak(x, axis))
        return powers * (1 / powers.sum(_along(x, axis), keepdims=True))

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, axis: int) -> Tensor:
        return out * (grad - (grad * out).sum(_along(out, axis), keepdims=True))
