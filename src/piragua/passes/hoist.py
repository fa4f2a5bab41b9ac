"""Moves out of a loop what is the same in every turn."""

from __future__ import annotations

from piragua.ir import Block, Function, Operation
from piragua.ir.dims import Atom
from piragua.passes.rules import is_elementwise

# These cannot fail once their guards hold, so it does no harm if the loop makes no turn.
_SAFE = {
    *("transpose", "prim.reshape", "prim.broadcast", "prim.slice", "prim.pad", "prim.concat"),
    *("prim.constant", "prim.dims", "prim.iota", "prim.guard"),
    *("prim.reduce", "prim.matmul", "prim.conv"),
}


def hoist_invariants(function: Function) -> None:
    for loop in reversed(list(function.body.walk())):
        if loop.name in ("while", "scan") and loop.block is not None:
            _hoist(loop, loop.regions[0], loop.block)


def _hoist(loop: Operation, body: Block, outer: Block) -> None:
    before = frozenset[Atom]().union(*(value.type.symbols for value in loop.inputs))
    changing = {name for arg in body.args for name in arg.type.symbols - before if name[0] == "_"}
    for op in body.ops:
        sources = (value.producer.block if value.producer else value.owner for value in op.inputs)
        is_invariant = body not in sources and changing.isdisjoint(op.used_symbols)
        if is_invariant and (op.name in _SAFE or is_elementwise(op)):
            body.remove(op)
            outer.insert(op, loop)
        else:
            changing |= op.new_symbols
