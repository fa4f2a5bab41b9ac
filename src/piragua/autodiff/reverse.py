"""Reverse mode: walks back from values that are recorded, and records their gradients."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from piragua.autodiff.control import CONTROL_FLOW
from piragua.autodiff.stops import stop_gradient
from piragua.errors import DefinitionError
from piragua.ir import Operation, Value, flatten, map_slots
from piragua.ir.types import is_float
from piragua.ops.bindings import has_own_body
from piragua.schema import OpInfo, op_info, registry, rule
from piragua.schema.backward import links_of
from piragua.schema.roles import BACKWARD
from piragua.tracing import Tensor, invocation, zeros_like
from piragua.tracing.builder import current
from piragua.tracing.calls import OpFunction
from piragua.tracing.shapes import same_shape

Gradients: TypeAlias = dict[Value, Tensor]
Pairs: TypeAlias = Iterable[tuple[Value, Tensor | None]]


def pull_back(seeds: Pairs, sources: Collection[Value], leaves: Iterable[Value] = ()) -> Gradients:
    """The gradient of each source that the seeded values depend on.

    What `leaves` were computed from is left alone: they are the arguments of this derivative.
    """
    seeds = list(seeds)
    active = {value for value in sources if not value.stop_gradient}
    steps = []
    for op in _ancestors([value for value, _ in seeds], set(leaves)):
        if wanted := [value for value in _differentiable(op) if value in active]:
            steps.append((op, list(dict.fromkeys(wanted))))
            active.update(value for value in op.outputs if not value.stop_gradient)
    gradients: Gradients = {}

    def accumulate(pairs: Pairs) -> None:
        for value, gradient in pairs:
            if gradient is not None and value in active:
                gradient = _conformed(gradient, value)
                gradients[value] = gradients[value] + gradient if value in gradients else gradient

    accumulate(seeds)
    for op, wanted in reversed(steps):
        if given := {value: gradients[value] for value in op.outputs if value in gradients}:
            with current().located(replace(op.origin, role=BACKWARD)):
                accumulate(_step(op, given, wanted))
    return {value: gradients[value] for value in sources if value in gradients}


def _ancestors(values: Sequence[Value], leaves: set[Value]) -> Iterator[Operation]:
    """The ops through which gradients of `values` could flow, each after its operands' ops."""

    def producers(values: Iterable[Value]) -> Iterator[Operation]:
        flowing = (v for v in values if not v.stop_gradient and v not in leaves)
        return (value.producer for value in flowing if value.producer)

    seen: set[Operation] = set()
    stack: list[tuple[Operation | None, Iterator[Operation]]] = [(None, producers(values))]
    while stack:
        op = next(stack[-1][1], None)
        if op is None:
            if finished := stack.pop()[0]:
                yield finished
        elif op not in seen:
            seen.add(op)
            stack.append((op, producers(_differentiable(op))))


def _differentiable(op: Operation) -> list[Value]:
    if op.regions:
        return op.inputs + [value for region in op.regions for value in region.captures()]
    pairs = zip(op.operands, op_info(op.name).grad_semantics, strict=False)
    return flatten(slot for slot, has_gradient in pairs if has_gradient)


def is_trainable(value: Value) -> bool:
    users = (op for op in value.users if op.name != "return")
    return is_float(value.dtype) and any(value in _differentiable(op) for op in users)


def _conformed(gradient: Tensor, value: Value) -> Tensor:
    """Sizes that depend on data have other names each time that they are computed."""
    same_shape(gradient.shape, value.shape, "the shapes of a gradient and its value")
    return gradient.astype(value.dtype).reshape(value.shape)


def _step(op: Operation, given: Gradients, wanted: list[Value]) -> Pairs:
    """The gradients of one op's operands."""
    if op.regions:
        return CONTROL_FLOW[op.name](op, given, wanted, pull_back_through)
    info = op_info(op.name)
    with invocation.explained(info, op.operands, op.origin):
        tensors = op.operands[: len(info.tensors)]
        vjp, backward = rule(op.name, "vjp"), registry.find(info.backward)
        if not vjp or not set(wanted) <= set(flatten(tensors)):
            if rule(op.name, "decompose"):
                return _through_decomposition(op, info, given, wanted)
            if not vjp and not (backward and has_own_body(backward.name)):
                raise DefinitionError(
                    f"{info.where}: {op.name} has no derivative: give it `vjp` or `decompose`"
                )
        inputs, keywords = invocation.arguments(info, op.operands, op.attrs)
        outs = map_slots(Tensor, op.results)
        grads = map_slots(lambda out: given_or_zeros(given, out.value), outs)
        if vjp:
            grad, out = (grads[0], outs[0]) if len(outs) == 1 else (grads, outs)
            returned = _per_input(info, vjp(grad, out, *inputs, **keywords))
        else:
            assert backward is not None
            returned = _call_backward(backward, inputs, outs, grads, keywords)
        found = zip(tensors, returned, info.grad_semantics, strict=False)
        return [
            (value, _conformed(gradient, value))
            for slot, gradients, has_gradient in found
            if has_gradient and slot is not None and gradients is not None
            for value, gradient in zip(flatten([slot]), flatten([gradients]), strict=True)
            if gradient is not None and value in wanted
        ]


def given_or_zeros(given: Gradients, value: Value) -> Tensor:
    return given[value] if value in given else zeros_like(Tensor(value))


def _per_input(info: OpInfo, returned: Any) -> Sequence[Any]:
    is_bare = not isinstance(returned, tuple | list) or (
        [port.is_list for port in info.tensors] == [True] and isinstance(returned[0], Tensor)
    )
    gradients: Sequence[Any] = [returned] if is_bare else returned
    if len(gradients) != len(info.tensors):
        names = ", ".join(port.name for port in info.tensors)
        raise DefinitionError(
            f"{info.where}: the vjp of {info.name} must return one gradient or None for each of "
            f"({names}), got {len(gradients)}"
        )
    return gradients


def _call_backward(
    backward: OpInfo,
    inputs: Sequence[Any],
    outs: Sequence[Any],
    grads: Sequence[Any],
    keywords: dict[str, Any],
) -> list[Any]:
    links = links_of(backward)
    names = (*links.inputs, *links.outputs, *links.output_grads)
    known = dict(zip(names, (*inputs, *outs, *grads), strict=True))
    known |= dict(zip(links.attrs, keywords.values(), strict=False))
    taken = [port.name for port in backward.tensors] + [attr.name for attr in backward.attrs]
    results = OpFunction(backward).results(**{n: known[n] for n in taken if n in known})
    by_name = dict(zip((port.name for port in backward.outputs), results, strict=True))
    return [by_name.get(name) for name in links.input_grads]


def _through_decomposition(
    op: Operation, info: OpInfo, given: Gradients, wanted: list[Value]
) -> Pairs:
    """The decomposition is recorded again; lowering later shares it with the op's own."""

    def guarded(slot: Any, has_gradient: bool) -> Any:
        def stopped(value: Value) -> Value:
            return stop_gradient(Tensor(value)).value if value in wanted else value

        return slot if has_gradient else map_slots(stopped, [slot])[0]

    operands = list(map(guarded, op.operands, info.grad_semantics))
    with current().located(op.origin):
        inputs, keywords = invocation.arguments(info, operands, op.attrs)
        results = invocation.call_decompose(info, rule(op.name, "decompose"), inputs, keywords)
    pairs = zip(flatten(results), op.outputs, strict=True)
    return pull_back(((new, given.get(old)) for new, old in pairs), wanted, op.inputs).items()


def pull_back_through(
    function: Callable[[], Sequence[Tensor]],
    seeds: Sequence[Tensor | None],
    sources: Sequence[Value],
    leaves: Iterable[Value],
) -> list[Tensor]:
    """Record `function`, and return the gradient of each source: zeros if it is not used."""
    pairs = zip((result.value for result in function()), seeds, strict=True)
    gradients = pull_back(pairs, sources, [*sources, *leaves])
    return [given_or_zeros(gradients, value) for value in sources]
