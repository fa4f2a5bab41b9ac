"""How a backward entry relates to its forward op."""

from __future__ import annotations

from dataclasses import dataclass, replace

from piragua.schema.info import Compat, OpInfo, Port, Signature


@dataclass(frozen=True)
class Links:
    """The backward op's name for each part of the forward op, in the forward op's order."""

    inputs: tuple[str, ...]
    attrs: tuple[str, ...]
    outputs: tuple[str, ...]
    input_grads: tuple[str, ...]
    output_grads: tuple[str, ...]


def links_of(backward: OpInfo) -> Links:
    assert backward.forward is not None
    signature = backward.forward[1]
    inputs, attrs, outputs = (
        tuple(item.name for item in items)
        for items in (signature.inputs, signature.attrs, signature.outputs)
    )
    grads = (tuple(f"{name}_grad" for name in names) for names in (inputs, outputs))
    return Links(inputs, attrs, outputs, *grads)


def differentiable(info: OpInfo, backward: OpInfo | None) -> frozenset[str]:
    """The inputs and attributes that have a gradient, by Paddle's rule."""
    # Where Paddle's orders end, a gradient op still has a body to differentiate.
    if "Primitive" in info.traits or (info.forward and backward is None):
        return frozenset(port.name for port in info.tensors)
    if backward is None:
        return frozenset()
    graded = {port.name[: -len("_grad")] for port in backward.outputs}
    pairs = zip(info.tensors, backward.forward[1].inputs if backward.forward else (), strict=False)
    names = {own.name for own, theirs in pairs if theirs.name in graded}
    return frozenset(names | graded & {attr.name for attr in info.attrs})


def may_have_gradient(info: OpInfo) -> bool:
    closed = info.traits & {"Primitive", "StopsGradient", "ForwardOnly"}
    return bool(info.tensors and info.outputs) and not closed


def made_backward(info: OpInfo) -> OpInfo:
    """The entry for an op that declares none: `x_grad` of every input, from all that it takes."""

    def grad_of(port: Port) -> Port:
        return Port(f"{port.name}_grad", port.is_list, port.optional)

    visible = [port for port in info.outputs if not port.intermediate]
    return OpInfo(
        name=f"{info.name}_grad",
        where=info.where,
        tensors=(*info.tensors, *map(grad_of, visible)),
        attrs=info.attrs,
        outputs=tuple(map(grad_of, info.tensors)),
        forward=(info.name, Signature(info.tensors, info.attrs, info.outputs)),
    )


def shared_compat(backward: OpInfo, forward: OpInfo) -> Compat | None:
    """A legacy gradient op has its forward op's slots, and `Out@GRAD` for the gradient of `Out`."""
    if (compat := forward.compat) is None:
        return None
    links, slots = links_of(backward), {**compat.inputs, **compat.outputs}
    ports = zip((*links.inputs, *links.outputs), (*forward.tensors, *forward.outputs), strict=False)
    names = {theirs: slots.get(own.name, own.name) for theirs, own in ports}
    if forward.forward:  # From the second order on, what was a gradient has a name of its own.
        names = {name: name if "grad" in slot.lower() else slot for name, slot in names.items()}
    names |= {f"{name}_grad": f"{slot}@GRAD" for name, slot in names.items()}
    own_attrs = {compat.attrs.get(attr.name, attr.name) for attr in backward.attrs}
    return replace(
        compat,
        op=compat.backward.get(backward.name, f"{compat.op}_grad"),
        extra=tuple(attr for attr in compat.extra if attr.name not in own_attrs),
        inputs={port.name: names.get(port.name, port.name) for port in backward.tensors},
        outputs={port.name: names.get(port.name, port.name) for port in backward.outputs},
    )
