"""Reads a ProgramDesc, the program format of Paddle 1 and 2."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

from google.protobuf.message import DecodeError

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.formats.proto import ATTR_FIELDS, SCALAR_FIELDS, ProgramDesc, VarKind
from piragua.formats.script import (
    Branch,
    Call,
    Input,
    Loop,
    Name,
    Script,
    Slots,
    Statement,
    Stored,
    assigned,
    select,
    structural,
)
from piragua.formats.structural import LEGACY_STRUCTURAL, STRUCTURAL
from piragua.formats.translators import Translator, translator
from piragua.ir import Origin, TensorType, flatten
from piragua.schema.roles import ROLES
from piragua.tracing import LegacyOp, Outputs, as_tensor, ops
from piragua.tracing.legacy import DTYPE_CODES

_FIRST_VERSION_WITH_0D = 2005000
# The first byte of each field that holds a message or a string, in its short and its padded form.
_MESSAGE_TAGS = bytes(
    padding | field << 3 | 2 for field in (1, 2, 3, 4, 5, 8) for padding in (0, 128)
)
_NEVER_STORED = (VarKind.FEED_MINIBATCH, VarKind.FETCH_LIST, VarKind.READER, VarKind.RAW)
_LIST_FIELDS = {field for field in ATTR_FIELDS if field.endswith("s") and field != "s"}


def read_program_desc(data: bytes) -> Script:
    limits.check_count("messages and strings", data, _MESSAGE_TAGS, limits.MAX_MESSAGES)
    try:
        program = ProgramDesc.FromString(data)
    except DecodeError:
        raise FormatError("the ProgramDesc is damaged or cut short") from None
    count = sum(len(block.ops) for block in program.blocks)
    limits.check_limit("the number of ops", count, limits.MAX_OPS)
    return _Reader(program).script()


class _DeclaredTypes(Mapping[Name, TensorType]):
    """Few are ever asked for, so they are converted on demand."""

    def __init__(self, variables: Mapping[Name, Any]) -> None:
        self.variables = variables

    def __getitem__(self, name: Name) -> TensorType:
        type = self.variables[name].type
        if type.type != VarKind.DENSE_TENSOR:
            raise KeyError(name)
        tensor = type.dense_tensor.tensor
        return TensorType(DTYPE_CODES[tensor.data_type], tuple(tensor.dims))

    def __iter__(self) -> Iterator[Name]:
        return (name for name in self.variables if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _Reader:
    def __init__(self, program: Any) -> None:
        self.blocks = program.blocks
        self.version = program.version.version
        self.variables = {v.name: v for block in reversed(self.blocks) for v in block.vars}
        self.declared = _DeclaredTypes(self.variables)
        self.feeds: dict[int, str] = {}
        self.fetches: dict[int, str] = {}
        self.translators = cache(translator)
        self.unread = set(range(len(self.blocks)))
        self.nesting = limits.Nesting()

    def script(self) -> Script:
        body = self._block(0)
        stored = [
            Stored(name, name, variable.stop_gradient)
            for name, variable in self.variables.items()
            if variable.persistable and variable.type.type not in _NEVER_STORED
        ]
        fed = [name for _, name in sorted(self.feeds.items())]
        if not self.feeds and not self.fetches:
            fed = sorted(v.name for v in self.blocks[0].vars if v.need_check_feed)
        inputs = list(map(self._input, fed))
        outputs: list[tuple[str, Name]] = [(n, n) for _, n in sorted(self.fetches.items())]
        return Script(inputs, stored, body, outputs, self.declared)

    def _input(self, name: str) -> Input:
        if name not in self.declared:
            raise FormatError(f"the input {name!r} is not declared as a tensor")
        lod_level = self.variables[name].type.dense_tensor.lod_level
        return Input(name, name, self.declared[name], lod_level)

    def _block(self, index: int) -> list[Statement]:
        if index not in self.unread:
            raise FormatError(f"block {index} is missing, or belongs to two ops")
        self.unread.remove(index)
        body: list[Statement] = [
            structural("create_array", Origin(f"the array {v.name}"), [], [[v.name]], {})
            for v in self.blocks[index].vars
            if v.type.type == VarKind.TENSOR_ARRAY
        ]
        for position, op in enumerate(self.blocks[index].ops):
            body += self._op(op, f"legacy op {op.type} (block {index}, op {position})")
        return _with_else_branches(body)

    def _op(self, op: Any, source: str) -> list[Statement]:
        inputs, outputs = _slots(op.inputs), _slots(op.outputs)
        attrs, variable_attrs = _attributes(op)
        scope, role = attrs.get("op_namescope", "").strip("/"), attrs.get("op_role", 0)
        origin = Origin(source, scope, ROLES.get(role, ""))
        match op.type:
            case "feed":
                self.feeds[attrs.get("col", 0)] = outputs["Out"][0]
            case "fetch":
                self.fetches[attrs.get("col", 0)] = inputs["X"][0]
            case "while":
                with self.nesting.inside(is_loop=True):
                    return [Loop(origin, inputs["Condition"][0], self._block(attrs["sub_block"]))]
            case "conditional_block" | "conditional_block_infer":
                if not attrs.get("is_scalar_condition"):
                    return [Call(f"{op.type} on a list of tensors", origin, inputs, outputs, None)]
                with self.nesting.inside(is_loop=False):
                    return [Branch(origin, inputs["Cond"][0], self._block(attrs["sub_block"]), [])]
            case "select_input":
                return [select(origin, inputs["Mask"][0], inputs["X"], outputs["Out"][0])]
            case "slice" if self._is_array(inputs["Input"][0]):
                return [Call(op.type, origin, inputs, outputs, partial(_slice_array, attrs))]
            case type if type in LEGACY_STRUCTURAL:
                name, operand_slots, result_slots = LEGACY_STRUCTURAL[type]
                operands = [(outputs | inputs)[slot][0] for slot in operand_slots]
                results = [outputs.get(slot, []) for slot in result_slots]
                return [structural(name, origin, operands, results, attrs)]
            case type:
                translate = self.translators(type)
                build = translate and partial(self._build, translate, type, attrs, outputs)
                return [Call(type, origin, inputs | variable_attrs, outputs, build)]
        return []

    def _is_array(self, name: str) -> bool:
        return name in self.variables and self.variables[name].type.type == VarKind.TENSOR_ARRAY

    def _build(
        self,
        translate: Translator,
        type: str,
        attrs: dict[str, Any],
        outputs: Slots,
        inputs: dict[str, list[Any]],
    ) -> Outputs:
        for name in inputs.keys() & attrs.keys():
            tensors = inputs.pop(name)
            attrs = attrs | {name: tensors if isinstance(attrs[name], list) else tensors[0]}
        declared = {slot: list(map(self.declared.get, names)) for slot, names in outputs.items()}
        op = LegacyOp(type, inputs, attrs, declared, self.version)
        results = translate(op)
        return results if self.version >= _FIRST_VERSION_WITH_0D else _with_old_scalars(op, results)


def _with_old_scalars(op: LegacyOp, results: Outputs) -> Outputs:
    """Old programs rely on a scalar having the shape [1], as they declare."""
    reshaped = dict(results)
    for slot, types in op.declared.items():
        if len(tensors := flatten([results.get(slot)])) == len(types):
            reshaped[slot] = [
                ops.reshape(x, [1]) if type and type.rank > x.rank == 0 else x
                for x, type in zip(tensors, types, strict=True)
            ]
    return reshaped


def _with_else_branches(body: list[Statement]) -> list[Statement]:
    """Makes one branch of `if c`, `logical_not`, `if not c`, `cast` and the `select_input`s."""
    merged: list[Statement] = []
    for statement in body:
        if not isinstance(statement, Branch) or not _absorb(merged[-3:], statement):
            merged.append(statement)
    return merged


def _absorb(before: list[Statement], second: Branch) -> bool:
    match before:
        case [*_, Branch(if_false=[]) as first, Call("logical_not") as link] if not second.if_false:
            if_true, if_false = second.if_false, second.if_true
        case [Branch() as first, Call("logical_not"), Call("cast") as link] if second.if_false:
            if_true, if_false = second.if_true, second.if_false
        case _:
            return False
    if (link.reads, link.writes) != ([first.condition], [second.condition]):
        return False
    if first.condition in assigned([first]):
        return False
    first.if_true += if_true
    first.if_false += if_false
    return True


def _slice_array(attrs: Mapping[str, Any], inputs: dict[str, list[Any]]) -> dict[str, Any]:
    start, end = (
        (inputs.get(f"{slot}Tensor") or inputs.get(f"{slot}TensorList") or attrs[slot.lower()])[0]
        for slot in ("Starts", "Ends")
    )
    name = "slice_array_dense" if attrs.get("decrease_axis") else "slice_array"
    bounds = [start] if attrs.get("decrease_axis") else [start, end]
    return {"Out": STRUCTURAL[name].function(*inputs["Input"], *map(as_tensor, bounds))}


def _slots(slots: Any) -> dict[str, list[str]]:
    return {slot.parameter: names for slot in slots if (names := slot.arguments[:])}


def _attributes(op: Any) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The values, and the variables of those attributes that name some."""
    values, variables = {}, {}
    for attr in op.attrs:
        if (name := attr.name) == "op_callstack":
            continue
        field = ATTR_FIELDS[attr.type]
        value = getattr(attr, field)
        if field in _LIST_FIELDS:
            value = tuple(map(_scalar, value) if field == "scalars" else value)
        elif field == "scalar":
            value = _scalar(value)
        elif field in ("var_name", "vars_name"):
            value = value if field == "var_name" else value[:]
            variables[name] = flatten([value])
        values[name] = value
    return values, variables


def _scalar(scalar: Any) -> Any:
    field = SCALAR_FIELDS[scalar.type]
    return complex(scalar.c.r, scalar.c.i) if field == "c" else getattr(scalar, field)
