"""Moves transposes toward the outputs, where most meet their inverse and vanish.

Paddle's ops are channels first and the primitives channels last, so this is what makes a whole
network run channels last. No rule knows of any particular layout.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from piragua.ir import Operation, Shape
from piragua.ir.rewrite import ANY, P
from piragua.passes.canonicalize import canonicalize
from piragua.passes.rules import RuleSet, is_elementwise, operands_of, produced_by, rebuilt
from piragua.passes.typical import typical
from piragua.tracing import Tensor
from piragua.tracing.shapes import inverse, reshape_groups, with_rank

sink_transposes = RuleSet(canonicalize)

Perm = tuple[int, ...]
_TRANSPOSED = P.transpose(P.x, perm=P.perm)


def _perm_of(x: Tensor) -> Perm | None:
    op = produced_by(x, "transpose")
    return op.attrs["perm"] if op else None


def _winning_perm(operands: Sequence[Tensor], rank: int) -> Perm | None:
    """The layout that the most data has; a tie goes to the earlier operand, so this ends."""
    votes: dict[Perm | None, int] = {}
    for x in operands:
        if x.constant is None and x.rank:
            perm = _perm_of(x) if x.rank == rank else None
            votes[perm] = votes.get(perm, 0) + typical(x.size)
    return max(votes, key=votes.__getitem__, default=None)


def _untransposed(x: Tensor, perm: Perm) -> Tensor:
    if x.rank == 0:
        return x
    if (op := produced_by(x, "transpose")) and op.attrs["perm"] == perm:
        return Tensor(op.inputs[0])
    return x.reshape(with_rank(x.shape, len(perm))).transpose(inverse(perm))


@sink_transposes.rule(ANY)
def through_elementwise(op: Operation) -> Tensor | None:
    operands = operands_of(op)
    if not is_elementwise(op) or not (perm := _winning_perm(operands, op.result.type.rank)):
        return None
    return rebuilt(op, *(_untransposed(x, perm) for x in operands)).transpose(perm)


@sink_transposes.rule(P.prim.concat(P.parts, axis=P.axis))
def through_concat(op: Operation, parts: tuple[Tensor, ...], axis: int) -> Tensor | None:
    if not (perm := _winning_perm(parts, parts[0].rank)):
        return None
    return rebuilt(op, [_untransposed(x, perm) for x in parts], axis=perm[axis]).transpose(perm)


@sink_transposes.rule(
    *(root(_TRANSPOSED) for root in (P.prim.slice, P.prim.pad, P.prim.repeat, P.prim.broadcast))
)
def through_axis_lists(op: Operation, x: Tensor, perm: Perm) -> Tensor:
    lists = {name: items for name, items in op.attrs.items() if isinstance(items, tuple)}
    moved = {name: tuple(items[axis] for axis in inverse(perm)) for name, items in lists.items()}
    return rebuilt(op, x, **moved).transpose(perm)


@sink_transposes.rule(P.prim.reduce(_TRANSPOSED, axes=P.axes))
def through_reduce(op: Operation, x: Tensor, perm: Perm, axes: Perm) -> Tensor:
    return rebuilt(op, x, axes=tuple(sorted(perm[axis] for axis in axes))).transpose(perm)


@sink_transposes.rule(P.prim.gather(_TRANSPOSED, P.indices, axis=P.axis))
def through_gather(op: Operation, x: Tensor, perm: Perm, indices: Any, axis: int) -> Tensor | None:
    if [index.rank for index in indices] != [1]:
        return None
    return rebuilt(op, x, indices, axis=perm[axis]).transpose(perm)


@sink_transposes.rule(P.prim.reshape(_TRANSPOSED, shape=P.shape))
def through_reshape(x: Tensor, perm: Perm, shape: Shape) -> Tensor | None:
    """Each group of axes that the reshape merges or splits stays where its innermost axis is."""
    groups = reshape_groups(tuple(x.shape[axis] for axis in perm), shape)
    if not all(old for old, _ in groups):
        return None
    ordered = sorted(groups, key=lambda group: max(perm[axis] for axis in group[0]))
    gathered = [perm[axis] for old, _ in ordered for axis in old]
    is_in_place = gathered == sorted(gathered)
    if not is_in_place:
        if ordered == groups:
            return None
        x = x.transpose([*(axis for axis in range(x.rank) if axis not in gathered), *gathered])
    moved = iter([axis for _, new in ordered for axis in new])
    order = [axis if size == 1 else next(moved) for axis, size in enumerate(shape)]
    return x.reshape(shape[axis] for axis in order).transpose(inverse(order))


simplify_transposes = RuleSet(canonicalize)


@simplify_transposes.rule(ANY)
def finish_before_squeezing(op: Operation) -> Tensor | None:
    """Then the op can be the epilogue of the reduction."""
    if not is_elementwise(op):
        return None
    y, *others = operands_of(op)
    squeeze = produced_by(y, "prim.reshape")
    if not squeeze or y.shape != op.result.shape or len(y.value.users) > 1:
        return None
    (x,) = operands_of(squeeze)
    groups = reshape_groups(x.shape, y.shape)
    if not produced_by(x, "prim.reduce") or any(len(old) * len(new) != 1 for old, new in groups):
        return None
    sources = {old[0]: new[0] for old, new in groups}

    def unsqueezed(other: Tensor) -> Tensor:
        sizes = with_rank(other.shape, y.rank)
        return other.reshape(sizes[sources[a]] if a in sources else 1 for a in range(x.rank))

    return rebuilt(op, x, *(unsqueezed(o) if o.rank else o for o in others)).reshape(y.shape)


@simplify_transposes.rule(_TRANSPOSED)
def moving_ones_is_reshape(op: Operation, x: Tensor, perm: Perm) -> Tensor | None:
    """Only after sinking, for which such a transpose still tells the layout."""
    moved = [axis for axis in perm if x.shape[axis] != 1]
    return x.reshape(op.result.shape) if moved == sorted(moved) else None
