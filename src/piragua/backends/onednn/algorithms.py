"""Which of the library's algorithms computes each elementwise op."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Step(NamedTuple):
    """An elementwise function. One of `BINARY` takes a second tensor, and the others numbers."""

    algorithm: str
    alpha: float = 0.0
    beta: float = 0.0


BINARY = ("add", "subtract", "multiply", "divide", "maximum", "minimum")


def _fixed(*step: Any) -> Callable[..., Step]:
    return lambda **_: Step(*step)


# From an op's attributes.
ACTIVATIONS: dict[str, Callable[..., Step]] = {
    **{name: _fixed(name) for name in ("abs", "exp", "relu", "sqrt", "tanh")},
    "elu": lambda alpha, **_: Step("elu", alpha),
    "gelu": lambda approximate, **_: Step("gelu_tanh" if approximate else "gelu_erf"),
    "hardsigmoid": lambda slope, offset, **_: Step("hardsigmoid", slope, offset),
    "hardswish": _fixed("hardswish", 1 / 6, 0.5),
    "leaky_relu": lambda negative_slope, **_: Step("relu", negative_slope),
    "relu6": _fixed("clip", 0.0, 6.0),
    "sigmoid": _fixed("logistic"),
    "silu": _fixed("swish", 1.0),
    "swish": _fixed("swish", 1.0),
}
