"""A recipe takes a `Draw`, builds a small random program in Paddle, and returns its results.

Each module is a family, with its recipes by name in `RECIPES`.
"""

import random

import numpy as np
import paddle

IS_LEGACY = paddle.__version__.startswith("2.")


class Free(int):
    """A size that a dynamic export leaves open. It is `other` in the second run."""

    def __new__(cls, size, other):
        free = super().__new__(cls, size)
        free.other = other
        return free

    def times(self, factor):
        return Free(self * factor, self.other * factor)


class Draw:
    def __init__(self, seed, dynamic):
        self._random = random.Random(seed)
        self._numbers = np.random.default_rng(self._random.getrandbits(32))
        self.inputs, self.feeds = [], [{}, {}] if dynamic else [{}]

    def pick(self, *choices):
        return self._random.choice(choices)

    def flag(self):
        return self.pick(False, True)

    def int(self, low, high):
        return self._random.randint(low, high)

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def real(self, low, high):
        return round(self._random.uniform(low, high), 2)

    def axis(self, x):
        return self.int(-x.ndim, x.ndim - 1)

    def axes(self, x, least=1):
        """Distinct axes, in any order and of either sign."""
        chosen = self._random.sample(range(x.ndim), self.int(least, x.ndim))
        return [axis - x.ndim * self.flag() for axis in chosen]

    def size(self, low=2, high=5):
        return Free(*self.ints(2, low, high))

    def shape(self, low=1, high=4):
        return [self.size() for _ in range(self.int(low, high))]

    def input(self, shape, make, dtype):
        """An input whose values are `make(generator, shape)`."""
        name, dynamic = f"x{len(self.inputs)}", len(self.feeds) > 1
        declared = [-1 if dynamic and isinstance(size, Free) else int(size) for size in shape]
        self.inputs.append(paddle.static.data(name, declared, dtype))
        for run, feed in enumerate(self.feeds):
            sizes = [getattr(size, "other", size) if run else int(size) for size in shape]
            feed[name] = np.asarray(make(self._numbers, tuple(sizes))).astype(dtype)
        return self.inputs[-1]

    def x(self, *shape, low=-3, high=3, dtype="float32"):
        return self.input(shape, lambda rng, sizes: rng.uniform(low, high, sizes), dtype)

    def index(self, *shape, high, low=0, dtype="int64"):
        return self.input(shape, lambda rng, sizes: rng.integers(low, high, sizes), dtype)

    def mask(self, *shape):
        return self.index(*shape, high=2, dtype="bool")

    def given(self, value, dtype="int32"):
        """A known value that the program only learns when it is run."""
        return self.input(np.shape(value), lambda rng, sizes: value, dtype)

    def mutable(self, value, dtype="int32"):
        """An attribute as itself, or as a tensor."""
        return self.pick(lambda: value, lambda: value, lambda: self.given(value, dtype))()

    def any(self, least_rank=1, dtypes=("float32", "float32", "float64"), **bounds):
        return self.x(*self.shape(least_rank), dtype=self.pick(*dtypes), **bounds)

    def shake(self, parameter):
        """Moves a parameter off its initial value, which is often all zeros or all ones."""
        values = np.array(parameter)
        if values.dtype.kind == "f" and values.size and values.min() == values.max():
            shaken = values + self._numbers.uniform(-0.4, 0.4, values.shape)
            parameter.set(shaken.astype(values.dtype), paddle.CPUPlace())


def evaluated(layer):
    layer.eval()
    return layer


def both(function, layer, *inputs, **attrs):
    """A function of `paddle.nn.functional`, and the layer that wraps it."""
    return function(*inputs, **attrs), evaluated(layer(**attrs))(*inputs)


def often(weight, recipe):
    """A recipe with many attributes gets `weight` times the rounds."""

    def weighted(draw):
        return recipe(draw)

    weighted.weight = weight
    return weighted
