import dataclasses
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piragua as pg
from piragua import ops
from piragua.backends.native import function
from piragua.backends.native.target import Dot, host_target
from piragua.backends.onednn import executable
from piragua.backends.onednn.algorithms import ACTIVATIONS, BINARY
from piragua.schema import registry
from piragua.testing.sweep import check_op

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.standard_normal(shape, "float32")


def library_ops(model):
    names = (op.name for op in model.executable.optimized().body.walk())
    return [name.removeprefix("onednn_op.") for name in names if name.startswith("onednn_op.")]


def assert_agrees(model, *inputs, atol=2e-5):
    wanted = pg.compile(model.program, "reference")(*inputs)
    for found, expected in zip(model(*inputs), wanted, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=atol, strict=True)


def compiled(function, *arrays):
    specs = [pg.Spec(x.shape, x.dtype) for x in arrays]
    return pg.compile(pg.trace(function, *specs), "onednn")


STEM, DEPTHWISE, POINTWISE = normal(16, 3, 3, 3) / 5, normal(16, 1, 3, 3), normal(16, 16, 1, 1) / 4
BIAS, HEAD = normal(16, 1, 1), normal(16, 5) / 4


def network(x):
    x = ops.hardswish(ops.conv2d(x, STEM, [2, 2], [1, 1]) + BIAS) * 0.5 + 0.25
    y = ops.relu6(ops.conv2d(x, DEPTHWISE, paddings=[1, 1], groups=16))
    x = ops.relu(x + ops.conv2d(y, POINTWISE))
    x = ops.pool2d(x, [3, 3], [2, 2], [1, 1], False, True, "NCHW", "max", False, False, "EXPLICIT")
    return ops.softmax(x.transpose((0, 2, 3, 1)) @ HEAD, -1)


NETWORK = pg.trace(network, pg.Spec([None, 3, None, None]))


def test_a_network_is_a_few_primitives_with_post_ops():
    model = pg.compile(NETWORK, "onednn")
    layers = ["fused_conv", "fused_conv", "fused_matmul", "pool2d", "fused_matmul", "softmax"]
    assert library_ops(model) == layers
    assert model.executable.host_ops == []
    for shape in [(1, 3, 20, 17), (3, 3, 9, 32), (0, 3, 8, 8), (1, 3, 1, 1), (1, 3, 20, 17)]:
        assert_agrees(model, normal(*shape))
    profile = model.executable.profile([normal(1, 3, 8, 8)])
    stem = next(kernel for kernel in profile if kernel.name == "onednn_op.fused_conv")
    assert stem.flops == 2 * 4 * 4 * STEM.size
    assert_agrees(pickle.loads(pickle.dumps(model)), normal(1, 3, 5, 5))


@pytest.mark.slow
@pytest.mark.parametrize("name", registry.onednn_names())
def test_ops_with_an_entry_agree_with_their_reference(name):
    if pg.op_info(name).forward:
        assert pg.op_info(f"onednn_op.{name}").tensors == pg.op_info(name).tensors
    else:
        check_op(name, backends=("onednn",))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_run_in_the_library(name):
    x = abs(normal(3, 37)) if name == "sqrt" else 4 * normal(3, 37)
    model = compiled(getattr(ops, name), x)
    assert library_ops(model) == [name]
    assert_agrees(model, x)


def test_layer_norm_runs_in_the_library():
    arrays = normal(2, 3, 20), normal(60), normal(60)
    model = compiled(ops.layer_norm, *arrays)
    assert library_ops(model) == ["layer_norm"]
    assert_agrees(model, *arrays)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sampled_from(BINARY), st.data())
def test_arithmetic_broadcasts_either_side(name, data):
    shape = data.draw(st.lists(st.sampled_from([2, 3, 17]), max_size=4))

    def operand():
        sizes = [data.draw(st.sampled_from([n, 1])) for n in shape]
        return np.asarray(abs(normal(*sizes[data.draw(st.integers(0, len(sizes))) :])) + 1)

    arrays = operand(), operand()
    model = compiled(getattr(ops, name), *arrays)
    assert library_ops(model) == [name]
    assert_agrees(model, *arrays)


def test_weights_that_are_inputs_are_read_on_every_call():
    model = compiled(lambda x, w: ops.conv2d(x, w, groups=2), normal(1, 6, 6, 6), STEM)
    for _ in range(2):
        assert_agrees(model, normal(1, 6, 6, 6), normal(*STEM.shape))


def test_an_empty_sum_is_zero():
    model = pg.compile(pg.trace(ops.matmul, pg.Spec([2, None]), pg.Spec([None, 3])), "onednn")
    for depth in (4, 0):
        assert_agrees(model, normal(2, depth), normal(depth, 3))


def test_primitives_are_bounded_and_callers_do_not_mix(monkeypatch):
    monkeypatch.setattr(executable, "MAX_PREPARED", 8)
    model = pg.compile(NETWORK, "onednn")
    images = [normal(1, 3, 12, width) for width in range(8, 20)]
    serial = [model(image)[0] for image in images]
    with ThreadPoolExecutor(3) as pool:
        for (found,), wanted in zip(pool.map(model, images * 2), serial * 2, strict=True):
            np.testing.assert_array_equal(found, wanted)
    idle = [x for workspaces in model.executable._general._idle.values() for x in workspaces]
    assert {workspace.delegated._slot.cache_info().currsize for workspace in idle} == {8}


def test_quantized_layers_reach_the_library_as_int8(monkeypatch):
    """Small, even levels: without VNNI the library halves the weights and sums in 16 bits."""
    vnni = Dot(("u8", "i8"))
    target = dataclasses.replace(host_target(), integer_dot=vnni)
    monkeypatch.setattr(function, "host_target", lambda: target)
    weights = RNG.integers(-5, 5, (8, 16, 3, 3)).astype("float32") * 2
    weights[:, 0, 0, 0] = -128
    scale, zero = np.array([8], "float32"), np.zeros(1, "float32")

    def layer(x):
        levels = ops.quantize_linear(x, scale, zero, quant_axis=-1)[0]
        x = ops.dequantize_linear(levels, scale, zero, quant_axis=-1)[0]
        return ops.relu(ops.conv2d(x, weights / 64, paddings=[1, 1]))

    model = compiled(layer, x := normal(2, 16, 7, 9))
    (conv,) = (op for op in model.executable.optimized().body if op.name.startswith("onednn_op."))
    assert [value.dtype for value in conv.inputs[:2]] == [np.int8, np.int8]
    assert_agrees(model, x)


def test_bfloat16_is_close_or_says_that_it_is_not_available():
    x = normal(2, 3, 16, 16)
    if host_target().bfloat16_dot:
        assert_agrees(pg.compile(NETWORK, "onednn", precision="bfloat16"), x, atol=0.03)
    else:
        with pytest.warns(UserWarning, match="no bfloat16 instructions"):
            assert_agrees(pg.compile(NETWORK, "onednn", precision="bfloat16"), x)


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, env=os.environ | environment, **options)


MATMUL = """
import os, signal, numpy as np, piragua as pg
model = pg.compile(pg.trace(lambda x: x @ x, pg.Spec([256, 256])), "onednn", threads=2)
x = np.ones((256, 256), "float32")
model(x)
"""


def test_a_forked_child_can_call_the_model():
    result = run_python(
        MATMUL
        + """
if os.fork() == 0:
    signal.alarm(30)
    os._exit(int((model(x)[0] != 256).any()))
print(os.wait()[1], model(x)[0].min())
"""
    )
    assert result.stdout.split() == ["0", "256.0"], result.stderr


def test_a_missing_library_says_how_to_get_it(tmp_path):
    result = run_python(MATMUL, PIRAGUA_ONEDNN=str(tmp_path / "absent.so"))
    assert "pip install 'piragua[onednn]'" in result.stderr
