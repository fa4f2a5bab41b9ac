"""The bodies of `*_grad`, `*_double_grad` and `*_triple_grad`: each forward op, differentiated.

A backward op often leaves out arguments of its forward op (`exp_grad` has `out`, and no `x`).
Stand-ins of a plausible type take their place, and must turn out to be unused. Where that will not
do, the forward op has a `recover` rule: from the backward op's arguments, as keywords, it returns
a dict of forward arguments that lead to the same gradient.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from piragua.autodiff.reverse import pull_back
from piragua.autodiff.stops import KeepingStops
from piragua.errors import DefinitionError, InferError
from piragua.ir import Block, Value, flatten, map_slots
from piragua.ir.types import is_inexact
from piragua.ops.bindings import has_own_body
from piragua.passes.cleanup import remove_dead_code
from piragua.schema import REQUIRED, OpInfo, op_info, registry, rule
from piragua.schema.backward import Links, links_of
from piragua.tracing import Tensor, zeros_like
from piragua.tracing.builder import current
from piragua.tracing.calls import OpFunction
from piragua.tracing.recorder import Recorder


class Apart:
    """A block to differentiate in, when the active builder may be evaluating or lowering."""

    def __init__(self) -> None:
        self._block = Block()
        self._given: list[Tensor] = []
        self.recorder = Recorder(self._block, origin=current().origin)

    def argument(self, x: Any) -> Any:
        """What stands for the tensor `x` in the block."""
        if not isinstance(x, Tensor):
            return x
        type = x.type.with_content(None) if is_inexact(x.dtype) else x.type
        inner = Tensor(self._block.add_arg(type))
        inner.stop_gradient = False
        self._given.append(x)
        return inner

    def replayed(self, results: Sequence[Any]) -> tuple[Any, ...]:
        """These slots of the block's tensors, computed under the active builder."""
        self._block.finish(x.value for x in flatten(results))
        remove_dead_code(self._block)
        computed = iter(KeepingStops().block(self._block, *self._given))
        return map_slots(lambda _: next(computed), results)


@registry.derives("decompose")
def _derived_body(info: OpInfo) -> Callable[..., Any] | None:
    is_derived = info.forward and not has_own_body(info.name)
    return partial(_body, info) if is_derived else None


def _body(info: OpInfo, /, *tensors: Any, **attrs: Any) -> Any:
    assert info.forward is not None
    forward, links = op_info(info.forward[0]), links_of(info)
    given = dict(zip((port.name for port in info.tensors), tensors, strict=True)) | attrs
    if recover := rule(forward.name, "recover"):
        given |= recover(**given)
    else:
        _refuse_own_attributes(info, links, attrs)
    apart = Apart()
    inner = dict(zip(given, map_slots(apart.argument, given.values()), strict=True))
    missing = {
        name: map_slots(apart.argument, [_stand_in(name, given, links)])[0]
        for name, port in zip(links.inputs, forward.tensors, strict=True)
        if name not in given and (not port.optional or _namesakes(name, given))
    }
    with apart.recorder:
        results = _differentiate(info, forward, links, inner | missing)
    slots = apart.replayed(results)
    for name, slot in missing.items():
        if any(x.value.users for x in flatten([slot])):
            raise DefinitionError(
                f"{info.where}: the gradient of {forward.name} needs {name}, which {info.name} "
                f"does not take: add it to `args`, or give {forward.name} a `recover` rule"
            )
    return slots[0] if len(slots) == 1 else slots


def _refuse_own_attributes(info: OpInfo, links: Links, attrs: Mapping[str, Any]) -> None:
    for attr in info.attrs:
        if attr.name not in links.attrs and attr.default not in (REQUIRED, attrs[attr.name]):
            raise InferError(f"{attr.name} must be {attr.default}, got {attrs[attr.name]}")


def _namesakes(name: str, given: Mapping[str, Any]) -> list[Any]:
    """The arguments that have the type of `name`, going by their own: `grad_x_grad` for `x`."""

    def stem(name: str) -> str:
        return re.sub(r"^(fwd_|grad_)+|(_grad)+$", "", name)

    return [x for other, x in given.items() if stem(other) == stem(name) and x is not None]


def _stand_in(name: str, given: Mapping[str, Any], links: Links) -> Any:
    others = map(given.get, (*links.output_grads, *links.outputs, *links.inputs))
    candidates = (*_namesakes(name, given), *_namesakes("out", given), *others)
    return next(x for x in candidates if x is not None)


def _differentiate(
    info: OpInfo, forward: OpInfo, links: Links, given: Mapping[str, Any]
) -> list[Any]:
    inputs = [given.get(name) for name in links.inputs]
    pairs = zip(forward.attrs, links.attrs, strict=False)
    attrs = {attr.name: given[name] for attr, name in pairs if name in given}
    results = OpFunction(forward).results(*inputs, **attrs)

    def beside_results(names: tuple[str, ...]) -> list[tuple[Value, Tensor]]:
        return [
            (result.value, other)
            for slot, name in zip(results, names, strict=False)
            for result, other in zip(flatten([slot]), flatten([given.get(name)]), strict=False)
        ]

    found = pull_back(beside_results(links.output_grads), [x.value for x in flatten(inputs)])
    by_name = dict(zip(links.input_grads, inputs, strict=True))
    gradients = map_slots(
        lambda x: found[x.value] if x.value in found else zeros_like(x),
        (by_name.get(port.name) for port in info.outputs),
    )
    for result, known in beside_results(links.outputs):
        if result.type == known.type:
            result.replace_uses(known.value)
    return list(gradients)
