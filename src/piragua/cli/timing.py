"""`bench` and `profile`."""

from __future__ import annotations

import time
from typing import Annotated, Any

import numpy as np
from typer import Option

import piragua as pg
from piragua.cli import report
from piragua.cli.inputs import read_inputs
from piragua.cli.options import Backend, Inputs, Json, ModelPath, Precision, Threads
from piragua.cli.running import compiled


def bench(
    model: ModelPath,
    inputs: Inputs = None,
    seconds: Annotated[float, Option(min=0, help="How long to keep calling.")] = 2.0,
    backend: Backend = "native",
    threads: Threads = None,
    precision: Precision = "float32",
    json: Json = False,
) -> None:
    """Time a model's loading, compiling and calls."""
    marks = [time.perf_counter()]
    program = pg.load(model)
    marks.append(time.perf_counter())
    runnable = compiled(program, backend, threads, precision)
    marks.append(time.perf_counter())
    arrays = read_inputs(program, inputs, random=True)
    calls = [time.perf_counter()]
    while len(calls) < 5 or calls[-1] - calls[1] < seconds:  # No spinner: it would take a core.
        runnable(arrays)
        calls.append(time.perf_counter())

    (load, compile), (first, *later) = np.diff(marks), np.diff(calls)
    times = {"load": load, "compile": compile, "first_call": first}
    times |= zip(("fastest", "median", "p95"), np.percentile(later, [0, 50, 95]), strict=True)
    if json:
        report.say_json({"calls": len(later), "seconds": times})
    else:
        rows = ((name.replace("_", " "), f"{1e3 * value:.3f}") for name, value in times.items())
        report.table([f"{len(later):,} calls", ">ms"], rows)


def profile(
    model: ModelPath,
    inputs: Inputs = None,
    runs: Annotated[int, Option(min=1, help="Each kernel's time is its median.")] = 20,
    top: Annotated[int | None, Option(min=1, help="Only the slowest, slowest first.")] = None,
    threads: Threads = None,
    precision: Precision = "float32",
    json: Json = False,
) -> None:
    """Time each fused kernel against the measured peak."""
    from piragua.backends.native import default_threads, peak_flops

    program = pg.load(model)
    given = read_inputs(program, inputs, random=True)
    runnable = compiled(program, "native", threads, precision)
    arrays = runnable.arrays(given)
    executable: Any = runnable.executable
    runnable(*arrays)
    profiles = [executable.profile(arrays) for _ in range(runs)]
    peak = peak_flops(threads or default_threads())
    kernels: list[dict[str, Any]] = [
        {"name": kernel.name, "ops": list(kernel.ops), "is_host": kernel.is_host}
        | {"roles": list(kernel.roles)}
        | _rates(kernel.flops, float(np.median([run[n].seconds for run in profiles])), peak)
        for n, kernel in enumerate(profiles[0])
    ]
    total = _rates(sum(k["flops"] for k in kernels), sum(k["seconds"] for k in kernels), peak)
    if top:
        kernels = sorted(kernels, key=lambda kernel: -kernel["seconds"])[:top]
    if json:
        report.say_json({"peak_flops": peak, "total": total, "kernels": kernels})
        return
    rows = (
        (
            kernel["name"] + " (host call)" * kernel["is_host"],
            f"{1e3 * kernel['seconds']:.3f}",
            f"{kernel['seconds'] / (total['seconds'] or 1):.1%}",
            f"{kernel['flops_per_second'] / 1e9:.0f}" if kernel["flops"] else "",
            f"{kernel['share_of_peak']:.0%}" if kernel["flops"] else "",
            " ".join([*kernel["ops"], *(f"!{role}" for role in kernel.get("roles", ()))]),
        )
        for kernel in [*kernels, {"name": "total", "ops": [], "is_host": False, **total}]
    )
    report.table(["kernel", ">ms", ">of time", ">GFLOP/s", ">of peak", "ops"], rows)
    report.say(f"The measured peak is {peak / 1e9:.0f} GFLOP/s.")


def _rates(flops: float, seconds: float, peak: float) -> dict[str, Any]:
    rate = flops / seconds if seconds else 0.0
    return {
        "seconds": seconds,
        "flops": flops,
        "flops_per_second": rate,
        "share_of_peak": rate / peak,
    }
