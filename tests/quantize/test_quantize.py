import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import piragua as pg
from piragua import ops
from piragua.backends.native.target import host_target
from piragua.cli.app import run

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape, "float32")


def error(found, wanted):
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


STEM, WIDE, DEPTHWISE = normal(16, 3, 3, 3), normal(32, 16, 3, 3) / 12, normal(32, 1, 3, 3)
POINTWISE, HEAD = normal(16, 32, 1, 1) / 6, normal(10, 16)


def network(x):
    x = ops.relu(ops.conv2d(ops.relu(ops.conv2d(x, STEM)), WIDE, [2, 2], [1, 1]))
    x = ops.conv2d(ops.relu(ops.conv2d(x, DEPTHWISE, groups=32)), POINTWISE)
    return ops.matmul(x.transpose((0, 2, 3, 1)), HEAD, transpose_y=True)


NETWORK = pg.trace(network, pg.Spec([None, 3, None, None], name="x"))
SAMPLES = [{"x": normal(2, 3, 16, width)} for width in (12, 16, 20)]
UNSEEN = normal(1, 3, 9, 11)


@pytest.fixture(scope="module")
def result():
    return pg.quantize(NETWORK, iter(SAMPLES))


def test_dense_layers_become_int8_and_the_report_is_true(result):
    assert sorted(w.size for w in result.parameters.values() if w.dtype == np.int8) == sorted(
        w.size for w in (WIDE, POINTWISE, HEAD)
    )
    exact, model = pg.compile(NETWORK, "reference"), pg.compile(result)
    found, wanted = (np.concatenate([f(x)[0].ravel() for x in SAMPLES]) for f in (model, exact))
    assert list(result.report.errors.values()) == [pytest.approx(error(found, wanted), rel=1e-2)]
    assert 0 < error(model(UNSEEN)[0], exact(UNSEEN)[0]) < 0.03
    dots = [op.attrs.get("dot") for op in model.executable.optimized().body]
    assert dots.count("integer") == (3 if host_target().integer_dot else 0)


@pytest.mark.parametrize("suffix", [".json", ".pdmodel", ".onnx"])
def test_the_result_saves(result, tmp_path, suffix):
    pg.save(result, path := tmp_path / f"model{suffix}")
    if suffix == ".onnx":
        kinds = [node.op_type for node in onnx.load(path).graph.node]
        assert (kinds.count("QuantizeLinear"), kinds.count("DequantizeLinear")) == (3, 6)
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.x64quantprecision", "1")
        (found,) = onnxruntime.InferenceSession(path, options).run(None, {"x": UNSEEN})
    else:
        (found,) = pg.compile(pg.load(path), "reference")(UNSEEN)
    assert error(found, pg.compile(result, "reference")(UNSEEN)[0]) < 2e-3


def test_channels_of_unlike_range_and_centre_keep_their_precision():
    ranges = np.geomspace(1, 50, 32, dtype="float32")
    weights, x = normal(32, 8) / ranges[:, None], (normal(500, 32) + 20) * ranges
    bias = -20 * ranges @ weights
    program = pg.trace(lambda x: x @ weights + bias, pg.Spec([None, 32]))
    (found,) = pg.compile(pg.quantize(program, [x], tolerance=1), "reference")(x)
    assert 0.001 < error(found, x @ weights + bias) < 0.015


def test_the_layer_that_hurts_stays_in_float():
    """Its input is a small signal on a large one that all channels share and the layer cancels."""
    harmful, harmless = normal(16, 16), normal(16, 16)
    harmful -= harmful.mean(0)
    program = pg.trace(lambda x: ops.relu(x @ harmful) @ harmless, pg.Spec([None, 16]))
    result = pg.quantize(program, [normal(200, 16) + 100 * normal(200, 1)])
    assert len(result.report.float_layers) == 1
    assert max(result.report.errors.values()) <= 0.02
    (levels,) = (w for w in result.parameters.values() if w.dtype == np.int8)
    assert np.mean(np.sign(levels) == np.sign(harmless)) > 0.9


def test_bad_input_is_refused():
    with pytest.raises(pg.PiraguaError, match="at least one sample"):
        pg.quantize(NETWORK, [])
    with pytest.raises(pg.PiraguaError, match="input 'x' must have shape"):
        pg.quantize(NETWORK, [normal(3, 9, 9)])
    with pytest.raises(pg.PiraguaError, match="not finite"):
        pg.quantize(NETWORK, [UNSEEN * np.nan])
    with pytest.raises(pg.PiraguaError, match="gains from int8"):
        pg.quantize(pg.trace(ops.relu, pg.Spec([2])), [normal(2)])


def test_the_command(tmp_path, capsys):
    digits, target = Path(__file__).parents[2] / "examples/digits", tmp_path / "int8.json"
    with pytest.raises(SystemExit, match="0"):
        run(["quantize", str(digits), str(target), str(digits / "seven.npy"), "--json"])
    assert json.loads(capsys.readouterr().out)["int8_layers"]
    assert pg.compile(pg.load(target), "reference")(np.load(digits / "seven.npy"))[0].argmax() == 7
