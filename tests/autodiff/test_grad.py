import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piragua as pg
from piragua import ops
from piragua.ir.verify import verify
from piragua.testing import check_gradients
from piragua.tracing import concat

RNG = np.random.default_rng(0)


def run(function, *args):
    return pg.jit(function, backend="reference")(*args)


def nth(function, order):
    def derivative(x):
        y = function(x)
        for _ in range(order):
            (y,) = pg.grad(y, x)
        return y

    return derivative


def test_any_order():
    x = np.float64(0.3)
    found = [run(nth(lambda x: ops.sin(2 * x), n), x) for n in range(6)]
    np.testing.assert_allclose(found, [2**n * np.sin(0.6 + n * np.pi / 2) for n in range(6)])


def test_the_result_is_nested_like_the_inputs():
    def gradients(params):
        loss = (params["a"] * params["b"][0]).sum()
        return pg.grad(loss, params), pg.grad(loss, params["a"]), pg.grad(loss, tuple(params["b"]))

    a, b = np.array([1.0, 2.0]), np.array([3.0, 4.0])
    by_name, single, listed = run(gradients, {"a": a, "b": [b, b]})
    np.testing.assert_equal(by_name, {"a": b, "b": [a, 0 * a]})
    assert type(single) is type(listed) is list
    np.testing.assert_equal((single, listed), ([b], [a, 0 * a]))


def test_seeds_weigh_the_outputs():
    x, seed = np.array([1.0, 2.0]), np.array([10.0, 100.0])
    found = run(lambda x: pg.grad([x * x, x], x, [seed, None]), x)
    np.testing.assert_equal(found, [[21, 401]])


def test_an_input_that_depends_on_another():
    def both(x):
        y = x * 3
        return pg.grad(y * x, [x, y])

    assert run(both, np.float64(2)) == [12, 2]


def test_broadcasting_with_dynamic_sizes():
    program = pg.trace(
        lambda x, b: pg.grad((x * b) ** 2, [x, b]), pg.Spec(["N", "T", 3]), pg.Spec(["T", 1])
    )
    verify(program.module.function)
    model = pg.compile(program, "reference")
    for n, t in [(2, 4), (1, 1), (0, 2)]:
        x, b = (RNG.normal(size=s).astype("float32") for s in [(n, t, 3), (t, 1)])
        x_grad, b_grad = model(x, b)
        np.testing.assert_allclose(x_grad, 2 * x * b * b, rtol=1e-5)
        np.testing.assert_allclose(b_grad, (2 * x * x * b).sum((0, 2))[:, None], rtol=1e-5)


def test_sizes_that_depend_on_data():
    x = np.array([1.0, -2.0, 3.0])
    np.testing.assert_equal(run(lambda x: pg.grad(x[x > 0] ** 2, x), x), [[2, 0, 6]])


def test_a_long_chain_needs_no_recursion():
    def chain(x):
        y = x
        for _ in range(1500):
            y = y + x
        return pg.grad(y, x)

    assert run(chain, np.float64(1)) == [1501]


def test_an_operand_without_grad_semantic_gets_zeros():
    found = run(lambda x, s: pg.grad(ops.scale(x, s), [x, s]), np.float32(2), np.float32(5))
    assert found == [5, 0]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: pg.grad(x, pg.stop_gradient(x)), "stop_gradient is set"),
        (lambda x: pg.grad(x, x.astype("int32")), "not a float"),
        (lambda x: pg.grad(x, np.ones(2)), "must be a traced tensor"),
        (lambda x: pg.grad(x, x, [x, x]), "must have 1 entries"),
        (lambda x: pg.grad(x * 2, x, np.ones(3)), "must match"),
        (lambda x: pg.hessian(x, x), "one number"),
    ],
)
def test_mistakes(function, message):
    with pytest.raises(pg.PiraguaError, match=message):
        run(function, np.ones(2))


def test_outside_a_trace():
    with pytest.raises(pg.PiraguaError, match=r"pg\.jit"):
        pg.grad(np.ones(2), np.ones(2))


def branches(x, w):
    return pg.cond(x.sum() > 0, lambda: [ops.sin(x) * w, x], lambda: [x * x, w])


def recurrence(x, w, reverse=False):
    def step(h, count, row):
        h = ops.tanh(h * w + row)
        return [h, count + 1, h * row]

    last, _, rows = pg.scan(step, [w, np.int64(0)], [x], reverse)
    return [last, rows]


def iteration(x, w):
    def step(y, count):
        return [count < 2, ops.sin(y) * w + x, count + 1]

    return pg.while_loop(x.sum() < 100, step, [x, np.int64(0)])[:1]


def growth(x, w):
    def step(y, count):
        return [count < 1, concat([y, ops.sin(y[-1:]) * w]), count + 1]

    return [pg.while_loop(x.sum() < 100, step, [x, np.int64(0)])[0].sum(0)]


def nested(x, w):
    return pg.scan(lambda h, row: branches(row * h, w), [w], [x])


@pytest.mark.parametrize(
    "function", [branches, recurrence, lambda *a: recurrence(*a, True), iteration, growth, nested]
)
@pytest.mark.parametrize("shift", [-0.6, 0.6])
def test_control_flow(function, shift):
    x, w = np.random.default_rng(1).uniform(-1, 1, (2, 2, 2))
    w = w if function is branches else w[0]
    check_gradients(function, [x + shift, w], order=2 if shift == 0.6 else 1)


@pytest.mark.parametrize("function", [iteration, growth])
def test_a_loop_that_never_runs(function):
    check_gradients(function, [np.full((2, 2), 90.0), np.ones(2)])


@pytest.mark.slow
@pytest.mark.parametrize("function", [branches, recurrence, iteration, growth, nested])
def test_control_flow_to_the_third_order_natively(function):
    x, w = np.random.default_rng(1).uniform(-1, 1, (2, 2, 2))
    arrays = [x, w if function is branches else w[0]]
    check_gradients(function, arrays, order=3, backends=["native"])


def test_a_gradient_inside_a_loop():
    def descend(x):
        return pg.scan(lambda y, _: [y - 0.25 * pg.grad(y * y, y)[0]], [x], [np.zeros(3)])[0]

    assert run(nth(descend, 1), np.float64(8)) == 0.125


def test_forward_mode_jacobian_and_hessian():
    a, x, v = RNG.normal(size=(6, 3)), RNG.normal(size=3), RNG.normal(size=3)

    def derivatives(x):
        y = ops.tanh(a @ x)
        few = y[:2]
        return pg.jvp(y, x, v)[0], pg.jacobian(y, x), pg.jacobian(few, x), pg.hessian(y.sum(), x)

    y = np.tanh(a @ x)
    jacobian = (1 - y**2)[:, None] * a
    hessian = a.T @ np.diag(-2 * y * (1 - y**2)) @ a
    expected = jacobian @ v, jacobian, jacobian[:2], hessian
    for found, wanted in zip(run(derivatives, x), expected, strict=True):
        np.testing.assert_allclose(found, wanted)


@pytest.mark.parametrize(("inputs", "outputs"), [(2, 7), (7, 2), (6, 5), (5, 6)])
def test_batched_jacobian_with_a_dynamic_batch(inputs, outputs):
    w, x = RNG.normal(size=(inputs, outputs)), RNG.normal(size=(4, inputs))
    spec = pg.Spec([None, inputs], "float64")
    program = pg.trace(lambda x: pg.jacobian(ops.exp(x @ w), x, batched=True), spec)
    (found,) = pg.compile(program, "reference")(x)
    np.testing.assert_allclose(found, np.exp(x @ w)[:, :, None] * w.T)


def test_forward_mode_through_a_loop():
    x, w, v = RNG.normal(size=(3, 2)), RNG.normal(size=2), RNG.normal(size=2)
    (found,) = run(lambda x, w: pg.jvp(recurrence(x, w)[1], w, v), x, w)
    after, before = (run(recurrence, x, w + step * v)[1] for step in (1e-6, -1e-6))
    np.testing.assert_allclose(found, (after - before) / 2e-6, atol=1e-8)


STEPS = [
    lambda a, b: a + b,
    lambda a, b: ops.tanh(a * b),
    lambda a, b: a / (2 + b * b),
    lambda a, b: ops.maximum(a, b + 0.37),
    lambda a, b: a - b.mean(0),
    lambda a, b: ops.sin(a @ b.T),
    lambda a, b: a[::-1] * b[:1],
    lambda a, b: ops.softmax(a, -1) * b.max(1, keepdims=True),
]


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9), st.integers(0, 9)), max_size=5)
)
def test_random_programs(steps):
    def function(*values):
        values = list(values)
        for step, first, second in steps:
            values.append(step(values[first % len(values)], values[second % len(values)]))
        return values[-2:]

    check_gradients(function, list(np.random.default_rng(2).normal(size=(2, 3, 3))), order=2)


def test_complex_numbers():
    x, y = RNG.normal(size=(2, 2, 2)) + 1j * RNG.normal(size=(2, 2, 2))
    check_gradients(lambda x, y: [abs(x @ y / y), x.prod(0) * ops.conj(y)], [x, y], order=2)
