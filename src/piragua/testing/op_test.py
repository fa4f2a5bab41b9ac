"""Paddle's `OpTest`: a test moves over by changing its imports."""

from __future__ import annotations

import random
import unittest
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from piragua.api.model import compile
from piragua.autodiff import grad, stop_gradient
from piragua.ir import Array
from piragua.ir.lod import lod_of
from piragua.ir.types import FLOAT16, FLOAT32, FLOAT64, bfloat16, is_bfloat16, is_inexact
from piragua.testing.calls import decomposed, traced, widened
from piragua.testing.described import Described, as_array
from piragua.testing.gradients import check_gradients
from piragua.tracing import Tensor

T = TypeVar("T")
Path = Callable[..., Sequence[Array]]

# The least (atol, rtol) of a half type's results, and the relative error allowed in a gradient.
_HALF_TOLERANCES = {FLOAT16: (1e-3, 1e-3), bfloat16(): (3e-2, 1e-2)}
_GRADIENT_LIMITS = {FLOAT64: 1e-7, FLOAT32: 0.005, FLOAT16: 0.01, bfloat16(): 0.03}
# Flags with which Paddle chooses among its executors. Here every path always runs.
_EXECUTOR_FLAGS = {
    *("check_pir", "check_prim", "check_prim_pir", "only_check_prim", "check_cinn"),
    *("check_auto_parallel", "check_symbol_infer", "in_place", "inplace_atol", "numeric_place"),
}


class CPUPlace:
    """The only place."""


def convert_float_to_uint16(array: Any) -> Array:
    """The bits of bfloat16, by truncation, as Paddle's tests make them."""
    return np.asarray(np.asarray(array, FLOAT32).view(np.uint32) >> 16, np.uint16)


def convert_uint16_to_float(array: Any) -> Array:
    return np.asarray(array, np.uint16).view(bfloat16()).astype(FLOAT32)


def skip_check_grad_ci(reason: str) -> Callable[[T], T]:
    """Paddle's suite demands a gradient check of each test, and this excuses one. Ours does not."""
    return lambda cls: cls


class OpTest(unittest.TestCase):
    """Set `op_type`, `inputs`, `attrs` and `outputs`, in legacy or PIR names, in `setUp`.

    A value is an array, `(array, sequence lengths)`, or a list of `(name, array)`.
    """

    op_type: str
    inputs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    attrs: Mapping[str, Any] = {}
    backends: Sequence[str] = ("reference", "native")

    @classmethod
    def setUpClass(cls) -> None:
        cls.addClassCleanup(np.random.set_state, np.random.get_state())
        cls.addClassCleanup(random.setstate, random.getstate())
        np.random.seed(123)
        random.seed(124)

    def check_output(
        self,
        atol: float = 1e-5,
        rtol: float = 1e-5,
        no_check_set: Collection[str] | None = None,
        equal_nan: bool = False,
        check_dygraph: bool = True,
        **flags: Any,
    ) -> None:
        """On every path, |actual - expected| <= atol + rtol * |expected| for all `outputs`."""
        op = self._described()
        expected = op.expected(self.outputs, no_check_set or ())
        paths = dict(self._paths(op, lambda form: op.select(form, expected), op.arrays, flags))
        if check_dygraph and "PIR" in op.forms:
            paths["eager"] = op.select(op.forms["PIR"], expected)
        for path, run in paths.items():
            for wanted, found in zip(expected, run(*op.arrays), strict=True):
                where = f"{self.op_type}: output {wanted.name}, path {path}"
                _compare_output(found, wanted.array, atol, rtol, equal_nan, where)

    def check_output_with_place(
        self, place: CPUPlace, atol: float = 0, *args: Any, **keywords: Any
    ) -> None:
        self.check_output(max(atol, 1e-6), *args, **keywords)

    def check_grad(
        self,
        inputs_to_check: str | Sequence[str],
        output_names: str | Sequence[str],
        no_grad_set: Collection[str] | None = None,
        numeric_grad_delta: float = 0.005,
        in_place: bool = False,
        max_relative_error: float | None = None,
        user_defined_grads: Sequence[Any] | None = None,
        user_defined_grad_outputs: Any = None,
        check_dygraph: bool = True,
        atol: float = 0,
        order: int = 1,
        **flags: Any,
    ) -> None:
        """Compare the gradient of the outputs' mean with finite differences, taken in float64.

        An error counts relative to its element, or for the smallest elements to the largest one,
        so a small gradient is checked as strictly as a large one. `order` adds higher derivatives.
        """
        op = self._described()
        checked = op.positions(_listed(inputs_to_check))
        stopped = [n for n, x in enumerate(op.inputs) if {x.name, x.slot} & set(no_grad_set or ())]
        outputs = op.named_outputs(self.outputs, _listed(output_names))

        def forward(form: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *xs: op.select(form, outputs)(
                *(stop_gradient(x) if n in stopped else x for n, x in enumerate(xs))
            )

        function = forward(next(iter(op.forms.values())))
        results = compile(traced(function, op.arrays), "reference")(*op.arrays)
        seeds = _seeds(results, user_defined_grad_outputs)
        unit = max(float(np.abs(seed).max(initial=0)) for seed in seeds) or 1.0

        def backward(form: Callable[..., Any]) -> Callable[..., Any]:
            def gradients(*args: Tensor) -> Any:
                xs, weights = args[: len(op.inputs)], args[len(op.inputs) :]
                return grad(forward(form)(*xs), [xs[n] for n in checked], weights)

            return gradients

        # Seeds of about 1 do not underflow in a half type.
        scaled = [np.asarray(seed / unit, y.dtype) for seed, y in zip(seeds, results, strict=True)]
        rng = np.random.default_rng(0)
        mixed = [np.asarray(rng.uniform(-1, 1, y.shape), y.dtype) for y in results]
        if user_defined_grads is None:
            expected = [
                _differences(function, op.arrays, n, seeds, numeric_grad_delta) for n in checked
            ]
        else:
            expected = [
                (as_array(given).astype(FLOAT64), np.zeros(())) for given in user_defined_grads
            ]
        for path, run in self._paths(op, backward, [*op.arrays, *scaled], flags):
            found, typical = run(*op.arrays, *scaled), run(*op.arrays, *mixed)
            for n, actual, other, (wanted, noise) in zip(
                checked, found, typical, expected, strict=True
            ):
                where = f"{self.op_type}: gradient of {op.inputs[n].name}, path {path}"
                # Terms that cancel, as in the mean of a softmax, leave rounding of their own size.
                rounding = 4 * _epsilon(actual) * unit * float(np.abs(other).max(initial=0))
                rounding *= float(np.abs(wanted).max(initial=0)) < rounding
                limit = max_relative_error or _GRADIENT_LIMITS[actual.dtype]
                if actual.dtype in _HALF_TOLERANCES:
                    limit = max(limit, _GRADIENT_LIMITS[actual.dtype])
                floor = np.abs(wanted).max(initial=0) * (1 if actual.dtype.itemsize == 2 else 1e-2)
                allowed = limit * np.maximum(np.abs(wanted), floor) + noise + rounding + atol
                _assert_within(actual.astype(FLOAT64) * unit, wanted, allowed, where)
        if order > 1:
            check_gradients(function, op.arrays, checked, order, self.backends, name=self.op_type)

    def check_grad_with_place(self, place: CPUPlace, *args: Any, **keywords: Any) -> None:
        self.check_grad(*args, **keywords)

    def _described(self) -> Described:
        return Described(self.op_type, self.inputs, self.attrs or {})

    def _paths(
        self,
        op: Described,
        wrap: Callable[..., Any],
        arrays: Sequence[Array],
        flags: Mapping[str, Any],
    ) -> Iterator[tuple[str, Path]]:
        if unknown := flags.keys() - _EXECUTOR_FLAGS - {"check_pir_onednn"}:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        backends = [*self.backends, *["onednn"] * bool(flags.get("check_pir_onednn"))]
        programs = {name: traced(wrap(form), arrays) for name, form in op.forms.items()}
        for name, program in programs.items():
            yield name, compile(program, "reference")
        program = next(iter(programs.values()))
        yield "decomposed", compile(decomposed(program), "reference")
        yield from ((name, compile(program, name)) for name in backends if name != "reference")


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _epsilon(array: Array) -> float:
    return 2.0**-8 if is_bfloat16(array.dtype) else float(np.finfo(array.dtype).eps)


def _seeds(results: Sequence[Array], given: Any) -> list[Array]:
    if given is None:
        return [np.full(y.shape, 1 / max(y.size * len(results), 1)) for y in results]
    listed = given if isinstance(given, list | tuple) else [given]
    pairs = zip(listed, results, strict=True)
    return [np.broadcast_to(as_array(seed).astype(FLOAT64), y.shape) for seed, y in pairs]


def _differences(
    function: Callable[..., Any],
    arrays: Sequence[Array],
    position: int,
    seeds: Sequence[Array],
    delta: float,
) -> tuple[Array, Array]:
    """Central differences, element by element, and the rounding error of each."""
    arrays = list(map(widened, arrays))
    model, x = compile(traced(function, arrays), "reference"), arrays[position]
    epsilon = max(map(_epsilon, model(*arrays)))
    delta = min(delta, 1e-5) if epsilon < 1e-15 else delta
    slopes, noise = np.zeros(x.shape), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        original, sides = x[index], []
        for moved in (original + delta, original - delta):
            x[index] = moved
            sides.append([y.astype(FLOAT64) for y in model(*arrays)])
        x[index] = original
        for after, before, seed in zip(*sides, seeds, strict=True):
            changed = after != before
            slopes[index] += ((after[changed] - before[changed]) * seed[changed]).sum() / (
                2 * delta
            )
            noise[index] += np.abs(after[changed] * seed[changed]).sum() * 2 * epsilon / delta
    return slopes, noise


def _compare_output(
    found: Array, wanted: Array, atol: float, rtol: float, equal_nan: bool, where: str
) -> None:
    if lod_of(wanted) and lod_of(found) != lod_of(wanted):
        raise AssertionError(f"{where}: the LoD is {lod_of(found)}, expected {lod_of(wanted)}")
    if not is_inexact(found.dtype):
        return _assert_within(found, wanted, 0, where)
    least_atol, least_rtol = _HALF_TOLERANCES.get(found.dtype, (0, 0))
    is_double = found.dtype == FLOAT64
    found, wanted = (
        np.asarray(x, np.result_type(is_bfloat16(x.dtype) or x, FLOAT64)) for x in (found, wanted)
    )
    size = np.where(np.isfinite(wanted), np.abs(wanted), 0)
    # Paddle allows float64 no absolute error; sums in another order need that of rounding.
    atol = 1e-14 * size.max(initial=0) if is_double else max(atol, least_atol)
    return _assert_within(found, wanted, atol + max(rtol, least_rtol) * size, where, equal_nan)


def _assert_within(
    found: Array, wanted: Array, allowed: Any, where: str, equal_nan: bool = False
) -> None:
    if found.shape != wanted.shape:
        raise AssertionError(f"{where}: the shape is {found.shape}, expected {wanted.shape}")
    with np.errstate(all="ignore"):
        error = np.abs(found.astype(complex) - wanted.astype(complex))
        is_right = (found == wanted) | (error < allowed)
        is_right |= equal_nan and np.isnan(found) & np.isnan(wanted)
        excess = np.nan_to_num(error / (allowed + 1e-300), nan=np.inf)
    if not is_right.all():
        worst = np.unravel_index(np.where(is_right, -1, excess).argmax(), found.shape)
        raise AssertionError(
            f"{where}: {np.sum(~is_right)} of {found.size} elements differ; the worst is "
            f"{list(map(int, worst))}: got {found[worst]}, expected {wanted[worst]}, "
            f"to within {np.broadcast_to(allowed, found.shape)[worst]:.3g}"
        )
