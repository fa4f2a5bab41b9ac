"""What a YAML entry says about an op, frozen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any

from piragua.ir import Operation
from piragua.schema.attributes import coerce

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

    @property
    def type(self) -> str:
        return "Tensor[]" if self.is_list else "Tensor"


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
    extra_inputs: tuple[str, ...] = ()
    extra_outputs: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()  # Arguments that only the PIR op has.
    backward: Mapping[str, str] = field(default_factory=dict)  # The gradient ops' legacy names.
    enums: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # By legacy name.

    def merged(self, later: Compat) -> Compat:
        """`op_compat.yaml` may spread an op over several entries."""
        parts: dict[str, Any] = {
            name: {**mine, **vars(later)[name]}
            if isinstance(mine, Mapping)
            else mine + vars(later)[name]
            for name, mine in vars(self).items()
            if name != "op"
        }
        return Compat(self.op, **parts)


@dataclass(frozen=True)
class OneDNN:
    """What the op's twin in the `onednn_op` dialect adds."""

    extra_args: tuple[Attribute, ...] = ()
    data_format_tensors: tuple[str, ...] = ()
    dynamic_fallback: bool = False
    traits: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Call:
    """A function or op by name. An argument is one of the op's own, or else C++ text."""

    function: str
    arguments: tuple[str, ...]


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
    infer_meta: Call | None = None
    kernel: Call | None = None
    invoke: Call | None = None
    onednn: OneDNN | None = None
    mentioned: frozenset[str] = frozenset()  # What `optional` and the like name, for the checks.
    writes_inputs: bool = False  # The form `name_`: the same op, whose results replace `inplace`.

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

    def check(self, op: Operation) -> None:
        """For ops that no builder made: raises TypeError or ValueError unless they fit."""
        ports = zip_longest(self.inputs, op.operands)
        for port, slot in (*ports, *zip_longest(self.outputs, op.results)):
            if port is None:
                raise ValueError(f"{self.name} has too many operands or results")
            if slot and not port.is_mutable_attribute and isinstance(slot, tuple) != port.is_list:
                raise ValueError(f"{port.name} must {'' if port.is_list else 'not '}be a list")
        given = {port.name for port, slot in zip(self.inputs, op.operands, strict=False) if slot}
        required = [port.name for port in self.tensors if not port.optional]
        required += [attr.name for attr in self.attrs if attr.default is REQUIRED]
        if missing := [name for name in required if name not in given | op.attrs.keys()]:
            raise ValueError(f"{self.name} needs {missing[0]}")
        types = {attr.name: attr.type for attr in self.attrs}
        for name, value in op.attrs.items():
            if name not in types:
                raise ValueError(f"{self.name} has no attribute {name}")
            op.attrs[name] = coerce(types[name], value)

    def __reduce__(self) -> tuple[Any, ...]:
        """By name, as functions pickle: the rules live in the registry."""
        from piragua.schema.registry import op_info

        return op_info, (self.name,)
