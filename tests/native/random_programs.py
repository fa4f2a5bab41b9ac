"""Seeded random networks, whose sizes are odd on purpose."""

import numpy as np

import piragua as pg
from piragua import ops

CHANNELS = [1, 2, 3, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 33, 40]
SIDES = [1, 2, 3, 5, 7, 8, 9, 13, 16, 17, 23, 37]


class Network:
    """Each step makes a [batch, channels, height, width] tensor from earlier ones."""

    def __init__(self, seed, dtype="float32"):
        self.rng = np.random.default_rng(seed)
        self.dtype = dtype

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def weights(self, *shape, fan_in=1):
        return (self.rng.standard_normal(shape) / np.sqrt(fan_in)).astype(self.dtype)

    def conv(self, x):
        channels = x.shape[1]
        groups = self.pick([1, 1, 1, *(n for n in (2, 3, channels) if channels % n == 0)])
        outputs = groups * self.pick([1, 1, 2] if groups == channels > 1 else CHANNELS[:12])
        window = self.pick([(1, 1), (1, 1), (3, 3), (3, 3), (5, 5), (1, 3), (2, 2), (3, 1)])
        strides = self.pick([(1, 1)] * 3 + [(2, 2), (2, 1), (1, 3)])
        dilation = self.pick([1, 1, 1, 2])
        paddings = [side // 2 * dilation for side in window]
        fan_in = channels // groups * np.prod(window)
        filter = self.weights(outputs, channels // groups, *window, fan_in=fan_in)
        return ops.conv2d(x, filter, strides, paddings, dilations=[dilation] * 2, groups=groups)

    def depthwise(self, x):
        side, stride = self.pick([3, 5]), self.pick([1, 1, 2])
        filter = self.weights(x.shape[1], 1, side, side, fan_in=side * side)
        return ops.conv2d(x, filter, [stride] * 2, [side // 2] * 2, groups=x.shape[1])

    def transposed_conv(self, x):
        side = self.pick([2, 2, 3])
        filter = self.weights(x.shape[1], self.pick(CHANNELS[:8]), side, side, fan_in=x.shape[1])
        return ops.conv2d_transpose(x, filter, [2, 2])

    def affine(self, x):
        shape = self.pick([(1,), (x.shape[1], 1, 1)])
        return x * self.weights(*shape) + self.weights(*shape)

    def activation(self, x):
        return self.pick([ops.relu, ops.hardswish, ops.tanh, ops.sigmoid, ops.gelu, abs])(x)

    def residual(self, x):
        filter = self.weights(x.shape[1], x.shape[1], 3, 3, fan_in=9 * x.shape[1])
        return x + ops.conv2d(x, filter, paddings=[1, 1])

    def gate(self, x):
        gated = x * ops.sigmoid(x.mean((2, 3), keepdims=True))
        return self.pick([gated, x + gated])

    def pool(self, x):
        kind = self.pick(["max", "avg"])
        return ops.pool2d(
            x, [3, 3], [2, 2], [1, 1], False, True, "NCHW", kind, False, False, "EXPLICIT"
        )

    def upsample(self, x):
        return pg.tracing.prim.repeat(x, (1, 1, 2, self.pick([1, 2])))

    def concat(self, x):
        parts = [self.activation(x), x, self.affine(x)][: self.pick([2, 3])]
        return ops.concat(parts, self.pick([1, 1, 1, 0, 2, 3]))

    def slice(self, x):
        return self.pick([x[:, : x.shape[1] // 2 + 1], x[:, :, ::2], x[..., ::-1], x[:, ::-2]])

    def shuffle(self, x):
        n, c, h, w = x.shape
        if c % 2:
            return x.transpose((0, 1, 3, 2))
        return x.reshape((n, 2, c // 2, h, w)).transpose((0, 2, 1, 3, 4)).reshape(x.shape)

    def normalize(self, x):
        return ops.softmax(x, self.pick([1, 2, 3]))

    def reduce(self, x):
        axes = self.pick([(1,), (2,), (3,), (2, 3), (0, 3), (1, 2, 3)])
        return x - self.pick([x.mean, x.max, x.min])(axes, keepdims=True)

    def attention(self, x):
        return ops.softmax(x @ x.transpose((0, 1, 3, 2)) / x.shape[3], -1) @ x

    def dense(self, x):
        last = x.transpose((0, 2, 3, 1)) @ self.weights(x.shape[1], self.pick(CHANNELS), fan_in=9)
        return last.transpose((0, 3, 1, 2))

    def __call__(self, x):
        steps = [self.conv] * 4 + [self.affine, self.activation, self.depthwise] * 2
        steps += [self.transposed_conv, self.residual, self.gate, self.pool, self.upsample]
        steps += [self.concat, self.slice, self.shuffle, self.normalize, self.reduce]
        steps += [self.attention, self.dense]
        values = [x]
        for _ in range(self.rng.integers(2, 9)):
            values.append(self.pick(steps)(values[-1]))
        return [values[-1], *[self.pick(values)] * self.pick([0, 0, 1])]


def random_program(seed):
    """A program, and inputs of a few sizes that it takes."""
    network = Network(seed, "float64" if seed % 8 == 7 else "float32")
    channels = network.pick(CHANNELS)
    shapes = [
        (network.pick([1, 2, 3, 8]), channels, network.pick(SIDES), network.pick(SIDES))
        for _ in range(3)
    ]
    is_dynamic = network.rng.random() < 0.6
    spec = pg.Spec([None, channels, None, None] if is_dynamic else shapes[0], network.dtype)
    inputs = [network.weights(*shape) for shape in (shapes if is_dynamic else shapes[:1])]
    return pg.trace(network, spec), inputs
