"""Primitives whose indices come from data. An index outside [0, size) is an error."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, Shape, TensorType
from piragua.ir.dims import fresh_size, minimum, product
from piragua.ir.types import INT64, is_integer
from piragua.kernel import Buffer, Index, Scalar, Source
from piragua.schema import rules
from piragua.tracing import Tensor, full, ops, prim, require, zeros_like
from piragua.tracing.samples import boolean, case, f32, i32, i64
from piragua.tracing.shapes import same_dtype, same_shape


def _gathered_shape(x: TensorType, indices: Sequence[TensorType], axis: int) -> Shape:
    end = axis + len(indices)
    if not 0 <= axis < end <= x.rank or not all(is_integer(index.dtype) for index in indices):
        raise InferError(f"{x} cannot be indexed from axis {axis} on by {list(indices)}")
    shapes = (index.shape for index in indices)
    shape = reduce(lambda a, b: same_shape(a, b, "the shapes of the indices"), shapes)
    for size in x.shape[axis:end]:
        require(size >= minimum(product(shape), 1), f"an empty axis of {x} cannot be indexed")
    return (*x.shape[:axis], *shape, *x.shape[end:])


def in_range(indices: Array, size: int) -> Array:
    """For references, where NumPy would wrap an index below zero."""
    if (outside := indices[(indices < 0) | (indices >= size)]).size:
        raise IndexError(f"{outside[0]} for an axis of size {size}")
    return indices


def _key(x: Array, indices: Sequence[Array], axis: int) -> tuple[Any, ...]:
    return (*[slice(None)] * axis, *map(in_range, indices, x.shape[axis:]), ...)


@rules("prim.gather")
class Gather:
    """`x[:, ..., i, j]`: index tensors of one shape replace the axes from `axis` on."""

    samples = [
        case(f32[2, 5, 19], [i64[3, 2].between(0, 5)], axis=1),
        case(f32[4, 5], [i32[11].between(0, 4), i64[11].between(0, 5)], axis=0),
    ]

    def infer(x: TensorType, indices: tuple[TensorType, ...], *, axis: int) -> TensorType:
        return x.with_shape(_gathered_shape(x, indices, axis))

    def reference(x: Array, indices: tuple[Array, ...], *, axis: int) -> Any:
        return x[_key(x, indices, axis)]

    def on_dims(x: Array, indices: tuple[Array, ...], *, axis: int) -> Any:
        if all(isinstance(dim, int) for index in indices for dim in index.flat):
            return x[_key(x, [index.astype(INT64) for index in indices], axis)]
        return np.full((*x.shape[:axis], *indices[0].shape, *x.shape[axis + len(indices) :]), None)

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, indices: Any, *, axis: int
    ) -> tuple[Tensor, None]:
        return prim.scatter(zeros_like(x), grad, indices, axis, accumulate=True), None

    def element(index: Index, x: Source, indices: tuple[Source, ...], *, axis: int) -> Scalar:
        end = axis + len(indices[0].shape)
        pairs = zip(indices, x.shape[axis:], strict=False)
        chosen = (kernel.checked_index(source[index[axis:end]], size) for source, size in pairs)
        return x[(*index[:axis], *chosen, *index[end:])]


@rules("prim.scatter")
class Scatter:
    """x, with `updates` where `prim.gather` would read. Of equal indices the last one wins."""

    samples = [
        case(f32[2, 3, 19], f32[2, 5, 19], [i64[5].between(0, 3)], axis=1, accumulate=accumulate)
        for accumulate in (False, True)
    ]

    def infer(
        x: TensorType, updates: TensorType, indices: Any, *, axis: int, accumulate: bool
    ) -> TensorType:
        same_shape(updates.shape, _gathered_shape(x, indices, axis), "updates and their places")
        return TensorType(same_dtype(x, updates), x.shape)

    def reference(x: Array, updates: Array, indices: Any, *, axis: int, accumulate: bool) -> Array:
        out = np.array(x)
        if accumulate:
            np.add.at(out, _key(x, indices, axis), updates)
        else:
            out[_key(x, indices, axis)] = updates
        return out

    def vjp(
        grad: Tensor, out: Tensor, x: Tensor, updates: Tensor, indices: Any, **attrs: Any
    ) -> tuple[Tensor, Tensor, None]:
        axis = attrs["axis"]
        gathered = prim.gather(grad, indices, axis)
        if attrs["accumulate"]:
            return grad, gathered, None
        end = axis + len(indices)
        serial = prim.iota(indices[0].size).reshape(indices[0].shape)
        winners = prim.scatter(full(x.shape[axis:end], 0, INT64), serial, indices, 0)
        won = (prim.gather(winners, indices, 0) == serial).reshape(
            serial.shape + (1,) * (x.rank - end)
        )
        kept = prim.scatter(grad, zeros_like(updates), indices, axis)
        return kept, ops.where(won, gathered, 0), None

    def kernel(
        out: Buffer, x: Buffer, updates: Buffer, indices: Any, *, axis: int, accumulate: bool
    ) -> None:
        end, count = axis + len(indices), product(indices[0].shape)
        rows, sizes, width = product(x.shape[:axis]), x.shape[axis:end], product(x.shape[end:])
        block = product(sizes) * width
        places, updates = out.reshape(rows, *sizes, width), updates.reshape(rows, count, width)
        for (row,) in kernel.parallel(rows):
            for column in kernel.vectors(block):
                out.reshape(rows, block)[row, column] = x.reshape(rows, block)[row, column]
            for n in kernel.loop(count):
                pairs = zip(indices, sizes, strict=True)
                place = [
                    kernel.checked_index(index.reshape(count)[n], size) for index, size in pairs
                ]
                for column in kernel.vectors(width):
                    at, update = (row, *place, column), updates[row, n, column]
                    places[at] = places[at] + update if accumulate else update


@rules("prim.nonzero")
class Nonzero:
    """The index of each element that is not zero, one per row."""

    samples = [case(boolean[3, 4])]

    def infer(x: TensorType) -> TensorType:
        return TensorType(INT64, (fresh_size(), x.rank))

    def reference(x: Array) -> Array:
        return np.argwhere(x)
