import numpy as np
import pytest

import piragua as pg
from piragua.testing import CPUPlace, OpTest, case, check_op, convert_float_to_uint16, f32


def uniform(*shape, dtype="float64"):
    return np.random.uniform(0.1, 1, shape).astype(dtype)


class TestLegacyAdd(OpTest):
    dtype = "float64"

    def setUp(self):
        x, y = uniform(2, 3, 2, dtype=self.dtype), uniform(3, dtype=self.dtype)
        self.op_type, self.attrs = "elementwise_add", {"axis": 1, "use_mkldnn": False}
        self.inputs, self.outputs = {"X": x, "Y": y}, {"Out": x + y[:, None]}

    def test_output(self):
        self.check_output(check_pir=True, check_prim=True, check_prim_pir=True)

    def test_grad(self):
        self.check_grad(["X", "Y"], "Out")
        self.check_grad_with_place(CPUPlace(), ["Y"], "Out", no_grad_set=set("X"))


class TestHalfAdd(TestLegacyAdd):
    dtype = "float16"


class TestBFloat16Multiply(OpTest):
    def test_both(self):
        x, y = uniform(2, 3), uniform(2, 3)
        self.op_type = "multiply"
        self.inputs = {"x": convert_float_to_uint16(x), "y": convert_float_to_uint16(y)}
        self.outputs = {"out": convert_float_to_uint16(x * y)}
        self.check_output_with_place(CPUPlace())
        self.check_grad(["x"], "out", order=2)


class TestRowConvWithLoD(OpTest):
    def test_both(self):
        self.op_type = "row_conv"
        x, out = np.float32([[1, 2, 3, 4, 5]]).T, np.float32([[21, 2, 43, 54, 5]]).T
        self.inputs = {"X": (x, [[2, 3]]), "Filter": np.float32([[1], [10]])}
        self.outputs = {"Out": (out, [[2, 3]])}
        self.check_output()
        self.check_grad(["X", "Filter"], "Out")
        self.check_grad(
            ["Filter"],
            "Out",
            user_defined_grads=[np.float32([[15], [11]])],
            user_defined_grad_outputs=[np.ones_like(out)],
        )


class TestListSlotsAndCollidingNames(OpTest):
    def test_legacy_sum_adds_tensors(self):
        a, b = uniform(2), uniform(2)
        self.op_type, self.inputs = "sum", {"X": [("a", a), ("b", b)]}
        self.outputs = {"Out": a + b}
        self.check_output()
        self.check_grad(["b"], "Out")

    def test_new_sum_reduces(self):
        x = uniform(2, 3)
        self.op_type, self.inputs, self.attrs = "sum", {"x": x}, {"axis": [1]}
        self.outputs = {"out": x.sum(1)}
        self.check_output()


class TestAGradientThatCancels(OpTest):
    def test_the_mean_of_a_softmax(self):
        for dtype in ("float32", "float64"):
            self.op_type, self.inputs = "softmax", {"X": uniform(2, 5, dtype=dtype)}
            self.outputs = {}
            self.check_grad(["X"], "Out")


@pytest.fixture
def faulty(scratch_registry):
    """A test of out = x * x / 10000, whose rules are right until one is replaced."""
    pg.define_ops("- {op: faulty, args: (Tensor x), output: Tensor(out)}")

    @pg.rules("faulty")
    class Rules:
        samples = [case(f32[2, 3])]

        def reference(x):
            return x * x / 10000

        def decompose(x):
            return x * x / 10000

    test, x = OpTest(), np.arange(1, 7, dtype="float32").reshape(2, 3)
    test.op_type, test.inputs, test.outputs = "faulty", {"x": x}, {"out": x * x / 10000}
    test.backends, test.rules = ["reference"], Rules
    test.check_output()
    test.check_grad(["x"], "out")
    return test


def test_a_wrong_value(faulty):
    faulty.outputs["out"][1, 2] = 0.5
    message = r"path PIR: 1 of 6 .* \[1, 2\]: got 0.003.*, expected 0.5"
    with pytest.raises(AssertionError, match=message):
        faulty.check_output()


def test_a_wrong_shape(faulty):
    faulty.outputs["out"] = faulty.outputs["out"][None]
    with pytest.raises(AssertionError, match=r"shape is \(2, 3\), expected \(1, 2, 3\)"):
        faulty.check_output()


def test_a_wrong_decomposition(faulty):
    faulty.rules.decompose = lambda x: x / 10000
    with pytest.raises(AssertionError, match="path decomposed"):
        faulty.check_output()
    with pytest.raises(AssertionError, match="decomposed"):
        check_op("faulty", backends=())


@pytest.mark.parametrize("factor", [0, 1.02])
def test_a_wrong_or_a_zero_gradient_where_the_true_one_is_small(faulty, factor):
    faulty.rules.vjp = lambda grad, out, x: grad * x * (factor / 5000)
    with pytest.raises(AssertionError, match="gradient of x"):
        faulty.check_grad(["x"], "out")
    with pytest.raises(AssertionError, match="derivative 1"):
        check_op("faulty", backends=())


def test_a_wrong_second_derivative(faulty):
    faulty.rules.vjp = lambda grad, out, x: grad * pg.stop_gradient(x) / 5000
    faulty.check_grad(["x"], "out")
    with pytest.raises(AssertionError, match="derivative 2"):
        faulty.check_grad(["x"], "out", order=2)


def test_a_misspelt_flag(faulty):
    with pytest.raises(TypeError, match="check_pri"):
        faulty.check_output(check_pri=True)
