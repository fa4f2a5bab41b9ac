import math

import ml_dtypes
import numpy as np
import pytest

import piragua as pg
from piragua import ops

SPECIAL = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 1e-42, 88.7, 89.0, -104.0, 3e38, -3e38]
EXACT = {"exp": np.exp, "expm1": np.expm1, "tanh": np.tanh, "log": np.log}
EXACT["erf"] = np.vectorize(math.erf)


def native(function, *arrays):
    specs = (pg.Spec([None] * x.ndim, x.dtype) for x in arrays)
    return pg.compile(pg.trace(function, *specs))(*arrays)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", EXACT)
def test_elementary_functions_are_within_a_few_ulp(name, dtype):
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.uniform(-30, 4.4, 20_000))
    x = np.concatenate([sizes, -sizes, rng.uniform(-5, 5, 20_000), SPECIAL]).astype(dtype)
    (found,) = native(getattr(ops, name), x)
    with np.errstate(all="ignore"):
        wanted = EXACT[name](x.astype(np.longdouble if name != "erf" else float)).astype(dtype)
    np.testing.assert_allclose(found, wanted, 4 * np.finfo(dtype).eps, np.finfo(dtype).tiny)


def test_nan_and_infinity_pass_as_in_numpy(target):
    x = np.tile(np.array(SPECIAL, "float32"), (5, 3))
    x[1], x[2, :-1] = 1, 2
    y = x[:, ::-1]

    def function(x, y):
        return [ops.relu(x), ops.maximum(x, y), ops.minimum(x, y), x.max(1), x.min(0), x.sum(1)]

    with np.errstate(all="ignore"):
        wanted = np.maximum(x, 0), np.maximum(x, y), np.minimum(x, y), x.max(1), x.min(0), x.sum(1)
    for found, expected in zip(native(function, x, y), wanted, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("side", [1, 3])
def test_no_rewrite_hides_a_nan(side):
    filter = np.random.default_rng(0).standard_normal((16, 16, side, side), "float32")
    x = np.ones((1, 16, 12, 12), "float32")
    x[0, 3, 5, 5] = np.nan
    spec = pg.Spec([1, 16, None, None])
    program = pg.trace(
        lambda x: ops.relu(ops.conv2d(x, filter, paddings=[side // 2] * 2) * 0), spec
    )
    assert np.isnan(pg.compile(program)(x)[0][0, :, 5, 5]).all()


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_integer_division_never_traps(dtype):
    low = np.iinfo(dtype).min
    x, y = np.array([7, -7, 7, 0, low, 5], dtype), np.array([2, 2, -2, 0, -1, 0], dtype)
    quotient, rest = native(lambda x, y: [x // y, x % y], x, y)
    assert quotient.tolist() == [3, -4, -4, 0, low, 0]
    assert rest.tolist() == [1, 1, -1, 0, 0, 0]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_half_types_convert_exactly(dtype):
    halves = np.arange(2**16, dtype=np.uint16).view(dtype)
    with np.errstate(all="ignore"):
        wide = halves.astype("float32")
        np.testing.assert_array_equal(native(lambda x: x.astype("float32"), halves)[0], wide)
        between = np.concatenate([wide[:-1] / 2 + wide[1:] / 2, wide * np.float32(1.0003)])
        found, wanted = native(lambda x: x.astype(dtype), between)[0], between.astype(dtype)
        np.testing.assert_array_equal(found.astype("float32"), wanted.astype("float32"))


@pytest.mark.slow
def test_offsets_are_64_bit():
    x = np.zeros((3, 2**30), "int8")
    x[2, -1] = 7
    assert native(lambda x: x.max(1), x)[0].tolist() == [0, 0, 7]


@pytest.mark.parametrize(
    ("taps", "side", "steps"),
    [
        *((taps, side, {}) for taps, side in [(3, 8), (3, 21), (3, 60), (4, 30), (5, 19), (9, 37)]),
        *((5, side, {"strides": [2, 2]}) for side in (60, 61)),
        (3, 50, {"dilations": [3, 3]}),
    ],
)
def test_winograd_keeps_padding_edges_and_accuracy(taps, side, steps):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2, 48, side, side + 3))
    filter = rng.standard_normal((104, 48, taps, taps)) / (7 * taps)
    paddings = [taps // 2, 0, 1, taps // 2]
    program = pg.trace(
        lambda x: ops.conv2d(x, filter, paddings=paddings, **steps), pg.Spec(x.shape)
    )
    model = pg.compile(program)
    assert "native.winograd_input" in [op.name for op in model.executable.optimized().body]
    wanted = ops.conv2d(x, filter, paddings=paddings, **steps)
    np.testing.assert_allclose(model(x)[0], wanted, atol=3e-5 * np.abs(wanted).max())
