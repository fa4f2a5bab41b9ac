"""Finds a model's files, and tells what each holds by its first bytes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from piragua.errors import FormatError
from piragua.formats import limits
from piragua.formats.pir_json import read_pir_json
from piragua.formats.program_desc import read_program_desc
from piragua.formats.records import read_records
from piragua.formats.script import Script
from piragua.formats.ssa import MALFORMED, build_module
from piragua.ir import Array, Module

_PROGRAM_SUFFIXES = (".json", ".pdmodel")
_WEIGHTS_SUFFIXES = (".pdiparams", ".pdparams")
_FIXED_NAMES = {"__model__": "__params__", "model": "params"}


def read_model(path: Path) -> Module:
    program = find_program(path)
    with _named(program):
        script = _read_program(program)
    weights = _read_weights(program, script.record_names)
    with _named(program):
        module = build_module(script, weights)
    if (settings := program.with_name("inference.yml")).is_file():
        module.companions[settings.name] = settings.read_bytes()
    return module


def read_stored(program: Path) -> dict[str, Array]:
    """All the weights of a program file, used or not."""
    with _named(program):
        names = _read_program(program).record_names
    return _read_weights(program, names)


@contextmanager
def _named(file: Path) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{file}: {error}") from None
    except OSError as error:
        raise FormatError(f"{file}: {error.strerror}") from None
    except MALFORMED as error:
        raise FormatError(f"{file}: the file is malformed: {error!r}") from error


def find_program(path: Path) -> Path:
    if path.is_dir():
        found = [
            file
            for file in sorted(path.iterdir())
            if file.suffix in _PROGRAM_SUFFIXES or file.name in _FIXED_NAMES
        ]
    elif path.is_file() and path.suffix not in _WEIGHTS_SUFFIXES:
        return path
    else:
        prefix = path.with_suffix("") if path.suffix in _WEIGHTS_SUFFIXES else path
        found = [file for s in _PROGRAM_SUFFIXES if (file := Path(f"{prefix}{s}")).is_file()]
    if len(found) != 1:
        raise FormatError(f"{path}: expected one model, found {[file.name for file in found]}")
    return found[0]


def _read_program(file: Path) -> Script:
    limits.check_limit("the size of the program", file.stat().st_size, limits.MAX_PROGRAM_BYTES)
    data = file.read_bytes()
    return read_pir_json(data) if data.startswith(b"{") else read_program_desc(data)


def _read_weights(program: Path, names: Sequence[str]) -> dict[str, Array]:
    if not names:
        return {}
    candidates = [program.with_suffix(".pdiparams"), *map(program.with_name, _FIXED_NAMES.values())]
    for file in candidates:
        if file.is_file():
            with _named(file), file.open("rb") as stream:
                return read_records(stream, names)
    weights: dict[str, Array] = {}
    for name in names:
        file = program.with_name(name)
        with _named(file), file.open("rb") as stream:
            weights |= read_records(stream, [name])
    return weights
