"""Run, differentiate, train and convert PaddlePaddle models on a CPU, without Paddle."""

from piragua import ops
from piragua.api import optim
from piragua.api.checkpoints import load_checkpoint, save_checkpoint
from piragua.api.convert import convert
from piragua.api.definitions import define_ops
from piragua.api.jit import jit
from piragua.api.load import load
from piragua.api.model import Model, compile
from piragua.api.program import Program
from piragua.api.quantize import quantize
from piragua.api.save import save
from piragua.api.trace import Spec, trace
from piragua.autodiff import grad, hessian, jacobian, jvp, stop_gradient
from piragua.errors import InferError, PiraguaError
from piragua.ir import LoDTensor
from piragua.ops.bindings import op_function
from piragua.schema import op_info, rules, translates
from piragua.schema.proto import op_proto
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
    "convert",
    "define_ops",
    "grad",
    "hessian",
    "jacobian",
    "jit",
    "jvp",
    "load",
    "load_checkpoint",
    "name_scope",
    "op_function",
    "op_info",
    "op_proto",
    "ops",
    "optim",
    "quantize",
    "rules",
    "save",
    "save_checkpoint",
    "scan",
    "stop_gradient",
    "trace",
    "translates",
    "while_loop",
]
