import dataclasses

import llvmlite.binding as llvm
import ml_dtypes
import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.backends.native import compiler, function
from piragua.backends.native.target import (
    INSTRUCTION_SETS,
    Dot,
    Options,
    host_target,
    make_target,
)

RNG = np.random.default_rng(0)
X = RNG.standard_normal((2, 16, 9, 11), "float32")
WIDE, NARROW = RNG.standard_normal((20, 16, 3, 3), "f"), RNG.standard_normal((3, 16, 1, 1), "f")
BF16 = np.dtype(ml_dtypes.bfloat16)


def layers(prepare_input, prepare_filter):
    def network(x):
        x = prepare_input(x)
        wide = ops.conv2d(x, prepare_filter(WIDE), [2, 2], [1, 1])
        return [wide, ops.conv2d(x, prepare_filter(NARROW))]

    return pg.trace(network, pg.Spec([None, 16, None, None]))


def quantized(x, axis=-1):
    scale = np.abs(x).max((1, 2, 3)) if axis == 0 else np.array([2.5], "float32")
    zero = np.zeros_like(scale)
    levels = ops.quantize_linear(x, scale, zero, quant_axis=axis)
    levels = levels[0] if isinstance(levels, tuple) else levels
    restored = ops.dequantize_linear(levels, scale, zero, quant_axis=axis)
    return restored[0] if isinstance(restored, tuple) else restored


FLOAT = layers(lambda x: x, lambda w: w)
QUANTIZED = layers(quantized, lambda w: quantized(w, 0))


def compiled(monkeypatch, program, precision="float32", **dots):
    monkeypatch.setattr(function, "host_target", lambda: dataclasses.replace(host_target(), **dots))
    model = pg.compile(program, precision=precision)
    contractions = [op for op in model.executable.optimized().body if op.name == "native.contract"]
    return model, {op.attrs["dot"] for op in contractions}


@pytest.mark.parametrize("operands", [None, ("u8", "i8"), ("i8", "i8"), ("i16", "i16")])
def test_quantized_layers_run_on_integers(monkeypatch, operands):
    dot = Dot(operands) if operands else host_target().integer_dot
    model, used = compiled(monkeypatch, QUANTIZED, integer_dot=dot)
    assert used == {"integer" if dot else ""}
    for found, wanted in zip(model(X), pg.compile(QUANTIZED, "reference")(X), strict=True):
        np.testing.assert_allclose(found, wanted, atol=5e-5)


def test_weights_off_the_grid_stay_float(monkeypatch):
    assert compiled(monkeypatch, layers(quantized, lambda w: w))[1] == {""}


def test_bfloat16_rounds_the_operands_and_sums_in_float32(monkeypatch):
    dot = host_target().bfloat16_dot or Dot(("bf16", "bf16"))
    model, used = compiled(monkeypatch, FLOAT, "bfloat16", bfloat16_dot=dot)
    assert used == {"bfloat16"}
    rounded = layers(*[lambda x: x.astype(BF16).astype("float32")] * 2)
    for found, wanted in zip(model(X), pg.compile(rounded, "reference")(X), strict=True):
        np.testing.assert_allclose(found, wanted, atol=5e-5)
    assert compiled(monkeypatch, FLOAT, bfloat16_dot=dot)[1] == {""}


def test_without_the_instructions_bfloat16_says_so_and_runs_float32(monkeypatch):
    with pytest.warns(UserWarning, match="no bfloat16"):
        model, _ = compiled(monkeypatch, FLOAT, "bfloat16", bfloat16_dot=None)
    np.testing.assert_array_equal(model(X)[0], pg.compile(FLOAT)(X)[0])


@pytest.mark.parametrize(
    ("name", "feature", "mnemonic"),
    [
        ("avx512", "avx512bf16", "vdpbf16ps"),
        ("avx512", "avx512vnni", "vpdpbusd"),
        ("avx512", "avx512bw", "vpmaddwd"),
        ("avx2", "avxvnni", "vpdpbusd"),
        ("avx2", "avx2", "vpmaddwd"),
        ("sse2", "sse2", "pmaddwd"),
        ("neon", "bf16", "bfdot"),
        ("neon", "dotprod", "sdot"),
    ],
)
def test_each_dot_instruction_is_emitted(monkeypatch, name, feature, mnemonic):
    monkeypatch.setattr(
        llvm.TargetMachine, "emit_object", lambda self, module: self.emit_assembly(module).encode()
    )
    triple = f"{'aarch64' if name == 'neon' else 'x86_64'}-unknown-linux-gnu"
    target = make_target(name, triple, {feature: True})
    program = FLOAT if INSTRUCTION_SETS[name].dots[feature].left == BF16 else QUANTIZED
    artifact, _ = compiler.build(program.module, None, Options(target, 2, "bfloat16"))
    assert mnemonic in artifact.object_code.decode()
