"""Whether entries agree with themselves and with each other. Each error says how to mend it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from piragua.errors import DefinitionError
from piragua.schema import registry
from piragua.schema.attributes import element_type, is_list_type
from piragua.schema.backward import links_of
from piragua.schema.grammar import Addition
from piragua.schema.info import REQUIRED, Attribute, Compat, OneDNN, OpInfo, Port
from piragua.schema.proto import proto_of


def check_entries(entries: Sequence[OpInfo | Addition]) -> None:
    """Against each other and the registry, which they have not yet joined."""
    new = {e.name: e for e in entries if isinstance(e, OpInfo) and not e.is_legacy}

    for name, info in new.items():
        if other := registry.declared(name):
            message = f"{name} is defined at {other.where} too; choose another name"
            raise DefinitionError(f"{info.where}: {message}")

    def lookup(name: str) -> OpInfo | None:
        return new.get(name) or registry.declared(name)

    for entry in entries:
        if isinstance(entry, Addition):
            found = _addition_problems(entry, lookup(entry.name))
        else:
            found = problems(entry, lookup(entry.forward[0] if entry.forward else ""))
        for problem in found:
            raise DefinitionError(f"{entry.where}: {entry.name}: {problem}")
    for info in new.values():
        backward = lookup(info.backward)
        if backward and backward.forward and not lookup(backward.forward[0]):
            message = f"`forward` names {backward.forward[0]}, which is no op; write {info.name}"
            raise DefinitionError(f"{backward.where}: {backward.name}: {message}")
        if backward and backward.forward and backward.name not in new:
            for problem in _backward_problems(backward, info):
                raise DefinitionError(f"{backward.where}: {backward.name}: {problem}")


def problems(info: OpInfo, forward: OpInfo | None) -> Iterator[str]:
    inputs, outputs = [port.name for port in info.tensors], [port.name for port in info.outputs]
    arguments = inputs + [attr.name for attr in info.attrs]
    for names in (arguments, outputs):
        for name, count in Counter(names).items():
            if count > 1:
                yield f"the name {name} is duplicated; rename one of them"
    for name in sorted(info.mentioned - {*arguments, *outputs}):
        yield f"{name} is not an argument or an output; those are {', '.join(arguments + outputs)}"
    for source, target in info.inplace.items():
        if source not in inputs or target not in outputs:
            yield f"({source} -> {target}) must pair one of {inputs} with one of {outputs}"
    for attr, following in zip(info.attrs, info.attrs[1:], strict=False):
        if attr.default is not REQUIRED and following.default is REQUIRED and not info.is_legacy:
            yield f"{following.name} follows an attribute with a default, so it needs one too"
    if info.compat:
        yield from _compat_problems(info, info.compat)
    if forward:
        yield from _backward_problems(info, forward)


def _addition_problems(entry: Addition, info: OpInfo | None) -> Iterator[str]:
    if info is None:
        return
    if not isinstance(entry.content, OneDNN):
        yield from _compat_problems(replace(info, where=entry.where), entry.content)
        return
    for attr in entry.content.extra_args:
        if attr.default is REQUIRED:
            yield f"the extra argument {attr.name} needs a default"


def _compat_problems(info: OpInfo, compat: Compat) -> Iterator[str]:
    """The maps may also name what only the gradient ops have."""
    proto_of(replace(info, compat=compat))
    attrs = [attr.name for attr in info.attrs]
    for name in sorted(compat.tensors.keys() - set(attrs)):
        yield f"`scalar` and `int_array` name {name}, but the attributes are {attrs}"


def _backward_problems(backward: OpInfo, forward: OpInfo) -> Iterator[str]:
    assert backward.forward is not None
    stated, links = backward.forward[1], links_of(backward)
    parts: list[tuple[str, Sequence[Port | Attribute], Sequence[Port | Attribute]]] = [
        ("inputs", stated.inputs, forward.tensors),
        ("attributes", stated.attrs, forward.attrs),
        ("outputs", stated.outputs, forward.outputs),
    ]
    for what, theirs, own in parts:
        left_out = own[len(theirs) :]
        if all(getattr(item, "default", REQUIRED) is not REQUIRED for item in left_out):
            own = own[: len(theirs)]
        if list(map(_kind, theirs)) != list(map(_kind, own)):
            yield (
                f"`forward` has the {what} ({_listed(theirs)}), but {forward.name} has "
                f"({_listed(own)}); copy them from {forward.where}"
            )
    available = (*links.inputs, *links.outputs, *links.output_grads)
    for port in backward.tensors:
        if port.name not in available:
            yield f"it cannot take {port.name}; choose among {', '.join(available)}"
    for attr in backward.attrs:
        if attr.name not in links.attrs and attr.default is REQUIRED:
            yield f"{attr.name} is not an attribute of {forward.name}, so it needs a default"
    gradients = (*links.input_grads, *(f"{name}_grad" for name in links.attrs))
    for port in backward.outputs:
        if port.name not in gradients:
            yield f"it cannot return {port.name}; choose among {', '.join(links.input_grads)}"


def _kind(item: Port | Attribute) -> tuple[str, bool]:
    if isinstance(item, Port):
        return "Tensor", item.is_list
    return element_type(item.type), is_list_type(item.type)


def _listed(items: Sequence[Port | Attribute]) -> str:
    return ", ".join(f"{item.type} {item.name}" for item in items)
