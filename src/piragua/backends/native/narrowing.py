"""Finds the products that can run on a dot-product instruction, and narrows their operands.

Quantised programs spell integers as floats. This knows none of their ops: it sees a rounded,
bounded tensor times a step, and weights that lie on a grid, so either style of export will do.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.backends.native.target import Dot, Target
from piragua.ir import Array, Value
from piragua.ir.types import FLOAT32, bfloat16, is_integer
from piragua.passes.rules import rebuilt
from piragua.tracing import Tensor, as_tensor

_MIN_DEPTH, _MAX_DEPTH = (
    8,
    2**16,
)  # Below, converting costs more than it saves; above, sums overflow.
_ROUNDINGS = {"rint": np.rint, "trunc": np.trunc, "floor": np.floor}
_MOVES = ("transpose", "prim.reshape", "prim.slice")


@dataclass(frozen=True)
class Narrowed:
    """The product is `(x . weights - offsets) * scales`, and `zero` stands for 0 in x."""

    x: Tensor
    weights: Tensor
    dot: Dot
    zero: int = 0
    offsets: Array | None = None
    scales: Array | None = None

    def finish(self, y: Tensor) -> Tensor:
        y = y if self.offsets is None else y - self.offsets
        return y if self.scales is None else y.astype(FLOAT32) * self.scales


def narrow(x: Tensor, weights: Tensor, target: Target, precision: str) -> Narrowed | None:
    """The weights' last two axes are the contracted channels and the outputs."""
    depth = weights.shape[-2]
    if x.dtype != FLOAT32 or not isinstance(depth, int) or depth < _MIN_DEPTH:
        return None
    if (
        (dot := target.integer_dot)
        and depth % dot.pack == 0
        and (found := _as_integers(x, weights, dot))
    ):
        return found
    if precision == "bfloat16" and (dot := target.bfloat16_dot) and depth % dot.pack == 0:
        return Narrowed(x.astype(bfloat16()), weights.astype(bfloat16()), dot)
    return None


def _as_integers(x: Tensor, weights: Tensor, dot: Dot) -> Narrowed | None:
    if weights.constant is None or not (scaled := _levels(x)):
        return None
    columns = weights.constant.reshape(-1, weights.constant.shape[-1])
    if len(columns) > _MAX_DEPTH or (steps := _grid_steps(columns)) is None:
        return None
    (levels, step), whole = scaled, np.rint(weights.constant / steps)
    zero = 128 if dot.left.kind == "u" else 0
    offsets = zero * whole.reshape(columns.shape).sum(0).astype(np.int32) if zero else None
    narrow_x, narrow_weights = (levels + zero).astype(dot.left), as_tensor(whole.astype(dot.right))
    return Narrowed(narrow_x, narrow_weights, dot, zero, offsets, (steps * step).astype(FLOAT32))


def _levels(x: Tensor) -> tuple[Tensor, float] | None:
    """x as whole numbers within int8's range, and their step."""
    op = x.value.producer
    if op is None:
        return None
    if op.name in _ROUNDINGS or (op.name == "cast" and is_integer(op.inputs[0].dtype)):
        low, high = _bounds(x.value)
        return (x, 1.0) if low >= -128 and high <= 127 else None
    factor = op.inputs[-1].type.constant if op.name in ("multiply", "divide") else None
    if factor is not None and factor.size == 1 and factor.item() and op.inputs[0].shape == x.shape:
        if found := _levels(Tensor(op.inputs[0])):
            return found[0], found[1] * factor.item() ** (1 if op.name == "multiply" else -1)
    elif op.name in _MOVES and (found := _levels(Tensor(op.inputs[0]))):
        return rebuilt(op, found[0]), found[1]
    return None


def _bounds(value: Value, depth: int = 8) -> tuple[float, float]:
    op, constant = value.producer, value.type.constant
    if constant is not None and constant.size:
        return float(constant.min()), float(constant.max())
    if value.dtype == np.int8:
        return -128, 127
    if op is None or not depth:
        return -math.inf, math.inf
    lows, highs = (
        zip(*(_bounds(x, depth - 1) for x in op.inputs), strict=True) if op.inputs else ((), ())
    )
    combine: Any = {"maximum": max, "minimum": min, "add": sum}.get(op.name)
    if combine:
        return combine(lows), combine(highs)
    if op.name == "where":
        return min(lows[1:]), max(highs[1:])
    if op.name in _ROUNDINGS:
        return _ROUNDINGS[op.name](lows[0]), _ROUNDINGS[op.name](highs[0])
    is_widened = op.name == "cast" and op.inputs[0].dtype == np.int8
    return (lows[0], highs[0]) if is_widened else (-math.inf, math.inf)


def _grid_steps(columns: Array) -> Array | None:
    """Per column, a step of which its weights are small whole multiples."""
    largest: Array = np.abs(columns).max(0).astype(float)
    if not np.isfinite(largest).all():
        return None
    steps, left = np.ones_like(largest), np.flatnonzero(largest)
    for top in (127, 128, *range(126, 0, -1)):
        levels = columns[:, left] * (top / largest[left])
        fits = (np.abs(levels - np.rint(levels)) < 1e-4).all(0) & (levels < 127.5).all(0)
        steps[left[fits]], left = largest[left[fits]] / top, left[~fits]
        if not left.size:
            return steps
    return None
