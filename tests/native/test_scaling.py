"""Work grows in proportion to the program. It is counted in Python calls, which no load changes."""

import cProfile
import pickle
import pstats

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.ir.parser import parse

pytestmark = pytest.mark.slow

X, WEIGHTS = np.ones((2, 4), "float32"), np.eye(4, dtype="float32")


def elementwise(x, count):
    for _ in range(count // 2):
        x = abs(-x)
    return x


def products(x, count):
    for n in range(count // 2):
        x = ops.relu(x @ (WEIGHTS + n))
    return x


def residuals(x, count):
    """Every layer's result lives until the end."""
    layers = [x]
    for _ in range(count // 4):
        layers.append(layers[-1] - ops.relu(layers[-1] @ WEIGHTS))
    for layer in layers:
        x = x * layer
    return x


def gradient(x, count):
    return pg.grad(products(x, count // 3).sum(), [x])


def traced(shape, count):
    return pg.trace(lambda x: shape(x, count), pg.Spec([None, 4]))


def calls_by_stage(shape, count, path):
    calls = {}

    def counted(function, *args):
        profile = cProfile.Profile()
        result = profile.runcall(function, *args)
        calls[function.__name__] = pstats.Stats(profile).total_calls
        return result

    counted(pg.save, counted(traced, shape, count), path)
    counted(pg.compile, counted(pg.load, path))
    return calls


@pytest.mark.parametrize("shape", [elementwise, products, residuals, gradient])
def test_five_times_the_ops_take_five_times_the_work(shape, tmp_path):
    _, small, large = (  # The first imports what the others need.
        calls_by_stage(shape, count, tmp_path / f"{count}.json") for count in (12, 200, 1000)
    )
    growth = {stage: large[stage] / small[stage] for stage in small}
    assert max(growth.values()) < 5.5, growth


@pytest.fixture(scope="module")
def long_chain():
    return traced(elementwise, 50_000)


@pytest.mark.parametrize("backend", ["native", "reference"])
def test_a_long_chain_runs(long_chain, backend):
    np.testing.assert_array_equal(pg.compile(long_chain, backend)(-X)[0], X)


def test_a_long_chain_is_differentiated(long_chain):
    slope = pg.trace(lambda x: pg.grad(long_chain(x)[0].sum(), [x]), pg.Spec([None, 4]))
    assert len(slope.ops) > len(long_chain.ops)


def test_a_long_chain_is_printed_parsed_and_pickled(long_chain):
    assert len(parse(str(long_chain)).body.ops) == len(long_chain.ops)
    assert len(pickle.loads(pickle.dumps(long_chain)).ops) == len(long_chain.ops)


@pytest.mark.parametrize("suffix", ["json", "pdmodel"])
def test_a_long_chain_is_saved_and_loaded(long_chain, tmp_path, suffix):
    pg.save(long_chain, tmp_path / f"chain.{suffix}")
    assert len(pg.load(tmp_path / f"chain.{suffix}").ops) >= 50_000
