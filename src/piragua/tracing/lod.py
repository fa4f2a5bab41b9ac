"""How LoD travels: a result with the rows of the first operand that has LoD keeps its sequences.

An op with the trait `SetsLoD` gives its results their LoD itself. The rule has one form each for
types, traced tensors and arrays.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from piragua.ir import Array, TensorType, flatten, map_slots
from piragua.ir.lod import lod_of, with_lod
from piragua.schema import OpInfo
from piragua.tracing import calls


def _inherits(info: OpInfo, result: TensorType, source: TensorType) -> bool:
    return "SetsLoD" not in info.traits and not result.lod and result.shape[:1] == source.shape[:1]


def shared_by_types(
    info: OpInfo, results: tuple[Any, ...], operands: Sequence[Any]
) -> tuple[Any, ...]:
    source = next((type for type in flatten(operands) if type.lod), None)
    if source is None:
        return results
    return map_slots(lambda t: t.with_lod(source.lod) if _inherits(info, t, source) else t, results)


def shared_by_tensors(
    info: OpInfo, results: tuple[Any, ...], operands: Sequence[Any]
) -> tuple[Any, ...]:
    """A decomposition may lose the LoD on its way, as when it pads the sequences."""
    source = next((x for x in flatten(operands) if x.type.lod), None)
    if source is None:
        return results
    levels = len(source.type.lod)
    return map_slots(
        lambda x: (
            calls.prim.share_lod(x, source, levels) if _inherits(info, x.type, source.type) else x
        ),
        results,
    )


def shared_by_array(array: Array, type: TensorType, operands: Sequence[Any]) -> Array:
    """A result of a `reference`, which need not pass the offsets on, with the LoD of its type."""
    if not type.lod:
        return np.asarray(array)
    return with_lod(array, next(filter(None, map(lod_of, [array, *flatten(operands)])), []))
