"""What the sweep of samples cannot show: symbolic sizes, refusals, orders and old op forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import piragua as pg
from piragua import ops
from piragua.schema import registry
from piragua.testing.calls import decomposed
from piragua.tracing import LegacyOp

BACKENDS = pytest.mark.parametrize("backend", ["reference", "native"])


def test_shape_arithmetic_stays_symbolic():
    def model(x):
        sizes = ops.shape(x)
        n, c, h, w = (ops.slice(sizes, [0], [a], [a + 1], [1], [0]) for a in range(4))
        doubled = ops.concat([sizes[:2], sizes[2:] * 2]).astype("int64")
        return [
            ops.reshape(x, ops.stack([n, c, h * w])),
            ops.reshape(x, [0, 2, -1]),
            ops.full_with_tensor(1.0, doubled),
            ops.expand(x[:1], ops.set_value(sizes, [0], [1], [1], [0], [0], [], [], [5])),
            ops.tile(ops.arange(0, h, 2, "int64"), [w, 1]),
            ops.pad3d(x[:, :, None], [0, w % 2, 1, 1, 0, 0], "replicate"),
            ops.split(x, [1, -1], 2)[1],
        ]

    assert [str(out.type) for out in pg.trace(model, pg.Spec(["N", 6, "H", "W"])).outputs] == [
        "f32[N,6,H*W]",
        "f32[N,2,3*H*W]",
        "f32[N,6,2*H,2*W]",
        "f32[5,6,H,W]",
        "i64[W,(H+1)//2]",
        "f32[N,6,1,H+2,2*W-2*(W//2)]",
        "f32[N,6,H-1,W]",
    ]


def test_a_float_range_over_a_size_is_symbolic_once_lowered():
    def grid(x):
        return ops.arange(0.0, ops.shape(x)[0].astype("float32"), 1.0, "float32")

    (out,) = decomposed(pg.trace(grid, pg.Spec(["W"]))).outputs
    assert str(out.type) == "f32[W]"


@BACKENDS
def test_shapes_from_data_may_hold_codes(backend):
    def model(x, shape, target):
        return ops.reshape(x, shape), ops.expand(x, target)

    sizes = pg.Spec([2], "int64")
    run = pg.compile(pg.trace(model, pg.Spec([1, None]), sizes, sizes), backend)
    x = np.ones((1, 6), np.float32)
    assert [y.shape for y in run(x, [-1, 2], [4, -1])] == [(3, 2), (4, 6)]
    assert [y.shape for y in run(x, [0, 6], [-1, 6])] == [(1, 6), (1, 6)]
    with pytest.raises(pg.PiraguaError, match="reshape"):
        run(x, [4, -1], [1, 6])


@BACKENDS
def test_squeeze_goes_by_the_sizes_of_each_call(backend):
    model = pg.compile(pg.trace(lambda x: ops.squeeze(x) * 2, pg.Spec([None, 1, 3])), backend)
    assert [model(np.ones((n, 1, 3), np.float32))[0].shape for n in (2, 1)] == [(2, 3), (3,)]


READERS = {
    "embedding": lambda x, at: ops.embedding(at, x),
    "gather": ops.gather,
    "gather_nd": lambda x, at: ops.gather_nd(x, at[:, None]),
    "index_sample": lambda x, at: ops.index_sample(x[:1], at[None]),
    "take_along_axis": lambda x, at: ops.take_along_axis(x, at[None], 1),
    "one_hot": lambda x, at: ops.one_hot(at, 3),
    "scatter": lambda x, at: ops.scatter(x, at, x),
    "index_put": lambda x, at: ops.index_put(x, [at], 1.0),
    "put_along_axis": lambda x, at: ops.put_along_axis(x, at[None], x, 1, "add"),
}


@BACKENDS
@pytest.mark.parametrize("name", READERS)
def test_an_index_out_of_range_names_the_op(name, backend):
    model = pg.compile(pg.trace(READERS[name], pg.Spec([3, 3]), pg.Spec([2], "int64")), backend)
    x = np.ones((3, 3), np.float32)
    for index in (3, -4, 2**40):
        with pytest.raises(pg.PiraguaError, match=rf"{name}.*out of range"):
            model(x, [0, index])
    model(x, [0, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ops.reshape(x, [5, -1]), "reshape: the element counts"),
        (lambda x: ops.reshape(x, [-1, -1]), "reshape: cannot tell what -1"),
        (lambda x: ops.reshape(x, [2, 3, 0]), "reshape: a 0 in"),
        (lambda x: ops.flatten(x, 1, 0), "flatten: start_axis 1 comes after"),
        (lambda x: ops.expand(x, [-1, 2, 3]), "expand: a -1 in"),
        (lambda x: ops.split_with_num(x, 2, 1), "split_with_num: the sum of the sections"),
        (lambda x: ops.stack([x, x.T]), "stack: the shapes"),
        (lambda x: ops.topk(x, 4), r"topk: k must be in \[0, 3\]"),
        (lambda x: ops.pad3d(x[None, None, None], [3, 0, 0, 0, 0, 0], "reflect"), "pad3d: refl"),
        (lambda x: ops.pad3d(x[None, None, None], [0] * 6, "mirror"), "pad3d: mode must be"),
        (lambda x: ops.dropout(x, p=2), "dropout: p must be"),
        (lambda x: ops.arange(0, 3, 0, "int64"), "arange: the step must not be zero"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pg.InferError, match=message):
        call(np.ones((2, 3), np.float32))


@pytest.fixture(scope="module")
def native_topk():
    def both_ends(x, k):
        return [ops.topk(x, k, largest=largest)[1] for largest in (False, True)]

    return pg.compile(pg.trace(both_ends, pg.Spec([None]), pg.Spec([], "int64")), "native")


@settings(max_examples=200)
@given(st.data(), arrays.arrays(np.float32, st.integers(0, 40), elements=st.floats(width=32)))
def test_native_topk_is_stable_and_has_nan_as_largest(native_topk, data, x):
    k = data.draw(st.integers(0, len(x)))
    ranks = [(1, 0) if np.isnan(value) else (0, value) for value in x]
    for found, reverse in zip(native_topk(x, k), (False, True), strict=True):
        assert found.tolist() == sorted(range(len(x)), key=ranks.__getitem__, reverse=reverse)[:k]


ROW = np.float32([[[[1, 2, 3]]]])


@pytest.mark.parametrize(
    ("type", "inputs", "attrs", "wanted"),
    [
        (
            "pad2d",
            {"X": ROW},
            {"paddings": (1, 0, 0, 1), "mode": "edge", "pad_value": 0, "data_format": "NCHW"},
            [[[[1, 2, 3, 3]] * 2]],
        ),
        (
            "pad2d",
            {"X": ROW, "Paddings": np.int32([0, 0, 1, 0])},
            {"mode": "constant", "pad_value": 9, "data_format": "NHWC"},
            [[[[9, 9, 9], [1, 2, 3]]]],
        ),
        ("pad_constant_like", {"X": np.ones(4), "Y": np.ones(2)}, {"pad_value": 5}, [1, 1, 5, 5]),
        ("expand_as", {"X": ROW[0, 0, 0], "target_tensor": np.ones(6)}, {}, [1, 2, 3] * 2),
        ("flatten", {"X": ROW}, {"axis": 4}, [[1], [2], [3]]),
        ("squeeze", {"X": ROW}, {"axes": (0, 1, 3)}, [[1, 2, 3]]),
        ("one_hot", {"X": np.int64([[1], [0]])}, {"depth": 2}, [[0, 1], [1, 0]]),
        ("one_hot_v2", {"X": np.int64([5])}, {"depth": 2, "allow_out_of_range": True}, [[0, 0]]),
        ("diag", {"Diagonal": np.int64([4, 5])}, {}, [[4, 0], [0, 5]]),
        ("fill_constant", {}, {"shape": (1,), "dtype": 3, "str_value": "16777217"}, [16777217]),
        (
            "gaussian_random_batch_size_like",
            {"Input": ROW.ravel()},
            {"shape": (-1, 1), "mean": 4.0, "std": 0.0},
            [[4]] * 3,
        ),
    ],
)
def test_legacy_ops_that_paddle_no_longer_runs(type, inputs, attrs, wanted):
    def translated(*tensors):
        slots = {slot: [x] for slot, x in zip(inputs, tensors, strict=True)}
        return registry.translation(type)(LegacyOp(type, slots, attrs))["Out"]

    program = pg.trace(translated, *(pg.Spec(x.shape, x.dtype) for x in inputs.values()))
    assert pg.compile(program, "reference")(*inputs.values())[0].tolist() == wanted
