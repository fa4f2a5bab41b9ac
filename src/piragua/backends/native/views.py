"""Values that are only another way to address a stored one: transposes, slices, most reshapes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from piragua.ir import Array, Dim, Operation, Value
from piragua.ir.dims import as_symbol, substitute, symbols_in, total
from piragua.kernel import Buffer, Index, Scalar
from piragua.kernel.memory import contiguous
from piragua.kernel.program import Kernel
from piragua.schema import rule
from piragua.tracing.shapes import reshape_groups


def compact(array: Array) -> Array:
    """A constant without the repeats of a broadcast."""
    return array[(..., *(slice(None) if stride else slice(1) for stride in array.strides))]


def whole(value: Value) -> Buffer:
    """A value in storage of its own."""
    if value.producer is None or value.producer.name != "prim.constant":
        return Buffer.dense(value, value.dtype, value.shape)
    shape = compact(value.producer.attrs["value"]).shape
    strides = (
        0 if size == 1 else stride for size, stride in zip(shape, contiguous(shape), strict=True)
    )
    return Buffer(value, value.dtype, value.shape, tuple(strides))


def is_dense(buffer: Buffer) -> bool:
    axes = zip(buffer.shape, buffer.strides, contiguous(buffer.shape), strict=True)
    return all(size == 1 or stride == wanted for size, stride, wanted in axes)


def merges_axes(op: Operation) -> bool:
    if op.name != "prim.reshape":
        return False
    return any(len(old) > 1 for old, _ in reshape_groups(op.inputs[0].shape, op.result.shape))


class _Probe:
    """Stands in for an operand, to learn where an `element` rule reads."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer, self.dtype, self.shape = buffer, buffer.dtype, buffer.shape
        self.read = Scalar(buffer.dtype)

    def __getitem__(self, index: Index) -> Scalar:
        self.address = self.buffer.address(index)
        return self.read


def view_through(op: Operation, operand: Buffer) -> Buffer | None:
    """The op's result as a view of its operand, if its index map is affine there."""
    element = rule(op.name, "element")
    if element is None or len(op.inputs) != 1 or not isinstance(op.operands[0], Value):
        return None
    shape, probe = op.result.shape, _Probe(operand)
    with Kernel() as kernel:
        index = tuple(0 if size == 1 else kernel.index() for size in shape)
        if element(index, probe, **op.attrs) is not probe.read:
            return None
    names: list[Any] = [as_symbol(i) for i in index]
    origin: dict[str, Dim] = {name: 0 for name in names if name}
    offset = substitute(probe.address, origin)
    strides = [substitute(probe.address, origin | {n: 1}) - offset if n else 0 for n in names]
    rebuilt = offset + total(i * stride for i, stride in zip(index, strides, strict=True))
    if rebuilt != probe.address or symbols_in((offset, *strides)) & origin.keys():
        return None
    return replace(operand, shape=shape, strides=tuple(strides), offset=offset)
