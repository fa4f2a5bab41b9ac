"""Logical ops, and tests of floats."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from piragua.ir import Array
from piragua.ir.dims import equal
from piragua.ir.types import BOOL, FLOAT64, is_inexact
from piragua.ops.elementwise import build_twin
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, assume, full, ops
from piragua.tracing.samples import boolean, case, f32, i32


class Connective:
    """Whatever is not zero is true."""

    samples = [case(boolean[2, 19], boolean[19]), case(i32[11], i32[11])]


@rules("logical_and")
class LogicalAnd(Connective):
    """Whether neither is zero."""

    reference = np.logical_and

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return x.astype(BOOL) & y.astype(BOOL)


@rules("logical_or")
class LogicalOr(Connective):
    """Whether either is not zero."""

    reference = np.logical_or

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return x.astype(BOOL) | y.astype(BOOL)


@rules("logical_xor")
class LogicalXor(Connective):
    """Whether exactly one is zero."""

    reference = np.logical_xor

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        return x.astype(BOOL) ^ y.astype(BOOL)


@rules("logical_not")
class LogicalNot:
    """Whether x is zero."""

    samples = [case(boolean[2, 19]), case(i32[11])]
    reference = np.logical_not

    def decompose(x: Tensor) -> Tensor:
        return ~x.astype(BOOL)


_SPECIAL = np.array([0, 1, -2.5, 3e38, math.inf, -math.inf, math.nan], np.float32)


class Classification:
    samples = [case(_SPECIAL), case(i32[2, 3])]


@rules("isnan")
class IsNan(Classification):
    """Whether x is NaN."""

    reference = np.isnan

    def decompose(x: Tensor) -> Tensor:
        return x != x


@rules("isinf")
class IsInf(Classification):
    """Whether x is infinite."""

    reference = np.isinf

    def decompose(x: Tensor) -> Tensor:
        return abs(x) == math.inf if is_inexact(x.dtype) else full(x.shape, False, BOOL)


@rules("isfinite")
class IsFinite(Classification):
    """Whether x is neither infinite nor NaN."""

    reference = np.isfinite

    def decompose(x: Tensor) -> Tensor:
        return abs(x) < math.inf if is_inexact(x.dtype) else full(x.shape, True, BOOL)


class Closeness:
    samples = [
        case(f32[2, 19], f32[2, 19], rtol=0.5, atol=0.7),
        *(case(_SPECIAL, _SPECIAL, equal_nan=equal_nan) for equal_nan in (False, True)),
    ]


@rules("isclose")
class IsClose(Closeness):
    """Whether |x - y| <= atol + rtol * |y|."""

    reference = np.isclose

    def decompose(x: Tensor, y: Tensor, *, rtol: Any, atol: Any, equal_nan: bool) -> Tensor:
        x, y = (t if is_inexact(t.dtype) else t.astype(FLOAT64) for t in (x, y))
        distance = abs(x - y)
        allowed = full((), atol, distance.dtype) + full((), rtol, distance.dtype) * abs(y)
        close = (x == y) | ((distance <= allowed) & ops.isfinite(y))
        return close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else close


@rules("allclose")
class AllClose(Closeness):
    """Whether `isclose` holds everywhere."""

    reference = np.allclose

    def decompose(x: Tensor, y: Tensor, **attrs: Any) -> Tensor:
        return ops.isclose(x, y, **attrs).min()


@translates("isclose", "allclose")
def translate_closeness(op: LegacyOp) -> Outputs:
    """The legacy tolerances are strings."""
    given = op.arguments(op.type)
    return build_twin(
        op, **{name: float(text) for name, text in given.items() if isinstance(text, str)}
    )


@rules("equal_all")
class EqualAll:
    """Whether the shapes and all the elements are equal."""

    samples = [case(_SPECIAL[:4], _SPECIAL[:4]), case(i32[9], i32[9]), case(i32[3], i32[4])]

    def reference(x: Array, y: Array) -> bool:
        return np.array_equal(x, y)

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        if x.rank == y.rank and all(map(assume, map(equal, x.shape, y.shape))):
            return (x == y).min()
        return as_tensor(False)
