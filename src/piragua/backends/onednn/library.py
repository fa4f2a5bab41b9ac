"""oneDNN 3's C API. The numbers are those of its headers, and hold for every `libdnnl.so.3`."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Sequence
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from piragua.errors import PiraguaError
from piragua.ir import DType
from piragua.ir.types import FLOAT32

_FILE = "libdnnl.so.3"
_DATA_TYPES = {"bfloat16": 2, "float32": 3, "int8": 5, "uint8": 6}
_STATUSES = {1: "out of memory", 2: "invalid arguments", 3: "not implemented"}
_CPU = _IN_ORDER = _ANY_FORMAT = _PAUSE_SOFT = 1

ALGORITHMS = {
    "direct": 0x1,
    "relu": 0x20,
    "tanh": 0x21,
    "elu": 0x22,
    "abs": 0x24,
    "sqrt": 0x25,
    "linear": 0x26,
    "hardsigmoid": 0x28,
    "logistic": 0x29,
    "exp": 0x2A,
    "gelu_tanh": 0x2B,
    "swish": 0x2C,
    "clip": 0x2E,
    "gelu_erf": 0x31,
    "hardswish": 0x34,
    "max_pool": 0x1FF,
    "mean_with_padding": 0x2FF,
    "mean_without_padding": 0x3FF,
    "add": 0x1FFF0,
    "multiply": 0x1FFF1,
    "maximum": 0x1FFF2,
    "minimum": 0x1FFF3,
    "divide": 0x1FFF4,
    "subtract": 0x1FFF5,
    "sum": 0x2FFF4,
    "softmax": 0x30000,
    "log_softmax": 0x30001,
}


class Arg(IntEnum):
    SOURCE = 1
    SECOND_SOURCE = 2
    RESULT = 17
    WEIGHTS = 33
    BIAS = 41
    SCALE = 51
    SHIFT = 52
    SCRATCHPAD = 80
    SCALES_OF = 4096
    POST_OP = 32768


@cache
def library() -> ctypes.CDLL:
    installed = Path(sys.prefix, "lib", _FILE)  # Where both pip and conda put it.
    path = os.environ.get("PIRAGUA_ONEDNN") or (installed if installed.exists() else _FILE)
    try:
        loaded = ctypes.CDLL(str(path))
        loaded.dnnl_memory_set_data_handle.argtypes = c_void_p, c_void_p
        loaded.dnnl_memory_desc_get_size.restype = c_size_t
        loaded.dnnl_primitive_desc_query_md.restype = c_void_p
    except (OSError, AttributeError) as error:
        raise PiraguaError(
            f"the onednn backend needs oneDNN 3 ({error}): run `pip install 'piragua[onednn]'`, "
            f"or set PIRAGUA_ONEDNN to the path of a {_FILE}"
        ) from None
    if pause := getattr(loaded, "omp_pause_resource_all", None):
        # A child would wait for ever for its parent's OpenMP threads, so end them first.
        os.register_at_fork(before=lambda: pause(_PAUSE_SOFT))
    return loaded


def use_threads(count: int) -> None:
    """For the calling thread. A build without OpenMP chooses for itself."""
    if set_threads := getattr(library(), "omp_set_num_threads", None):
        set_threads(count)


def check(status: int, what: str) -> None:
    if status:
        raise PiraguaError(f"oneDNN: {what}: {_STATUSES.get(status, f'status {status}')}")


def call(function: str, *args: Any) -> None:
    check(getattr(library(), f"dnnl_{function}")(*args), function)


class Handle:
    """Owns one object of the library, and stands for it as an argument."""

    def __init__(self, kind: str, create: str, *args: Any) -> None:
        self._as_parameter_ = c_void_p()
        self._destroy = getattr(library(), f"dnnl_{kind}_destroy")
        call(create, byref(self._as_parameter_), *args)

    def __del__(self) -> None:
        if self._as_parameter_:
            self._destroy(self._as_parameter_)


def create(kind: str, *args: Any) -> Handle:
    return Handle(kind, f"{kind}_create", *args)


@cache
def engine() -> Handle:
    return create("engine", _CPU, c_size_t(0))


def new_stream() -> Handle:
    return create("stream", engine(), _IN_ORDER)


def dims(sizes: Sequence[int]) -> Any:
    return (c_int64 * 12)(*sizes)


def layout(dtype: DType, shape: Sequence[int], order: Sequence[int] | None = None) -> Handle:
    """A dense array of this shape, whose axes oneDNN is to see in this order."""
    strides = [1] * len(shape)
    for axis in reversed(range(1, len(shape))):
        strides[axis - 1] = strides[axis] * shape[axis]
    sizes, steps = (dims([x[a] for a in order or range(len(shape))]) for x in (shape, strides))
    arguments = len(shape), sizes, _DATA_TYPES[dtype.name], steps
    return Handle("memory_desc", "memory_desc_create_with_strides", *arguments)


def any_layout(dtype: DType, shape: Sequence[int]) -> Handle:
    """Leaves the layout for a primitive to choose."""
    arguments = len(shape), dims(shape), _DATA_TYPES[dtype.name], _ANY_FORMAT
    return Handle("memory_desc", "memory_desc_create_with_tag", *arguments)


def layout_of(descriptor: Handle, arg: int) -> Handle:
    """The layout in which a primitive takes an argument."""
    if arg & Arg.SCALES_OF:
        return layout(FLOAT32, (1,))
    found = library().dnnl_primitive_desc_query_md(descriptor, 255, arg)  # exec_arg_md
    return Handle("memory_desc", "memory_desc_clone", c_void_p(found))


def byte_size(layout: Handle) -> int:
    return int(library().dnnl_memory_desc_get_size(layout))


def is_same_layout(a: Handle, b: Handle) -> bool:
    return bool(library().dnnl_memory_desc_equal(a, b))


class _Argument(ctypes.Structure):
    _fields_ = (("arg", c_int), ("memory", c_void_p))


class Primitive:
    """Ready to run on the addresses of `args`, in their order. For one thread at a time."""

    def __init__(self, descriptor: Handle, args: Sequence[int]) -> None:
        self._handle = create("primitive", descriptor)
        self.scratch_bytes = byte_size(layout_of(descriptor, Arg.SCRATCHPAD))
        args = [*args, *[Arg.SCRATCHPAD] * bool(self.scratch_bytes)]
        self._memories = [create("memory", layout_of(descriptor, a), engine(), None) for a in args]
        pointers = (memory._as_parameter_ for memory in self._memories)
        self._arguments = (_Argument * len(args))(*map(_Argument, args, pointers))
        self._addresses: list[int] = []

    def run(self, stream: Handle, addresses: list[int]) -> None:
        """The last address is that of a scratchpad. On a CPU the call returns when it is done."""
        dnnl = library()
        if addresses != self._addresses:
            for memory, address in zip(self._memories, addresses, strict=False):
                dnnl.dnnl_memory_set_data_handle(memory, address)
            self._addresses = addresses
        count = len(self._memories)
        check(dnnl.dnnl_primitive_execute(self._handle, stream, count, self._arguments), "execute")
