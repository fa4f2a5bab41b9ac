"""Ops that turn scores or beams into sequences of tags."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.lod import sequences_of, with_lengths
from piragua.ir.types import INT64
from piragua.ops.ragged import Sequences, joined, longest, require_all, take_clamped
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, prim, scan
from piragua.tracing.samples import case, f32, i32, i64
from piragua.tracing.shapes import same_shape, same_size

_LOD = [0, 3, 3, 4, 8]
_BAD_LENGTH = "each length must be from 0 to the number of steps"


def _best_path(emissions: Array, transitions: Array, start: Any, stop: Any) -> tuple[Any, Array]:
    """The score and the tags of one sequence."""
    if not len(emissions):
        return 0, np.zeros(0, INT64)
    scores, came_from = emissions[0] + start, []
    for emission in emissions[1:]:
        moves = scores[:, None] + transitions
        came_from.append(moves.argmax(0))
        scores = moves.max(0) + emission
    path = [(scores + stop).argmax()]
    for choices in reversed(came_from):
        path.append(choices[path[-1]])
    return (scores + stop).max(), np.array(path[::-1])


def _best_paths(
    emissions: Tensor, lengths: Tensor, transitions: Tensor, start: Tensor, stop: Tensor
) -> tuple[Tensor, Tensor]:
    """Scores, [B], and tags, [B, T], for emissions [B, T, tags]. Tags past a length are 0.

    The way back finds each tag again from the stored scores, which is cheaper than an argmax for
    every tag on the way there.
    """
    batch, steps, tags = emissions.shape

    def advance(arriving: Tensor, emission: Tensor) -> list[Tensor]:
        scores = arriving + emission
        return [(scores.unsqueeze(2) + transitions).max(1), scores]

    _, scores = scan(advance, [start.broadcast_to((batch, tags))], [emissions.moveaxis(1, 0)])
    left = lengths - 1 - iota((steps, batch))

    def go_back(next_tag: Tensor, scores: Tensor, left: Tensor) -> list[Tensor]:
        onwards = ops.where((left == 0).unsqueeze(1), stop, arrivals.take(next_tag))
        tag = ops.where(left < 0, 0, ops.argmax(scores + onwards, axis=1))
        return [tag, tag]

    arrivals = transitions.T
    _, path = scan(go_back, [full((batch,), 0, INT64)], [scores, left], reverse=True)
    return ops.where(left == 0, (scores + stop).max(2), 0).sum(0), path.T


def _checked_lengths(lengths: Tensor, padded: Tensor) -> Tensor:
    same_size(lengths.size, padded.shape[0], "the numbers of lengths and of sequences")
    lengths = lengths.reshape(padded.shape[:1]).astype(INT64)
    require_all((lengths >= 0) & (lengths <= padded.shape[1]), _BAD_LENGTH)
    return lengths


def _unpadded(padded: Array, lengths: Array) -> list[Array]:
    if ((lengths < 0) | (lengths > padded.shape[1])).any():
        raise InferError(_BAD_LENGTH)
    return [row[:length] for row, length in zip(padded, lengths.flat, strict=True)]


def _padded(rows: list[Array], steps: int, fill: int = 0) -> Array:
    return np.reshape([[*row, *[fill] * (steps - len(row))] for row in rows], (len(rows), steps))


@rules("viterbi_decode")
class ViterbiDecode:
    """The best score and tags for each sequence of [B, T, tags], as far as the longest goes.

    With `include_bos_eos_tag`, the last row of the transitions starts a path, and the row before
    it ends one.
    """

    samples = [
        case(f32[4, 6, 5], f32[5, 5], np.array([5, 1, 3, 2]), include_bos_eos_tag=tagged)
        for tagged in (True, False)
    ]

    def reference(
        potentials: Array, transitions: Array, lengths: Array, *, include_bos_eos_tag: bool
    ) -> tuple[Any, Array]:
        ends = transitions[[-1, -2]] if include_bos_eos_tag else (0, 0)
        best = [_best_path(part, transitions, *ends) for part in _unpadded(potentials, lengths)]
        paths = [path for _, path in best]
        return [score for score, _ in best], _padded(paths, lengths.max(initial=0))

    def decompose(
        potentials: Tensor, transitions: Tensor, lengths: Tensor, *, include_bos_eos_tag: bool
    ) -> tuple[Tensor, Tensor]:
        if potentials.rank != 3:
            raise InferError(f"potentials must be [B, T, tags], got {potentials.type}")
        same_shape(transitions.shape, potentials.shape[2:] * 2, "the transitions and the tags")
        lengths = _checked_lengths(lengths, potentials)
        start = stop = full(potentials.shape[2:], 0, potentials.dtype)
        if include_bos_eos_tag:
            start, stop = transitions[-1], transitions[-2]
        scores, path = _best_paths(potentials, lengths, transitions, start, stop)
        return scores, path.narrow(1, 0, longest(lengths))


@rules("crf_decoding")
class CrfDecoding:
    """The best tags for [N, tags] with LoD, or for [B, T, tags] with `length`.

    The first two rows of `transition` start and end a path. With `label`, the result is 1 where
    the best tag is the label, and else 0.
    """

    samples = [
        case(f32[8, 4].with_lod(_LOD), f32[6, 4], None, None),
        case(f32[8, 2].with_lod(_LOD), f32[4, 2], i64[8, 1].between(0, 2).with_lod(_LOD), None),
        case(f32[3, 5, 2], f32[4, 2], i64[3, 5].between(0, 2), np.array([5, 0, 2])),
    ]

    def reference(
        emission: Array, transition: Array, label: Array | None, length: Array | None
    ) -> Array:
        parts = sequences_of(emission) if length is None else _unpadded(emission, length)
        paths = [_best_path(part, transition[2:], *transition[:2])[1] for part in parts]
        if length is None:
            out, live = joined(paths, np.zeros(0, INT64))[:, None], np.array(True)
        else:
            out = _padded(paths, emission.shape[1])
            live = np.arange(out.shape[1]) < length.reshape(-1, 1)
        return out if label is None else (out == label.reshape(out.shape)) & live

    def decompose(
        emission: Tensor, transition: Tensor, label: Tensor | None, length: Tensor | None
    ) -> Tensor:
        if emission.rank != (2 if length is None else 3):
            wanted = "[N, tags] with LoD, or [B, T, tags] with a length"
            raise InferError(f"the emission must be {wanted}, got {emission.type}")
        tags = emission.shape[-1]
        same_shape(transition.shape, (tags + 2, tags), "the transition and [tags + 2, tags]")
        chain = transition.narrow(0, 2, tags), transition[0], transition[1]
        live: Tensor | bool = True
        if length is None:
            sequences = Sequences.of(emission)
            _, path = _best_paths(sequences.padded(emission, 0), sequences.lengths, *chain)
            path = sequences.packed(path).unsqueeze(1)
        else:
            length = _checked_lengths(length, emission)
            _, path = _best_paths(emission, length, *chain)
            live = iota(path.shape, 1) < length.unsqueeze(1)
        return path if label is None else ((path == label.reshape(path.shape)) & live).astype(INT64)


@rules("gather_tree")
class GatherTree:
    """Whole beams from the ids and parent beams of each step, both [T, B, beams]."""

    samples = [case(i32[4, 2, 3].between(0, 50), i32[4, 2, 3].between(0, 3))]

    def reference(ids: Array, parents: Array) -> Array:
        out = np.empty_like(ids)
        for batch, last in np.ndindex(ids.shape[1:]):
            beam = last
            for step in reversed(range(len(ids))):
                if beam < 0:
                    raise IndexError(f"the parent {beam}")
                out[step, batch, last], beam = ids[step, batch, beam], parents[step, batch, beam]
        return out

    def decompose(ids: Tensor, parents: Tensor) -> Tensor:
        if ids.rank != 3:
            raise InferError(f"ids must be [T, B, beams], got {ids.type}")
        shape = same_shape(ids.shape, parents.shape, "the shapes of ids and parents")[1:]

        def step(beams: Tensor, *rows: Tensor) -> list[Tensor]:
            return [prim.gather(row, [iota(shape), beams], 0) for row in rows]

        return scan(step, [iota(shape, 1)], [parents.astype(INT64), ids], reverse=True)[1]


@rules("ctc_align")
class CtcAlign:
    """Drops repeats, then blanks, from ids that are [N, 1] with LoD, or [B, T] with lengths."""

    samples = [
        case(i32[8, 1].between(0, 3).with_lod(_LOD), None),
        case(i64[3, 7].between(0, 3), np.array([[7], [0], [4]]), blank=1, padding_value=-1),
        case(i32[2, 5].between(0, 3), np.array([[5], [4]], np.int32), merge_repeated=False),
    ]

    def reference(
        input: Array, length: Array | None, *, blank: int, merge_repeated: bool, padding_value: int
    ) -> Any:
        def aligned(ids: Array) -> Any:
            repeats = np.diff(ids, prepend=blank) == 0
            return ids[(ids != blank) & ~(repeats & merge_repeated)]

        if length is None:
            parts = [aligned(part.ravel())[:, None] for part in sequences_of(input)]
            return with_lengths(joined(parts, input), [map(len, parts)])
        parts = list(map(aligned, _unpadded(input, length)))
        lengths = np.reshape(list(map(len, parts)), (-1, 1))
        return _padded(parts, input.shape[1], padding_value), lengths

    def decompose(
        input: Tensor,
        length: Tensor | None,
        *,
        blank: int,
        merge_repeated: bool,
        padding_value: int,
    ) -> Any:
        if input.rank != 2:
            raise InferError(f"the input must be [N, 1] or [B, T], got {input.type}")
        if length is None:
            source = Sequences.of(input)
            ids = input.reshape((source.rows,))
        else:
            source = Sequences.counted(_checked_lengths(length, input))
            ids = source.packed(input)
        stays = ids != blank
        if merge_repeated:
            stays &= (source.steps == 0) | (ids != take_clamped(ids, prim.iota(source.rows) - 1))
        out, rows = source.selected(stays)
        if length is None:
            return out.tagged(input.take(rows))
        padded = out.padded(ids.take(rows), padding_value, input.shape[1])
        return padded, out.lengths.unsqueeze(1).astype(input.dtype)
