"""Tensor records: the weights of an inference model, alone in a file or end to end."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from io import SEEK_CUR, SEEK_END, BufferedIOBase

import numpy as np
from google.protobuf.message import DecodeError

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.formats.proto import TensorDesc
from piragua.ir import Array, DType
from piragua.tracing.legacy import DTYPE_CODES

RECORD_HEAD = struct.Struct("<IQ")  # Version 0, and the number of LoD levels.
LOD_HEAD = struct.Struct("<Q")  # The level's size in bytes.
TENSOR_HEAD = struct.Struct("<Ii")  # Version 0, and the size of the TensorDesc that follows.

_MAX_DESCRIPTION_BYTES = 1024
_ALIGNMENT = 64


def read_records(file: BufferedIOBase, names: Sequence[str]) -> dict[str, Array]:
    """One record per name, as read-only views into one buffer.

    Records are not aligned in the file, and the file may be overwritten while the model lives,
    so they are read into place instead of being mapped.
    """
    end = file.seek(0, SEEK_END)
    file.seek(0)
    buffer = np.empty(end + _ALIGNMENT * (len(names) + 1), np.uint8)
    start = -buffer.ctypes.data % _ALIGNMENT
    arrays = {}
    for name in names:
        try:
            dtype, shape = _read_head(file, end)
            size = math.prod(shape) * dtype.itemsize
            _require_bytes(file, size, end)
        except FormatError as error:
            raise FormatError(f"tensor {name!r}: {error}") from None
        data = buffer[start : start + size]
        file.readinto(data.data)
        if dtype.kind == "b":
            np.minimum(data, 1, out=data)  # Generated code relies on 0 and 1.
        arrays[name] = data.view(dtype).reshape(shape)
        arrays[name].flags.writeable = False
        start += size + -size % _ALIGNMENT
    if left := end - file.tell():
        raise FormatError(
            f"{left} bytes are left after the program's {len(names)} tensors; "
            "these are the weights of another program"
        )
    buffer.flags.writeable = False
    return arrays


def _read_head(file: BufferedIOBase, end: int) -> tuple[DType, tuple[int, ...]]:
    def read(size: int) -> bytes:
        _require_bytes(file, size, end)
        return file.read(size)

    version, levels = RECORD_HEAD.unpack(read(RECORD_HEAD.size))
    if version or levels > limits.MAX_LOD_LEVELS:
        raise FormatError(f"there is no tensor record at byte {file.tell() - RECORD_HEAD.size}")
    for _ in range(levels):
        (size,) = LOD_HEAD.unpack(read(LOD_HEAD.size))
        _require_bytes(file, size, end)
        file.seek(size, SEEK_CUR)
    version, size = TENSOR_HEAD.unpack(read(TENSOR_HEAD.size))
    if version or not 0 < size <= _MAX_DESCRIPTION_BYTES:
        raise FormatError("the record's head is damaged")
    try:
        description = TensorDesc.FromString(read(size))
    except DecodeError:
        raise FormatError("the record's description is damaged") from None
    shape = tuple(description.dims)
    if description.data_type not in DTYPE_CODES or min(shape, default=0) < 0:
        raise FormatError(f"no tensor has type code {description.data_type} and shape {shape}")
    limits.check_shape(shape)
    return DTYPE_CODES[description.data_type], shape


def _require_bytes(file: BufferedIOBase, size: int, end: int) -> None:
    if size > (left := end - file.tell()):
        raise FormatError(
            f"expected {size} more bytes, found {left}; "
            "the file is cut short, or holds the weights of another program"
        )
