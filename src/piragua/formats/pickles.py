"""Reads `.pdparams` files without running them.

`pickle.Unpickler` is not safe even with its globals restricted: a file still steers NumPy's
`__setstate__`, the size of the memo, and the hashing of nested keys. So the opcodes, as
`pickletools` decodes them, run on a small machine that can only build containers and arrays.
"""

from __future__ import annotations

import pickletools
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.ir import Array, DType
from piragua.ir.types import as_dtype, bfloat16

_VARIABLE_NAMES, _SPLIT_ARRAYS = "StructuredToParameterName@@", "UnpackBigParamInfor@@"
_LITERAL = re.compile(r"(SHORT_)?BIN(INT\d?|FLOAT|STRING|UNICODE8?|BYTES8?)|LONG1|NONE")
_SIMPLE: dict[str, Callable[[], Any]] = {
    "EMPTY_DICT": dict,
    "EMPTY_LIST": list,
    "EMPTY_TUPLE": tuple,
    "NEWTRUE": lambda: True,
    "NEWFALSE": lambda: False,
}


def read_pickle(file: BinaryIO, size: int) -> tuple[dict[Any, Any], dict[str, str]]:
    """The saved dict, with read-only arrays for tensors, and the variable name of each key."""
    machine = _Machine(size)
    try:
        for count, (opcode, argument, _) in enumerate(pickletools.genops(file)):
            limits.check_limit("the number of pickle opcodes", count, limits.MAX_PICKLE_OPCODES)
            machine.step(opcode.name, argument)
    except (ValueError, MemoryError, OverflowError) as error:
        raise FormatError(f"the pickle is damaged or cut short: {error}") from None
    if not isinstance(state := machine.stack[-1], dict):
        raise FormatError(f"expected a dict of tensors, found a {type(state).__name__}")
    for key, split in state.pop(_SPLIT_ARRAYS, {}).items():
        pieces = [state.pop(name) for name in split["slices"]]
        machine.spend(sum(piece.nbytes for piece in pieces))
        state[key] = np.concatenate(pieces).reshape(split["OriginShape"])
    return state, state.pop(_VARIABLE_NAMES, {})


@dataclass
class _Unbuilt:
    """An array whose state is still to come, and the memo entries that will then hold it."""

    keys: list[int] = field(default_factory=list)


class _Machine:
    def __init__(self, size: int) -> None:
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}
        self.allowance = 2 * size  # For copies: a byte may be encoded once and joined once.
        self.globals: dict[str, Callable[..., Any] | None] = {
            "numpy ndarray": None,
            "numpy dtype": _dtype,
            "numpy.core.multiarray _reconstruct": lambda *_: _Unbuilt(),
            "numpy.core.multiarray scalar": lambda dtype, data: self._array((), dtype, data)[()],
            "collections OrderedDict": lambda *_: {},
            "_codecs encode": lambda text, _: self._bytes(text),
            "builtins bytes": lambda: b"",
            "builtins tuple": lambda named: named[1],  # A tensor, as `(name, array)`.
            "builtins eval": lambda _, variables: variables["data"],  # A raw DenseTensor.
        }

    def step(self, opcode: str, argument: Any) -> None:
        stack = self.stack
        match opcode:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                self.marks.append(len(stack))
            case "MEMOIZE" | "BINPUT" | "LONG_BINPUT":
                key = len(self.memo) if argument is None else argument
                self.memo[key] = stack[-1]
                if isinstance(stack[-1], _Unbuilt):
                    stack[-1].keys.append(key)
            case "BINGET" | "LONG_BINGET":
                stack.append(self.memo[argument])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(self._pop(-int(opcode[5:]) if opcode[5:] else self.marks.pop())))
            case "APPEND" | "APPENDS":
                items = self._pop(-1 if opcode == "APPEND" else self.marks.pop())
                list.extend(stack[-1], items)
            case "SETITEM" | "SETITEMS":
                items = self._pop(-2 if opcode == "SETITEM" else self.marks.pop())
                if not all(isinstance(key, str | int) for key in items[::2]):
                    raise FormatError("a dict's keys must be strings or integers")
                dict.update(stack[-1], zip(items[::2], items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(self._global(argument or " ".join(self._pop(-2))))
            case "REDUCE":
                function, arguments = self._pop(-2)
                stack.append(function(*arguments))
            case "BUILD":
                stack.append(self._build(*self._pop(-2)))
            case _ if opcode in _SIMPLE:
                stack.append(_SIMPLE[opcode]())
            case _ if _LITERAL.fullmatch(opcode):
                stack.append(argument)
            case _:
                raise FormatError(f"the pickle has the opcode {opcode}, which weights do not need")

    def spend(self, size: int) -> None:
        self.allowance -= size
        if self.allowance < 0:
            raise FormatError("the pickle expands to far more than its own size")

    def _pop(self, start: int) -> list[Any]:
        items = self.stack[start:]
        del self.stack[start:]
        return items

    def _global(self, name: str) -> Any:
        known = name.replace("numpy._core", "numpy.core").replace("__builtin__", "builtins")
        if known not in self.globals:
            raise FormatError(f"the pickle refers to {name.replace(' ', '.')!r}, which is refused")
        return self.globals[known]

    def _build(self, target: Any, state: Any) -> Any:
        if isinstance(target, np.dtype):
            return _little_endian(target, state[1])
        _, shape, dtype, is_fortran, data = state
        array = self._array(shape[::-1] if is_fortran else shape, dtype, data)
        array = array.T if is_fortran else array
        self.memo |= dict.fromkeys(target.keys, array)
        return array

    def _array(self, shape: tuple[int, ...], dtype: DType, data: str | bytes) -> Array:
        if not isinstance(dtype, np.dtype):
            raise FormatError("an array lacks its element type")
        limits.check_shape(shape)
        data = self._bytes(data)
        if dtype.kind == "b":  # Generated code relies on 0 and 1.
            self.spend(len(data))
            data = (np.frombuffer(data, np.uint8) != 0).tobytes()
        return np.frombuffer(data, dtype).reshape(shape)

    def _bytes(self, data: str | bytes) -> bytes:
        if isinstance(data, bytes):
            return data
        self.spend(len(data))
        return data.encode("latin1")


def _dtype(code: str, *_: Any) -> DType:
    if not isinstance(code, str) or not re.fullmatch(r"b1|[iu][1248]|f[248]|c8|c16", code):
        raise FormatError("an array of the pickle holds something other than numbers")
    return bfloat16() if code == "u2" else as_dtype(code)  # Paddle saves bfloat16 as uint16.


def _little_endian(dtype: DType, order: str) -> DType:
    if order not in ("<", "|"):
        raise FormatError("an array of the pickle is not little-endian")
    return dtype
