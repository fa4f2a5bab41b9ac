"""Activations with noise. They have no seed, so every call draws the same numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.types import FLOAT32
from piragua.ops.randomness import StatelessUniform
from piragua.ops.spatial import along, widened
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, iota, ops
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import normalize_axis

_KEY = np.array(0)
_TINY = 1e-10


def _draws(x: Array) -> Array:
    return StatelessUniform.reference(_KEY, shape=x.shape, dtype=FLOAT32).astype(x.dtype)


@rules("rrelu")
class RandomizedRelu:
    """A leaky ReLU whose slopes are drawn from [lower, upper]; with `is_test`, their mean."""

    samples = [case(f32[2, 19], is_test=is_test, upper=0.6) for is_test in (False, True)]

    def reference(x: Array, *, lower: float, upper: float, is_test: bool) -> tuple[Array, Array]:
        slopes = np.where(x < 0, lower + (upper - lower) * (0.5 if is_test else _draws(x)), 1)
        return x * slopes, slopes

    def decompose(x: Tensor, *, lower: float, upper: float, is_test: bool) -> tuple[Tensor, Tensor]:
        if not 0 <= lower <= upper <= 1:
            raise InferError(f"0 <= lower <= upper <= 1 must hold, got {lower} and {upper}")
        share = as_tensor(0.5, x.dtype) if is_test else ops.stateless_uniform(_KEY, x.shape)
        slopes = ops.where(x < 0, share.astype(x.dtype) * (upper - lower) + lower, 1)
        return x * slopes, slopes

    def vjp(grad: Any, out: Any, x: Tensor, **_: Any) -> Any:
        return grad[0] * out[1]


@rules("gumbel_softmax")
class GumbelSoftmax:
    """softmax((x + Gumbel noise) / temperature); with `hard`, the one-hot of its largest."""

    samples = [case(f32[2, 5, 3], axis=1), case(f32[3, 7], temperature=0.5, hard=True)]

    def reference(x: Array, *, temperature: float, hard: bool, axis: int) -> Any:
        logits = (x - np.log(-np.log(np.maximum(_draws(x), _TINY)))) / temperature
        if hard:
            return along(np.arange(x.shape[axis]), axis, x.ndim) == logits.argmax(
                axis, keepdims=True
            )
        return np.exp(logits - np.logaddexp.reduce(logits, axis, keepdims=True))

    def decompose(x: Tensor, *, temperature: float, hard: bool, axis: int) -> Tensor:
        if temperature <= 0:
            raise InferError(f"temperature must be positive, got {temperature}")
        wide, axis = widened(x), normalize_axis(axis, x.rank)
        draws = ops.maximum(ops.stateless_uniform(_KEY, x.shape).astype(wide.dtype), _TINY)
        logits = (wide - ops.log(-ops.log(draws))) / temperature
        if hard:
            return (iota(x.shape, axis) == ops.argmax(logits, axis, keepdims=True)).astype(x.dtype)
        return ops.softmax(logits, axis).astype(x.dtype)

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, *, temperature: float, axis: int, **_: Any
    ) -> Any:
        return out * (grad - (grad * out).sum(axis, keepdims=True)) / temperature
