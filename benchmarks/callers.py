"""Throughput and tail latency with several callers on one model, and scaling over threads.

Usage: `callers.py MODEL.pdmodel SHAPE`, with a shape such as 1x3x48x320.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openvino

import piragua as pg

THREADS, SECONDS = 2, 1.5


def report(name, calls):
    """Each of `calls` is called again and again, on a thread of its own."""

    def keep_calling(call):
        call()
        marks = [time.perf_counter()]
        while marks[-1] - marks[0] < SECONDS:
            call()
            marks.append(time.perf_counter())
        return np.diff(marks)

    with ThreadPoolExecutor(len(calls)) as executor:
        times = list(executor.map(keep_calling, calls))
    rate, tail = sum(1 / t.mean() for t in times), np.percentile(np.concatenate(times), 99)
    print(f"{name:42} {rate:8.1f} calls/s   p99 {1e3 * tail:7.2f} ms")


def main(path, shape):
    x = np.random.default_rng(0).standard_normal(tuple(map(int, shape.split("x"))), "float32")
    for threads, callers in ((1, 1), (THREADS, 1), (THREADS, 2)):
        model = pg.compile(pg.load(path), threads=threads)
        report(f"piragua, {threads} threads, {callers} callers", [lambda m=model: m(x)] * callers)
    core = openvino.Core()
    network = core.read_model(path)
    network.reshape(x.shape)
    for streams in (1, 2):
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": THREADS}
        compiled = core.compile_model(network, "CPU", settings | {"NUM_STREAMS": streams})
        requests = [compiled.create_infer_request() for _ in range(2)]
        report(
            f"openvino, {streams} streams, 2 callers", [lambda r=r: r.infer(x) for r in requests]
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
