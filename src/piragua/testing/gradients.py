"""Derivatives against float64 finite differences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from piragua.api.model import compile
from piragua.autodiff import grad
from piragua.ir import Array, flatten
from piragua.ir.types import FLOAT64, is_inexact
from piragua.testing.calls import assert_same, like, traced, widened
from piragua.tracing import Tensor, full, ops
from piragua.tracing.samples import Random

_STEP, _TOLERANCE = 1e-6, 1e-5
# What rounding leaves of a difference quotient, per unit of the terms that were summed.
_NOISE = 1e-14 / _STEP


def check_gradients(
    function: Callable[..., Any],
    arrays: Sequence[Array],
    differentiable: Sequence[int] | None = None,
    order: int = 1,
    backends: Sequence[str] = (),
    dynamic: bool = False,
    name: str = "the function",
) -> None:
    """Check the derivatives, up to `order`, of a function from tensors to a list of tensors.

    Each order is compared with finite differences of the one below, along a random direction per
    `differentiable` argument (by default every float). Floats are widened to float64. The highest
    order must then be the same on each of `backends`, with a `dynamic` batch size if asked.
    """
    rng = np.random.default_rng(1)
    arrays = list(map(widened, arrays))
    if differentiable is None:
        differentiable = [n for n, x in enumerate(arrays) if is_inexact(x.dtype)]
    function = _with_real_results(function)
    values = compile(traced(function, arrays), "reference")
    terms = _scrambled(function, values(*arrays), rng)
    below = compile(traced(terms, arrays), "reference")
    for level in range(1, order + 1):
        gradients = _gradients_of(terms, differentiable)
        model = compile(traced(gradients, arrays), "reference")
        found = model(*arrays)
        for position, gradient in zip(differentiable, found, strict=True):
            direction = _random_like(gradient, rng)
            numeric, noise = _difference(below, arrays, position, direction)
            analytic, scale = np.vdot(gradient, direction).real, np.abs(gradient).sum()
            assert abs(analytic - numeric) <= _TOLERANCE * scale + noise, (
                f"{name}: derivative {level} in argument {position} is {analytic:.9g} along a "
                f"random direction, but finite differences give {numeric:.9g}"
            )
        weights = [_random_like(gradient, rng) for gradient in found]
        terms, below = _weighted(gradients, weights), _weighted(model, weights)
    for backend in backends:
        where = f"{name}, derivative {order}, {backend}{', dynamic sizes' * dynamic}"
        # Joined, so that a gradient which cancels to nothing is judged on the scale of the rest.
        actual = compile(traced(gradients, arrays, dynamic), backend)(*arrays)
        assert_same([_joined(actual)], [_joined(found)], where, slack=100)


def _with_real_results(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *args: [
        ops.as_real(x) if x.dtype.kind == "c" else x for x in flatten([function(*args)])
    ]


def _random_like(x: Array, rng: np.random.Generator) -> Array:
    return Random(x.dtype, x.shape, -1, 1).draw(rng)


def _joined(arrays: Sequence[Array]) -> Array:
    return np.concatenate([[1.0], *map(np.ravel, arrays)])


def _scrambled(
    function: Callable[..., Any], results: Sequence[Array], rng: np.random.Generator
) -> Callable[..., list[Tensor]]:
    """Terms to be summed. They are cubic, so that even a linear op has every order."""
    kept = [n for n, x in enumerate(results) if x.dtype == FLOAT64]
    finite = {n: np.asarray(np.isfinite(results[n])) for n in kept}
    scales = {n: 1 + np.abs(np.asarray(results[n])[finite[n]]).max(initial=0) for n in kept}
    weights = {n: [np.asarray(w) for w in rng.uniform(-1, 1, (3, *finite[n].shape))] for n in kept}

    def terms(*tensors: Tensor) -> list[Tensor]:
        outputs = function(*tensors)
        cubics = [full((), 0, FLOAT64)]
        for n, (a, b, c) in weights.items():
            y = outputs[n] if finite[n].all() else ops.where(finite[n], outputs[n], 0)
            y = y * float(1 / scales[n])
            cubics.append(y * (y * (y * c + b) + a))
        return cubics

    return terms


def _gradients_of(terms: Callable[..., Any], positions: Sequence[int]) -> Callable[..., Any]:
    return lambda *tensors: grad(terms(*tensors), [tensors[n] for n in positions])


def _weighted(function: Callable[..., Any], weights: Sequence[Array]) -> Any:
    return _with_real_results(
        lambda *args: [x * w for x, w in zip(function(*args), weights, strict=True)]
    )


def _difference(
    terms: Callable[..., list[Array]], arrays: Sequence[Array], position: int, direction: Array
) -> tuple[float, float]:
    """The central difference of the sum of the terms, and its rounding error."""

    def at(step: float) -> list[Array]:
        moved = like(arrays[position], arrays[position] + step * direction)
        return terms(*arrays[:position], moved, *arrays[position + 1 :])

    after, before = at(_STEP), at(-_STEP)
    change = sum(float(np.sum(a - b)) for a, b in zip(after, before, strict=True))
    return change / (2 * _STEP), _NOISE * (1 + sum(float(np.abs(a).sum()) for a in after))
