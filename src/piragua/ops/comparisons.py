"""Comparisons and bit operations."""

from __future__ import annotations

import operator

import numpy as np

from piragua.errors import InferError
from piragua.ir import DType
from piragua.ir.types import is_inexact
from piragua.kernel import Scalar
from piragua.ops.elementwise import Elementwise, Predicate
from piragua.schema import rules
from piragua.tracing.samples import boolean, case, f32, i32


class Comparison(Predicate):
    samples = [case(f32[2, 19], f32[19]), case(i32[3, 11], i32[3, 1])]


@rules("equal")
class Equal(Comparison):
    reference, scalar = np.equal, Scalar.equals


@rules("not_equal")
class NotEqual(Comparison):
    reference, scalar = np.not_equal, Scalar.differs


@rules("less_than")
class LessThan(Comparison):
    reference, scalar = np.less, operator.lt


@rules("less_equal")
class LessEqual(Comparison):
    reference, scalar = np.less_equal, operator.le


@rules("greater_than")
class GreaterThan(Comparison):
    reference, scalar = np.greater, operator.gt


@rules("greater_equal")
class GreaterEqual(Comparison):
    reference, scalar = np.greater_equal, operator.ge


class Bitwise(Elementwise):
    samples = [case(boolean[2, 19], boolean[19]), case(i32[11], i32[11])]

    @classmethod
    def result_dtype(cls, dtype: DType) -> DType:
        if is_inexact(dtype):
            raise InferError(f"the operands must be integer or bool tensors, got {dtype}")
        return dtype


@rules("bitwise_and")
class BitwiseAnd(Bitwise):
    reference, scalar = np.bitwise_and, operator.and_


@rules("bitwise_or")
class BitwiseOr(Bitwise):
    reference, scalar = np.bitwise_or, operator.or_


@rules("bitwise_xor")
class BitwiseXor(Bitwise):
    reference, scalar = np.bitwise_xor, operator.xor


@rules("bitwise_not")
class BitwiseNot(Bitwise):
    samples = [case(boolean[2, 19]), case(i32[11])]
    reference, scalar = np.invert, operator.invert
