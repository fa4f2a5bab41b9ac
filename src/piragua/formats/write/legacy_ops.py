"""PIR ops -> legacy ops: the compat maps in reverse, and what those cannot say."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from piragua.formats.write.paddle_limits import INTERPOLATIONS
from piragua.formats.write.paddle_ops import Raising, is_users, round_to_even
from piragua.formats.write.translation import Unsupported
from piragua.ir import Operation, Value, flatten, map_slots
from piragua.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, is_inexact
from piragua.schema import REQUIRED, Attribute, Compat, OpInfo, op_info
from piragua.schema.attributes import element_type, is_list_type
from piragua.schema.info import TensorSlots
from piragua.tracing import Tensor, concat, ops
from piragua.tracing.legacy import DTYPE_CODES
from piragua.tracing.shapes import static


@dataclass
class OpDesc:
    """None in a slot is a variable that nothing reads. An attribute is a field and its value."""

    type: str
    inputs: dict[str, Sequence[Value | None]] = field(default_factory=dict)
    outputs: dict[str, Sequence[Value | None]] = field(default_factory=dict)
    attrs: dict[str, tuple[str, Any]] = field(default_factory=dict)


class LegacyRaising(Raising):
    format = "A ProgramDesc"

    def form(self, info: OpInfo) -> Callable[..., Any] | None:
        return _FORMS.get(info.name) or super().form(info)

    def check(self, info: OpInfo, op: Operation) -> None:
        super().check(info, op)
        if info.compat is None and not is_users(info):
            raise Unsupported("Paddle 2 has no such op")
        for attr in info.attrs:
            if (
                attr.name in _LATER_ATTRIBUTES.get(op.name, ())
                and op.attrs[attr.name] != attr.default
            ):
                raise Unsupported(f"Paddle 2 has no attribute {attr.name}")
        if not _TAKEN_IF.get(op.name, lambda op: True)(op):
            raise Unsupported("Paddle 2 computes something else")
        if op.name in INTERPOLATIONS:
            sizes = map_slots(lambda x: Tensor(x).astype(INT32).value, op.operands[1:3])
            op.set_operands([op.operands[0], *sizes, *op.operands[3:]])

    def as_operand(self, info: OpInfo, attr: Attribute, tensors: list[Tensor]) -> Any:
        slots = _compat(info).tensors.get(attr.name, TensorSlots())
        if not slots.mutable and not is_users(info):
            raise Unsupported(f"{attr.name} must be known before the call")
        if not is_list_type(attr.type):
            return tensors[0].reshape((1,))
        vectors = [x.reshape((x.size,)) for x in tensors]
        if slots.tensors_name and (len(vectors) > 1 or not slots.tensor_name):
            return [
                x.narrow(0, n, 1) for x in vectors for n in range(static(x.size, "a list's length"))
            ]
        return concat([x.astype(vectors[0].dtype) for x in vectors])


_TAKEN_IF: dict[str, Callable[[Operation], object]] = {
    "batch_norm": lambda op: op.attrs["is_test"],  # It would overwrite the stored statistics.
    "deformable_conv": lambda op: op.operands[3],
    "grid_sample": lambda op: op.attrs["mode"] != "nearest",  # Its ties fall the other way.
    "histogram": lambda op: False,  # Its limits are integers, and it has no weights.
    "lstm_unit": lambda op: False,
    "round": lambda op: False,  # It sends ties away from zero.
    "sigmoid_cross_entropy_with_logits": lambda op: op.operands[2] is None,
}
_FORMS: dict[str, Callable[..., Any]] = {
    "gammaln": lambda builder, x: ops.lgamma(x),
    "rint": round_to_even,
    "shape64": lambda builder, x: ops.shape(x).astype(INT64),
}


def _compat(info: OpInfo) -> Compat:
    return info.compat or Compat(info.name)


def describe(op: Operation) -> OpDesc:
    info = op_info(op.name)
    compat = _compat(info)
    desc = OpDesc(compat.op)
    given = dict(zip((port.name for port in info.inputs), op.operands, strict=False))
    for port in info.tensors:
        if values := flatten([given.get(port.name)]):
            desc.inputs[compat.inputs.get(port.name, port.name)] = values
    for port, slot in zip(info.outputs, op.results, strict=True):
        desc.outputs[compat.outputs.get(port.name, port.name)] = flatten([slot]) or [None]
    desc.outputs |= {slot: [None] for slot in compat.extra_outputs}
    for attr in compat.extra:
        if attr.default is not REQUIRED:
            desc.attrs[attr.name] = _typed(attr.type, attr.default)
    for attr in info.attrs:
        name = compat.attrs.get(attr.name, attr.name)
        if attr.name not in op.attrs:
            _computed(desc, name, attr, compat.tensors.get(attr.name), given[attr.name])
        elif attr.type != "Place":
            desc.attrs[name] = _typed(attr.type, op.attrs[attr.name])
    if adjust := _ADJUSTMENTS.get(op.name):
        adjust(desc, op)
    for name in desc.attrs.keys() & _WIDE_ATTRIBUTES.get(desc.type, ()):
        narrow, value = desc.attrs[name]
        desc.attrs[name] = _WIDER_FIELDS.get(narrow, narrow), value
    return desc


def _computed(desc: OpDesc, name: str, attr: Attribute, slots: Any, operand: Any) -> None:
    is_list = isinstance(operand, tuple)
    if slots and (slot := slots.tensors_name if is_list else slots.tensor_name):
        desc.inputs[slot] = flatten([operand])
        count = sum(x.type.size for x in flatten([operand]))
        desc.attrs[name] = _typed(attr.type, (-1,) * count if is_list_type(attr.type) else 0)
    else:
        desc.attrs[name] = "vars_name" if is_list else "var_name", operand


_FIELDS = {"bool": "b", "float": "f", "double": "f", "Scalar": "f", "str": "s", "DataLayout": "s"}
_LIST_FIELDS = {"b": "bools", "i": "ints", "f": "floats", "s": "strings"}
# The legacy attributes that have more than 32 bits.
_WIDE_ATTRIBUTES = {
    **dict.fromkeys(["reduce_all", "reduce_any", "reduce_amax", "reduce_amin"], ("dim",)),
    **dict.fromkeys(["arg_max", "arg_min"], ("axis",)),
    **dict.fromkeys(["fill_constant", "empty", "randint"], ("shape",)),
    **dict.fromkeys(["gaussian_random", "uniform_random"], ("shape",)),
    **dict.fromkeys(["fft_c2c", "fft_c2r", "fft_r2c"], ("axes", "last_dim_size")),
    "eye": ("num_rows", "num_columns"),
    "fill_diagonal_tensor": ("offset",),
    "nll_loss": ("ignore_index",),
    "roll": ("shifts", "axis"),
    "lookup_table_v2": ("padding_idx",),
    "set_value": ("starts", "ends", "steps", "axes", "decrease_axes", "none_axes", "shape"),
}
_WIDER_FIELDS = {"i": "l", "ints": "longs"}
# Paddle 2 would ignore these attributes, so an op that sets one is decomposed.
_LATER_ATTRIBUTES = {
    "cumprod": ("exclusive", "reverse"),
    "max_pool2d_with_index": ("ceil_mode",),
    "max_pool3d_with_index": ("ceil_mode",),
    "kldiv_loss": ("log_target",),
    "nanmedian": ("mode",),
    "thresholded_relu": ("value",),
    "truncated_gaussian_random": ("a", "b"),
}


def _typed(type: str, value: Any) -> tuple[str, Any]:
    if type == "DataType":
        return "i", -1 if value is None else DTYPE_CODES.key_of(value)
    field = "i" if type.startswith("Scalar(int") else _FIELDS.get(element_type(type), "i")
    items = value if is_list_type(type) else [value]
    if field == "i":  # Beyond 32 bits, a number can only stand for an open end.
        items = [max(-(2**31) + 1, min(int(item), 2**31 - 1)) for item in items]
    return (_LIST_FIELDS[field], items) if is_list_type(type) else (field, items[0])


def _full(desc: OpDesc, op: Operation) -> None:
    """`value` is only a float32."""
    value = op.attrs["value"]
    desc.attrs["str_value"] = "s", repr(value if is_inexact(op.result.dtype) else int(value))


def _assign_value(desc: OpDesc, op: Operation) -> None:
    name, field, number = {
        BOOL: ("bool_values", "ints", int),
        INT32: ("int32_values", "ints", int),
        INT64: ("int64_values", "longs", int),
        FLOAT32: ("fp32_values", "floats", float),
        FLOAT64: ("fp64_values", "float64s", float),
    }[op.result.dtype]
    del desc.attrs["values"]
    desc.attrs[name] = field, list(map(number, op.attrs["values"]))


def _cast(desc: OpDesc, op: Operation) -> None:
    desc.attrs["in_dtype"] = "i", DTYPE_CODES.key_of(op.inputs[0].dtype)


def _batch_norm(desc: OpDesc, op: Operation) -> None:
    """The running statistics are updated in place."""
    for slot in ("Mean", "Variance"):
        desc.outputs[f"{slot}Out"] = desc.inputs[slot]


def _set_value(desc: OpDesc, op: Operation) -> None:
    desc.attrs["dtype"] = "i", DTYPE_CODES.key_of(op.result.dtype)
    desc.attrs["values"] = "scalars", op.attrs.get("values", ())


def _strided_slice(desc: OpDesc, op: Operation) -> None:
    desc.attrs["infer_flags"] = "ints", [1] * len(op.attrs["axes"])
    desc.attrs["decrease_axis"] = "ints", []


_ADJUSTMENTS: dict[str, Callable[[OpDesc, Operation], object]] = {
    "full": _full,
    "assign_value": _assign_value,
    "cast": _cast,
    "rnn": lambda desc, op: desc.inputs.pop("dropout_state_in"),
    "set_value": _set_value,
    "set_value_with_tensor": _set_value,
    "strided_slice": _strided_slice,
    "unpool": lambda desc, op: desc.attrs.update(unpooling_type=("s", "max")),
    "batch_norm": _batch_norm,
}
