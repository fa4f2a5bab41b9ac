"""Stand-ins for unknown sizes. They steer choices by cost, and never affect a result."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from piragua.ir import Dim, Function, TensorType
from piragua.ir.dims import as_symbol, substitute, symbols_in

_SEQUENCE, _FROM_DATA = 128, 64
_sizes: ContextVar[tuple[dict[str, int], dict[Dim, int]]] = ContextVar("typical sizes")


@contextmanager
def typical_sizes(function: Function, batch: int = 1, side: int = 512) -> Iterator[None]:
    """An input's first axis is taken to be its batch. `side` is that of an image."""
    sizes: dict[str, int] = {}
    for arg in function.body.args:
        for axis, dim in enumerate(arg.shape):
            if name := as_symbol(dim):
                other = side if arg.type.rank == 4 else min(side, _SEQUENCE)
                sizes.setdefault(name, other if axis else batch)
    token = _sizes.set((sizes, {}))
    try:
        yield
    finally:
        _sizes.reset(token)


def typical(dim: Dim) -> int:
    if isinstance(dim, int):
        return dim
    sizes, known = _sizes.get()
    if dim not in known:
        value = substitute(dim, {name: sizes.get(name, _FROM_DATA) for name in symbols_in(dim)})
        known[dim] = max(value, 1)
    return known[dim]


def typical_bytes(type: TensorType) -> int:
    return typical(type.size) * type.dtype.itemsize
