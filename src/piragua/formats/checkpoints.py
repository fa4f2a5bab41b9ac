"""Arrays nested in lists, tuples and dicts <-> safetensors; and Paddle's `.pdparams`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from piragua.errors import FormatError, PiraguaError
from piragua.formats.layouts import read_state
from piragua.ir import Array

_OUTLINE = "piragua.outline"


def _safetensors() -> ModuleType:
    try:
        import safetensors.numpy
    except ImportError as error:
        raise PiraguaError("checkpoints need safetensors: pip install 'piragua[train]'") from error
    return safetensors


def write_checkpoint(tree: Any, path: Path) -> None:
    """Each array is stored under its path, `params/0/w`, and the nesting as JSON metadata."""
    arrays: dict[str, Array] = {}

    def outline(item: Any, name: str) -> Any:
        if isinstance(item, Mapping):
            return {"dict": [[k, outline(v, f"{name}/{k}")] for k, v in item.items()]}
        if isinstance(item, list | tuple):
            kind = "list" if isinstance(item, list) else "tuple"
            return {kind: [outline(part, f"{name}/{n}") for n, part in enumerate(item)]}
        if not isinstance(item, np.ndarray | np.generic):
            return {"value": item}
        if (name := name.removeprefix("/")) in arrays:
            raise FormatError(f"{path}: two arrays would both be named {name!r}")
        arrays[name] = np.asarray(item, order="C")
        return {"array": name}

    safetensors = _safetensors()
    try:
        metadata = {_OUTLINE: json.dumps(outline(tree, ""))}
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{path.name}.part")  # A crash must not cost the last one.
        safetensors.numpy.save_file(arrays, unfinished, metadata)
        unfinished.replace(path)
    except (TypeError, OSError, safetensors.SafetensorError) as error:
        raise FormatError(f"{path}: cannot write the checkpoint: {error}") from None


def read_checkpoint(path: Path) -> Any:
    if path.suffix in (".pdparams", ".pdopt"):
        return _read_pickled(path)
    safetensors = _safetensors()
    try:
        with safetensors.safe_open(path, "numpy") as file:
            arrays, outline = file.get_tensors(), (file.metadata() or {}).get(_OUTLINE)
        return arrays if outline is None else _filled(json.loads(outline), arrays)
    except (
        OSError,
        ValueError,
        TypeError,
        KeyError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        raise FormatError(f"{path}: cannot read the checkpoint: {error}") from None


def _filled(outline: Any, arrays: Mapping[str, Array]) -> Any:
    match outline:
        case {"array": name}:
            return arrays[name]
        case {"dict": pairs}:
            return {key: _filled(item, arrays) for key, item in pairs}
        case {"list": items} | {"tuple": items}:
            return (list if "list" in outline else tuple)(_filled(item, arrays) for item in items)
    return outline["value"]


def _read_pickled(path: Path) -> dict[Any, Any]:
    """A state dict goes by layers' attributes, `fc.weight`; a program by `linear_0.w_0`."""
    state, variable_names = read_state(path)
    return {variable_names.get(key, key): item for key, item in state.items()}
