"""Removes ops that nothing needs, and ops that repeat an earlier one."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable
from typing import Any

import numpy as np

from piragua.ir import Block, Operation
from piragua.ir.dims import Atom

_MAX_COMPARED_ELEMENTS = 64


def remove_dead_code(block: Block, needed: set[Atom] | None = None) -> None:
    """An op is also alive if it gives a value to a symbol that is `needed` after it."""
    needed = set() if needed is None else needed
    for op in reversed(list(block)):
        is_used = op.has_effect or any(value.users for value in op.outputs)
        if not is_used and not (needed and op.new_symbols & needed):
            op.erase()
            continue
        needed |= op.used_symbols
        for region in op.regions:
            remove_dead_code(region, needed)


def share_common_ops(block: Block, outer: ChainMap[Hashable, Operation] | None = None) -> None:
    seen: ChainMap[Hashable, Operation] = ChainMap() if outer is None else outer.new_child()
    for op in block.ops:
        for region in op.regions:
            share_common_ops(region, seen)
        # Ops that define symbols differ by them; an effect without operands is a guard.
        if op.regions or op.new_symbols or (op.has_effect and op.inputs):
            continue
        attrs = (
            (name, _comparable(value)) for name, value in op.attrs.items() if name != "message"
        )
        earlier = seen.setdefault((op.name, op.operands, frozenset(attrs)), op)
        if earlier is not op:
            for old, new in zip(op.outputs, earlier.outputs, strict=True):
                old.replace_uses(new)
            op.erase()


def _comparable(value: Any) -> Hashable:
    if not isinstance(value, np.ndarray):
        return repr(value)  # Unlike `==`, it tells 0.0 from -0.0.
    if value.size > _MAX_COMPARED_ELEMENTS:
        return value.dtype, value.shape, value.strides, value.ctypes.data
    return value.dtype, value.shape, value.tobytes()
