"""Whole programs, saved in each format."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from write.programs import examples, network, normal, run, run_onnx

import piragua as pg
from piragua import Spec, ops
from piragua.testing.calls import assert_same

EXAMPLES = examples()
SUFFIXES = [".json", ".pdmodel", ".onnx"]


def run_file(path, program, inputs):
    return run_onnx(path, program, inputs) if path.suffix == ".onnx" else run(pg.load(path), inputs)


def node_kinds(path):
    return [node.op_type for node in onnx.load(path).graph.node]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_saved_program_computes_the_same(name, suffix, tmp_path):
    program, cases = EXAMPLES[name]
    pg.save(program, path := tmp_path / f"model{suffix}")
    for inputs in cases:
        assert_same(run_file(path, program, inputs), run(program, inputs), name)


@pytest.mark.parametrize("opset", range(13, 22))
def test_every_opset(opset, tmp_path):
    program, (inputs, _) = EXAMPLES["network"]
    pg.save(program, path := tmp_path / "model.onnx", opset=opset)
    assert onnx.load(path).opset_import[0].version == opset
    assert_same(run_onnx(path, program, inputs), run(program, inputs), f"opset {opset}")


def test_onnx_has_native_nodes_and_named_dims(tmp_path):
    pg.save(network(), path := tmp_path / "model.onnx")
    assert node_kinds(path) == [
        *("Conv", "Add", "BatchNormalization", "LeakyRelu", "Resize"),
        *("ReduceMean", "MatMul", "Softmax"),
    ]
    graph = onnx.load(path).graph
    dims = graph.input[0].type.tensor_type.shape.dim
    assert [dim.dim_param or dim.dim_value for dim in dims] == ["N", 3, "H", "W"]
    assert [x.name for x in (*graph.input, *graph.output)] == ["image", "scores", "large"]


@pytest.mark.parametrize("suffix", SUFFIXES[:2])
def test_names_and_order_are_kept(suffix, tmp_path):
    def function(z, unused, a):
        return {"second": (both := z + a), "feed": both, "z": z, "first": a}

    program = pg.trace(function, *(Spec([2], name=name) for name in ("z", "fetch", "a/é")))
    pg.save(program, path := tmp_path / f"model{suffix}")
    loaded = pg.load(path)
    assert [x.name for x in loaded.inputs] == ["z", "fetch", "a/é"]
    assert [x.name for x in loaded.outputs] == ["second", "feed", "z", "first"]
    inputs = list(normal(3, 2))
    assert_same(run(loaded, inputs), run(program, inputs), suffix)


def test_the_slope_of_leaky_relu_survives(tmp_path):
    program = pg.trace(lambda x: ops.leaky_relu(x, 0.2), Spec([1]))
    for version, kind in ((1, "0.a_f32"), (4, "0.a_f64")):
        pg.save(program, path := tmp_path / "model.json", pir_version=version)
        (block,) = json.loads(path.read_text())["program"]["regions"][0]["blocks"]
        assert block["ops"][1]["A"] == [{"N": "negative_slope", "AT": {"#": kind, "D": 0.2}}]
        pg.convert(path, exported := tmp_path / "model.onnx")
        assert run_onnx(exported, program, [np.float32([-1])])[0] == np.float32(-0.2)


def test_quantisers_become_qdq(tmp_path):
    scale, steps, zero = np.float32([2]), np.float32([1, 2, 4]), np.float32([0])
    weights = (normal(5, 3) * 40).astype(np.int8)

    def function(x):
        x = ops.quantize_linear(x, scale, zero, quant_axis=-1)[0]
        x = ops.dequantize_linear(x, scale, zero, quant_axis=-1)[0]
        return x, ops.dequantize_linear(weights, steps, zero, quant_axis=1)[0]

    program, inputs = pg.trace(function, Spec([None, 5])), [normal(4, 5) * 2]
    pg.save(program, path := tmp_path / "model.onnx")
    assert node_kinds(path) == ["QuantizeLinear", "DequantizeLinear", "DequantizeLinear"]
    assert_same(run_onnx(path, program, inputs), run(program, inputs), "QDQ")


def test_large_weights_go_to_an_external_file(tmp_path, monkeypatch):
    program, inputs = (
        pg.trace(lambda x: x @ normal(40, 40) @ normal(40, 30), Spec([2, 40])),
        [normal(2, 40)],
    )
    path = tmp_path / "model.onnx"
    with monkeypatch.context() as patch:
        patch.setattr("piragua.formats.write.onnx.model.MAX_EMBEDDED_BYTES", 5000)
        for _ in range(2):
            assert pg.save(program, path) == [path, data := tmp_path / "model.onnx.data"]
    assert (data.stat().st_size, path.stat().st_size < 1000) == (4 * 40 * 70, True)
    assert_same(run_onnx(path, program, inputs), run(program, inputs), "external")
    assert pg.save(program, path) == list(tmp_path.iterdir())


def test_a_broken_assumption_is_an_error_in_onnx_runtime(tmp_path):
    program = pg.trace(lambda x: ops.slice(x, [0], [2], [3], [1], []), Spec([None]))
    pg.save(program, path := tmp_path / "model.onnx")
    assert run_onnx(path, program, [np.float32([5, 6, 7])])[0].tolist() == [7]
    with pytest.raises(Exception, match="assumes that"):
        run_onnx(path, program, [np.float32([5])])


ends = st.none() | st.integers(-5, 5)


@settings(max_examples=20)
@given(st.builds(slice, ends, ends, st.sampled_from([-2, -1, 1, 3])), st.sampled_from(SUFFIXES))
def test_slices_agree_with_numpy(tmp_path_factory, key, suffix):
    program, x = pg.trace(lambda x: x[:, key] + 1, Spec([None, 4])), normal(3, 4)
    pg.save(program, path := tmp_path_factory.mktemp("slice") / f"model{suffix}")
    assert_same(run_file(path, program, [x]), [x[:, key] + 1], str(key))


USER_OPS = """
import numpy as np
import piragua as pg

pg.define_ops('''
- {op: saved_cube, args: (Tensor x), output: Tensor(out)}
- {op: saved_opaque, args: "(Tensor x, int times = 1)", output: Tensor(out)}
- {op: saved_negation, args: (Tensor x), output: Tensor(out)}
''')

@pg.rules("saved_cube")
class Cube:
    def decompose(x):
        return x * x * x

@pg.rules("saved_opaque")
class Opaque:
    def infer(x, *, times):
        return x.with_shape(x.shape)

    def reference(x, *, times):
        return x**3 * times

@pg.rules("saved_negation")
class Negation:
    def decompose(x):
        return x * -1

    def onnx(graph, x):
        return graph.Neg(x)
"""


def in_new_process(script, folder):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_users_ops_outlive_their_process(tmp_path):
    script = """
for suffix in ("json", "pdmodel", "onnx"):
    pg.save(pg.trace(pg.ops.saved_cube, pg.Spec([1])), f"cube.{suffix}")
pg.save(pg.trace(pg.ops.saved_negation, pg.Spec([1])), "negation.onnx")
opaque = pg.trace(lambda x: pg.ops.saved_opaque(x, times=5), pg.Spec([1]))
for name in ("opaque.json", "opaque.pdmodel"):
    pg.save(opaque, name)
    print(*pg.compile(pg.load(name), "reference")(np.float32([2])))
try:
    pg.save(opaque, "opaque.onnx")
except pg.PiraguaError as error:
    print(error)
"""
    printed = in_new_process(USER_OPS + script, tmp_path)
    assert printed.startswith(
        "[40.]\n[40.]\nONNX (opset 17) cannot express these ops:\n  saved_opaque"
    )
    assert node_kinds(tmp_path / "negation.onnx") == ["Neg"]
    for suffix in ("json", "pdmodel"):
        cube = pg.load(tmp_path / f"cube.{suffix}")

        def derivatives(x, cube=cube):
            found = cube(x)
            for _ in range(3):
                found += pg.grad(found[-1:], [x])
            return found

        values = run(pg.trace(derivatives, Spec([1])), [np.float32([2])])
        assert np.concatenate(values).tolist() == [8, 12, 12, 6]
        with pytest.raises(pg.PiraguaError, match="saved_opaque"):
            pg.load(tmp_path / f"opaque.{suffix}")
    assert run_onnx(tmp_path / "cube.onnx", cube, [np.float32([2])])[0] == 8


def test_all_that_a_format_lacks_is_listed(tmp_path):
    program = pg.trace(lambda x: [x & (x + 1), x ^ (x + 1)], Spec([3], "int32"))
    with pytest.raises(pg.PiraguaError, match=r"(?s)bitwise_and: .*later opset.*bitwise_xor: "):
        pg.save(program, path := tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())
    pg.save(program, path, opset=18)
    assert run_onnx(path, program, [np.int32([0, 5, 7])])[1].tolist() == [1, 3, 15]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("model.txt", {}, "must end in .json, .pdmodel or .onnx"),
        ("model.onnx", {"opset": 9}, "opset must be from 13"),
        ("model.json", {"pir_version": 5}, "version must be from 1 to 4"),
        ("file/model.json", {}, "cannot be written"),
    ],
)
def test_bad_targets(name, options, message, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(pg.PiraguaError, match=message):
        pg.save(network(), tmp_path / name, **options)
