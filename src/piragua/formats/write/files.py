"""A module -> its files, in the format that the suffix names."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from piragua.errors import FormatError
from piragua.formats.layouts import read_stored
from piragua.formats.proto import TensorDesc
from piragua.formats.records import RECORD_HEAD, TENSOR_HEAD
from piragua.formats.write.legacy import program_desc
from piragua.formats.write.legacy_ops import LegacyRaising
from piragua.formats.write.pir import PirRaising, pir_json
from piragua.ir import Array, Module
from piragua.schema.attributes import DTYPE_CODES

_PADDLE_SUFFIXES = (".json", ".pdmodel")


@dataclass(frozen=True)
class Draft:
    """A model written to a scratch folder, where it can be tried before it replaces anything."""

    program: Path
    target: Path

    def install(self) -> list[Path]:
        """Renaming the program comes last and commits. If that is not reached, all is put back."""
        scratch, weights = self.program.parent, _weights_file(self.target)
        names = {file.name for file in scratch.iterdir()} - {self.program.name}
        written = [self.target, *map(self.target.with_name, sorted(names))]
        if not _sharers(self.target):
            names.add(weights.name)  # Even if there are none now: Paddle trips over stale ones.
        elif weights.exists():
            names.discard(weights.name)  # It holds these very tensors.
        old = Path(tempfile.mkdtemp(dir=scratch))
        with ExitStack() as undo:
            try:
                for name in sorted(names):
                    _move(self.target.with_name(name), old / name, undo)
                    _move(scratch / name, self.target.with_name(name), undo)
                self.program.replace(self.target)
            finally:
                if not self.program.exists():
                    undo.pop_all()
        return written


def _move(source: Path, destination: Path, undo: ExitStack) -> None:
    if source.is_file():
        undo.callback(lambda: source.exists() or destination.replace(source))
        source.replace(destination)


@contextmanager
def drafted(module: Module, target: Path, opset: int, pir_version: int) -> Iterator[Draft]:
    if target.suffix not in (*_PADDLE_SUFFIXES, ".onnx"):
        raise FormatError(f"{target}: the name must end in .json, .pdmodel or .onnx")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".piragua-", dir=target.parent) as scratch:
            draft = Draft(Path(scratch, target.name), target)
            _write(module, draft, opset, pir_version)
            yield draft
    except OSError as error:
        raise FormatError(f"{target}: cannot be written: {error.strerror or error}") from error


def _write(module: Module, draft: Draft, opset: int, pir_version: int) -> None:
    for name, content in module.companions.items():
        draft.program.with_name(name).write_bytes(content)
    if draft.target.suffix == ".onnx":
        try:
            from piragua.formats.write.onnx.model import write_onnx
        except ModuleNotFoundError as error:
            raise FormatError(f"{error}; ONNX needs `pip install 'piragua[onnx]'`") from None
        write_onnx(module, draft.program, opset)
    else:
        _write_paddle(module, draft, pir_version)


def _write_paddle(module: Module, draft: Draft, pir_version: int) -> None:
    is_pir = draft.target.suffix == ".json"
    module = (PirRaising(pir_version) if is_pir else LegacyRaising()).raised(module)
    for other in _sharers(draft.target):
        module = _sharing_weights(module, other, draft.target)
    draft.program.write_bytes(pir_json(module, pir_version) if is_pir else program_desc(module))
    if module.parameters:
        _write_records(module.parameters, _weights_file(draft.program))


def _weights_file(program: Path) -> Path:
    if program.suffix == ".onnx":
        return program.with_name(f"{program.name}.data")
    return program.with_suffix(".pdiparams")


def _sharers(target: Path) -> list[Path]:
    """The other programs that read the target's weights file."""
    if target.suffix not in _PADDLE_SUFFIXES:
        return []
    others = map(target.with_suffix, ("", *_PADDLE_SUFFIXES))
    return [other for other in others if other != target and other.is_file()]


def _sharing_weights(module: Module, other: Path, target: Path) -> Module:
    """The module with all the weights of `other`, used or not, so that one file serves both."""
    stored = read_stored(other)
    for name, array in module.parameters.items():
        found = stored.get(name)
        if found is None or (found.dtype, found.shape, found.tobytes()) != (
            (array.dtype, array.shape, array.tobytes())
        ):
            raise FormatError(
                f"{target}: {_weights_file(target).name} belongs to {other.name} as well, and the "
                f"two differ in the tensor {name!r}; choose another name or folder"
            )
    return replace(module, parameters=stored)


def _write_records(arrays: Mapping[str, Array], path: Path) -> None:
    with path.open("wb") as file:
        for _, array in sorted(arrays.items()):
            desc = TensorDesc(
                data_type=DTYPE_CODES.key_of(array.dtype), dims=array.shape
            ).SerializeToString()
            file.write(RECORD_HEAD.pack(0, 0) + TENSOR_HEAD.pack(0, len(desc)) + desc)
            file.write(np.ravel(array).view(np.uint8).data)
