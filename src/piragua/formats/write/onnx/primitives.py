"""The forms of the structural primitives. With the elementwise ones, they cover every op."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.formats.write.onnx.elementwise import numeric
from piragua.formats.write.onnx.graph import Graph, form
from piragua.formats.write.rewrites import flat_index, reshape_target, slice_ranges
from piragua.ir import Dim, Shape
from piragua.ir.types import BOOL, INT32, INT64
from piragua.ops.spatial import explicit_padding
from piragua.tracing import Tensor, prim
from piragua.tracing.shapes import normalize_axes, replaced


@form("transpose")
def transpose(graph: Graph, x: Tensor, *, perm: tuple[int, ...]) -> Any:
    perm, source = normalize_axes(perm, x.rank), x.value.producer
    if source is not None and source.name == "onnx.Transpose":
        x, perm = Tensor(source.inputs[0]), tuple(source.attrs["perm"][axis] for axis in perm)
    return x if perm == tuple(range(len(perm))) else graph.Transpose(x, perm=perm)


@form("prim.reshape")
def reshape(graph: Graph, x: Tensor, *, shape: Shape) -> Any:
    target = reshape_target(x, shape)
    if 0 in shape or (graph.opset >= 14 and not _is_static(target)):
        return graph.Reshape(x, shape, allowzero=1)
    return graph.Reshape(x, target)


def _is_static(shape: Shape) -> bool:
    return all(isinstance(size, int) for size in shape)


@form("prim.broadcast")
def broadcast(graph: Graph, x: Tensor, *, shape: Shape) -> Any:
    return graph.Expand(x, [1 if a == b else b for a, b in zip(x.shape, shape, strict=True)])


@form("prim.slice")
def slice_(graph: Graph, x: Tensor, *, starts: Shape, sizes: Shape, steps: Shape) -> Any:
    if not (ranges := slice_ranges(x, starts, sizes, steps)):
        return x
    axes, starts, ends, steps = ranges
    return graph.Slice(x, starts, ends, axes, steps)


@form("prim.pad")
def pad(graph: Graph, x: Tensor, *, before: Shape, after: Shape, value: float) -> Any:
    return graph.Pad(x, before + after, np.asarray(value).astype(x.dtype)) if x.rank else x


@form("prim.concat")
def concat(graph: Graph, x: tuple[Tensor, ...], *, axis: int) -> Any:
    return graph.Concat(*x, axis=axis)


_REDUCTIONS = {"sum": "ReduceSum", "prod": "ReduceProd", "max": "ReduceMax", "min": "ReduceMin"}


@form("prim.reduce")
def reduce(graph: Graph, x: Tensor, *, kind: str, axes: tuple[int, ...]) -> Any:
    if not axes:
        return x
    out = graph.reduce(_REDUCTIONS[kind], numeric(x), axes)
    return graph.Greater(out, 0) if x.dtype == BOOL else graph.cast(out, x.dtype)


@form("prim.cumsum")
def cumsum(graph: Graph, x: Tensor, *, axis: int) -> Any:
    return graph.cast(graph.CumSum(numeric(x), np.int64(axis)), x.dtype)


@form("prim.matmul")
def matmul(graph: Graph, x: Tensor, y: Tensor) -> Any:
    return graph.cast(graph.MatMul(numeric(x), numeric(y)), x.dtype)


@form("prim.conv")
def conv(
    graph: Graph,
    x: Tensor,
    filter: Tensor,
    *,
    before: Shape,
    after: Shape,
    groups: int,
    **steps: Any,
) -> Any:
    rank, padding = x.rank, dict[str, Any](pads=before + after)
    if not _is_static(before + after):
        same = explicit_padding((), "SAME", x.shape[1:-1], filter.shape[:-2], steps["strides"])
        if same == (before, after) and set(steps["dilations"]) == {1}:
            padding = {"auto_pad": "SAME_UPPER"}
        else:
            x, padding = prim.pad(x, (0, *before, 0), (0, *after, 0)), {}
    filter = filter.transpose((rank - 1, rank - 2, *range(rank - 2)))
    out = graph.Conv(x.moveaxis(-1, 1), filter, group=groups, **padding, **steps)
    return graph.Transpose(out, perm=(0, *range(2, rank), 1))


@form("prim.gather")
def gather(graph: Graph, x: Tensor, indices: tuple[Tensor, ...], *, axis: int) -> Any:
    if len(indices) == 1:
        index = indices[0]
        return graph.Gather(x, index if index.dtype == INT32 else index.astype(INT64), axis=axis)
    x, index = flat_index(x, indices, axis)
    return graph.Gather(x, index, axis=axis)


@form("prim.scatter")
def scatter(
    graph: Graph, x: Tensor, updates: Tensor, indices: Any, *, axis: int, accumulate: bool
) -> Any:
    """ScatterElements, since ONNX Runtime's ScatterND races on equal indices."""
    flat, index = flat_index(x, indices, axis)
    shape = replaced(flat.shape, axis, index.size)
    places = index.reshape(replaced((1,) * flat.rank, axis, index.size)).broadcast_to(shape)
    combine = {"reduction": "add"} if accumulate else {}
    out = graph.ScatterElements(flat, places, updates.reshape(shape), axis=axis, **combine)
    return out if flat is x else graph.Reshape(out, graph.Shape(x))


@form("prim.nonzero")
def nonzero(graph: Graph, x: Tensor) -> Any:
    found = graph.Transpose(graph.NonZero(x.astype(BOOL).reshape(x.shape or (1,))), perm=(1, 0))
    return found if x.rank else graph.Slice(found, [0], [0], [1])


@form("prim.iota")
def iota(graph: Graph, *, size: Dim) -> Any:
    return graph.Range(0, size, 1)


@form("prim.dims")
def dims(graph: Graph, *, values: Shape) -> Any:
    return graph.dims(values)


@form("prim.read_dims")
def read_dims(graph: Graph, x: Tensor) -> Any:
    return graph.Identity(x)


@form("shape64")
def shape64(graph: Graph, x: Tensor) -> Any:
    return graph.Shape(x)
