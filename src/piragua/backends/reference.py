"""The reference backend: each op's NumPy `reference`, one after the other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from piragua.ir import Array, Module
from piragua.tracing import as_tensor
from piragua.tracing.evaluator import Evaluator
from piragua.tracing.replay import Replay


class Interpreter:
    def __init__(self, module: Module) -> None:
        self.module = module

    def __call__(self, inputs: Sequence[Array]) -> list[Array]:
        with Evaluator():
            args = list(map(as_tensor, inputs))
            results = Replay(self.module.parameters).call(self.module.function.body, args)
        arrays: list[Any] = [result.constant for result in results]
        return [array.copy() for array in arrays]
