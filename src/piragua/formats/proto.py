"""The messages of Paddle's `framework.proto`, built at run time from a table."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# `number type name`, with `*` for repeated. Enums are int32, which is the same on the wire.
_MESSAGES = {
    "ProgramDesc": "1 BlockDesc* blocks, 4 Version version, 5 OpVersionMap op_version_map",
    "Version": "1 int64 version",
    "OpVersionMap": "1 OpVersionPair* pair",
    "OpVersionPair": "1 string op_name, 2 OpVersion op_version",
    "OpVersion": "1 int32 version",
    "BlockDesc": "1 int32 idx, 2 int32 parent_idx, 3 VarDesc* vars, 4 OpDesc* ops,"
    "5 int32 forward_block_idx",
    "VarDesc": "1 string name, 2 VarType type, 3 bool persistable, 4 bool need_check_feed,"
    "5 bool is_parameter, 6 bool stop_gradient",
    "VarType": "1 int32 type, 3 DenseTensorDesc dense_tensor, 4 DenseTensorDesc tensor_array",
    "DenseTensorDesc": "1 TensorDesc tensor, 2 int32 lod_level",
    "TensorDesc": "1 int32 data_type, 2 int64* dims",
    "OpDesc": "1 Slot* inputs, 2 Slot* outputs, 3 string type, 4 Attr* attrs, 5 bool is_target",
    "Slot": "1 string parameter, 2 string* arguments",
    "Attr": "1 string name, 2 int32 type, 3 int32 i, 4 float f, 5 string s, 6 int32* ints,"
    "7 float* floats, 8 string* strings, 10 bool b, 11 bool* bools, 12 int32 block_idx,"
    "13 int64 l, 14 int32* blocks_idx, 15 int64* longs, 16 double* float64s, 17 string var_name,"
    "18 string* vars_name, 19 double float64, 20 Scalar scalar, 21 Scalar* scalars",
    "Scalar": "1 int32 type, 2 bool b, 3 int64 i, 4 double r, 5 Complex c",
    "Complex": "1 double r, 2 double i",
}

# The field that holds an attribute's value, by its type code.
ATTR_FIELDS = (
    *("i", "f", "s", "ints", "floats", "strings", "b", "bools", "block_idx", "l", "blocks_idx"),
    *("longs", "float64s", "var_name", "vars_name", "float64", "scalar", "scalars"),
)
SCALAR_FIELDS = {1: "b", 2: "i", 3: "r", 4: "c"}


class VarKind(IntEnum):
    DENSE_TENSOR = 7
    FEED_MINIBATCH = 9
    FETCH_LIST = 10
    STEP_SCOPES = 11
    TENSOR_ARRAY = 13
    READER = 15
    RAW = 17


def _build_pool() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto(name="framework.proto")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, type, name in map(str.split, fields.split(",")):
            field = message.field.add(name=name, number=int(number))
            field.label = field.LABEL_REPEATED if type.endswith("*") else field.LABEL_OPTIONAL
            if (type := type.removesuffix("*")) in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{type}"
            else:
                field.type = getattr(field, f"TYPE_{type.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_pool = _build_pool()
ProgramDesc: Any = message_factory.GetMessageClass(_pool.FindMessageTypeByName("ProgramDesc"))
TensorDesc: Any = message_factory.GetMessageClass(_pool.FindMessageTypeByName("TensorDesc"))
