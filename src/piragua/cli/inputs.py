"""A command's INPUT arguments -> a model's arrays."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from piragua.api.program import Program
from piragua.cli.images import ImageOptions, read_image
from piragua.errors import InputError
from piragua.ir import Array, Dim, LoDTensor, Value
from piragua.ir.types import is_inexact

_SHAPE = re.compile(r"\d+([x,]\d+)*", re.ASCII)


def parse_shape(text: str) -> tuple[int, ...]:
    """`1x3x224x224` or `1,3,224,224`."""
    try:
        return tuple(map(int, re.split("[x,]", text)))
    except ValueError:
        raise InputError(f"expected a shape such as 1x3x224x224, got {text!r}") from None


def _numbers(text: str) -> list[float]:
    try:
        return list(map(float, text.split(",")))
    except ValueError:
        raise InputError(f"expected numbers such as 0.5,0.5,0.5, got {text!r}") from None


def image_options(size: str | None, mean: str, std: str, bgr: bool) -> ImageOptions:
    return ImageOptions(parse_shape(size) if size else None, _numbers(mean), _numbers(std), bgr)


def read_inputs(
    program: Program,
    arguments: Sequence[str] | None,
    random: bool = False,
    images: ImageOptions = ImageOptions(),  # noqa: B008
) -> dict[str, Array]:
    """With `random`, inputs that are not given are drawn. The seed is fixed."""
    wanted = {value.name: value for value in program.inputs}
    arrays: dict[str, Array] = {}
    rng = np.random.default_rng(0)
    for argument in arguments or ():
        if argument.endswith(".npz"):
            arrays |= _read_archive(Path(argument))
            continue
        name, _, source = argument.partition("=")
        if not source or Path(argument).exists():
            name, source = next((n for n in wanted if n not in arrays), ""), argument
        if name not in wanted:
            raise InputError(f"no input is left for {argument!r}; the model has {list(wanted)}")
        if _SHAPE.fullmatch(source):
            arrays[name] = _drawn(rng, wanted[name], parse_shape(source))
        elif source.endswith(".npy"):
            arrays[name] = _read_arrays(Path(source))[""]
        else:
            arrays[name] = read_image(Path(source), wanted[name], images)
    for name, value in wanted.items():
        if name not in arrays:
            if not random:
                raise InputError(f"input {name!r} ({value.type}) needs a file, or --random")
            arrays[name] = _drawn(rng, value, _settled_shape(value, wanted, arrays))
    return arrays


def _read_arrays(path: Path) -> dict[str, Array]:
    try:
        with path.open("rb") as file:
            if path.suffix == ".npy":
                return {"": np.lib.format.read_array(file)}
            return dict(np.lib.npyio.NpzFile(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _read_archive(path: Path) -> dict[str, Array]:
    """The offsets of `x` are in `x.lod0`, `x.lod1`..."""
    arrays = _read_arrays(path)
    for name in sorted(arrays):
        lod: list[Array] = []
        while (key := f"{name}.lod{len(lod)}") in arrays:
            lod.append(arrays.pop(key).ravel())
        if lod:
            arrays[name] = LoDTensor(arrays[name], lod)
    return arrays


def _settled_shape(value: Value, wanted: dict[str, Value], given: dict[str, Array]) -> list[int]:
    """A free size is that of another input, or 1 for the batch."""
    known: dict[Dim, int] = dict.fromkeys(value.shape[:1], 1)
    for name in wanted.keys() & given.keys():
        known |= dict(zip(wanted[name].shape, given[name].shape, strict=False))
    if not all(isinstance(dim, int) or dim in known for dim in value.shape):
        sizes = (dim if isinstance(dim, int) else known.get(dim, 64) for dim in value.shape)
        example = f"{value.name}={'x'.join(map(str, sizes))}"
        raise InputError(f"input {value.name!r} is {value.type}: give a shape, such as {example}")
    return [dim if isinstance(dim, int) else known[dim] for dim in value.shape]


def _drawn(rng: np.random.Generator, value: Value, shape: Sequence[int]) -> Array:
    """Integers are 0 or 1, which suit any index or mask. Rows with LoD are one sequence."""
    try:
        array = (
            rng.uniform(-1, 1, shape) if is_inexact(value.dtype) else rng.integers(2, size=shape)
        )
    except (MemoryError, ValueError):
        raise InputError(f"the shape {list(shape)} is too large for this machine") from None
    array = np.asarray(array, value.dtype)
    levels = len(value.type.lod)
    return LoDTensor(array, [*[[0, 1]] * (levels - 1), [0, len(array)]]) if levels else array
