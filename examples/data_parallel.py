"""Fit a small network with the batch split over MPI ranks.

mpiexec -n 2 python examples/data_parallel.py weights.npz
"""

import sys

import numpy as np

import piragua as pg
from piragua import distributed

STEPS, BATCH = 200, 256
optimizer = pg.optim.SGD(0.1, momentum=0.9)


@pg.jit(threads=1)
def step(params, state, x, y):
    prediction = pg.ops.tanh(x @ params["hidden"] + params["bias"]) @ params["output"]
    loss = ((prediction - y) ** 2).mean()
    loss, grads = distributed.average((loss, pg.grad(loss, params)))
    return loss, *optimizer.update(params, grads, state)


def main(path):
    world = distributed.init()
    rng = np.random.default_rng(0)  # One seed: every rank starts from the same weights.
    shapes = {"hidden": (2, 16), "bias": (16,), "output": (16, 1)}
    params = {name: 0.3 * rng.standard_normal(shape, "float32") for name, shape in shapes.items()}
    state = optimizer.init(params)
    for _ in range(STEPS):
        x = rng.uniform(-1, 1, (BATCH, 2)).astype("float32")[world.rank :: world.size]
        loss, params, state = step(params, state, x, np.sin(2 * x[:, :1]) + x[:, 1:] ** 2)
    if world.rank == 0:
        print(f"loss {loss:.4f} after {STEPS} steps on {world.size} ranks")
        np.savez(path, **params)


if __name__ == "__main__":
    main(sys.argv[1])
