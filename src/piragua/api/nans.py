"""`PIRAGUA_DEBUG_NANS=1`: a call whose results hold a NaN fails, and names the op that made it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from piragua.errors import PiraguaError
from piragua.ir import Array, Module, Operation, flatten
from piragua.ir.types import is_inexact
from piragua.tracing import as_tensor
from piragua.tracing.evaluator import Evaluator
from piragua.tracing.replay import Replay

Executable: TypeAlias = Callable[[Sequence[Array]], list[Array]]


class NaNError(PiraguaError):
    """A program's results hold a NaN."""


def watched(module: Module, executable: Executable) -> Executable:
    """Calls run at full speed until one gives a NaN; that one is repeated op by op."""
    if os.environ.get("PIRAGUA_DEBUG_NANS", "") in ("", "0"):
        return executable
    return _Watched(module, executable)


class _Watched:
    def __init__(self, module: Module, executable: Executable) -> None:
        self._module, self._executable = module, executable

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        results = self._executable(inputs)
        if any(map(_has_nan, results)):
            _find_first(self._module, inputs)
        return results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._executable, name)


def _has_nan(array: Any) -> bool:
    return is_inexact(array.dtype) and bool(np.isnan(array).any())


def _find_first(module: Module, inputs: Sequence[Array]) -> None:
    body = module.function.body
    for arg, array in zip(body.args, inputs, strict=True):
        if _has_nan(array):
            raise NaNError(f"the input {arg!r} holds a NaN")
    with Evaluator():
        _Search(module.parameters).call(body, list(map(as_tensor, inputs)))
    raise NaNError("the results hold a NaN, but on the reference backend they do not")


class _Search(Replay):
    def op(self, op: Operation, operands: tuple[Any, ...], attrs: dict[str, Any]) -> Sequence[Any]:
        results = super().op(op, operands, attrs)
        if any(_has_nan(x.constant) for x in flatten(results)):
            origin, name = op.origin, op.attrs.get("name", "")
            notes = {"from": origin.source, "in scope": origin.scope, "in the role": origin.role}
            lines = [f"{op.name} {name}".rstrip() + " made the first NaN", repr(op)]
            raise NaNError("\n  ".join(lines + [f"{k} {v}" for k, v in notes.items() if v]))
        return results
