"""Run, differentiate, train and convert PaddlePaddle models on a CPU, without Paddle."""

from piragua import ops
from piragua.api.jit import jit
from piragua.api.load import load
from piragua.api.model import Model, compile
from piragua.api.program import Program
from piragua.api.trace import Spec, trace
from piragua.autodiff import grad, hessian, jacobian, jvp, stop_gradient
from piragua.errors import InferError, PiraguaError
from piragua.ir import LoDTensor
from piragua.schema import op_info, rules
from piragua.tracing import Tensor, cond, scan, while_loop
from piragua.tracing.tracer import name_scope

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
    "grad",
    "hessian",
    "jacobian",
    "jit",
    "jvp",
    "load",
    "name_scope",
    "op_info",
    "ops",
    "rules",
    "scan",
    "stop_gradient",
    "trace",
    "while_loop",
]
