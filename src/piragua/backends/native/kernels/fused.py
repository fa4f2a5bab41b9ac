"""What all generators share: computing a group's ops at an index, and what that touches."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from piragua.backends.native.fusion import Fusion, Group, Memory
from piragua.backends.native.storage import Kind, kind_of
from piragua.backends.native.target import Target
from piragua.ir import Dim, DType, Shape, Value, map_slots
from piragua.ir.dims import as_symbol, product, substitute
from piragua.kernel import Index, Scalar, Source, scalar
from piragua.kernel.program import Kernel
from piragua.kernel.scalars import computed_as
from piragua.schema import rule


class Evaluation:
    """Computes values at indices. It remembers them, so it must stay within one loop body."""

    def __init__(self, fusion: Fusion, group: Group, anchored: Scalar | None = None) -> None:
        self._fusion, self._group, self._anchored = fusion, group, anchored
        self._known: dict[tuple[Value, Index], Scalar] = {}

    def read(self, value: Value, index: Index) -> Scalar:
        if (value, index) not in self._known:
            if value.type.constant is not None and value.type.rank == 0:
                result = scalar(value.type.constant.item(), value.dtype)
            elif self._fusion.is_in_memory(value):
                result = self._fusion.buffer(value)[index]
            else:
                result = self.compute(value, index)
            self._known[value, index] = result
        return self._known[value, index]

    def compute(self, value: Value, index: Index) -> Scalar:
        op = value.producer
        assert op is not None
        if op is self._group.anchor:
            assert self._anchored is not None
            return self._anchored
        if kind_of(op) is Kind.INDEX_MAP:
            sources = map_slots(lambda operand: _Computed(self, operand), op.operands)
            result = rule(op.name, "element")(index, *sources, **op.attrs)
        else:
            elements = [self.read(x, _broadcast(index, x.shape)) for x in op.inputs]
            compute = rule(op.name, "scalar")
            result = compute(*elements, **op.attrs) if compute else elements[0]
        return scalar(result, value.dtype).astype(computed_as(value.dtype))


@dataclass
class _Computed(Source):
    evaluation: Evaluation
    value: Value

    @property
    def dtype(self) -> DType:
        return self.value.dtype

    @property
    def shape(self) -> Shape:
        return self.value.shape

    def __getitem__(self, index: Index) -> Scalar:
        return self.evaluation.read(self.value, index)


def _broadcast(index: Index, shape: Shape) -> Index:
    pairs = zip(index[len(index) - len(shape) :], shape, strict=True)
    return tuple(0 if size == 1 else i for i, size in pairs)


class Footprint:
    """Every address and index that some code uses, as a function of a symbolic index."""

    def __init__(self, shape: Shape, touch: Callable[[Index], object]) -> None:
        with Kernel() as kernel:
            self.shape = shape
            self.index = tuple(0 if size == 1 else kernel.index() for size in shape)
            touch(self.index)
        self.accesses: dict[tuple[Memory | None, Dim], None] = {}
        self.instructions = len(kernel.body)
        self.checks_indices = any(instruction.op == "check" for instruction in kernel.body)
        for instruction in kernel.body:
            if instruction.op in ("load", "store"):
                self.accesses[instruction.args[-3], instruction.args[-2]] = None
            elif instruction.op == "index":
                self.accesses[None, instruction.args[0]] = None

    def flat_axes(self, axes: Sequence[int]) -> list[int]:
        """The last of these axes that one loop can cover, by running on in the very last."""
        *outer, last = [axis for axis in axes if self.shape[axis] != 1] or [-1]
        merged = [last] * (last >= 0)
        for axis in reversed(outer):
            name: Any = as_symbol(self.index[axis])
            inner: Any = as_symbol(self.index[last])
            run = product(self.shape[other] for other in merged)
            moved = {name: 0, inner: self.index[last] + self.index[axis] * run}
            if any(substitute(address, moved) != address for _, address in self.accesses):
                break
            merged.insert(0, axis)
        return merged

    def stride(self, address: Dim, axis: int) -> Dim | None:
        """How far an address moves per step along an axis, if that is fixed."""
        if (name := as_symbol(self.index[axis])) is None:
            return 0
        first = substitute(address, {name: 0})
        step: Dim = substitute(address, {name: 1}) - first
        return step if first + step * self.index[axis] == address else None


class Generator(ABC):
    """A kernel's work is numbered along `axes`, row-major; the scheduler gives it ranges of that.

    `footprint` is over an index that starts with those axes. Chunks should be whole `grain`s.
    """

    name: str
    axes: Shape
    footprint: Footprint | None
    cycles: Dim
    flops: Dim = 0
    parts: Dim = 1
    prefers_parts: Dim = 0
    grain = 1
    weights: frozenset[Value] = frozenset()  # What every row reads in full.

    def __init__(self, fusion: Fusion, group: Group, target: Target) -> None:
        self.fusion, self.group, self.target = fusion, group, target
        self.plan()

    @abstractmethod
    def plan(self) -> None:
        """Set the attributes above."""

    @abstractmethod
    def write(self) -> None:
        """Emit the kernel."""

    @property
    def result(self) -> Value:
        return self.group.root.result

    def finish(self, index: Index, anchored: Scalar | None = None) -> None:
        """Compute the group's result at an index, given its anchor's there, and store it."""
        value = Evaluation(self.fusion, self.group, anchored).compute(self.result, index)
        self.fusion.buffer(self.result)[index] = value
