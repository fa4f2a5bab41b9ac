"""The legacy view of an op, generated from its definition: slots, attributes and their checker."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from piragua.errors import DefinitionError, InferError, PiraguaError
from piragua.schema import registry
from piragua.schema.attributes import DTYPE_CODES, coerce, element_type, is_list_type
from piragua.schema.info import REQUIRED, Attribute, Compat, OpInfo, Port, TensorSlots
from piragua.schema.roles import ROLES, OpRole

_TYPE_NAMES = {
    "bool": "BOOLEAN",
    "int": "INT",
    "int64_t": "LONG",
    "float": "FLOAT",
    "double": "FLOAT64",
    "Scalar": "SCALAR",
}


@dataclass(frozen=True)
class Slot:
    name: str
    duplicable: bool = False
    dispensable: bool = False
    intermediate: bool = False
    extra: bool = False


@dataclass(frozen=True)
class ProtoAttribute:
    """An `extra` attribute is not one of the op's own arguments."""

    name: str
    declared_type: str
    default: Any = REQUIRED
    enum: Sequence[Any] = ()
    extra: bool = False
    support_tensor: bool = False

    @property
    def type(self) -> str:
        """As ProgramDesc's `AttrType` names it."""
        element = _TYPE_NAMES.get(element_type(self.declared_type), "STRING")
        return element + "S" * is_list_type(self.declared_type)


COMMON_ATTRIBUTES = (
    ProtoAttribute("op_role", "int", int(OpRole.NotSpecified), tuple(map(int, ROLES)), extra=True),
    ProtoAttribute("op_role_var", "str[]", (), extra=True),
    ProtoAttribute("op_namescope", "str", "", extra=True),
    ProtoAttribute("op_callstack", "str[]", (), extra=True),
    ProtoAttribute("op_device", "str", "", extra=True),
    ProtoAttribute("with_quant_attr", "bool", False, extra=True),
)


@dataclass(frozen=True)
class OpProto:
    type: str
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    attrs: tuple[ProtoAttribute, ...]

    @cached_property
    def _by_name(self) -> dict[str, ProtoAttribute]:
        return {attr.name: attr for attr in self.attrs}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {attr.name: attr.default for attr in self.attrs if attr.default is not REQUIRED}

    def check(self, attrs: Mapping[str, Any]) -> dict[str, Any]:
        """The attributes with their defaults, once each has a valid value and none is missing."""
        self.check_values(attrs)
        for attr in self.attrs:
            if attr.default is REQUIRED and attr.name not in attrs and not attr.support_tensor:
                raise InferError(f"{self.type}: the attribute {attr.name} is missing")
        return self.defaults | dict(attrs)

    def check_values(self, attrs: Mapping[str, Any]) -> None:
        """Unknown attributes pass: tools leave notes of their own on ops, such as calibrations."""
        for name, value in attrs.items():
            if (attr := self._by_name.get(name)) is None:
                continue
            try:
                value = coerce(attr.declared_type, value)
            except (TypeError, ValueError):
                message = f"{name} must be of type {attr.type}, got {value!r}"
                raise InferError(f"{self.type}: {message}") from None
            if attr.enum and value not in attr.enum:
                allowed = ", ".join(map(repr, attr.enum))
                raise InferError(f"{self.type}: {name} must be one of {allowed}; got {value!r}")


def op_proto(legacy_name: str) -> OpProto:
    """The op as a ProgramDesc has it, by its legacy name."""
    if (info := registry.find_legacy(legacy_name)) is None:
        renamed = (new := registry.find(legacy_name)) and new.compat
        close = difflib.get_close_matches(legacy_name, registry.legacy_names(), n=1)
        hints = "".join(f"; try {name!r}" for name in ([renamed.op] if renamed else close))
        raise PiraguaError(f"there is no legacy op {legacy_name!r}{hints}")
    return proto_of(info)


_generated: dict[str, tuple[OpInfo, OpProto]] = {}


def proto_of(info: OpInfo) -> OpProto:
    """Remembered, since the loader asks once per op of a file."""
    if info.name not in _generated or _generated[info.name][0] is not info:
        _generated[info.name] = info, _generate(info)
    return _generated[info.name][1]


def _generate(info: OpInfo) -> OpProto:
    compat = info.compat or Compat(info.name)
    tensors = [port for port in info.tensors if port.name not in compat.lacks]
    inputs = [*_slots(tensors, compat.inputs), *_overriding_slots(compat)]
    outputs = list(_slots(info.outputs, compat.outputs))
    inputs += (Slot(name, dispensable=True, extra=True) for name in compat.extra_inputs)
    outputs += (Slot(name, False, True, True, True) for name in compat.extra_outputs)
    attrs = [a for a in info.attrs if a.name not in compat.lacks and a.type != "Place"]
    own = [_attribute(attr, compat) for attr in attrs]
    extra = [replace(_attribute(attr, compat), extra=True) for attr in compat.extra]
    proto = OpProto(compat.op, tuple(inputs), tuple(outputs), (*own, *extra, *COMMON_ATTRIBUTES))
    names = Counter([slot.name for slot in inputs + outputs] + [attr.name for attr in proto.attrs])
    if duplicates := [name for name, count in names.items() if count > 1]:
        raise DefinitionError(
            f"{info.where}: the name {duplicates[0]} is duplicated in the legacy op {compat.op}; "
            "its inputs, outputs and attributes, the common ones too, must all differ"
        )
    return proto


def _slots(ports: Sequence[Port], renames: Mapping[str, str]) -> Iterator[Slot]:
    for port in ports:
        name = renames.get(port.name, port.name)
        yield Slot(name, port.is_list, port.optional and not port.intermediate, port.intermediate)


def _overriding_slots(compat: Compat) -> Iterator[Slot]:
    for slots in compat.tensors.values():
        for name, is_list in ((slots.tensor_name, False), (slots.tensors_name, True)):
            if name:
                yield Slot(name, duplicable=is_list, dispensable=True)


def _attribute(attr: Attribute, compat: Compat) -> ProtoAttribute:
    name, type, default = compat.attrs.get(attr.name, attr.name), attr.type, attr.default
    slots = compat.tensors.get(attr.name, TensorSlots())
    if type == "DataType":
        code = -1 if default is None else default is REQUIRED or DTYPE_CODES.key_of(default)
        type, default = "int", default if default is REQUIRED else code
    elif type == "IntArray" and slots.data_type == "int":
        type = "int[]"
    default = compat.defaults.get(name, default)
    type = "str" if isinstance(default, str) and type == "Scalar" else type  # As in `isclose`.
    default = tuple(default) if isinstance(default, list) else default
    return ProtoAttribute(name, type, default, compat.enums.get(name, ()), False, slots.mutable)
