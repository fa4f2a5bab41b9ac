"""Control flow: the ops `if`, `while` and `scan`, whose regions are given as functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from piragua.errors import InferError
from piragua.ir import Block, Operation, Region, TensorType, Value, flatten
from piragua.ir.dims import equal, fresh_size
from piragua.ir.types import BOOL, is_inexact
from piragua.tracing.builder import current, require
from piragua.tracing.recorder import Recorder
from piragua.tracing.shapes import same_dtype, same_shape, same_size, static
from piragua.tracing.tensor import Tensor, as_tensor, stack, zeros_like

Body: TypeAlias = Callable[..., Sequence[Tensor]]


def cond(predicate: Tensor, if_true: Body, if_false: Body) -> list[Tensor]:
    """The results of one branch. Sizes on which the branches differ become dynamic."""
    predicate, builder = _as_predicate(predicate), current()
    if predicate.constant is not None or not isinstance(builder, Recorder):
        return _tensors(if_true() if predicate else if_false())
    regions = [_region(builder, branch, []) for branch in (if_true, if_false)]
    return insert_if(builder, predicate, regions)


def insert_if(builder: Recorder, predicate: Tensor, regions: Sequence[Region]) -> list[Tensor]:
    """`cond`, for branches that are already recorded."""
    types = _joined(*([value.type for value in region.results] for region in regions))
    return _insert(builder, "if", [_as_predicate(predicate)], types, regions)


def while_loop(predicate: Tensor, body: Body, carried: Sequence[Tensor]) -> list[Tensor]:
    """`body(*carried)` returns the next predicate, then the next values; sizes may change."""
    predicate, builder = _as_predicate(predicate), current()
    carried = list(map(as_tensor, carried))

    def step(*values: Tensor) -> list[Tensor]:
        again, *updated = _tensors(body(*values))
        return [_as_predicate(again), *updated]

    if not isinstance(builder, Recorder):
        while predicate:
            predicate, *carried = step(*carried)
        return carried
    initial = types = [x.type.with_content(None) for x in carried]
    varying: set[tuple[int, int]] = set()
    while True:
        region = _region(builder, step, types)
        joined = _joined(types, [value.type for value in region.results[1:]])
        changed = {
            (position, axis)
            for position, (before, after) in enumerate(zip(types, joined, strict=True))
            for axis in range(before.rank)
            if before.shape[axis] != after.shape[axis]
        }
        if changed <= varying:
            results = _with_fresh_sizes(initial, varying)
            return _insert(builder, "while", [predicate, *carried], results, [region])
        _discard(region)
        varying |= changed
        types = _with_fresh_sizes(initial, varying)


def scan(
    body: Body, carried: Sequence[Tensor], sequences: Sequence[Tensor], reverse: bool = False
) -> list[Tensor]:
    """Loops over axis 0 of the sequences: `body(*carried, *rows) -> [*carried, *new rows]`.

    Returns the last carried values, then the new rows stacked in the sequences' order.
    """
    builder, count = current(), len(carried)
    carried, sequences = list(map(as_tensor, carried)), list(map(as_tensor, sequences))
    if not sequences or any(sequence.rank == 0 for sequence in sequences):
        raise InferError(f"scan needs at least one sequence, each with an axis, got {sequences}")
    length = sequences[0].shape[0]
    for sequence in sequences:
        length = same_size(length, sequence.shape[0], "the lengths of scanned tensors")

    def step(*values: Tensor) -> list[Tensor]:
        results = _tensors(body(*values))
        if len(results) < count:
            raise InferError(f"a scan's body must return its {count} carried values, got {results}")
        for before, after in zip(values[:count], results, strict=False):
            same_dtype(before.type, after.type)
            same_shape(before.shape, after.shape, "a carried value's shapes")
        return results

    if not isinstance(builder, Recorder):
        rows: list[list[Tensor]] = []
        for position in range(static(length, "the length"))[:: -1 if reverse else 1]:
            results = step(*carried, *(sequence[position] for sequence in sequences))
            carried, rows = results[:count], [*rows, results[count:]]
        if not rows:  # One step on zeros shows the types.
            empty = (sequence.sum(0) for sequence in map(zeros_like, sequences))
            return [*carried, *(row[None][:0] for row in step(*carried, *empty)[count:])]
        return [*carried, *map(stack, zip(*rows[:: -1 if reverse else 1], strict=True))]
    types = [x.type.with_content(None) for x in carried]
    region = _region(builder, step, [*types, *(x.type.with_shape(x.shape[1:]) for x in sequences)])
    types += [row.type.with_shape((length, *row.shape)) for row in region.results[count:]]
    attrs = {"carried": count, "reverse": reverse}
    return _insert(builder, "scan", [*carried, *sequences], types, [region], **attrs)


def _as_predicate(x: Tensor) -> Tensor:
    x = as_tensor(x)
    require(equal(x.size, 1), f"a predicate must have one element, got {x.type}")
    return x.reshape(()).astype(BOOL)


def _tensors(results: Sequence[Tensor]) -> list[Tensor]:
    if results is None or isinstance(results, Tensor):
        raise InferError(f"a branch or loop body must return a list of tensors, got {results}")
    return list(map(as_tensor, results))


def _region(builder: Recorder, body: Body, types: Sequence[TensorType]) -> Region:
    with builder.nested() as inner:
        args = [Tensor(inner.block.add_arg(type)) for type in types]
        for arg in args:
            arg.stop_gradient = not is_inexact(arg.dtype)
        inner.block.finish([result.value for result in _tensors(body(*args))])
    return inner.block


def _discard(region: Block) -> None:
    for op in region:
        op.erase()


def _joined(first: Sequence[TensorType], second: Sequence[TensorType]) -> list[TensorType]:
    if [(t.dtype, t.rank) for t in first] != [(t.dtype, t.rank) for t in second]:
        raise InferError(f"control flow must keep element types and ranks, got {first}, {second}")
    return [
        a.with_shape(x if x == y else fresh_size() for x, y in zip(a.shape, b.shape, strict=True))
        for a, b in zip(first, second, strict=True)
    ]


def _with_fresh_sizes(types: Sequence[TensorType], at: set[tuple[int, int]]) -> list[TensorType]:
    return [
        type.with_shape(fresh_size() if (n, axis) in at else s for axis, s in enumerate(type.shape))
        for n, type in enumerate(types)
    ]


def _insert(
    builder: Recorder,
    name: str,
    operands: Sequence[Tensor],
    types: Sequence[TensorType],
    regions: Sequence[Region],
    **attrs: object,
) -> list[Tensor]:
    values: list[Value] = [x.value for x in operands]
    op = Operation(name, values, types, attrs, regions, builder.origin)
    return list(map(Tensor, flatten(builder.insert(op))))
