import numpy as np
import pytest

import piragua as pg
from piragua import ops

SPEC = pg.Spec([3])


def flag(function):
    return pg.trace(function, SPEC).module.function.body.results[0].stop_gradient


@pytest.mark.parametrize(
    "function",
    [
        lambda x: ops.argmax(x, 0),
        ops.isnan,
        lambda x: ops.cast(x, "int32"),
        lambda x: x > 0,
        ops.logical_not,
        ops.logical_not_,
        lambda x: ops.logical_and_(x, x),
        lambda x: ops.logical_xor(x, x),
        lambda x: pg.stop_gradient(x) * 2,
    ],
)
def test_results_that_carry_no_gradient(function):
    assert flag(function)


def test_one_trainable_operand_is_enough():
    assert not flag(lambda x: pg.stop_gradient(x) * x)


def test_refresh_keeps_the_rules():
    program = pg.trace(lambda x: [ops.exp(x * 2), ops.logical_not(x), ops.argmax(x, 0)], SPEC)
    results = program.module.function.body.results
    for stop in (True, False):
        program.inputs[0].stop_gradient = stop
        assert results[0].stop_gradient is not stop
        program.refresh_stop_gradient()
        assert [value.stop_gradient for value in results] == [stop, True, True]


def with_a_flag(x):
    y = x * x
    y.stop_gradient = True
    return y * x


@pytest.mark.parametrize(
    "function",
    [
        with_a_flag,
        lambda x: pg.stop_gradient(x * x) * x,
        lambda x: pg.trace(with_a_flag, SPEC)(x)[0],
        lambda x: pg.scan(lambda row: [with_a_flag(row)], [], [x])[0],
    ],
)
def test_gradients_stop(function):
    x = np.float32([1, 2, 3])
    (found,) = pg.jit(lambda x: pg.grad(function(x), x), backend="reference")(x)
    np.testing.assert_equal(found, x * x)


def test_in_place_forms():
    def function(x):
        y = x * 2
        ops.exp_(y)
        return y, pg.grad(y, x)[0]

    np.testing.assert_allclose(pg.jit(function, backend="reference")(np.zeros(())), [1, 2])
    array = np.array([True, True])
    assert ops.logical_and_(array, np.array([True, False])) is array
    assert array.tolist() == [True, False]
    with pytest.raises(pg.InferError, match="cannot write a result of shape"):
        ops.add_(np.ones(1), np.ones(2))
