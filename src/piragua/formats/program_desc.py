"""Reads a ProgramDesc, the program format of Paddle 1 and 2."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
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
    Statement,
    Stored,
    assigned,
    select,
    structural,
)
from piragua.formats.structural import LEGACY_STRUCTURAL, STRUCTURAL
from piragua.ir import Origin, TensorType, flatten
from piragua.schema import REQUIRED, registry
from piragua.tracing import LegacyOp, Outputs, as_tensor, ops
from piragua.tracing.legacy import DTYPE_CODES

_FIRST_VERSION_WITH_0D = 2005000
_NEVER_STORED = (VarKind.FEED_MINIBATCH, VarKind.FETCH_LIST, VarKind.READER, VarKind.RAW)
_LIST_FIELDS = {field for field in ATTR_FIELDS if field.endswith("s") and field != "s"}


def read_program_desc(data: bytes) -> Script:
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
        self.unread = set(range(len(self.blocks)))
        self.nesting = limits.Nesting()

    def script(self) -> Script:
        body = self._block(0)
        stored = [
            Stored(name, name, variable.stop_gradient)
            for name, variable in self.variables.items()
            if variable.persistable and variable.type.type not in _NEVER_STORED
        ]
        inputs = [self._input(name) for _, name in sorted(self.feeds.items())]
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
        origin = Origin(source, attrs.get("op_namescope", "").strip("/"))
        match op.type:
            case "feed":
                self.feeds[attrs.get("col", 0)] = outputs["Out"][0]
            case "fetch":
                self.fetches[attrs.get("col", 0)] = inputs["X"][0]
            case "while":
                with self.nesting.inside(is_loop=True):
                    return [Loop(origin, inputs["Condition"][0], self._block(attrs["sub_block"]))]
            case "conditional_block" | "conditional_block_infer" if attrs.get(
                "is_scalar_condition"
            ):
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
                build = partial(self._build, type, attrs, list(variable_attrs), outputs)
                inputs |= variable_attrs
                return [Call(type, origin, inputs, outputs, build if _translator(type) else None)]
        return []

    def _is_array(self, name: str) -> bool:
        return name in self.variables and self.variables[name].type.type == VarKind.TENSOR_ARRAY

    def _build(
        self,
        type: str,
        attrs: dict[str, Any],
        variable_attrs: list[str],
        outputs: dict[str, list[str]],
        inputs: dict[str, list[Any]],
    ) -> Outputs:
        for name in variable_attrs:
            tensors = inputs.pop(name)
            attrs = attrs | {name: tensors if isinstance(attrs[name], list) else tensors[0]}
        declared = {slot: list(map(self.declared.get, names)) for slot, names in outputs.items()}
        translate = _translator(type)
        assert translate is not None
        results = translate(LegacyOp(type, inputs, attrs, declared, self.version))
        if self.version >= _FIRST_VERSION_WITH_0D:
            return results
        return {
            slot: [
                ops.reshape(x, [1]) if x.rank == 0 and type and type.rank else x
                for x, type in zip(flatten([results[slot]]), types, strict=True)
            ]
            for slot, types in declared.items()
            if results.get(slot) is not None
        }


def _with_else_branches(body: list[Statement]) -> list[Statement]:
    """Makes one branch of `if c`, `logical_not`, `if not c`, `cast` and the `select_input`s."""
    merged: list[Statement] = []
    for statement in body:
        match statement, merged[-3:]:
            case Branch(if_false=[]), [
                *_,
                Branch(if_false=[]) as first,
                Call("logical_not") as link,
            ]:
                if _links(link, first, statement) and first.condition not in assigned([first]):
                    first.if_false = statement.if_true
                    continue
            case Branch(if_false=[Call("assign")]), [
                Branch() as first,
                Call("logical_not"),
                Call("cast") as link,
            ]:
                if _links(link, first, statement) and first.if_false:
                    first.if_true += statement.if_true
                    first.if_false += statement.if_false
                    continue
        merged.append(statement)
    return merged


def _links(call: Call, first: Branch, second: Branch) -> bool:
    return (call.reads, call.writes) == ([first.condition], [second.condition])


def _slice_array(attrs: Mapping[str, Any], inputs: dict[str, list[Any]]) -> dict[str, Any]:
    start, end = (
        (inputs.get(f"{slot}Tensor") or inputs.get(f"{slot}TensorList") or attrs[slot.lower()])[0]
        for slot in ("Starts", "Ends")
    )
    name = "slice_array_dense" if attrs.get("decrease_axis") else "slice_array"
    bounds = [start] if attrs.get("decrease_axis") else [start, end]
    return {"Out": STRUCTURAL[name].function(*inputs["Input"], *map(as_tensor, bounds))}


def _translator(type: str) -> Callable[[LegacyOp], Outputs] | None:
    translate, info = registry.translation(type), registry.find_legacy(type)
    if translate is None:
        return None if info is None or info.is_legacy else lambda op: op.build(info.name)
    if info is None or not info.is_legacy:
        return translate
    defaults = {attr.name: attr.default for attr in info.attrs if attr.default is not REQUIRED}

    def with_defaults(op: LegacyOp) -> Any:
        op.attrs = {**defaults, **op.attrs}
        return translate(op)

    return with_defaults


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
