"""The mathematical ops beyond their samples: promotion, legacy forms, special values and errors."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import piragua as pg
from piragua import ops
from piragua.errors import InferError
from piragua.schema.registry import translation
from piragua.testing.calls import decomposed, traced
from piragua.tracing import LegacyOp

rng = np.random.default_rng(0)


def through_primitives(function, *arrays):
    return pg.compile(decomposed(traced(function, arrays)), backend="reference")(*arrays)[0]


def translated(type, attrs, **arrays):
    def function(*tensors):
        inputs = {slot: [x] for slot, x in zip(arrays, tensors, strict=True)}
        return translation(type)(LegacyOp(type, inputs, attrs))["Out"]

    return through_primitives(function, *arrays.values())


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (([3], "float32"), ([3], "float64"), "float64"),
        (([3], "float16"), ([3], "bfloat16"), "float32"),
        (([3], "float64"), ([3], "complex64"), "complex128"),
        (([], "float64"), ([3], "float32"), "float32"),
        (([], "float32"), ([3], "int64"), "float32"),
        (([], "int64"), ([3], "int32"), "int32"),
    ],
)
def test_promotion(x, y, expected):
    for pair in ((x, y), (y, x)):
        assert pg.trace(ops.add, *(pg.Spec(*spec) for spec in pair)).outputs[0].dtype == expected


@pytest.mark.parametrize(
    ("x", "y", "axis", "aligned"),
    [
        ((2, 3, 4), (3,), 1, (3, 1)),
        ((2, 3, 4), (2,), 0, (2, 1, 1)),
        ((2, 3, 4), (4,), -1, (4,)),
        ((2, 3, 4), (4, 1), 2, (4,)),
        ((2, 3), (2, 1), 0, (2, 1)),
    ],
)
def test_legacy_axis(x, y, axis, aligned):
    x, y = rng.normal(size=x), rng.normal(size=y)
    attrs, expected = {"axis": axis}, x - y.reshape(aligned)
    np.testing.assert_array_equal(translated("elementwise_sub", attrs, X=x, Y=y), expected)
    np.testing.assert_array_equal(translated("elementwise_sub", attrs, X=y, Y=x), -expected)
    np.testing.assert_array_equal(translated("less_than", attrs, X=x, Y=y), expected < 0)


def test_legacy_axis_that_does_not_fit():
    with pytest.raises(InferError, match="from axis 2 on"):
        translated("elementwise_add", {"axis": 2}, X=np.ones((2, 3, 4)), Y=np.ones((4, 2)))


@pytest.mark.parametrize(
    ("type", "attrs", "expected"),
    [
        ("relu6", {"threshold": 2.0}, [0, 1, 2]),
        ("hard_swish", {"threshold": 4.0, "scale": 2.0, "offset": 1.0}, [0, 1, 10]),
        ("swish", {"beta": 0.0}, [-1, 0.5, 2.5]),
        ("reduce_sum", {"dim": [0], "reduce_all": True}, 4),
    ],
)
def test_legacy_attributes_are_honoured(type, attrs, expected):
    np.testing.assert_allclose(
        translated(type, attrs, X=np.array([[-2.0, 1, 5]])).squeeze(), expected
    )


@settings(max_examples=40)
@given(
    mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=2, min_side=0, max_side=3)
)
def test_matmul_broadcasts_as_numpy_does(shapes):
    x, y = (rng.normal(size=shape) for shape in shapes.input_shapes)
    np.testing.assert_allclose(through_primitives(ops.matmul, x, y), x @ y, atol=1e-12, strict=True)


@settings(max_examples=80)
@given(st.lists(st.text("abcd", max_size=3), min_size=1, max_size=3), st.data())
def test_einsum_agrees_with_numpy(terms, data):
    labels = data.draw(st.permutations(sorted(set("".join(terms)))))
    output = data.draw(st.sampled_from(["", *("->..." + "".join(labels[:n]) for n in range(5))]))
    equation = ",".join("..." + term for term in terms) + output
    sizes, batches = {"a": 2, "b": 3, "c": 1, "d": 4}, st.sampled_from([(), (1,), (2,), (3, 1)])
    arrays = [rng.normal(size=(*data.draw(batches), *map(sizes.get, term))) for term in terms]
    found = through_primitives(lambda *x: ops.einsum(x, equation)[0], *arrays)
    np.testing.assert_allclose(found, np.einsum(equation, *arrays), atol=1e-12, strict=True)


def test_halves_are_summed_in_float32():
    assert through_primitives(ops.mean, np.full(70000, 3, np.float16)) == 3


def test_clip_of_integers_takes_bounds_beyond_their_range():
    x = np.array([-(2**62) - 1, 5, 2**62 + 1])
    np.testing.assert_array_equal(through_primitives(lambda x: ops.clip(x, -3e38, 3e38), x), x)


def test_shape_arithmetic_passes_through():
    def halved(x):
        rows = ops.scale(ops.prod(ops.shape64(x), [0], True, False), 2)
        return ops.full_with_tensor(np.float32(0), rows, "float32")

    program = pg.trace(halved, pg.Spec([None, 3], "float32"))
    assert program.outputs[0].shape == (6 * program.inputs[0].shape[0],)


SIZES = [0, 1e-30, 1e-7, 0.5, 1, 2.5, 3.5, 8, 1e3, 3e38, np.inf, np.nan]
ROUNDINGS = ["rint", "ceil", "trunc"]
FUNCTIONS = ["log1p", "expm1", "log2", "sigmoid", "logsigmoid", "softplus", "elu", "sin", "atanh"]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_native_functions_at_special_values(dtype):
    names, x = ROUNDINGS + FUNCTIONS, np.outer([1, -1], SIZES).astype(dtype)
    found = pg.compile(traced(lambda x: [getattr(ops, name)(x) for name in names], [x]))(x)
    for name, result in zip(names, found, strict=True):
        np.testing.assert_allclose(
            result, getattr(ops, name)(x), 8 * np.finfo(dtype).eps, err_msg=name
        )


def test_native_sine_and_cosine_are_accurate_at_every_size():
    spread = rng.normal(size=4000) * 10 ** rng.uniform(-20, 37, 4000)
    x = np.concatenate([spread, np.arange(-2000, 2000) * np.pi / 2]).astype(np.float32)
    sine, cosine = pg.compile(traced(lambda x: [ops.sin(x), ops.cos(x)], [x]))(x)
    np.testing.assert_allclose(sine, np.sin(x.astype(float)), rtol=2e-7)
    np.testing.assert_allclose(cosine, np.cos(x.astype(float)), rtol=2e-7)


def ones(*shape, dtype="float32"):
    return np.ones(shape, dtype)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        (
            "matmul",
            (ones(2, 3), ones(4, 3)),
            r"3 \(x axis 1\) and 4 \(y axis 0\)(.|\n)*transpose_y=true",
        ),
        ("add", (ones(2), ones(2, dtype="int64")), "element types must match"),
        ("sum", (ones(2, 3), [2]), r"axis must be in \[-2, 2\)"),
        ("argmax", (ones(2, 0), 1), "is empty"),
        ("clip", (ones(2), 1, 0), "min must not exceed max"),
        ("einsum", ([ones(2, 3)], "ij->ik"), "label of the result"),
        ("einsum", ([ones(2, 3), ones(4)], "ij,j->i"), "must match"),
        ("prelu", (ones(2, 3), ones(3), "NCHW", "row"), "no mode 'row'"),
        ("inverse", (ones(2, 2),), "singular"),
        ("kldiv_loss", (ones(2), ones(2), "most"), "no reduction 'most'"),
        ("cross_entropy_with_softmax", (ones(1, 3), np.array([[3]])), "out of range"),
        ("nll_loss", (ones(1, 3), np.array([-1])), "out of range"),
    ],
)
def test_errors_name_the_op_and_the_cause(name, arguments, message):
    with pytest.raises(InferError, match=f"^{name}: .*{message}"):
        getattr(ops, name)(*arguments)
