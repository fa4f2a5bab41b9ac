"""NumPy's indexing, on traced values."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Dim, Expr
from piragua.ir.dims import bounds, ceil_div, clamp, maximum, proven, symbols_in
from piragua.ir.types import BOOL, INT64, is_integer
from piragua.tracing import calls, shapes, tensor
from piragua.tracing.builder import assume, require

OPEN_END = 2**63 - 1
_HUGE = 10**7  # Exporters spell an open end as some number from here on.


def depends_on_data(*dims: Dim) -> bool:
    """Such dims have no usual case to assume, and no variant can be compiled for them."""
    return any(name.startswith("_") for name in symbols_in(dims))


def from_end(position: Dim, size: Dim) -> Dim:
    """A position below zero counts from the end."""
    if depends_on_data(position):
        return position + size * clamp(-position, 0, 1)
    if sum(bounds(position)) >= 0:
        return position if assume(position >= 0) else position + size
    return position + size if assume(position < 0) else position


def element_position(position: Dim, size: Dim) -> Dim:
    """Where `x[position]` reads."""
    at = from_end(position, size)
    for fits in (at >= 0, at < size):
        require(fits, f"the index {position} is out of range for an axis of size {size}")
    return at


def slice_bounds(start: Dim, stop: Dim, step: Dim, size: Dim) -> tuple[Dim, Dim]:
    """The first position and the length of a Python slice of an axis."""
    require(maximum(step, -step) > 0, "the step of a slice must not be zero")
    forward = assume(step > 0)
    low, high = (0, size) if forward else (-1, size - 1)

    def position(given: Dim) -> Dim:
        is_huge = isinstance(given, int) and abs(given) >= _HUGE
        if is_huge and assume(size < maximum(given, -given)):
            return high if given > 0 else low
        return from_end(given, size)

    def length(first: Dim, last: Dim) -> Dim:
        return ceil_div(last - first, step) if forward else ceil_div(first - last, -step)

    first, last = position(start), position(stop)
    lower, upper = (first, last) if forward else (last, first)
    slacks = (lower - low, upper - lower, high - upper)
    # Taking a slice to fit keeps sizes simple. But `x[:100]` is often meant to clamp, and a length
    # of 100 would be folded into the ops that follow.
    span, is_computed = upper - lower, symbols_in((start, stop))
    is_usual = span <= 1 if isinstance(span, int) else is_computed or sum(bounds(span)) > 0
    if is_usual and not depends_on_data(*slacks) and not any(proven(s < 0) for s in slacks):
        for slack in slacks:
            assume(slack >= 0, f"the slice {start}:{stop} lies within an axis of size {size}")
        return first, length(first, last)
    first, last = clamp(first, low, high), clamp(last, low, high)
    return first, maximum(length(first, last), 0)


def wrapped(indices: tensor.Tensor, size: Dim) -> tensor.Tensor:
    """`from_end` for a tensor of indices."""
    if not is_integer(indices.dtype):
        raise InferError(f"indices must be integers, got {indices.type}")
    indices = indices.astype(INT64)
    return calls.ops.where(indices < 0, indices + size, indices)


def index(x: tensor.Tensor, key: Any) -> tensor.Tensor:
    given = [_as_item(item) for item in (key if isinstance(key, tuple) else (key,))]
    missing = x.rank - sum(map(_axes_taken, given))
    if missing < 0 or sum(item is ... for item in given) > 1:
        raise InferError(f"too many indices for {x.type}")
    at = next((n for n, item in enumerate(given) if item is ...), len(given))
    items = [*given[:at], *[slice(None)] * missing, *given[at + 1 :]]

    gathers = any(isinstance(item, tensor.Tensor) for item in items)
    gathered: dict[int, tensor.Tensor] = {}
    axis = 0
    for item in items:
        if item is None:
            x = x.unsqueeze(axis)
        elif isinstance(item, slice):
            x = _slice(x, axis, item)
        elif not gathers:
            x = calls.ops.slice(x, [axis], [item], [item + 1], [1], [axis])
            continue
        else:
            x = x if _axes_taken(item) else x.unsqueeze(axis)
            parts = axis_indices(tensor.as_tensor(item), x.shape[axis:])
            gathered |= dict(enumerate(parts, axis))
            axis += len(parts) - 1
        axis += 1
    if not gathered:
        return x
    places = [n for n, item in enumerate(given) if isinstance(item, tensor.Tensor | int | Expr)]
    return _gather(x, gathered, together=places[-1] - places[0] < len(places))


def axis_indices(item: tensor.Tensor, sizes: tuple[Dim, ...]) -> list[tensor.Tensor]:
    """Indices into the leading axes of `sizes`: one for integers, one per axis for a mask."""
    if item.dtype != BOOL:
        return [wrapped(item, sizes[0])]
    mask = item.reshape(item.shape or (1,))
    shapes.same_shape(mask.shape, sizes[: mask.rank], "the sizes of a mask and of its axes")
    if item.constant is not None:  # Then the count is known too.
        return [tensor.as_tensor(places) for places in np.nonzero(np.atleast_1d(item.constant))]
    return list(calls.ops.nonzero(mask).T)


def broadcast_together(tensors: list[tensor.Tensor]) -> list[tensor.Tensor]:
    shape = shapes.broadcast_shapes(*(x.shape for x in tensors))
    return [x.broadcast_to(shape) for x in tensors]


def _as_item(item: Any) -> Any:
    if isinstance(item, list) and not item:
        item = np.zeros(0, INT64)
    if isinstance(item, list | tuple | np.ndarray | bool | np.bool_):
        return tensor.as_tensor(item)
    is_plain = item is None or item is ... or isinstance(item, slice | tensor.Tensor)
    return item if is_plain else _as_dim(item)


def _axes_taken(item: Any) -> int:
    if isinstance(item, tensor.Tensor) and item.dtype == BOOL:
        return item.rank
    return item is not None and item is not ...


def _as_dim(item: Any) -> Dim:
    if isinstance(item, tensor.Tensor):
        return item.reshape(()).to_dims()[0]
    if isinstance(item, Expr | int | np.integer):
        return item if isinstance(item, Expr) else int(item)
    raise InferError(f"an index must be an integer, a slice or a tensor, got {item!r}")


def _slice(x: tensor.Tensor, axis: int, item: slice) -> tensor.Tensor:
    """Recorded as Paddle's op, so that what it assumes of sizes is chosen anew on a replay."""
    if all(part is None for part in (item.start, item.stop, item.step)):
        return x
    step = 1 if item.step is None else _as_dim(item.step)
    first, last = (0, OPEN_END) if assume(step >= 0) else (-1, -OPEN_END)
    start = first if item.start is None else _as_dim(item.start)
    stop = last if item.stop is None else _as_dim(item.stop)
    return calls.ops.strided_slice(x, [axis], [start], [stop], [step])


def _gather(x: tensor.Tensor, indices: dict[int, tensor.Tensor], together: bool) -> tensor.Tensor:
    """The axes of indices that stand apart go first, as in NumPy."""
    if not together:
        x = x.transpose([*indices, *(axis for axis in range(x.rank) if axis not in indices)])
    parts = broadcast_together(list(indices.values()))
    return calls.prim.gather(x, parts, min(indices) if together else 0)
