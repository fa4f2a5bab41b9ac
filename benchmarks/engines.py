"""Starts engines in their own processes, and makes the ONNX files that two of them need."""

import hashlib
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import platformdirs

PEERS = ("paddle", "paddle-plain", "onnxruntime", "openvino")
OURS = ("piragua", "piragua-inference", "piragua-onednn", "piragua-reference")


class EngineError(Exception):
    """An engine or a converter could not handle a model."""


class Worker:
    """A `worker.py` process. It is stopped between requests, lest its idle threads spin."""

    def __init__(self, python, scratch, **start):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        environment["PIRAGUA_CACHE"] = str(scratch / f"cache-{start['engine']}")
        self.log = scratch / f"{start['engine']}.log"
        begun = time.perf_counter()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [python, Path(__file__).with_name("worker.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment,
            )
        self.ask("start", **start)
        self.seconds_to_first_result = time.perf_counter() - begun

    def ask(self, request, **arguments):
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps([request, arguments], default=str), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise EngineError(_last_line(self.log.read_text(), self.process.wait()))
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(answer)

    def close(self):
        self.process.kill()
        self.process.communicate()


def _last_line(output, status):
    return [f"exit status {status}", *output.strip().splitlines()][-1].strip()


def file_for(engine, program, converters):
    """What an engine reads. OpenVINO opens a `.pdmodel` itself, but no PIR."""
    if engine == "onnxruntime" or (engine == "openvino" and program.suffix == ".json"):
        return _onnx_file(program, converters)
    return program


def _onnx_file(program, converters):
    weights = program.with_suffix(".pdiparams")
    if not weights.is_file():
        raise EngineError(f"paddle2onnx needs {weights}")
    digest = hashlib.sha256(program.read_bytes() + weights.read_bytes()).hexdigest()
    cached = platformdirs.user_cache_path("piragua-benchmarks", ensure_exists=True)
    target = cached / f"{program.parent.name}-{digest[:16]}.onnx"
    if target.exists():
        return target
    options = ["--model_dir", program.parent, "--model_filename", program.name]
    options += ["--params_filename", weights.name]
    if program.suffix == ".json":
        version = json.loads(program.read_bytes())["base_code"]["version"]
        converter = converters["pir1" if version == 1 else "pir"]
        options += ["--optimize_tool", "None"]
    else:
        converter = converters["legacy"]
    with tempfile.TemporaryDirectory(dir=cached) as scratch:
        partial = Path(scratch, "model.onnx")
        try:
            command = [converter, *options, "--save_file", partial]
            done = subprocess.run(command, capture_output=True, text=True)
        except OSError as error:
            raise EngineError(f"cannot run {converter}: {error.strerror}") from None
        if not partial.exists():
            raise EngineError(f"paddle2onnx: {_last_line(done.stderr, done.returncode)}")
        return partial.replace(target)
