"""Paddle's YAML grammar -> `OpInfo`, and the entries of other files that add to one."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml

from piragua.errors import DefinitionError, InferError
from piragua.schema.attributes import is_known_type, parse_default
from piragua.schema.info import (
    Attribute,
    Call,
    Compat,
    OneDNN,
    OpInfo,
    Port,
    Signature,
    TensorSlots,
)

_NAME_KEYS = ("op", "backward_op", "legacy_op")
# The last line's keys choose among devices and C++ classes, or state what is derived here.
_OP_KEYS = {
    *(*_NAME_KEYS, "args", "output", "optional", "intermediate", "inplace", "view", "traits"),
    *("no_need_buffer", "backward", "forward", "support_tensor", "compat"),
    *("infer_meta", "kernel", "invoke"),
    *("data_transform", "interfaces", "support_dygraph_mode", "composite"),
}
_INFER_META_KEYS = {"func", "param", "spmd_rule", "local_shape", "global_shape"}
_KERNEL_KEYS = {"func", "param", "data_type", "backend", "layout", "force_backend"}
_COMPAT_KEYS = {
    *("op", "backward", "inputs", "outputs", "attrs", "scalar", "int_array", "extra"),
    *("defaults", "enums", "lacks"),
    *("drop_empty_grad", "manual_signature", "get_expected_kernel_type", "complex_promote"),
}
_SLOT_KEYS = {"tensor_name", "tensors_name", "support_tensor", "data_type"}
_ONEDNN_KEYS = {"op", "extra_args", "data_format_tensors", "dynamic_fallback", "traits"}


@dataclass(frozen=True)
class Addition:
    """An entry of `op_compat.yaml` or of `onednn_ops_extra.yaml`."""

    name: str
    where: str
    content: Compat | OneDNN


class _Entry:
    """A mapping that knows the line of each key, for errors."""

    def __init__(self, loader: yaml.CSafeLoader, node: yaml.Node, file: str) -> None:
        self.where = f"{file}:{node.start_mark.line + 1}"
        if not isinstance(node, yaml.MappingNode):
            raise DefinitionError(f"{self.where}: an entry must read `- op: name`, then its keys")
        self.places = {key.value: f"{file}:{key.start_mark.line + 1}" for key, _ in node.value}
        self.items: dict[str, Any] = loader.construct_document(node)

    def read(self, key: str, parse: Callable[[Any], Any], default: Any = None) -> Any:
        try:
            return default if self.items.get(key) is None else parse(self.items[key])
        except (ValueError, InferError) as error:
            raise DefinitionError(f"{self.places[key]}: {key}: {error}") from None
        except (TypeError, AttributeError):
            message = f"{key} cannot be {self.items[key]!r}; see docs/operators.md for its form"
            raise DefinitionError(f"{self.places[key]}: {message}") from None

    def allow(self, keys: Collection[str]) -> None:
        for key, place in self.places.items():
            if key not in keys:
                raise DefinitionError(f"{place}: {_unknown_key(key, keys)}")


def parse_entries(text: str, file: str) -> Iterator[OpInfo | Addition]:
    loader = yaml.CSafeLoader(text)
    try:
        root = loader.get_single_node()
        if root and not isinstance(root, yaml.SequenceNode):
            raise DefinitionError(f"{file}:1: expected a list of entries, each starting `- op:`")
        for node in root.value if root else ():
            yield _parse(_Entry(loader, node, file))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", error)
        raise DefinitionError(f"{file}:{mark.line + 1 if mark else 1}: {problem}") from None


def _parse(entry: _Entry) -> OpInfo | Addition:
    keys = entry.items.keys()
    if "op" not in keys or keys & (_OP_KEYS - _COMPAT_KEYS - _ONEDNN_KEYS):
        return _op_info(entry)
    name, legacy_name = entry.read("op", _renamed, ("", ""))
    if keys <= _ONEDNN_KEYS and name == entry.items["op"]:
        return Addition(name, entry.where, _onednn(entry))
    entry.allow(_ONEDNN_KEYS if keys & _ONEDNN_KEYS != {"op"} else _COMPAT_KEYS)
    whole = entry.read("op", lambda _: _compat({**entry.items, "op": legacy_name}, name))
    return Addition(name, entry.where, whole)


def _op_info(entry: _Entry) -> OpInfo:
    entry.allow(_OP_KEYS)
    names = [entry.read(key, _name) for key in _NAME_KEYS if entry.items.get(key)]
    if len(names) != 1 or not entry.items.get("args"):
        raise DefinitionError(f"{entry.where}: an entry needs `op` or `backward_op`, and `args`")
    tensors, attrs = entry.read("args", _arguments)
    optional, intermediate, shape_only, mutable = (
        entry.read(key, _names, [])
        for key in ("optional", "intermediate", "no_need_buffer", "support_tensor")
    )
    outputs = entry.read("output", _outputs, ())
    declared = [item.name for item in (*tensors, *attrs)]

    def marked(port: Port) -> Port:
        return replace(
            port,
            optional=port.name in optional + intermediate,
            intermediate=port.name in intermediate,
            no_need_buffer=port.name in shape_only,
        )

    kernel = entry.read("kernel", lambda item: _bound(item, _KERNEL_KEYS, declared))
    params = list(kernel.arguments) if kernel else declared
    return OpInfo(
        name=names[0],
        where=entry.where,
        tensors=tuple(map(marked, tensors)),
        attrs=tuple(replace(attr, mutable=attr.name in mutable) for attr in attrs),
        outputs=tuple(map(marked, outputs)),
        traits=entry.read("traits", _traits, frozenset()),
        inplace=entry.read("inplace", _aliases, {}) | entry.read("view", _aliases, {}),
        backward=entry.read("backward", _name, ""),
        forward=entry.read("forward", _forward),
        compat=entry.read("compat", lambda item: _compat(item, names[0])),
        is_legacy="legacy_op" in entry.items,
        infer_meta=entry.read("infer_meta", lambda item: _bound(item, _INFER_META_KEYS, params)),
        kernel=kernel,
        invoke=entry.read("invoke", _call),
        mentioned=frozenset(optional + intermediate + shape_only + mutable),
    )


def _unknown_key(key: str, keys: Collection[str]) -> str:
    close = difflib.get_close_matches(str(key), keys, n=1)
    fix = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(sorted(keys))}"
    return f"unknown key {key!r}; {fix}"


def _only(mapping: Mapping[str, Any], keys: Collection[str]) -> Mapping[str, Any]:
    for key in mapping.keys() - set(keys):
        raise ValueError(_unknown_key(key, keys))
    return mapping


def _match(pattern: str, text: str, form: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, text.strip(), re.DOTALL | re.ASCII):
        return match
    raise ValueError(f"expected {form}, got {text!r}")


def _name(text: str) -> str:
    return _match(r"[A-Za-z_][\w.]*", text, "a name")[0]


def _renamed(text: str) -> tuple[str, str]:
    match = _match(r"(\w+)\s*(?:\(\s*(\w+)\s*\))?", text, "`name` or `name (legacy_name)`")
    return match[1], match[2] or match[1]


def _names(listed: str | list[str]) -> list[str]:
    return listed if isinstance(listed, list) else _split(listed)


def _split(text: str) -> list[str]:
    """Split at the commas that are outside braces and quotes."""
    parts = re.findall(r'(?:\{[^}]*\}|"[^"]*"|[^,])+', text)
    return [part.strip() for part in parts if part.strip()]


def _traits(listed: str | list[str]) -> frozenset[str]:
    return frozenset(trait.rpartition("::")[2].removesuffix("Trait") for trait in _names(listed))


def _aliases(text: str) -> dict[str, str]:
    pairs = (_match(r"\(?\s*(\w+)\s*->\s*(\w+)\s*\)?", p, "`(x -> out)`") for p in _split(text))
    return {pair[1]: pair[2] for pair in pairs}


def _forward(text: str) -> tuple[str, Signature]:
    match = _match(r"([\w.]+)\s*(\(.*\))\s*->\s*(.*)", text, "`name (args) -> outputs`")
    return match[1], Signature(*_arguments(match[2]), _outputs(match[3]))


def _arguments(text: str) -> tuple[tuple[Port, ...], tuple[Attribute, ...]]:
    declared = list(map(_declaration, _split(text.strip().removeprefix("(").removesuffix(")"))))
    tensors = tuple(item for item in declared if isinstance(item, Port))
    if late := [item.name for item in declared[len(tensors) :] if isinstance(item, Port)]:
        raise ValueError(f"tensors come before attributes: move {late[0]} forward")
    return tensors, tuple(item for item in declared if isinstance(item, Attribute))


def _declaration(text: str) -> Port | Attribute:
    form = "`type name` or `type name = default`"
    type, name, default = _match(r"([\w()\[\]]+)\s+(\w+)\s*(?:=\s*(.+))?", text, form).groups()
    if type in ("Tensor", "Tensor[]"):
        return Port(name, is_list=type == "Tensor[]")
    if not is_known_type(type):
        raise ValueError(f"{name} has the unknown type {type}; try int, float, bool, str or int[]")
    try:
        return Attribute(name, type, *([parse_default(type, default)] if default else []))
    except (ValueError, TypeError):
        raise ValueError(f"the default of {name} must be of type {type}, got {default}") from None


def _attributes(listed: str | list[str]) -> tuple[Attribute, ...]:
    return tuple(item for item in map(_declaration, _names(listed)) if isinstance(item, Attribute))


def _outputs(text: str) -> tuple[Port, ...]:
    pattern, form = r"Tensor(\[\])?\s*(?:\(\s*(\w+)\s*\))?\s*(?:\{.*\})?", "`Tensor(name)`"
    matches = (_match(pattern, part, form) for part in _split(text))
    return tuple(Port(match[2] or "out", is_list=bool(match[1])) for match in matches)


def _call(text: str) -> Call:
    match = _match(r"(\w+)\s*\((.*)\)", text, "`op(arguments)`")
    return Call(match[1], tuple(_split(match[2])))


def _bound(item: Mapping[str, Any], keys: Collection[str], default: list[str]) -> Call:
    """Of a kernel's variants, `scale {dense -> dense}, scale_sr {...}`, the first is taken."""
    function = _match(r"(\w+).*", _only(item, keys).get("func", ""), "a `func`")[1]
    return Call(function, tuple(map(str, _names(item.get("param", default)))))


def _compat(entry: Mapping[str, Any], name: str) -> Compat:
    tensors = {**_only(entry, _COMPAT_KEYS).get("scalar", {}), **entry.get("int_array", {})}
    extra = _only(entry.get("extra", {}), ("attrs", "inputs", "outputs"))
    return Compat(
        op=entry.get("op", name),
        inputs={**entry.get("inputs", {})},
        outputs={**entry.get("outputs", {})},
        attrs={**entry.get("attrs", {})},
        tensors={attr: TensorSlots(**_only(slots, _SLOT_KEYS)) for attr, slots in tensors.items()},
        defaults={**entry.get("defaults", {})},
        extra=_attributes(extra.get("attrs", [])),
        extra_inputs=tuple(_names(extra.get("inputs", []))),
        extra_outputs=tuple(_names(extra.get("outputs", []))),
        lacks=tuple(_names(entry.get("lacks", []))),
        backward=dict(map(_renamed, _names(entry.get("backward", [])))),
        enums={**entry.get("enums", {})},
    )


def _onednn(entry: _Entry) -> OneDNN:
    return OneDNN(
        extra_args=entry.read("extra_args", _attributes, ()),
        data_format_tensors=tuple(entry.read("data_format_tensors", _names, [])),
        dynamic_fallback=entry.read("dynamic_fallback", bool, False),
        traits=entry.read("traits", _traits, frozenset()),
    )
