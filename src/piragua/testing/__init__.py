"""Checks for operator authors."""

from piragua.testing.gradients import check_gradients
from piragua.testing.op_test import (
    CPUPlace,
    OpTest,
    convert_float_to_uint16,
    convert_uint16_to_float,
    skip_check_grad_ci,
)
from piragua.testing.sweep import check_op
from piragua.tracing.samples import boolean, case, f16, f32, f64, i32, i64

__all__ = [
    "CPUPlace",
    "OpTest",
    "boolean",
    "case",
    "check_gradients",
    "check_op",
    "convert_float_to_uint16",
    "convert_uint16_to_float",
    "f16",
    "f32",
    "f64",
    "i32",
    "i64",
    "skip_check_grad_ci",
]
