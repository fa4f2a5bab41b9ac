"""Optimisers: `state = opt.init(params)`, then `params, state = opt.update(params, grads, state)`.

Parameters are arrays nested in lists, tuples and dicts. The state is a dict of arrays, so it passes
through `pg.jit` and into checkpoints; a new `state["learning_rate"]` needs no new compilation.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from piragua.api.jit import jit
from piragua.autodiff import grad
from piragua.errors import InputError, PiraguaError
from piragua.ir import Array
from piragua.ir.types import FLOAT64, is_float
from piragua.schema.roles import OPTIMIZE, SCHEDULE
from piragua.tracing import Tensor, ops
from piragua.tracing.tracer import role
from piragua.tracing.trees import leaves_of, map_leaves

Tree: TypeAlias = Any
State: TypeAlias = dict[str, Any]
Schedule: TypeAlias = Callable[[Tensor], Tensor]
Clip: TypeAlias = Callable[[Tree], Tree]


class Optimizer(ABC):
    """`learning_rate` is a number, or a function of the traced count of steps taken so far."""

    moments: tuple[str, ...] = ()

    def __init__(
        self, learning_rate: float | Schedule, weight_decay: float, grad_clip: Clip | None
    ) -> None:
        if not callable(learning_rate):
            _check_range("learning_rate", learning_rate)
        _check_range("weight_decay", weight_decay)
        self.learning_rate = learning_rate
        self.weight_decay, self.grad_clip = weight_decay, grad_clip
        self._update = jit(self._traced_update)

    def init(self, params: Tree) -> State:
        for param in leaves_of(params):
            if not is_float(getattr(param, "dtype", np.dtype(object))):
                raise InputError(f"a parameter must be a float array, got {param!r}")
        state = {"step": np.zeros((), np.int64)}
        if not callable(self.learning_rate):
            state["learning_rate"] = np.array(self.learning_rate, FLOAT64)
        for name in self.moments:
            state[name] = map_leaves(lambda param: np.zeros(param.shape, param.dtype), params)
        return state

    def update(self, params: Tree, grads: Tree, state: State) -> tuple[Tree, State]:
        """Inside `pg.jit` it becomes a part of the step; outside, it is compiled alone."""
        if isinstance(state.get("learning_rate"), int | float):
            state = state | {"learning_rate": np.array(state["learning_rate"], FLOAT64)}
        updated: tuple[Tree, State] = self._update(params, grads, state)
        return updated

    def _traced_update(self, params: Tree, grads: Tree, state: State) -> tuple[Tree, State]:
        with role(SCHEDULE):
            if callable(self.learning_rate):
                rate = self.learning_rate(state["step"].astype(FLOAT64))
            else:
                rate = state["learning_rate"]
        with role(OPTIMIZE):
            state = self._advanced(state)
            grads = map_leaves(_checked_gradient, params, grads)
            grads = self.grad_clip(grads) if self.grad_clip else grads
            moments = (map_leaves(lambda _, m: m, params, state[name]) for name in self.moments)
            rows = zip(*map(leaves_of, (params, grads, *moments)), strict=True)
            stepped = [self._step(rate, state, *row) for row in rows]

        def column(position: int) -> Tree:
            remaining = iter(stepped)
            return map_leaves(lambda _: next(remaining)[position], params)

        return column(0), state | {name: column(n) for n, name in enumerate(self.moments, 1)}

    def _advanced(self, state: State) -> State:
        return state | {"step": state["step"] + 1}

    def _decayed(self, gradient: Tensor, param: Tensor) -> Tensor:
        return gradient + param * self.weight_decay if self.weight_decay else gradient

    @abstractmethod
    def _step(self, rate: Tensor, state: State, *row: Tensor) -> tuple[Tensor, ...]:
        """A parameter, its gradient and its moments -> the new parameter and moments."""


class SGD(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        momentum: float = 0.0,
        use_nesterov: bool = False,
        weight_decay: float = 0.0,
        grad_clip: Clip | None = None,
    ) -> None:
        super().__init__(learning_rate, weight_decay, grad_clip)
        _check_range("momentum", momentum, below=1)
        self.momentum, self.use_nesterov = momentum, use_nesterov
        self.moments = ("velocity",) if momentum else ()

    def _step(self, rate: Tensor, state: State, *row: Tensor) -> tuple[Tensor, ...]:
        param, gradient, rate = row[0], self._decayed(row[1], row[0]), rate.astype(row[0].dtype)
        if not self.momentum:
            return (param - gradient * rate,)
        velocity = row[2] * self.momentum + gradient
        direction = gradient + velocity * self.momentum if self.use_nesterov else velocity
        return param - direction * rate, velocity


class Adam(Optimizer):
    """`weight_decay` is an L2 penalty, added to the gradient."""

    moments = ("moment1", "moment2")

    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        weight_decay: float = 0.0,
        grad_clip: Clip | None = None,
    ) -> None:
        super().__init__(learning_rate, weight_decay, grad_clip)
        _check_range("beta1", beta1, below=1)
        _check_range("beta2", beta2, below=1)
        _check_range("epsilon", epsilon)
        self.beta1, self.beta2, self.epsilon = beta1, beta2, epsilon

    def init(self, params: Tree) -> State:
        return super().init(params) | {"beta1_power": np.ones(()), "beta2_power": np.ones(())}

    def _advanced(self, state: State) -> State:
        powers = {"beta1_power": self.beta1, "beta2_power": self.beta2}
        return super()._advanced(state) | {name: state[name] * b for name, b in powers.items()}

    def _step(self, rate: Tensor, state: State, *row: Tensor) -> tuple[Tensor, ...]:
        param, gradient, first, second = row
        gradient = self._decayed(gradient, param)
        first = first * self.beta1 + gradient * (1 - self.beta1)
        second = second * self.beta2 + gradient * gradient * (1 - self.beta2)
        # The bias corrections are folded into two scalars, which leaves one division per element.
        root = ops.sqrt(1 - state["beta2_power"])
        size = (rate * root / (1 - state["beta1_power"])).astype(param.dtype)
        floor = (root * self.epsilon).astype(param.dtype)
        return param - first * size / (ops.sqrt(second) + floor), first, second


class AdamW(Adam):
    """`weight_decay` shrinks the parameters directly, in proportion to the learning rate."""

    def __init__(
        self, learning_rate: float | Schedule = 0.001, *, weight_decay: float = 0.01, **adam: Any
    ) -> None:
        super().__init__(learning_rate, weight_decay=weight_decay, **adam)

    def _decayed(self, gradient: Tensor, param: Tensor) -> Tensor:
        return gradient

    def _step(self, rate: Tensor, state: State, *row: Tensor) -> tuple[Tensor, ...]:
        shrunk = row[0] * (1 - rate * self.weight_decay).astype(row[0].dtype)
        return super()._step(rate, state, shrunk, *row[1:])


def clip_by_global_norm(limit: float) -> Clip:
    """Scale all gradients alike, so that together their L2 norm is at most `limit`."""
    _check_range("the limit", limit, positive=True)

    def clip(grads: Tree) -> Tree:
        squares = [(g * g).sum().astype(FLOAT64) for g in leaves_of(grads)]
        factor = limit / ops.maximum(ops.sqrt(sum(squares[1:], squares[0])), limit)
        return map_leaves(lambda g: g * factor.astype(g.dtype), grads)

    return clip


def clip_by_norm(limit: float) -> Clip:
    """Limit the L2 norm of each gradient on its own."""
    clip = clip_by_global_norm(limit)
    return lambda grads: map_leaves(clip, grads)


def clip_by_value(limit: float) -> Clip:
    _check_range("the limit", limit, positive=True)
    return lambda grads: map_leaves(lambda g: ops.minimum(ops.maximum(g, -limit), limit), grads)


def exponential_decay(learning_rate: float, gamma: float) -> Schedule:
    """The rate shrinks by the factor `gamma` with each step."""
    _check_range("gamma", gamma, positive=True)
    return lambda step: ops.exp(step * math.log(gamma)) * learning_rate


def cosine_decay(learning_rate: float, steps: int, final: float = 0.0) -> Schedule:
    """Half a cosine wave, down to `final` after `steps` steps."""
    _check_range("steps", steps, positive=True)

    def rate(step: Tensor) -> Tensor:
        wave = ops.cos(ops.minimum(step, steps) * (math.pi / steps))
        return (wave + 1) * ((learning_rate - final) / 2) + final

    return rate


def lbfgs(
    loss: Callable[..., Tensor],
    params: Tree,
    *args: Any,
    steps: int = 500,
    callback: Callable[[float], object] | None = None,
    **options: Any,
) -> tuple[Tree, float]:
    """Minimise `loss(params, *args)` with SciPy's L-BFGS-B; return the parameters and the loss.

    `callback` is given the loss after each step, and `options` are SciPy's, such as `ftol`.
    """
    try:
        from scipy.optimize import minimize
    except ImportError as error:
        raise PiraguaError("lbfgs needs SciPy: pip install 'piragua[train]'") from error

    @jit
    def loss_and_gradients(params: Tree, *args: Any) -> tuple[Tensor, list[Tensor]]:
        value = loss(params, *args)
        return value.reshape(()), grad(value, leaves_of(params))

    def joined(arrays: list[Array]) -> Array:
        return np.concatenate([np.ravel(array) for array in arrays], dtype=FLOAT64)

    def nested(vector: Array) -> Tree:
        parts = iter(np.split(vector, np.cumsum([param.size for param in leaves_of(params)])))
        return map_leaves(lambda p: next(parts).reshape(p.shape).astype(p.dtype), params)

    def objective(vector: Array) -> tuple[float, Array]:
        value, gradients = loss_and_gradients(nested(vector), *args)
        return float(value), joined(gradients)

    def report(intermediate_result: Any) -> None:  # SciPy goes by this name.
        if callback:
            callback(float(intermediate_result.fun))

    start, options = joined(leaves_of(params)), {"maxiter": steps, **options}
    found = minimize(
        objective, start, method="L-BFGS-B", jac=True, callback=report, options=options
    )
    return nested(found.x), float(found.fun)


def _checked_gradient(param: Tensor, gradient: Any) -> Tensor:
    if isinstance(gradient, Mapping | list | tuple) or gradient.shape != param.shape:
        raise InputError(f"the gradient of {param} must have its shape, got {gradient}")
    converted: Tensor = gradient.astype(param.dtype)
    return converted


def _check_range(name: str, value: float, below: float = math.inf, positive: bool = False) -> None:
    if not 0 <= value < below or (positive and not value):
        raise PiraguaError(f"{name} must be in {'(['[not positive]}0, {below}), got {value}")
