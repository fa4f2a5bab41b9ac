"""Tells what a file holds by its first bytes, since names are only conventions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

from piragua.errors import FormatError, PiraguaError
from piragua.formats.limits import MALFORMED


class Kind(Enum):
    """Each value completes the words "expected a program, found ..."."""

    JSON = "JSON"
    PROGRAM_DESC = "a ProgramDesc"
    RECORDS = "tensor records"
    PICKLE = "a pickle"
    TAR = "a tar archive"
    GZIP = "a gzip archive"
    ZIP = "a zip archive; unpack it first"
    LFS_POINTER = "a Git LFS pointer; fetch the file itself with `git lfs pull`"
    HTML = "an HTML or XML page; the download has probably failed"
    EMPTY = "an empty file"
    UNKNOWN = "no format of Paddle's"


_HEAD_BYTES = 512
_SIGNATURES = {
    Kind.EMPTY: rb"\Z",
    Kind.TAR: rb".{257}ustar",
    Kind.JSON: rb'(\xef\xbb\xbf)?\s*\{\s*["}]|\xff\xfe|\xfe\xff',
    Kind.HTML: rb"(\xef\xbb\xbf)?\s*<[!?a-zA-Z]",
    Kind.PROGRAM_DESC: rb"\n",
    Kind.RECORDS: rb"\x00{4}",
    Kind.PICKLE: rb"\x80[\x02-\x05]",
    Kind.GZIP: rb"\x1f\x8b",
    Kind.ZIP: rb"PK\x03\x04",
    Kind.LFS_POINTER: rb"version https://git-lfs",
}


def head_of(file: Path) -> bytes:
    if not file.is_file():  # Opening a pipe would block.
        raise FormatError("there is no such file")
    with file.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def kind_of(file: Path) -> Kind:
    with reading(file):
        head = head_of(file)
    matches = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matches, Kind.UNKNOWN)


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Whatever goes wrong inside is a FormatError that names the file."""
    try:
        yield
    except PiraguaError as error:
        raise FormatError(f"{file}: {error}") from None
    except OSError as error:
        raise FormatError(f"{file}: {error.strerror}") from None
    except MALFORMED as error:
        raise FormatError(f"{file}: the file is malformed: {error!r}") from error
