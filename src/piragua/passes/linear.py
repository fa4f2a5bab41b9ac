"""Algebra on layers with constant weights: scales and biases fold in, and adjacent layers merge."""

from __future__ import annotations

from typing import Any

from piragua.ir import Operation, Shape
from piragua.ir.dims import ceil_div, product, symbols_in
from piragua.ir.rewrite import ANY, P
from piragua.ir.types import FLOAT32, FLOAT64
from piragua.ops.primitives.contractions import transposed_conv
from piragua.ops.primitives.movement import flip, pad_axis
from piragua.passes.canonicalize import canonicalize
from piragua.passes.rules import RuleSet, is_elementwise, operands_of, produced_by, rebuilt
from piragua.passes.typical import typical
from piragua.tracing import Tensor, concat, prim

fold_linear = RuleSet(canonicalize)

_WINOGRAD_GAIN, _WINOGRAD_DEPTH = 2.5, 16


def _is_per_channel(x: Tensor, like: Tensor) -> bool:
    """A constant that varies along the last axis at most, and broadcasts nothing."""
    if x.constant is None or x.dtype not in (FLOAT32, FLOAT64) or x.rank > like.rank:
        return False
    return x.size == 1 or x.size == x.shape[-1] == like.shape[-1]


def _channels(x: Tensor, count: Any) -> Tensor:
    return x.reshape((-1,)).broadcast_to((count,))


def _layer(y: Tensor, shared: bool = False) -> Operation | None:
    """The matmul or convolution with constant weights that computes y, for one user."""
    op = produced_by(y, "prim.matmul") or produced_by(y, "prim.conv")
    if op is None or op.inputs[1].type.constant is None or y.dtype not in (FLOAT32, FLOAT64):
        return None
    is_plain = op.name == "prim.conv" or op.inputs[1].type.rank == 2
    return op if is_plain and (shared or len(y.value.users) == 1) else None


def _biased_layer(y: Tensor, shared: bool = False) -> tuple[Operation, Tensor | None] | None:
    if layer := _layer(y, shared):
        return layer, None
    if (add := produced_by(y, "add")) and (shared or len(y.value.users) == 1):
        product, bias = operands_of(add)
        if _is_per_channel(bias, product) and (layer := _layer(product, shared)):
            return layer, _channels(bias, y.shape[-1])
    return None


def _plus(y: Tensor, bias: Tensor | None) -> Tensor:
    return y if bias is None else y + bias


@fold_linear.rule(P.multiply(P.y, P.scale))
def scale_weights(y: Tensor, scale: Tensor) -> Tensor | None:
    if not _is_per_channel(scale, y) or not (found := _biased_layer(y)):
        return None
    (layer, bias), scale = found, scale.reshape((-1,))
    x, weights = operands_of(layer)
    return _plus(_in_place_of(layer, x, weights * scale), None if bias is None else bias * scale)


def _in_place_of(layer: Operation, x: Tensor, weights: Tensor) -> Tensor:
    """Profiles should name the layer, and not the op that was folded into it."""
    y = rebuilt(layer, x, weights)
    if y.value.producer:
        y.value.producer.origin = layer.origin
    return y


@fold_linear.rule(P.add(P.add(P.y, P.first).once(), P.second))
def merge_biases(y: Tensor, first: Tensor, second: Tensor) -> Tensor | None:
    if _layer(y) and _is_per_channel(first, y) and _is_per_channel(second, y):
        return y + (first + second)
    return None


@fold_linear.rule(P.prim.matmul(P.add(P.multiply(P.x, P.scale).once(), P.shift).once(), P.weights))
def absorb_affine_input(
    op: Operation, x: Tensor, scale: Tensor, shift: Tensor, weights: Tensor
) -> Any:
    if not (
        _layer(Tensor(op.result), True) and _is_per_channel(scale, x) and _is_per_channel(shift, x)
    ):
        return None
    bias = prim.matmul(_channels(shift, weights.shape[0]).unsqueeze(0), weights)
    return prim.matmul(x, weights * scale.reshape((-1, 1))) + bias


@fold_linear.rule(P.prim.matmul(P.y, P.second))
def merge_layers(op: Operation, y: Tensor, second: Tensor) -> Tensor | None:
    """A layer and a matmul after it, where one layer does less work than the two."""
    found = _biased_layer(y)
    if not found or not _layer(Tensor(op.result), True) or found[0].attrs.get("groups", 1) != 1:
        return None
    (x, first), bias = operands_of(found[0]), found[1]
    merged_size = typical(product(first.shape[:-1]) * second.shape[1])
    if merged_size > typical(first.size + second.size):
        return None
    bias = None if bias is None else prim.matmul(bias.unsqueeze(0), second)
    return _plus(_in_place_of(found[0], x, prim.matmul(first, second)), bias)


@fold_linear.rule(P.prim.reduce(P.y, kind="sum", axes=P.axes))
def pool_before_widening(y: Tensor, axes: tuple[int, ...]) -> Tensor | None:
    """Then the wide tensor need not be stored for its squeeze-and-excite gate."""
    found = _biased_layer(y, shared=True)
    if not found or found[0].name != "prim.matmul" or y.rank - 1 in axes:
        return None
    (x, weights), bias = operands_of(found[0]), found[1]
    if typical(weights.shape[0]) > typical(weights.shape[1]):
        return None
    count = product(y.shape[axis] for axis in axes)
    pooled = prim.matmul(x.sum(axes, keepdims=True), weights)
    return _plus(pooled, None if bias is None else bias * count)


@fold_linear.rule(ANY)
def map_before_upsampling(op: Operation) -> Tensor | None:
    """Elementwise ops go before a depth-to-space, next to the layer that feeds it."""
    operands = operands_of(op) if is_elementwise(op) else []
    moves = [produced_by(x, "prim.depth_to_space") for x in operands]
    if not (moved := next(filter(None, moves), None)) or moved.result.shape != op.result.shape:
        return None
    phases, before = typical(product(moved.attrs["blocks"])), []
    for x, move in zip(operands, moves, strict=True):
        if move and move.attrs == moved.attrs and x.shape == op.result.shape:
            before.append(Tensor(move.inputs[0]))
        elif _is_per_channel(x, Tensor(op.result)):
            before.append(x if x.size == 1 else concat([x.reshape((-1,))] * phases))
        else:
            return None
    return rebuilt(moved, rebuilt(op, *before))


@fold_linear.rule(P.prim.matmul(P.prim.depth_to_space(P.x, blocks=P.blocks).once(), P.weights))
def multiply_before_depth_to_space(x: Tensor, blocks: Shape, weights: Tensor) -> Tensor | None:
    if weights.rank != 2 or weights.constant is None:
        return None
    phases, ones = typical(product(blocks)), (1,) * len(blocks)
    grouped = concat([weights] * phases, 1).reshape((*ones, weights.shape[0], -1))
    zeros = (0,) * len(blocks)
    return prim.depth_to_space(prim.conv(x, grouped, ones, ones, zeros, zeros, phases), blocks)


@fold_linear.rule(P.prim.matmul(P.prim.repeat(P.x, factors=P.factors).once(), P.weights))
def multiply_before_repeat(x: Tensor, factors: Shape, weights: Tensor) -> Tensor | None:
    if weights.rank != 2 or factors[-1] != 1:
        return None
    return prim.repeat(prim.matmul(x, weights), factors)


@fold_linear.rule(P.prim.conv(P.y, P.filter, groups=1))
def merge_widening_into_conv(op: Operation, y: Tensor, filter: Tensor) -> Tensor | None:
    """The bias rides on a channel of ones, which padding cuts off just as it would the bias."""
    found = _biased_layer(y)
    if not found or found[0].name != "prim.matmul" or filter.constant is None:
        return None
    (x, first), bias = operands_of(found[0]), found[1]
    if 2 * typical(first.shape[0] + 1) > typical(first.shape[1]):
        return None
    if bias is not None:
        x, first = pad_axis(x, x.rank - 1, 0, 1, 1), concat([first, bias.unsqueeze(0)])
    return rebuilt(op, x, prim.matmul(filter.moveaxis(-2, -1), first.T).moveaxis(-1, -2))


@fold_linear.rule(P.prim.conv(P.prim.repeat(P.x, factors=P.factors).once(), P.filter, groups=1))
def convolve_before_repeat(op: Operation, x: Tensor, factors: Shape, filter: Tensor) -> Any:
    """A repeat is a transposed convolution with a box, so the two are one with fewer taps."""
    window, spatial = filter.shape[:-2], factors[1:-1]
    is_plain = {*op.attrs["strides"], *op.attrs["dilations"], factors[0], factors[-1]} == {1}
    if not is_plain or filter.constant is None or symbols_in((factors, op.attrs["before"])):
        return None
    skipped = tuple(taps - 1 - pad for taps, pad in zip(window, op.attrs["before"], strict=True))
    left = product(ceil_div(taps + n - 1, n) for taps, n in zip(window, spatial, strict=True))
    # Winograd serves wide 3x3 layers better than this does.
    gain = _WINOGRAD_GAIN if typical(filter.shape[-2]) >= _WINOGRAD_DEPTH else 1
    if min(skipped) < 0 or typical(left) * gain >= typical(product(window)):
        return None
    for axis, count in enumerate(map(typical, spatial)):
        shifted = [pad_axis(flip(filter, axis), axis, n, count - 1 - n) for n in range(count)]
        filter = sum(shifted[1:], shifted[0])
    geometry = {"strides": spatial, "dilations": op.attrs["dilations"], "before": skipped}
    sizes = op.result.shape[1:-1]
    return transposed_conv(x, filter.moveaxis(-1, -2), sizes=sizes, groups=1, **geometry)
