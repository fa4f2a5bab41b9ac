"""Finds a model's files, in any of the layouts that Paddle has written, and reads them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.formats.contents import Kind, head_of, kind_of, reading
from piragua.formats.pir_json import read_pir_json
from piragua.formats.program_desc import read_program_desc
from piragua.formats.records import read_records
from piragua.formats.script import Script
from piragua.formats.ssa import build_module
from piragua.ir import Array, Module

_PROGRAM_SUFFIXES = (".json", ".pdmodel")
_WEIGHTS_SUFFIXES = (".pdiparams", ".pdparams")
_PROGRAM_NAMES = ("__model__", "model")
_WEIGHTS_NAMES = ("__params__", "params")
_SETTINGS = "inference.yml"


def read_model(path: Path, weights: Path | None = None) -> Module:
    if _is_file(path) and (kind := kind_of(path)) in (Kind.TAR, Kind.GZIP):
        from piragua.formats.sources import unpacked

        with unpacked(path, kind is Kind.GZIP) as folder:
            return read_model(folder, weights)
    program = find_program(path)
    if weights is None and path.suffix in _WEIGHTS_SUFFIXES and not path.is_dir():
        weights = path
    script = _read_program(program)
    arrays = _read_weights(program, script.record_names, weights)
    with reading(program):
        module = build_module(script, arrays)
    if (settings := program.with_name(_SETTINGS)).is_file():
        with reading(settings):
            module.companions[_SETTINGS] = _read_bytes(settings)
    return module


def read_stored(program: Path) -> dict[str, Array]:
    """All the weights of a program file, used or not."""
    return _read_weights(program, _read_program(program).record_names)


def read_state(file: Path) -> tuple[dict[Any, Any], dict[str, str]]:
    """What `paddle.save` wrote, and the variable name of each key."""
    from piragua.formats.pickles import read_pickle

    _expect(file, "a pickle", Kind.PICKLE)
    with reading(file), file.open("rb") as stream:
        return read_pickle(stream, file.stat().st_size)


def find_program(path: Path) -> Path:
    """Of one model in both formats, the PIR file. A folder may hold the model one level down."""
    with reading(path):
        if path.is_dir():
            found = _programs_in(path) or [
                file for sub in sorted(path.iterdir()) if sub.is_dir() for file in _programs_in(sub)
            ]
        elif path.name in _WEIGHTS_NAMES:
            found = [file for file in map(path.with_name, _PROGRAM_NAMES) if file.is_file()]
        elif path.is_file() and path.suffix not in _WEIGHTS_SUFFIXES:
            return path
        else:
            prefix = path.with_suffix("") if path.suffix in _WEIGHTS_SUFFIXES else path
            found = [file for s in _PROGRAM_SUFFIXES if (file := Path(f"{prefix}{s}")).is_file()]
        if not found:
            raise FormatError(_why_no_program(path))
        if len({file.with_suffix("") for file in found}) > 1:
            names = ", ".join(os.path.relpath(file, path) for file in found)
            raise FormatError(f"there are several models here; choose one of {names}")
        return found[0]


def _is_file(path: Path) -> bool:
    with reading(path):
        return path.is_file()


def _programs_in(folder: Path) -> list[Path]:
    def is_program(file: Path) -> bool:
        if file.suffix != ".json":
            return file.suffix == ".pdmodel" or file.name in _PROGRAM_NAMES
        # Other JSON, such as a hub's config.json, often lies beside a model.
        has_weights = any(file.with_suffix(suffix).exists() for suffix in _WEIGHTS_SUFFIXES)
        return has_weights or any(key in head_of(file) for key in (b'"base_code"', b'"regions"'))

    files = (file for file in sorted(folder.iterdir()) if not file.name.startswith("."))
    return [file for file in files if file.is_file() and is_program(file)]


def _why_no_program(path: Path) -> str:
    wanted = "a program (*.json, *.pdmodel or __model__)"
    if path.is_dir():
        names = sorted(file.name for file in path.iterdir())
        return f"expected {wanted} in this folder, found {', '.join(names[:8]) or 'nothing'}"
    if path.exists():
        return f"these are weights, and {wanted} of the same name must lie beside them"
    return "there is no such file or folder, and no model with this prefix"


def _expect(file: Path, what: str, *kinds: Kind) -> Kind:
    if (kind := kind_of(file)) not in kinds:
        raise FormatError(f"{file}: expected {what}, found {kind.value}")
    return kind


def _read_bytes(file: Path) -> bytes:
    limits.check_limit("the file's size", file.stat().st_size, limits.MAX_PROGRAM_BYTES)
    return file.read_bytes()


def _read_program(file: Path) -> Script:
    kind = _expect(file, "a program", Kind.JSON, Kind.PROGRAM_DESC)
    with reading(file):
        return (read_pir_json if kind is Kind.JSON else read_program_desc)(_read_bytes(file))


def _read_weights(
    program: Path, names: Sequence[str], given: Path | None = None
) -> dict[str, Array]:
    if not names:
        return {}
    if file := given or _combined_weights(program):
        return _read_weights_file(file, names)
    with reading(program):
        files = {name: _variable_file(program.parent, name) for name in names}
        if not any(file.is_file() for file in files.values()):
            raise FormatError(
                f"the weights are missing: expected {program.stem}.pdiparams beside it, "
                f"or one file for each of its {len(names)} variables, such as {names[0]!r}"
            )
    return {name: _read_weights_file(file, [name])[name] for name, file in files.items()}


def _combined_weights(program: Path) -> Path | None:
    files = list(map(program.with_suffix, _WEIGHTS_SUFFIXES))
    files += map(program.with_name, _WEIGHTS_NAMES)
    return next((file for file in files if file.is_file()), None)


def _variable_file(folder: Path, name: str) -> Path:
    relative = PureWindowsPath(name)  # It knows the separators and anchors of every system.
    if relative.anchor or ".." in relative.parts:
        raise FormatError(f"the variable {name!r} names a file outside the model's folder")
    return folder / name


def _read_weights_file(file: Path, names: Sequence[str]) -> dict[str, Array]:
    if _expect(file, "weights", Kind.RECORDS, Kind.PICKLE) is Kind.RECORDS:
        with reading(file), file.open("rb") as stream:
            return read_records(stream, names)
    state, variable_names = read_state(file)
    with reading(file):
        arrays = {variable_names.get(key, key): value for key, value in state.items()}
    return {name: arrays[name] for name in names if isinstance(arrays.get(name), np.ndarray)}
