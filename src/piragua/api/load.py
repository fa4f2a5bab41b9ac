"""Model files -> programs."""

from __future__ import annotations

import os
from pathlib import Path

from piragua.api.program import Program


def load(path: str | os.PathLike[str]) -> Program:
    """Read a Paddle model, given its folder, one of its files, or their common prefix."""
    from piragua.formats.layouts import read_model

    return Program(read_model(Path(path)))
