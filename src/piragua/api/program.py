"""A program: a function in the IR, with its parameters and the names of its outputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from piragua.autodiff.reverse import is_trainable
from piragua.autodiff.stops import KeepingStops, refresh_stop_gradient
from piragua.errors import InputError
from piragua.ir import Array, Module, Operation, Value
from piragua.ir.printer import to_text
from piragua.tracing import Tensor, as_tensor


class Program:
    def __init__(self, module: Module) -> None:
        self.module = module

    @property
    def inputs(self) -> list[Value]:
        return list(self.module.function.body.args)

    @property
    def outputs(self) -> list[Value]:
        named = zip(self.module.function.body.results, self.module.output_names, strict=True)
        return [Value(result.type, result.owner, name) for result, name in named]

    @property
    def ops(self) -> list[Operation]:
        """The top-level ops; those of control flow are in each op's `regions`."""
        return self.module.function.body.ops

    @property
    def parameters(self) -> dict[str, Array]:
        return dict(self.module.parameters)

    @property
    def trainable_parameters(self) -> dict[str, Array]:
        """Those that some op has a gradient for, which leaves out batch norm's statistics."""
        return {
            op.attrs["name"]: self.module.parameters[op.attrs["name"]]
            for op in self.module.function.body.walk()
            if op.name == "builtin.parameter" and is_trainable(op.result)
        }

    def with_parameters(self, parameters: Mapping[str, Any]) -> Program:
        """A program in which the named parameters have new values."""
        self._check_parameters(parameters)
        old = self.module.parameters
        new = {name: np.array(value, old[name].dtype) for name, value in parameters.items()}
        return Program(replace(self.module, parameters=old | new))

    def refresh_stop_gradient(self) -> None:
        """Let changed `stop_gradient` flags of inputs and parameters reach the ops that follow."""
        refresh_stop_gradient(self.module.function.body)

    def __call__(self, *inputs: Any, parameters: Mapping[str, Any] | None = None) -> list[Tensor]:
        """Inline the program into the current trace. Parameters that are not named are frozen."""
        self._check_parameters(parameters or {})
        pairs = zip(in_order(self.inputs, inputs), self.inputs, strict=True)
        args = [as_tensor(given, wanted.dtype) for given, wanted in pairs]
        replay = KeepingStops({**self.module.parameters, **(parameters or {})})
        return replay.call(self.module.function.body, args)

    def _check_parameters(self, parameters: Mapping[str, Any]) -> None:
        for name, value in parameters.items():
            if name not in self.module.parameters:
                raise InputError(f"the program has no parameter {name!r}")
            if (found := np.shape(value)) != (wanted := self.module.parameters[name].shape):
                raise InputError(f"parameter {name!r} must have shape {wanted}, got {found}")

    def __str__(self) -> str:
        return to_text(self.module.function)

    def __repr__(self) -> str:
        return f"<Program {self.inputs} -> {self.outputs}, {len(self.ops)} ops>"


def in_order(wanted: list[Value], given: tuple[Any, ...]) -> tuple[Any, ...]:
    """Inputs that were given by position or in one dict, in the program's order."""
    if len(given) == 1 and isinstance(given[0], Mapping):
        names = [value.name for value in wanted]
        if given[0].keys() != set(names):
            raise InputError(f"expected the inputs {names}, got {list(given[0])}")
        return tuple(given[0][name] for name in names)
    if len(given) != len(wanted):
        raise InputError(f"expected {len(wanted)} inputs {wanted}, got {len(given)}")
    return given
