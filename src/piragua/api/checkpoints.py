"""Saving and resuming a training run."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any


def save_checkpoint(tree: Any, path: str | os.PathLike[str]) -> None:
    """Write arrays and plain values, nested in lists, tuples and dicts, as a safetensors file."""
    from piragua.formats.checkpoints import write_checkpoint

    write_checkpoint(tree, Path(path))


def load_checkpoint(path: str | os.PathLike[str]) -> Any:
    """What `save_checkpoint` wrote; or a dict, for any other safetensors or `.pdparams` file."""
    from piragua.formats.checkpoints import read_checkpoint

    return read_checkpoint(Path(path))
