import ml_dtypes
import numpy as np
import pytest

import piragua as pg
from piragua import ops
from piragua.testing import OpTest

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
add = getattr(ops, "onednn_op.add")


class TestFloat32(OpTest):
    op_type = "elementwise_add"
    shapes, dtype = ((2, 3, 4), (3, 1)), np.dtype("float32")

    def setUp(self):
        x, y = (np.random.uniform(0.1, 1, shape).astype(self.dtype) for shape in self.shapes)
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": x + y}
        self.attrs = {"use_mkldnn": True, "mkldnn_data_type": self.dtype.name}

    def test_output(self):
        self.check_output(check_pir_onednn=True)

    def test_grad(self):
        self.check_grad(["X", "Y"], "Out", check_pir_onednn=True)


class TestSmallerX(TestFloat32):
    shapes = (4,), (2, 3, 4)


class TestBfloat16(TestFloat32):
    dtype = BFLOAT16


class TestInt8(OpTest):
    op_type = "elementwise_add"

    def check(self, x, y, out, scales=(1.0, 1.0, 1.0), dtype="int8"):
        self.inputs = {"X": np.array(x, dtype), "Y": np.array(y, dtype)}
        self.attrs = dict(zip(("Scale_x", "Scale_y", "Scale_out"), scales, strict=True))
        self.attrs |= {"use_mkldnn": True, "use_quantizer": True, "mkldnn_data_type": "int8"}
        self.outputs = {"Out": np.array(out, dtype)}
        self.check_output(check_pir_onednn=True)

    def test_saturates(self):
        self.check([100, -100, 3], [100, -100, 4], [127, -128, 7])
        self.check([200, 3], [100, 4], [255, 7], dtype="uint8")

    def test_ties_go_to_even(self):
        self.check([0], [1, 3, 5, -5], [0, 2, 2, -2], (2.0, 4.0, 2.0))

    def test_scales_stay_with_their_operands(self):
        self.check([8], [0, 8, 16], [8, 12, 16], (2.0, 4.0, 2.0))


def run_in_library(name, function, *arrays):
    specs = [pg.Spec(x.shape, x.dtype) for x in arrays]
    model = pg.compile(pg.trace(function, *specs), "onednn")
    assert f"onednn_op.{name}" in [kernel.name for kernel in model.executable.profile(arrays)]
    return model(*arrays)


def test_scaled_add_runs_in_the_library():
    x, y = np.array([[10], [-120]], "int8"), np.array([1, 100], "int8")
    (out,) = run_in_library("add", lambda x, y: add(x, y, scale_x=0.5, scale_out=2.0), x, y)
    assert out.tolist() == [[42, 127], [-128, -128]]


def test_bad_attributes_are_refused():
    x = np.ones(2, "int8")
    with pytest.raises(pg.InferError, match="scales must be positive"):
        add(x, x, scale_y=0.0)
    with pytest.raises(pg.InferError, match="mkldnn_data_type"):
        add(x, x, mkldnn_data_type="float8")


@pytest.mark.parametrize("prefix", ["", "onednn_op."])
@pytest.mark.parametrize("dtype", [np.dtype("float32"), BFLOAT16])
@pytest.mark.parametrize("shapes", [((2, 3, 4), (3, 1)), ((2, 1, 4), (3, 1)), ((), (5,))])
def test_gradient_ops_run_in_the_library(prefix, dtype, shapes):
    rng, whole = np.random.default_rng(0), np.broadcast_shapes(*shapes)
    x, y, grad = (rng.integers(-9, 9, shape).astype(dtype) for shape in (*shapes, whole))

    def summed(like):
        padded = (1,) * (grad.ndim - like.ndim) + like.shape
        axes = tuple(axis for axis, size in enumerate(padded) if size == 1)
        return grad.astype(float).sum(axes).reshape(like.shape).astype(dtype)

    for name, arrays, expected in [
        ("add_grad", (x, y, grad), [summed(x), summed(y)]),
        ("add_double_grad", (y, grad, x, y), [x + y]),
        ("add_double_grad", (y, grad, x), [np.broadcast_to(x, whole)]),
        ("add_triple_grad", (x, y, grad), [summed(x), summed(y)]),
    ]:
        found = run_in_library(name, getattr(ops, prefix + name), *arrays)
        for a, b in zip(found, expected, strict=True):
            np.testing.assert_array_equal(a, b, strict=True)
