"""Simplifications that always pay, and the normal forms that other rules expect."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.ir import Operation, Shape
from piragua.ir.rewrite import ANY, P
from piragua.ir.types import is_float
from piragua.passes.rules import RuleSet, is_elementwise, operands_of, produced_by, rebuilt
from piragua.tracing import Tensor, as_tensor, prim
from piragua.tracing.shapes import broadcast_shapes, normalize_axes, replaced

canonicalize = RuleSet()


@canonicalize.rule(P.transpose(P.transpose(P.x, perm=P.inner), perm=P.outer))
def merge_transposes(x: Tensor, inner: tuple[int, ...], outer: tuple[int, ...]) -> Tensor:
    return x.transpose(inner[axis] % x.rank for axis in outer)


@canonicalize.rule(P.transpose(P.x, perm=P.perm))
def normalize_perm(x: Tensor, perm: tuple[int, ...]) -> Tensor | None:
    normal = normalize_axes(perm, x.rank)
    return x.transpose(normal) if normal != perm or normal == tuple(sorted(normal)) else None


@canonicalize.rule(P.prim.reshape(P.prim.reshape(P.x), shape=P.shape))
def merge_reshapes(x: Tensor, shape: Shape) -> Tensor:
    return x.reshape(shape)


@canonicalize.rule(
    *(root(P.x) for root in (P.prim.reshape, P.prim.broadcast, P.prim.pad, P.prim.repeat)),
    P.prim.reduce(P.x),
    P.cast(P.x),
)
def drop_identity(op: Operation, x: Tensor) -> Tensor | None:
    return x if op.result.type == x.type else None


@canonicalize.rule(P.prim.slice(P.x, starts=P.starts, sizes=P.sizes, steps=P.steps))
def simplify_slice(x: Tensor, starts: Shape, sizes: Shape, steps: Shape) -> Tensor | None:
    if sizes == x.shape and not any(starts) and all(step == 1 for step in steps):
        return x
    if not (inner := produced_by(x, "prim.slice")):
        return None
    firsts, strides = inner.attrs["starts"], inner.attrs["steps"]
    return prim.slice(
        Tensor(inner.inputs[0]),
        [
            first + start * stride
            for first, start, stride in zip(firsts, starts, strides, strict=True)
        ],
        sizes,
        [step * stride for step, stride in zip(steps, strides, strict=True)],
    )


@canonicalize.rule(P.add(P.x, P.y), P.multiply(P.x, P.y))
def simplify_commutative(op: Operation, x: Tensor, y: Tensor) -> Tensor | None:
    if x.constant is not None and y.constant is None:
        return rebuilt(op, y, x)
    is_neutral = y.constant is not None and np.all(y.constant == (op.name == "multiply"))
    return x if is_neutral and x.shape == op.result.shape else None


@canonicalize.rule(P.subtract(P.x, P.y))
def add_negated_constant(x: Tensor, y: Tensor) -> Tensor | None:
    return x + -y if y.constant is not None and is_float(y.dtype) else None


@canonicalize.rule(ANY)
def broadcast_late(op: Operation) -> Tensor | None:
    """Elementwise ops broadcast by themselves, so compute on the small tensors."""
    if not is_elementwise(op):
        return None
    old = operands_of(op)
    new = list(map(_before_broadcast, old))
    if all(a is b for a, b in zip(old, new, strict=True)):
        return None
    # A size that was given explicitly must not turn into a guess about broadcasting.
    if any(size != 1 and size != full for x in new for size, full in _aligned(x, op.result.shape)):
        return None
    return rebuilt(op, *new).broadcast_to(op.result.shape)


def _aligned(x: Tensor, shape: Shape) -> Any:
    return zip(x.shape[::-1], shape[::-1], strict=False)


def _before_broadcast(x: Tensor) -> Tensor:
    if stretched := produced_by(x, "prim.broadcast"):
        return Tensor(stretched.inputs[0])
    array = x.constant
    if array is not None and array.size and array.ndim and not any(array.strides):
        return as_tensor(np.asarray(array.flat[0]))
    return x


@canonicalize.rule(P.prim.conv(P.x, P.filter, groups=1, strides=P.strides))
def pointwise_conv_is_matmul(op: Operation, x: Tensor, filter: Tensor, strides: Shape) -> Any:
    if any(size != 1 for size in filter.shape[:-2]) or any(op.attrs["before"] + op.attrs["after"]):
        return None
    sizes = replaced(op.result.shape, -1, x.shape[-1])
    sampled = prim.slice(x, (0,) * x.rank, sizes, (1, *strides, 1))
    return prim.matmul(sampled, filter.reshape(filter.shape[-2:]))


@canonicalize.rule(P.add(P.x, P.multiply(P.x, P.s).once()), P.add(P.multiply(P.x, P.s).once(), P.x))
def factor_residual_gate(x: Tensor, s: Tensor) -> Tensor | None:
    is_gate = s.shape != x.shape == broadcast_shapes(x.shape, s.shape)
    return x * (s + 1) if is_gate and is_float(x.dtype) else None
