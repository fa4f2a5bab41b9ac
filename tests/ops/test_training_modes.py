"""What no saved model shows: running statistics, quantisation in training, and noise."""

import json

import numpy as np
import pytest

import piragua as pg
from piragua import ops

X = np.random.default_rng(0).normal(1, 2, (3, 2, 4, 5)).astype(np.float32)

IN_PADDLE = """
import json, sys
import paddle
name, tensors, attrs = json.loads(sys.argv[1])
results = getattr(paddle._C_ops, name)(*map(paddle.to_tensor, tensors), *attrs)
print(json.dumps([result.tolist() for result in results[:4]]))
"""


@pytest.mark.paddle
@pytest.mark.parametrize(
    ("name", "statistics", "attrs"),
    [
        ("batch_norm", [[1.0, 2.0], [3.0, 4.0]] * 2, [False, 0.7, 1e-5, "NCHW", False, False]),
        ("fake_quantize_moving_average_abs_max", [[1.0], [7.0], [2.0]], [0.8, 8, False, 1]),
        ("fake_channel_wise_quantize_abs_max", [], [4, 0, 1, False]),
    ],
)
def test_statistics_match_paddle(paddle3, name, statistics, attrs):
    wanted = json.loads(
        paddle3("-c", IN_PADDLE, json.dumps([name, [X.tolist(), *statistics], attrs]))
    )
    found = getattr(ops, name)(X, *statistics, *attrs)
    for pair in zip(found[:4], wanted, strict=True):
        np.testing.assert_allclose(*pair, 1e-5, 1e-5)


@pytest.mark.parametrize("backend", ["reference", "native"])
@pytest.mark.parametrize(
    ("round_type", "wanted"), [(0, [-128, -2, 0, 0, 2, 2, 127]), (1, [-127, -3, 0, 1, 2, 3, 127])]
)
def test_ties_and_limits_of_quantisation(backend, round_type, wanted):
    def quantize(x):
        return ops.quantize_linear(x, [127.0], [0.0], quant_axis=-1, round_type=round_type)[0]

    x = np.float32([-200, -2.5, 0.49999997, 0.5, 1.5, 2.5, 200])
    assert pg.compile(pg.trace(quantize, pg.Spec([7])), backend)(x)[0].tolist() == wanted


def gradient(function, x):
    program = pg.trace(lambda x: pg.grad(function(x), x), pg.Spec(x.shape, x.dtype))
    return pg.compile(program, "reference")(x)[0]


def test_gradient_passes_straight_through_rounding():
    found = gradient(lambda x: (ops.fake_quantize_dequantize_abs_max(x)[0] * X).sum(), X)
    np.testing.assert_array_equal(found, X)


def test_gumbel_softmax_draws_classes_in_proportion():
    shares = np.float32([0.1, 0.3, 0.6])
    chosen = ops.gumbel_softmax(np.tile(np.log(shares), (20_000, 1)), hard=True)
    np.testing.assert_allclose(chosen.mean(0), shares, atol=0.01)


def test_gumbel_softmax_gradient_counts_the_temperature():
    def first(x):
        return ops.gumbel_softmax(x, temperature=3)[0]

    x = np.array([0.3, -0.2, 0.5])
    slopes = [(first(x + step) - first(x - step)) / 2e-6 for step in np.eye(3) * 1e-6]
    np.testing.assert_allclose(gradient(first, x), slopes, 1e-6)
