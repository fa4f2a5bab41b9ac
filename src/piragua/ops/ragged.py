"""Sequences of different lengths, in tensor operations: what the ops over LoD are written in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim
from piragua.ir.dims import maximum
from piragua.ir.lod import lengths_of
from piragua.ir.types import INT64
from piragua.ops.primitives.reductions import MONOIDS
from piragua.tracing import Tensor, full, iota, ops, prim, require, stack

_BAD_COUNTS = "must be counts that add up to the number of rows"


@dataclass(frozen=True)
class Sequences:
    """A cut of `rows` rows into consecutive sequences.

    *Packed* tensors are [rows, ...], and *padded* ones [sequence, step, ...].
    """

    lengths: Tensor
    rows: Dim

    @staticmethod
    def of(x: Tensor) -> Sequences:
        """Those of the last LoD level."""
        return Sequences(prim.lengths(x), x.shape[0])

    @staticmethod
    def counted(lengths: Tensor) -> Sequences:
        """As many rows as the lengths, which come from data, add up to."""
        lengths = lengths.astype(INT64).reshape((lengths.size,))
        rows, shortest = stack([lengths.sum(), ops.minimum(lengths.min(), 0)]).to_dims()
        require(shortest >= 0, "the length of a sequence must not be negative")
        return Sequences(lengths, maximum(rows, 0))

    @staticmethod
    def given(x: Tensor, lengths: Tensor | None, name: str) -> Sequences:
        """Those that an optional input of counts describes, or else the LoD of x."""
        if lengths is None:
            return Sequences.of(x)
        lengths = lengths.astype(INT64).reshape((lengths.size,))
        fits = (lengths >= 0).min() & (lengths.sum() == x.shape[0])
        require_all(fits, f"{name} {_BAD_COUNTS}")
        return Sequences(lengths, x.shape[0])

    @property
    def count(self) -> Dim:
        return self.lengths.shape[0]

    @cached_property
    def starts(self) -> Tensor:
        return prim.cumsum(self.lengths, 0) - self.lengths

    @cached_property
    def owners(self) -> Tensor:
        """Per row, the number of its sequence."""
        none, ones = full((self.rows + 1,), 0, INT64), full((self.count,), 1, INT64)
        ending = prim.scatter(none, ones, [self.starts + self.lengths], 0, accumulate=True)
        return prim.cumsum(ending, 0).narrow(0, 0, self.rows)

    @cached_property
    def steps(self) -> Tensor:
        """Per row, its position in its sequence."""
        return prim.iota(self.rows) - self.starts.take(self.owners)

    @cached_property
    def steps_left(self) -> Tensor:
        """Per row, how many follow it in its sequence."""
        return self.lengths.take(self.owners) - 1 - self.steps

    @cached_property
    def longest(self) -> Dim:
        return longest(self.lengths)

    def padded(self, x: Tensor, fill: Tensor | float, steps: Dim | None = None) -> Tensor:
        step = iota((self.count, self.longest if steps is None else steps), 1)
        rows = take_clamped(x, self.starts.unsqueeze(1) + step)
        return ops.where(leading(step < self.lengths.unsqueeze(1), rows), rows, fill)

    def packed(self, padded: Tensor) -> Tensor:
        return prim.gather(padded, [self.owners, self.steps], 0)

    def read(self, x: Tensor, starts: Tensor) -> Tensor:
        """Packed rows of x: each sequence reads consecutive ones from its own start."""
        return x.take(starts.take(self.owners) + self.steps)

    def tagged(self, x: Tensor) -> Tensor:
        """x with these sequences as its LoD."""
        return prim.with_lengths(x, [self.lengths])

    def selected(self, mask: Tensor) -> tuple[Sequences, Tensor]:
        """The sequences with only the rows where the mask holds, and the numbers of those rows."""
        rows = rows_where(mask)
        return Sequences(self.sums(mask.astype(INT64)), rows.shape[0]), rows

    def maxima(self, x: Tensor) -> Tensor:
        """That of an empty sequence is the lowest number."""
        return self.padded(x, MONOIDS["max"].identity(x.dtype)).max(1)

    def sums(self, x: Tensor) -> Tensor:
        zeros = full((self.count, *x.shape[1:]), 0, x.dtype)
        return prim.scatter(zeros, x, [self.owners], 0, accumulate=True)


def longest(lengths: Tensor) -> Dim:
    return maximum(ops.maximum(lengths.max(), 0).to_dims()[0], 0)


def rows_where(mask: Tensor) -> Tensor:
    """The positions at which a vector is true."""
    ones, size = mask.astype(INT64), mask.shape[0]
    places = ops.where(mask, prim.cumsum(ones, 0) - 1, size)
    rows = prim.scatter(full((size + 1,), 0, INT64), prim.iota(size), [places], 0)
    return rows.narrow(0, 0, maximum(ones.sum().to_dims()[0], 0))


def require_all(condition: Tensor, message: str) -> None:
    """A demand on data, which is checked when the data is there."""
    require(condition.min().astype(INT64).to_dims()[0] > 0, message)


def given_lengths(x: Array, lengths: Array | None, name: str) -> Array:
    """For references: the lengths of `Sequences.given`."""
    if lengths is None:
        return lengths_of(x)[-1]
    if lengths.sum() != len(x) or (lengths < 0).any():
        raise InferError(f"{name} {_BAD_COUNTS}")
    return np.ravel(lengths)


def joined(parts: Sequence[Array], like: Array) -> Array:
    """For references: `np.concatenate`, also of no parts."""
    return np.concatenate([np.asarray(like)[:0], *parts])


def leading(x: Tensor, like: Tensor) -> Tensor:
    """x, shaped to broadcast against the first axes of `like` and not its last."""
    return x.reshape((*x.shape, *(1,) * (like.rank - x.rank)))


def take_clamped(x: Tensor, rows: Tensor) -> Tensor:
    """Rows that may lie outside x, even an empty x, because the caller masks those."""
    none = (0,) * x.rank
    guarded = prim.pad(x, none, (1, *none[1:]))
    return guarded.take(ops.minimum(ops.maximum(rows, 0), x.shape[0]))
