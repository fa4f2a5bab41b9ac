"""The distributions of the random ops, and what their keys promise."""

from statistics import NormalDist

import numpy as np
import pytest

import piragua as pg
from piragua import ops

COUNT = 50_000
LIMIT = 2 / np.sqrt(COUNT)  # Kolmogorov's statistic stays below it 99.9% of the time.
normal = np.vectorize(NormalDist(1, 2).cdf)


@pytest.mark.parametrize(
    ("draw", "cdf"),
    [
        (lambda: ops.uniform([COUNT], "float32", -1, 3, seed=1), lambda x: (x + 1) / 4),
        (lambda: ops.uniform([COUNT], "float64", 0, 1, seed=2), lambda x: x),
        (lambda: ops.gaussian([COUNT], 1, 2, 3, "float32"), normal),
        (lambda: ops.exponential_(np.ones(COUNT), 2), lambda x: 1 - np.exp(-2 * x)),
        (
            lambda: ops.truncated_gaussian_random([COUNT], 1, 2, 4, -1, 2),
            lambda x: (normal(x) - normal(-1)) / (normal(2) - normal(-1)),
        ),
    ],
)
def test_continuous_distributions(draw, cdf):
    assert np.abs(cdf(np.sort(draw())) - np.linspace(0, 1, COUNT)).max() < LIMIT


WEIGHTS = np.float32([1, 0, 3, 4])


@pytest.mark.parametrize(
    ("draw", "shares"),
    [
        (lambda: ops.randint(-1, 3, [COUNT]) + 1, [0.25] * 4),
        (lambda: ops.bernoulli(np.full(COUNT, 0.3)), [0.7, 0.3]),
        (lambda: ops.multinomial(WEIGHTS, COUNT, True), WEIGHTS / 8),
        (lambda: ops.multinomial(np.tile(WEIGHTS, (COUNT, 1)), 3)[:, 0], WEIGHTS / 8),
        (
            lambda: ops.dropout(np.ones(COUNT), p=0.75, mode="upscale_in_train"),
            [0.75, 0, 0, 0, 0.25],
        ),
    ],
)
def test_discrete_distributions(draw, shares):
    np.testing.assert_allclose(np.bincount(draw().astype(int)) / COUNT, shares, atol=LIMIT)


def test_neighbouring_keys_and_elements_are_uncorrelated():
    keys = [[0], [1], [2], [2**32], [0, 1], [1, 0]]
    streams = [ops.stateless_uniform(np.int64(key), [COUNT + 1]) for key in keys]
    windows = [stream[shift : shift + COUNT] for stream in streams for shift in (0, 1)]
    assert np.abs(np.corrcoef(windows) - np.eye(len(windows))).max() < 2 * LIMIT


def test_a_key_changes_the_mask_of_one_compiled_model_and_its_gradient():
    def step(x, key):
        y = ops.dropout(x, key, p=0.5, mode="upscale_in_train")
        return y, pg.grad([y.sum()], [x])[0]

    model = pg.compile(pg.trace(step, pg.Spec([None]), pg.Spec([1], "int32")), "native")
    x = np.ones(200, np.float32)
    first, second, again = (model(x, [key]) for key in (1, 2, 1))
    np.testing.assert_array_equal(first, again)
    np.testing.assert_array_equal(*first)
    np.testing.assert_array_equal(first[0], ops.dropout(x, np.int32([1]), mode="upscale_in_train"))
    assert 60 < np.sum(first[0] != second[0]) < 140
