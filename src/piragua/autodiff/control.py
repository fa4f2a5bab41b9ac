"""The gradients of `if`, `scan` and `while`: control flow again, over replayed regions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from piragua.autodiff.stops import KeepingStops
from piragua.ir import Operation, Region, Value
from piragua.ir.types import INT64, is_inexact
from piragua.tracing import Tensor, cond, full, prim, scan, while_loop, zeros_like

Given: TypeAlias = Mapping[Value, Tensor]
Pairs: TypeAlias = Iterable[tuple[Value, Tensor]]
# (function, the gradients of its results, sources, other leaves) -> the gradient of each source.
Through: TypeAlias = Callable[..., list[Tensor]]


def _run(region: Region, *args: Tensor) -> list[Tensor]:
    replay = KeepingStops()
    replay.values = {value: Tensor(value) for value in region.captures()}
    return replay.block(region, *args)


def _captured(op: Operation) -> list[Value]:
    return list(dict.fromkeys(value for region in op.regions for value in region.captures()))


def _if(op: Operation, given: Given, wanted: list[Value], through: Through) -> Pairs:
    seeds = [given.get(value) for value in op.outputs]
    branches = (
        partial(through, partial(_run, r), seeds, wanted, _captured(op)) for r in op.regions
    )
    return zip(wanted, cond(Tensor(op.inputs[0]), *branches), strict=True)


class _Loop:
    """What both loops carry backwards: the gradients of their carried and captured floats."""

    def __init__(
        self, op: Operation, carried: list[Value], wanted: list[Value], through: Through
    ) -> None:
        self.op, self.through, self.leaves = op, through, _captured(op)
        self.captured = [value for value in self.leaves if value in wanted]
        self.floats = [n for n, value in enumerate(carried) if is_inexact(value.dtype)]
        self.targets = [*(carried[n] for n in self.floats), *self.captured]

    def initial(self, given: Given) -> list[Tensor]:
        results = [self.op.outputs[n] for n in self.floats]
        seeds = [given[v] if v in given else zeros_like(Tensor(v)) for v in results]
        return seeds + [zeros_like(Tensor(value)) for value in self.captured]

    def step(
        self,
        body: Callable[..., list[Tensor]],
        state: Sequence[Tensor],
        carried: Sequence[Tensor],
        rows: Sequence[Tensor] = (),
        row_seeds: Sequence[Tensor | None] = (),
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The state one step earlier, and the gradients of the rows."""
        count = len(self.floats)
        for x in carried:
            x.stop_gradient = False
        by_position = dict(zip(self.floats, state, strict=False))
        seeds = [*map(by_position.get, range(len(carried))), *row_seeds]
        sources = [*(carried[n].value for n in self.floats), *self.captured]
        sources += [row.value for row in rows]
        found = self.through(partial(body, *carried, *rows), seeds, sources, self.leaves)
        sums = [so_far + more for so_far, more in zip(state[count:], found[count:], strict=False)]
        return found[:count] + sums, found[len(state) :]


def _scan(op: Operation, given: Given, wanted: list[Value], through: Through) -> Pairs:
    """A first scan stores what each step started from; a second runs the other way."""
    count, reverse, body = op.attrs["carried"], op.attrs["reverse"], partial(_run, op.regions[0])
    loop, operands = _Loop(op, op.inputs[:count], wanted, through), list(map(Tensor, op.inputs))
    sequences, size = operands[count:], len(loop.targets)
    seeded = [value for value in op.outputs[count:] if value in given]
    needed = [n for n, sequence in enumerate(sequences) if sequence.value in wanted]

    def forward(*args: Tensor) -> list[Tensor]:
        return [*body(*args)[:count], *args[:count]]

    def backward(*args: Tensor) -> list[Tensor]:
        end = size + len(operands)
        row_seeds = dict(zip(seeded, args[end:], strict=True))
        carried, rows = args[size : size + count], args[size + count : end]
        seeds = list(map(row_seeds.get, op.outputs[count:]))
        state, row_grads = loop.step(body, args[:size], carried, rows, seeds)
        return [*state, *(row_grads[n] for n in needed)]

    starts = scan(forward, operands[:count], sequences, reverse)[count:] if count else []
    scanned = [*starts, *sequences, *(given[value] for value in seeded)]
    results = scan(backward, loop.initial(given), scanned, not reverse)
    return zip([*loop.targets, *(sequences[n].value for n in needed)], results, strict=True)


def _while(op: Operation, given: Given, wanted: list[Value], through: Through) -> Pairs:
    """The loop runs once more to count its steps, and is then a scan of that length."""
    (region,), (predicate, *initial) = op.regions, map(Tensor, op.inputs)

    def body(*carried: Tensor) -> list[Tensor]:
        return _run(region, *carried)[1:]

    def counted(count: Tensor, *carried: Tensor) -> list[Tensor]:
        again, *updated = _run(region, *carried)
        return [again, count + 1, *updated]

    steps = while_loop(predicate, counted, [full((), 0, INT64), *initial])[0]
    if any(arg.shape != x.shape for arg, x in zip(region.args, initial, strict=True)):
        return _growing(_Loop(op, op.inputs[1:], wanted, through), given, body, initial, steps)

    def as_scan() -> list[Tensor]:
        return scan(lambda *args: body(*args[:-1]), initial, [prim.iota(steps.to_dims()[0])])

    seeds = [given.get(value) for value in op.outputs]
    return zip(wanted, through(as_scan, seeds, wanted, op.inputs + _captured(op)), strict=True)


def _growing(
    loop: _Loop,
    given: Given,
    body: Callable[..., list[Tensor]],
    initial: list[Tensor],
    steps: Tensor,
) -> Pairs:
    """Values whose sizes change cannot be stacked, so each step's are computed from the start."""

    def forward(left: Tensor, *carried: Tensor) -> list[Tensor]:
        return [left > 1, left - 1, *body(*carried)]

    def backward(left: Tensor, *state: Tensor) -> list[Tensor]:
        carried = while_loop(left > 1, forward, [left - 1, *initial])[1:]
        return [left > 1, left - 1, *loop.step(body, state, carried)[0]]

    results = while_loop(steps > 0, backward, [steps, *loop.initial(given)])[1:]
    return zip(loop.targets, results, strict=True)


CONTROL_FLOW = {"if": _if, "scan": _scan, "while": _while}
