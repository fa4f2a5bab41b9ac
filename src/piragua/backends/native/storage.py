"""Inserts the copies after which every op can have its operands and results where it needs them.

Most of these copies cost nothing: fusion makes each the last step of the kernel before it.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto

from piragua.backends.native.views import is_dense, merges_axes, view_through, whole
from piragua.ir import Block, Function, Operation, TensorType, Value, flatten, map_slots
from piragua.ir.rewrite import P
from piragua.ir.types import INT64
from piragua.kernel import Buffer
from piragua.passes.rules import RuleSet
from piragua.schema import rule
from piragua.tracing import Tensor, assume, concat, full
from piragua.tracing.shapes import replaced


class Kind(Enum):
    ELEMENTWISE = auto()
    INDEX_MAP = auto()
    ANCHOR = auto()  # Has loops of its own, and takes elementwise ops as its epilogue.
    CONCAT = auto()  # Has no code: its operands are computed in place.
    KERNEL = auto()  # An op's own `kernel` rule.
    CONSTANT = auto()
    RUNTIME = auto()  # Control flow, guards, and reading sizes.
    HOST = auto()


_KINDS = {
    "native.copy": Kind.ELEMENTWISE,
    "prim.reduce": Kind.ANCHOR,
    "prim.concat": Kind.CONCAT,
}
_KINDS_BY_RULE = {"scalar": Kind.ELEMENTWISE, "element": Kind.INDEX_MAP, "kernel": Kind.KERNEL}


def kind_of(op: Operation) -> Kind:
    if op.regions or op.name in ("return", "prim.guard", "prim.read_dims"):
        return Kind.RUNTIME
    if op.name == "prim.constant":
        return Kind.CONSTANT
    if any(value.dtype.kind == "c" for value in op.inputs + op.outputs):
        return Kind.HOST
    if op.name in _KINDS or op.name.startswith("native."):
        return _KINDS.get(op.name, Kind.ANCHOR)
    return next((kind for name, kind in _KINDS_BY_RULE.items() if rule(op.name, name)), Kind.HOST)


pads_to_concats = RuleSet()


@pads_to_concats.rule(P.prim.pad(P.x))
def _pad_in_place(op: Operation, x: Tensor) -> Tensor | None:
    """So x's producer writes straight into the padded tensor. Pooling checks bounds instead."""
    before, after, value = op.attrs["before"], op.attrs["after"], op.attrs["value"]
    windows = [user for user in op.result.users if user.name == "prim.patches"]
    readers = {reader.name for user in windows for reader in user.result.users}
    is_pooled = len(windows) == len(op.result.users) and readers == {"prim.reduce"}
    if is_pooled and before[-1] == after[-1] == 0 and all(assume(n >= 1) for n in x.shape[1:]):
        return None
    for axis in reversed(range(x.rank)):
        left, right = (
            [full(replaced(x.shape, axis, size), value, x.dtype)] if size != 0 else []
            for size in (before[axis], after[axis])
        )
        x = concat([*left, x, *right], axis)
    return x


class Storage:
    """`views` has every value as a buffer over a base, which is taken to be dense."""

    def __init__(self, function: Function) -> None:
        self.views: dict[Value, Buffer] = {}
        self._claimed: set[Value] = set()  # Values whose home is another op's choice.
        self._prepare(function.body)

    def base(self, value: Value) -> Value:
        base: Value = self.views[value].memory
        return base

    def _prepare(self, block: Block) -> None:
        self.views |= {arg: whole(arg) for arg in block.args}
        for op in block:
            self._prepare_operands(op)
            for region in op.regions:
                self._prepare(region)
            self.views |= {value: whole(value) for value in op.outputs}
            if kind_of(op) is Kind.INDEX_MAP and op.inputs:
                view = view_through(op, self.views[op.inputs[0]])
                if view is None and op.name == "prim.reshape":
                    self._copy_unless(op, lambda *_: False)
                    view = view_through(op, self.views[op.inputs[0]])
                self.views[op.result] = view or whole(op.result)

    def _prepare_operands(self, op: Operation) -> None:
        def is_whole(position: int, value: Value) -> bool:
            return is_dense(self.views[value])

        def has_dense_channels(position: int, value: Value) -> bool:
            is_broadcast = (
                op.name == "native.contract"
                and position == 0
                and op.attrs["tile"][-1] == 1
                and not op.attrs["dot"]
            )
            return is_broadcast or value.shape[-1] == 1 or self.views[value].strides[-1] == 1

        kind = kind_of(op)
        if op.name == "prim.read_dims":
            op.result.replace_uses(op.inputs[0])
            self._copy_unless(op, lambda n, value: value.dtype == INT64 and is_whole(n, value))
        elif op.name in ("while", "scan"):
            carried = range(1, len(op.inputs)) if op.name == "while" else range(op.attrs["carried"])
            self._copy_unless(op, lambda n, value: n not in carried and is_whole(n, value))
        elif op.name == "return":
            self._copy_unless(op, lambda _, value: self._claim(value, op))
        elif kind is Kind.CONCAT:
            self._copy_unless(op, lambda _, value: _fits_in(value, op) and self._claim(value, op))
        elif kind in (Kind.KERNEL, Kind.HOST):
            self._copy_unless(op, lambda n, value: value.dtype.kind == "c" or is_whole(n, value))
        elif kind is Kind.ANCHOR and op.name != "prim.reduce":
            self._copy_unless(op, has_dense_channels)

    def _claim(self, value: Value, user: Operation) -> bool:
        op = value.producer
        if op is None or op.block is not user.block or value in self._claimed:
            return False
        if self.base(value) is not value or kind_of(op) in (Kind.CONSTANT, Kind.RUNTIME):
            return False
        self._claimed.add(value)
        return True

    def _copy_unless(self, op: Operation, is_fine: Callable[[int, Value], bool]) -> None:
        positions = iter(range(len(op.inputs)))

        def replacement(value: Value) -> Value:
            if is_fine(next(positions), value):
                return value
            type = TensorType(INT64 if op.name == "prim.read_dims" else value.dtype, value.shape)
            copy = Operation("native.copy", [value], [type], origin=op.origin)
            assert op.block is not None
            op.block.insert(copy, op)
            self.views[copy.result] = whole(copy.result)
            return copy.result

        op.set_operands(map_slots(replacement, op.operands))


def _fits_in(value: Value, concat: Operation) -> bool:
    """Whether the value can be computed in its place, which has gaps between its rows."""
    if value.producer is None or kind_of(value.producer) in (Kind.KERNEL, Kind.HOST):
        return False
    unknown_yet = concat.result.type.symbols - value.type.symbols
    return not any(name.startswith("_") for name in unknown_yet) and not _must_be_dense(value)


def _must_be_dense(value: Value) -> bool:
    return any(
        (kind := kind_of(user)) in (Kind.KERNEL, Kind.HOST, Kind.RUNTIME)
        or merges_axes(user)
        or (kind is Kind.INDEX_MAP and any(map(_must_be_dense, flatten(user.results))))
        for user in value.users
    )
