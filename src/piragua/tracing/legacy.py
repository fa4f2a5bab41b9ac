"""A ProgramDesc op as its translation sees it. Most need no rule: the compat maps do it all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from piragua.errors import InferError
from piragua.ir import DType, TensorType
from piragua.schema import REQUIRED, Attribute, Compat, op_info
from piragua.schema.attributes import DTYPE_CODES as DTYPE_CODES
from piragua.tracing.calls import OpFunction
from piragua.tracing.tensor import Tensor

Outputs: TypeAlias = Mapping[str, Tensor | Sequence[Tensor] | None]


def legacy_dtype(code: int) -> DType | None:
    """None for a negative code, which means that the attribute is not set."""
    if code >= 0 and code not in DTYPE_CODES:
        raise InferError(f"there is no element type with the code {code}")
    return DTYPE_CODES.get(code)


@dataclass
class LegacyOp:
    """Slots and attributes have their legacy names. A VAR attribute is a tensor in `attrs`.

    `declared` has, per output slot, the types that the file declares (-1 where unknown).
    `version` is that of the writer, such as 2004001, and 0 in old files.
    """

    type: str
    inputs: Mapping[str, Sequence[Tensor]]
    attrs: Mapping[str, Any]
    declared: Mapping[str, Sequence[TensorType | None]] = field(default_factory=dict)
    version: int = 0

    def __getitem__(self, slot: str) -> Tensor:
        if (x := self.get(slot)) is None:
            raise InferError(f"{self.type}: the input {slot} is missing")
        return x

    def get(self, slot: str) -> Tensor | None:
        return next(iter(self.inputs.get(slot, ())), None)

    def arguments(self, name: str) -> dict[str, Any]:
        """What the compat maps of the op `name` find here, as keywords of that op."""
        info = op_info(name)
        compat = info.compat or Compat(name)
        found: dict[str, Any] = {}
        for port in info.tensors:
            if tensors := self.inputs.get(compat.inputs.get(port.name, port.name)):
                found[port.name] = list(tensors) if port.is_list else tensors[0]
        for attr in info.attrs:
            if (value := self._attribute(attr, compat)) is not REQUIRED:
                found[attr.name] = value
        return found

    def _attribute(self, attr: Attribute, compat: Compat) -> Any:
        if slots := compat.tensors.get(attr.name):
            if (x := self.get(slots.tensor_name)) is not None:
                return x
            if tensors := self.inputs.get(slots.tensors_name):
                return list(tensors)
        name = compat.attrs.get(attr.name, attr.name)
        value = self.attrs.get(name, compat.defaults.get(name, REQUIRED))
        return legacy_dtype(value) if attr.type == "DataType" and isinstance(value, int) else value

    def build(self, name: str, /, **overrides: Any) -> dict[str, Any]:
        """Build the op `name` from `arguments`, and return its results by legacy slot."""
        info = op_info(name)
        results = OpFunction(info).results(**self.arguments(name) | overrides)
        renames = info.compat.outputs if info.compat else {}
        return {renames.get(p.name, p.name): x for p, x in zip(info.outputs, results, strict=True)}
