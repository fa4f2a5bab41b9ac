import dataclasses

import pytest
from native.guarded_memory import guarded_bytes

from piragua.backends.native import function, workspace
from piragua.backends.native.target import host_target
from piragua.errors import PiraguaError


@pytest.fixture
def guard_pages(monkeypatch):
    monkeypatch.setattr(workspace, "aligned_empty", guarded_bytes)
    monkeypatch.setattr(workspace, "_MIN_ALIGNED_BYTES", 0)


@pytest.fixture(params=["host", "avx2", "sse2", "16 lanes", "32 registers", "small caches"])
def target(request, monkeypatch):
    """The last three give any processor the tiles of AVX-512 and NEON, and many short bands."""
    changes = {
        "16 lanes": {"lanes": 16, "registers": 32},
        "32 registers": {"lanes": 4, "registers": 32},
        "small caches": {"l1_bytes": 512, "l2_bytes": 16384},
    }
    if request.param in ("avx2", "sse2"):
        monkeypatch.setenv("PIRAGUA_TARGET", request.param)
    try:
        chosen = dataclasses.replace(host_target(), **changes.get(request.param, {}))
    except PiraguaError:
        pytest.skip(f"this processor has no {request.param}")
    monkeypatch.setattr(function, "host_target", lambda: chosen)
    return chosen
