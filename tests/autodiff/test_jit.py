from collections import namedtuple

import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.api.nans import NaNError

Pair = namedtuple("Pair", "left right")


def test_nested_arguments_and_results():
    @pg.jit
    def function(tree, *, factor):
        total = tree["pair"].left + tree["list"][0] * factor
        return {"pair": Pair(total, None), "rest": (tree["pair"].right, [np.ones(1)])}

    tree = {"pair": Pair(np.arange(6.0)[::2], "label"), "list": [np.float64(2)]}
    found = function(tree, factor=10)
    np.testing.assert_equal(found["pair"].left, [20, 22, 24])
    np.testing.assert_equal(found["rest"], ("label", [[1]]))


def test_it_traces_once_per_types_and_static_arguments():
    traced = []

    @pg.jit(backend="reference")
    def function(x, static):
        traced.append(static)
        return x * static

    for size, dtype, static in [
        (2, "f", 1),
        (3, "f", 1),
        (2, "d", 1),
        (2, "f", 1.0),
        (2, "f", -0.0),
        (2, "f", 0.0),
    ] * 2:
        function(np.ones(size, dtype), static)
    assert len(traced) == 6
    assert function(np.full(2, 5, "f"), np.float32(2)).tolist() == [10, 10]
    assert function(np.full(2, 5, "f"), np.float32(3)).tolist() == [15, 15]
    assert len(traced) == 7


def test_it_is_inlined_in_a_trace_and_binds_as_a_method():
    class Cube:
        @pg.jit(backend="reference")
        def of(self, x):
            return x**3

    assert pg.jit(lambda x: pg.grad(Cube().of(x), x), backend="reference")(np.float32(2)) == [12]


def test_lod_passes_through():
    x = pg.LoDTensor(np.arange(1.0, 6).reshape(5, 1), [[0, 2, 5]])
    out = pg.jit(ops.row_conv, backend="reference")(x, np.array([[1.0], [10]]))
    assert (out.ravel().tolist(), out.lod) == ([21, 2, 43, 54, 5], [[0, 2, 5]])


def test_an_argument_that_is_neither_an_array_nor_hashable():
    with pytest.raises(pg.PiraguaError, match="hashable"):
        pg.jit(lambda x: x)({1, 2})


def test_errors_show_the_line_and_the_scope():
    def function(x):
        with pg.name_scope("outer"), pg.name_scope("inner"):
            return x @ x

    line = function.__code__.co_firstlineno + 2
    with pytest.raises(pg.InferError, match=rf"test_jit.py:{line}\n  in scope outer/inner"):
        pg.trace(function, pg.Spec([2, 3]))
    (op,) = pg.trace(function, pg.Spec([3, 3])).ops
    assert (op.origin.source, op.origin.scope) == (f"{__file__}:{line}", "outer/inner")


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_the_first_nan_is_named(monkeypatch, backend):
    monkeypatch.setenv("PIRAGUA_DEBUG_NANS", "1")
    function = pg.jit(lambda x: pg.grad(ops.exp(ops.sqrt(x * x)), x), backend=backend)
    assert np.isfinite(function(np.ones(2))).all()
    with pytest.raises(NaNError, match=r"(?s)multiply made the first NaN.*test_jit.py.*backward"):
        function(np.zeros(2))
    with pytest.raises(NaNError, match="the input %x0"):
        function(np.full(2, np.nan))
