"""Ops that compute within each sequence of a LoD tensor."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType
from piragua.ir.lod import lengths_of, lod_of, sequences_of, with_lengths, with_lod
from piragua.ir.types import INT64
from piragua.ops.ragged import Sequences, joined, leading, longest, take_clamped
from piragua.schema import rules
from piragua.tracing import Tensor, assume, iota, ops, prim
from piragua.tracing.samples import case, f32, i32, i64
from piragua.tracing.shapes import same_shape, same_size

_LOD = [0, 3, 3, 4, 8]
_POOLS = {
    "AVERAGE": lambda x: x.mean(0),
    "SUM": lambda x: x.sum(0),
    "SQRT": lambda x: x.sum(0) / math.sqrt(len(x)),
    "MAX": lambda x: x.max(0),
    "FIRST": lambda x: x[0],
    "LAST": lambda x: x[-1],
}


@rules("sequence_pool")
class SequencePool:
    """One row per sequence of the last level; an empty sequence gives `pad_value`."""

    samples = [
        *(case(f32[8, 3].with_lod(_LOD), pooltype=kind, pad_value=0.5) for kind in _POOLS),
        case(f32[8, 2, 2].with_lod([0, 1, 4], _LOD), pooltype="MAX"),
    ]

    def reference(x: Array, *, is_test: bool, pooltype: str, pad_value: float) -> Array:
        out = np.full((len(lod_of(x)[-1]) - 1, *x.shape[1:]), pad_value, x.dtype)
        for number, sequence in enumerate(sequences_of(x)):
            if len(sequence):
                out[number] = _POOLS[pooltype](sequence)
        return with_lod(out, lod_of(x)[:-1])

    def decompose(x: Tensor, *, is_test: bool, pooltype: str, pad_value: float) -> Tensor:
        sequences = Sequences.of(x)
        lengths = leading(sequences.lengths, x)
        match pooltype:
            case "SUM":
                pooled = sequences.sums(x)
            case "AVERAGE" | "SQRT":
                count = ops.maximum(lengths, 1).astype(x.dtype)
                pooled = sequences.sums(x) / (ops.sqrt(count) if pooltype == "SQRT" else count)
            case "MAX":
                pooled = sequences.maxima(x)
            case "FIRST":
                pooled = take_clamped(x, sequences.starts)
            case "LAST":
                pooled = take_clamped(x, sequences.starts + sequences.lengths - 1)
            case _:
                raise InferError(f"pooltype must be one of {', '.join(_POOLS)}, got {pooltype!r}")
        return prim.share_lod(ops.where(lengths > 0, pooled, pad_value), x, len(x.type.lod) - 1)


@rules("sequence_softmax")
class SequenceSoftmax:
    """The softmax over each sequence of x, which has one number per row."""

    samples = [case(f32[8, 1].with_lod(_LOD)), case(f32[8].between(70, 80).with_lod(_LOD))]

    def reference(x: Array) -> Array:
        powers = [np.exp(part - part.max(initial=-np.inf)) for part in sequences_of(x)]
        return joined([part / part.sum() for part in powers], x)

    def decompose(x: Tensor) -> Tensor:
        sequences = Sequences.of(x)
        same_size(x.size, sequences.rows, "the numbers of elements and of rows")
        powers = ops.exp(x - prim.stop_gradient(sequences.maxima(x)).take(sequences.owners))
        return powers / sequences.sums(powers).take(sequences.owners)


@rules("sequence_conv")
class SequenceConv:
    """Rows t + context_start onwards, side by side, times the filter, [context_length * D, M].

    Outside its sequence a row is zero, or with `padding_trainable` a row of `padding_data`.
    """

    samples = [
        case(f32[8, 2].with_lod(_LOD), None, f32[6, 5], context_length=3, context_start=-1),
        case(f32[8, 2].with_lod(_LOD), None, f32[4, 3], context_length=2, context_start=1),
        case(
            *(f32[8, 2].with_lod(_LOD), f32[3, 2], f32[8, 3]),
            context_length=4,
            context_start=-2,
            padding_trainable=True,
        ),
    ]

    def reference(x: Array, padding_data: Any, filter: Array, **attrs: Any) -> Any:
        start, length = attrs["context_start"], attrs["context_length"]
        above, below = max(-start, 0), max(start + length - 1, 0)
        if not attrs["padding_trainable"]:
            padding_data = np.zeros((above + below, x.shape[1]))
        windows = [
            np.concatenate([padding_data[:above], part, padding_data[above:]])[above + start + t :]
            for part in sequences_of(x)
            for t in range(len(part))
        ]
        return np.reshape([window[:length] for window in windows], (len(x), len(filter))) @ filter

    def decompose(
        x: Tensor,
        padding_data: Tensor | None,
        filter: Tensor,
        *,
        context_length: int,
        padding_trainable: bool,
        context_start: int,
        context_stride: int,
    ) -> Tensor:
        if context_stride != 1:
            raise InferError(f"context_stride must be 1, got {context_stride}")
        if (x.rank, filter.rank) != (2, 2):
            raise InferError(f"x and the filter must be 2-D, got {x.type} and {filter.type}")
        same_size(filter.shape[0], context_length * x.shape[1], "the filter's rows and the context")
        sequences, shape = Sequences.of(x), (x.shape[0], context_length)
        shift = iota(shape, 1) + context_start
        step = sequences.steps.unsqueeze(1) + shift
        beyond = shift - sequences.steps_left.unsqueeze(1) - 1
        outside: Tensor | int = 0
        if padding_trainable:
            if padding_data is None:
                raise InferError("padding_trainable needs padding_data")
            above, below = max(-context_start, 0), max(context_start + context_length - 1, 0)
            same_shape(padding_data.shape, (above + below, x.shape[1]), "padding_data and its need")
            outside = take_clamped(padding_data, ops.where(step < 0, step, beyond) + above)
        inside = ((step >= 0) & (beyond < 0)).unsqueeze(2)
        context = ops.where(inside, take_clamped(x, iota(shape) + shift), outside)
        return prim.matmul(context.reshape((x.shape[0], filter.shape[0])), filter)


@rules("sequence_expand")
class SequenceExpand:
    """Sequence (or row) i of x, as often as entry i of y's level `ref_level` is long."""

    samples = [
        case(f32[4, 2], f32[8, 1].with_lod(_LOD)),
        case(f32[5, 2].with_lod([0, 2, 5]), f32[8, 1].with_lod([0, 1, 4], _LOD), ref_level=0),
    ]

    def reference(x: Array, y: Array, *, ref_level: int) -> Array:
        times = lengths_of(y)[ref_level]
        if not lod_of(x):
            return np.repeat(x, times, 0)
        parts = [part for part, n in zip(sequences_of(x), times, strict=True) for _ in range(n)]
        return with_lengths(joined(parts, x), [map(len, parts)])

    def decompose(x: Tensor, y: Tensor, *, ref_level: int) -> Tensor:
        if len(x.type.lod) > 1:
            raise InferError(f"x may have one LoD level at most, got {x.type}")
        times = prim.lengths(y, ref_level)
        copies = Sequences(times, (*y.type.lod[1:], y.shape[0])[ref_level])
        same_size((*x.type.lod, *x.shape)[0], copies.count, "the numbers of sequences in x and y")
        if not x.type.lod:
            return x.take(copies.owners)
        source = Sequences.of(x)
        out = Sequences.counted(source.lengths.take(copies.owners))
        return out.tagged(out.read(x, source.starts.take(copies.owners)))


@rules("sequence_expand_as")
class SequenceExpandAs:
    """Row i of x, once for each row of y's sequence i."""

    samples = [case(f32[4, 2], f32[8, 1].with_lod(_LOD))]

    def reference(x: Array, y: Array) -> Array:
        return with_lod(np.repeat(x, lengths_of(y)[-1], 0), lod_of(y))

    def decompose(x: Tensor, y: Tensor) -> Tensor:
        sequences = Sequences.of(y)
        same_shape(x.shape[:1], (sequences.count,), "the rows of x and the sequences of y")
        return prim.share_lod(x.take(sequences.owners), y, len(y.type.lod))


@rules("sequence_reverse")
class SequenceReverse:
    """Each sequence backwards."""

    samples = [case(f32[8, 2].with_lod(_LOD))]

    def reference(x: Array) -> Array:
        return joined([part[::-1] for part in sequences_of(x)], x)

    def decompose(x: Tensor) -> Tensor:
        sequences = Sequences.of(x)
        return x.take(sequences.starts.take(sequences.owners) + sequences.steps_left)


@rules("sequence_enumerate")
class SequenceEnumerate:
    """For each id of [N, 1], the `win_size` ids from there on in its sequence."""

    samples = [case(i64[8, 1].between(0, 50).with_lod(_LOD), win_size=3, pad_value=-1)]

    def reference(x: Array, *, win_size: int, pad_value: int) -> Array:
        filled = [[*part.ravel(), *[pad_value] * win_size] for part in sequences_of(x)]
        windows = [ids[t : t + win_size] for ids in filled for t in range(len(ids) - win_size)]
        return np.reshape(windows, (len(x), win_size))

    def decompose(x: Tensor, *, win_size: int, pad_value: int) -> Tensor:
        sequences = Sequences.of(x)
        shift = iota((sequences.rows, win_size), 1)
        ids = take_clamped(x.reshape((sequences.rows,)), iota(shift.shape) + shift)
        return ops.where(shift <= sequences.steps_left.unsqueeze(1), ids, pad_value)


@rules("sequence_mask")
class SequenceMask:
    """out[..., t] = t < x[...], for `max_len` steps, or if that is negative for the largest x."""

    samples = [
        case(i64[2, 3].between(0, 6), max_len=4, out_dtype="float32"),
        case(i32[5].between(0, 6), max_len=-1, out_dtype="bool"),
    ]

    def reference(x: Array, *, max_len: int, out_dtype: DType) -> Array:
        return np.arange(int(x.max(initial=0)) if max_len < 0 else max_len) < x[..., None]

    def decompose(x: Tensor, *, max_len: Dim, out_dtype: DType) -> Tensor:
        steps = max_len if assume(max_len >= 0) else longest(x.astype(INT64))
        return (prim.iota(steps).astype(x.dtype) < x.unsqueeze(-1)).astype(out_dtype)
