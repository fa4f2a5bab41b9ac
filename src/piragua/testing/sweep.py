"""Checks an op on its own samples."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from piragua.api.model import compile
from piragua.autodiff import grad
from piragua.errors import PiraguaError
from piragua.ir import Array, flatten, map_slots
from piragua.ir.parser import parse
from piragua.ir.printer import to_text
from piragua.schema import OpInfo, op_info, registry, rule
from piragua.schema.backward import links_of
from piragua.testing.calls import Call, assert_same, decomposed, like, traced, widened
from piragua.testing.gradients import check_gradients
from piragua.tracing import Tensor
from piragua.tracing.samples import Case


def check_op(name: str, backends: Sequence[str] = ("native",), order: int = 1) -> None:
    """Every check on every sample, with derivatives up to `order`. Raises AssertionError."""
    for call in samples_of(name):
        check_values(call, backends)
        if order:
            check_derivatives(call, backends, order)
            check_backward(_smooth(call), order)


def checked_ops(with_users: bool = False) -> list[str]:
    """The ops that have checks of their own. A derived gradient op's are its forward op's."""
    # `builtin.parameter` is a part of a program, and has no value on its own.
    names = [name for name in registry.op_names() if not name.startswith("builtin.")]
    names = names if with_users else sorted(set(names) - registry.outside_ops())
    return [name for name in names if rule(name, "samples") or not op_info(name).forward]


def ops_of(module: str) -> list[str]:
    """Import a module, given by name or as a file, and return the ops whose rules it states."""
    name = Path(module).stem if module.endswith(".py") else module
    sys.path.insert(0, str(Path(module).parent) if module.endswith(".py") else "")
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise PiraguaError(f"cannot import {module}: {error}") from error
    finally:
        sys.path.pop(0)
    homes = {op: getattr(registry.rules_of(op), "__module__", "") for op in checked_ops(True)}
    return [op for op, home in homes.items() if f"{home}.".startswith(f"{name}.")]


def samples_of(name: str) -> list[Call]:
    cases = rule(name, "samples")
    assert cases, f"{name} has no `samples`, such as [case(f32[2, 3])]"
    return [_drawn(name, case) for case in cases]


def _drawn(name: str, case: Case) -> Call:
    return Call(op_info(name), case.draw(np.random.default_rng(0)), case.attrs)


def check_values(
    call: Call, backends: Sequence[str], sizes: Sequence[str] = ("static", "dynamic")
) -> None:
    """Inferred types, the text form, and the reference against decomposition and backends."""
    arrays = call.arrays
    expected = call(*arrays)
    for kind in sizes:
        program = traced(call, arrays, dynamic=kind == "dynamic")
        text = to_text(program.module.function)
        assert to_text(parse(text, registry.find)) == text, f"{call}: the text does not round-trip"
        paths = {"decomposed": compile(decomposed(program), "reference")}
        paths |= {backend: compile(program, backend) for backend in backends}
        for path, model in paths.items():
            assert_same(model(*arrays), expected, f"{call}, {path}, {kind} sizes")


def check_derivatives(call: Call, backends: Sequence[str], order: int) -> None:
    """The trait `SurrogateGradient` marks an op whose gradient is not its slope, on purpose."""
    call = _smooth(call)
    if call.differentiable and not call.info.traits & {"StopsGradient", "SurrogateGradient"}:
        paths = ["reference", *backends]
        check_gradients(call, call.arrays, call.differentiable, order, paths, True, str(call))


def _smooth(call: Call) -> Call:
    """The call in float64, moved a little off the ties, zeros and bounds that samples aim at."""
    rng, positions = np.random.default_rng(2), call.differentiable

    def moved(position: int, x: Array) -> Array:
        if position not in positions:
            return widened(x)
        shrink, shift = rng.uniform(0.002, 0.004, x.shape), rng.uniform(0.0005, 0.001, x.shape)
        return like(x, np.where(np.isfinite(x), widened(x), 1) * (1 - shrink) + shift)

    return replace(call, inputs=call.slots([moved(*pair) for pair in enumerate(call.arrays)]))


def check_backward(call: Call, depth: int) -> None:
    """The op's `*_grad` op against `pg.grad`; then that op's own, `depth` times in all."""
    backward = registry.find(call.info.backward)
    if backward is None or not call.differentiable or not depth:
        return
    links, rng = links_of(backward), np.random.default_rng(3)
    outputs = call.results(*call.arrays)
    seeds = map_slots(lambda y: like(y, rng.uniform(-1, 1, y.shape).astype(y.dtype)), outputs)
    names = (*links.inputs, *links.outputs, *links.output_grads)
    padded = [*call.inputs, *[None] * (len(links.inputs) - len(call.inputs))]
    known = dict(zip(names, (*padded, *outputs, *seeds), strict=True))
    backward_call = _backward_call(call, backward, known)
    if any(
        x is None and not p.optional
        for x, p in zip(backward_call.inputs, backward.tensors, strict=True)
    ):
        return  # It takes an intermediate result that only Paddle's own kernel makes.
    results = backward_call.results(*backward_call.arrays)
    by_name = dict(zip((port.name for port in backward.outputs), results, strict=True))
    taken = {port.name for port in backward.tensors}
    seeded = [n for n, name in enumerate(links.output_grads) if name in taken]

    def gradients(*tensors: Tensor) -> list[Tensor]:
        ys = call.results(*tensors)
        sources = [tensors[n] for n in call.differentiable]
        return flatten(
            grad(flatten(ys[n] for n in seeded), sources, flatten(seeds[n] for n in seeded))
        )

    expected = compile(traced(gradients, call.arrays), "reference")(*call.arrays)
    found = _aligned(call, [by_name.get(name) for name in links.input_grads])
    for position, wanted in zip(call.differentiable, expected, strict=True):
        where = f"{backward_call}, for argument {position} of {call}"
        assert found[position] is not None, f"{where}: the gradient is absent"
        assert_same([found[position] + 1], [wanted + 1], where, slack=1000)
    check_backward(backward_call, depth - 1)


def _backward_call(call: Call, backward: OpInfo, known: dict[str, Any]) -> Call:
    given = {a.name: call.attrs.get(a.name, a.default) for a in call.info.attrs}
    renamed = dict(zip(links_of(backward).attrs, given.values(), strict=False))
    attrs = {attr.name: renamed[attr.name] for attr in backward.attrs if attr.name in renamed}
    return Call(backward, [known.get(port.name) for port in backward.tensors], attrs)


def _aligned(call: Call, slots: Sequence[Any]) -> list[Any]:
    """One gradient or None per member of `call.arrays`."""
    return [
        gradient
        for inputs, gradients in zip(call.inputs, slots, strict=False)
        if inputs is not None
        for gradient in flatten([gradients]) or [None] * len(flatten([inputs]))
    ]
