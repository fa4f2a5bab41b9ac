"""An op of the dialect, at known sizes -> descriptions of the primitives that compute it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import c_float
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any

from piragua.backends.onednn.algorithms import ACTIVATIONS, BINARY, Step
from piragua.backends.onednn.library import (
    ALGORITHMS,
    Arg,
    Handle,
    any_layout,
    call,
    create,
    dims,
    engine,
    layout,
)
from piragua.ir import Array, DType
from piragua.ops.onednn import add_factors, is_byte

_INFERENCE, _USER_SCRATCHPAD, _USE_SCALE, _USE_SHIFT = 96, 1, 2, 4


@dataclass(frozen=True)
class Operand:
    """A dense tensor, or a result, whose address will be in a register."""

    register: int
    dtype: DType
    shape: tuple[int, ...]

    def seen_as(self, *shape: int) -> Handle:
        return layout(self.dtype, shape)

    def channels_last(self, rank: int) -> Handle:
        """oneDNN numbers the channels 1 wherever they lie, and its fast code relies on that."""
        shape = (1,) * (rank - len(self.shape)) + self.shape
        return layout(self.dtype, shape, (0, rank - 1, *range(1, rank - 1)) if rank > 2 else None)


@dataclass(frozen=True)
class Recipe:
    """With `given_weights`, the layout that they come in, the weights need reordering."""

    descriptor: Handle
    args: Mapping[int, Operand | Array] = field(default_factory=dict)
    given_weights: Handle | None = None


def _attributes() -> Handle:
    attributes = create("primitive_attr")
    call("primitive_attr_set_scratchpad_mode", attributes, _USER_SCRATCHPAD)
    return attributes


def _describe(kind: str, *args: Any, attributes: Handle | None = None) -> Handle:
    function = f"{kind}_primitive_desc_create"
    return Handle("primitive_desc", function, engine(), *args, attributes or _attributes())


def reorder(source: Handle, result: Handle) -> Handle:
    arguments = source, engine(), result, engine(), _attributes()
    return Handle("primitive_desc", "reorder_primitive_desc_create", *arguments)


def _numbers(step: Step) -> tuple[c_float, c_float]:
    return c_float(step.alpha), c_float(step.beta)


def _post_ops(
    steps: Sequence[Step], others: Sequence[Operand], view: Callable[[Operand], Handle]
) -> tuple[Handle, dict[int, Operand]]:
    attributes, chain, left, args = _attributes(), create("post_ops"), iter(others), {}
    for number, step in enumerate(map(Step._make, steps), 1):
        if step.algorithm in BINARY:
            other = args[Arg.POST_OP * number | Arg.SECOND_SOURCE] = next(left)
            call("post_ops_append_binary", chain, ALGORITHMS[step.algorithm], view(other))
        else:
            call("post_ops_append_eltwise", chain, ALGORITHMS[step.algorithm], *_numbers(step))
    call("primitive_attr_set_post_ops", attributes, chain)
    return attributes, args


def _layer_args(x: Operand, weights: Operand, bias: Operand | None, out: Operand) -> Any:
    args = {Arg.SOURCE: x, Arg.WEIGHTS: weights, Arg.RESULT: out}
    return args | ({Arg.BIAS: bias} if bias else {})


def _convolution(
    x: Operand, filter: Operand, bias: Operand | None, *rest: Operand, **attrs: Any
) -> Iterator[Recipe]:
    *others, out = rest
    (*window, depth, outputs), groups, rank = filter.shape, attrs["groups"], len(x.shape)
    view = partial(Operand.channels_last, rank=rank)
    shape = (*window, depth, *[groups] * (groups > 1), outputs // groups)
    order = (*range(rank - 1, len(shape)), rank - 2, *range(rank - 2))
    attributes, args = _post_ops(attrs["post_ops"], others, view)
    descriptor = _describe(
        *("convolution_forward", _INFERENCE, ALGORITHMS["direct"], view(x)),
        any_layout(filter.dtype, [shape[axis] for axis in order]),
        *(bias and bias.seen_as(outputs), view(out), dims(attrs["strides"])),
        dims([dilation - 1 for dilation in attrs["dilations"]]),
        *(dims(attrs["before"]), dims(attrs["after"])),
        attributes=attributes,
    )
    given = layout(filter.dtype, shape, order)
    yield Recipe(descriptor, _layer_args(x, filter, bias, out) | args, given)


def _matmul(
    x: Operand, y: Operand, bias: Operand | None, *rest: Operand, **attrs: Any
) -> Iterator[Recipe]:
    *others, out = rest
    is_batched = len(y.shape) > 2

    def view(operand: Operand) -> Handle:
        *rows, last, columns = (1, 1, *operand.shape)
        leading = (prod(rows), last) if is_batched else (prod(rows) * last,)
        return operand.seen_as(*leading, columns)

    is_kept = attrs["constant_weights"] and not is_batched
    weights = any_layout(y.dtype, y.shape) if is_kept else view(y)
    attributes, args = _post_ops(attrs["post_ops"], others, view)
    layouts = view(x), weights, bias and view(bias), view(out)
    descriptor = _describe("matmul", *layouts, attributes=attributes)
    yield Recipe(descriptor, _layer_args(x, y, bias, out) | args, view(y) if is_kept else None)


def _pool(x: Operand, out: Operand, *, paddings: Sequence[int], **attrs: Any) -> Iterator[Recipe]:
    mean = "mean_without_padding" if attrs["exclusive"] else "mean_with_padding"
    algorithm = ALGORITHMS["max_pool" if attrs["pooling_type"] == "max" else mean]
    geometry = attrs["strides"], attrs["kernel_size"], (0, 0), paddings[::2], paddings[1::2]
    layouts = x.channels_last(4), out.channels_last(4)
    descriptor = _describe("pooling_forward", _INFERENCE, algorithm, *layouts, *map(dims, geometry))
    yield Recipe(descriptor, {Arg.SOURCE: x, Arg.RESULT: out})


def _softmax(name: str, x: Operand, out: Operand, *, axis: int, **_: Any) -> Iterator[Recipe]:
    axis %= len(x.shape)
    inner = prod(x.shape[axis + 1 :])
    rows = x.seen_as(prod(x.shape[:axis]), x.shape[axis], *[inner] * (inner > 1))
    descriptor = _describe("softmax_forward", _INFERENCE, ALGORITHMS[name], rows, rows, 1)
    yield Recipe(descriptor, {Arg.SOURCE: x, Arg.RESULT: out})


def _layer_norm(
    x: Operand, scale: Operand | None, bias: Operand | None, out: Operand, **attrs: Any
) -> Iterator[Recipe]:
    axis = attrs["begin_norm_axis"]
    rows = x.seen_as(prod(x.shape[:axis]), prod(x.shape[axis:]))
    flags = _USE_SCALE * bool(scale) | _USE_SHIFT * bool(bias)
    arguments = _INFERENCE, rows, rows, None, c_float(attrs["epsilon"]), flags
    args = {Arg.SOURCE: x, Arg.SCALE: scale, Arg.SHIFT: bias, Arg.RESULT: out}
    descriptor = _describe("layer_normalization_forward", *arguments)
    yield Recipe(descriptor, {arg: operand for arg, operand in args.items() if operand})


def _activation(name: str, x: Operand, out: Operand, **attrs: Any) -> Iterator[Recipe]:
    step, flat = ACTIVATIONS[name](**attrs), x.seen_as(prod(x.shape))
    arguments = _INFERENCE, ALGORITHMS[step.algorithm], flat, flat, *_numbers(step)
    yield Recipe(_describe("eltwise_forward", *arguments), {Arg.SOURCE: x, Arg.RESULT: out})


def _binary(name: str, x: Operand, y: Operand, out: Operand, **attrs: Any) -> Iterator[Recipe]:
    attributes, sources = _attributes(), (Arg.SOURCE, Arg.SECOND_SOURCE)
    # Only the second source is broadcast quickly.
    step = -1 if name not in ("subtract", "divide") and prod(x.shape) < prod(y.shape) else 1
    operands = (*(x, y)[::step], out)
    args: dict[int, Any] = dict(zip((*sources, Arg.RESULT), operands, strict=True))
    if is_byte(x.dtype):
        for source, factor in zip(sources, add_factors(**attrs)[::step, None], strict=True):
            call("primitive_attr_set_scales_mask", attributes, source, 0)
            args[Arg.SCALES_OF | source] = factor.copy()
    layouts = (operand.channels_last(max(len(out.shape), 1)) for operand in operands)
    yield Recipe(_describe("binary", ALGORITHMS[name], *layouts, attributes=attributes), args)


def _unbroadcast(grad: Operand, *results: Operand, **_: Any) -> Iterator[Recipe]:
    """The gradients of a sum: `grad`, summed down to the shape of each result."""
    rank = max(len(grad.shape), 1)
    for out in results:
        layouts = grad.channels_last(rank), out.channels_last(rank)
        descriptor = (
            reorder(*layouts)
            if prod(grad.shape) == prod(out.shape)
            else _describe("reduction", ALGORITHMS["sum"], *layouts, c_float(0), c_float(0))
        )
        yield Recipe(descriptor, {Arg.SOURCE: grad, Arg.RESULT: out})


# Each takes the op's operands, then its results, and its attributes as keywords.
RECIPES: dict[str, Callable[..., Iterator[Recipe]]] = {
    "fused_conv": _convolution,
    "fused_matmul": _matmul,
    "pool2d": _pool,
    "layer_norm": _layer_norm,
    "add_grad": _unbroadcast,
    "add_double_grad": partial(_binary, "add"),
    "add_triple_grad": _unbroadcast,
    **{name: partial(_softmax, name) for name in ("softmax", "log_softmax")},
    **{name: partial(_activation, name) for name in ACTIVATIONS},
    **{name: partial(_binary, name) for name in BINARY},
}
