"""Outputs whose rank varies with the input's size, which no type in the IR can say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from piragua.formats.write.onnx.graph import Graph
from piragua.ir import Expr, Operation, Value
from piragua.ir.dims import substitute
from piragua.tracing import Tensor
from piragua.tracing.builder import current
from piragua.tracing.replay import Replay


class Squeezing(Replay):
    """Paddle's `squeeze` keeps a named axis that is not 1. On the way out, ONNX can do so too."""

    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        if op.name == "squeeze" and attrs.get("axis") and _is_only_returned(op.result):
            x: Tensor = operands[0]
            named = np.isin(range(x.rank), np.mod(attrs["axis"], max(x.rank, 1)))
            if any(isinstance(size, Expr) for size in np.array(x.shape, object)[named]):
                graph = current()
                assert isinstance(graph, Graph)
                kept = graph.Or(graph.Not(graph.Equal(shape := graph.Shape(x), 1)), ~named)
                out = graph.Reshape(x, graph.Compress(shape, kept))
                return [graph.typed(out, substitute(op.result.shape, self.sizes))]
        return super().op(op, operands, attrs)


def _is_only_returned(value: Value) -> bool:
    """Paddle puts a `scale` before each fetch."""
    return all(
        (user.name == "scale" and user.inputs == [value] and _is_only_returned(user.result))
        or (user.name == "return" and user.block is not None and user.block.parent is None)
        for user in value.users
    )
