"""The structural invariants of the IR."""

from __future__ import annotations

from piragua.errors import PiraguaError
from piragua.ir.core import Block, Function, Operation, Value
from piragua.ir.dims import Atom, as_symbol
from piragua.ir.types import TensorType


class VerifyError(PiraguaError):
    """A function breaks an invariant of the IR."""


def verify(function: Function) -> None:
    """Check that values and symbols are defined before use, and that the links agree."""
    _verify_block(function.body, set(), set())


def _verify_block(block: Block, values: set[Value], symbols: set[Atom]) -> None:
    symbols = set(symbols)
    defined = list(block.args)
    values.update(defined)
    _define_symbols([arg.type for arg in block.args], symbols, "a block's arguments")
    if block.last is None or block.last.name != "return":
        raise VerifyError("a block must end in a return")
    for op in block:
        _verify_uses(op, values, symbols)
        if op.name == "return" and op is not block.last:
            raise VerifyError("a return must be the last op of its block")
        for region in op.regions:
            if region.parent is not op:
                raise VerifyError(f"{op!r}: a region belongs to another op")
            _verify_block(region, values, symbols)
        _define_symbols([value.type for value in op.outputs], symbols, repr(op))
        values.update(op.outputs)
        defined += op.outputs
    for value in defined:
        if any(user.block is None or value not in user.inputs for user in value.users):
            raise VerifyError(f"{value!r} lists a user that does not use it")
    values.difference_update(defined)


def _verify_uses(op: Operation, values: set[Value], symbols: set[Atom]) -> None:
    for value in op.inputs:
        if value not in values:
            raise VerifyError(f"{op!r} uses {value!r} where it is not defined")
        if op not in value.users:
            raise VerifyError(f"{op!r} is missing from the users of {value!r}")
    if unknown := op.used_symbols - symbols:
        raise VerifyError(f"{op!r} uses the size {min(unknown)} where it is not defined")


def _define_symbols(types: list[TensorType], symbols: set[Atom], where: str) -> None:
    symbols.update(filter(None, (as_symbol(dim) for type in types for dim in type.dims)))
    for type in types:
        if unknown := type.symbols - symbols:
            raise VerifyError(f"{where}: nothing defines the size {min(unknown)} of {type}")
