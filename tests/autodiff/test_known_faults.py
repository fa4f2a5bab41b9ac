"""Gradients that Paddle gets wrong or lacks, and those at extreme values, zeros and ties."""

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.testing import check_gradients


@pytest.fixture(params=["reference", "native"])
def derivatives(request):
    def up_to(order, function, x):
        def all_orders(x):
            found = [function(x)]
            for _ in range(order):
                found += pg.grad(found[-1], x)
            return found[1:]

        return pg.jit(all_orders, backend=request.param)(np.asarray(x, "float64"))

    return up_to


def test_layer_norm_with_a_frozen_scale(derivatives):
    scale = np.array([1.0, 2, 3, 4])
    (found,) = derivatives(1, lambda x: ops.layer_norm(x, scale, None)[0, 1], [[1, 2, 4, 8]])
    np.testing.assert_allclose(found, [[-0.3114, 0.4800, -0.1751, 0.0065]], atol=1e-4)


def test_second_derivative_through_maximum(derivatives):
    found = derivatives(2, lambda x: ops.sin(ops.maximum(x, x * x)), 0.5)
    np.testing.assert_allclose(found[1], -np.sin(0.5))


def test_a_penalty_on_the_input_gradient_through_silu():
    def penalty(x, w):
        return [(pg.grad(ops.silu(x @ w), x)[0] ** 2).sum()]

    check_gradients(penalty, list(np.random.default_rng(0).normal(size=(2, 3, 3))))


def test_expm1_far_below_zero(derivatives):
    np.testing.assert_allclose(derivatives(3, ops.expm1, -40), [np.exp(-40)] * 3, rtol=1e-12)


def test_row_conv(derivatives):
    x, filter = np.array([[[1.0], [2], [3]]]), np.array([[1.0], [10]])
    assert derivatives(1, lambda x: ops.row_conv(x, filter), x)[0].ravel().tolist() == [1, 11, 11]
    assert derivatives(1, lambda f: ops.row_conv(x, f), filter)[0].ravel().tolist() == [6, 5]


@pytest.mark.parametrize(
    "name",
    ["softplus", "sigmoid", "tanh", "silu", "mish", "gelu", "logsigmoid", "erf", "atan", "elu"],
)
def test_activations_stay_finite(derivatives, name):
    attrs = {"mish": [20]}.get(name, [])
    assert np.isfinite(
        derivatives(3, lambda x: getattr(ops, name)(x, *attrs), [-1e4, -800, 0, 800, 1e4])
    ).all()


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (lambda x: ops.softplus(x), [0], [[0.5], [0.25]]),
        (lambda x: ops.sigmoid(x), [0, -40], [[0.25, np.exp(-40)], [0, np.exp(-40)]]),
        (lambda x: ops.logsumexp(x, [0], False, False), [1000, 1000], [[0.5, 0.5], [0, 0]]),
        (lambda x: ops.log_softmax(x)[1], [1000, -1000], [[-1, 1], [0, 0]]),
        (lambda x: x.prod(), [0, 0, 3], [[0, 0, 0], [3, 3, 0]]),
        (lambda x: x.max(), [2, 2, 1], [[0.5, 0.5, 0], [0, 0, 0]]),
        (lambda x: ops.p_norm(x, 2, 0), [0, 0], [[0, 0]]),
        (lambda x: x**2, [0], [[0], [2], [0]]),
    ],
)
def test_extremes_zeros_and_ties(derivatives, function, x, expected):
    np.testing.assert_allclose(derivatives(len(expected), function, x), expected, atol=1e-30)
