import os
import signal
import subprocess

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIRAGUA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def offline():
    """Runs a command in a network namespace that has only loopback, and returns what it printed."""

    def run(*args, **environment):
        isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"']
        command, env = [*isolated, "sh", *map(str, args)], os.environ | environment
        done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=600)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    return run


def _paddle_runner(variable):
    """Paddle 2 and 3 cannot share an environment, so each runs in an interpreter of its own."""
    if not (python := os.environ.get(variable)):
        pytest.skip(f"{variable} names no Python with Paddle")

    def run(*args):
        for _ in range(3):  # Paddle's own exporter crashes now and then.
            done = subprocess.run([python, *map(str, args)], capture_output=True, text=True)
            if done.returncode != -signal.SIGSEGV:
                break
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def paddle2():
    return _paddle_runner("PIRAGUA_PADDLE2")


@pytest.fixture(scope="session")
def paddle3():
    return _paddle_runner("PIRAGUA_PADDLE3")


@pytest.fixture
def scratch_registry(monkeypatch):
    """The ops that a test defines are gone after it."""
    from piragua import tracing
    from piragua.api import definitions
    from piragua.ops import bindings
    from piragua.schema import registry

    registry.op_names()
    tables = ["_declared", "_compats", "_onednn", "_rules", "_infos", "_by_legacy_name"]
    others = [
        (definitions, "_defined"),
        (bindings, "_functions"),
        (tracing.recorder, "_remembered"),
    ]
    for module, name in [(registry, table) for table in tables] + others:
        monkeypatch.setattr(module, name, dict(getattr(module, name)))
    yield
    tracing.ops.forget()
