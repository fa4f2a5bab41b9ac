"""NumPy's indexing, on traced values."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Dim, Expr
from piragua.ir.dims import ceil_div, clamp, maximum, minimum
from piragua.ir.types import BOOL, is_inexact
from piragua.tracing import calls, shapes, tensor
from piragua.tracing.builder import assume, require


def from_end(position: Dim, size: Dim) -> Dim:
    """A position below zero counts from the end."""
    return position + size * minimum(maximum(-position, 0), 1)


def slice_bounds(start: Dim | None, stop: Dim | None, step: Dim, size: Dim) -> tuple[Dim, Dim]:
    """The first position and the length of a Python slice of an axis."""
    if step == 0:
        raise InferError("the step of a slice must not be zero")
    forward = assume(step > 0)
    low, high = (0, size) if forward else (-1, size - 1)

    def position(given: Dim | None, default: Dim) -> Dim:
        if given is None:
            return default
        # Exporters spell an open end as some huge number.
        if (
            isinstance(given, int)
            and abs(given) >= 10**7
            and assume(size <= abs(given) - (given < 0))
        ):
            return high if given > 0 else low
        return clamp(from_end(given, size), low, high)

    first, last = (
        position(start, low if forward else high),
        position(stop, high if forward else low),
    )
    length = ceil_div(last - first, step) if forward else ceil_div(first - last, -step)
    return first, maximum(length, 0)


def index(x: tensor.Tensor, key: Any) -> tensor.Tensor:
    items = [
        tensor.as_tensor(item) if isinstance(item, list | np.ndarray) else item
        for item in (key if isinstance(key, tuple) else (key,))
    ]
    items = [part for item in items for part in _mask_as_indices(item)]
    missing = x.rank - sum(item is not None and item is not ... for item in items)
    if missing < 0:
        raise InferError(f"too many indices for {x.type}")
    at = next((n for n, item in enumerate(items) if item is ...), len(items))
    items[at : at + 1] = [slice(None)] * missing

    gathered: dict[int, tensor.Tensor] = {}
    gathers = any(isinstance(item, tensor.Tensor) for item in items)
    axis = 0
    for item in items:
        if item is None:
            x = x.unsqueeze(axis)
        elif isinstance(item, slice):
            step = 1 if item.step is None else _as_dim(item.step)
            ends = (None if end is None else _as_dim(end) for end in (item.start, item.stop))
            x = x.narrow(axis, *slice_bounds(next(ends), next(ends), step, x.shape[axis]), step)
        elif gathers:
            item = tensor.as_tensor(item)
            if is_inexact(item.dtype) and item.size != 0:
                raise InferError(f"an index must be an integer tensor or a mask, got {item.type}")
            item = item.astype(np.int64)
            gathered[axis] = calls.ops.where(item < 0, item + x.shape[axis], item)
        else:
            position, size = from_end(_as_dim(item), x.shape[axis]), x.shape[axis]
            require(minimum(position, size - 1 - position) >= 0, f"no index {item} in {x.type}")
            x = x.narrow(axis, position, 1).squeeze(axis)
            continue
        axis += 1
    return _gather(x, gathered) if gathered else x


def _as_dim(item: Any) -> Dim:
    if isinstance(item, tensor.Tensor):
        return item.reshape(()).to_dims()[0]
    if isinstance(item, Expr | int | np.integer):
        return item if isinstance(item, Expr) else int(item)
    raise InferError(f"an index must be an integer, a slice or a tensor, got {item!r}")


def _mask_as_indices(item: Any) -> list[Any]:
    if isinstance(item, tensor.Tensor) and item.dtype == BOOL:
        return list(calls.prim.nonzero(item).T)
    return [item]


def _gather(x: tensor.Tensor, indices: dict[int, tensor.Tensor]) -> tensor.Tensor:
    axes = list(indices)
    shape = shapes.broadcast_shapes(*(item.shape for item in indices.values()))
    if axes[-1] - axes[0] >= len(axes):  # Apart, so their result goes first, as in NumPy.
        x = x.transpose([*axes, *(axis for axis in range(x.rank) if axis not in indices)])
        axes = [0]
    return calls.prim.gather(x, [item.broadcast_to(shape) for item in indices.values()], axes[0])
