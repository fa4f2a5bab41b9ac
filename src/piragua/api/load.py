"""Model files -> programs."""

from __future__ import annotations

import os
from pathlib import Path

from piragua.api.program import Program


def load(path: str | os.PathLike[str], weights: str | os.PathLike[str] | None = None) -> Program:
    """Read a Paddle model: a folder, one of its files, their prefix, a `.tar`, or `hf://owner/name`.

    `weights` is a `.pdiparams` or `.pdparams` file to use instead of the one beside the program.
    """
    from piragua.formats.layouts import read_model

    if isinstance(path, str) and path.startswith("hf://"):
        from piragua.formats.sources import downloaded

        path = downloaded(path)
    return Program(read_model(Path(path), None if weights is None else Path(weights)))
