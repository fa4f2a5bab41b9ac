"""Run, differentiate, train and convert PaddlePaddle models on a CPU, without Paddle."""

from piragua import ops
from piragua.api.load import load
from piragua.api.model import Model, compile
from piragua.api.program import Program
from piragua.api.trace import Spec, trace
from piragua.errors import InferError, PiraguaError
from piragua.ir import LoDTensor
from piragua.schema import op_info, rules
from piragua.tracing import Tensor, cond, scan, while_loop

__all__ = [
    "InferError",
    "LoDTensor",
    "Model",
    "PiraguaError",
    "Program",
    "Spec",
    "Tensor",
    "compile",
    "cond",
    "load",
    "op_info",
    "ops",
    "rules",
    "scan",
    "trace",
    "while_loop",
]
