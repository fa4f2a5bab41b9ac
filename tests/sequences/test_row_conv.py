import numpy as np
import pytest

import piragua as pg
from piragua import ops

FILTER = np.array([[1], [10]], np.float32)


def with_gradients(x, filter):
    out = ops.row_conv(x, filter)
    return out, *pg.grad([out], [x, filter])


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_dense_values_and_gradients(backend):
    program = pg.trace(with_gradients, pg.Spec([None, None, 1]), pg.Spec([2, 1]))
    model = pg.compile(program, backend)
    results = model(np.array([[[1.0], [2], [3]]]), FILTER)
    assert [x.ravel().tolist() for x in results] == [[21, 32, 3], [1, 11, 11], [6, 5]]


def test_no_window_crosses_the_end_of_a_sequence():
    x = pg.LoDTensor(np.arange(1, 6, dtype=np.float32)[:, None], [[0, 2, 5]])
    expected = [[21, 2, 43, 54, 5], [1, 11, 1, 11, 11], [15, 11]]
    eager = ops.row_conv(x, FILTER), *ops.row_conv_grad(x, FILTER, np.ones((5, 1), np.float32))
    for results in (eager, pg.jit(with_gradients)(x, FILTER)):
        assert [y.ravel().tolist() for y in results] == expected
        assert results[0].lod == x.lod


@pytest.mark.parametrize(
    ("x", "filter", "message"),
    [
        ((1, 3, 2), (2,), "filter must be 2-D"),
        ((1, 3, 2), (2, 5), "channels of x and the filter must match"),
        ((1, 3, 2), (0, 2), "must have a step"),
        ((3,), (2, 3), r"x must be \[B, T, D\]"),
        ((3, 2), (2, 2), "has no LoD"),
    ],
)
def test_bad_operands(x, filter, message):
    with pytest.raises(pg.InferError, match=f"row_conv: .*{message}"):
        ops.row_conv(np.ones(x), np.ones(filter))
