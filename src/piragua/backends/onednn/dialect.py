"""Builds the ops that the library will run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from piragua.backends.native.target import Target
from piragua.ir import Operation, TensorType, map_slots
from piragua.ir.types import FLOAT32, bfloat16, is_bfloat16
from piragua.ops.onednn import PREFIX
from piragua.passes.lower import Lowering
from piragua.schema import op_info
from piragua.tracing import Tensor
from piragua.tracing.builder import current

MAX_RANK = 6


def takes(*tensors: Tensor) -> bool:
    return all((x.dtype == FLOAT32 or is_bfloat16(x.dtype)) and x.rank <= MAX_RANK for x in tensors)


def has_bfloat16(target: Target) -> bool:
    return target.is_x86 and target.bfloat16_dot is not None


def emit(
    name: str, operands: Sequence[Tensor | None], types: Sequence[TensorType], **attrs: Any
) -> list[Tensor]:
    builder = current()
    assert isinstance(builder, Lowering)
    values = map_slots(lambda x: x.value, operands)
    plain = [TensorType(type.dtype, type.shape) for type in types]
    op = Operation(PREFIX + name, values, plain, attrs, origin=builder.origin)
    builder.insert(op)
    return list(map(Tensor, op.outputs))


def emit_twin(
    name: str, target: Target, operands: Sequence[Any], types: Sequence[TensorType], **attrs: Any
) -> list[Tensor]:
    """The library refuses bfloat16 where the processor lacks it, so there it gets float32."""
    entry = op_info(name).onednn
    assert entry is not None
    attrs = {attr.name: attr.default for attr in entry.extra_args} | attrs
    if not is_bfloat16(types[0].dtype) or has_bfloat16(target):
        return emit(name, operands, types, **attrs)
    wide = map_slots(lambda x: x.astype(FLOAT32), operands)
    results = emit(name, wide, [TensorType(FLOAT32, type.shape) for type in types], **attrs)
    return [x.astype(bfloat16()) for x in results]
