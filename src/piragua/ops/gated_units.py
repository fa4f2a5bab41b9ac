"""The LSTM and GRU ops of Paddle 1.x. Their input is already projected to the gates' width."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim
from piragua.ir.lod import sequences_of
from piragua.ops.ragged import Sequences, take_clamped
from piragua.ops.recurrent import gates, logistic
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, prim, scan
from piragua.tracing.control import Body
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_shape

# In the order of gru_unit's codes.
_NUMPY_ACTIVATIONS: dict[str, Callable[[Array], Any]] = {
    "identity": np.positive,
    "sigmoid": logistic,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}
_small = f32.between(-0.7, 0.7)
_LOD = [0, 3, 3, 4, 8]


def _activation_name(given: str | int) -> str:
    aliases: dict[str | int, str] = dict(enumerate(_NUMPY_ACTIVATIONS))
    name = aliases.get(given, str(given) or "identity")
    if name not in _NUMPY_ACTIVATIONS:
        known = ", ".join(_NUMPY_ACTIVATIONS)
        raise InferError(f"an activation must be one of {known}, got {given!r}")
    return name


def _activate(x: Any, activation: str | int) -> Any:
    name = _activation_name(activation)
    if isinstance(x, Tensor):
        return x if name == "identity" else getattr(ops, name)(x)
    return _NUMPY_ACTIVATIONS[name](x)


def _hidden_size(input: Tensor, weight: Tensor, gate_count: int) -> Dim:
    if weight.rank != 2 or input.rank != 2:
        raise InferError(f"the input and weight must be 2-D, got {input.type} and {weight.type}")
    size = weight.shape[0]
    widths = (input.shape[1], weight.shape[1])
    same_shape(widths, (gate_count * size,) * 2, "the widths of the input, weight and gates")
    return size


def _along_sequences(
    step: Body, x: Tensor, initial: Sequence[Tensor | None], size: Dim, reverse: bool
) -> list[Tensor]:
    """Each state at each row. All sequences step together; what follows their ends is dropped."""
    sequences = Sequences.of(x)
    shape = (sequences.count, size)
    states = [full(shape, 0, x.dtype) if state is None else state for state in initial]
    for state in states:
        same_shape(state.shape, shape, "an initial state and [sequences, hidden size]")
    time = iota((sequences.longest, sequences.count))
    rows = take_clamped(x, sequences.starts + (sequences.lengths - 1 - time if reverse else time))
    # Idle steps take zeros, so that they cannot overflow into the gradient.
    rows = ops.where((time < sequences.lengths).unsqueeze(2), rows, 0)
    history = scan(lambda *values: [*step(*values)] * 2, states, [rows])[len(states) :]
    places = [sequences.steps_left if reverse else sequences.steps, sequences.owners]
    return [prim.gather(state, places, 0) for state in history]


def _rows_in_order(x: Array, reverse: bool) -> list[range]:
    ends = np.cumsum([len(sequence) for sequence in sequences_of(x)])
    spans = zip([0, *ends], ends, strict=False)
    return [range(start, end)[:: -1 if reverse else 1] for start, end in spans]


@rules("lstm")
class Lstm:
    """An LSTM over the sequences of [N, 4D]: candidate, input, forget and output gates."""

    samples = [
        case(f32[8, 12].with_lod(_LOD), None, None, _small[3, 12], _small[1, 21]),
        case(
            *(f32[8, 8].with_lod(_LOD), _small[4, 2], _small[4, 2], _small[2, 8], _small[1, 8]),
            use_peepholes=False,
            is_reverse=True,
            cell_activation="identity",
            candidate_activation="sigmoid",
        ),
    ]

    def reference(
        input: Array, h0: Array | None, c0: Array | None, weight: Array, bias: Array, **attrs: Any
    ) -> tuple[Array, Array]:
        size, gate = len(weight), attrs["gate_activation"]
        hidden, cell = np.zeros((2, len(input), size), input.dtype)
        peep = bias.reshape(-1, size)[4:] if attrs["use_peepholes"] else (0, 0, 0)
        for number, rows in enumerate(_rows_in_order(input, attrs["is_reverse"])):
            h, c = (np.zeros(size) if state is None else state[number] for state in (h0, c0))
            for row in rows:
                g, i, f, o = np.split(input[row] + h @ weight + bias.ravel()[: 4 * size], 4)
                i, f = _activate(i + peep[0] * c, gate), _activate(f + peep[1] * c, gate)
                c = f * c + i * _activate(g, attrs["candidate_activation"])
                h = _activate(o + peep[2] * c, gate) * _activate(c, attrs["cell_activation"])
                hidden[row], cell[row] = h, c
        return hidden, cell

    def decompose(
        input: Tensor,
        h0: Tensor | None,
        c0: Tensor | None,
        weight: Tensor,
        bias: Tensor,
        *,
        use_peepholes: bool,
        is_reverse: bool,
        is_test: bool,
        gate_activation: str,
        cell_activation: str,
        candidate_activation: str,
    ) -> list[Tensor]:
        size = _hidden_size(input, weight, 4)
        same_shape(bias.shape, (1, (7 if use_peepholes else 4) * size), "the bias and the gates")
        peepholes = gates(bias, 7)[4:] if use_peepholes else []

        def gate(x: Tensor, number: int, c: Tensor) -> Any:
            return _activate(x + peepholes[number] * c if peepholes else x, gate_activation)

        def step(h: Tensor, c: Tensor, row: Tensor) -> list[Tensor]:
            candidate, keep_new, keep_old, show = gates(prim.matmul(h, weight) + row, 4)
            candidate = _activate(candidate, candidate_activation)
            c = gate(keep_old, 1, c) * c + gate(keep_new, 0, c) * candidate
            return [gate(show, 2, c) * _activate(c, cell_activation), c]

        biased = input + bias.narrow(1, 0, 4 * size)
        return _along_sequences(step, biased, [h0, c0], size, is_reverse)


def _gru_reference(x: Array, h: Array, weight: Array, bias: Array | None, **attrs: Any) -> Any:
    size, x = len(weight), x if bias is None else x + bias.ravel()
    for_gates, for_state = (w.reshape(size, -1) for w in np.split(weight.ravel(), [2 * size**2]))
    u, r = np.split(_activate(x[..., : 2 * size] + h @ for_gates, attrs["gate_activation"]), 2, -1)
    c = _activate(x[..., 2 * size :] + (r * h) @ for_state, attrs["activation"])
    return u * h + (1 - u) * c if attrs["origin_mode"] else (1 - u) * h + u * c


def _gru_parts(
    input: Tensor, weight: Tensor, bias: Tensor | None, **attrs: Any
) -> tuple[Tensor, Body]:
    """The biased input, and the step. The weight's memory holds a [D, 2D], then a [D, D] matrix."""
    size = _hidden_size(input, weight, 3)
    rows = weight.reshape((3 * size, size))
    for_gates = rows.narrow(0, 0, 2 * size).reshape((size, 2 * size))
    for_state = rows.narrow(0, 2 * size, size)
    if bias is not None:
        same_shape(bias.shape, (1, 3 * size), "the bias and the gates")
        input = input + bias

    def step(h: Tensor, row: Tensor) -> list[Tensor]:
        both = prim.matmul(h, for_gates) + row.narrow(1, 0, 2 * size)
        update, reset = gates(_activate(both, attrs["gate_activation"]), 2)
        candidate = prim.matmul(reset * h, for_state) + row.narrow(1, 2 * size, size)
        candidate = _activate(candidate, attrs["activation"])
        start, end = (candidate, h) if attrs["origin_mode"] else (h, candidate)
        return [start + update * (end - start)]

    return input, step


@rules("gru")
class Gru:
    """A GRU over the sequences of [N, 3D]: update gate, reset gate and candidate."""

    samples = [
        case(f32[8, 9].with_lod(_LOD), None, _small[3, 9], _small[1, 9]),
        case(
            *(f32[8, 6].with_lod(_LOD), _small[4, 2], _small[2, 6], None),
            activation="relu",
            is_reverse=True,
            origin_mode=True,
        ),
    ]

    def reference(
        input: Array, h0: Array | None, weight: Array, bias: Array | None, **attrs: Any
    ) -> tuple[None, None, None, Array]:
        hidden = np.zeros((len(input), len(weight)), input.dtype)
        for number, rows in enumerate(_rows_in_order(input, attrs["is_reverse"])):
            h = np.zeros(len(weight)) if h0 is None else h0[number]
            for row in rows:
                hidden[row] = h = _gru_reference(input[row], h, weight, bias, **attrs)
        return None, None, None, hidden

    def decompose(
        input: Tensor, h0: Tensor | None, weight: Tensor, bias: Tensor | None, **attrs: Any
    ) -> tuple[None, None, None, Tensor]:
        biased, step = _gru_parts(input, weight, bias, **attrs)
        (hidden,) = _along_sequences(step, biased, [h0], weight.shape[0], attrs["is_reverse"])
        return None, None, None, hidden


@rules("gru_unit")
class GruUnit:
    """One step of `gru`. The activations are codes: identity, sigmoid, tanh and relu from 0 on."""

    samples = [
        case(f32[4, 9], f32[4, 3], _small[3, 9], _small[1, 9]),
        case(f32[2, 6], f32[2, 2], _small[2, 6], None, activation=0, origin_mode=True),
    ]

    def reference(*operands: Any, **attrs: Any) -> tuple[None, None, Array]:
        return None, None, _gru_reference(*operands, **attrs)

    def decompose(
        input: Tensor, hidden_prev: Tensor, weight: Tensor, bias: Tensor | None, **attrs: Any
    ) -> tuple[None, None, Tensor]:
        biased, step = _gru_parts(input, weight, bias, **attrs)
        same_shape(hidden_prev.shape, (input.shape[0], weight.shape[0]), "hidden_prev and [B, D]")
        return None, None, step(hidden_prev, biased)[0]


@rules("lstm_unit")
class LstmUnit:
    """The next cell and hidden state from [B, 4D]: input, forget, output gates and candidate."""

    samples = [case(f32[3, 8], f32[3, 2], forget_bias=0.5)]

    def reference(x: Array, c_prev: Array, *, forget_bias: float) -> tuple[Array, Array]:
        i, f, o, g = np.split(x, 4, 1)
        c = logistic(f + forget_bias) * c_prev + logistic(i) * np.tanh(g)
        return c, logistic(o) * np.tanh(c)

    def decompose(x: Tensor, c_prev: Tensor, *, forget_bias: float) -> tuple[Tensor, Tensor]:
        if c_prev.rank != 2:
            raise InferError(f"c_prev must be [B, D], got {c_prev.type}")
        same_shape(x.shape, (c_prev.shape[0], 4 * c_prev.shape[1]), "x and the four gates")
        keep_new, keep_old, show, candidate = gates(x, 4)
        c = ops.sigmoid(keep_old + forget_bias) * c_prev
        c += ops.sigmoid(keep_new) * ops.tanh(candidate)
        return c, ops.sigmoid(show) * ops.tanh(c)
