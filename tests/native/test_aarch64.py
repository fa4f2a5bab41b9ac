"""The dot-product instructions of AArch64. `.ci/aarch64` runs this on any machine."""

import ctypes
import platform

import numpy as np
import pytest
from native.test_precision import BF16, FLOAT, QUANTIZED, X, layers

import piragua as pg
from piragua.backends.native import function
from piragua.backends.native.target import host_target, make_target

pytestmark = pytest.mark.skipif(platform.machine() != "aarch64", reason="needs AArch64")

AT_HWCAP, AT_HWCAP2 = 16, 26
CAPABILITIES = {"dotprod": (AT_HWCAP, 20), "bf16": (AT_HWCAP2, 14)}
ROUNDED = layers(*[lambda x: x.astype(BF16).astype("float32")] * 2)


@pytest.mark.parametrize(
    ("feature", "precision", "dot", "program", "equivalent"),
    [
        pytest.param("dotprod", "float32", "integer", QUANTIZED, QUANTIZED, id="sdot"),
        pytest.param("bf16", "bfloat16", "bfloat16", FLOAT, ROUNDED, id="bfdot"),
    ],
)
def test_dot_products_match_reference(monkeypatch, feature, precision, dot, program, equivalent):
    # LLVM reads the features from /proc/cpuinfo, which under qemu describes the real processor.
    word, bit = CAPABILITIES[feature]
    if not ctypes.CDLL(None).getauxval(word) >> bit & 1:
        pytest.skip(f"this processor has no {feature}")
    target = make_target("neon", host_target().triple, {feature: True})
    monkeypatch.setattr(function, "host_target", lambda: target)
    model = pg.compile(program, threads=2, precision=precision)
    assert dot in {op.attrs.get("dot") for op in model.executable.optimized().body}
    for found, wanted in zip(model(X), pg.compile(equivalent, "reference")(X), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4)
