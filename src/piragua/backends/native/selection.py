"""Chooses how each matmul and convolution is computed."""

from __future__ import annotations

from piragua.backends.native.narrowing import narrow
from piragua.backends.native.packing import contract
from piragua.backends.native.target import Dot, Target
from piragua.backends.native.winograd import by_winograd
from piragua.ir import Operation
from piragua.ir.dims import product
from piragua.ir.rewrite import P
from piragua.ir.types import BOOL
from piragua.passes.rules import RuleSet, private_op, produced_by
from piragua.passes.typical import typical
from piragua.tracing import Tensor, prim
from piragua.tracing.shapes import inverse, replaced


def select_kernels(target: Target, precision: str) -> RuleSet:
    rules = RuleSet()

    @rules.rule(P.prim.matmul(P.x, P.y))
    def matmul(x: Tensor, y: Tensor) -> Tensor | None:
        if not _is_real(x):
            return None
        if found := narrow(x, y, target, precision):
            a, b = found.x.unsqueeze(-2), found.weights.unsqueeze(-3)
            return found.finish(contract(a, b, x.rank - 1, target, found.dot))
        return contract(x.unsqueeze(-2), y.unsqueeze(-3), x.rank - 1, target)

    @rules.rule(P.prim.conv(P.x, P.filter))
    def conv(op: Operation, x: Tensor, filter: Tensor) -> Tensor | None:
        if not _is_real(x):
            return None
        is_fixed = all(isinstance(n, int) for n in (*filter.shape, *op.attrs["strides"]))
        if filter.shape[-2] == 1 and op.attrs["groups"] > 1 and is_fixed:
            return _depthwise(op, x, filter)
        found = narrow(x, filter, target, precision)
        if (y := by_winograd(op, x, filter, target, found.dot.pack if found else 1)) is not None:
            return y
        if found:
            return found.finish(_direct(op, found.x, found.weights, target, found.dot, found.zero))
        return _direct(op, x, filter, target)

    return rules


def _is_real(x: Tensor) -> bool:
    return x.dtype.kind != "c" and x.dtype != BOOL


def _direct(
    op: Operation, x: Tensor, filter: Tensor, target: Target, dot: Dot | None = None, zero: int = 0
) -> Tensor:
    """A channels-first input is read where it is, and contracted in the order that it has."""
    window, (depth, outputs), outer = filter.shape[:-2], filter.shape[-2:], x.rank - 1
    groups = op.attrs["groups"]
    before, after = ((0, *op.attrs[side], 0) for side in ("before", "after"))
    moved = produced_by(x, "transpose")
    perm = (
        moved.attrs["perm"]
        if moved and not dot and typical(depth) <= target.lanes
        else range(x.rank)
    )
    stored = Tensor(moved.inputs[0]) if moved and perm != range(x.rank) else x
    order = inverse(perm)
    if any(before + after):
        stored = prim.pad(stored, *([side[a] for a in order] for side in (before, after)), zero)
    patches = prim.patches(
        stored.transpose(perm), window, op.attrs["strides"], op.attrs["dilations"]
    )
    a = patches.reshape((*patches.shape[:-1], groups, depth)).moveaxis(-2, outer)
    if perm[-1] != outer:
        a, filter = a.moveaxis(-1, outer + 1), filter.moveaxis(-2, 0)
    b = filter.reshape((product(window) * depth, groups, outputs // groups)).moveaxis(1, 0)
    return contract(a, b, outer, target, dot)


def _depthwise(op: Operation, x: Tensor, filter: Tensor) -> Tensor:
    if (multiplier := filter.shape[-1] // op.attrs["groups"]) != 1:
        x = prim.repeat(x, replaced((1,) * x.rank, -1, multiplier))
    attrs = {name: op.attrs[name] for name in ("strides", "dilations", "before", "after")}
    return private_op("native.depthwise", [x, filter.squeeze(-2)], op.result.type, **attrs)
