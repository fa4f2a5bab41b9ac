"""Which model a predictor runs, and how."""

from __future__ import annotations

import enum
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from piragua.api.load import load
from piragua.api.model import Model, compile
from piragua.api.program import Program
from piragua.errors import PiraguaError

PathLike: TypeAlias = str | os.PathLike[str]
PrecisionType = enum.Enum("PrecisionType", ["Float32", "Int8", "Half", "Bfloat16"], start=0)
PlaceType = enum.Enum("PlaceType", {"UNK": -1, "CPU": 0, "GPU": 1, "XPU": 2, "CUSTOM": 4})


def refuse_device(request: str) -> NoReturn:
    raise PiraguaError(f"{request} asks for a GPU or another device; Piragua runs on CPUs only")


def _needs_device(name: str) -> Callable[..., NoReturn]:
    return lambda *args, **keywords: refuse_device(f"Config.{name}")


class Config:
    """Takes a folder, a program file with its weights file, or a folder with a file prefix."""

    Precision = PrecisionType

    def __init__(self, model: PathLike | Config = "", params_file: PathLike = "") -> None:
        self._threads: int | None = None
        self._precision = "float32"
        if isinstance(model, Config):
            vars(self).update(vars(model))
        else:
            self.set_model(model, params_file)

    def set_model(self, model: PathLike, params_file: PathLike = "") -> None:
        self._model, self._params = os.fspath(model), os.fspath(params_file)
        self._buffers: tuple[bytes, bytes] | None = None
        if params_file and Path(model).is_dir():
            self._model, self._params = str(Path(model, params_file)), ""

    def set_prog_file(self, path: PathLike) -> None:
        self._model = os.fspath(path)

    def set_params_file(self, path: PathLike) -> None:
        self._params = os.fspath(path)

    def set_model_buffer(self, program: bytes, size: int, params: bytes, params_size: int) -> None:
        self._buffers = program[:size], params[:params_size]

    def model_dir(self) -> str:
        return self._model if Path(self._model).is_dir() else ""

    def prog_file(self) -> str:
        return "" if self.model_dir() else self._model

    def params_file(self) -> str:
        return self._params

    def model_from_memory(self) -> bool:
        return self._buffers is not None

    def set_cpu_math_library_num_threads(self, threads: int) -> None:
        self._threads = threads

    def cpu_math_library_num_threads(self) -> int:
        """At most the processors at hand: PaddleOCR asks for 10 on any machine."""
        from piragua.backends.native import default_threads

        return min(self._threads or default_threads(), default_threads())

    def enable_onednn_bfloat16(self) -> None:
        self._precision = "bfloat16"

    enable_mkldnn_bfloat16 = enable_onednn_bfloat16

    def summary(self) -> str:
        threads = self.cpu_math_library_num_threads()
        return f"Piragua: model {self._model!r}, {threads} threads, {self._precision}"

    def compile(self) -> Model:
        threads = self.cpu_math_library_num_threads()
        return compile(self._load(), threads=threads, precision=self._precision)

    def _load(self) -> Program:
        if self._buffers is not None:
            with tempfile.TemporaryDirectory() as folder:
                for name, data in zip(("model", "params"), self._buffers, strict=True):
                    Path(folder, name).write_bytes(data)
                return load(folder)
        if not self._model:
            raise PiraguaError("the Config names no model: call set_model")
        return load(self._model, weights=self._params or None)

    enable_use_gpu = _needs_device("enable_use_gpu")
    enable_tensorrt_engine = _needs_device("enable_tensorrt_engine")
    enable_xpu = _needs_device("enable_xpu")
    enable_ipu = _needs_device("enable_ipu")
    enable_custom_device = _needs_device("enable_custom_device")

    def _is_off(self) -> bool:
        return False

    use_gpu = use_xpu = tensorrt_engine_enabled = onnxruntime_enabled = _is_off
    mkldnn_enabled = onednn_enabled = _is_off

    def _tune(self, *args: Any, **keywords: Any) -> None:
        """Steers Paddle's passes, kernels, memory or logs, and changes no result."""

    disable_gpu = disable_glog_info = enable_profile = enable_memory_optim = _tune
    switch_ir_optim = switch_ir_debug = set_optimization_level = delete_pass = _tune
    switch_use_feed_fetch_ops = switch_specify_input_names = _tune
    enable_new_ir = enable_new_executor = enable_cinn = _tune
    set_optim_cache_dir = enable_save_optim_model = _tune
    enable_mkldnn = disable_mkldnn = set_mkldnn_cache_capacity = set_mkldnn_op = _tune
    enable_onednn = disable_onednn = set_onednn_cache_capacity = set_onednn_op = _tune
    disable_mkldnn_fc_passes = disable_onednn_fc_passes = _tune
    enable_mkldnn_int8 = enable_onednn_int8 = _tune  # It is the model that is quantised, or not.
    enable_onnxruntime = disable_onnxruntime = enable_ort_optimization = _tune
    exp_disable_mixed_precision_ops = exp_enable_mixed_precision_ops = _tune
