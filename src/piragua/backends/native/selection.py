"""Chooses how each matmul and convolution is computed."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.backends.native import tiles
from piragua.backends.native.kernels.winograd import is_supported, transforms
from piragua.backends.native.narrowing import narrow
from piragua.backends.native.packing import contract
from piragua.backends.native.target import Dot, Target
from piragua.ir import Operation
from piragua.ir.dims import ceil_div, product
from piragua.ir.rewrite import P
from piragua.ir.types import BOOL, FLOAT32, FLOAT64
from piragua.passes.rules import RuleSet, private_op, produced_by
from piragua.passes.typical import typical
from piragua.tracing import Tensor, as_tensor, prim
from piragua.tracing.shapes import inverse, replaced

_BYTES_PER_CYCLE = 5  # From the last-level cache or memory, for weights that are read once.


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
        if size := _winograd_size(op, filter, target, found.dot.pack if found else 1):
            return _winograd(op, x, filter, size, target)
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


def _winograd_size(op: Operation, filter: Tensor, target: Target, pack: int) -> int:
    """The side of the output tile that takes the fewest cycles, or 0 for a direct convolution."""
    attrs, shape = op.attrs, op.result.shape
    is_plain = attrs["groups"] == 1 and attrs["strides"] == attrs["dilations"] == (1, 1)
    if not is_plain or filter.constant is None or filter.dtype != FLOAT32:
        return 0
    taps, across, depth, outputs = filter.constant.shape
    if taps != across or taps < 3 or depth < target.lanes or not np.isfinite(filter.constant).all():
        return 0

    def cycles(size: int) -> float:
        side = size + taps - 1
        count = typical(shape[0] * ceil_div(shape[1], size) * ceil_div(shape[2], size))
        points, length = (side * side, depth) if size > 1 else (1, taps * taps * depth // pack)
        tile = tiles.choose_tile(count, outputs, length, depth, target.lanes, target.registers - 1)
        products = points * tiles.cycles(tile, count, outputs, length)
        weights = 4 * side * side * depth * outputs / _BYTES_PER_CYCLE
        vectors = -(-depth // target.lanes) + -(-outputs // target.lanes)
        transforming = count * vectors * side * side * (2 + side / 3) * (size > 1)
        return float(max(products, weights) + min(products, weights) / 4 + transforming)

    best = min((1, *(size for size in (2, 4, 6) if is_supported(size, taps))), key=cycles)
    return best if best > 1 else 0


def _winograd(op: Operation, x: Tensor, filter: Tensor, size: int, target: Target) -> Tensor:
    weights: Any = filter.constant
    taps, _, depth, outputs = weights.shape
    side, shape = size + taps - 1, op.result.shape
    spread = np.kron(*[transforms(size, taps).filter] * 2)
    b = (spread @ weights.reshape(taps * taps, -1).astype(FLOAT64)).astype(FLOAT32)
    grid = (shape[0], ceil_div(shape[1], size), ceil_div(shape[2], size))
    geometry = {"size": size, "taps": taps}
    tiled = x.type.with_shape((*grid, side * side, depth))
    a = private_op("native.winograd_input", [x], tiled, before=op.attrs["before"], **geometry)
    products = contract(a, as_tensor(b.reshape(side * side, depth, outputs)), 3, target)
    return private_op("native.winograd_output", [products], op.result.type, **geometry)
