"""Control flow in a kernel. The body of each `for` runs once in Python, and becomes a loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from piragua.ir import Dim, Expr
from piragua.ir.dims import bounds, floor_div, minimum, product
from piragua.ir.types import INT64
from piragua.kernel.memory import Index, Variable
from piragua.kernel.program import BEGIN, END, current
from piragua.kernel.scalars import Scalar, as_index, scalar, where


def loop(start: Dim, stop: Dim | None = None, step: Dim = 1) -> Iterator[Dim]:
    """Like `range`, with a positive step."""
    start, stop = (0, start) if stop is None else (start, stop)
    span = stop - start
    if isinstance(span, int) and isinstance(step, int) and span <= step:
        yield from [start] * (span > 0)
        return
    index = current().index(bounds(start)[0], max(bounds(stop)[1], bounds(start)[0] + 1))
    with current().nest("loop", index, start, stop, step):
        yield index


def when(condition: Scalar) -> AbstractContextManager[None]:
    """`with when(c):` runs its body only if `c`, a single bool, holds."""
    return current().nest("if", None, condition)


def lane(count: int) -> Dim:
    """0, 1, ... `count` - 1, all at once: an index with this in it names a vector."""
    if count == 1:
        return 0
    index = current().index(0, count - 1, count)
    current().emit("lane", index, count)
    return index


def vectors(start: Dim, stop: Dim | None = None, width: int = 0) -> Iterator[Dim]:
    """Like `loop`, a vector at a time. The body runs again in Python for what is left over."""
    start, stop = (0, start) if stop is None else (start, stop)
    width = width or current().lanes
    whole = start + (stop - start) // width * width
    whole = whole if isinstance(stop - whole, int) else as_index(whole)
    for count in loop((stop - start) // width):  # So that quotients of the index simplify.
        yield start + count * width + lane(width)
    rest = stop - whole
    if rest != 0 and width > 1:
        halved = 1 << (min(rest, width - 1).bit_length() - 1) if isinstance(rest, int) else 1
        one_register = isinstance(rest, Expr) and width > current().lanes
        yield from vectors(whole, stop, current().lanes if one_register else halved)


def unravel(flat: Dim, shape: Sequence[Dim]) -> Index:
    """The index of a position. Addresses in dense arrays simplify back to `flat` by themselves."""
    index: list[Dim] = []
    for size in reversed(shape[1:]):
        outer = floor_div(flat, size)
        index.append(flat - outer * size)
        flat = outer
    return (flat, *reversed(index))[: len(shape)]


def runs(begin: Dim, end: Dim, shape: Sequence[Dim]) -> Iterator[tuple[Index, Dim, Dim]]:
    """The flat positions from begin to end, as (outer index, first, last) along the last axis."""
    if all(size == 1 for size in shape[:-1]):
        yield (0,) * len(shape[:-1]), begin, end
        return
    run = shape[-1]
    for outer in loop(floor_div(begin, run), floor_div(end + run - 1, run)):
        index = tuple(map(as_index, unravel(outer, shape[:-1])))
        first, last = begin - minimum(begin, outer * run), minimum(end - outer * run, run)
        yield index, as_index(first), as_index(last)


def positions(begin: Dim, end: Dim, shape: Sequence[Dim]) -> Iterator[Index]:
    """The indices from one flat position to another, with a division per run and not per index."""
    kept = max((axis + 1 for axis, size in enumerate(shape) if size != 1), default=0)
    for outer, first, last in runs(begin, end, shape[:kept]):
        for inner in loop(first, last):
            yield (*outer, inner)[:kept] + (0,) * (len(shape) - kept)


def parallel(*shape: Dim) -> Iterator[Index]:
    """Every index of a shape, shared among the threads. It is a kernel's one outermost loop."""
    current().rows = product(shape)
    yield from positions(BEGIN, END, shape)


def repeat_while(condition: Variable) -> Iterator[None]:
    """`for _ in repeat_while(v):` runs its body as long as the variable is true."""
    with current().nest("while", None, condition):
        yield


def fail_unless(condition: Scalar) -> None:
    """Make the call end in an index error. The kernel itself runs on, so it must stay in bounds."""
    current().emit("check", None, condition.fold(lambda a, b: a & b))


def checked_index(value: Scalar, size: Dim) -> Dim:
    """An index that comes from data. `size` must not be zero."""
    value = value.astype(INT64)
    inside = value.view("uint64") < scalar(size, "uint64")
    fail_unless(inside)
    return as_index(where(inside, value, 0))
