"""Convolutions, pooling and resizes: random geometry at dynamic sizes, lowered forms, bad input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piragua as pg
from piragua import ops
from piragua.errors import InferError
from piragua.passes.lower import lower
from piragua.testing.calls import decomposed

IMAGES = pg.Spec(["N", 4, "H", "W"])
POOLING = {"strides": (1, 1), "paddings": (0, 0), "ceil_mode": False, "exclusive": True}
POOLING |= {"data_format": "NCHW", "global_pooling": False, "adaptive": False}
POOLING |= {"padding_algorithm": "EXPLICIT", "pooling_type": "avg", "kernel_size": (2, 2)}
RESIZE = {"align_corners": False, "align_mode": 0}

quick = settings(max_examples=15)
algorithms = st.sampled_from(["EXPLICIT", "EXPLICIT", "SAME", "VALID"])


def tuples(low, high, length=2):
    return st.tuples(*[st.integers(low, high)] * length)


def drawn(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def pool(x, **attrs):
    return ops.pool2d(x, **POOLING | attrs)


def assert_decomposition_agrees(function, sizes):
    """It is lowered before the sizes are known, so its size expressions are tested too."""
    x, model = drawn(2, 4, *sizes), pg.compile(decomposed(pg.trace(function, IMAGES)), "reference")
    np.testing.assert_allclose(model(x)[0], function(x), 1e-4, 1e-4)


def lowered(function):
    return [op.name for op in lower(pg.trace(function, IMAGES).module.function).body.ops]


def result_sizes(function):
    return list(map(str, pg.trace(function, IMAGES).outputs[0].shape[2:]))


@quick
@given(tuples(5, 9), tuples(1, 3), tuples(1, 3), tuples(0, 2, 4), tuples(1, 2), st.booleans())
def test_transposed_convolution_is_the_adjoint(sizes, window, strides, paddings, dilations, split):
    attrs = {"strides": strides, "paddings": paddings, "dilations": dilations, "groups": 1 + split}
    x, filter = drawn(2, 6, *sizes), drawn(4, 6 // attrs["groups"], *window)
    y = ops.conv2d(x, filter, **attrs)

    def transposed(y):
        return ops.conv2d_transpose(y, filter, output_size=sizes, **attrs)

    assert np.vdot(y, y) == pytest.approx(np.vdot(transposed(y), x), rel=1e-4)
    assert_decomposition_agrees(transposed, y.shape[2:])


@quick
@given(tuples(4, 9), tuples(2, 4), tuples(1, 3), tuples(0, 1, 4), algorithms, st.data())
def test_pooling(sizes, kernel_size, strides, paddings, algorithm, data):
    attrs = {name: data.draw(st.booleans()) for name in ("ceil_mode", "exclusive", "adaptive")}
    attrs |= {"kernel_size": kernel_size, "strides": strides, "paddings": paddings}
    attrs |= {"pooling_type": data.draw(st.sampled_from(["max", "avg"]))}
    assert_decomposition_agrees(lambda x: pool(x, padding_algorithm=algorithm, **attrs), sizes)


@quick
@given(
    tuples(3, 9),
    st.sampled_from(["nearest", "bilinear", "bicubic"]),
    st.tuples(*[st.sampled_from([0.5, 0.75, 1, 1.5, 2, 3])] * 2),
    st.booleans(),
)
def test_resizes(sizes, method, scale, align_corners):
    resize, attrs = getattr(ops, f"{method}_interp"), RESIZE | {"align_corners": align_corners}
    assert_decomposition_agrees(lambda x: resize(x, scale=scale, **attrs), sizes)


def test_one_window_may_overhang_a_small_input():
    """Text recognisers rely on it when they pool lines that are lower than those of training."""
    program = pg.trace(lambda x: pool(x, kernel_size=(3, 2), strides=(3, 2)), IMAGES)
    x = drawn(1, 4, 2, 2)
    for backend in ("reference", "native"):
        (out,) = pg.compile(program, backend)(x)
        np.testing.assert_allclose(out, x.mean((2, 3), keepdims=True), 1e-5)


def test_sizes_stay_simple():
    same = {"strides": (2, 1), "padding_algorithm": "SAME"}
    assert result_sizes(lambda x: ops.conv2d(x, drawn(2, 4, 3, 3), **same)) == ["(H+1)//2", "W"]
    assert result_sizes(lambda x: ops.bilinear_interp(x, scale=(0.5, 3))) == ["H//2", "3*W"]
    assert result_sizes(lambda x: pool(x, strides=(2, 2), ceil_mode=True)) == [
        "(H+1)//2",
        "(W+1)//2",
    ]


def test_nearest_resize_by_a_whole_factor_repeats():
    names = lowered(lambda x: ops.nearest_interp(x, scale=(2, 3), **RESIZE))
    assert names == ["transpose", "prim.repeat", "transpose"]


def test_global_pooling_is_a_plain_reduction():
    names = lowered(lambda x: pool(x, adaptive=True, kernel_size=(1, 1)))
    assert names.count("prim.reduce") == 1
    assert not {"prim.patches", "prim.gather"} & set(names)


def test_batch_norm_folds_its_statistics():
    statistics = [abs(drawn(4)) + n for n in range(4)]
    names = lowered(
        lambda x: ops.batch_norm(x, *statistics, True, 0.9, 1e-5, "NCHW", False, False)[0]
    )
    assert [n for n in names if n != "prim.constant"] == [
        "transpose",
        "multiply",
        "add",
        "transpose",
    ]


def test_sampling_far_outside_gives_zeros():
    grid = np.float32([[[[1e30, 0], [0, -1e30], [np.nan, 0], [np.inf, 0]]]])
    program = pg.trace(lambda x, at: ops.grid_sample(x, at, "nearest"), IMAGES, pg.Spec(grid.shape))
    assert not pg.compile(program)(drawn(1, 4, 3, 3), grid)[0].any()


@pytest.mark.parametrize("backend", ["reference", "native"])
@pytest.mark.parametrize("index", [-1, 4])
def test_unpool_refuses_a_place_outside_the_image(backend, index):
    def unpool(x, indices):
        return ops.unpool(x, indices, (2, 2), (2, 2), (0, 0), (2, 2), "NCHW")

    program = pg.trace(unpool, pg.Spec([1, 2, 1, 1]), pg.Spec([1, 2, 1, 1], "int32"))
    with pytest.raises(pg.PiraguaError, match="unpool"):
        pg.compile(program, backend)(drawn(1, 2, 1, 1), np.full((1, 2, 1, 1), index, np.int32))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: ops.conv2d(x, drawn(2, 3, 1, 1)), "conv2d: the channels of input and filter"),
        (lambda x: ops.conv2d(x, drawn(2, 4, 7, 7)), "the input is too small"),
        (lambda x: ops.conv2d(x, drawn(2, 4, 1, 1), strides=(0, 1)), "strides must be positive"),
        (lambda x: ops.conv2d(x, drawn(2, 4, 1, 1), paddings=(1, 1, 1)), "2 or 4 entries"),
        (lambda x: ops.conv2d(x, drawn(2, 4, 1, 1), data_format="HWCN"), "layout must be one of"),
        (lambda x: ops.conv3d(x, drawn(2, 4, 1, 1)), "must have rank 5"),
        (lambda x: ops.conv2d_transpose(x, drawn(4, 2, 1, 1), output_size=(9, 5)), r"in \[5, 6\)"),
        (lambda x: pool(x, pooling_type="median"), "pooling_type must be one of"),
        (lambda x: pool(x, padding_algorithm="FULL"), "padding_algorithm must be one of"),
        (lambda x: ops.bilinear_interp(x), "size must be positive"),
        (lambda x: ops.nearest_interp(x, scale=(2, -1)), "scale must be positive"),
        (lambda x: ops.group_norm(x, groups=3), "3 groups must divide 4 channels"),
        (lambda x: ops.layer_norm(x, drawn(3)), "the size of scale"),
        (lambda x: ops.pixel_unshuffle(x, 2), r"downscale_factor \(2\) must divide"),
        (lambda x: ops.grid_sample(x, drawn(1, 2, 2, 2), "bicubic"), "mode must be one of"),
        (lambda x: ops.fractional_max_pool2d(x, (2, 2)), "random_u must be in"),
    ],
)
def test_bad_input_is_explained(function, message):
    with pytest.raises(InferError, match=message):
        function(drawn(1, 4, 5, 5))
