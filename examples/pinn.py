"""A physics-informed network solves the heat equation, and is checked against the exact solution.

    u_t = u_xx / 10 on the unit square,  u(x, 0) = sin(pi x),  u(0, t) = u(1, t) = 0

It needs `pip install 'piragua[train]'`, and writes pinn.png.
"""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from rich.progress import track

import piragua as pg
from piragua import ops

WIDTHS, STEPS, POINTS, DIFFUSIVITY = [2, 20, 20, 20, 1], 3000, 1000, 0.1
optimizer = pg.optim.Adam(pg.optim.cosine_decay(1e-2, STEPS))


def exact(x, t):
    return np.sin(np.pi * x) * np.exp(-DIFFUSIVITY * np.pi**2 * t)


def network(layers, x, t):
    h = ops.concat([x, t], 1) * 2 - 1
    for weight, bias in layers[:-1]:
        h = ops.tanh(h @ weight + bias)
    weight, bias = layers[-1]
    # The first term meets the initial and boundary conditions, and the second is zero on them.
    return ops.sin(np.pi * x) + t * x * (1 - x) * (h @ weight + bias)


@pg.jit
def step(layers, state, x, t):
    u_x, u_t = pg.grad(network(layers, x, t), [x, t])
    (u_xx,) = pg.grad(u_x, x)
    loss = ((u_t - DIFFUSIVITY * u_xx) ** 2).mean()
    return loss, *optimizer.update(layers, pg.grad(loss, layers), state)


def main():
    rng = np.random.default_rng(0)
    layers = [
        (rng.standard_normal((m, n), "float32") / m**0.5, np.zeros(n, "float32"))
        for m, n in pairwise(WIDTHS)
    ]
    state, losses = optimizer.init(layers), []
    for _ in track(range(STEPS), "Training"):
        loss, layers, state = step(layers, state, *rng.random((2, POINTS, 1), "float32"))
        losses.append(loss)

    x, t = np.meshgrid(*[np.linspace(0, 1, 101, dtype="float32")] * 2)
    u = pg.jit(network)(layers, x.reshape(-1, 1), t.reshape(-1, 1)).reshape(x.shape)
    error = np.abs(u - exact(x, t))
    print(f"largest error against the exact solution: {error.max():.1e}")

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(13, 3.6), layout="constrained")
    left.semilogy(losses)
    left.set(title="Mean squared residual", xlabel="step")
    for axes, values, title in [(middle, u, "u"), (right, error, "Error")]:
        figure.colorbar(axes.pcolormesh(x, t, values))
        axes.set(title=title, xlabel="x", ylabel="t")
    figure.savefig("pinn.png")
    assert error.max() < 1e-3


if __name__ == "__main__":
    main()
