"""What the two readers make of a program."""

import numpy as np
import pytest
from formats.model_files import (
    FILTER,
    WINDOW,
    Legacy,
    Pir,
    X,
    legacy_choice,
    legacy_linear,
    legacy_powers,
    pir_choice,
    pir_linear,
    pir_powers,
    pir_type,
    pir_vector,
)

import piragua as pg
from piragua.ir.verify import verify


@pytest.fixture
def load(tmp_path):
    def load(model):
        program = pg.load(model.save(tmp_path))
        verify(program.module.function)
        return program

    return load


def run(program, *inputs, backend="reference"):
    return pg.compile(program, backend=backend)(*inputs)


def names(program):
    return [op.name for op in program.ops]


def test_both_formats_give_the_same_program(load):
    legacy, pir = load(legacy_linear()), load(pir_linear())
    assert names(legacy) == names(pir) == ["builtin.parameter"] * 2 + ["matmul", "add", "relu"]
    assert [str(size) for size in pir.outputs[0].shape] == ["d0_0", "4"]
    assert legacy.ops[2].origin.source == "legacy op matmul_v2 (block 0, op 1)"
    assert pir.ops[2].origin.source == "PIR op matmul (op 2)"


def test_inputs_and_outputs_follow_their_columns(load):
    model = Legacy()
    model.feed("second", [-1, 1], col=1, lod_level=1)
    model.feed("first", [2], col=0)
    model.op("fetch", "fetch", X="first", col=1)
    model.op("fetch", "fetch", X="second", col=0)
    program = load(model)
    assert [(x.name, len(x.type.lod)) for x in program.inputs] == [("first", 0), ("second", 1)]
    assert [y.name for y in program.outputs] == ["second", "first"]


def test_attribute_kinds_of_every_version_give_the_same_program(load):
    texts = set()
    for version, real, whole in [
        (1, "f32", "i32"),
        (2, "f32", "i64"),
        (3, "f64", "i32"),
        (4, "f64", "i64"),
    ]:
        model = Pir(version)
        slope, axis = {"#": f"0.a_{real}", "D": 0.25}, {"#": f"0.a_{whole}", "D": 1}
        y = model.op("leaky_relu", model.data("x", [-1, 3]), negative_slope=slope)
        texts.add(str(load(model.fetch(model.op("softmax", y, axis=axis)))))
    (text,) = texts
    assert "negative_slope=0.25" in text
    with pytest.raises(pg.PiraguaError, match="the PIR version is 5; 1 to 4 can be read"):
        load(pir_linear(5))


@pytest.mark.parametrize("word", ["INF", "-INF", "NaN", "NAN"])
def test_numbers_that_json_lacks(load, word):
    model = Pir()
    model.fetch(model.op("full", shape=[1], dtype="float32", value={"#": "0.a_f64", "VD": word}))
    np.testing.assert_equal(run(load(model)), [[float(word)]])


def test_vectors_become_tuples_constants_attributes_and_dead_ops_go(load):
    model = Pir()
    x = model.data("x", [-1, 3])
    model.op("tanh", model.weight("unused", X))
    columns = model.op("split_with_num", x, model.constant(1), num=3, types=[pir_vector(3)])
    a, _, c = model.op("0.split", columns, types=[None] * 3)
    b = model.op("0.slice", columns, index=1)
    program = load(
        model.fetch(model.op("concat", model.op("0.combine", c, b, a), model.constant(1)))
    )
    assert names(program) == ["split_with_num", "concat"] and not program.parameters
    assert program.ops[1].attrs == {"axis": 1}
    np.testing.assert_equal(run(program, X), [X[:, ::-1]])


def test_later_readers_see_what_in_place_ops_wrote(load):
    model = Pir()
    x = model.data("x", [-1, 3])
    h = model.op("tanh", x)
    before = model.op("assign", h)
    model.op("sqrt_", model.op("relu_", h))
    target = model.constant(0, "float32")
    model.op("assign_out_", x, target)
    filled = model.constant(0)
    model.op("assign_value_", filled, shape=[2], dtype="int64", values=[3.0, 4.0])
    expected = [np.tanh(X), np.sqrt(np.maximum(np.tanh(X), 0)), X, [3, 4]]
    for found, wanted in zip(
        run(load(model.fetch(before, h, target, filled)), X), expected, strict=True
    ):
        np.testing.assert_allclose(found, wanted, rtol=1e-6)


@pytest.mark.parametrize(("version", "shape"), [(2004002, (1,)), (2006002, ())])
def test_old_files_keep_their_scalars_of_shape_one(load, version, shape):
    model = Legacy(version)
    model.op("reduce_sum", model.var("y", [1]), X=model.feed("x", [-1, 3]), reduce_all=True)
    assert load(model.fetch("y")).outputs[0].shape == shape


def test_an_attribute_may_name_a_variable(load):
    model = Legacy()
    model.constant("axis", 1)
    model.op("reduce_sum", "y", X=model.feed("x", [-1, 3]))
    model.block.ops[-1].attrs.add(name="dim", type=14, vars_name=["axis"])
    np.testing.assert_allclose(run(load(model.fetch("y")), X)[0], X.sum(1), rtol=1e-6)


def test_all_problems_are_reported_at_once(load):
    model = Legacy()
    x, shape = model.feed("x", [-1, 3, 8, 8]), [-1, 3, 8, 8]
    model.op("frobnicate", model.var("a", shape), X=x)
    model.op("pool2d", model.var("b", shape), X="a", pooling_type="median", ksize=[3, 3], **WINDOW)
    model.op("softmax", model.var("c", shape), X="b", axis="last")
    model.op("relu", model.var("d", shape), X="c", op_role=0x102)
    model.op("conv2d", {"Output": "e"}, Input="d", Filter=model.weight("f", FILTER), strides=[0, 0])
    with pytest.raises(pg.PiraguaError) as caught:
        load(model.fetch(model.op("twiddle", "y", X="e")))
    message = str(caught.value)
    assert "model.pdmodel: unsupported ops: frobnicate, twiddle" in message
    for part in ("'median'", "axis must be of type INT", "op_role", "conv2d (block 0, op 5)"):
        assert part in message


def test_an_unknown_in_place_op_is_not_taken_for_dead(load):
    model = Pir()
    x = model.data("x", [3])
    model.op("frobnicate_", x)
    model.op("twiddle", x)
    with pytest.raises(pg.PiraguaError, match=r"unsupported ops: frobnicate_$"):
        load(model.fetch(x))


def test_a_file_cannot_name_piraguas_own_ops(load):
    model = Pir()
    model.fetch(model.op("1.prim.iota", size=3))
    with pytest.raises(pg.PiraguaError, match=r"unsupported ops: prim\.iota"):
        load(model)


def test_random_ops_without_a_seed_differ(load):
    model = Legacy()
    model.fetch(*(model.op("uniform_random", name, shape=[8], dtype=5, seed=0) for name in "ab"))
    a, b = run(load(model))
    assert not np.any(a == b)


def test_assertions_are_checked(load):
    model = Pir()
    c = model.data("c", [1], "bool")
    model.op("assert", c, model.op("0.combine"), types=(), summarize=20)
    program = load(model.fetch(c))
    assert run(program, [True]) == [[True]]
    with pytest.raises(pg.PiraguaError, match="an assertion of the model fails"):
        run(program, [False])


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_a_convolution_and_a_resize(load, backend):
    model = Pir()
    h = model.op("conv2d", model.data("x", [-1, 3, -1, -1]), model.weight("f", FILTER), **WINDOW)
    model.fetch(model.op("nearest_interp", h, 0, 0, 0, scale=[2.0, 2.0], align_corners=False))
    (y,) = run(load(model), np.ones((1, 3, 8, 8), "float32"), backend=backend)
    assert y.shape == (1, 4, 16, 16)
    np.testing.assert_allclose(y[0, :, 5, 5], FILTER.sum((1, 2, 3)), atol=1e-5)


@pytest.mark.parametrize("make", [legacy_choice, pir_choice])
def test_a_choice_is_one_if(load, make):
    program = load(make())
    assert names(program).count("if") == 1 and program.outputs[0].shape == program.inputs[0].shape
    np.testing.assert_equal(run(program, X, [True]), [np.maximum(X, 0)])
    np.testing.assert_allclose(run(program, X, [False])[0], np.tanh(X), rtol=1e-6)


def test_a_lone_conditional_block_may_change_a_variable(load):
    model = Legacy()
    x, c = model.feed("x", [-1, 3]), model.feed("c", [1], "bool", col=1)
    model.when(c, lambda: model.op("relu", x, X=x))
    program = load(model.fetch(x))
    np.testing.assert_equal(run(program, X, [True]) + run(program, X, [False]), [X.clip(0), X])


@pytest.mark.parametrize("backend", ["reference", "native"])
@pytest.mark.parametrize("make", [legacy_powers, pir_powers])
def test_an_array_grows_in_a_loop(load, make, backend):
    program = load(make())
    assert program.outputs[0].shape[1:] == program.inputs[0].shape
    model = pg.compile(program, backend=backend)
    for n in (0, 3):
        np.testing.assert_allclose(model(X, [n])[0], [X ** (k + 1) for k in range(n + 1)], 1e-6)


def test_a_loop_carries_only_what_is_used_and_replaces_stand_ins(load):
    model = Pir()
    x, n = model.data("x", [-1, 3]), model.data("n", [1], "int64")

    def body(i, last, unused):
        i = model.op("increment", i, value=1.0)
        y = model.op("multiply", x, model.op("cast", i, dtype="float32"))
        return model.op("less_than", i, n), i, y, model.op("frobnicate", unused)

    _, last, _ = model.loop(model.constant(1, "bool"), body, *map(model.constant, (0, 0, 0)))
    program = load(model.fetch(last))
    (loop,) = (op for op in program.ops if op.name == "while")
    assert len(loop.outputs) == 2 and program.outputs[0].shape == program.inputs[0].shape
    np.testing.assert_equal(run(program, X, [4]), [X * 4])


def test_loop_values_are_assigned_all_at_once(load):
    model = Pir()
    a, b = model.data("a", [1], "int64"), model.data("b", [1], "int64")
    stop = model.constant(0, "bool")
    model.fetch(*model.loop(model.constant(1, "bool"), lambda a, b: (stop, b, a), a, b))
    np.testing.assert_equal(run(load(model), [1], [2]), [[2], [1]])


def test_elements_of_an_array_may_differ_in_size(load):
    model = Pir()
    array, index = model.op("create_array"), model.data("index", [1], "int64")
    for position in range(2):
        model.op(
            "array_write_", array, model.data(f"x{position}", [-1, 3]), model.constant(position)
        )
    joined = model.op("array_to_tensor", array, axis=0, types=[None, pir_type([-1], "int32")])
    program = load(model.fetch(*joined, model.op("array_read", array, index)))
    np.testing.assert_equal(run(program, [0], X[:2], X[2:]), [X, [2, 3], X[:2]])
    with pytest.raises(pg.PiraguaError, match="has no element"):
        run(program, [2], X[:2], X[2:])


def test_a_program_without_fetch_ops_gives_its_forward_results(load):
    model = Legacy()
    model.op("relu", "y", X=model.var("x", [-1, 3], need_check_feed=True))
    model.op("fill_any_like", "y@GRAD", X="y", value=1.0, op_role=0x101)
    model.op("sgd", {"ParamOut": "x"}, Param="x", Grad="y@GRAD", op_role=2)
    np.testing.assert_equal(run(load(model), {"x": X}), [X.clip(0)])
