"""Valid programs of absurd proportions. Each has a process of its own, with bounded resources."""

import contextlib
import multiprocessing
import resource

import numpy as np
import pytest

import piragua as pg
from piragua import ops

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*fork")]

X = np.arange(8, dtype="float32").reshape(1, 2, 2, 2)
HUGE = 2**31 - 1
CPU_SECONDS, MEMORY_BYTES = 60, 4 * 2**30


def pool(x, window, padding, kind):
    rest = False, True, "NCHW", kind, False, False, "EXPLICIT"
    return ops.pool2d(x, [window] * 2, [window] * 2, [padding] * 2, *rest)


def nested_branches(x, depth):
    if not depth:
        return [x + 1]
    return pg.cond(x.sum() > depth - 10, lambda: nested_branches(x, depth - 1), lambda: [x])


def nested_loops(x, depth):
    def body(y):
        (y,) = nested_loops(y, depth - 1) if depth > 1 else [ops.concat([y, y + 1], 0)]
        return [y.sum() < 100, y]

    return pg.while_loop(x.sum() < 100, body, [x])


def repeated(step, x, count):
    for _ in range(count):
        x = step(x)
    return x


ONE = np.ones((2, 2, 1, 1), "float32")
ANSWERED = {
    "a concat of 2,000": lambda x: ops.concat([x] * 2000, 1),
    "a sum of 2,000": lambda x: ops.add_n([x] * 2000),
    "a split in 1,000": lambda x: ops.split_with_num(ops.tile(x, [1, 500, 1, 1]), 1000, 1),
    "32 nested branches": lambda x: nested_branches(x, 32),
    "4 nested loops": lambda x: nested_loops(x, 4),
    "1,500 nested concats": lambda x: repeated(lambda y: ops.concat([y, x], 1), x, 1500),
    "1,500 nested views": lambda x: ops.concat([y := x + 1, repeated(flipped, y, 1500)], 1),
    "a value read 2**60 times": lambda x: repeated(lambda y: ops.maximum(y, flipped(y)), x, 60),
    "a window of 501": lambda x: pool(x, 501, 250, "max"),
    "a filter of 101": lambda x: ops.conv2d(x, np.ones((2, 2, 101, 101), "f"), paddings=[50] * 2),
    "a depthwise filter of 101": lambda x: ops.conv2d(
        x, np.ones((2, 1, 101, 101), "f"), paddings=[50] * 2, groups=2
    ),
    "a huge stride": lambda x: ops.conv2d(x, ONE, [HUGE] * 2),
}
TOO_LARGE = {
    "a huge full": lambda x: ops.full([2**16, 2**16], 1.0, "float32"),
    "a huge full in a product": lambda x: x @ ops.full([2, HUGE], 1.0, "float32"),
    "a huge range": lambda x: ops.arange(0, HUGE, 1, "int64"),
    "a huge tile": lambda x: ops.tile(x, [2**15] * 4),
    "a huge padding": lambda x: ops.conv2d(x, ONE, paddings=[2**29] * 2),
    "doubling 60 times": lambda x: repeated(lambda y: ops.concat([y, y], 1), x, 60),
}


def flipped(x):
    return x[:, ::-1].transpose((0, 2, 3, 1))


def run(function, backend):
    return pg.compile(pg.trace(function, pg.Spec([None, 2, 2, 2])), backend, threads=1)(X)


def passes_within_bounds(check):
    def bounded():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        check()

    child = multiprocessing.get_context("fork").Process(target=bounded)
    child.start()
    child.join()
    return child.exitcode == 0


@pytest.mark.parametrize("name", ANSWERED)
def test_it_is_answered(name):
    def check():
        results = (run(ANSWERED[name], backend) for backend in ("native", "reference"))
        for found, wanted in zip(*results, strict=True):
            np.testing.assert_array_equal(found, wanted)

    assert passes_within_bounds(check)


@pytest.mark.parametrize("kind", ["max", "avg"])
def test_a_huge_window_is_answered_or_refused(kind):
    def check():
        with contextlib.suppress(pg.PiraguaError):
            (found,) = run(lambda x: pool(x, 2**29, 2**28, kind), "native")
            assert found.ravel().tolist() == {"max": [3, 7], "avg": [1.5, 5.5]}[kind]

    assert passes_within_bounds(check)


@pytest.mark.parametrize("backend", ["native", "reference"])
@pytest.mark.parametrize("name", TOO_LARGE)
def test_it_is_refused(name, backend):
    def check():
        with pytest.raises(pg.PiraguaError):
            run(TOO_LARGE[name], backend)

    assert passes_within_bounds(check)
