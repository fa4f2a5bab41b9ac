"""What the backend leaves behind in the process that calls it."""

import ctypes
import ctypes.util
import multiprocessing
import platform
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import piragua as pg
from piragua import ops

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")

FILTER = np.random.default_rng(0).standard_normal((16, 3, 3, 3), "float32")
TOWARD_ZERO = {"x86_64": 0xC00, "aarch64": 0xC00000}


def program():
    def network(x):
        return ops.softmax(ops.conv2d(x, FILTER, paddings=[1, 1]), 1)

    return pg.trace(network, pg.Spec([None, 3, None, None]))


def image(batch, height, width):
    return np.ones((batch, 3, height, width), "float32")


def floating_point_mode():
    """How sums round, and whether subnormal results and operands count as zero."""
    one, tiny = np.float32(1), np.finfo("float32").tiny
    return one + np.float32(1e-7) > 1, tiny / 2 > 0, np.uint32(1).view("float32") * 2**30 > 0


@pytest.mark.parametrize("truncates", [False, True])
def test_the_floating_point_mode_is_left_as_found(truncates):
    model, libm = pg.compile(program(), threads=2), ctypes.CDLL(ctypes.util.find_library("m"))
    model(image(1, 1, 1))  # Threads inherit the mode in which they start.
    assert libm.fesetround(TOWARD_ZERO[platform.machine()] * truncates) == 0
    try:
        model(image(2, 40, 40))
        assert floating_point_mode() == (not truncates, True, True)
    finally:
        libm.fesetround(0)


def resident_pages():
    return int(Path("/proc/self/statm").read_text().split()[1])


def growth_of_memory():
    model, rng = pg.compile(program(), threads=2), np.random.default_rng(0)
    model(image(4, 48, 96))
    before = resident_pages()
    for shape in rng.integers(1, [5, 49, 97], (10_000, 3)):
        model(image(*shape))
    return resident_pages() / before


@pytest.mark.slow
def test_memory_does_not_grow_over_calls_of_random_sizes():
    # In a new process, as what other tests have left would hide a leak.
    code = "from native.test_process_state import *; print(growth_of_memory())"
    growth = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1])
    assert float(growth) < 1.05


def die_while_writing():
    """The kernel ends a process, with no chance to clean up, at the limit on a file's size."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
    pg.compile(program())


def test_a_writer_of_the_cache_may_be_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("PIRAGUA_CACHE", str(tmp_path))
    writer = multiprocessing.get_context("fork").Process(target=die_while_writing)
    writer.start()
    writer.join()
    assert writer.exitcode == -signal.SIGXFSZ
    assert [(path.suffix, path.stat().st_size) for path in tmp_path.iterdir()] == [(".draft", 3000)]
    x = image(1, 5, 7)
    wanted = pg.compile(program(), "reference")(x)[0]
    np.testing.assert_allclose(pg.compile(program())(x)[0], wanted, atol=1e-6)
