"""Seeded random programs of general tensor ops and control flow, on empty and tiny tensors too.

Every number is a small whole one, so each backend must give exactly the same.
"""

import numpy as np

import piragua as pg
from piragua import ops

SIZES = [0, 1, 1, 1, 2, 3, 5, 7, 8, 9, 15, 17, 33]
DTYPES = ["float32", "float32", "float64", "int64", "int32", "int16", "int8"]


class Steps:
    """Each step makes a tensor of rank 3 from one."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def axis(self):
        return self.pick([0, 1, 2])

    def along(self, x, key):
        return x[(slice(None),) * self.axis() + (key,)]

    def arithmetic(self, x):
        other = self.along(x, slice(None, None, -1))
        combine = self.pick([ops.add, ops.subtract, ops.multiply, ops.maximum, ops.minimum])
        return combine(x, other) % 7 - 3

    def logic(self, x):
        mask = self.pick([(x > 0) & (x != 2), (x < 0) | (x == 3), ~(x >= 1)])
        return self.pick([ops.where(mask, x, -x), mask.astype(x.dtype)])

    def cast(self, x):
        return x.astype(self.pick([*DTYPES, "bool"])).astype(self.pick(DTYPES))

    def total(self, x):
        axes = self.pick([(0,), (1,), (2,), (0, 2), (1, 2), (0, 1, 2)])
        total = x.astype("int32").sum(axes, keepdims=True)
        found = self.pick([total % 5, ops.any(x > 2, axes, True), ops.all(x < 3, axes, True)])
        return found.astype(x.dtype) * self.pick([1, x % 2])

    def running_total(self, x):
        return ops.cumsum(x.astype("int64"), self.axis()) % 5

    def product(self, x):
        x = x.astype(self.pick(["float32", "float64", "int64"]))
        return x @ x.transpose((0, 2, 1)) % 5

    def transpose(self, x):
        return x.transpose(self.rng.permutation(3).tolist())

    def reshape(self, x):
        a, b, c = x.shape
        return x.reshape(self.pick([(c, a, b), (a * b, 1, c), (1, a, b * c)]))

    def slice(self, x):
        bounds = [(1, None), (None, -1), (None, 1), (None, 0), (None, None, 2), (None, None, -3)]
        return self.along(x, slice(*self.pick(bounds)))

    def concat(self, x):
        return ops.concat([x, -x, x][: self.pick([1, 2, 3])], self.axis())

    def pad(self, x):
        return ops.pad(x, self.rng.integers(0, 2, 6).tolist(), 2)

    def gather(self, x):
        return ops.gather(
            np.array([2, -1, 0, 3], x.dtype), (x % 4).astype("int64").reshape([x.size])
        ).reshape(x.shape)

    def select(self, x):
        return x[x > 0][None, :, None][:, :40]

    def branch(self, x):
        flag = ops.any(x == self.pick([0, 3, 9]))
        (out,) = pg.cond(flag, *[lambda: [self.steps(x, 1).astype(x.dtype)]] * 2)
        return out

    def loop(self, x):
        turns, axis, grows = self.pick([0, 1, 3]), self.axis(), self.pick([False, True])

        def body(n, y):
            return [n > 1, n - 1, ops.concat([y, x], axis) if grows else (y + x) % 3]

        count = ops.any(x > 9).astype("int64") + turns
        return pg.while_loop(count > 0, body, [count, x])[1]

    def scan(self, x):
        def body(carried, row):
            return [(carried + row) % 5, carried]

        return pg.scan(body, [x.sum(0).astype(x.dtype) * 0], [x], self.pick([False, True]))[-1]

    def steps(self, x, count):
        steps = [self.arithmetic, self.logic, self.cast, self.total, self.running_total]
        steps += [self.product, self.transpose, self.reshape, self.slice, self.concat, self.pad]
        steps += [self.gather, self.select, self.branch, self.loop, self.scan]
        for _ in range(count):
            x = self.pick(steps)(x)
        return x

    def __call__(self, x):
        middle = self.steps(x, self.pick([1, 2]))
        return [self.steps(middle, self.pick([1, 2, 3])), middle > 0]


def tensor_program(seed):
    """A program, and inputs of a few sizes that it takes."""
    steps = Steps(seed)
    dtype = steps.pick(DTYPES)
    spec = [steps.pick([None, steps.pick(SIZES)]) for _ in range(3)]
    shapes = [[steps.pick(SIZES[:9]) if n is None else n for n in spec] for _ in range(3)]
    inputs = [steps.rng.integers(-3, 4, shape).astype(dtype) for shape in shapes]
    return pg.trace(steps, pg.Spec(spec, dtype)), inputs
