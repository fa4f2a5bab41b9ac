"""Ops that make, drop or move the bounds of sequences."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.dims import equal, floor_div, total
from piragua.ir.lod import lengths_of, lod_of, sequences_of, with_lengths, with_lod
from piragua.ir.types import INT64, is_integer
from piragua.ops.ragged import Sequences, joined, require_all
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, concat, from_dims, full, prim, require, stack
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import same_shape, same_size

_LOD = [0, 3, 3, 4, 8]


def _tagged(parts: list[Array], like: Array) -> Array:
    return with_lengths(joined(parts, like), [map(len, parts)])


@rules("lod_reset")
class LodReset:
    """x with new LoD: that of y, or else the offsets in y, or else those in `target_lod`.

    With `append`, the offsets become a further level, which cuts x's rows one by one.
    """

    samples = [
        case(f32[8, 2].with_lod(_LOD), None, target_lod=(0, 5, 8)),
        case(f32[8, 2], np.array(_LOD, np.int32)),
        case(f32[8, 2], f32[8, 1].with_lod([0, 1, 4], _LOD)),
        case(f32[3, 2].with_lod([0, 1, 3]), None, target_lod=(0, 1, 1, 3), append=True),
    ]

    def reference(x: Array, y: Array | None, *, target_lod: Any, append: bool) -> Array:
        if lod_of(y):
            return with_lod(x, lod_of(y))
        offsets = list(target_lod) if y is None else y.ravel().tolist()
        return with_lod(x, [*(lod_of(x) if append else []), offsets])

    def decompose(x: Tensor, y: Tensor | None, *, target_lod: Any, append: bool) -> Tensor:
        if x.rank == 0:
            raise InferError(f"x must have rows, got {x.type}")
        if y is not None and y.type.lod:
            return prim.share_lod(x, y, len(y.type.lod))
        offsets = as_tensor(np.array(target_lod, INT64)) if y is None else y.reshape((y.size,))
        if not is_integer(offsets.dtype):
            raise InferError(f"y must have LoD or hold integer offsets, got {offsets.type}")
        require(offsets.size >= 2, "there must be at least two offsets")
        offsets, count = offsets.astype(INT64), offsets.size - 1
        lengths = offsets.narrow(0, 1, count) - offsets.narrow(0, 0, count)
        ends = [offsets[0] == 0, offsets[count] == x.shape[0]]
        require_all(concat([stack(ends), lengths >= 0]), "the offsets must rise from 0 to x's rows")
        kept = [prim.lengths(x, level) for level in range(len(x.type.lod) if append else 0)]
        if kept:
            same_size(count, x.shape[0], "the numbers of appended sequences and of rows")
        return prim.with_lengths(x, [*kept, lengths])

    def recover(x: Tensor, **_: Any) -> dict[str, Any]:
        return {"y": from_dims([0, x.shape[0]]), "append": False}


@rules("sequence_pad")
class SequencePad:
    """The sequences as [B, padded_length, ...], and their lengths; -1 means the longest."""

    samples = [
        case(f32[8, 2].with_lod(_LOD), f32[1]),
        case(f32[8, 2].with_lod(_LOD), f32[2], padded_length=6),
    ]

    def reference(x: Array, pad_value: Array, *, padded_length: int) -> tuple[Array, Array]:
        lengths = lengths_of(x)[-1]
        steps = lengths.max(initial=0) if padded_length == -1 else padded_length
        if (lengths > steps).any():
            raise InferError(f"a sequence is longer than padded_length, {steps}")
        out = np.empty((len(lengths), steps, *x.shape[1:]), x.dtype)
        out[...] = pad_value.item() if pad_value.size == 1 else pad_value
        out[np.arange(steps) < lengths[:, None]] = x
        return out, lengths

    def decompose(x: Tensor, pad_value: Tensor, *, padded_length: int) -> tuple[Tensor, Tensor]:
        sequences = Sequences.of(x)
        fill = pad_value.reshape(() if pad_value.size == 1 else x.shape[1:])
        if padded_length == -1:
            return sequences.padded(x, fill), sequences.lengths
        message = f"a sequence is longer than padded_length, {padded_length}"
        require_all(sequences.lengths <= padded_length, message)
        return sequences.padded(x, fill, padded_length), sequences.lengths


@rules("sequence_unpad")
class SequenceUnpad:
    """The first `length` steps of each row of [B, T, ...], as sequences."""

    samples = [case(f32[3, 4, 2], i64[3].between(0, 5)), case(f32[2, 4], i64[2].between(1, 5))]

    def reference(x: Array, length: Array) -> Array:
        if ((length < 0) | (length > x.shape[1])).any():
            raise InferError(f"each length must be from 0 to the {x.shape[1]} steps of x")
        rows = x[np.arange(x.shape[1]) < length.reshape(-1, 1)]
        return with_lengths(rows[:, None] if x.ndim == 2 else rows, [length.ravel()])

    def decompose(x: Tensor, length: Tensor) -> Tensor:
        if x.rank < 2:
            raise InferError(f"x must be [B, T, ...], got {x.type}")
        same_size(length.size, x.shape[0], "the numbers of lengths and of rows")
        sequences = Sequences.counted(length)
        return sequences.tagged(sequences.packed(x.unsqueeze(2) if x.rank == 2 else x))


@rules("sequence_concat")
class SequenceConcat:
    """Sequence i of the result is sequence i of each input, one after the other."""

    samples = [case([f32[8, 2].with_lod(_LOD), f32[3, 2].with_lod([0, 0, 1, 3, 3])])]

    def reference(x: tuple[Array, ...]) -> Array:
        return _tagged(list(map(np.concatenate, zip(*map(sequences_of, x), strict=True))), x[0])

    def decompose(x: tuple[Tensor, ...]) -> Tensor:
        parts, rows = list(map(Sequences.of, x)), concat(x)
        for part in parts:
            same_size(part.count, parts[0].count, "the numbers of sequences")
        starts = [part.starts + total(p.rows for p in parts[:n]) for n, part in enumerate(parts)]
        lengths = stack([part.lengths for part in parts], 1)
        pieces = Sequences(lengths.reshape((lengths.size,)), rows.shape[0])
        out = pieces.read(rows, stack(starts, 1).reshape((lengths.size,)))
        return prim.with_lengths(out, [lengths.sum(1)])


@rules("sequence_reshape")
class SequenceReshape:
    """Each sequence of [N, D], in rows of `new_dim`."""

    samples = [case(f32[8, 4].with_lod(_LOD), new_dim=2)]

    def reference(x: Array, *, new_dim: int) -> Array:
        if any(part.size % new_dim for part in sequences_of(x)):
            raise InferError(f"a sequence does not fill rows of {new_dim}")
        return with_lengths(x.reshape(-1, new_dim), [lengths_of(x)[-1] * x.shape[1] // new_dim])

    def decompose(x: Tensor, *, new_dim: int) -> Tensor:
        if x.rank != 2 or new_dim < 1:
            raise InferError(f"x must be 2-D and new_dim positive, got {x.type} and {new_dim}")
        sizes, message = prim.lengths(x) * x.shape[1], f"a sequence does not fill rows of {new_dim}"
        require(equal(x.size % new_dim, 0), message)
        require_all(sizes % new_dim == 0, message)
        rows = x.reshape((floor_div(x.size, new_dim), new_dim))
        return prim.with_lengths(rows, [sizes // new_dim])


@rules("sequence_slice")
class SequenceSlice:
    """Of each sequence, `length` rows from `offset` on."""

    samples = [case(f32[8, 2].with_lod([0, 3, 8]), i64[2, 1].between(0, 2), np.array([[2], [3]]))]

    def reference(x: Array, offset: Array, length: Array) -> Array:
        cuts = list(zip(sequences_of(x), offset.flat, length.flat, strict=True))
        if not all(0 <= start <= start + size <= len(part) for part, start, size in cuts):
            raise InferError("each slice must lie inside its sequence")
        return _tagged([part[start : start + size] for part, start, size in cuts], x)

    def decompose(x: Tensor, offset: Tensor, length: Tensor) -> Tensor:
        source = Sequences.of(x)
        same_shape((offset.size, length.size), (source.count,) * 2, "the slices and the sequences")
        out, offset = Sequences.counted(length), offset.reshape((source.count,)).astype(INT64)
        inside = (offset >= 0) & (offset + out.lengths <= source.lengths)
        require_all(inside, "each slice must lie inside its sequence")
        return out.tagged(out.read(x, source.starts + offset))


@rules("sequence_erase")
class SequenceErase:
    """The sequences of ids, [N, 1], without the `tokens`."""

    samples = [case(i64[8, 1].between(0, 4).with_lod([0, 1, 4], _LOD), tokens=(0, 2))]

    def reference(x: Array, *, tokens: tuple[int, ...]) -> Array:
        parts = [part[~np.isin(part.ravel(), tokens)] for part in sequences_of(x)]
        return with_lengths(joined(parts, x), [*lengths_of(x)[:-1], map(len, parts)])

    def decompose(x: Tensor, *, tokens: tuple[int, ...]) -> Tensor:
        source = Sequences.of(x)
        stays = (x.reshape((source.rows, 1)) != np.array(tokens, x.dtype)).min(1)
        out, rows = source.selected(stays)
        outer = [prim.lengths(x, level) for level in range(len(x.type.lod) - 1)]
        return prim.with_lengths(x.take(rows), [*outer, out.lengths])


@rules("im2sequence")
class Im2Sequence:
    """Each image's windows as one sequence, a row each. `paddings`: top, left, bottom, right."""

    samples = [case(f32[2, 3, 4, 5], None, kernels=(2, 3), strides=(2, 1), paddings=(1, 0, 1, 2))]

    def reference(
        x: Array, y: None, *, kernels: Any, strides: Any, paddings: Any, **_: Any
    ) -> Array:
        padded = np.pad(x, [(0, 0), (0, 0), paddings[::2], paddings[1::2]])
        windows = np.lib.stride_tricks.sliding_window_view(padded, kernels, (2, 3))
        windows = np.moveaxis(windows[:, :, :: strides[0], :: strides[1]], 1, 3)
        rows = windows.reshape(-1, x.shape[1] * kernels[0] * kernels[1])
        return with_lengths(rows, [[windows.shape[1] * windows.shape[2]] * len(x)])

    def decompose(
        x: Tensor, y: Tensor | None, *, kernels: Any, strides: Any, paddings: Any, **_: Any
    ) -> Tensor:
        if y is not None:
            raise InferError("a size for each image (the input y) is not supported")
        if (x.rank, len(paddings)) != (4, 4):
            raise InferError(f"x must be NCHW with four paddings, got {x.type} and {paddings}")
        padded = prim.pad(x.moveaxis(1, 3), (0, *paddings[:2], 0), (0, *paddings[2:], 0))
        windows = prim.patches(padded, kernels, strides, (1, 1)).moveaxis(5, 3)
        count = windows.shape[1] * windows.shape[2]
        rows = windows.reshape((x.shape[0] * count, x.shape[1] * kernels[0] * kernels[1]))
        return prim.with_lengths(rows, [full(x.shape[:1], count, INT64)])
