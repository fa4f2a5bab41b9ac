"""Attribute types: their C++ default text, and the Python values that they take."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.ir.dims import Condition, Expr
from piragua.ir.types import DTypeTable, as_dtype

# How a ProgramDesc spells a `DataType`.
DTYPE_CODES = DTypeTable(
    {0: "bool", 1: "int16", 2: "int32", 3: "int64", 4: "float16", 5: "float32", 6: "float64"}
    | {20: "uint8", 21: "int8", 22: "bfloat16", 23: "complex64", 24: "complex128"}
    | {36: "uint16", 37: "uint32", 38: "uint64"}
)


def _integer(value: Any) -> Any:
    if isinstance(value, Expr):
        return value
    return int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)


def _real(value: Any) -> float:
    if isinstance(value, str):
        raise TypeError
    return float(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    return value if isinstance(value, int | complex | Expr) else _real(value)


def _boolean(value: Any) -> bool:
    if value not in (0, 1):
        raise TypeError
    return bool(value)


def _instance(kind: type) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError
        return value

    return check


_ELEMENTS: dict[str, Callable[[Any], Any]] = {
    "bool": _boolean,
    "int": _integer,
    "int64_t": _integer,
    "float": _real,
    "double": _real,
    "str": _instance(str),
    "Scalar": _scalar,
    "DataType": lambda value: None if value is None else as_dtype(value),
    "DataLayout": _instance(str),
    "Place": _instance(str),
    # Piragua's own, for primitives.
    "Array": np.asarray,
    "Condition": _instance(Condition),
}


def element_type(type: str) -> str:
    """`int` for `int[]` and `IntArray`; `Scalar` for `Scalar(float)`."""
    return "int64_t" if type == "IntArray" else re.split(r"[\[(]", type)[0]


def is_list_type(type: str) -> bool:
    return type == "IntArray" or type.endswith("[]")


def is_known_type(type: str) -> bool:
    return element_type(type) in _ELEMENTS


def coerce(type: str, value: Any) -> Any:
    """The one Python form of a value: lists are tuples. Raises TypeError or ValueError."""
    convert = _ELEMENTS[element_type(type)]
    if type.startswith("Scalar(int"):
        return _integer(_scalar(value))
    if not is_list_type(type):
        return convert(value)
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    return tuple(map(convert, [value] if isinstance(value, int | float | Expr | str) else value))


def parse_default(type: str, text: str) -> Any:
    """Read C++ text such as `1.0f`, `{1,1}`, `DataType::FLOAT32` or `CPUPlace()`."""
    element = element_type(type)
    if is_list_type(type):
        items = text.strip('"').strip("{}").split(",")
        return tuple(parse_default(element, item.strip()) for item in items if item.strip())
    if element == "DataType":
        name = text.rpartition("::")[2].lower()
        return None if name == "undefined" else as_dtype(name)
    if element == "Place":
        return "cpu"
    if element in ("str", "DataLayout"):
        return text.strip("\"'") if element == "str" else text.rpartition("::")[2]
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    number = re.sub(r"(?<=[\d.])[fL]$", "", text)
    return coerce(type, int(number) if re.fullmatch(r"-?\d+", number) else float(number))
