"""An op as a test describes it, in legacy or PIR names, made into functions that can be traced."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np

from piragua.errors import PiraguaError
from piragua.formats.translators import translator
from piragua.ir import Array, LoDTensor, flatten
from piragua.ir.types import bfloat16, is_float
from piragua.schema import Compat, OpInfo, op_info, registry
from piragua.schema.proto import proto_of
from piragua.tracing import LegacyOp
from piragua.tracing.calls import OpFunction

# The input tensors -> the results by legacy slot.
Form: TypeAlias = Callable[..., Mapping[str, Any]]


@dataclass(frozen=True)
class Named:
    """The array `name`, which is member `index` of a slot that has its legacy name."""

    name: str
    slot: str
    index: int
    array: Array


def as_array(given: Any) -> Array:
    """Paddle's tests give bfloat16 as uint16, and LoD as `(array, sequence lengths)`."""
    if isinstance(given, tuple):
        levels = [accumulate(lengths, initial=0) for lengths in given[1]]
        return LoDTensor(as_array(given[0]), levels) if levels else as_array(given[0])
    array: Array = np.asanyarray(given)
    return array.view(bfloat16()) if array.dtype == np.uint16 else array


def _named(slots: Mapping[str, Any], renames: Mapping[str, str]) -> Iterator[Named]:
    for slot, given in slots.items():
        is_list = isinstance(given, list) and all(isinstance(item, tuple) for item in given)
        members = given if is_list else [] if given is None else [(slot, given)]
        for index, (name, array) in enumerate(members):
            yield Named(name, renames.get(slot, slot), index, as_array(array))


class Described:
    """`forms` has the op as a translated legacy op, as a PIR op, or both."""

    def __init__(self, type: str, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> None:
        new = registry.find(type)
        # Names collide across generations (`sum`), so the inputs' names settle it.
        is_pir = new is not None and (
            not translator(type) or (bool(inputs) and inputs.keys() <= {p.name for p in new.inputs})
        )
        if new is None and not translator(type):
            op_info(type)  # It raises the error that suggests a name.
        self.info: OpInfo | None = new if is_pir else registry.find_legacy(type) or new
        self.compat = (self.info and self.info.compat) or Compat(type)
        self.inputs = list(_named(inputs, self.compat.inputs))
        self.arrays = [named.array for named in self.inputs]
        self.attrs = {self.compat.attrs.get(name, name): value for name, value in attrs.items()}
        self.forms: dict[str, Form] = {}
        is_mapped = not registry.translation(self.compat.op)
        if not is_pir or (self.info and self.info.compat and is_mapped):
            self.forms["legacy"] = self._legacy
        if is_pir or is_mapped:
            self.forms["PIR"] = self._pir
        if is_pir:
            self._check_names(attrs)

    def _check_names(self, attrs: Collection[str]) -> None:
        assert self.info is not None
        known = {attr.name for attr in proto_of(self.info).attrs}
        for name in attrs:
            if self.compat.attrs.get(name, name) not in known:
                raise PiraguaError(f"{self.info.name} has no attribute {name!r}")

    def _op(self, tensors: Sequence[Any]) -> LegacyOp:
        inputs: dict[str, list[Any]] = {}
        for named, x in zip(self.inputs, tensors, strict=True):
            inputs.setdefault(named.slot, []).append(x)
        # A PIR test gives a mutable attribute's tensor among the inputs, under its own name.
        own = {attr.name for attr in self.info.attrs} & inputs.keys() if self.info else ()
        attrs = {
            self.compat.attrs.get(n, n): inputs[n][0] if len(inputs[n]) == 1 else inputs[n]
            for n in own
        }
        return LegacyOp(self.compat.op, inputs, self.attrs | attrs)

    def _legacy(self, *tensors: Any) -> Mapping[str, Any]:
        translate = translator(self.compat.op)
        assert translate is not None
        return translate(self._op(tensors))

    def _pir(self, *tensors: Any) -> Mapping[str, Any]:
        assert self.info is not None
        results = OpFunction(self.info).results(**self._op(tensors).arguments(self.info.name))
        names = (self.compat.outputs.get(port.name, port.name) for port in self.info.outputs)
        return dict(zip(names, results, strict=True))

    def positions(self, names: Sequence[str]) -> list[int]:
        found = []
        for name in names:
            slot = self.compat.inputs.get(name, name)
            members = [n for n, x in enumerate(self.inputs) if name == x.name or slot == x.slot]
            if not members or not all(is_float(self.arrays[n].dtype) for n in members):
                raise PiraguaError(
                    f"{name!r} is not a float input of {[x.name for x in self.inputs]}"
                )
            found += members
        return found

    def expected(self, outputs: Mapping[str, Any], skipped: Collection[str]) -> list[Named]:
        """The outputs to check. XShape serves only Paddle's own gradient ops."""
        slots = {"XShape", *(self.compat.outputs.get(name, name) for name in skipped)}
        named = _named(outputs, self.compat.outputs)
        return [x for x in named if x.slot not in slots and x.name not in skipped]

    def named_outputs(self, outputs: Mapping[str, Any], names: Sequence[str]) -> list[Named]:
        declared = list(_named(outputs, self.compat.outputs))
        slots = [self.compat.outputs.get(name, name) for name in names]
        return [
            named
            for name, slot in zip(names, slots, strict=True)
            for named in [x for x in declared if name == x.name or slot == x.slot]
            or [Named(name, slot, 0, np.empty(0))]
        ]

    def select(self, form: Form, outputs: Sequence[Named]) -> Callable[..., list[Any]]:
        def selected(*tensors: Any) -> list[Any]:
            results = {slot: flatten([x]) for slot, x in form(*tensors).items()}
            for output in outputs:
                if output.index >= len(results.get(output.slot, ())):
                    given = [slot for slot, members in results.items() if members]
                    raise AssertionError(
                        f"{self.compat.op} has no output {output.name}, only {given}"
                    )
            return [results[output.slot][output.index] for output in outputs]

        return selected
