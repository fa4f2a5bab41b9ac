"""Comparisons and bit operations."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, DType
from piragua.ir.types import is_inexact
from piragua.kernel import Scalar
from piragua.ops.elementwise import Elementwise, Predicate, translate_aligned
from piragua.schema import rules, translates
from piragua.tracing.samples import boolean, case, f32, i32


class Comparison(Predicate):
    samples = [case(f32[2, 19], f32[19]), case(i32[3, 11], i32[3, 1])]


@rules("equal")
class Equal(Comparison):
    """x == y."""

    reference, scalar = np.equal, Scalar.equals


@rules("not_equal")
class NotEqual(Comparison):
    """x != y."""

    reference, scalar = np.not_equal, Scalar.differs


@rules("less_than")
class LessThan(Comparison):
    """x < y."""

    reference, scalar = np.less, operator.lt


@rules("less_equal")
class LessEqual(Comparison):
    """x <= y."""

    reference, scalar = np.less_equal, operator.le


@rules("greater_than")
class GreaterThan(Comparison):
    """x > y."""

    reference, scalar = np.greater, operator.gt


@rules("greater_equal")
class GreaterEqual(Comparison):
    """x >= y."""

    reference, scalar = np.greater_equal, operator.ge


translates("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")(
    translate_aligned
)


class Bitwise(Elementwise):
    samples = [case(boolean[2, 19], boolean[19]), case(i32[11], i32[11])]

    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        if is_inexact(dtype):
            raise InferError(f"the operands must be integer or bool tensors, got {dtype}")
        return dtype


@rules("bitwise_and")
class BitwiseAnd(Bitwise):
    """x & y."""

    reference, scalar = np.bitwise_and, operator.and_


@rules("bitwise_or")
class BitwiseOr(Bitwise):
    """x | y."""

    reference, scalar = np.bitwise_or, operator.or_


@rules("bitwise_xor")
class BitwiseXor(Bitwise):
    """x ^ y."""

    reference, scalar = np.bitwise_xor, operator.xor


@rules("bitwise_not")
class BitwiseNot(Bitwise):
    """~x."""

    samples = [case(boolean[2, 19]), case(i32[11])]
    reference, scalar = np.invert, operator.invert


class Shift(Bitwise):
    """A count that is negative, or not below the width, shifts every bit out."""

    samples = [
        case(i32[2, 19].between(-99, 99), i32[19].between(-2, 36), is_arithmetic=is_arithmetic)
        for is_arithmetic in (True, False)
    ]


def _unsigned(x: Array | Scalar) -> Any:
    return x.astype(f"u{x.dtype.itemsize}")


@rules("bitwise_left_shift")
class BitwiseLeftShift(Shift):
    """x << y. A count that is negative, or not below the width, gives zero."""

    def reference(x: Array, y: Array, *, is_arithmetic: bool) -> Any:
        return np.left_shift(x, y)

    def scalar(x: Scalar, y: Scalar, *, is_arithmetic: bool) -> Scalar:
        return kernel.where(_unsigned(y) < 8 * x.dtype.itemsize, x << y, 0)


@rules("bitwise_right_shift")
class BitwiseRightShift(Shift):
    """x >> y. An arithmetic shift fills with the sign, and a logical one with zeros."""

    def reference(x: Array, y: Array, *, is_arithmetic: bool) -> Any:
        return x >> y if is_arithmetic else (_unsigned(x) >> _unsigned(y)).astype(x.dtype)

    def scalar(x: Scalar, y: Scalar, *, is_arithmetic: bool) -> Scalar:
        bits, width = x if is_arithmetic else _unsigned(x), 8 * x.dtype.itemsize
        shifted = kernel.where(
            _unsigned(y) < width, bits >> y.astype(bits.dtype), bits >> (width - 1) >> 1
        )
        return shifted.astype(x.dtype)
