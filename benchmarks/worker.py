"""One engine with one model, in a process of its own. `engines.Worker` is the other end.

It may run in a peer's interpreter, so it needs only NumPy and that peer. It reads one JSON request
a line and writes one answer a line.
"""

import json
import os
import re
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np


def piragua(file, threads, shapes, **options):
    import piragua as pg

    return pg.compile(pg.load(file), threads=threads, **options)


def paddle(file, threads, shapes, onednn):
    from paddle.inference import Config, create_predictor

    weights = Path(file).with_suffix(".pdiparams")
    config = Config(file, str(weights)) if weights.exists() else Config(str(weights.parent))
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(threads)
    (config.enable_mkldnn if onednn else config.disable_mkldnn)()
    return _through_handles(create_predictor(config))


def piragua_inference(file, threads, shapes):
    from piragua.inference import Config, create_predictor

    config = Config(file)
    config.set_cpu_math_library_num_threads(threads)
    return _through_handles(create_predictor(config))


def _through_handles(predictor):
    def run(inputs):
        for name, array in inputs.items():
            predictor.get_input_handle(name).copy_from_cpu(array)
        predictor.run()
        return [predictor.get_output_handle(n).copy_to_cpu() for n in predictor.get_output_names()]

    return run


def onnxruntime(file, threads, shapes):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return partial(session.run, None)


def openvino(file, threads, shapes):
    sys.modules["openvino_telemetry"] = None  # It would report over the network.
    import openvino

    core = openvino.Core()
    model = core.read_model(file)
    model.reshape(shapes)
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda inputs: list(request.infer(inputs).values())


def peak(file, threads, shapes):
    from piragua.backends.native import peak_flops

    return lambda inputs: peak_flops(threads)


ENGINES = {
    "piragua": piragua,
    "piragua-inference": piragua_inference,
    "piragua-onednn": partial(piragua, backend="onednn"),
    "piragua-reference": partial(piragua, backend="reference"),
    "paddle": partial(paddle, onednn=True),
    "paddle-plain": partial(paddle, onednn=False),
    "onnxruntime": onnxruntime,
    "openvino": openvino,
    "peak": peak,
}


class Session:
    """Each method answers the request of its name."""

    def start(self, engine, inputs, **model):
        self.inputs = dict(np.load(inputs))
        self.run = ENGINES[engine](**model)
        self.outputs = self.run(self.inputs)

    def call(self):
        return self.run(self.inputs)

    def save(self, path):
        np.savez(path, *self.outputs)

    def median(self, seconds):
        self.run(self.inputs)  # The other engines have had the caches.
        times, end = [], time.perf_counter() + seconds
        while len(times) < 3 or time.perf_counter() < end:
            times.append(self._timed(self.inputs))
        return statistics.median(times)

    def widths(self, widths):
        """One call at each width."""
        ((name, x),) = self.inputs.items()
        return [self._timed({name: np.resize(x, (*x.shape[:-1], width))}) for width in widths]

    def memory(self):
        # Unlike ru_maxrss, this leaves out what the parent held when it forked.
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    def _timed(self, inputs):
        start = time.perf_counter()
        self.run(inputs)
        return time.perf_counter() - start


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Engines print.
    session = Session()
    for line in sys.stdin:
        request, arguments = json.loads(line)
        print(json.dumps(getattr(session, request)(**arguments)), file=answers, flush=True)
