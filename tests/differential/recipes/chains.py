"""Random chains of ops, where fusion, layouts and symbolic sizes meet. No step amplifies errors."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from recipes import evaluated, often

CHANNELS = 8


def convolution(d, x):
    window, groups = d.pick(1, 3), d.pick(1, 2, CHANNELS)
    return nn.Conv2D(CHANNELS, CHANNELS, window, d.int(1, 2), window // 2, groups=groups)(x)


def as_tokens(d, x):
    tokens = x.flatten(2).transpose([0, 2, 1])
    tokens = d.pick(nn.Linear(CHANNELS, CHANNELS), nn.MultiHeadAttention(CHANNELS, 2))(tokens)
    shape = paddle.shape(x)
    return tokens.transpose([0, 2, 1]).reshape([0, CHANNELS, shape[2], shape[3]])


def skip(d, x):
    inner = d.pick(*IMAGE_STEPS[:6])(d, x)
    resized = F.interpolate(inner, paddle.shape(x)[2:], mode=d.pick("nearest", "bilinear"))
    return nn.Conv2D(2 * CHANNELS, CHANNELS, 1)(paddle.concat([x, resized], 1))


IMAGE_STEPS = [
    convolution,
    convolution,
    lambda d, x: nn.Conv2DTranspose(CHANNELS, CHANNELS, d.int(2, 3), 2)(x),
    lambda d, x: d.pick(F.max_pool2d, F.avg_pool2d)(x, 3, d.int(1, 2), 1),
    lambda d, x: F.adaptive_avg_pool2d(x, d.ints(2, 2, 5)),
    lambda d, x: F.interpolate(x, scale_factor=d.pick(2, 1.5), mode=d.pick("nearest", "bilinear")),
    lambda d, x: evaluated(nn.BatchNorm2D(CHANNELS))(x),
    lambda d, x: nn.GroupNorm(2, CHANNELS, epsilon=0.1)(x),
    lambda d, x: d.pick(F.relu, F.hardswish, F.silu, F.gelu, F.tanh, F.relu6)(x),
    lambda d, x: x * F.hardsigmoid(nn.Conv2D(CHANNELS, CHANNELS, 1)(F.adaptive_avg_pool2d(x, 1))),
    lambda d, x: x + nn.Conv2D(CHANNELS, CHANNELS, 3, padding="SAME")(x),
    lambda d, x: paddle.concat(paddle.split(x, [3, 5], 1)[::-1], 1),
    lambda d, x: F.channel_shuffle(x, 2),
    lambda d, x: F.pixel_shuffle(nn.Conv2D(CHANNELS, 4 * CHANNELS, 1)(x), 2),
    lambda d, x: F.pad(x, d.ints(4, 0, 2), d.pick("constant", "replicate")),
    lambda d, x: x[:, :, :: d.int(1, 2), :: d.pick(-1, 2)],
    lambda d, x: x.transpose([0, 1, 3, 2]),
    as_tokens,
    skip,
]

TENSOR_STEPS = [
    lambda d, x: d.pick(paddle.tanh, paddle.sin, paddle.abs, F.sigmoid, F.softplus)(x),
    lambda d, x: x * d.real(-1, 1) + d.real(-1, 1),
    lambda d, x: x - d.pick(paddle.mean, paddle.max, paddle.min)(x, d.axes(x), keepdim=True),
    lambda d, x: d.pick(paddle.mean, paddle.max)(x, d.axis(x)).unsqueeze(d.int(0, 1)),
    lambda d, x: d.pick(F.softmax, F.log_softmax, paddle.cumsum)(x, d.axis(x)),
    lambda d, x: x.transpose([axis % x.ndim for axis in d.axes(x, x.ndim)]),
    lambda d, x: x.flatten(0, 1).unsqueeze(d.int(-2, 1)),
    lambda d, x: paddle.concat([x, x.cos()], d.axis(x)),
    lambda d, x: paddle.stack([x, -x], -1).flatten(-2),
    lambda d, x: paddle.flip(x, d.axes(x)),
    lambda d, x: paddle.roll(x, d.int(-3, 3), d.axis(x)),
    lambda d, x: paddle.tile(x, d.ints(2, 1, 2)),
    lambda d, x: x[..., :: d.int(1, 2), -d.int(1, 4) :],
    lambda d, x: paddle.gather(x, d.index(d.size(), high=1), d.int(0, 1)),
    lambda d, x: paddle.matmul(x, x, transpose_y=True).tanh(),
    lambda d, x: paddle.where(x > 0, x, x * 0.1),
    lambda d, x: paddle.maximum(x, x[:1]),
    lambda d, x: paddle.sort(x, d.axis(x)),
    lambda d, x: paddle.tril(x, d.int(0, 1)),
    lambda d, x: x / paddle.shape(x)[-1].astype("float32"),
]


def chain(d, x, steps):
    results = [x]
    for _ in range(d.int(3, 7)):
        results.append(d.pick(*steps)(d, results[-1]))
    return results[-1], d.pick(*results[1:])


RECIPES = {
    "image": often(
        12,
        lambda d: chain(d, d.x(d.size(1, 2), CHANNELS, d.size(5, 12), d.size(5, 12)), IMAGE_STEPS),
    ),
    "tensor": often(12, lambda d: chain(d, d.x(*d.shape(2)), TENSOR_STEPS)),
}
