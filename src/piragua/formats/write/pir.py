"""A module of Paddle's ops -> PIR JSON."""

from __future__ import annotations

import itertools
import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from piragua.errors import FormatError
from piragua.formats.pir_names import ELEMENT_TYPES, NEWEST_VERSION, UNSET_DTYPE
from piragua.formats.write.paddle_limits import INTERPOLATIONS
from piragua.formats.write.paddle_ops import (
    Raising,
    declared_shape,
    is_users,
    is_wide,
    round_to_even,
)
from piragua.formats.write.translation import Unsupported, without_lod
from piragua.ir import Block, Module, Operation, TensorType, Value
from piragua.ir.core import Slot
from piragua.ir.types import FLOAT32, FLOAT64, INT32, INT64, is_inexact
from piragua.schema import Attribute, OpInfo, Port, op_info
from piragua.schema.attributes import element_type, is_list_type

Json: TypeAlias = dict[str, Any]

_KINDS = {"bool": "bool", "int": "i32", "int64_t": "i64", "float": "f32", "double": "f64"}
# The version that made an attribute 64 bits wide. The wrong width can crash Paddle.
_WIDENED = {
    (op, attr): version
    for version, names, attrs in [
        (2, ["pool2d", "lp_pool2d", "pool3d"], ["strides", "paddings"]),
        (2, ["pool3d"], ["kernel_size"]),
        (2, ["expand_as"], ["target_shape"]),
        (3, ["kthvalue"], ["k"]),
        (4, ["leaky_relu"], ["negative_slope"]),
        (4, ["softplus"], ["beta", "threshold"]),
        (4, ["logit"], ["eps"]),
        (4, ["pad3d"], ["pad_value"]),
        (4, ["group_norm"], ["epsilon"]),
        (4, INTERPOLATIONS, ["scale"]),
    ]
    for op, attr in itertools.product(names, attrs)
}
# Ops that came after Paddle 3.0, which must be able to run version 1.
_NEWER_THAN_VERSION_1 = {
    *("linear_v2", "masked_fill", "max_with_index", "median", "min_with_index", "nansum"),
    *("range_v2", "slogdet_v2", "std", "trunc_divide", "var"),
}
_ONLY_LEGACY = {"density_prior_box", "iou_similarity", "legacy_generate_proposals", "lstm_unit"}


class PirRaising(Raising):
    def __init__(self, version: int) -> None:
        if version not in range(1, NEWEST_VERSION + 1):
            raise FormatError(f"the PIR version must be from 1 to {NEWEST_VERSION}, got {version}")
        super().__init__()
        self.version, self.format = version, f"PIR (version {version})"

    def raised(self, module: Module) -> Module:
        body = module.function.body
        if cut := [arg.name for arg in body.args if arg.type.lod]:
            users = {op.name for op in body.walk() if any(x.type.lod for x in op.inputs)}
            raise FormatError(
                f"PIR has no sequence offsets (LoD), which the input {cut[0]!r} has, "
                f"and these ops read or pass on: {', '.join(sorted(users - {'return'}))}"
            )
        return super().raised(without_lod(module))

    def form(self, info: OpInfo) -> Callable[..., Any] | None:
        return round_to_even if (info.name, self.version) == ("rint", 1) else super().form(info)

    def check(self, info: OpInfo, op: Operation) -> None:
        super().check(info, op)
        if info.name in _ONLY_LEGACY:
            raise Unsupported("Paddle 3 lacks it")
        if self.version == 1 and info.name in _NEWER_THAN_VERSION_1:
            raise Unsupported("Paddle 3.0 lacks it")


def pir_json(module: Module, version: int) -> bytes:
    writer, body = _Writer(version), module.function.body
    for arg in body.args:
        shape = declared_shape(arg.type)
        attrs = {"name": arg.name, "shape": shape, "dtype": arg.dtype, "place": "cpu"}
        writer.ids[arg] = writer.source("data", arg.type, _DATA_ATTRIBUTES, attrs)
    parameters = {name: writer.parameter(name, x) for name, x in module.parameters.items()}
    for op in body.walk():
        if op.name == "builtin.parameter":
            writer.ids[op.result] = parameters[op.attrs["name"]]
    writer.block(body)
    for col, (name, x) in enumerate(zip(module.output_names, body.results, strict=True)):
        attrs = {"name": _attribute("str", name), "col": _attribute("int", col)}
        writer.emit("1.fetch", [writer.ids[x]], [_type(x.type)], attrs)
    head = {"magic": "pir", "trainable": True, "version": version}
    document = {"base_code": head, "program": {"regions": [writer.region([], writer.ops)]}}
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


_DATA_ATTRIBUTES = {"name": "str", "shape": "IntArray", "dtype": "DataType", "place": "Place"}
_FULL_ATTRIBUTES = {"shape": "IntArray", "value": "double", "dtype": "DataType", "place": "Place"}
_LIST_ATTRIBUTES = {"value": "int64_t[]", "dtype": "DataType", "place": "Place"}


class _Writer:
    def __init__(self, version: int) -> None:
        self.version = version
        self.ids: dict[Value, int] = {}
        self.ops: list[Json] = []
        self._results, self._args = itertools.count(1), itertools.count(-1, -1)
        self._labels = itertools.count()

    def emit(
        self, name: str, operands: Sequence[int], types: Sequence[Json], attrs: Json | None = None
    ) -> list[int]:
        ids = [next(self._results) for _ in types]
        self.ops.append(
            {
                "#": name,
                "A": [{"N": key, "AT": value} for key, value in (attrs or {}).items()],
                "I": [{"%": id} for id in operands],
                "O": [{"%": id, "TT": type} for id, type in zip(ids, types, strict=True)],
                "OA": [{"N": "stop_gradient", "AT": _attribute("bool[]", [False] * len(ids))}],
            }
        )
        return ids

    def source(self, name: str, type: TensorType, kinds: Mapping[str, str], attrs: Json) -> int:
        written = {key: _attribute(kinds[key], value) for key, value in attrs.items()}
        return self.emit(f"1.{name}", [], [_type(type)], written)[0]

    def parameter(self, name: str, array: np.ndarray[Any, Any]) -> int:
        id, trainable = next(self._results), int(is_inexact(array.dtype))
        result = {"%": id, "TT": _type(TensorType.of(array))}
        flags = [1, 1 - trainable, trainable]  # Persistable, stop_gradient, trainable.
        self.ops.append({"#": "p", "A": [0, 1, 1, name], "O": result, "OA": flags})
        return id

    def region(self, args: list[Json], ops: list[Json]) -> Json:
        label = next(self._labels)
        return {
            "#": f"region_{label}",
            "blocks": [{"#": f"block_{label}", "args": args, "ops": ops}],
        }

    def block(self, block: Block) -> None:
        for op in block.ops:
            if op.regions:
                self._control_flow(op)
            elif op.name != "builtin.parameter":
                self._op(op, op_info(op.name))

    def _control_flow(self, op: Operation) -> None:
        operands = [self._own(x) for x in op.inputs]
        ids = self.emit(f"1.{op.name}", operands, [_type(x.type) for x in op.outputs])
        self.ids |= zip(op.outputs, ids, strict=True)
        outer = self.ops
        outer[-1]["regions"] = []
        for region in op.regions:
            self.ops = []
            self.ids |= zip(region.args, self._args, strict=False)
            args = [{"#": self.ids[arg], "TT": _type(arg.type)} for arg in region.args]
            self.block(region)
            self.emit("2.yield", [self._own(x) for x in region.results], [])
            outer[-1]["regions"].append(self.region(args, self.ops))
        self.ops = outer

    def _own(self, x: Value) -> int:
        """A copy: Paddle's control flow shares, and then overwrites, the storage of these."""
        return self.emit("1.assign", [self.ids[x]], [_type(x.type)])[0]

    def _op(self, op: Operation, info: OpInfo) -> None:
        given = dict(zip((port.name for port in info.inputs), op.operands, strict=False))
        operands = [self._operand(given.get(port.name)) for port in info.tensors]
        attrs = {}
        for attr in info.attrs:
            if not attr.mutable:
                attrs[attr.name] = _attribute(self._kind(op, attr), op.attrs[attr.name])
            elif attr.name in op.attrs:
                operands.append(self._constant(op, attr))
            else:
                operands.append(self._operand(given[attr.name]))
        pairs = zip(info.outputs, op.results, strict=True)
        types = [_slot_type(slot) if slot else _unread(op, info, port) for port, slot in pairs]
        ids = self.emit(f"{3 if is_users(info) else 1}.{op.name}", operands, types, attrs)
        for slot, id in zip(op.results, ids, strict=True):
            if isinstance(slot, tuple):
                members = self.emit("0.split", [id], [_type(x.type) for x in slot])
                self.ids |= zip(slot, members, strict=True)
            elif slot is not None:
                self.ids[slot] = id

    def _kind(self, op: Operation, attr: Attribute) -> str:
        if self.version < _WIDENED.get((op.name, attr.name), 0):
            return attr.type.replace("int64_t", "int").replace("double", "float")
        if element_type(attr.type) != "Scalar":
            return attr.type
        if is_list_type(attr.type):
            return "double[]"
        if isinstance(value := op.attrs[attr.name], int) and abs(value) > 2**53:
            return "int64_t"
        return "double" if is_wide(op) or not op.inputs else "float"

    def _operand(self, slot: Slot) -> int:
        if isinstance(slot, tuple):
            return self.emit("0.combine", [self.ids[x] for x in slot], [_slot_type(slot)])[0]
        return 0 if slot is None else self.ids[slot]

    def _constant(self, op: Operation, attr: Attribute) -> int:
        value = op.attrs[attr.name]
        if is_list_type(attr.type):
            attrs = {"value": value, "dtype": INT64, "place": "cpu"}
            return self.source(
                "full_int_array", TensorType(INT64, (len(value),)), _LIST_ATTRIBUTES, attrs
            )
        dtype = FLOAT64 if is_wide(op) else FLOAT32
        if isinstance(value, int):
            dtype = INT32 if abs(value) < 2**31 and "int64" not in attr.type else INT64
        attrs = {"shape": (1,), "value": value, "dtype": dtype, "place": "cpu"}
        return self.source("full", TensorType(dtype, (1,)), _FULL_ATTRIBUTES, attrs)


def _unread(op: Operation, info: OpInfo, port: Port) -> Json:
    """Kernels write even results that nothing reads, unless they update a state that is absent."""
    given = {p.name for p, slot in zip(info.tensors, op.operands, strict=False) if slot}
    if any(new == port.name and old not in given for old, new in info.inplace.items()):
        return {"#": "NULL"}
    tensor = _type(op.result.type.with_shape([-1]))
    return _vector([tensor] * len(op.inputs)) if port.is_list else tensor


def _type(type: TensorType) -> Json:
    element = {"#": ELEMENT_TYPES.key_of(type.dtype)}
    return {"#": "0.t_dtensor", "D": [element, declared_shape(type), "NCHW", [], 0]}


def _vector(members: list[Json]) -> Json:
    return {"#": "0.t_vec", "D": members}


def _slot_type(slot: Value | tuple[Value, ...]) -> Json:
    return _vector([_type(x.type) for x in slot]) if isinstance(slot, tuple) else _type(slot.type)


def _attribute(type: str, value: Any) -> Json:
    match type:
        case "IntArray":
            return {"#": "1.a_intarray", "D": list(value)}
        case "DataType":
            return {"#": "1.a_dtype", "D": UNSET_DTYPE if value is None else value.name}
        case "Place":
            return {"#": "1.a_place", "D": [1, 0, ""]}
        case "str" | "DataLayout":
            return {"#": "0.a_str", "D": value}
    if is_list_type(type):
        return {"#": "0.a_array", "D": [_attribute(element_type(type), item) for item in value]}
    if isinstance(value, complex):
        return {"#": "0.a_c128", "D": [value.real, value.imag]}
    kind = f"0.a_{_KINDS[type]}"
    if type not in ("float", "double"):
        return {"#": kind, "D": value}
    # Paddle writes "NaN", but reads only "NAN".
    number = float(value)
    return {"#": kind} | ({"D": number} if math.isfinite(number) else {"VD": str(number).upper()})
