"""What builds each op of a ProgramDesc: its compat maps, its own translation, or a derivative."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from piragua.autodiff.grad_ops import Apart
from piragua.autodiff.reverse import given_or_zeros, pull_back
from piragua.ir import flatten
from piragua.schema import OpInfo, registry
from piragua.schema.proto import proto_of
from piragua.tracing import LegacyOp, Outputs, Tensor

Translator: TypeAlias = Callable[[LegacyOp], Outputs]

_GRAD = "@GRAD"


def translator(type: str) -> Translator | None:
    """None if the op is not supported."""
    own, info = registry.translation(type), registry.find_legacy(type)
    if own is None and info is None and "." not in type:
        # A user's op that has no legacy form is saved under its own names.
        info = new if (new := registry.find(type)) and not new.compat else None
    if own is None and info is not None and not info.is_legacy:
        own = partial(_by_maps, info)
    forward = type.removesuffix("_grad")
    if forward != type and not registry.translation(type) and registry.translation(forward):
        own = partial(_by_derivative, forward, own)
    return None if own is None else partial(_checked, own, info)


def _by_maps(info: OpInfo, op: LegacyOp) -> Outputs:
    return op.build(info.name)


def _checked(translate: Translator, info: OpInfo | None, op: LegacyOp) -> Outputs:
    if info is not None:
        proto = proto_of(info)
        proto.check_values({k: v for k, v in op.attrs.items() if not _is_computed(v)})
        if info.is_legacy:
            op = replace(op, attrs=proto.defaults | dict(op.attrs))
    # XShape only carries the shape of X to a gradient op, which X itself does as well.
    if "X" not in op.inputs and "XShape" in op.inputs:
        op = replace(op, inputs={**op.inputs, "X": op.inputs["XShape"]})
    results = translate(op)
    if "XShape" in op.declared and results.get("XShape") is None:
        return {**results, "XShape": op["X"]}
    return results


def _is_computed(attribute: object) -> bool:
    return any(isinstance(member, Tensor) for member in flatten([attribute]))


def _by_derivative(forward: str, by_maps: Translator | None, op: LegacyOp) -> Outputs:
    """An op that the maps cannot express has a gradient that they cannot express either."""
    translate, info = translator(forward), registry.find_legacy(forward)
    needed = [slot.name for slot in proto_of(info).inputs if not slot.dispensable] if info else []
    if by_maps and not op.inputs.keys() >= set(needed):
        return by_maps(op)
    assert translate is not None
    apart = Apart()
    inputs = {slot: list(map(apart.argument, tensors)) for slot, tensors in op.inputs.items()}
    with apart.recorder:
        results = translate(LegacyOp(forward, inputs, op.attrs, version=op.version))
        seeds = [
            (result.value, seed.reshape(result.shape))  # Old files give a number the shape [1].
            for slot, tensors in results.items()
            for result, seed in zip(flatten([tensors]), inputs.get(slot + _GRAD, ()), strict=False)
        ]
        sources = [[x.value for x in inputs[slot.removesuffix(_GRAD)]] for slot in op.declared]
        found = pull_back(seeds, flatten(sources))
        gradients = [[given_or_zeros(found, value) for value in slot] for slot in sources]
    return dict(zip(op.declared, apart.replayed(gradients), strict=True))
