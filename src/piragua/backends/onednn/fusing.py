"""Hands convolutions and matmuls to the library, with the elementwise ops after them as post-ops.

`fused_conv` and `fused_matmul` exist only in the dialect. They take the input, the weights, a bias
or None, and then the second operand of each binary post-op. Their results are float32.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from piragua.backends.native.narrowing import narrow
from piragua.backends.native.target import Dot, Target
from piragua.backends.onednn.algorithms import ACTIVATIONS, BINARY, Step
from piragua.backends.onednn.dialect import emit, emit_twin, has_bfloat16, takes
from piragua.ir import Operation, TensorType, Value, map_slots
from piragua.ir.dims import product
from piragua.ir.rewrite import ANY, P, Pattern
from piragua.ir.types import FLOAT32
from piragua.ops.onednn import PREFIX
from piragua.passes.canonicalize import canonicalize
from piragua.passes.layout import sink_transposes
from piragua.passes.rules import RuleSet, is_elementwise, operands_of
from piragua.tracing import Tensor, assume

_LAYERS = (PREFIX + "fused_conv", PREFIX + "fused_matmul")
_MAX_POST_OPS = 16

sink_through_activations = RuleSet(canonicalize, sink_transposes)


@sink_through_activations.rule(
    *(Pattern(PREFIX + name, (P.transpose(P.x, perm=P.perm),)) for name in ACTIVATIONS)
)
def _through_activation(op: Operation, x: Tensor, perm: tuple[int, ...]) -> Tensor:
    return emit(op.name.removeprefix(PREFIX), [x], [x.type], **op.attrs)[0].transpose(perm)


def fuse_layers(target: Target, precision: str) -> RuleSet:
    rules, narrowing = RuleSet(), _for_narrowing(target)

    @rules.rule(P.prim.conv(P.x, P.weights), P.prim.matmul(P.x, P.weights))
    def layer(op: Operation, x: Tensor, weights: Tensor) -> Tensor | None:
        is_conv = op.name == "prim.conv"
        terms = weights.shape[:-1] if is_conv else weights.shape[-2:-1]
        summed = (*terms, *(x.shape[1:-1] if is_conv else ()))
        if not takes(x) or (is_conv and x.rank > 5) or not all(assume(n >= 1) for n in summed):
            return None
        if found := narrow(x, weights, narrowing, precision):
            x, weights = found.x, found.weights
        elif not has_bfloat16(target):
            x, weights = x.astype(FLOAT32), weights.astype(FLOAT32)
        (y,) = emit(
            "fused_conv" if is_conv else "fused_matmul",
            [x, weights, None],
            [TensorType(FLOAT32, op.result.shape)],
            **op.attrs,
            post_ops=(),
            constant_weights=weights.constant is not None,
            flops=2 * op.result.type.size * product(terms),
        )
        return (found.finish(y) if found else y).astype(op.result.dtype)

    rules.rule(ANY)(_absorb)
    return rules


def _for_narrowing(target: Target) -> Target:
    """Without VNNI the library's int8 sums saturate, so quantised layers stay in float32."""
    has_vnni = target.is_x86 and target.integer_dot and target.integer_dot.pack == 4
    return replace(
        target,
        integer_dot=Dot(("i8", "i8")) if has_vnni else None,
        bfloat16_dot=target.bfloat16_dot if has_bfloat16(target) else None,
    )


def _absorb(op: Operation) -> Tensor | None:
    name = op.name.removeprefix(PREFIX)
    if name not in ACTIVATIONS and name not in BINARY:
        return None
    operands = operands_of(op)
    for y, *others in (operands, operands[::-1])[: 1 if name in ("subtract", "divide") else 2]:
        layer = y.value.producer
        if (
            layer is not None
            and layer.name in _LAYERS
            and layer.block is op.block
            and len(y.value.users) == 1
            and len(layer.attrs["post_ops"]) < _MAX_POST_OPS
            and y.shape == op.result.shape
            and all(x.value is not y.value and _suits_post_op(x, y) for x in others)
        ):
            step = Step(name) if others else ACTIVATIONS[name](**op.attrs)
            return _extended(layer, step, *others)
    return None


def _suits_post_op(x: Tensor, y: Tensor) -> bool:
    """Any other broadcast would put the whole layer on the library's slow reference code."""
    return x.shape == y.shape or x.size == 1 or x.size == x.shape[-1] == y.shape[-1]


def _extended(layer: Operation, step: Step, other: Any = None) -> Tensor:
    operands, steps = list(map_slots(Tensor, layer.operands)), layer.attrs["post_ops"]
    channels = layer.result.shape[-1:]
    is_number = other is not None and other.constant is not None and other.size == 1
    is_bias = step.algorithm == "add" and not steps and operands[2] is None
    if is_bias and other.shape[-1:] == channels and other.size == channels[0]:
        operands[2] = other.reshape(channels)
    elif is_number and step.algorithm == "multiply":
        steps += (Step("linear", other.constant.item()),)
    elif is_number and step.algorithm == "add":
        scaled = steps and steps[-1].algorithm == "linear" and not steps[-1].beta
        steps, alpha = (steps[:-1], steps[-1].alpha) if scaled else (steps, 1.0)
        steps += (Step("linear", alpha, other.constant.item()),)
    else:
        steps += (step,)
        operands += [] if other is None else [other]
    attrs = layer.attrs | {"post_ops": steps}
    (y,) = emit(layer.name.removeprefix(PREFIX), operands, [layer.result.type], **attrs)
    assert y.value.producer is not None
    y.value.producer.origin = layer.origin
    return y


def lower_arithmetic(target: Target) -> RuleSet:
    """An op that stands alone goes to the library. A chain is faster as one native kernel."""
    rules = RuleSet()

    @rules.rule(*(Pattern(name, (P.x, P.y)) for name in BINARY))
    def binary(op: Operation, x: Tensor, y: Tensor) -> Tensor | None:
        is_own = op.origin.op.removeprefix(PREFIX) in BINARY and op.block and not op.block.parent
        if not is_own or not takes(x, y) or x.dtype != y.dtype:
            return None
        if not all(map(_is_stored, op.inputs)) or any(map(is_elementwise, op.result.users)):
            return None
        return emit_twin(op.name, target, [x, y], [op.result.type])[0]

    return rules


def _is_stored(value: Value) -> bool:
    while value.producer and value.producer.name == "prim.reshape":
        value = value.producer.inputs[0]
    source = value.producer
    return source is None or source.name == "prim.constant" or source.name.startswith(PREFIX)
