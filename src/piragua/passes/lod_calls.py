"""Host calls on LoD: a twin of the op takes the lengths as operands, and rebuilds LoDTensors."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any

from piragua.ir import TensorType, flatten, map_slots
from piragua.ir.lod import lengths_of, with_lengths
from piragua.ir.types import INT64
from piragua.schema import Attribute, OpInfo, Port, op_info, registry, rule, rules
from piragua.tracing.invocation import as_slots


@cache
def dense_twin(name: str) -> OpInfo:
    """Its last input and output are lists of lengths, which `lod_in` and `lod_out` deal out.

    Those two attributes give, for each tensor, how many levels it has in the list.
    """
    info, twin = op_info(name), f"{name}.dense"
    entry = OpInfo(
        name=twin,
        where=info.where,
        tensors=(*info.tensors, Port("lod_lengths", is_list=True)),
        attrs=(*info.attrs, Attribute("lod_in", "int[]"), Attribute("lod_out", "int[]")),
        outputs=(*info.outputs, Port("lod_out_lengths", is_list=True)),
        traits=info.traits,
    )
    registry.register([entry])

    @rules(twin)
    class Twin:
        @staticmethod
        def infer(*operands: Any, lod_in: Any, lod_out: Any, **attrs: Any) -> Any:
            typed = _dealt(operands, lod_in, lambda x, lod: x.with_lod(tuple(t.size for t in lod)))
            results = as_slots(info, rule(name, "infer")(*typed, **attrs))
            own = (x for x, levels in zip(flatten(results), lod_out, strict=True) if levels)
            lengths = [TensorType(INT64, (count,)) for x in own for count in x.lod]
            return *map_slots(lambda x: x.with_lod(()), results), lengths

        @staticmethod
        def reference(*operands: Any, lod_in: Any, lod_out: Any, **attrs: Any) -> Any:
            arrays = _dealt(operands, lod_in, with_lengths)
            results = as_slots(info, rule(name, "reference")(*arrays, **attrs))
            own = (x for x, levels in zip(flatten(results), lod_out, strict=False) if levels)
            return *results, [level for x in own for level in lengths_of(x)]

    return op_info(twin)


def _dealt(
    operands: Sequence[Any], levels: Iterable[int], attach: Callable[[Any, Any], Any]
) -> tuple[Any, ...]:
    lengths, counts = iter(operands[-1]), iter(levels)
    return map_slots(lambda x: attach(x, islice(lengths, next(counts))), operands[:-1])
