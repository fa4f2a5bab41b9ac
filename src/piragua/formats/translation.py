"""Builds the ops that one legacy op stands for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from piragua.autodiff import stop_gradient
from piragua.autodiff.reverse import given_or_zeros, pull_back
from piragua.ir import flatten
from piragua.schema import registry
from piragua.schema.proto import OpProto, proto_of
from piragua.tracing import LegacyOp, Outputs, Tensor, ops

GRAD = "@GRAD"
_FIRST_VERSION_WITH_0D = 2005000


@dataclass(frozen=True)
class Translator:
    rule: Callable[[LegacyOp], Outputs]
    proto: OpProto | None
    defaults: Mapping[str, Any]

    @staticmethod
    def find(type: str) -> Translator | None:
        rule, info = registry.translation(type), registry.find_legacy(type)
        if rule is None and info is None and "." not in type:
            info = registry.find(type)  # A user's op, which has the same names in both formats.
            info = None if info is None or info.compat else info
        if info is None:
            return None if rule is None else Translator(rule, None, {})
        proto = proto_of(info)
        if info.is_legacy:
            return None if rule is None else Translator(rule, proto, proto.defaults)
        return Translator(rule or (lambda op: op.build(info.name)), proto, {})

    def __call__(self, op: LegacyOp) -> Outputs:
        if self.proto is not None:
            self.proto.check_values({k: v for k, v in op.attrs.items() if not _has_tensors(v)})
        results = self.rule(replace(op, attrs={**self.defaults, **op.attrs}))
        return results if op.version >= _FIRST_VERSION_WITH_0D else _with_old_scalars(op, results)

    def gradient(self, wanted: Sequence[str], op: LegacyOp) -> Outputs:
        """The gradient op of this type. `op` has the forward op's inputs, and `Out@GRAD`."""
        leaves = {slot: list(map(_leaf, op.inputs[slot])) for slot in wanted}
        forward = {slot: xs for slot, xs in op.inputs.items() if not slot.endswith(GRAD)}
        results = self(replace(op, inputs=forward | leaves, declared={}))
        seeds = [
            (x.value, seed.reshape(x.shape))
            for slot, xs in results.items()
            for x, seed in zip(flatten([xs]), op.inputs.get(slot + GRAD, ()), strict=False)
        ]
        found = pull_back(seeds, [x.value for x in flatten(leaves.values())])
        return {s + GRAD: [given_or_zeros(found, x.value) for x in xs] for s, xs in leaves.items()}


def _has_tensors(value: Any) -> bool:
    return isinstance(value, Tensor | list)  # Constant lists are tuples.


def _leaf(x: Tensor) -> Tensor:
    leaf = stop_gradient(x)
    leaf.stop_gradient = False
    return leaf


def _with_old_scalars(op: LegacyOp, results: Outputs) -> Outputs:
    """Old programs rely on a scalar having the shape [1], as they declare."""
    reshaped = dict(results)
    for slot, types in op.declared.items():
        tensors = flatten([results.get(slot)])
        if len(tensors) == len(types):
            pairs = zip(tensors, types, strict=True)
            reshaped[slot] = [
                ops.reshape(x, [1]) if t and t.rank > x.rank == 0 else x for x, t in pairs
            ]
    return reshaped
