"""Programs and the models compiled from them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import piragua as pg
from piragua.ir import Module
from piragua.ir.parser import parse
from piragua.schema import registry

WEIGHT = np.arange(6, dtype="float32").reshape(3, 2)
X = np.arange(12, dtype="float32").reshape(4, 3)
COUNTS = np.arange(4, dtype="int32")


@pytest.fixture
def program():
    text = """
        func @main(%x: f32[N,3], %counts: i32[N]) {
          %w = builtin.parameter() {name="w", shape=[3,2], dtype=f32} : f32[3,2]
          %y = matmul(%x, %w) : f32[N,2]
          return %y, %counts
        }
    """
    return pg.Program(Module(parse(text, registry.find), {"w": WEIGHT}, ["y", "same"]))


@pytest.fixture(params=["reference", "native"])
def model(request, program):
    return pg.compile(program, request.param, threads=1)


def run(program, *inputs):
    return pg.compile(program, "reference")(*inputs)


def test_outputs_take_their_names_from_a_dict():
    program = pg.trace(lambda x: {"half": x[::2], "same": x}, pg.Spec(["T"], name="signal"))
    assert repr(program.inputs) == "[%signal: f32[T]]"
    assert repr(program.outputs) == "[%half: f32[(T+1)//2], %same: f32[T]]"


def test_with_parameters_leaves_the_original(program):
    doubled = program.with_parameters({"w": 2 * WEIGHT.astype("float64")})
    assert_array_equal(run(doubled, X, COUNTS)[0], 2 * X @ WEIGHT, strict=True)
    assert_array_equal(run(program, X, COUNTS)[0], X @ WEIGHT, strict=True)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"v": WEIGHT}, "no parameter 'v'"), ({"w": WEIGHT.T}, r"shape \(3, 2\), got \(2, 3\)")],
)
def test_wrong_parameters(program, parameters, message):
    with pytest.raises(pg.PiraguaError, match=message):
        program.with_parameters(parameters)


def test_a_program_inlines_with_frozen_or_traced_parameters(program):
    def difference(x, w):
        return program(x, COUNTS, parameters={"w": w})[0] - program({"x": x, "counts": COUNTS})[0]

    outer = pg.trace(difference, pg.Spec([4, 3]), pg.Spec([3, 2]))
    assert outer.outputs[0].shape == (4, 2)
    assert_array_equal(run(outer, X, 3 * WEIGHT)[0], 2 * X @ WEIGHT)


@pytest.mark.parametrize("spec", [pg.Spec([4, 2]), pg.Spec([4]), pg.Spec([4, 3], "int64")])
def test_inlining_checks_the_arguments(program, spec):
    with pytest.raises(pg.InferError, match="input x"):
        pg.trace(lambda x: program(x, COUNTS), spec)


def test_inputs_are_converted_and_results_are_new_arrays(model):
    strided = np.asfortranarray(X.astype("float64"))
    y, same = model({"counts": COUNTS, "x": strided})
    assert_array_equal(y, X @ WEIGHT, strict=True)
    assert not np.shares_memory(same, COUNTS)
    assert_array_equal(model(X[::-2], [7, 8])[1], np.int32([7, 8]), strict=True)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ((X,), "expected 2 inputs"),
        (({"x": X, "count": COUNTS},), r"inputs \['x', 'counts'\], got \['x', 'count'\]"),
        ((X[0], COUNTS), r"'x' must have shape \[N, 3\], got \[3\]"),
        ((X.T, COUNTS), r"'x' must have shape \[N, 3\], got \[3, 4\]"),
        ((X, COUNTS[:3]), "counts"),
        ((X, COUNTS / 2), "'counts' must be of type int32, got float64"),
        ((X.astype(str), COUNTS), "'x' must be of type float32"),
        ((X, [2**40] * 4), "'counts' has values that do not fit in int32"),
        (([[1, 2, 3], [4]], COUNTS), "'x' is not an array"),
    ],
)
def test_bad_inputs(model, inputs, message):
    with pytest.raises(pg.PiraguaError, match=message):
        model(*inputs)


@pytest.mark.parametrize("option", [{"backend": "cuda"}, {"threads": 0}, {"precision": "int4"}])
def test_bad_options(program, option):
    with pytest.raises(pg.PiraguaError, match=f"{next(iter(option))} must be"):
        pg.compile(program, **option)


def test_compiling_a_path_points_to_load():
    with pytest.raises(pg.PiraguaError, match=r"pg\.load"):
        pg.compile("model/inference.json")


def test_a_model_pickles(model):
    copy = pickle.loads(pickle.dumps(model))
    assert type(copy.executable) is type(model.executable)
    assert str(copy.program) == str(model.program)
    assert_array_equal(copy(X, COUNTS)[0], X @ WEIGHT)


def test_a_long_program_with_regions_pickles():
    def function(x):
        for _ in range(1500):
            x = x + x[()]
        return pg.cond(x.sum() > 0, lambda: [x[x > 0]], lambda: [x])

    program = pg.trace(function, pg.Spec([None]))
    copy = pickle.loads(pickle.dumps(program))
    assert str(copy) == str(program)
    assert [op.origin for op in copy.ops] == [op.origin for op in program.ops]
    assert copy.ops[0].definition is program.ops[0].definition
    assert not copy.ops[0].result.stop_gradient


def test_a_lod_tensor_pickles_with_its_offsets():
    assert pickle.loads(pickle.dumps(pg.LoDTensor(X, [[0, 1, 4]]))).lod == [[0, 1, 4]]


@pytest.mark.parametrize("lod", [[[1, 4]], [[0, 3]], [[0, 3, 2, 4]], [[]], [[0, 3], [0, 1, 4]]])
def test_bad_offsets(lod):
    with pytest.raises(pg.PiraguaError, match="LoD offsets must rise from 0"):
        pg.LoDTensor(X, lod)
