"""What the writers share: a builder that records only the ops of one format.

No format has symbolic sizes, so those that ops need are computed by more ops.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby
from typing import Any, Self

import numpy as np

from piragua.errors import FormatError
from piragua.formats.write.rewrites import REWRITES
from piragua.ir import Block, Dim, Expr, Function, Module, Operation, Value, flatten, map_slots
from piragua.ir.core import Slot
from piragua.ir.dims import Atom, as_symbol
from piragua.ir.types import INT64
from piragua.passes.cleanup import remove_dead_code, share_common_ops
from piragua.passes.lod import remove_lod
from piragua.passes.lower import retrace
from piragua.schema import OpInfo, rule
from piragua.tracing import Tensor, concat, from_dims, invocation, ops
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay

_SIZE_OPS = {"//": "floor_divide", "min": "minimum", "max": "maximum"}


class Unsupported(Exception):
    """The format has no direct way to say this op with these operands and attributes."""


def without_lod(module: Module) -> Module:
    """An input's offsets become further inputs, its lengths. Those of outputs are dropped."""
    plain, count = remove_lod(module), len(module.output_names)
    if len(plain.output_names) > count:
        plain.function.body.terminator.set_operands(plain.function.body.results[:count])
    return replace(plain, output_names=module.output_names)


class Translation(Recorder):
    """An op that `express` refuses is decomposed. One that cannot be is reported at the end."""

    format: str

    def __init__(self) -> None:
        super().__init__(Block())
        self._scopes = [self.block]
        self._sizes: dict[Dim, Tensor] = {}
        self._refused: dict[Operation, str] = {}

    @abstractmethod
    def express(self, info: OpInfo, op: Operation) -> tuple[Slot, ...]:
        """Record what stands for `op`, which is in no block, or raise `Unsupported`."""

    def translate(self, function: Function, replay: Replay) -> Function:
        translated = retrace(function, replay, self)
        share_common_ops(translated.body)
        remove_dead_code(translated.body)
        left = {self._refused[op]: None for op in translated.body.walk() if op in self._refused}
        if left:
            raise FormatError("\n  ".join([f"{self.format} cannot express these ops:", *left]))
        return translated

    def nested(self) -> Self:
        inner = super().nested()
        inner._scopes, inner._sizes = [*self._scopes, inner.block], dict(self._sizes)
        return inner

    def record(self, op: Operation) -> tuple[Slot, ...]:
        return super().insert(op)

    def insert(self, op: Operation) -> tuple[Slot, ...]:
        info = op.definition
        if not isinstance(info, OpInfo):
            return self.record(op)
        if info.name == "prim.guard":
            return ()
        if op.inputs and all(x.type.is_static and x.type.size == 0 for x in op.outputs):
            op.erase()  # Runtimes trip over empty tensors.
            return map_slots(lambda x: self.constant(np.zeros(x.shape, x.dtype)), op.results)
        with self.located(op.origin if op.origin.op else op.origin.within(info.name)):
            try:
                results = self.express(info, op)
            except Unsupported as reason:
                if not (decompose := rule(info.name, "decompose") or REWRITES.get(info.name)):
                    within = f" in {op.origin.op}" if op.origin.op not in ("", op.name) else ""
                    self._refused[op] = f"{op.name}{within}: {reason}"
                    return self.record(op)
                arguments = invocation.arguments(info, op.operands, op.attrs)
                results = invocation.call_decompose(info, decompose, *arguments)
        if op.block is None:
            op.erase()
        return results

    @staticmethod
    def call(form: Callable[..., Any], info: OpInfo, op: Operation, *first: Any) -> Any:
        """Call a function with the arguments of a rule. It may decline with `NotImplemented`."""
        inputs, keywords = invocation.arguments(info, op.operands, op.attrs)
        returned = form(*first, *inputs, **keywords)
        if returned is NotImplemented:
            raise Unsupported(
                f"not with {', '.join(str(x.type) for x in op.inputs)} and {op.attrs}"
            )
        return map_slots(lambda x: x.value, invocation.as_slots(info, returned))

    def dims(self, dims: Sequence[Dim]) -> Tensor:
        """An int64 vector."""
        parts: list[Tensor] = []
        for symbolic, group in groupby(dims, lambda dim: isinstance(dim, Expr)):
            run = list(group)
            parts += map(self.size, run) if symbolic else [from_dims(run)]
        return concat(parts) if parts else from_dims([])

    def size(self, dim: Dim) -> Tensor:
        """An int64 vector of one element."""
        if not isinstance(dim, Expr):
            return from_dims([dim])
        if dim not in self._sizes:
            terms = []
            for monomial, factor in sorted(dim.terms.items()):
                factors = list(map(self._atom, monomial))
                factors += [self.size(factor)] if factor != 1 or not monomial else []
                terms.append(reduce(Tensor.__mul__, factors))
            self._sizes[dim] = reduce(Tensor.__add__, terms)
        return self._sizes[dim]

    def _atom(self, atom: Atom) -> Tensor:
        if atom.expr not in self._sizes:
            self._sizes[atom.expr] = (
                self._read(atom)
                if atom.kind == "symbol"
                else getattr(ops, _SIZE_OPS[atom.kind])(*map(self.size, atom.args))
            )
        return self._sizes[atom.expr]

    def _read(self, symbol: Atom) -> Tensor:
        """From the first value whose type mentions the symbol, which is what defines it."""
        for block in self._scopes:
            values: list[Value] = [*block.args, *flatten(op.outputs for op in block)]
            for x in map(Tensor, values):
                names = list(map(as_symbol, x.type.dims))
                if symbol in names[: x.rank]:
                    return ops.shape64(x).narrow(0, names.index(symbol), 1)
                if symbol in (elements := names[x.rank + len(x.type.lod) :]):
                    return x.reshape((x.size,)).narrow(0, elements.index(symbol), 1).astype(INT64)
        raise Unsupported("it needs the number of sequences, which no op gives")
