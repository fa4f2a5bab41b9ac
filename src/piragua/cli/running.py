"""`run`, `compile` and `exec`."""

from __future__ import annotations

import os
import runpy
import sys
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

import piragua as pg
from piragua.cli import report
from piragua.cli.inputs import image_options, read_inputs
from piragua.cli.options import (
    Backend,
    Bgr,
    Inputs,
    Json,
    Mean,
    ModelPath,
    Precision,
    Size,
    Std,
    Threads,
)
from piragua.errors import InputError
from piragua.ir import Array, TensorType
from piragua.ir.types import is_float

_MAX_LISTED, _TOP = 8, 3


def compiled(
    program: pg.Program,
    backend: str = "native",
    threads: int | None = None,
    precision: str = "float32",
) -> pg.Model:
    with report.working("Compiling"):
        return pg.compile(program, backend, threads, precision)


def run(
    model: ModelPath,
    inputs: Inputs = None,
    random: Annotated[bool, Option("--random", help="Draw the inputs not given.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Save to a .npz file, or one output to .npy.")
    ] = None,
    size: Size = None,
    mean: Mean = "0",
    std: Std = "1",
    bgr: Bgr = False,
    backend: Backend = "native",
    threads: Threads = None,
    precision: Precision = "float32",
    json: Json = False,
) -> None:
    """Run a model and summarise its outputs."""
    program = pg.load(model)
    names = [value.name for value in program.outputs]
    if output and output.suffix != ".npz" and (output.suffix, len(names)) != (".npy", 1):
        raise InputError(f"--output takes a .npz file, or .npy for one output; there are {names}")
    images = image_options(size, mean, std, bgr)
    arrays = read_inputs(program, inputs, random, images)
    results = compiled(program, backend, threads, precision)(arrays)
    if output:
        with report.writing(output):
            _save(output, dict(zip(names, results, strict=True)))
    summaries = list(map(_summary, names, results))
    if json:
        report.say_json({"outputs": summaries})
        return
    for summary, result in zip(summaries, results, strict=True):
        _show(summary, result)


def _save(path: Path, arrays: Mapping[str, Array]) -> None:
    if path.suffix == ".npy":
        np.save(path, next(iter(arrays.values())))
        return
    # np.savez would take an output that is named `file` for its own argument.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            lod = {f"{name}.lod{n}": level for n, level in enumerate(getattr(array, "lod", ()))}
            for key, member in {name: array, **lod}.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as file:
                    np.save(file, member)


def _summary(name: str, array: Array) -> dict[str, Any]:
    summary: dict[str, Any] = {"name": name, "dtype": array.dtype.name, "shape": array.shape}
    if lod := getattr(array, "lod", None):
        summary["lod"] = lod
    is_complex = array.dtype.kind == "c"
    numbers = np.asarray(abs(array) if is_complex else array)
    numbers = numbers.astype(float) if is_float(numbers.dtype) else numbers
    if array.size <= _MAX_LISTED and not is_complex:
        summary["values"] = numbers.ravel().tolist()
    elif array.size:
        with np.errstate(all="ignore"):
            summary |= {key: getattr(numbers, key)().item() for key in ("min", "mean", "max")}
        if is_float(array.dtype) and array.ndim == 2 and len(array) <= _MAX_LISTED:
            summary["largest"] = [
                [{"index": int(at), "value": row[at]} for at in np.argsort(-row)[:_TOP]]
                for row in numbers
            ]
    return summary


def _show(summary: Mapping[str, Any], array: Array) -> None:
    def spelt(number: float) -> str:
        return f"{number:.4g}" if isinstance(number, float) else str(number)

    report.say(f"{summary['name']}: {TensorType(array.dtype, array.shape)}")
    if "lod" in summary:
        report.say(f"  lod {summary['lod']}")
    if "values" in summary:
        report.say(f"  [{', '.join(map(spelt, summary['values']))}]")
    if "min" in summary:
        report.say("  " + ", ".join(f"{k} {spelt(summary[k])}" for k in ("min", "mean", "max")))
    for row, largest in enumerate(summary.get("largest", ())):
        listed = ", ".join(f"{entry['index']} ({spelt(entry['value'])})" for entry in largest)
        report.say(f"  largest in row {row}: {listed}")


def fill_cache(
    models: Annotated[list[str], Argument(metavar="MODEL", help="Folders or program files.")],
    cache: Annotated[Path | None, Option(help="The folder to fill; sets PIRAGUA_CACHE.")] = None,
    threads: Threads = None,
    precision: Precision = "float32",
    json: Json = False,
) -> None:
    """Compile models ahead of time, into the cache."""
    if cache:
        with report.writing(cache):
            cache.mkdir(parents=True, exist_ok=True)
        os.environ["PIRAGUA_CACHE"] = str(cache)
    done = []
    for model in models:
        start = time.perf_counter()
        compiled(pg.load(model), "native", threads, precision)
        done.append({"model": model, "seconds": time.perf_counter() - start})
        if not json:
            report.say(f"{model}: ready in {done[-1]['seconds']:.2f} s")
    if json:
        report.say_json({"models": done})


def execute(
    script: Annotated[str, Argument(metavar="SCRIPT", help="A Python file, or with -m a module.")],
    arguments: Annotated[list[str] | None, Argument(metavar="ARGUMENT")] = None,
    module: Annotated[bool, Option("-m", help="Run a module, as `python -m` does.")] = False,
) -> None:
    """Run a Python program with Piragua as its paddle.inference."""
    from importlib.util import find_spec

    from piragua.inference import install

    sys.argv = [script, *(arguments or ())]
    sys.path.insert(0, str(Path.cwd() if module else Path(script).resolve().parent))
    install()
    if module and find_spec(script.partition(".")[0]):
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    elif not module and Path(script).exists():
        runpy.run_path(script, run_name="__main__")
    else:
        raise InputError(f"{script}: there is no such {'module' if module else 'file'}")
