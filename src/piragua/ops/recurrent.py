"""The `rnn` op behind paddle.nn's LSTM, GRU and SimpleRNN."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.types import INT64
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, concat, iota, ops, prim, scan, stack
from piragua.tracing.samples import Case, case, f32, i64, u8
from piragua.tracing.shapes import same_shape


def gates(x: Tensor, count: int) -> list[Tensor]:
    """Equal parts of the last axis."""
    size = x.shape[-1] // count
    return [x.narrow(-1, gate * size, size) for gate in range(count)]


def logistic(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _lstm_step(from_input: Tensor, from_hidden: Tensor, h: Tensor, c: Tensor) -> list[Tensor]:
    keep_new, keep_old, candidate, show = gates(from_input + from_hidden, 4)
    c = ops.sigmoid(keep_old) * c + ops.sigmoid(keep_new) * ops.tanh(candidate)
    return [ops.sigmoid(show) * ops.tanh(c), c]


def _gru_step(from_input: Tensor, from_hidden: Tensor, h: Tensor) -> list[Tensor]:
    x, r = gates(from_input, 3), gates(from_hidden, 3)
    reset, update = ops.sigmoid(x[0] + r[0]), ops.sigmoid(x[1] + r[1])
    candidate = ops.tanh(x[2] + reset * r[2])
    return [candidate + update * (h - candidate)]


@dataclass(frozen=True)
class Cell:
    gates: int
    states: int
    step: Callable[..., list[Tensor]]


CELLS = {
    "LSTM": Cell(4, 2, _lstm_step),
    "GRU": Cell(3, 1, _gru_step),
    "RNN_TANH": Cell(1, 1, lambda x, r, h: [ops.tanh(x + r)]),
    "RNN_RELU": Cell(1, 1, lambda x, r, h: [ops.relu(x + r)]),
}


def weights_of(weight_list: Sequence[Any], cell: int) -> list[Any]:
    """The list has each cell's input and hidden weights, and after them each cell's biases."""
    biases = len(weight_list) // 2 + 2 * cell
    return [*weight_list[2 * cell : 2 * cell + 2], *weight_list[biases : biases + 2]]


def _case(mode: str, layers: int, directions: int, lengths: Any = None) -> Case:
    hidden, width, small = 3, CELLS[mode].gates * 3, f32.between(-0.7, 0.7)
    inputs = [2] * directions + [hidden * directions] * directions * (layers - 1)
    weights = [w for size in inputs for w in (small[width, size], small[width, hidden])]
    weights += [small[width]] * len(weights)
    states = [small[len(inputs), 2, hidden]] * CELLS[mode].states
    sizes = {"input_size": 2, "hidden_size": hidden, "num_layers": layers}
    operands = f32[4, 2, 2], states, weights, lengths, u8[0]
    return case(*operands, mode=mode, is_bidirec=directions == 2, **sizes)


@rules("rnn")
class Rnn:
    """Layers of LSTM, GRU or plain cells over x, [T, B, D]. Steps past a length give zeros."""

    samples = [
        _case("LSTM", 1, 2, i64[2].between(1, 4)),
        _case("GRU", 2, 1),
        _case("RNN_TANH", 2, 2),
        _case("RNN_RELU", 1, 1, np.array([4, 0], np.int32)),
    ]

    def reference(
        x: Array,
        pre_state: tuple[Array, ...],
        weight_list: tuple[Array, ...],
        sequence_length: Array | None,
        dropout_state_in: Array,
        *,
        is_bidirec: bool,
        num_layers: int,
        mode: str,
        **_: Any,
    ) -> tuple[Array, Array, list[Array]]:
        state = [np.array(part) for part in pre_state]
        steps, batch, directions = len(x), x.shape[1], 1 + is_bidirec
        lengths = np.full(batch, steps) if sequence_length is None else sequence_length
        for layer in range(num_layers):
            out = np.zeros((directions, steps, batch, state[0].shape[-1]), x.dtype)
            for direction in range(directions):
                cell = layer * directions + direction
                w_ih, w_hh, b_ih, b_hh = weights_of(weight_list, cell)
                projected = x @ w_ih.T + b_ih
                for t in range(steps)[:: -1 if direction else 1]:
                    live = t < lengths
                    h = state[0][cell, live]
                    a, b = projected[t, live], h @ w_hh.T + b_hh
                    if mode == "LSTM":
                        i, f, g, o = np.split(a + b, 4, 1)
                        c = logistic(f) * state[1][cell, live] + logistic(i) * np.tanh(g)
                        state[1][cell, live], h = c, logistic(o) * np.tanh(c)
                    elif mode == "GRU":
                        r, z, _unused = np.split(logistic(a + b), 3, 1)
                        c = np.tanh(np.split(a, 3, 1)[2] + r * np.split(b, 3, 1)[2])
                        h = z * h + (1 - z) * c
                    else:
                        h = np.tanh(a + b) if mode == "RNN_TANH" else np.maximum(a + b, 0)
                    state[0][cell, live] = out[direction, t, live] = h
            x = np.concatenate(out, -1)
        return x, dropout_state_in, state

    def decompose(
        x: Tensor,
        pre_state: tuple[Tensor, ...],
        weight_list: tuple[Tensor, ...],
        sequence_length: Tensor | None,
        dropout_state_in: Tensor,
        *,
        dropout_prob: float,
        is_bidirec: bool,
        hidden_size: int,
        num_layers: int,
        mode: str,
        is_test: bool,
        **_: Any,
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        if mode not in CELLS:
            raise InferError(f"mode must be one of {', '.join(CELLS)}, got {mode!r}")
        if dropout_prob and num_layers > 1 and not is_test:
            hint = "set is_test, or call dropout between single layers"
            raise InferError("dropout between layers is not supported", hint)
        if x.rank != 3 or num_layers < 1:
            raise InferError(f"x must be [T, B, D] for at least one layer, got {x.type}")
        cell, directions = CELLS[mode], 1 + is_bidirec
        count = num_layers * directions
        if (found := (len(pre_state), len(weight_list))) != (wanted := (cell.states, 4 * count)):
            raise InferError(f"the numbers of states and weights must be {wanted}, got {found}")
        for state in pre_state:
            same_shape(state.shape, (count, x.shape[1], hidden_size), "the shapes of the states")
        live = []
        if sequence_length is not None:
            same_shape(sequence_length.shape, x.shape[1:2], "sequence_length and the batch")
            live = [(iota(x.shape[:2]) < sequence_length.astype(INT64)).unsqueeze(2)]
        last_states = []
        for layer in range(num_layers):
            outputs = []
            for direction in range(directions):
                number, width = layer * directions + direction, cell.gates * hidden_size
                w_ih, w_hh, b_ih, b_hh = weights = weights_of(weight_list, number)
                shapes = (width, x.shape[2]), (width, hidden_size), (width,), (width,)
                for weight, shape in zip(weights, shapes, strict=True):
                    same_shape(weight.shape, shape, f"the weights of layer {layer}")
                step = partial(_step, cell, w_hh.T, b_hh)
                rows = [prim.matmul(x, w_ih.T) + b_ih, *live]
                *last, output = scan(step, [s[number] for s in pre_state], rows, direction == 1)
                last_states.append(last)
                outputs.append(output)
            x = concat(outputs, 2)
        return x, dropout_state_in, list(map(stack, zip(*last_states, strict=True)))


def _step(cell: Cell, weight: Tensor, bias: Tensor, *values: Tensor) -> list[Tensor]:
    old, (from_input, *live) = values[: cell.states], values[cell.states :]
    new = cell.step(from_input, prim.matmul(old[0], weight) + bias, *old)
    if not live:
        return [*new, new[0]]
    kept = (ops.where(live[0], a, b) for a, b in zip(new, old, strict=True))
    return [*kept, ops.where(live[0], new[0], 0)]


@translates("rnn")
def _rnn(op: LegacyOp) -> Outputs:
    return op.build("rnn", dropout_state_in=np.zeros(0, np.uint8))
