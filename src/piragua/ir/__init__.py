"""The IR: types with symbolic dims, SSA operations, a verifier, a text form and a rewriter."""

from piragua.ir.core import (
    Block,
    Function,
    Module,
    Operation,
    Origin,
    Region,
    Value,
    flatten,
    map_slots,
)
from piragua.ir.dims import Condition, Dim, Expr
from piragua.ir.lod import LoDTensor
from piragua.ir.types import Array, DType, Shape, TensorType

__all__ = [
    "Array",
    "Block",
    "Condition",
    "DType",
    "Dim",
    "Expr",
    "Function",
    "LoDTensor",
    "Module",
    "Operation",
    "Origin",
    "Region",
    "Shape",
    "TensorType",
    "Value",
    "flatten",
    "map_slots",
]
