"""The instruction sets that code is generated for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import llvmlite.binding as llvm

from piragua.backends.native import system
from piragua.errors import PiraguaError
from piragua.ir import DType
from piragua.ir.types import DTYPES, FLOAT32, INT32
from piragua.kernel.scalars import computed_as


@dataclass(frozen=True)
class Dot:
    """An instruction that multiplies the narrow numbers in each 32-bit lane and sums them.

    Without an `intrinsic` it is spelled out, which lets any processor test the code around it.
    """

    operands: tuple[str, str]  # Keys of DTYPES.
    intrinsic: str = ""
    accumulates: bool = True

    @property
    def left(self) -> DType:
        return DTYPES[self.operands[0]]

    @property
    def right(self) -> DType:
        return DTYPES[self.operands[1]]

    @property
    def pack(self) -> int:
        return 4 // self.left.itemsize

    @property
    def sum(self) -> DType:
        return FLOAT32 if "bf16" in self.operands else INT32


@dataclass(frozen=True)
class _InstructionSet:
    lanes: int  # Of float32.
    registers: int
    needs: tuple[str, ...]
    generic_cpu: str
    dots: dict[str, Dot]  # By the feature that each needs, the best first.


INSTRUCTION_SETS = {
    "avx512": _InstructionSet(
        16,
        32,
        ("avx512f", "avx512vl", "avx512dq", "avx512bw"),
        "x86-64-v4",
        {
            "avx512bf16": Dot(("bf16", "bf16"), "x86.avx512bf16.dpbf16ps.512"),
            "avx512vnni": Dot(("u8", "i8"), "x86.avx512.vpdpbusd.512"),
            "avx512bw": Dot(("i16", "i16"), "x86.avx512.pmaddw.d.512", accumulates=False),
        },
    ),
    "avx2": _InstructionSet(
        8,
        16,
        ("avx2", "fma", "bmi2", "f16c"),
        "x86-64-v3",
        {
            "avxvnni": Dot(("u8", "i8"), "x86.avx512.vpdpbusd.256"),
            "avx2": Dot(("i16", "i16"), "x86.avx2.pmadd.wd", accumulates=False),
        },
    ),
    "sse2": _InstructionSet(
        4,
        16,
        ("sse2",),
        "x86-64",
        {"sse2": Dot(("i16", "i16"), "x86.sse2.pmadd.wd", accumulates=False)},
    ),
    "neon": _InstructionSet(
        4,
        32,
        (),
        "generic",
        {
            "bf16": Dot(("bf16", "bf16"), "aarch64.neon.bfdot.v4f32.v8bf16"),
            "dotprod": Dot(("i8", "i8"), "aarch64.neon.sdot.v4i32.v16i8"),
        },
    ),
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
    bfloat16_dot: Dot | None
    integer_dot: Dot | None

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86")

    def lanes_of(self, dtype: DType) -> int:
        return self.lanes * 4 // max(4, computed_as(dtype).itemsize)


@dataclass(frozen=True)
class Options:
    """All but the program that shapes the code."""

    target: Target
    threads: int
    precision: str = "float32"
    delegate: str = ""  # A module whose `lower` and `passes` take some ops for a library.


def make_target(name: str, triple: str, features: Mapping[str, bool], cpu: str = "") -> Target:
    chosen = INSTRUCTION_SETS[name]
    dots = [dot for feature, dot in chosen.dots.items() if features.get(feature)]
    return Target(
        name=name,
        triple=triple,
        cpu=cpu or chosen.generic_cpu,
        features=",".join(f"{'+' if has else '-'}{feature}" for feature, has in features.items()),
        lanes=chosen.lanes,
        registers=chosen.registers,
        l1_bytes=system.cache_bytes(1),
        l2_bytes=system.cache_bytes(2),
        bfloat16_dot=next((dot for dot in dots if dot.sum == FLOAT32), None),
        integer_dot=next((dot for dot in dots if dot.sum == INT32), None),
    )


def host_target() -> Target:
    """The best that this processor has, or the lesser set that PIRAGUA_TARGET names."""
    return _host_target(os.environ.get("PIRAGUA_TARGET", ""))


@cache
def _host_target(wanted: str) -> Target:
    triple, features = llvm.get_process_triple(), {}
    with suppress(RuntimeError):  # On some ARM systems, LLVM cannot tell.
        features = dict(sorted(llvm.get_host_cpu_features().items()))
    is_x86 = triple.startswith("x86")
    available = [
        name
        for name, candidate in INSTRUCTION_SETS.items()
        if bool(candidate.needs) == is_x86 and all(map(features.get, candidate.needs))
    ]
    if wanted and wanted not in available:
        raise PiraguaError(f"PIRAGUA_TARGET must be one of {', '.join(available)}; got {wanted!r}")
    if wanted in ("", available[0]):
        return make_target(available[0], triple, features, llvm.get_host_cpu_name() * is_x86)
    return make_target(wanted, triple, dict.fromkeys(INSTRUCTION_SETS[wanted].needs, True))
