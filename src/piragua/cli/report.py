"""What commands print. Names from models and users are text, never markup or terminal codes."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from piragua.errors import PiraguaError


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str = "") -> None:
    print(printable(text))


def say_json(document: Any) -> None:
    print(json.dumps(_finite(document), indent=2))


def _finite(item: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(item, dict):
        return {key: _finite(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return list(map(_finite, item))
    return None if isinstance(item, float) and not math.isfinite(item) else item


def table(titles: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """A title that starts with `>` is for a column of numbers."""
    columns = (
        Column(t.removeprefix(">"), justify="right" if t[0] == ">" else "left", overflow="fold")
        for t in titles
    )
    grid = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 1000  # One row a line, for grep.
    console.print(grid)


@contextmanager
def working(activity: str) -> Iterator[None]:
    """A spinner on the terminal while long work runs."""
    with Console(stderr=True).status(Text(printable(activity))):
        yield


@contextmanager
def writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PiraguaError(f"cannot write {path}: {error.strerror}") from None
