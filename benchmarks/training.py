"""Times one Adam step of the training set on one engine: `training.py ENGINE [WORK...]`.

The engines are piragua, torch, jax and jax-forward. Run each with a Python that has it.
"""

import json
import sys
import time
from itertools import pairwise

import numpy as np

WORK = {
    "burgers": ([2, *[20] * 8, 1], 10_000),
    "biharmonic": ([2, *[50] * 4, 1], 2_000),
    "classifier": ([784, 256, 256, 10], 128),
}


def data(work):
    rng, (sizes, rows) = np.random.default_rng(0), WORK[work]
    layers = [(rng.standard_normal((a, b)) / a**0.5, np.zeros(b)) for a, b in pairwise(sizes)]
    x = rng.standard_normal((rows, sizes[0] if work == "classifier" else 1))
    y = np.eye(10)[rng.integers(10, size=rows)] if work == "classifier" else rng.random((rows, 1))
    return [p.astype("f") for layer in layers for p in layer], x.astype("f"), y.astype("f")


def loss(work, params, x, y, lib, derive, once=lambda f: f):
    """`derive(f, n)` is the derivative of a row-wise function by its nth argument."""

    def network(hidden, activation):
        for weights, bias in zip(params[:-2:2], params[1:-2:2], strict=True):
            hidden = activation(hidden @ weights + bias)
        return hidden @ params[-2] + params[-1]

    @once
    def u(x, y):
        return network(lib["concat"]([x, y], 1), lib["tanh"])

    def laplacian(f):
        return once(lambda x, y: sum(derive(derive(f, n), n)(x, y) for n in (0, 1)))

    if work == "classifier":
        return -(lib["log_softmax"](network(x, lib["relu"]), -1) * y).sum(1).mean()
    if work == "biharmonic":
        residual = laplacian(laplacian(u))(x, y) - 1
    else:
        u_x = derive(u, 0)
        residual = derive(u, 1)(x, y) + u(x, y) * u_x(x, y) - 0.01 * derive(u_x, 0)(x, y)
    return (residual * residual).mean()


def on_a_tape(grad):
    """`derive` and `once` for engines that differentiate values: each is computed only once."""

    def once(f):
        known = []

        def remembered(*args):
            if not known:
                known.append(f(*args))
            return known[0]

        return remembered

    return lambda f, n: once(lambda *args: grad(f(*args), args[n])), once


def piragua_step(work):
    import piragua as pg

    lib = {name: getattr(pg.ops, name) for name in ("concat", "tanh", "relu", "log_softmax")}
    optimizer, (params, x, y) = pg.optim.Adam(1e-3), data(work)

    @pg.jit
    def step(params, state, x, y):
        value = loss(work, params, x, y, lib, *on_a_tape(lambda u, x: pg.grad([u], [x])[0]))
        return *optimizer.update(params, pg.grad([value], params), state), value

    state = optimizer.init(params)
    while True:
        params, state, value = step(params, state, x, y)
        yield float(value)


def torch_step(work):
    import torch
    from torch.nn import functional

    lib = {"concat": torch.cat, "tanh": torch.tanh, "relu": torch.relu}
    lib["log_softmax"] = functional.log_softmax
    params, x, y = data(work)
    params = [torch.tensor(p, requires_grad=True) for p in params]
    x, y = (torch.tensor(array, requires_grad=work != "classifier") for array in (x, y))
    optimizer = torch.optim.Adam(params, 1e-3)

    def grad(u, x):
        return torch.autograd.grad(u.sum(), x, create_graph=True)[0]

    while True:
        optimizer.zero_grad()
        value = loss(work, params, x, y, lib, *on_a_tape(grad))
        value.backward(inputs=params)
        optimizer.step()
        yield value.item()


def jax_step(work, forward=False):
    import jax
    from jax import numpy as jnp

    lib = {"concat": jnp.concatenate, "tanh": jnp.tanh, "relu": jax.nn.relu}
    lib["log_softmax"] = jax.nn.log_softmax
    params, x, y = jax.tree.map(jnp.asarray, data(work))

    def derive(f, n):
        def by_tangent(*args):
            along = lambda z: f(*args[:n], z, *args[n + 1 :])  # noqa: E731
            return jax.jvp(along, [args[n]], [jnp.ones_like(args[n])])[1]

        return by_tangent if forward else jax.grad(lambda *args: f(*args).sum(), n)

    @jax.jit
    def step(params, m, v, t, x, y):
        value, grads = jax.value_and_grad(lambda p: loss(work, p, x, y, lib, derive))(params)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, grads)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, grads)
        rate = 1e-3 * (1 - 0.999**t) ** 0.5 / (1 - 0.9**t)
        params = jax.tree.map(lambda p, m, v: p - rate * m / (v**0.5 + 1e-8), params, m, v)
        return params, m, v, t + 1, value

    state = params, *[jax.tree.map(jnp.zeros_like, params)] * 2, jnp.float32(1)
    while True:
        *state, value = step(*state, x, y)
        yield float(value)


ENGINES = {"piragua": piragua_step, "torch": torch_step, "jax": jax_step}
ENGINES["jax-forward"] = lambda work: jax_step(work, forward=True)


def main(engine, *works):
    for work in works or WORK:
        steps, marks = ENGINES[engine](work), [time.perf_counter()]
        first_loss = next(steps)
        marks.append(time.perf_counter())
        while len(marks) < 8 or marks[-1] - marks[1] < 1.5:
            next(steps)
            marks.append(time.perf_counter())
        first, *later = np.diff(marks)
        figures = {"ms": 1e3 * np.median(later), "first_step_s": first, "first_loss": first_loss}
        rounded = {name: round(float(value), 4) for name, value in figures.items()}
        print(json.dumps({"engine": engine, "work": work, **rounded}))


if __name__ == "__main__":
    main(*sys.argv[1:])
