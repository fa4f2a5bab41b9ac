"""What a file may ask for. Each limit is far above any real model; see docs/limits.md."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from piragua.errors import FormatError
from piragua.ir.dims import MAX_SIZE, Dim, bounds

MAX_PROGRAM_BYTES = 64 * 2**20
MAX_JSON_VALUES = 5_000_000
MAX_MESSAGES = 3_000_000
MAX_OPS = 200_000
MAX_NESTING = 32
MAX_LOOP_NESTING = 4  # A loop's body is traced several times, and so are the loops inside it.
MAX_RANK = 16
MAX_LOD_LEVELS = 8
MAX_ELEMENTS = 2**33
MAX_PICKLE_OPCODES = 1_000_000
MAX_ARCHIVE_MEMBERS = 10_000
MAX_EXPANSION = 20  # Of an archive that unpacks to more than MAX_PROGRAM_BYTES.

# What a reader or a rule raises when a damaged file gives it something that no real one has.
MALFORMED = (
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    RecursionError,
    TypeError,
    ValueError,
)


def check_limit(what: str, found: int, limit: int) -> None:
    if found > limit:
        raise FormatError(f"{what} is {found}; the limit is {limit}")


def check_count(what: str, data: bytes, markers: bytes, limit: int) -> None:
    """Parsers build the whole tree at once, so first count the bytes that may start a node."""
    check_limit(f"the number of {what}", len(data) - len(data.translate(None, markers)), limit)


def check_shape(shape: Iterable[Dim]) -> None:
    """A size counts as the least that it can be, and at least as 1."""
    sizes = [max(bounds(size)[0], 1) for size in shape]
    check_limit("a tensor's rank", len(sizes), MAX_RANK)
    check_limit("a tensor's size on one axis", max(sizes, default=0), MAX_SIZE)
    check_limit("a tensor's number of elements", math.prod(sizes), MAX_ELEMENTS)


class Nesting:
    """Counts the control-flow ops that a reader is inside."""

    def __init__(self) -> None:
        self.depth = self.loops = 0

    @contextmanager
    def inside(self, is_loop: bool) -> Iterator[None]:
        self.depth, self.loops = self.depth + 1, self.loops + is_loop
        check_limit("the nesting of control flow", self.depth, MAX_NESTING)
        check_limit("the nesting of loops", self.loops, MAX_LOOP_NESTING)
        yield
        self.depth, self.loops = self.depth - 1, self.loops - is_loop
