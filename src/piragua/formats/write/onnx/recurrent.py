"""The `rnn` op as one LSTM, GRU or RNN node per layer."""

from __future__ import annotations

from typing import Any

from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir.types import FLOAT32, INT32
from piragua.ops.recurrent import weights_of
from piragua.tracing import Tensor, concat, ops, stack

# The node, and the places in Paddle's weights of the gates that it lists.
_CELLS = {
    "LSTM": ("LSTM", (0, 3, 1, 2)),
    "GRU": ("GRU", (1, 0, 2)),
    "RNN_TANH": ("RNN", (0,)),
    "RNN_RELU": ("RNN", (0,)),
}


@form("rnn")
def rnn(
    graph: Graph,
    x: Tensor,
    pre_state: tuple[Tensor, ...],
    weight_list: tuple[Tensor, ...],
    lengths: Tensor | None,
    dropout_state: Tensor,
    *,
    is_bidirec: bool,
    hidden_size: int,
    num_layers: int,
    mode: str,
    **_: Any,
) -> Any:
    if x.dtype != FLOAT32:
        return NotImplemented
    (kind, gates), directions = _CELLS[mode], 1 + is_bidirec
    attrs: dict[str, Any] = {
        "hidden_size": hidden_size,
        "direction": "bidirectional" if is_bidirec else "forward",
    }
    attrs |= {"linear_before_reset": 1} if mode == "GRU" else {}
    attrs |= {"activations": ("Relu",) * directions} if mode == "RNN_RELU" else {}

    def reordered(weight: Tensor) -> Tensor:
        return concat([weight.narrow(0, gate * hidden_size, hidden_size) for gate in gates])

    last_states = []
    for first in range(0, num_layers * directions, directions):
        cells = (weights_of(weight_list, first + n) for n in range(directions))
        w, r, *biases = (stack(list(map(reordered, kind))) for kind in zip(*cells, strict=True))
        states = [state.narrow(0, first, directions) for state in pre_state]
        counts = None if lengths is None else lengths.astype(INT32)
        inputs = x, w, r, concat(biases, 1), counts, *states
        out, *last = graph.node(kind, *inputs, outputs=1 + len(states), **attrs)
        out = graph.typed(out, (x.shape[0], directions, x.shape[1], hidden_size))
        x = out.moveaxis(1, 2).reshape((*x.shape[:2], directions * hidden_size))
        last = [graph.typed(state, states[0].shape) for state in last]
        if counts is not None:  # ONNX zeroes the state of an empty sequence.
            pairs = zip(last, states, strict=True)
            last = [ops.where(counts.unsqueeze(1) > 0, new, old) for new, old in pairs]
        last_states.append(last)
    return x, dropout_state, list(map(concat, zip(*last_states, strict=True)))
