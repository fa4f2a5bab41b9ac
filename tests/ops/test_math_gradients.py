"""Derivatives where finite differences cannot see: at extreme values, at zeros and at ties."""

import math

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.testing.gradients import check_gradients
from piragua.tracing import Tensor


def derivatives(function, x, order=3):
    """Each is the gradient of the sum of the one before."""

    def traced(x):
        found = [function(x)]
        for _ in range(order):
            found += pg.grad([found[-1].sum()], [x])
        return found[1:]

    x = np.asarray(x, float)
    return pg.compile(pg.trace(traced, pg.Spec.of(x)), backend="reference")(x)


TAIL = math.exp(-40)


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (ops.expm1, -40, [TAIL] * 3),
        (ops.elu, -40, [TAIL] * 3),
        (ops.softplus, -40, [TAIL] * 3),
        (ops.sigmoid, -40, [TAIL] * 3),
        (ops.sigmoid, 40, [TAIL, -TAIL, TAIL]),
        (ops.sigmoid, 0, [1 / 4, 0, -1 / 8]),
        (ops.softplus, 0, [1 / 2, 1 / 4, 0]),
        (ops.logsigmoid, 40, [TAIL, -TAIL, TAIL]),
        (ops.tanh, 20, [4 * TAIL, -8 * TAIL, 16 * TAIL]),
        (ops.tanh, 0, [1, 0, -2]),
        (ops.silu, -40, [-39 * TAIL, -38 * TAIL, -37 * TAIL]),
        (ops.silu, 0, [1 / 2, 1 / 2, 0]),
        (ops.gelu, 0, [1 / 2, math.sqrt(2 / math.pi), 0]),
        (ops.log1p, 0, [1, -1, 2]),
        (ops.relu, 0, [0, 0, 0]),
        (ops.relu6, 6, [0, 0, 0]),
        (lambda x: x**3, 0, [0, 0, 6]),
        (lambda x: ops.elementwise_pow(x, 2.0), 0, [0, 2, 0]),
    ],
)
def test_known_derivatives(function, x, expected):
    np.testing.assert_allclose(derivatives(function, x), expected, rtol=1e-12)


ACTIVATIONS = [
    "sigmoid",
    "logsigmoid",
    "silu",
    "gelu",
    "softplus",
    "softsign",
    "elu",
    "celu",
    "selu",
    "tanh",
    "tanh_shrink",
    "erf",
    "atan",
    "asinh",
    "hardswish",
]


@pytest.mark.parametrize(
    "function",
    [
        *(getattr(ops, name) for name in ACTIVATIONS),
        lambda x: ops.gelu(x, approximate=True),
        lambda x: ops.mish(x, 20),
        lambda x: ops.softmax(x, 0) ** 2,
        lambda x: ops.log_softmax(x) * x,
        lambda x: ops.logsumexp(x) * x,
        lambda x: ops.logcumsumexp(x) * x,
        lambda x: ops.sigmoid_cross_entropy_with_logits(x, np.ones(7)),
        lambda x: ops.cross_entropy_with_softmax(x, np.array([0]))[1] * x,
    ],
)
def test_derivatives_are_finite_at_extremes(function):
    assert np.isfinite(derivatives(function, [-1e4, -800, -40, 0, 40, 800, 1e4])).all()


@pytest.mark.parametrize("order", [1, 1.5, 2, 3, math.inf])
def test_a_norm_is_flat_at_zero(order):
    assert not np.any(derivatives(lambda x: ops.p_norm(x, order), np.zeros(3)))


def test_a_norm_is_smooth_where_one_element_is_zero():
    check_gradients(ops.p_norm, [np.array([0.0, 3, 4])], order=3)


@pytest.mark.parametrize(
    "function", [lambda x: ops.prod(x, [], False, False), lambda x: ops.cumprod(x, 0)]
)
def test_products_at_zeros(function):
    check_gradients(function, [np.array([2.0, 0, 3, 0])], order=3)


def test_determinant_of_a_singular_matrix():
    check_gradients(ops.det, [np.array([[1.0, 2, 3], [2, 4, 6], [0, 1, 5]])], order=2)


@pytest.mark.parametrize("function", [ops.max, ops.amax, Tensor.max])
def test_ties_share_the_gradient(function):
    np.testing.assert_array_equal(derivatives(function, [3, 1, 3], 1), [[0.5, 0, 0.5]])


@pytest.mark.parametrize("normalization", ["forward", "backward", "ortho"])
@pytest.mark.parametrize(("forward", "size"), [(True, 6), (False, 5), (True, 9)])
def test_through_fourier_transforms(normalization, forward, size):
    def filtered(x, real, imag):
        spectrum = ops.fft_r2c(x, [0, 1], normalization, forward, True) * ops.complex(real, imag)
        mixed = ops.fft_c2c(spectrum, [0], normalization, forward) @ ops.conj(spectrum).T @ spectrum
        signal = ops.fft_c2r(mixed, [0, 1], normalization, not forward, size)
        return [signal, abs(spectrum), ops.angle(spectrum), ops.as_real(mixed)]

    rng = np.random.default_rng(0)
    check_gradients(filtered, [rng.normal(size=shape) for shape in [(3, 6), 4, 4]])


def test_norm_by_times_scales_only_the_gradient():
    logits = np.random.default_rng(0).normal(size=(4, 1, 3))
    labels = np.array([[1, 2]], np.int32), np.array([4]), np.array([2])
    plain, scaled = (lambda x, by=by: ops.warpctc(x, *labels, norm_by_times=by) for by in (0, 1))
    np.testing.assert_allclose(
        derivatives(scaled, logits, 1)[0] * 4, derivatives(plain, logits, 1)[0]
    )
    program = pg.trace(scaled, pg.Spec.of(logits))
    np.testing.assert_allclose(pg.compile(program)(logits)[0], plain(logits))
