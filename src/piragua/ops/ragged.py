"""Sequences of different lengths, in tensor operations: what the ops over LoD are written in."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from piragua.ir import Dim, TensorType
from piragua.ir.dims import equal, maximum
from piragua.ir.types import INT64
from piragua.tracing import Tensor, full, iota, ops, prim, require, stack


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
    def cutting(rows: Dim, lengths: Tensor, what: str) -> Sequences:
        """Checks that lengths which come from data fit the rows."""
        counted = Sequences.counted(lengths)
        require(equal(counted.rows, rows), f"{what} must cover all {rows} rows exactly")
        return Sequences(counted.lengths, rows)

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

    def reversed(self, x: Tensor) -> Tensor:
        return x.take(self.starts.take(self.owners) + self.steps_left)

    def sums(self, x: Tensor) -> Tensor:
        zeros = full((self.count, *x.shape[1:]), 0, x.dtype)
        return prim.scatter(zeros, x, [self.owners], 0, accumulate=True)


def longest(lengths: Tensor) -> Dim:
    return maximum(ops.maximum(lengths.max(), 0).to_dims()[0], 0)


def leading(x: Tensor, like: Tensor | TensorType) -> Tensor:
    """x, shaped to broadcast against the first axes of `like` and not its last."""
    return x.reshape((*x.shape, *(1,) * (like.rank - x.rank)))


def take_clamped(x: Tensor, rows: Tensor) -> Tensor:
    """Rows that may lie outside x, even an empty x, because the caller masks those."""
    none = (0,) * x.rank
    guarded = prim.pad(x, none, (1, *none[1:]))
    return guarded.take(ops.minimum(ops.maximum(rows, 0), x.shape[0]))
