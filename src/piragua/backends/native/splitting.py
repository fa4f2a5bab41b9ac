"""Splits sums over many rows into sums per slab of rows, and a small sum of those.

Threads can share the slabs, and each is summed in the launch that computes it. That is how a
training step's weight gradients join its bands. The order of summation stays fixed.
"""

from __future__ import annotations

from piragua.ir import Dim, Operation
from piragua.ir.dims import product
from piragua.ir.rewrite import Capture, P, Pattern
from piragua.passes.canonicalize import canonicalize
from piragua.passes.rules import RuleSet, rebuilt
from piragua.passes.typical import typical
from piragua.tracing import Tensor, prim

split_sums = RuleSet(canonicalize)

_MIN_ROWS, _MIN_ELEMENTS, _MAX_KEPT = 1024, 4096, 8
_SLAB_ROWS = range(80, 15, -1)
_MAX_PARTIAL = 80 * 80


def _slab(rows: Dim) -> int:
    if not isinstance(rows, int) or rows < _MIN_ROWS:
        return 0
    return next((size for size in _SLAB_ROWS if rows % size == 0), 0)


def _slab_sum(slabs: Capture) -> Pattern:
    return P.prim.reshape(P.prim.reduce(slabs, kind="sum", axes=(0,)).once()).once()


@split_sums.rule(P.prim.reduce(P.x, axes=P.axes))
def reduce_in_two_stages(op: Operation, x: Tensor, axes: tuple[int, ...]) -> Tensor | None:
    reduced = [axis for axis in sorted(axes) if x.shape[axis] != 1]
    if not reduced or typical(x.size) < _MIN_ELEMENTS:
        return None
    first = reduced[0]
    if typical(product(x.shape[:first])) > _MAX_KEPT:
        return None
    if first == 0 and (size := _slab(x.shape[0])):
        slabs = x.reshape((-1, size, *x.shape[1:]))
        partial = rebuilt(op, slabs, axes=tuple(axis + 1 for axis in reduced))
        return rebuilt(op, partial, axes=(0,)).squeeze(0)
    if len(reduced) > 1:
        return rebuilt(op, rebuilt(op, x, axes=tuple(reduced[1:])), axes=(first,))
    return None


@split_sums.rule(P.add(_slab_sum(P.a), _slab_sum(P.b)))
def add_within_slabs(op: Operation, a: Tensor, b: Tensor) -> Tensor | None:
    """Then a gradient has one set of partial sums, however many terms it has."""
    is_alike = a.shape == b.shape and op.inputs[0].shape == op.inputs[1].shape
    return (a + b).sum(0).reshape(op.result.shape) if is_alike else None


@split_sums.rule(P.prim.matmul(P.transpose(P.x, perm=(1, 0)), P.y))
def multiply_by_slabs(op: Operation, x: Tensor, y: Tensor) -> Tensor | None:
    """A wide product has rows enough to share, and would make too many partial sums."""
    if not (size := _slab(x.shape[0])) or typical(op.result.type.size) > _MAX_PARTIAL:
        return None
    left, right = (side.reshape((-1, size, side.shape[1])) for side in (x, y))
    return prim.matmul(left.moveaxis(1, 2), right).sum(0)
