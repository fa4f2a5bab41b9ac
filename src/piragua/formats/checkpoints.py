"""Arrays nested in lists, tuples and dicts <-> safetensors; and Paddle's `.pdparams`."""

from __future__ import annotations

import json
import pickle
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from piragua.errors import FormatError, PiraguaError
from piragua.ir import Array
from piragua.ir.types import BFLOAT16, DTYPE_NAMES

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


class _PickledDType:
    """NumPy's own `__setstate__` trusts the file, so it is never reached."""

    def __init__(self, code: str, *flags: Any) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype not in DTYPE_NAMES:
            raise pickle.UnpicklingError(f"it holds an array of {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _PickledArray:
    def __init__(self, *_: Any) -> None:
        self.array: Array = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, is_fortran, data = state
        self.array = _from_buffer(data, dtype, shape, "F" if is_fortran else "C")


def _from_buffer(data: Any, dtype: _PickledDType, shape: Any = (), order: Any = "C") -> Array:
    data = data.encode("latin1") if isinstance(data, str) else data
    array = np.frombuffer(data, dtype.dtype).reshape(shape, order=order)
    array = array.astype(array.dtype.newbyteorder("="), order="C")
    return array.view(BFLOAT16) if array.dtype == np.uint16 else array  # Paddle's spelling of it.


class _Unpickler(pickle.Unpickler):
    """Builds containers and plain arrays, and calls nothing that the file names."""

    allowed: dict[tuple[str, str], Any] = {
        ("collections", "OrderedDict"): OrderedDict,
        ("builtins", "tuple"): tuple,
        ("__builtin__", "tuple"): tuple,
        ("_codecs", "encode"): lambda text, encoding: text.encode("latin1"),
        ("numpy", "dtype"): _PickledDType,
        ("numpy", "ndarray"): None,
        ("numpy.core.multiarray", "_reconstruct"): _PickledArray,
        ("numpy.core.multiarray", "scalar"): lambda dtype, data: _from_buffer(data, dtype),
        ("numpy.core.numeric", "_frombuffer"): _from_buffer,
    }

    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy._core", "numpy.core"), name
        if key not in self.allowed:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not allowed")
        maker = self.allowed[key]
        return lambda *args: maker(*args)  # A fresh function: a file could set a class's state.


def _read_pickled(path: Path) -> dict[str, Any]:
    def plain(item: Any) -> Any:
        match item:
            case _PickledArray(array=array) | (str(), _PickledArray(array=array)):
                return array
            case dict():
                return {k: plain(v) for k, v in item.items() if not str(k).endswith("@@")}
        return item

    try:
        with path.open("rb") as file:
            stored = _Unpickler(file, encoding="latin1").load()
        arrays: dict[str, Any] = plain(stored)
        # A state dict goes by layers' attributes, `fc.weight`; an export by `linear_0.w_0`.
        exported = stored.get("StructuredToParameterName@@", {})
        return {exported.get(name, name): array for name, array in arrays.items()}
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise FormatError(f"{path}: cannot read the parameters: {error}") from None
