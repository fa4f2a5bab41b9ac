"""Sorting and searching. ONNX leaves the place of NaN in an order undefined."""

from __future__ import annotations

from functools import partial
from typing import Any

from piragua.formats.write.onnx.elementwise import numeric
from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir import Dim
from piragua.ir.types import INT64
from piragua.tracing import Tensor


@form("prim.argsort")
def argsort(graph: Graph, x: Tensor, *, k: Dim, descending: bool) -> Any:
    return graph.TopK(numeric(x), [k], largest=descending, outputs=2)[1]


def _position(
    kind: str, graph: Graph, x: Tensor, *, axis: Dim, keepdims: bool, flatten: bool, dtype: Any
) -> Any:
    if flatten or not x.rank:
        return NotImplemented
    return graph.cast(graph.node(kind, numeric(x), axis=axis, keepdims=keepdims), dtype or INT64)


form("argmax")(partial(_position, "ArgMax"))
form("argmin")(partial(_position, "ArgMin"))
