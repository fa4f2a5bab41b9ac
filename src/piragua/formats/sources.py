"""Models that are not yet a folder: archives, and repositories of the Hugging Face hub."""

from __future__ import annotations

import gzip
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from piragua.errors import FormatError
from piragua.formats import limits

_CHUNK_BYTES = 2**20


def downloaded(address: str) -> Path:
    """The cached copy of `hf://owner/name[@revision][/path]`."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise FormatError(f"{address}: this needs `pip install 'piragua[hub]'`") from None
    owner, _, rest = address.removeprefix("hf://").partition("/")
    repository, _, inside = rest.partition("/")
    name, _, revision = repository.partition("@")
    if not owner or not name:
        raise FormatError(f"{address}: expected hf://owner/name")
    try:
        return Path(snapshot_download(f"{owner}/{name}", revision=revision or None), inside)
    except (OSError, ValueError) as error:
        raise FormatError(f"{address}: {error}") from None


@contextmanager
def unpacked(archive: Path, is_compressed: bool) -> Iterator[Path]:
    """A temporary folder with the archive's files. Errors inside name the archive instead."""
    limit = max(limits.MAX_PROGRAM_BYTES, limits.MAX_EXPANSION * archive.stat().st_size)
    with tempfile.TemporaryDirectory(prefix="piragua-") as scratch:
        folder, plain = Path(scratch, "files"), Path(scratch, "plain.tar")
        folder.mkdir()
        try:
            if is_compressed:
                _decompress(archive, plain, limit)
            _extract(plain if is_compressed else archive, folder, limit)
        except (tarfile.TarError, OSError, EOFError, ValueError, zlib.error, FormatError) as error:
            raise FormatError(f"{archive}: cannot unpack it: {error}") from None
        try:
            yield folder
        except FormatError as error:
            raise FormatError(str(error).replace(str(folder), str(archive))) from None


def _decompress(archive: Path, plain: Path, limit: int) -> None:
    with gzip.open(archive) as source, plain.open("wb") as target:
        while chunk := source.read(_CHUNK_BYTES):
            limits.check_limit("the unpacked size", target.tell() + len(chunk), limit)
            target.write(chunk)


def _extract(archive: Path, folder: Path, limit: int) -> None:
    total = 0
    with tarfile.open(archive, "r:") as tar:
        for count, member in enumerate(tar):
            total += max(member.size, 0)
            limits.check_limit("the unpacked size", total, limit)
            limits.check_limit("the number of members", count, limits.MAX_ARCHIVE_MEMBERS)
            if member.isfile():  # Without links, no member can redirect a later one.
                tar.extract(member, folder, set_attrs=False, filter="data")
