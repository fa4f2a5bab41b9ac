"""Time Paddle models on Piragua, Paddle, ONNX Runtime and OpenVINO. See README.md here."""

import argparse
import json
import signal
import statistics
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from engines import OURS, PEERS, EngineError, Worker, file_for
from workloads import Row, plain_flops, speed_set

import piragua as pg
from piragua.api.convert import distance
from piragua.cli.inputs import read_inputs

TOLERANCE = 2e-3


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", metavar="FOLDER[:SHAPE...]", help="such as ocr/det:1x3x640x640")
    add("--speed-set", type=Path, metavar="ZOO", help="the folder of the speed set's models")
    add("--rows", nargs="+", metavar="NAME", help="only these rows")
    everyone = ["piragua", "paddle", "onnxruntime", "openvino"]
    add("--engines", nargs="+", choices=OURS + PEERS, default=everyone)
    add("--threads", type=int, default=2)
    add("--quick", action="store_true", help="3 rounds of 0.2 s instead of 6 of 1 s")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    for peer in everyone[1:]:
        add(f"--{peer}-python", default=sys.executable, metavar="PYTHON")
    for format in ("legacy", "pir1", "pir"):
        add(f"--paddle2onnx-{format}", default="paddle2onnx", metavar="COMMAND")
    args = parser.parse_args()
    args.rounds, args.seconds = (3, 0.2) if args.quick else (6, 1.0)

    rows = speed_set(args.speed_set) if args.speed_set else []
    for folder, *shapes in (model.split(":") for model in args.models):
        rows.append(Row(Path(folder).name, Path(folder), shapes))
    if not rows:
        parser.error("give model folders or --speed-set")
    if unknown := set(args.rows or ()) - {row.name for row in rows}:
        parser.error(f"no rows {sorted(unknown)} among {[row.name for row in rows]}")
    return args, [row for row in rows if not args.rows or row.name in args.rows]


def start(engine, row, inputs, scratch, args):
    """A worker that has given its first result, and the figures of its start."""
    python = getattr(args, f"{engine.partition('-')[0]}_python", sys.executable)
    converters = {key: getattr(args, f"paddle2onnx_{key}") for key in ("legacy", "pir1", "pir")}
    request = {
        "engine": engine,
        "file": file_for(engine, row.program_file, converters),
        "threads": args.threads,
        "inputs": scratch / "inputs.npz",
        "shapes": {n: [*x.shape[:-1], -1] if row.widths else x.shape for n, x in inputs.items()},
    }
    figures = {}
    if engine in OURS:
        with closing(Worker(python, scratch, **request)) as cold:
            figures["first_result_uncached"] = cold.seconds_to_first_result
    try:
        worker = Worker(python, scratch, **request)
    except EngineError:
        if engine != "paddle":
            raise
        worker = Worker(python, scratch, **request | {"engine": "paddle-plain"})
        figures["note"] = "fails with oneDNN; timed without"
    return worker, figures | {"first_result": worker.seconds_to_first_result}


def compare_outputs(workers, results, scratch):
    """Against the first peer that ran. An engine that disagrees is left out of the ratios."""
    outputs = {}
    for engine, worker in workers.items():
        worker.ask("save", path=scratch / "outputs.npz")
        outputs[engine] = [np.atleast_1d(y) for y in np.load(scratch / "outputs.npz").values()]
    judge = next((engine for engine in PEERS + OURS[::-1] if engine in outputs), None)
    for engine, arrays in outputs.items():
        found = results[engine]["difference"] = distance(outputs[judge], arrays)
        if found > TOLERANCE:
            results[engine]["error"] = f"outputs differ from {judge}'s by {found:.1e}"


def time_in_turns(workers, results, row, peak, args):
    """The latency is the best round's median, or a stream's mean. Returns the best peak."""
    times, peaks = {engine: [] for engine in workers}, []
    for turn in range(args.rounds):
        for engine in list(times):
            try:
                if row.widths:
                    widths = row.widths[turn :: args.rounds]
                    times[engine] += workers[engine].ask("widths", widths=widths)
                else:
                    times[engine].append(workers[engine].ask("median", seconds=args.seconds))
            except EngineError as error:
                results[engine]["error"] = str(error)
                del times[engine]
        peaks += [peak.ask("call")] if peak else []
    for engine, seconds in times.items():
        results[engine]["latency"] = statistics.mean(seconds) if row.widths else min(seconds)
        results[engine]["peak_memory"] = workers[engine].ask("memory")
    return max(peaks, default=None)


def measure(row, args):
    program = pg.load(row.folder)
    inputs = read_inputs(program, row.shapes, random=True)
    results, workers, peak = {}, {}, None
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        np.savez(scratch / "inputs.npz", **inputs)
        for engine in args.engines:
            try:
                worker, results[engine] = start(engine, row, inputs, scratch, args)
                workers[engine] = stack.enter_context(closing(worker))
            except EngineError as error:
                results[engine] = {"error": str(error)}
        if "piragua" in workers:
            peak = stack.enter_context(closing(start("peak", row, inputs, scratch, args)[0]))
        compare_outputs(workers, results, scratch)
        peak_flops = time_in_turns(workers, results, row, peak, args)

    flops = plain_flops(program, inputs, row.widths)
    right = {engine: result for engine, result in results.items() if "error" not in result}
    fastest = min((right[peer]["latency"] for peer in PEERS if peer in right), default=None)
    for result in right.values():
        result["ratio"] = fastest and fastest / result["latency"]
        result["share_of_peak"] = flops and peak_flops and flops / result["latency"] / peak_flops
    return {"row": row.name, "flops": flops, "peak_flops": peak_flops, "engines": results}


COLUMNS = {
    "latency": ("ms", lambda seconds: f"{seconds * 1e3:.2f}"),
    "ratio": ("vs best peer", "{:.2f}x".format),
    "share_of_peak": ("of peak", "{:.0%}".format),
    "first_result": ("first result", "{:.2f} s".format),
    "first_result_uncached": ("no cache", "{:.2f} s".format),
    "peak_memory": ("peak memory", lambda size: f"{size / 1e6:.0f} MB"),
}


def show(report):
    peak = f"; peak {report['peak_flops'] / 1e9:.0f} GFLOP/s" if report["peak_flops"] else ""
    work = f"; {report['flops'] / 1e9:.2f} GFLOP" if report["flops"] else ""
    print(f"{report['row']}{work}{peak}")
    for engine, result in report["engines"].items():
        cells = (form(result[key]) if result.get(key) else "" for key, (_, form) in COLUMNS.items())
        print_line(f"  {engine}", cells, result.get("error") or result.get("note", ""))


def print_line(label, cells, remark=""):
    print(f"{label:20}{''.join(f'{cell:>14}' for cell in cells)}  {remark}".rstrip(), flush=True)


def main():
    args, rows = parse_arguments()
    print_line("", (title for title, _ in COLUMNS.values()))
    reports = []
    for row in rows:
        reports.append(measure(row, args))
        show(reports[-1])
    means = {}
    for engine in args.engines:
        if ratios := [r for report in reports if (r := report["engines"][engine].get("ratio"))]:
            means[engine] = statistics.geometric_mean(ratios)
            print(
                f"{engine}: geometric mean {means[engine]:.2f}x the best peer, "
                f"lowest {min(ratios):.2f}x, over {len(ratios)} of {len(rows)} rows"
            )
    if args.json:
        document = {"threads": args.threads, "rows": reports, "geometric_means": means}
        args.json.write_text(json.dumps(document, indent=2))
    return any("error" in r["engines"].get(engine, ()) for r in reports for engine in OURS)


if __name__ == "__main__":
    # Unwinding ends the workers; a stopped one would not notice that its parent has gone.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    try:
        sys.exit(main())
    except pg.PiraguaError as error:
        sys.exit(f"error: {error}")
