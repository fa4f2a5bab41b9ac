"""Indexing and slice assignment against NumPy, with static, dynamic and computed bounds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import piragua as pg
from piragua import ops
from piragua.passes.lower import lower
from piragua.testing.calls import decomposed

shapes = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)
bounds, steps = st.integers(-8, 8), st.sampled_from([-3, -2, -1, 1, 2, 3])


def numbered(shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def evaluated(function, *inputs, dynamic=False):
    """Dynamic sizes are decomposed only at the call, where what they assume may not hold."""
    specs = (pg.Spec([None] * x.ndim if dynamic else x.shape, x.dtype) for x in inputs)
    program = pg.trace(function, *specs)
    return pg.compile(program if dynamic else decomposed(program), "reference")(*inputs)[0]


def assert_equal(found, wanted):
    np.testing.assert_array_equal(found, wanted, strict=True)


@given(st.data(), shapes, st.booleans())
def test_basic_indices(data, shape, dynamic):
    x, key = numbered(shape), data.draw(arrays.basic_indices(shape, allow_newaxis=True))
    assert_equal(evaluated(lambda x: x[key], x, dynamic=dynamic), x[key])


@st.composite
def advanced_keys(draw, shape):
    """The index arrays all have one or three elements, so that they broadcast."""
    key, axis = [], 0
    while axis < len(shape) and draw(st.integers(0, 5)):
        size, kind = shape[axis], draw(st.sampled_from("sinamm"))
        positions = st.integers(-size, size - 1)
        if kind == "m":
            mask = np.zeros(shape[axis : axis + draw(st.integers(0, 2))], bool)
            mask.flat[draw(st.integers(0, mask.size - 1))] = True
            key.append(mask)
            axis += mask.ndim
            continue
        indices = arrays.arrays(np.int32, st.sampled_from([(), (3,), (3, 1)]), elements=positions)
        key.append(draw({"s": st.slices(size), "i": positions, "n": st.none(), "a": indices}[kind]))
        axis += kind != "n"
    if draw(st.booleans()) and axis == len(shape):
        key.insert(draw(st.integers(0, len(key))), ...)
    return tuple(key)


@given(st.data(), arrays.array_shapes(max_dims=4, max_side=4))
def test_advanced_indices(data, shape):
    x, key = numbered(shape), data.draw(advanced_keys(shape))
    assert_equal(evaluated(lambda x: x[key], x), x[key])


@settings(max_examples=30)
@given(arrays.arrays(bool, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_masks_from_data(mask):
    x = numbered((2, *mask.shape, 3))
    assert_equal(evaluated(lambda x, mask: x[:, mask], x, mask), x[:, mask])


@settings(max_examples=40)
@given(st.integers(0, 6), bounds, bounds, steps)
def test_slice_assignment(size, start, end, step):
    x = numbered((2, size))
    wanted, values = x.copy(), -1 - x[:, start:end:step]
    wanted[:, start:end:step] = values

    def assign(x, values):
        return ops.set_value_with_tensor(x, values, [start], [end], [step], [1], [], [])

    assert_equal(evaluated(assign, x, values), wanted)


@pytest.mark.parametrize("backend", ["reference", "native"])
@pytest.mark.parametrize("step", [1, -2])
def test_bounds_from_data(backend, step):
    def read_and_write(x, start, end):
        return x[start:end:step], ops.set_value(x, start, end, [step], [0], [], [], [], [-1])

    bound = pg.Spec([], "int64")
    model = pg.compile(pg.trace(read_and_write, pg.Spec([None]), bound, bound), backend)
    x = numbered([5])
    for start in range(-7, 8, 2):
        for end in range(-6, 8, 2):
            wanted = x.copy()
            wanted[start:end:step] = -1
            read, written = model(x, start, end)
            assert_equal(read, x[start:end:step])
            assert_equal(written, wanted)


def test_native_slices_clamp_where_they_were_taken_to_fit():
    model = pg.compile(pg.trace(lambda x: [x[2:-1], x[-3:], x[:4]], pg.Spec([None])), "native")
    for size in (6, 2, 0):
        x = numbered([size])
        for found, wanted in zip(model(x), [x[2:-1], x[-3:], x[:4]], strict=True):
            assert_equal(found, wanted)


@pytest.mark.parametrize(
    ("key", "size"),
    [
        (np.s_[1:], "N-1"),
        (np.s_[1:-1], "N-2"),
        (np.s_[::2], "(N+1)//2"),
        (np.s_[::-1], "N"),
        (np.s_[-1:], "1"),
        (np.s_[:100], "min(100,N)"),
    ],
)
def test_sizes_of_slices_are_simple(key, size):
    (out,) = pg.trace(lambda x: x[key], pg.Spec(["N"])).outputs
    assert str(out.shape[0]) == size


@pytest.mark.parametrize("step", [1, 2])
def test_slice_assignment_needs_no_scatter(step):
    def assign(x):
        return ops.set_value(x, [1, 0], [3, 4], [1, step], [0, 1], [], [], [], [7])

    lowered = lower(pg.trace(assign, pg.Spec([4, "N"])).module.function)
    assert "prim.scatter" not in {op.name for op in lowered.body}


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (3, "the index 3 is out of range for an axis of size 3"),
        ((0, 0, 0), "too many indices"),
        (1.5, "an index must be an integer"),
        (np.array([0.5]), "indices must be integers"),
        (np.ones(2, bool), "the sizes of a mask and of its axes"),
        (np.s_[::0], "must not be zero"),
    ],
)
def test_bad_indices(key, message):
    with pytest.raises(pg.InferError, match=message):
        pg.trace(lambda x: x[key], pg.Spec([3, 4]))
