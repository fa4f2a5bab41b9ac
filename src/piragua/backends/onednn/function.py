"""A module on the oneDNN backend."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from piragua.backends.native.function import NativeFunction
from piragua.backends.native.plan import Artifact
from piragua.backends.native.target import Options
from piragua.backends.onednn.executable import OneDNNExecutable
from piragua.backends.onednn.library import library
from piragua.ir import Module
from piragua.ops.onednn import PREFIX


class OneDNNFunction(NativeFunction):
    def __init__(
        self, module: Module, threads: int | None = None, precision: str = "float32"
    ) -> None:
        library()  # Fail before compiling.
        super().__init__(module, threads, precision)

    def _options(self, precision: str) -> Options:
        options = super()._options(precision)
        return replace(options, threads=1, delegate="piragua.backends.onednn.lowering")

    def _executable(self, artifact: Artifact, constants: Any) -> OneDNNExecutable:
        return OneDNNExecutable(artifact, constants, self.target, self.threads)

    @property
    def host_ops(self) -> list[str]:
        calls = (call for call in self._host_calls if not call.op.startswith(PREFIX))
        return [call.origin.op or call.op for call in calls]
