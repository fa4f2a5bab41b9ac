"""One call of an op on arrays, as a function that can be traced."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from piragua.api.program import Program
from piragua.api.trace import Spec, trace
from piragua.ir import Array, LoDTensor, flatten, map_slots
from piragua.ir.types import FLOAT64, is_inexact
from piragua.passes.lower import lower
from piragua.schema import OpInfo
from piragua.tracing.calls import OpFunction

_TOLERANCE_BY_ITEMSIZE = {2: 2e-2, 4: 2e-5, 8: 1e-10, 16: 1e-10}


@dataclass(frozen=True)
class Call:
    info: OpInfo
    inputs: Sequence[Any]  # One slot of arrays per tensor input.
    attrs: Mapping[str, Any]

    @property
    def arrays(self) -> list[Array]:
        return list(map(np.asanyarray, flatten(self.inputs)))

    @property
    def differentiable(self) -> list[int]:
        """The positions in `arrays` that have a gradient."""
        pairs = zip(self.inputs, self.info.grad_semantics, strict=False)
        flags = [has_gradient for slot, has_gradient in pairs for _ in flatten([slot])]
        return [n for n, array in enumerate(self.arrays) if flags[n] and is_inexact(array.dtype)]

    def slots(self, members: Sequence[Any]) -> tuple[Any, ...]:
        """Other values, in the places of `arrays`."""
        remaining = iter(members)
        return map_slots(lambda _: next(remaining), self.inputs)

    def results(self, *members: Any) -> list[Any]:
        return OpFunction(self.info).results(*self.slots(members), **self.attrs)

    def __call__(self, *members: Any) -> list[Any]:
        return flatten(self.results(*members))

    def __str__(self) -> str:
        types = [f"{x.dtype}{list(x.shape)}" for x in self.arrays]
        attrs = [f"{name}={value!r}" for name, value in self.attrs.items()]
        return f"{self.info.name}({', '.join(types + attrs)})"


def like(original: Array, elements: Any) -> Array:
    """New elements, with the sequences of `original`."""
    lod = getattr(original, "lod", None)
    return LoDTensor(elements, lod) if lod else np.asarray(elements)


def widened(x: Array) -> Array:
    """A copy in float64 or complex128; integers stay as they are."""
    wide = np.complex128 if x.dtype.kind == "c" else FLOAT64
    return like(x, np.array(x, wide)) if is_inexact(x.dtype) else x


def traced(function: Callable[..., Any], arrays: Sequence[Array], dynamic: bool = False) -> Program:
    """With `dynamic`, the first input's leading size is unknown, as a batch size is."""
    specs = list(map(Spec.of, arrays))
    if dynamic and specs and arrays[0].ndim > 1 and len(arrays[0]) > 1:
        specs[0] = replace(specs[0], shape=[None, *arrays[0].shape[1:]])
    return trace(function, *specs)


def decomposed(program: Program) -> Program:
    return Program(replace(program.module, function=lower(program.module.function)))


def assert_same(
    actual: Sequence[Array], expected: Sequence[Array], where: str, slack: float = 1
) -> None:
    """Equal types, and elements that differ only by rounding, `slack` times over."""
    for found, wanted in zip(actual, expected, strict=True):
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (
            f"{where}: got {found.dtype}{list(found.shape)} for {wanted.dtype}{list(wanted.shape)}"
        )
        if not is_inexact(wanted.dtype):
            np.testing.assert_array_equal(found, wanted, where)
            continue
        tolerance = _TOLERANCE_BY_ITEMSIZE[wanted.real.dtype.itemsize] * slack
        found, wanted = found.astype(complex), wanted.astype(complex)
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(found, wanted, tolerance, tolerance * scale, err_msg=where)
