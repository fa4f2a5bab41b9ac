"""Checks an op on its own samples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from piragua.api.model import compile
from piragua.api.program import Program
from piragua.api.trace import Spec, trace
from piragua.ir import Array, flatten, map_slots
from piragua.ir.parser import parse
from piragua.ir.printer import to_text
from piragua.ir.types import is_inexact
from piragua.passes.lower import lower
from piragua.schema import op_info, registry, rule
from piragua.tracing.calls import OpFunction
from piragua.tracing.samples import Case

_TOLERANCE_BY_ITEMSIZE = {2: 2e-2, 4: 2e-5, 8: 1e-10, 16: 1e-10}


def check_op(name: str, backends: Sequence[str] = ("native",)) -> None:
    for case in rule(name, "samples") or ():
        check_case(name, case, backends)


def check_case(name: str, case: Case, backends: Sequence[str]) -> None:
    function = OpFunction(op_info(name))
    inputs = case.draw(np.random.default_rng(0))
    arrays = flatten(inputs)
    expected = flatten(function.results(*inputs, **case.attrs))

    def call(*tensors: Any) -> list[Any]:
        members = iter(tensors)
        return flatten(function.results(*map_slots(lambda _: next(members), inputs), **case.attrs))

    for dynamic in (False, True):
        program = _traced(call, arrays, dynamic)
        text = to_text(program.module.function)
        assert to_text(parse(text, registry.find)) == text, f"{name}: the text does not round-trip"
        lowered = Program(replace(program.module, function=lower(program.module.function)))
        paths = {"decomposed": compile(lowered, "reference")}
        paths |= {backend: compile(program, backend) for backend in backends}
        for path, model in paths.items():
            where = f"{name} {case.attrs}, {path}, {'dynamic' if dynamic else 'static'} sizes"
            _assert_same(model(*arrays), expected, where)


def _traced(call: Callable[..., Any], arrays: Sequence[Array], dynamic: bool) -> Program:
    """With `dynamic`, the first input's leading size is unknown, as a batch size is."""
    shapes: list[list[Any]] = [list(array.shape) for array in arrays]
    if dynamic and shapes and len(shapes[0]) > 1 and shapes[0][0] > 1:
        shapes[0][0] = None
    pairs = zip(shapes, arrays, strict=True)
    return trace(call, *(Spec(s, x.dtype, lod_level=len(getattr(x, "lod", ()))) for s, x in pairs))


def _assert_same(actual: Sequence[Array], expected: Sequence[Array], where: str) -> None:
    for found, wanted in zip(actual, expected, strict=True):
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), where
        if not is_inexact(wanted.dtype):
            np.testing.assert_array_equal(found, wanted, where)
            continue
        tolerance = _TOLERANCE_BY_ITEMSIZE[wanted.real.dtype.itemsize]
        found, wanted = found.astype(complex), wanted.astype(complex)
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(found, wanted, tolerance, tolerance * scale, err_msg=where)
