import numpy as np
import pytest
from numpy.testing import assert_array_equal

import piragua as pg
from piragua.tracing import concat

X = np.array([1, 2, 3], "float32")


@pytest.fixture(params=["reference", "native"])
def compiled(request):
    return lambda function, *specs: pg.compile(pg.trace(function, *specs), request.param)


def test_cond_runs_one_branch_and_their_sizes_may_differ(compiled):
    def function(x):
        return pg.cond(x.sum() > 0, lambda: [x * 2], lambda: [concat([x, x])])

    model = compiled(function, pg.Spec([None]))
    assert model(X)[0].tolist() == [2, 4, 6]
    assert model(-X)[0].tolist() == [-1, -2, -3, -1, -2, -3]


def test_a_constant_predicate_records_no_branch():
    program = pg.trace(lambda x: pg.cond(False, lambda: [-x], lambda: [x + x]), pg.Spec([3]))
    assert [op.name for op in program.ops] == ["add"]


def test_while_loop_with_a_nested_cond(compiled):
    def step(n, count):
        (n,) = pg.cond(n % 2 == 0, lambda: [n // 2], lambda: [3 * n + 1])
        return n != 1, n, count + 1

    model = compiled(lambda n: pg.while_loop(n != 1, step, [n, 0])[1], pg.Spec([], "int64"))
    assert [model(n)[0] for n in (1, 6, 27)] == [0, 8, 111]


def test_a_carried_value_may_grow(compiled):
    def step(x):
        longer = concat([x, x[-1:] + x[-2:-1]])
        return longer[-1] < 20, longer

    model = compiled(lambda x: pg.while_loop(True, step, [x]), pg.Spec([3]))
    assert model(X)[0].tolist() == [1, 2, 3, 5, 8, 13, 21]


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("length", [0, 1, 4])
def test_scan_gives_running_sums(compiled, reverse, length):
    def function(rows):
        return pg.scan(lambda total, row: [total + row] * 2, [X], [rows], reverse)

    rows = np.arange(3 * length, dtype="float32").reshape(length, 3)
    last, sums = compiled(function, pg.Spec([None, 3]))(rows)
    order = -1 if reverse else 1
    assert_array_equal(last, X + rows.sum(0), strict=True)
    assert_array_equal(sums, X + rows[::order].cumsum(0)[::order], strict=True)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: pg.cond(x[0] > 0, lambda: [x], lambda: [x > 0]), "keep element types and ranks"),
        (lambda x: pg.cond(x[0] > 0, lambda: [x], lambda: [x, x]), "keep element types and ranks"),
        (lambda x: pg.cond(x > 0, lambda: [x], lambda: [x]), "predicate must have one element"),
        (lambda x: pg.cond(x[0] > 0, lambda: x, lambda: -x), "must return a list of tensors"),
        (lambda x: pg.while_loop(True, lambda x: [True, x[0]], [x]), "types and ranks"),
        (lambda x: pg.while_loop(True, lambda x: x, [x]), "must return a list of tensors"),
        (lambda x: pg.scan(lambda a, b: [a], [], [x, x[1:]]), "lengths of scanned tensors"),
        (lambda x: pg.scan(lambda a, b: [a[1:]], [x], [x]), "a carried value's shapes"),
        (lambda x: pg.scan(lambda a, b: [], [x], [x]), "must return its 1 carried values"),
        (lambda x: pg.scan(lambda a: [a], [x], []), "at least one sequence"),
        (lambda x: pg.scan(lambda a: [a], [], [x[0]]), "at least one sequence"),
    ],
)
def test_mistakes_are_explained(function, message):
    with pytest.raises(pg.InferError, match=message):
        pg.trace(function, pg.Spec([3]))


def test_control_flow_needs_a_trace():
    with pytest.raises(pg.PiraguaError, match="only inside a trace"):
        pg.cond(True, list, list)
