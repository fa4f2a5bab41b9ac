"""Python's operators on traced values give what they give on arrays."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices

import piragua as pg

X = np.random.default_rng(0).uniform(0.5, 3, (3, 4, 5)).astype("float32")
COUNTS = np.arange(-6, 6).reshape(3, 4)


def traced(function, *arrays):
    """The result with every size dynamic. Its type must be the one inferred from static sizes."""
    dynamic = pg.trace(function, *(pg.Spec([f"size{n}" for n in x.shape], x.dtype) for x in arrays))
    (result,) = pg.compile(dynamic, backend="reference")(*arrays)
    (output,) = pg.trace(function, *(pg.Spec(x.shape, x.dtype) for x in arrays)).outputs
    assert output.dtype == result.dtype
    assert output.shape == result.shape or not output.type.is_static
    return result


def assert_like_numpy(function, *arrays):
    np.testing.assert_allclose(traced(function, *arrays), function(*arrays), 1e-6, strict=True)


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "eq", "ne", "ge"]
)
def test_binary_operators_mix_with_numbers_and_arrays(name):
    apply, row = getattr(operator, name), X[0, 0]
    assert_like_numpy(apply, X, row)
    assert_like_numpy(lambda x: apply(x, 2), X)
    assert_like_numpy(lambda x: apply(1.5, x), X)
    assert_like_numpy(lambda x: apply(row, x), X)


@pytest.mark.parametrize(
    "function",
    [
        lambda n: n // 4,
        lambda n: n % -4,
        lambda n: abs(-n),
        lambda n: n**2,
        lambda n: (n & 6) | (3 ^ ~n),
        lambda n: ~(n > 0) | (n == 3),
        lambda n: n.T @ n,
        lambda n: n.sum(1),
        lambda n: n.max((0, 1), keepdims=True),
        lambda n: n.reshape((-1,)),
        lambda n: n * n.shape[0],
        lambda n: n[n > 1],
        lambda n: n[[2, -1, 0]],
        lambda n: n[:, n[2] % 4],
        lambda n: n[[0, 1], [3, -2]],
        lambda n: n[: n.shape[0] - 1],
    ],
)
def test_integers(function):
    assert_like_numpy(function, COUNTS)


def test_integers_become_float32_where_python_would_make_floats():
    expected = (COUNTS / 4).astype("float32")
    np.testing.assert_array_equal(traced(lambda n: n / 4, COUNTS), expected, strict=True)
    np.testing.assert_array_equal(traced(lambda n: n * 0.25, COUNTS), expected, strict=True)


@pytest.mark.parametrize("dtype", ["float16", "float64", "int8"])
def test_a_number_takes_the_dtype_of_the_tensor(dtype):
    assert_like_numpy(lambda x: 2 * x + 1, COUNTS.astype(dtype))


def test_a_float64_array_does_not_widen_a_float32_tensor():
    assert traced(lambda x: x + np.ones(5), X).dtype == np.float32


@given(basic_indices(X.shape, allow_newaxis=True))
def test_basic_indexing(key):
    assert_like_numpy(lambda x: x[key], X)


@given(*[st.none() | st.integers(-7, 7)] * 2, st.sampled_from([None, 1, 2, 3, -1, -2]))
def test_slices_wrap_and_clamp(start, stop, step):
    assert_like_numpy(lambda x: x[..., start:stop:step], X)


def test_indices_that_are_apart_move_to_the_front():
    assert_like_numpy(lambda x: x[[0, 2], :, [1, 4]], X)


def test_outside_a_trace_an_op_gives_a_new_array():
    result = pg.ops.transpose(X, [0, 1, 2])
    np.testing.assert_array_equal(result, X, strict=True)
    assert not np.shares_memory(result, X)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x + x.T, r"(?s)add.*f32\[2,3\].*f32\[3,2\]"),
        (lambda x: x @ x, r"(?s)matmul.*3.*2"),
        (lambda x: x if x.sum() > 0 else -x, r"(?s)no truth value.*pg.cond"),
        (lambda x: x[2], "index 2 is out of range"),
        (lambda x: x[0, 0, 0], "too many indices"),
        (lambda x: x[0.5], "an index must be an integer"),
        (lambda x: x[x], "indices must be integers"),
        (lambda x: x[::0], "must not be zero"),
        (lambda x: x.reshape((4, -1)), "4"),
        (lambda x: x.sum(2), "axis"),
        (lambda x: x + "text", "element type"),
        (lambda x: x.astype("text"), "element type must be one of"),
        (lambda x: pg.ops.add(x), "add: the input y is missing"),
        (lambda x: pg.ops.exp(x, base=2), r"exp takes \(x\)"),
        (lambda x: pg.ops.transpose(x), "the attribute perm is missing"),
        (lambda x: pg.ops.transpose(x, "back"), "perm must be of type"),
        (lambda x: pg.ops.transpose(x, x[0]), "perm must be a constant"),
        (lambda x: None, "element type"),
    ],
)
def test_mistakes_are_explained(function, message):
    with pytest.raises(pg.InferError, match=message):
        pg.trace(function, pg.Spec([2, 3]))


def test_a_misspelt_op_gets_a_suggestion():
    with pytest.raises(AttributeError, match="no op 'multipy'; try 'multiply'"):
        _ = pg.ops.multipy


@pytest.mark.parametrize("size", [-2, "_n0", "min", "f32", "a b", "2x", 1.5])
def test_a_bad_size_in_a_spec(size):
    with pytest.raises(pg.PiraguaError, match="a size must be"):
        pg.trace(abs, pg.Spec([size]))


def test_a_tensor_from_another_trace_is_refused():
    leaked = []
    pg.trace(lambda x: leaked.append(x) or x, pg.Spec([2]))
    with pytest.raises(pg.PiraguaError, match="not defined"):
        pg.trace(lambda x: x + leaked[0], pg.Spec([2]))


def test_two_inputs_cannot_share_a_name():
    with pytest.raises(pg.PiraguaError, match="names of the inputs"):
        pg.trace(operator.add, pg.Spec([2], name="x"), pg.Spec([2], name="x"))
