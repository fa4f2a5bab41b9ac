"""The lookahead convolution of DeepSpeech2."""

from __future__ import annotations

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.lod import sequences_of
from piragua.ops.ragged import Sequences
from piragua.schema import rules
from piragua.tracing import Tensor, assume, full, prim, require
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import same_size


@rules("row_conv")
class RowConv:
    """out[t] = sum of filter[k] * x[t + k] in each sequence; x is [B, T, D], or [N, D] with LoD."""

    samples = [
        case(f32[2, 7, 19], f32[3, 19]),
        case(f32[2, 2, 3], f32[5, 3]),
        case(f32[2, 0, 3], f32[2, 3]),
        case(f32[9, 4].with_lod([0, 2, 3, 9]), f32[3, 4]),
    ]

    def reference(x: Array, filter: Array) -> Array:
        out = np.zeros(x.shape, x.dtype)
        rows, first = out.reshape(-1, x.shape[-1]), 0
        for sequence in x if x.ndim == 3 else sequences_of(x):
            for t in range(len(sequence)):
                window = sequence[t : t + len(filter)]
                rows[first + t] = (window * filter[: len(window)]).sum(0)
            first += len(sequence)
        return out

    def decompose(x: Tensor, filter: Tensor) -> Tensor:
        if filter.rank != 2:
            raise InferError(f"the filter must be 2-D, [steps, channels], got {filter.type}")
        if x.rank not in (2, 3):
            raise InferError(f"x must be [B, T, D], or [N, D] with LoD, got {x.type}")
        require(filter.shape[0] >= 1, f"the filter must have a step, got {filter.type}")
        same_size(x.shape[-1], filter.shape[1], "the channels of x and the filter")
        if x.rank == 3:
            return _look_ahead(x, filter) if assume(x.shape[1] > 0, "x has a step") else x
        # With enough zeros after each sequence, all of them can be convolved as one.
        # One more row keeps that one from being empty.
        sequences, gap = Sequences.of(x), filter.shape[0] - 1
        places = prim.iota(sequences.rows) + sequences.owners * gap
        zeros = full((sequences.rows + sequences.count * gap + 1, x.shape[1]), 0, x.dtype)
        spaced = prim.scatter(zeros, x, [places], 0, accumulate=True)
        return _look_ahead(spaced.unsqueeze(0), filter).squeeze(0).take(places)


def _look_ahead(x: Tensor, filter: Tensor) -> Tensor:
    """A depthwise convolution that is padded at the end only."""
    steps, channels = filter.shape
    geometry = {"strides": [1], "dilations": [1], "before": [0], "after": [steps - 1]}
    return prim.conv(x, filter.unsqueeze(1), **geometry, groups=channels)
