"""Python functions -> programs."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from numpy.typing import DTypeLike

from piragua.api.program import Program
from piragua.errors import InputError
from piragua.ir import Array, Block, Dim, Function, Module, TensorType
from piragua.ir.dims import fresh_size, symbol
from piragua.ir.types import as_dtype
from piragua.passes.cleanup import remove_dead_code
from piragua.tracing import Tensor, as_tensor
from piragua.tracing.tracer import Tracer


@dataclass(frozen=True)
class Spec:
    """An input. A size is a number, a name that inputs may share, or None for any size."""

    shape: Sequence[int | str | None]
    dtype: DTypeLike = "float32"
    name: str = ""
    lod_level: int = 0

    @staticmethod
    def of(array: Array) -> Spec:
        return Spec(array.shape, array.dtype, lod_level=len(getattr(array, "lod", ())))

    def type(self, position: int) -> TensorType:
        shape = (_size(size, f"d{position}_{axis}") for axis, size in enumerate(self.shape))
        lod = tuple(fresh_size() for _ in range(self.lod_level))
        return TensorType(as_dtype(self.dtype), tuple(shape), lod)


def _size(size: int | str | None, default_name: str) -> Dim:
    if size is None or size == -1:
        return symbol(default_name)
    if isinstance(size, Integral) and int(size) >= 0:
        return int(size)
    reserved = r"min|max|complex|none|true|false|inf|nan|bool|b?[fiuc](8|16|32|64|128)"
    if not re.fullmatch(rf"(?!({reserved})$)[A-Za-z]\w*", str(size), re.ASCII):
        raise InputError(f"a size must be a count, None, or a name such as 'T'; got {size!r}")
    return symbol(str(size))


def trace(function: Callable[..., Any], *specs: Spec) -> Program:
    """Record what `function` does. It returns a tensor, a list of them, or a dict by name."""
    block = Block()
    with Tracer(block):
        args = [
            Tensor(block.add_arg(spec.type(position), spec.name or f"x{position}"))
            for position, spec in enumerate(specs)
        ]
        if len(set(names := [arg.name for arg in block.args])) < len(names):
            raise InputError(f"the names of the inputs must differ, got {names}")
        for arg in args:
            arg.stop_gradient = False
        results = function(*args)
        if not isinstance(results, Mapping):
            listed = results if isinstance(results, list | tuple) else [results]
            results = {f"fetch_name_{position}": x for position, x in enumerate(listed)}
        block.finish([as_tensor(result).value for result in results.values()])
    remove_dead_code(block)
    if foreign := block.captures():
        raise InputError(f"{foreign[0]!r} is not defined in this trace; pass it in as an input")
    return Program(Module(Function(block), {}, list(results)))
