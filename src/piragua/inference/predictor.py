"""A compiled model behind Paddle's input and output handles."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from piragua.api.model import Model
from piragua.errors import InputError
from piragua.inference.config import Config
from piragua.ir import Array, LoDTensor, Value

T = TypeVar("T")

DataType = enum.Enum(
    "DataType",
    ["FLOAT32", "INT64", "INT32", "UINT8", "INT8", "FLOAT16", "BOOL", "FLOAT64", "BFLOAT16"],
    start=0,
)


def get_num_bytes_of_data_type(type: DataType) -> int:
    return np.dtype(type.name.lower()).itemsize


class Tensor:
    """A handle on an input or an output. It stays valid from run to run."""

    def __init__(self, value: Value) -> None:
        self._value = value
        self._array: Array | None = None
        self._shape = [size if isinstance(size, int) else -1 for size in value.shape]
        self._lod: list[list[int]] = []

    def reshape(self, shape: Iterable[int]) -> None:
        """Never needed: an input takes the shape of the array that is copied in."""
        self._shape = list(shape)

    def copy_from_cpu(self, data: ArrayLike) -> None:
        self._array = np.array(data, order="C")
        self._shape = list(self._array.shape)

    def copy_to_cpu(self) -> Array:
        return self._held().copy()

    def set_lod(self, lod: Iterable[Iterable[int]]) -> None:
        self._lod = [list(level) for level in lod]

    def lod(self) -> list[list[int]]:
        return [list(level) for level in self._lod]

    def shape(self) -> list[int]:
        return list(self._shape)

    def type(self) -> DataType:
        return DataType[self._value.dtype.name.upper()]

    def _held(self) -> Array:
        if self._array is None:
            raise InputError(f"input {self._value.name!r} has no data: call copy_from_cpu first")
        return self._array

    def _with_lod(self) -> Array:
        return LoDTensor(self._held(), self._lod) if self._lod else self._held()


class _Output(Tensor):
    """The model's results are new arrays, so the first to ask gets one without a copy.

    Whoever asks twice for one run has it computed again, and from then on gets copies.
    """

    def __init__(self, value: Value, model: Model, position: int) -> None:
        super().__init__(value)
        self._model, self._position = model, position
        self._inputs: list[Array] | None = None
        self._gives_away = True

    def _receive(self, inputs: list[Array], result: Array) -> None:
        self._inputs, self._array = inputs, np.asarray(result)
        self._shape, self._lod = list(result.shape), getattr(result, "lod", [])

    def copy_to_cpu(self) -> Array:
        if self._inputs is None:
            raise InputError(f"output {self._value.name!r} has no data: call run first")
        if self._array is None:
            self._gives_away = False
            self._receive(self._inputs, self._model(*self._inputs)[self._position])
        if not self._gives_away:
            return super().copy_to_cpu()
        array, self._array = self._held(), None
        return array


class Predictor:
    """Its handles are for one thread at a time; give each thread a `clone`."""

    def __init__(self, model: Model | Config) -> None:
        self._model = model.compile() if isinstance(model, Config) else model
        program = self._model.program
        self._inputs = {value.name: Tensor(value) for value in program.inputs}
        self._outputs = {
            value.name: _Output(value, self._model, position)
            for position, value in enumerate(program.outputs)
        }

    def get_input_names(self) -> list[str]:
        return list(self._inputs)

    def get_output_names(self) -> list[str]:
        return list(self._model.program.module.output_names)

    def get_input_handle(self, name: str) -> Tensor:
        return _named(self._inputs, name, "input")

    def get_output_handle(self, name: str) -> Tensor:
        return _named(self._outputs, name, "output")

    def run(self, inputs: Sequence[ArrayLike] | None = None) -> Any:
        """Given arrays, it bypasses the handles and returns arrays."""
        if inputs is not None:
            return self._model(*inputs)
        arrays = [handle._with_lod() for handle in self._inputs.values()]
        results = self._model(*arrays)
        for handle in self._outputs.values():
            handle._receive(arrays, results[handle._position])
        return True

    def clone(self) -> Predictor:
        """New handles on the same machine code and weights."""
        return Predictor(self._model)

    def try_shrink_memory(self) -> None:
        executable: Any = self._model.executable
        executable.release_memory()

    clear_intermediate_tensor = try_shrink_memory


def _named(handles: Mapping[str, T], name: str, kind: str) -> T:
    if name not in handles:
        raise InputError(f"the model has no {kind} {name!r}; it has {list(handles)}")
    return handles[name]


def create_predictor(config: Config) -> Predictor:
    return Predictor(config)


class PredictorPool:
    def __init__(self, config: Config, size: int = 1) -> None:
        model = config.compile()
        self._predictors = [Predictor(model) for _ in range(size)]

    def retrieve(self, index: int) -> Predictor:
        return self._predictors[index]
