"""All that depends on the operating system. Where it tells nothing, common values stand in."""

from __future__ import annotations

import ctypes
import math
import os
from functools import cache
from pathlib import Path
from typing import Any

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
_CGROUP = Path("/sys/fs/cgroup")


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


@cache
def default_threads() -> int:
    """The processors that this process may run on, within its cgroup's quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _words(_CGROUP / "cpu.max") or [
        *_words(_CGROUP / "cpu/cpu.cfs_quota_us"),
        *_words(_CGROUP / "cpu/cpu.cfs_period_us"),
    ]
    if len(quota) == 2 and quota[0].isdigit():
        return min(allowed or 1, math.ceil(int(quota[0]) / int(quota[1])))
    return allowed or 1


def cache_bytes(level: int) -> int:
    for folder in _CACHES.glob("index*"):
        described = _words(folder / "level") + _words(folder / "type") + _words(folder / "size")
        if len(described) == 3 and described[0] == str(level) and described[1] != "Instruction":
            return int(described[2].removesuffix("K")) * 1024
    return {1: 32, 2: 512}[level] * 1024


def yield_address() -> int:
    """A C function that lets another thread run."""
    if os.name == "nt":
        return function_address(ctypes.CDLL("kernel32").SwitchToThread)
    return function_address(ctypes.CDLL(None).sched_yield)


def function_address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
