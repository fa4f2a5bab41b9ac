"""Paddle's YAML grammar -> `OpInfo`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import yaml

from piragua.errors import DefinitionError, InferError
from piragua.schema.attributes import is_known_type, parse_default
from piragua.schema.info import Attribute, Compat, OpInfo, Port, Signature, TensorSlots

_KEYS = {
    *(
        "op",
        "backward_op",
        "legacy_op",
        "args",
        "output",
        "optional",
        "intermediate",
        "inplace",
        "view",
    ),
    *("no_need_buffer", "backward", "forward", "support_tensor", "traits", "compat"),
}


def parse_entries(text: str, file: str) -> Iterator[OpInfo]:
    loader = yaml.CSafeLoader(text)
    root = loader.get_single_node()
    for node in root.value if root else ():
        where = f"{file}:{node.start_mark.line + 1}"
        try:
            yield _op_info(loader.construct_document(node), where)
        except (ValueError, TypeError, InferError) as error:
            raise DefinitionError(f"{where}: {error}") from None


def _op_info(entry: dict[str, Any], where: str) -> OpInfo:
    if unknown := set(entry) - _KEYS:
        raise ValueError(f"unknown key {min(unknown)!r}; the keys are {', '.join(sorted(_KEYS))}")
    name = entry.get("op") or entry.get("legacy_op") or entry["backward_op"]
    signature = _signature(entry["args"], entry.get("output", ""))
    compat = _compat(entry["compat"], name) if "compat" in entry else None
    mutable = set(_names(entry.get("support_tensor")))
    if compat:
        mutable |= {attr for attr, slots in compat.tensors.items() if slots.mutable}
    intermediate = _names(entry.get("intermediate"))
    optional = _names(entry.get("optional")) + intermediate

    def marked(port: Port) -> Port:
        return replace(
            port,
            optional=port.name in optional,
            intermediate=port.name in intermediate,
            no_need_buffer=port.name in _names(entry.get("no_need_buffer")),
        )

    aliases = f"{entry.get('inplace', '')} {entry.get('view', '')}"
    traits = (trait.rpartition("::")[2] for trait in _names(entry.get("traits")))
    return OpInfo(
        name=name,
        where=where,
        tensors=tuple(map(marked, signature.inputs)),
        attrs=tuple(replace(attr, mutable=attr.name in mutable) for attr in signature.attrs),
        outputs=tuple(map(marked, signature.outputs)),
        traits=frozenset(trait.removesuffix("Trait") for trait in traits),
        inplace=dict(re.findall(r"(\w+)\s*->\s*(\w+)", aliases)),
        backward=entry.get("backward", ""),
        forward=_forward(entry["forward"]) if "forward" in entry else None,
        compat=compat,
        is_legacy="legacy_op" in entry,
    )


def _names(listed: str | list[str] | None) -> list[str]:
    return listed if isinstance(listed, list) else _split(listed or "")


def _split(text: str) -> list[str]:
    """Split at the commas that are outside braces and quotes."""
    parts = re.findall(r'(?:\{[^}]*\}|"[^"]*"|[^,])+', text)
    return [part.strip() for part in parts if part.strip()]


def _forward(text: str) -> tuple[str, Signature]:
    match = re.fullmatch(r"\s*([\w.]+)\s*(\(.*\))\s*->\s*(.*)", text, re.DOTALL)
    if not match:
        raise ValueError(f"forward must read `name (args) -> outputs`, got {text!r}")
    return match[1], _signature(match[2], match[3])


def _signature(args: str, output: str) -> Signature:
    declared = list(map(_declaration, _split(args.strip().removeprefix("(").removesuffix(")"))))
    return Signature(
        tuple(item for item in declared if isinstance(item, Port)),
        tuple(item for item in declared if isinstance(item, Attribute)),
        tuple(map(_output, _split(output))),
    )


def _declaration(text: str) -> Port | Attribute:
    match = re.fullmatch(r"([\w()\[\]]+)\s+(\w+)\s*(?:=\s*(.+))?", text, re.DOTALL)
    if not match:
        raise ValueError(f"an argument must read `type name` or `type name = default`: {text!r}")
    type, name, default = match.groups()
    if type in ("Tensor", "Tensor[]"):
        return Port(name, is_list=type == "Tensor[]")
    if not is_known_type(type):
        raise ValueError(f"{name} has the unknown type {type}")
    attribute = Attribute(name, type)
    return (
        attribute if default is None else replace(attribute, default=parse_default(type, default))
    )


def _output(text: str) -> Port:
    match = re.fullmatch(r"Tensor(\[\])?\s*(?:\(\s*(\w+)\s*\))?\s*(?:\{.*\})?", text)
    if not match:
        raise ValueError(f"an output must read `Tensor(name)` or `Tensor[](name)`, got {text!r}")
    return Port(match[2] or "out", is_list=bool(match[1]))


def _compat(entry: dict[str, Any], name: str) -> Compat:
    tensors = {**entry.get("scalar", {}), **entry.get("int_array", {})}
    extra = map(_declaration, entry.get("extra", {}).get("attrs", ()))
    return Compat(
        op=entry.get("op", name),
        inputs=entry.get("inputs", {}),
        outputs=entry.get("outputs", {}),
        attrs=entry.get("attrs", {}),
        tensors={attr: TensorSlots(**slots) for attr, slots in tensors.items()},
        defaults=entry.get("defaults", {}),
        extra=tuple(item for item in extra if isinstance(item, Attribute)),
    )
