"""Paddle's strided views. Here they are values like any other: nothing writes through them."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.types import INT64
from piragua.ops.primitives.indexed import in_range
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, require
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import normalize_axis


@rules("as_strided")
class AsStrided:
    """Reads the elements in row-major order with the given strides. `offset` counts bytes."""

    samples = [case(f32[4, 6], dims=(3, 2, 2), stride=(5, 0, 2), offset=8)]

    def reference(input: Array, *, dims: Any, stride: Any, offset: int) -> Any:
        places = np.tensordot(stride, np.indices(dims), 1) + offset // input.itemsize
        return input.ravel()[in_range(places.astype(INT64), input.size)]

    def decompose(input: Tensor, *, dims: Shape, stride: Shape, offset: Dim) -> Tensor:
        if len(dims) != len(stride):
            raise InferError(f"each of the sizes {list(dims)} needs a stride, got {list(stride)}")
        places = full(dims, offset // input.dtype.itemsize, INT64)
        for axis, step in enumerate(stride):
            places = places + iota(dims, axis) * step
        return input.reshape([input.size]).take(places)


@rules("tensor_unfold")
class TensorUnfold:
    """Windows of `size` elements, `step` apart along an axis. A new last axis runs through each."""

    samples = [case(f32[2, 9, 3], axis=1, size=4, step=2)]

    def reference(input: Array, *, axis: int, size: int, step: int) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(input, size, axis)
        return np.take(windows, range(0, input.shape[axis] - size + 1, step), axis % input.ndim)

    def decompose(input: Tensor, *, axis: int, size: Dim, step: Dim) -> Tensor:
        axis = normalize_axis(axis, input.rank)
        require(step > 0, f"step must be positive, got {step}")
        require(size <= input.shape[axis], f"a window of {size} does not fit in {input.type}")
        shape = ((input.shape[axis] - size) // step + 1, size)
        return input.take(iota(shape, 0) * step + iota(shape, 1), axis).moveaxis(axis + 1, -1)


@rules("index_select_strided")
class IndexSelectStrided:
    """One slice along an axis, without that axis."""

    samples = [case(f32[3, 4], index=-1, axis=1)]

    def reference(x: Array, *, index: int, axis: int) -> Any:
        return np.take(x, index, axis)

    def decompose(x: Tensor, *, index: Dim, axis: int) -> Tensor:
        return ops.slice(x, [axis], [index], [index + 1], [1], [axis])


@rules("view_slice")
class ViewSlice:
    """The rows from `begin_idx` up to `end_idx`."""

    samples = [case(f32[5, 2], begin_idx=1, end_idx=4)]

    def reference(input: Array, *, begin_idx: int, end_idx: int) -> Array:
        return input[begin_idx:end_idx]

    def decompose(input: Tensor, *, begin_idx: Dim, end_idx: Dim) -> Tensor:
        return input.narrow(0, begin_idx, end_idx - begin_idx)
