"""The instruction sets that code is generated for."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from piragua.backends.native import system
from piragua.errors import PiraguaError
from piragua.ir import DType
from piragua.kernel.scalars import computed_as

# Name -> float32 lanes, vector registers, the features that it needs, a generic processor.
_INSTRUCTION_SETS = {
    "avx512": (16, 32, ("avx512f", "avx512vl", "avx512dq", "avx512bw"), "x86-64-v4"),
    "avx2": (8, 16, ("avx2", "fma", "bmi2", "f16c"), "x86-64-v3"),
    "sse2": (4, 16, ("sse2",), "x86-64"),
    "neon": (4, 32, (), "generic"),
}


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    cpu: str
    features: str
    lanes: int
    registers: int
    l1_bytes: int
    l2_bytes: int

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86")

    def lanes_of(self, dtype: DType) -> int:
        return self.lanes * 4 // max(4, computed_as(dtype).itemsize)


def host_target() -> Target:
    """The best that this processor has, or the lesser set that PIRAGUA_TARGET names."""
    return _host_target(os.environ.get("PIRAGUA_TARGET", ""))


@cache
def _host_target(wanted: str) -> Target:
    triple = llvm.get_process_triple()
    features = llvm.get_host_cpu_features() if triple.startswith("x86") else None
    needs = ((name, row[2]) for name, row in _INSTRUCTION_SETS.items() if row[2])
    available = (
        [name for name, all_of in needs if all(map(features.get, all_of))] if features else ["neon"]
    )
    if wanted and wanted not in available:
        raise PiraguaError(f"PIRAGUA_TARGET must be one of {', '.join(available)}; got {wanted!r}")
    name = wanted or available[0]
    lanes, registers, _, cpu = _INSTRUCTION_SETS[name]
    is_best = features and name == available[0]
    tuning = (llvm.get_host_cpu_name(), features.flatten()) if features and is_best else (cpu, "")
    return Target(name, triple, *tuning, lanes, registers, *map(system.cache_bytes, (1, 2)))
