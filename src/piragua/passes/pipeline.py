"""The order of the portable optimisations."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path

from piragua.ir import Function
from piragua.ir.printer import to_text
from piragua.ir.verify import verify
from piragua.passes.canonicalize import canonicalize
from piragua.passes.hoist import hoist_invariants
from piragua.passes.layout import simplify_transposes, sink_transposes
from piragua.passes.linear import fold_linear

Pass = Callable[[Function], object]

PORTABLE: dict[str, Pass] = {
    "canonicalize": canonicalize,
    "sink_transposes": sink_transposes,
    "simplify_transposes": simplify_transposes,
    "fold_linear": fold_linear,
    "hoist_invariants": hoist_invariants,
}
_dump_serial = itertools.count()


def run_passes(function: Function, passes: dict[str, Pass]) -> None:
    for name, run in passes.items():
        run(function)
        dump(function, name)


def dump(function: Function, name: str) -> None:
    """With PIRAGUA_DUMP set to a folder, write the IR there, and verify it."""
    if folder := os.environ.get("PIRAGUA_DUMP"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        text = to_text(function, encode=lambda array: "...")
        Path(folder, f"{next(_dump_serial):03}-{name}.pir").write_text(text, "utf-8")
        verify(function)
