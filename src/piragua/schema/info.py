"""What a YAML entry says about an op, frozen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

REQUIRED: Any = type("Required", (), {"__repr__": lambda self: "REQUIRED"})()


@dataclass(frozen=True)
class Port:
    """An input or an output."""

    name: str
    is_list: bool = False
    optional: bool = False
    intermediate: bool = False
    no_need_buffer: bool = False
    is_mutable_attribute: bool = False
    with_grad_semantic: bool = False


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    default: Any = REQUIRED
    mutable: bool = False


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Port, ...]
    attrs: tuple[Attribute, ...]
    outputs: tuple[Port, ...]


@dataclass(frozen=True)
class TensorSlots:
    """The legacy slots through which a tensor overrides an attribute."""

    tensor_name: str = ""
    tensors_name: str = ""
    support_tensor: bool = False
    data_type: str = ""

    @property
    def mutable(self) -> bool:
        return bool(self.tensor_name or self.tensors_name or self.support_tensor)


@dataclass(frozen=True)
class Compat:
    """The op in a ProgramDesc. Maps read new name -> legacy name; the rest are unchanged."""

    op: str
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    attrs: Mapping[str, str] = field(default_factory=dict)
    tensors: Mapping[str, TensorSlots] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)  # By legacy name, where they differ.
    extra: tuple[Attribute, ...] = ()


@dataclass(frozen=True)
class OpInfo:
    name: str
    where: str
    tensors: tuple[Port, ...]
    attrs: tuple[Attribute, ...]
    outputs: tuple[Port, ...]
    traits: frozenset[str] = frozenset()
    inplace: Mapping[str, str] = field(default_factory=dict)  # Input -> output.
    backward: str = ""
    forward: tuple[str, Signature] | None = None
    compat: Compat | None = None
    differentiable: frozenset[str] = frozenset()
    is_legacy: bool = False  # A `legacy_op` entry: it has no PIR form, only a translation.

    @cached_property
    def inputs(self) -> tuple[Port, ...]:
        """The operands: tensors, then mutable attributes, as in Paddle."""
        mutable = (Port(a.name, is_mutable_attribute=True) for a in self.attrs if a.mutable)
        return tuple(
            Port(**{**vars(port), "with_grad_semantic": port.name in self.differentiable})
            for port in (*self.tensors, *mutable)
        )

    @cached_property
    def grad_semantics(self) -> tuple[bool, ...]:
        return tuple(port.with_grad_semantic for port in self.inputs)

    @property
    def has_effect(self) -> bool:
        return "SideEffect" in self.traits

    def __reduce__(self) -> tuple[Any, ...]:
        """By name, as functions pickle: the rules live in the registry."""
        from piragua.schema.registry import op_info

        return op_info, (self.name,)
