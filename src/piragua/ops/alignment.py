"""Losses that sum over every alignment of a sequence with its labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.lod import lod_of
from piragua.ir.types import INT64
from piragua.ops.activations import LogSoftmax
from piragua.ops.elementwise import halves_in_float32
from piragua.ops.primitives.movement import pad_axis
from piragua.ops.ragged import Sequences
from piragua.schema import rules
from piragua.tracing import Tensor, iota, ops, prim, scan, stack
from piragua.tracing.samples import case, f32, i32

# The logarithm of no probability. With -inf, gradients would be NaN.
_IMPOSSIBLE = -1e30


def _delayed(x: Tensor, steps: int, fill: float = _IMPOSSIBLE) -> Tensor:
    return pad_axis(x, 1, steps, 0, fill).narrow(1, 0, x.shape[1])


def _log_of_sum(*logs: Tensor) -> Tensor:
    return ops.logsumexp(stack(logs), [0])


def _with_gradient_times(x: Tensor, factor: Tensor | float) -> Tensor:
    return x + (x - prim.stop_gradient(x)) * (factor - 1)


def _within(label: Tensor, lengths: Tensor, blank: int) -> Tensor:
    """The labels, with blanks for whatever pads them."""
    return ops.where(iota(label.shape, 1) < lengths.unsqueeze(1), label.astype(INT64), blank)


def _as_vector(lengths: Tensor) -> Tensor:
    return lengths.astype(INT64).reshape((lengths.size,))


def _ctc(logs: Array, label: Array, blank: int) -> float:
    """For one sequence: the logarithm of each state's probability, step by step."""
    states = np.full(2 * len(label) + 1, blank)
    states[1::2] = label
    so_far = np.where(np.arange(len(states)) == 0, 0, -np.inf)
    for row in logs:
        reach = so_far.copy()
        for state in range(1, len(states)):
            skips = state > 1 and states[state] != states[state - 2]
            reach[state] = np.logaddexp.reduce(so_far[state - 1 - skips : state + 1])
        so_far = reach + row[states]
    total = float(np.logaddexp.reduce(so_far[-2:]))
    return -total if total > -np.inf else 0


@rules("warpctc")
class Ctc:
    """The CTC loss of logits [step, sequence, class], or of LoD tensors without the lengths.

    A sequence too short for its labels has no loss. `norm_by_times` divides only the gradient by
    the sequence's length.
    """

    samples = [
        case(
            f32[5, 3, 4],
            np.array([[1, 1, 2], [3, 0, 0], [2, 2, 1]], np.int32),
            np.array([5, 3, 3]),
            np.array([3, 1, 3]),
        ),
        case(f32[3, 2, 3], i32[2, 2].between(0, 2), np.array([3, 2]), np.array([1, 0]), blank=2),
        case(
            f32[7, 4].with_lod([0, 4, 7]), i32[3, 1].between(1, 4).with_lod([0, 2, 3]), None, None
        ),
    ]

    def reference(
        logits: Array,
        label: Array,
        logits_length: Any,
        labels_length: Any,
        *,
        blank: int,
        norm_by_times: bool,
    ) -> Any:
        logs = LogSoftmax.reference(np.asarray(logits, float), axis=-1)
        if logits_length is None:
            rows, labels = (
                np.split(np.asarray(t), lod_of(of)[-1][1:-1])
                for t, of in ((logs, logits), (label, label))
            )
        else:
            rows = [logs[:length, n] for n, length in enumerate(logits_length.ravel())]
            labels = [label[n, :length] for n, length in enumerate(labels_length.ravel())]
        return np.reshape(
            [_ctc(x, y.ravel(), blank) for x, y in zip(rows, labels, strict=True)], (-1, 1)
        )

    @halves_in_float32
    def decompose(
        logits: Tensor,
        label: Tensor,
        logits_length: Tensor | None,
        labels_length: Tensor | None,
        *,
        blank: int,
        norm_by_times: bool,
    ) -> Tensor:
        if logits_length is None or labels_length is None:
            steps, labels = Sequences.of(logits), Sequences.of(label)
            logits, logits_length = steps.padded(logits, 0).moveaxis(0, 1), steps.lengths
            label, labels_length = labels.padded(label.reshape((labels.rows,)), 0), labels.lengths
        if (logits.rank, label.rank) != (3, 2):
            raise InferError(
                f"logits and labels must have the ranks 3 and 2, got {logits} and {label}"
            )
        lengths, counts = _as_vector(logits_length), _as_vector(labels_length)
        # The states are blank, label, blank, ..., blank.
        shape = logits.shape[1], 2 * label.shape[1] + 1
        sequence, state = iota(shape, 0), iota(shape, 1)
        labelled = prim.gather(
            pad_axis(_within(label, counts, blank), 1, 0, 1), [sequence, state // 2], 0
        )
        classes = ops.where(state % 2 == 1, labelled, blank)
        emitted = prim.gather(ops.log_softmax(logits, -1), [sequence, classes], 1)
        skips = classes != _delayed(classes, 2, blank)

        def step(so_far: Tensor, row: Tensor, time: Tensor) -> list[Tensor]:
            skipped = ops.where(skips, _delayed(so_far, 2), _IMPOSSIBLE)
            reach = _log_of_sum(so_far, _delayed(so_far, 1), skipped)
            return [ops.where(time < lengths.unsqueeze(1), reach + row, so_far)]

        start = (state != 0).astype(logits.dtype) * _IMPOSSIBLE
        (last,) = scan(step, [start], [emitted, iota(logits.shape[:1])])
        ends = [iota(shape[:1]), counts * 2]
        loss = -prim.gather(_log_of_sum(last, _delayed(last, 1)), ends, 0)
        loss = ops.where(loss > -_IMPOSSIBLE / 2, 0, loss)
        if norm_by_times:
            loss = _with_gradient_times(loss, 1 / ops.maximum(lengths, 1).astype(loss.dtype))
        return loss.unsqueeze(1)


def _transducer(logs: Array, label: Array, blank: int) -> float:
    reach = np.full((len(logs), len(label) + 1), -np.inf)
    for time, done in np.ndindex(reach.shape):
        waited = reach[time - 1, done] + logs[time - 1, done, blank] if time else -np.inf
        emitted = reach[time, done - 1] + logs[time, done - 1, label[done - 1]] if done else -np.inf
        reach[time, done] = np.logaddexp(waited, emitted) if time or done else 0
    return -float(reach[-1, -1] + logs[-1, len(label), blank])


@rules("warprnnt")
class Transducer:
    """The RNN-T loss of log probabilities [sequence, step, labels + 1, class].

    The gradients of the labels' probabilities are multiplied by 1 + `fastemit_lambda`.
    """

    samples = [
        case(
            f32[2, 3, 3, 4].between(-3, 0),
            i32[2, 2].between(1, 4),
            np.array([3, 2], np.int32),
            np.array([1, 2], np.int32),
        )
    ]

    def reference(
        input: Array,
        label: Array,
        input_lengths: Array,
        label_lengths: Array,
        *,
        blank: int,
        fastemit_lambda: float,
    ) -> Any:
        sequences = zip(input, label, input_lengths, label_lengths, strict=True)
        return np.array(
            [_transducer(x[:steps], y[:count], blank) for x, y, steps, count in sequences]
        )

    @halves_in_float32
    def decompose(
        input: Tensor,
        label: Tensor,
        input_lengths: Tensor,
        label_lengths: Tensor,
        *,
        blank: int,
        fastemit_lambda: float,
    ) -> Tensor:
        if (input.rank, label.rank) != (4, 2):
            raise InferError(
                f"input and labels must have the ranks 4 and 2, got {input} and {label}"
            )
        lengths, counts = _as_vector(input_lengths), _as_vector(label_lengths)
        logs = input.moveaxis(1, 0)
        classes = pad_axis(_within(label, counts, blank), 1, 0, 1, blank)
        sequence, done = iota(logs.shape[1:3], 0), iota(logs.shape[1:3], 1)
        emitted = _with_gradient_times(
            prim.gather(logs, [sequence, done, classes], 1), 1 + fastemit_lambda
        )

        def step(arrived: Tensor, waits: Tensor, emits: Tensor) -> list[Tensor]:
            before = ops.cumsum(emits, 1, exclusive=True)
            return [ops.logcumsumexp(arrived - before, 1) + before + waits] * 2

        start = (done != 0).astype(input.dtype) * _IMPOSSIBLE
        _, left = scan(step, [start], [logs.narrow(3, blank, 1).squeeze(3), emitted])
        return -prim.gather(left, [lengths - 1, iota(lengths.shape), counts], 0)
