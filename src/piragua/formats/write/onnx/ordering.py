"""Sorting and suppressing. ONNX leaves the place of NaN in an order undefined."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from piragua.formats.write.onnx.elementwise import numeric
from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir import Dim
from piragua.ir.types import FLOAT32, INT64
from piragua.tracing import Tensor, concat, full, iota, ops


@form("prim.argsort")
def argsort(graph: Graph, x: Tensor, *, k: Dim, descending: bool) -> Any:
    if k == 0:
        return full((*x.shape[:-1], 0), 0, INT64)
    return graph.TopK(numeric(x), [k], largest=descending, outputs=2)[1]


def _position(
    kind: str, graph: Graph, x: Tensor, *, axis: Dim, keepdims: bool, flatten: bool, dtype: Any
) -> Any:
    if flatten or not x.rank:
        return NotImplemented
    return graph.cast(graph.node(kind, numeric(x), axis=axis, keepdims=keepdims), dtype or INT64)


form("argmax")(partial(_position, "ArgMax"))
form("argmin")(partial(_position, "ArgMin"))


@form("prim.suppress")
def suppress(
    graph: Graph, corners: Tensor, candidates: Tensor, *, threshold: float, eta: float, **box: Any
) -> Any:
    if eta < 1 or corners.dtype != FLOAT32 or not 0 <= threshold <= 1:
        return NotImplemented
    low, high = corners.narrow(1, 0, 2), corners.narrow(1, 2, 2)
    boxes = concat([low, ops.maximum(high + box["extra"], low)], 1).moveaxis(1, 2)
    rows, count = candidates.shape
    earliness = ops.where(candidates, (count - iota((count,))).astype(FLOAT32), 0).unsqueeze(1)
    found = graph.NonMaxSuppression(boxes, earliness, [count], threshold, 0.5)
    ones = graph.Expand(np.float32(1), graph.Slice(graph.Shape(found), [0], [1]))
    return graph.Squeeze(graph.ScatterND(full((rows, 1, count), 0, FLOAT32), found, ones), [1])
