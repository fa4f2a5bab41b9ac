"""Ops that read at indices which come from data. An index out of range is an error."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim
from piragua.ir.dims import ceil_div
from piragua.ir.types import BOOL, FLOAT32
from piragua.ops.primitives.indexed import in_range
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, iota, ops, prim, require, stack
from piragua.tracing.indexing import broadcast_together, wrapped
from piragua.tracing.legacy import legacy_dtype
from piragua.tracing.samples import boolean, case, f32, i32, i64
from piragua.tracing.shapes import normalize_axis, same_size, static


def index_vector(index: Tensor) -> Tensor:
    """Paddle takes a column for a vector."""
    if index.rank > 2:
        raise InferError(f"the index must be a number, a vector or a column, got {index.type}")
    return index.squeeze(1) if index.rank == 2 else index


def coordinates(x: Tensor, index: Tensor) -> list[Tensor]:
    """The last axis of `index` as one tensor per leading axis of x."""
    depth = static(index.shape[-1], "the last size of the index") if index.rank else -1
    if not 0 <= depth <= x.rank:
        raise InferError(f"the last axis of {index.type} must hold positions in {x.type}")
    return [wrapped(index.narrow(-1, n, 1).squeeze(-1), x.shape[n]) for n in range(depth)]


def along_axis(x: Tensor, indices: Tensor, axis: int) -> list[Tensor]:
    """One index tensor per axis of x: `indices` for `axis`, and each element's own elsewhere."""
    if indices.rank != x.rank:
        raise InferError(f"the indices must have the rank of {x.type}, got {indices.type}")
    axis = normalize_axis(axis, x.rank)
    return [indices if a == axis else iota(indices.shape, a) for a in range(x.rank)]


def checked(indices: Tensor, size: Dim) -> Tensor:
    """The same indices as int64, for an op that would not otherwise read at them."""
    return iota([size]).take(indices)


@rules("embedding")
class Embedding:
    """The rows of `weight` that x names. `padding_idx`, unless -1, gives zeros."""

    samples = [
        case(i64[2, 7].between(0, 5), f32[5, 19]),
        case(i32[9].between(0, 3), f32[3, 4], padding_idx=1),
    ]

    def reference(x: Array, weight: Array, *, padding_idx: int, sparse: bool) -> Array:
        rows = weight[in_range(x, len(weight))]
        return np.where((x == padding_idx)[..., None], 0, rows)

    def decompose(x: Tensor, weight: Tensor, *, padding_idx: int, sparse: bool) -> Tensor:
        if weight.rank != 2:
            raise InferError(f"the weight must be a matrix, got {weight.type}")
        rows = weight.take(x)
        return rows if padding_idx == -1 else ops.where((x == padding_idx).unsqueeze(-1), 0, rows)


@translates("lookup_table")
def lookup_table(op: LegacyOp) -> Outputs:
    return op.build("embedding", x=ops.squeeze(op["Ids"], [-1]))


@rules("gather", "index_select")
class Gather:
    """The slices of x along an axis that a vector names. A 0-D index drops the axis."""

    samples = [
        case(f32[4, 19], i64[6].between(-4, 4)),
        case(f32[2, 5, 3], i32[3, 1].between(0, 5), axis=-2),
        case(f32[2, 5], i64[()].between(0, 5), axis=1),
        case(f32[2, 5], i64[0]),
    ]

    def reference(x: Array, index: Array, *, axis: int) -> Any:
        return np.take(x, index[:, 0] if index.ndim == 2 else index, axis)

    def decompose(x: Tensor, index: Tensor, *, axis: int) -> Tensor:
        return x.take(wrapped(index_vector(index), x.shape[normalize_axis(axis, x.rank)]), axis)


@rules("gather_nd")
class GatherNd:
    """The elements or slices of x at the positions that the last axis of `index` holds."""

    samples = [
        case(f32[3, 4, 5], i64[2, 6, 2].between(-3, 3)),
        case(f32[3, 4], i32[2].between(0, 3)),
        case(f32[3, 4], i64[2, 0]),
    ]

    def reference(x: Array, index: Array) -> Any:
        rows = x[tuple(np.moveaxis(index, -1, 0))]
        return np.broadcast_to(rows, index.shape[:-1] + x.shape[index.shape[-1] :])

    def decompose(x: Tensor, index: Tensor) -> Tensor:
        places = coordinates(x, index)
        return prim.gather(x, places, 0) if places else x.broadcast_to(index.shape[:-1] + x.shape)


@rules("take_along_axis")
class TakeAlongAxis:
    """`out[i, j] = arr[i, indices[i, j]]`, for axis 1. The result has the shape of `indices`."""

    samples = [
        case(f32[3, 5], i64[3, 7].between(-5, 5), axis=1),
        case(f32[4, 5, 2], i32[6, 3, 2].between(0, 4), axis=0),
    ]

    def reference(arr: Array, indices: Array, *, axis: int) -> Any:
        key: list[Array] = list(np.indices(indices.shape, sparse=True))
        key[axis] = indices
        return arr[tuple(key)]

    def decompose(arr: Tensor, indices: Tensor, *, axis: int) -> Tensor:
        indices = wrapped(indices, arr.shape[normalize_axis(axis, arr.rank)])
        return prim.gather(arr, along_axis(arr, indices, axis), 0)


@rules("index_sample")
class IndexSample:
    """`out[i, j] = x[i, index[i, j]]`."""

    samples = [case(f32[3, 5], i64[3, 7].between(0, 5))]

    def reference(x: Array, index: Array) -> Array:
        return np.take_along_axis(x, in_range(index, x.shape[1]), 1)

    def decompose(x: Tensor, index: Tensor) -> Tensor:
        if not x.rank == index.rank == 2:
            raise InferError(f"x and index must be matrices, got {x.type} and {index.type}")
        same_size(x.shape[0], index.shape[0], "the rows of x and of index")
        return prim.gather(x, along_axis(x, index, 1), 0)


@rules("nonzero")
class Nonzero:
    """The index of each element that is not zero, one per row."""

    samples = [case(boolean[3, 4]), case(i64[9].between(0, 2)), case(f32[()])]
    reference = np.argwhere

    def decompose(condition: Tensor) -> Tensor:
        return prim.nonzero(condition.astype(BOOL))


@rules("masked_select")
class MaskedSelect:
    """A vector of the elements of x where the mask is true; the two broadcast."""

    samples = [case(f32[3, 4], boolean[3, 4]), case(f32[3, 4], boolean[4])]

    def reference(x: Array, mask: Array) -> Any:
        x, mask = np.broadcast_arrays(x, mask)
        return x[mask]

    def decompose(x: Tensor, mask: Tensor) -> Tensor:
        if mask.dtype != BOOL:
            raise InferError(f"the mask must be a bool tensor, got {mask.type}")
        x, mask = (each.reshape([each.size]) for each in broadcast_together([x, mask]))
        return x.take(prim.nonzero(mask).squeeze(1))


@rules("multiplex")
class Multiplex:
    """Row i of the result is row i of `inputs[index[i]]`."""

    samples = [case([f32[4, 5]] * 3, i32[4, 1].between(0, 3))]

    def reference(inputs: tuple[Array, ...], index: Array) -> Any:
        choices = in_range(index.ravel(), len(inputs))
        return np.stack(inputs)[choices, np.arange(len(index))]

    def decompose(inputs: tuple[Tensor, ...], index: Tensor) -> Tensor:
        choices = index_vector(index)
        return prim.gather(stack(inputs), [choices, iota(choices.shape)], 0)


@rules("one_hot")
class OneHot:
    """A new last axis of float32 zeros, with a one at the position that x names."""

    samples = [
        case(i64[2, 3].between(0, 5), num_classes=5),
        case(i32[()].between(0, 2), num_classes=2),
    ]

    def reference(x: Array, *, num_classes: int) -> Any:
        return in_range(x, num_classes)[..., None] == np.arange(num_classes)

    def decompose(x: Tensor, *, num_classes: Dim) -> Tensor:
        require(num_classes > 0, f"num_classes must be positive, got {num_classes}")
        return (checked(x, num_classes).unsqueeze(-1) == iota([num_classes])).astype(FLOAT32)


@translates("one_hot_v2", "one_hot")
def legacy_one_hot(op: LegacyOp) -> Outputs:
    x = ops.squeeze(op["X"], [-1]) if op.type == "one_hot" else op["X"]
    if op.attrs.get("allow_out_of_range"):
        classes = ops.arange(0, op.arguments("one_hot")["num_classes"], 1, x.dtype)
        out = ops.unsqueeze(x, [-1]) == classes
    else:
        out = op.build("one_hot", x=x)["Out"]
    return {"Out": out.astype(legacy_dtype(op.attrs.get("dtype", -1)) or FLOAT32)}


@rules("shard_index")
class ShardIndex:
    """Each index as a position in one of `nshards` equal ranges, or else `ignore_value`."""

    samples = [case(i64[9, 1].between(0, 7), index_num=7, nshards=2, shard_id=1)]

    def reference(input: Array, *, index_num: int, nshards: int, **attrs: int) -> Array:
        shard, position = np.divmod(in_range(input, index_num), -(-index_num // nshards))
        return np.where(shard == attrs["shard_id"], position, attrs["ignore_value"])

    def decompose(input: Tensor, *, index_num: int, nshards: int, **attrs: int) -> Tensor:
        require(0 <= attrs["shard_id"] < nshards, f"shard_id must be in [0, {nshards})")
        size, index = ceil_div(index_num, nshards), checked(input, index_num).astype(input.dtype)
        return ops.where(index // size == attrs["shard_id"], index % size, attrs["ignore_value"])
