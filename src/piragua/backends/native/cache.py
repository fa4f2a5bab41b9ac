"""The compile cache: one file per key, written atomically and checked when it is read.

It holds machine code, so only files of this user, or of root, that no one else can write are read.
"""

from __future__ import annotations

import contextlib
import hashlib
import mmap
import os
import pickle
import struct
import tempfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import llvmlite
import numpy as np
import platformdirs

from piragua.ir import Array

T = TypeVar("T")

MAX_BYTES = 4 * 2**30
_HEADER = struct.Struct("<32sQQI")  # The key, the sizes of the two parts, their checksum.
_ALIGNMENT = 4096


def folder() -> Path:
    return Path(os.environ.get("PIRAGUA_CACHE") or platformdirs.user_cache_dir("piragua"))


@cache
def _own_source() -> bytes:
    digest = hashlib.sha256(f"{llvmlite.__version__} {np.__version__}".encode())
    for path in sorted(Path(__file__).parents[2].rglob("*")):
        if path.suffix in (".py", ".yaml"):
            digest.update(path.read_bytes())
    return digest.digest()


def key(*parts: object) -> bytes:
    return hashlib.sha256(_own_source() + repr(parts).encode()).digest()


def fingerprint(array: Array) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data).hexdigest()


def cached(key: bytes, build: Callable[[], tuple[T, Any]]) -> tuple[T, Any]:
    """`build` gives something to pickle, and bulk bytes, which come back mapped from the file."""
    path = folder() / f"{key.hex()}.bin"
    if found := _read(path, key):
        return found
    built = build()
    with contextlib.suppress(OSError):  # A full or read-only disk only costs the next start.
        _write(path, key, pickle.dumps(built[0]), built[1])
        _trim(path.parent)
    return built


def _read(path: Path, key: bytes) -> tuple[Any, Any] | None:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if os.name == "posix" and (
                status.st_uid not in (0, os.getuid()) or status.st_mode & 0o22
            ):
                return None
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        stored_key, small, bulk, checksum = _HEADER.unpack_from(data)
    except (OSError, ValueError, struct.error):
        return None
    if stored_key != key or len(data) != _bulk_start(small) + bulk:
        return None
    parts = data[_HEADER.size : _HEADER.size + small], data[_bulk_start(small) :]
    if zlib.crc32(parts[1], zlib.crc32(parts[0])) != checksum:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return pickle.loads(parts[0]), parts[1]


def _bulk_start(small: int) -> int:
    return -(-(_HEADER.size + small) // _ALIGNMENT) * _ALIGNMENT


def _write(path: Path, key: bytes, small: bytes, bulk: Any) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    header = _HEADER.pack(key, len(small), len(bulk), zlib.crc32(bulk, zlib.crc32(small)))
    descriptor, draft = tempfile.mkstemp(".draft", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write((header + small).ljust(_bulk_start(len(small)), b"\0"))
            file.write(bulk)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _trim(directory: Path) -> None:
    """Drop the least recently used entries, and the drafts of killed writers, past the cap."""
    ours = [*directory.glob("[0-9a-f]" * 64 + ".bin"), *directory.glob("tmp*.draft")]
    entries = sorted(((path.stat(), path) for path in ours), key=lambda entry: -entry[0].st_mtime)
    used = 0
    for position, (status, path) in enumerate(entries):
        used += status.st_size
        if position and used > MAX_BYTES:
            path.unlink(missing_ok=True)
