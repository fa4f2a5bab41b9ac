"""Traced values, which build ops through the registry: the language of most rules."""

from piragua.tracing.builder import assume, require
from piragua.tracing.calls import ops, prim
from piragua.tracing.control import cond, scan, while_loop
from piragua.tracing.legacy import LegacyOp, Outputs
from piragua.tracing.tensor import (
    Tensor,
    as_tensor,
    concat,
    from_dims,
    full,
    iota,
    stack,
    zeros_like,
)

__all__ = [
    "LegacyOp",
    "Outputs",
    "Tensor",
    "as_tensor",
    "assume",
    "concat",
    "cond",
    "from_dims",
    "full",
    "iota",
    "ops",
    "prim",
    "require",
    "scan",
    "stack",
    "while_loop",
    "zeros_like",
]
