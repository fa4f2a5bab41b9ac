"""Decides which values are stored. Every other one is computed inside the kernels that read it.

The walk is backward. A value joins its reader's kernel if it is read in just one *context*, a
kernel and an index within it, so nothing is computed twice.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from piragua.backends.native.storage import Kind, Storage, kind_of
from piragua.backends.native.views import merges_axes, view_through, whole
from piragua.ir import Block, Dim, Function, Operation, Value
from piragua.kernel import Buffer
from piragua.passes.typical import typical

_MAX_FUSED_OPS = 96  # Bounds the depth of recursion and the size of a kernel.


@dataclass(eq=False)
class Group:
    """One kernel. It stores the results of `root`; `ops` are in backward order."""

    root: Operation
    anchor: Operation | None = None
    ops: list[Operation] = field(default_factory=list)


@dataclass(frozen=True)
class Memory:
    """A pointer that a kernel is given: `offset` elements into the storage of `root`."""

    root: Value
    offset: Dim = 0


class Fusion:
    def __init__(self, function: Function) -> None:
        self.function = function
        self._storage = Storage(function)
        self.stored: set[Value] = set(function.body.args)
        self.groups: dict[Operation, Group] = {}
        self._contexts: dict[Value, dict[tuple[Group, Hashable], None]] = defaultdict(dict)
        self._buffers: dict[Value, Buffer] = {}
        self._fuse(function.body)

    def is_in_memory(self, value: Value) -> bool:
        return self._storage.base(value) in self.stored

    def buffer(self, value: Value) -> Buffer:
        """Where a stored value, or a view of one, is."""
        placed = self._placed(value)
        return replace(placed, memory=Memory(placed.memory, placed.offset), offset=0)

    def _placed(self, value: Value) -> Buffer:
        if value not in self._buffers:
            base, op = self._storage.base(value), value.producer
            if base is value:
                self._buffers[value] = whole(value)
            elif self._placed(base).memory is base:
                self._buffers[value] = self._storage.views[value]
            else:
                view = view_through(op, self._placed(op.inputs[0])) if op else None
                assert view is not None, "a placed value has only views that any strides allow"
                self._buffers[value] = view
        return self._buffers[value]

    def _store(self, value: Value) -> None:
        self.stored.add(self._storage.base(value))

    def _fuse(self, block: Block) -> None:
        self.stored.update(block.args)
        for op in reversed(list(block)):
            kind = kind_of(op)
            if kind in (Kind.ELEMENTWISE, Kind.INDEX_MAP, Kind.ANCHOR):
                for group, index in self._contexts_of(op, kind):
                    group.ops.append(op)
                    self._read_operands(op, kind, group, index)
                continue
            self.stored.update(op.outputs)
            for value in op.inputs:
                self._store(value)
            for region in op.regions:
                self._fuse(region)
            if kind is Kind.KERNEL:
                self.groups[op] = Group(op, op, [op])
            elif kind is Kind.CONCAT:
                self._place_operands(op)

    def _place_operands(self, concat: Operation) -> None:
        joined, start = self._placed(concat.result), 0
        for part in concat.inputs:
            offset = joined.offset + start * joined.strides[concat.attrs["axis"]]
            self._buffers[part] = replace(joined, shape=part.shape, offset=offset)
            start += part.shape[concat.attrs["axis"]]

    def _contexts_of(self, op: Operation, kind: Kind) -> list[tuple[Group, Hashable]]:
        value = op.result
        contexts = list(self._contexts.pop(value, ()))
        if self._storage.base(value) is not value:
            return contexts
        if value not in self.stored and _is_free_to_repeat(op):
            return contexts
        if value not in self.stored and len(contexts) == 1:
            group, index = contexts[0]
            if kind is not Kind.ANCHOR and len(group.ops) < _MAX_FUSED_OPS:
                return contexts
            takes_epilogue = op.name != "native.winograd_input"
            if kind is Kind.ANCHOR and takes_epilogue and index is None and group.anchor is None:
                group.anchor = op
                return contexts
        self.stored.add(value)
        group = self.groups[op] = Group(op, op if kind is Kind.ANCHOR else None)
        return [(group, None)]

    def _read_operands(self, op: Operation, kind: Kind, group: Group, index: Hashable) -> None:
        """An `index` of None is that of the kernel's own result."""
        for value in op.inputs:
            source = self._storage.base(value).producer
            is_repeated = typical(value.type.size) < typical(op.result.type.size)
            if (
                source is None
                or source.block is not op.block
                or (kind is Kind.ANCHOR and op.name != "prim.reduce")
                or merges_axes(op)
                or (is_repeated and not _is_free_to_repeat(source))
                or len(group.ops) >= _MAX_FUSED_OPS
            ):
                self._store(value)
            elif kind is Kind.ELEMENTWISE and _has_same_axes(value, op.result):
                self._contexts[value][group, index] = None
            else:
                self._contexts[value][group, (op, index)] = None


def _is_free_to_repeat(op: Operation) -> bool:
    """Positions, sizes and bounds checks cost less than a load."""
    while op.name in ("cast", "prim.reshape") and op.inputs[0].producer:
        op = op.inputs[0].producer
        if op.name == "prim.pad":
            return False
    return op.name in ("prim.iota", "prim.dims", "prim.pad")


def _has_same_axes(operand: Value, result: Value) -> bool:
    """Sizes may be spelled differently, and be equal by a guard."""
    return [size == 1 for size in operand.shape] == [size == 1 for size in result.shape]
