"""Every op's samples, exported to ONNX and run there."""

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel
from write.programs import run_onnx

import piragua as pg
from piragua.schema import op_info, rule
from piragua.testing.calls import assert_same, traced
from piragua.testing.sweep import checked_ops, samples_of

# These have no decomposition, and ONNX has no node for them.
WITHOUT_A_FORM = {
    *("all_reduce", "erfinv", "gammaln", "lgamma", "nextafter", "polygamma"),
    *("cholesky", "det", "eigh", "inverse", "qr", "slogdet_v2", "solve", "svd"),
    *("complex", "conj", "fft_c2c", "fft_c2r", "fft_r2c", "imag", "real"),
    *("unique", "unique_consecutive"),
}
ORDERING = {"argmax", "argmin", "argsort", "topk"}


def marked(name):
    return pytest.param(name, marks=() if "Primitive" in op_info(name).traits else pytest.mark.slow)


@pytest.mark.parametrize("name", [marked(name) for name in checked_ops() if rule(name, "samples")])
def test_onnx_agrees_with_the_reference(name, tmp_path):
    for call in samples_of(name):
        arrays, path = call.arrays, tmp_path / "op.onnx"
        expected = list(map(np.asarray, call(*arrays)))
        if not expected or any(x.dtype.kind == "c" for x in arrays + expected):
            continue
        if name in ORDERING and np.isnan(arrays[0]).any():
            continue
        for dynamic in (False, True):
            program = traced(call, arrays, dynamic)
            try:
                pg.save(program, path, opset=18)
            except pg.PiraguaError as error:
                refused = {line.split()[0].rstrip(":") for line in str(error).splitlines()[1:]}
                assert refused and refused <= WITHOUT_A_FORM, error
                continue
            slack = 1
            try:
                found = run_onnx(path, program, arrays)
            except NoKernel:
                # ONNX's own evaluator computes some float64 nodes in float32.
                assert any(x.dtype == np.float64 for x in arrays + expected), call
                feed = {x.name: array for x, array in zip(program.inputs, arrays, strict=True)}
                found, slack = ReferenceEvaluator(str(path)).run(None, feed), 1e4
            assert_same(found, expected, str(call), slack)
