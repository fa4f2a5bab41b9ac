"""Converts a model's files, and proves that the result computes what the source does."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from piragua.api.load import load
from piragua.api.model import Model, compile
from piragua.api.program import Program
from piragua.errors import FormatError, InferError, PiraguaError
from piragua.ir import Array, LoDTensor, Value
from piragua.ir.lod import lod_of, with_lod
from piragua.ir.types import is_inexact

_TOLERANCE = 1e-4
_SIGMOID_ERROR = 2.0**-22  # ONNX Runtime's is accurate against 1, however small its result.
_NUDGE, _NOISE_MARGIN = 1e-5, 10
_TRIAL_SIZES = (64, 48, 32, 128, 224, 320, 640)


@dataclass(frozen=True)
class Conversion:
    """`difference` is the largest over the outputs, relative to the output's largest element."""

    files: list[Path]
    difference: float | None = None

    def __str__(self) -> str:
        found = "not checked" if self.difference is None else f"{self.difference:.1e}"
        return "\n".join(
            [*(f"wrote {file}" for file in self.files), f"largest difference: {found}"]
        )


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    *,
    shapes: Mapping[str, Sequence[int]] | None = None,
    outputs: Sequence[str] | None = None,
    fold: bool = False,
    opset: int = 17,
    pir_version: int = 1,
    verify: bool = True,
    inputs: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
) -> Conversion:
    """Convert to the format that the target's suffix names: `.json`, `.pdmodel` or `.onnx`.

    `shapes` fixes input sizes, `outputs` chooses outputs, and `fold` folds constants and batch
    norms. With `verify`, both models run on `inputs` or on seeded ones, and nothing is written
    unless they agree within `tolerance`.
    """
    from piragua.formats.layouts import find_program
    from piragua.formats.write.files import drafted
    from piragua.passes import portable

    source, target = find_program(Path(source)), Path(target)
    if target.exists() and target.samefile(source):
        raise FormatError(f"{target} is the source itself; choose another name or folder")
    original = load(source).module
    if outputs is not None:
        original = portable.with_outputs(original, outputs)
    module = portable.with_input_shapes(original, shapes) if shapes else original
    with drafted(portable.folded(module) if fold else module, target, opset, pir_version) as draft:
        difference = None
        if verify:
            wanted = module.function.body.args
            difference = _verified(Program(original), wanted, draft.program, inputs, tolerance)
        return Conversion(draft.install(), difference)


def _verified(
    source: Program,
    wanted: Sequence[Value],
    result: Path,
    given: Mapping[str, Any] | None,
    tolerance: float | None,
) -> float:
    model = compile(source, "reference")
    inputs, expected = _trial(model, wanted) if given is None else (given, model(given))
    is_coarse = result.suffix == ".onnx" and any(op.name == "sigmoid" for op in source.ops)
    actual = _run(result, wanted, inputs)[: len(expected)]
    difference = distance(expected, actual, _SIGMOID_ERROR if is_coarse else 0)
    if tolerance is None:
        tolerance = _TOLERANCE
        if difference > tolerance:
            # Rounding tips quantisers and rankings, so see how far the source itself can move.
            noise = distance(expected, model({name: _nudged(x) for name, x in inputs.items()}))
            tolerance = max(tolerance, min(_NOISE_MARGIN * noise, 0.25))
    if not difference <= tolerance:
        raise PiraguaError(
            f"{result.name} was not written: it differs from the source by {difference:.1e}, "
            f"and {tolerance:.1e} is allowed"
        )
    return difference


def _trial(model: Model, wanted: Sequence[Value]) -> tuple[Mapping[str, Array], list[Array]]:
    """Seeded inputs of the first size that the model accepts, and its outputs."""
    for size in _TRIAL_SIZES:
        inputs = _seeded(wanted, size)
        try:
            return inputs, model(inputs)
        except InferError as error:
            problem = error
    raise PiraguaError(
        f"the source runs on no seeded input, so give inputs for the check: {problem}"
    )


def _seeded(wanted: Sequence[Value], size: int) -> dict[str, Array]:
    """A batch of one. Integers are 0 or 1, valid as any index; vectors, as lengths are, hold 1."""
    rng, inputs = np.random.default_rng(0), {}
    sizes: dict[Any, int] = {x.shape[0]: 1 for x in wanted if x.shape and not x.type.lod}
    for x in wanted:
        shape = [n if isinstance(n, int) else sizes.get(n, size) for n in x.shape]
        low = -1 if is_inexact(x.dtype) else 0 if len(shape) > 1 else 1
        array = np.asarray(rng.uniform(low, 1 if is_inexact(x.dtype) else 2, shape))
        array = (array if is_inexact(x.dtype) else np.floor(array)).astype(x.dtype)
        levels = [[0, 1]] * (len(x.type.lod) - 1)
        inputs[x.name] = LoDTensor(array, [*levels, [0, shape[0]]]) if x.type.lod else array
    return inputs


def _nudged(x: Any) -> Any:
    if not is_inexact((x := np.asanyarray(x)).dtype):
        return x
    nudged = (x * np.random.default_rng(0).normal(1, _NUDGE, x.shape)).astype(x.dtype)
    return with_lod(nudged, lod_of(x))


def _run(path: Path, wanted: Sequence[Value], inputs: Mapping[str, Any]) -> list[Array]:
    if path.suffix != ".onnx":
        return compile(load(path), "reference")(inputs)
    feed = {x.name: np.asarray(inputs[x.name], x.dtype) for x in wanted}
    for name, x in inputs.items():
        feed |= {f"{name}.lengths{n}": np.diff(level) for n, level in enumerate(lod_of(x))}
    try:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Errors come as exceptions.
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return list(session.run(None, feed))
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise PiraguaError(
            f"{path.name} was not written: ONNX Runtime cannot check it: {error}"
        ) from error


def distance(expected: Sequence[Array], actual: Sequence[Array], floor: float = 0) -> float:
    """For integers, the share of elements that differ. NaNs and infinities must coincide."""
    worst = 0.0
    for want, got in zip(expected, actual, strict=True):
        if (want.shape, want.dtype) != (got.shape, got.dtype):
            return np.inf
        if not is_inexact(want.dtype):
            worst = max(worst, np.count_nonzero(want != got) / max(want.size, 1))
            continue
        want, got = (x.astype(complex if x.dtype.kind == "c" else float) for x in (want, got))
        finite = np.isfinite(want) & np.isfinite(got)
        if not np.array_equal(want[~finite], got[~finite], equal_nan=True):
            return np.inf
        if (error := np.abs(want[finite] - got[finite]).max(initial=0)) > floor:
            worst = max(worst, error / np.abs([want[finite], got[finite]]).max())
    return float(worst)
