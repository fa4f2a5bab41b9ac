import numpy as np
import pytest

import piragua as pg
from piragua import ops, optim

START, GRADIENTS = np.array([1.0, -2.0]), np.array([[0.3, -4.0], [-1.0, 0.5], [2.0, 1e-9]])


def momentum(nesterov=False, decay=0.0):
    x, velocity = START, 0
    for g in GRADIENTS:
        g = g + decay * x
        velocity = 0.9 * velocity + g
        x = x - 0.1 * (g + 0.9 * velocity if nesterov else velocity)
    return x


def adam(decay=0.0):
    x, m, v = START, 0, 0
    for t, g in enumerate(GRADIENTS, 1):
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        x = x - 0.1 * (m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8) + decay * x)
    return x


NORMS = np.maximum(np.linalg.norm(GRADIENTS, axis=1, keepdims=True), 2)


@pytest.mark.parametrize(
    ("optimizer", "expected"),
    [
        (optim.SGD(0.1), START - 0.1 * GRADIENTS.sum(0)),
        (optim.SGD(0.1, 0.9, weight_decay=0.5), momentum(decay=0.5)),
        (optim.SGD(0.1, 0.9, use_nesterov=True), momentum(nesterov=True)),
        (optim.Adam(0.1), adam()),
        (optim.AdamW(0.1, weight_decay=0.5), adam(0.5)),
        (optim.SGD(1, grad_clip=optim.clip_by_value(1)), START - GRADIENTS.clip(-1, 1).sum(0)),
        (optim.SGD(1, grad_clip=optim.clip_by_norm(1)), START - GRADIENTS.clip(-1, 1).sum(0)),
        (
            optim.SGD(1, grad_clip=optim.clip_by_global_norm(2)),
            START - (2 * GRADIENTS / NORMS).sum(0),
        ),
        (optim.SGD(optim.exponential_decay(1, 0.5)), START - [1, 0.5, 0.25] @ GRADIENTS),
        (optim.SGD(optim.cosine_decay(1, 2, final=0.2)), START - [1, 0.6, 0.2] @ GRADIENTS),
    ],
)
def test_against_the_formula(optimizer, expected):
    params = {"a": START[:1], "b": [START[1:]]}
    state = optimizer.init(params)
    update = pg.jit(optimizer.update, backend="reference")
    for g in GRADIENTS:
        params, state = update(params, {"b": [g[1:]], "a": g[:1]}, state)
    np.testing.assert_allclose([*params["a"], *params["b"][0]], expected, rtol=1e-12)


def least_squares():
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(32, 3)).astype("float32"), np.float32([1, -2, 3])
    return (lambda params: ((x @ params["w"] - x @ w) ** 2).mean()), {"w": 0 * w}, w


def test_a_whole_step_compiles_once_whatever_the_learning_rate():
    (loss, params, solution), optimizer, traces = least_squares(), optim.Adam(0.0), []

    @pg.jit
    def step(params, state):
        traces.append(1)
        return optimizer.update(params, pg.grad(loss(params), params), state)

    params, state = step(params, optimizer.init(params))
    assert not params["w"].any()
    for rate in np.geomspace(0.3, 0.003, 300):
        params, state = step(params, state | {"learning_rate": np.array(rate)})
    np.testing.assert_allclose(params["w"], solution, atol=1e-3)
    assert len(traces) == 1


def test_ops_carry_their_roles():
    (loss, params, _), optimizer = least_squares(), optim.SGD(optim.exponential_decay(1, 0.5))

    def step(params, state):
        value = loss(params)
        return value, optimizer.update(params, pg.grad(value, params), state)

    program = pg.jit(step).trace(params, optimizer.init(params))
    roles = list(dict.fromkeys(op.origin.role for op in program.ops))
    assert roles == ["", "loss", "backward", "schedule", "optimize"]
    assert all(f" !{role}\n" in str(program) for role in roles[1:])


def test_lbfgs():
    def rosenbrock(params, steepness):
        x, y = params
        return (1 - x) ** 2 + steepness * (y - x * x) ** 2

    losses, start = [], [np.array(-1.2), np.array(1.0)]
    params, loss = optim.lbfgs(rosenbrock, start, 100, callback=losses.append)
    np.testing.assert_allclose(params, [1, 1], atol=1e-4)
    assert loss == losses[-1] < losses[0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: optim.Adam(beta1=1), r"beta1 must be in \[0, 1\)"),
        (lambda: optim.SGD().init([np.arange(2)]), "float array"),
        (lambda: optim.SGD().update({"a": START}, {"b": START}, optim.SGD().init([])), "dict of"),
        (lambda: optim.SGD().update([START], [START[:1]], optim.SGD().init([])), "its shape"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(pg.PiraguaError, match=message):
        mistake()


def test_dropout_has_one_mask_for_both_directions():
    def function(x):
        y = ops.dropout(x, None, 0.5, False, "upscale_in_train", 7, True)
        return y, pg.grad(y, x)[0]

    y, gradient = pg.jit(function)(np.ones(200, "float32"))
    assert set(y) == {0, 2}
    np.testing.assert_equal(gradient, y)
