"""A module of Paddle's ops -> a ProgramDesc."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from piragua.formats.proto import ATTR_FIELDS, SCALAR_FIELDS, ProgramDesc, VarKind
from piragua.formats.write.legacy_ops import OpDesc, describe
from piragua.formats.write.names import Names
from piragua.formats.write.paddle_ops import declared_shape
from piragua.ir import Block, Module, Operation, TensorType, Value
from piragua.ir.types import BOOL, INT32, is_inexact
from piragua.schema.attributes import DTYPE_CODES

_VERSION = 2006002  # Readers take scalars to be 0-D from 2.5 on.
_SCALAR_TYPES = {bool: 1, int: 2, float: 3}


def program_desc(module: Module) -> bytes:
    body, program = module.function.body, ProgramDesc()
    program.version.version = _VERSION
    names = Names(body, module.output_names, ["feed", "fetch", *module.parameters])
    writer = _Writer(program, names, parent=-1)
    feed, fetch = (name if name not in _public(module) else names.fresh(name) for name in _HOLDERS)
    writer.holder(feed, VarKind.FEED_MINIBATCH).persistable = True
    writer.holder(fetch, VarKind.FETCH_LIST).persistable = True
    for name, array in module.parameters.items():
        variable = writer.declare(name, TensorType.of(array))
        variable.persistable = variable.is_parameter = True
    for col, arg in enumerate(body.args):
        writer.declare(arg.name, arg.type).need_check_feed = True
        writer.emit("feed", {"X": [feed]}, {"Out": [arg.name]}, col=("i", col))
    writer.block(body)
    for name, x in dict(zip(module.output_names, body.results, strict=True)).items():
        if name != names[x]:
            writer.declare(name, x.type)
            writer.assign(names[x], name)
    for col, name in enumerate(module.output_names):
        writer.emit("fetch", {"X": [name]}, {"Out": [fetch]}, col=("i", col))
    data: bytes = program.SerializeToString()
    return data


_HOLDERS = ("feed", "fetch")


def _public(module: Module) -> list[str]:
    inputs = (arg.name for arg in module.function.body.args)
    return [*inputs, *module.parameters, *module.output_names]


class _Writer:
    """Writes one block. A nested one gives its results by assigning to outer variables."""

    def __init__(self, program: Any, names: Names, parent: int) -> None:
        self.program, self.names = program, names
        self.desc = program.blocks.add(idx=len(program.blocks), parent_idx=parent)

    def holder(self, name: str, kind: VarKind) -> Any:
        variable = self.desc.vars.add(name=name)
        variable.type.type = kind
        return variable

    def declare(self, name: str, type: TensorType) -> Any:
        variable = self.holder(name, VarKind.DENSE_TENSOR)
        variable.stop_gradient = not is_inexact(type.dtype)
        variable.type.dense_tensor.lod_level = len(type.lod)
        variable.type.dense_tensor.tensor.data_type = DTYPE_CODES.key_of(type.dtype)
        variable.type.dense_tensor.tensor.dims.extend(declared_shape(type))
        return variable

    def temporary(self, type: TensorType) -> str:
        self.declare(name := self.names.fresh(), type)
        return name

    def emit(
        self,
        type: str,
        inputs: Mapping[str, Sequence[str]],
        outputs: Mapping[str, Sequence[str]],
        /,
        **attrs: tuple[str, Any],
    ) -> None:
        """An attribute is given as its protobuf field and its value."""
        op = self.desc.ops.add(type=type)
        for slots, given in ((op.inputs, inputs), (op.outputs, outputs)):
            for slot, names in given.items():
                slots.add(parameter=slot, arguments=names)
        for name, (field, value) in attrs.items():
            if field == "scalars":
                value = list(map(_scalar, value))
            elif field == "scalar":
                value = _scalar(value)
            op.attrs.add(name=name, type=ATTR_FIELDS.index(field), **{field: value})

    def assign(self, source: str, target: str) -> None:
        self.emit("assign", {"X": [source]}, {"Out": [target]})

    def block(self, block: Block) -> None:
        for op in block.ops:
            if op.name == "builtin.parameter":
                continue
            for x in op.outputs:
                self.declare(self.names[x], x.type)
            if op.name == "if":
                self._if(op)
            elif op.name == "while":
                self._while(op)
            else:
                self._op(describe(op), op.result.type.with_shape([-1]))

    def _op(self, desc: OpDesc, unread: TensorType) -> None:
        def named(values: Sequence[Value | None]) -> list[str]:
            return [self.temporary(unread) if x is None else self.names[x] for x in values]

        inputs = {slot: named(values) for slot, values in desc.inputs.items()}
        outputs = {slot: named(values) for slot, values in desc.outputs.items()}
        for name, (field, value) in desc.attrs.items():
            if field in ("var_name", "vars_name"):
                desc.attrs[name] = (
                    field,
                    named(value) if field == "vars_name" else self.names[value],
                )
        self.emit(desc.type, inputs, outputs, **desc.attrs)

    def _nested(self, region: Block, targets: Sequence[str]) -> tuple[Any, list[str], list[str]]:
        """The attribute that names the new block, what the block reads, and a scope for it."""
        inner = _Writer(self.program, self.names, self.desc.idx)
        inner.block(region)
        sources = []
        for x in region.results:
            sources.append(self.names[x])
            if x in region.args:  # Another result may overwrite it first.
                sources[-1] = inner.temporary(x.type)
                inner.assign(self.names[x], sources[-1])
        for source, target in zip(sources, targets, strict=True):
            inner.assign(source, target)
        scope = self.holder(self.names.fresh("scope"), VarKind.STEP_SCOPES).name
        return ("block_idx", inner.desc.idx), [self.names[x] for x in region.captures()], [scope]

    def _if(self, op: Operation) -> None:
        condition, otherwise = self.names[op.inputs[0]], self.temporary(TensorType(BOOL, ()))
        self.emit("logical_not", {"X": [condition]}, {"Out": [otherwise]})
        branches = []
        for when, region in zip((condition, otherwise), op.regions, strict=True):
            branches.append([self.temporary(x.type) for x in region.results])
            block, read, scope = self._nested(region, branches[-1])
            slots = {"Cond": [when], "Input": read}, {"Out": branches[-1], "Scope": scope}
            self.emit("conditional_block", *slots, sub_block=block, is_scalar_condition=("b", True))
        mask = self.temporary(TensorType(INT32, ()))
        dtypes = {
            "in_dtype": ("i", DTYPE_CODES.key_of(BOOL)),
            "out_dtype": ("i", DTYPE_CODES.key_of(INT32)),
        }
        self.emit("cast", {"X": [condition]}, {"Out": [mask]}, **dtypes)
        for x, if_true, if_false in zip(op.outputs, *branches, strict=True):
            choices = {"X": [if_false, if_true], "Mask": [mask]}
            self.emit("select_input", choices, {"Out": [self.names[x]]})

    def _while(self, op: Operation) -> None:
        (region,) = op.regions
        state = [self.temporary(TensorType(BOOL, ())), *(self.names[arg] for arg in region.args)]
        for arg in region.args:
            self.declare(self.names[arg], arg.type)
        for x, variable in zip(op.inputs, state, strict=True):
            self.assign(self.names[x], variable)
        block, read, scope = self._nested(region, state)
        slots = {"Condition": state[:1], "X": read + state}, {"Out": state, "StepScopes": scope}
        self.emit("while", *slots, sub_block=block, is_test=("b", True))
        for variable, x in zip(state[1:], op.outputs, strict=True):
            self.assign(variable, self.names[x])


def _scalar(value: Any) -> dict[str, Any]:
    if isinstance(value, complex):
        return {"type": 4, "c": {"r": value.real, "i": value.imag}}
    code = _SCALAR_TYPES[type(value)]
    return {"type": code, SCALAR_FIELDS[code]: value}
