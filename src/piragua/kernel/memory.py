"""The arrays and variables of a kernel."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

from numpy.typing import DTypeLike

from piragua.ir import Dim, DType, Shape
from piragua.ir.dims import product, substitute, symbols_in, total
from piragua.ir.types import BOOL, DTYPES, as_dtype
from piragua.kernel.program import current
from piragua.kernel.scalars import Operand, Scalar, computed_as, from_half, scalar, to_half

Index: TypeAlias = tuple[Dim, ...]


class Source(Protocol):
    """What an `element` rule reads: an array in memory, or a fused op that computes it."""

    @property
    def dtype(self) -> DType: ...

    @property
    def shape(self) -> Shape: ...

    def __getitem__(self, index: Index) -> Scalar: ...


def contiguous(shape: Shape) -> Shape:
    return tuple(product(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class Buffer:
    """A strided array. `memory` names its storage; strides and offset count elements.

    An index that has a `lane` in it reads or writes a vector. Nothing checks its bounds.
    """

    memory: Any
    dtype: DType
    shape: Shape
    strides: Shape
    offset: Dim = 0

    @staticmethod
    def dense(memory: Any, dtype: DType, shape: Shape) -> Buffer:
        return Buffer(memory, dtype, shape, contiguous(shape))

    def reshape(self, *shape: Dim) -> Buffer:
        """Another shape for a dense buffer."""
        return replace(self, shape=shape, strides=contiguous(shape))

    def address(self, index: Index | Dim) -> Dim:
        index = index if isinstance(index, tuple) else (index,)
        steps = zip(index, self.strides, self.shape, strict=True)
        return self.offset + total(i * stride for i, stride, size in steps if size != 1)

    def at(self, address: Dim) -> Buffer:
        """A 1-D buffer that starts at an address, which is computed here and once."""
        pointer = object()
        current().emit("pointer", pointer, self.memory, self._stored, address)
        return Buffer(pointer, self.dtype, (2**62,), (1,))

    def unrelated(self) -> Buffer:
        """The same buffer, from `at`, but the compiler will not share its loads with others'."""
        pointer = object()
        current().emit("opaque", pointer, self.memory)
        return replace(self, memory=pointer)

    def either(self, condition: Scalar, other: Buffer) -> Buffer:
        """This buffer if the condition holds, else the other; both come from `at`."""
        pointer = object()
        current().emit("choose", pointer, condition, self.memory, other.memory)
        return replace(self, memory=pointer)

    @property
    def _stored(self) -> DType:
        if self.dtype == BOOL:
            return DTYPES["u8"]
        return self.dtype if self.dtype == computed_as(self.dtype) else DTYPES["u16"]

    def __getitem__(self, index: Index | Dim) -> Scalar:
        address = self.address(index)
        value = Scalar(self._stored, current().lanes_of(address))
        current().emit("load", value, self.memory, *_by_lane(address))
        if self._stored == self.dtype:
            return value
        return value.differs(0) if self.dtype == BOOL else from_half(value, self.dtype)

    def __setitem__(self, index: Index | Dim, new: Operand) -> None:
        value = scalar(new, self.dtype).astype(computed_as(self.dtype))
        if self._stored != self.dtype:
            is_bool = self.dtype == BOOL
            value = value.astype(self._stored) if is_bool else to_half(value, self.dtype)
        address = self.address(index)
        lanes = current().lanes_of(address)
        current().emit("store", None, value, lanes, self.memory, *_by_lane(address))

    def prefetch(self, index: Index | Dim, to_write: bool = False) -> None:
        current().emit("prefetch", None, self.memory, self._stored, self.address(index), to_write)


def _by_lane(address: Dim) -> tuple[Dim, Dim | tuple[Dim, ...] | None]:
    """The first lane's address, and the step between lanes or each one's offset; None to gather."""
    varying = [name for name in symbols_in(address) if name in current().varying]
    if not varying:
        return address, 0
    name, lanes = varying[0], current().varying[varying[0]]
    if len(varying) > 1 or name.high != lanes - 1:
        return address, None
    first = substitute(address, {name: 0})
    step = substitute(address, {name: 1}) - first
    if first + step * name.expr == address:
        return first, step
    offsets = tuple(substitute(address, {name: n}) - first for n in range(lanes))
    return (address, None) if symbols_in(offsets) else (first, offsets)


def local(dtype: DTypeLike, *shape: int) -> Buffer:
    """A small array on the stack, not initialised."""
    buffer = Buffer.dense(object(), as_dtype(dtype), shape)
    current().emit("stack", buffer.memory, product(shape) * buffer.dtype.itemsize)
    return buffer


class Variable:
    """A value that loops may change, through `.value`. It has the lanes of the index `like`."""

    def __init__(self, initial: Scalar, like: Dim = 0, lanes: int = 1) -> None:
        self.dtype = initial.dtype
        self.lanes = max(current().lanes_of(like), lanes, initial.lanes)
        current().emit("variable", self)
        self.value = initial

    @property
    def value(self) -> Scalar:
        result = Scalar(self.dtype, self.lanes)
        current().emit("get", result, self)
        return result

    @value.setter
    def value(self, new: Operand) -> None:
        current().emit("set", None, self, scalar(new, self.dtype))
