"""Programs -> model files."""

from __future__ import annotations

import os
from pathlib import Path

from piragua.api.program import Program


def save(
    program: Program, path: str | os.PathLike[str], *, opset: int = 17, pir_version: int = 1
) -> list[Path]:
    """Write a program in the format that the suffix names: `.json`, `.pdmodel` or `.onnx`.

    Returns the files written. If it fails, those that were there before are untouched.
    """
    from piragua.formats.write.files import drafted

    with drafted(program.module, Path(path), opset, pir_version) as draft:
        return draft.install()
