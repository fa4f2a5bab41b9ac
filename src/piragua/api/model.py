"""Compiled programs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from piragua.api.nans import watched
from piragua.api.program import Program, in_order
from piragua.errors import InputError, PiraguaError
from piragua.ir import Array, LoDTensor, Value
from piragua.ir.lod import lengths_of, lod_of, with_lengths
from piragua.ir.types import is_inexact, is_integer
from piragua.passes.lod import remove_lod

PRECISIONS = ("float32", "bfloat16")
BACKENDS = ("native", "onednn", "reference")


class Model:
    """Call it with arrays, by position or in one dict, from any number of threads."""

    def __init__(
        self,
        program: Program,
        executable: Callable[[Sequence[Array]], list[Array]],
        options: tuple[str, int | None, str],
    ) -> None:
        self.program = program
        self.executable = executable
        self._options = options
        self._inputs = program.inputs
        self._output_levels = [len(output.type.lod) for output in program.outputs]

    def arrays(self, *inputs: Any) -> list[Array]:
        """The inputs, checked, as the executable takes them."""
        given = in_order(self._inputs, inputs)
        arrays = list(map(_conform, self._inputs, given))
        for wanted, array in zip(self._inputs, given, strict=True):
            arrays += _lengths(wanted, array) if wanted.type.lod else ()
        return arrays

    def __call__(self, *inputs: Any) -> list[Array]:
        results = self.executable(self.arrays(*inputs))
        lengths = iter(results[len(self._output_levels) :])
        return [
            with_lengths(result, islice(lengths, levels)) if levels else result
            for result, levels in zip(results, self._output_levels, strict=False)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        """Machine code does not travel: whoever unpickles it compiles for their own processor."""
        return compile, (self.program, *self._options)


def _conform(wanted: Value, given: Any) -> Array:
    """The input as an array of the wanted dtype. A conversion must not change its kind."""
    try:
        array: Array = np.asarray(given)
    except ValueError as error:
        raise InputError(f"input {wanted.name!r} is not an array: {error}") from None
    shape = wanted.shape
    if array.ndim != len(shape) or any(
        isinstance(size, int) and size != found
        for size, found in zip(shape, array.shape, strict=True)
    ):
        found = list(array.shape)
        raise InputError(f"input {wanted.name!r} must have shape {list(shape)}, got {found}")
    if array.dtype == wanted.dtype:
        return array
    if is_integer(wanted.dtype) and is_integer(array.dtype):
        if np.array_equal(converted := array.astype(wanted.dtype), array):
            return converted
        raise InputError(f"input {wanted.name!r} has values that do not fit in {wanted.dtype}")
    if is_inexact(wanted.dtype) and (array.dtype.kind == "f" or array.dtype.name == "bfloat16"):
        return array.astype(wanted.dtype)
    raise InputError(f"input {wanted.name!r} must be of type {wanted.dtype}, got {array.dtype}")


def _lengths(wanted: Value, given: Any) -> list[Array]:
    """The LoD as the arguments that `remove_lod` has added."""
    if (found := len(lod_of(given))) != (levels := len(wanted.type.lod)):
        message = f"must be a pg.LoDTensor with {levels} level(s) of offsets, got {found}"
        raise InputError(f"input {wanted.name!r} {message}")
    try:
        return lengths_of(LoDTensor(given, given.lod))  # The offsets may have been changed.
    except InputError as error:
        raise InputError(f"input {wanted.name!r}: {error}") from None


def compile(
    program: Program,
    backend: str = "native",
    threads: int | None = None,
    precision: str = "float32",
) -> Model:
    """One compilation serves every input size. `threads` defaults to the processors at hand."""
    if not isinstance(program, Program):
        raise PiraguaError(f"expected a Program from pg.load or pg.trace, got {program!r}")
    if backend not in BACKENDS:
        raise PiraguaError(f"backend must be one of {', '.join(BACKENDS)}; got {backend!r}")
    if precision not in (allowed := PRECISIONS[: 1 if backend == "reference" else None]):
        raise PiraguaError(f"precision must be one of {', '.join(allowed)}; got {precision!r}")
    if threads is not None and threads < 1:
        raise PiraguaError(f"threads must be at least 1, got {threads}")
    options, module = (backend, threads, precision), remove_lod(program.module)
    if backend == "reference":
        from piragua.backends.reference import Interpreter

        return Model(program, watched(module, Interpreter(module)), options)
    if backend == "onednn":
        from piragua.backends.onednn import OneDNNFunction

        return Model(program, watched(module, OneDNNFunction(module, threads, precision)), options)
    from piragua.backends.native import NativeFunction

    return Model(program, watched(module, NativeFunction(module, threads, precision)), options)
