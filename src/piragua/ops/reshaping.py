"""Ops that give the same elements another shape."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Expr, Shape
from piragua.ir.dims import equal, maximum, product, symbols_in
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, assume, from_dims, ops
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import normalize_axis, static


def decoded(shape: Shape, decode: Callable[[Tensor], Tensor]) -> Shape:
    """A size that is read from data may turn out to be a code, such as -1.

    `decode` resolves those in a tensor rather than in dims, so that each stays one symbol.
    """
    is_read = [any(name.low < 0 for name in symbols_in(size)) for size in shape]
    if not any(is_read):
        return shape
    choices = zip(is_read, decode(from_dims(shape)).to_dims(), shape, strict=True)
    return tuple(new if read else old for read, new, old in choices)


def _resolved(x: Tensor, sizes: Tensor) -> Tensor:
    count = static(sizes.size, "the rank")
    own = from_dims((*x.shape, *[0] * count)[:count])
    sizes = ops.where((sizes == 0) & (ops.numel(x) > 0), own, sizes)
    return ops.where(sizes == -1, x.size // ops.maximum(-sizes.prod(), 1), sizes)


@rules("reshape")
class Reshape:
    """One size may be -1. A size of 0 copies that of x, unless x is empty and no size is -1."""

    samples = [
        case(f32[2, 3, 4], shape=(0, -1)),
        case(f32[2, 3, 4], shape=(-1, 0, 2, 2)),
        case(i64[1, 1], shape=()),
        case(f32[0, 3], shape=(3, 0)),
    ]

    def reference(x: Array, *, shape: tuple[int, ...]) -> Array:
        if x.size == 0 and -1 not in shape:
            return x.reshape(shape)
        sizes = [size or x.shape[axis] for axis, size in enumerate(shape)]
        if x.size:
            return x.reshape(sizes)
        rest = product(n for axis, n in enumerate(x.shape) if shape[axis : axis + 1] != (0,))
        return x.reshape([rest // -product(filter(None, shape)) if n < 0 else n for n in sizes])

    def decompose(x: Tensor, *, shape: Shape) -> Tensor:
        shape = decoded(shape, partial(_resolved, x))
        if x.size == 0 and -1 not in shape:
            return x.reshape(shape)
        if 0 in shape[x.rank :]:
            raise InferError(f"a 0 in {list(shape)} stands for an axis that {x.type} lacks")
        sizes = [x.shape[axis] if size == 0 else size for axis, size in enumerate(shape)]
        known = product(size for size in shape if size not in (0, -1))
        if shape.count(-1) == 1 and known != 0:
            # Without the copied sizes, which cancel and may be zero.
            rest = product(n for axis, n in enumerate(x.shape) if shape[axis : axis + 1] != (0,))
            sizes[shape.index(-1)] = rest // known
        return x.reshape(sizes)


@translates("reshape2", "reshape")
def legacy_reshape(op: LegacyOp) -> Outputs:
    shape = op.inputs.get("ShapeTensor") or op.inputs.get("Shape") or op.attrs["shape"]
    return {"Out": ops.reshape(op["X"], shape)}


@rules("view_shape")
class ViewShape:
    """`reshape`."""

    samples = [case(f32[2, 3, 4], dims=(-1, 6))]

    def reference(input: Array, *, dims: tuple[int, ...]) -> Array:
        return Reshape.reference(input, shape=dims)

    def decompose(input: Tensor, *, dims: Shape) -> Tensor:
        return ops.reshape(input, dims)


@rules("flatten")
class Flatten:
    """Merges the axes from `start_axis` to `stop_axis`, both included."""

    samples = [
        case(f32[2, 3, 4], start_axis=1, stop_axis=-1),
        case(f32[2, 0, 4], start_axis=0, stop_axis=1),
        case(f32[()], start_axis=0, stop_axis=0),
    ]

    def reference(x: Array, *, start_axis: int, stop_axis: int) -> Array:
        sizes = list(x.shape or [1])
        merged = slice(start_axis, stop_axis + 1 or None)
        sizes[merged] = [int(np.prod(sizes[merged]))]
        return x.reshape(sizes)

    def decompose(x: Tensor, *, start_axis: int, stop_axis: int) -> Tensor:
        first, last = (normalize_axis(axis, max(x.rank, 1)) for axis in (start_axis, stop_axis))
        if first > last:
            raise InferError(f"start_axis {start_axis} comes after stop_axis {stop_axis}")
        merged = product(x.shape[first : last + 1])
        return x.reshape((*x.shape[:first], merged, *x.shape[last + 1 :]))


@translates("flatten2", "flatten")
def flatten_to_matrix(op: LegacyOp) -> Outputs:
    x, axis = op["X"], op.attrs["axis"]
    if axis in (0, x.rank):
        return {"Out": ops.reshape(x, [-1, 1] if axis else [1, -1])}
    return {"Out": ops.flatten(ops.flatten(x, axis, -1), 0, -2)}


@rules("reshape_grad", "flatten_grad")
class ReshapeGrad:
    """The gradient of the result, in the shape of x."""

    def decompose(x: Tensor, out_grad: Tensor) -> Tensor:
        return out_grad.reshape(x.shape)


@rules("squeeze")
class Squeeze:
    """Drops those of the axes, by default of all, whose size is 1."""

    samples = [case(f32[2, 1, 3, 1]), case(f32[2, 1, 3, 1], axis=(-1, 2)), case(f32[()], axis=(0,))]

    def reference(x: Array, *, axis: tuple[int, ...]) -> Array:
        named = {a % max(x.ndim, 1) for a in axis} or range(x.ndim)
        return x.reshape([n for a, n in enumerate(x.shape) if n != 1 or a not in named])

    def decompose(x: Tensor, *, axis: Shape) -> Tensor:
        named = {normalize_axis(a, max(x.rank, 1)) for a in axis}

        def is_dropped(position: int, size: Dim) -> bool:
            """A dynamic size is taken to be 1 only where its axis is named."""
            if named:
                return position in named and assume(equal(size, 1), "a squeezed size is 1")
            if isinstance(size, Expr):
                assume(maximum(size - 2, -size) >= 0, "a size that squeeze keeps is not 1")
            return size == 1

        return x.squeeze(a for a, size in enumerate(x.shape) if is_dropped(a, size))


@rules("unsqueeze")
class Unsqueeze:
    """Inserts axes of size 1, one after another."""

    samples = [case(f32[2, 3], axis=(2, 0, -1)), case(f32[()], axis=(-1,))]

    def reference(x: Array, *, axis: tuple[int, ...]) -> Array:
        for position in axis:
            x = np.expand_dims(x, position)
        return x

    def decompose(x: Tensor, *, axis: Any) -> Tensor:
        shape = list(x.shape)
        for position in axis:
            shape.insert(normalize_axis(position, len(shape) + 1), 1)
        return x.reshape(shape)


@translates("squeeze", "unsqueeze")
def without_xshape(op: LegacyOp) -> Outputs:
    return op.build(op.type)
