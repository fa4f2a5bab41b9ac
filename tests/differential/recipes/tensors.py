"""Creation, shapes, indexing, searching and control flow."""

import numpy as np
import paddle

from recipes import IS_LEGACY, often
from recipes.arithmetic import NUMBERS


def anything(d, least_rank=1):
    return d.any(least_rank, NUMBERS, low=-9, high=9)


def key(d, rank):
    def end():
        return d.pick(None, d.int(-6, 6))

    def item():
        step = d.pick(1, 1, 2, -1, -2)
        # Paddle 2.6 strays from Python where the ends of a backward slice lie outside the axis.
        ends = (None, None) if IS_LEGACY and step < 0 else (end(), end())
        return d.pick(d.int(-2, 1), slice(None), slice(*ends, step))

    items = [item() for _ in range(d.int(1, rank))]
    return (..., *items) if d.flag() else tuple(items)


def subscript(d):
    x = anything(d)
    items = list(key(d, x.ndim))
    items.insert(d.int(0, len(items)), None)
    return x[key(d, x.ndim)], x[tuple(items)]


def assignment(d):
    x = anything(d, 2)
    value = d.pick(lambda: 7, lambda: x.sum().astype(x.dtype))()
    return paddle.static.setitem(
        x * 1, d.pick(key(d, 1), (d.int(-2, 1), slice(d.int(0, 1), None, 2))), value
    )


def fancy(d):
    x, rows = d.x(4, d.size(), 5), d.index(n := d.size(), low=-4, high=4)
    return x[rows], x[rows, :, d.index(n, high=5)], x[:, 1:, [0, 3]], x[x > 0], x[d.mask(4)]


def distinct(d, count, high):
    return d.input([count], lambda rng, sizes: rng.permutation(high)[:count], "int64")


def creation(d):
    x, dtype = d.any(2), d.pick(*NUMBERS)
    return [
        paddle.full([paddle.shape(x)[0], 3], d.int(-3, 3), dtype),
        paddle.full(d.mutable([2, 3]), d.given([1.5], "float32")),
        paddle.zeros(paddle.shape(x), dtype),
        paddle.ones_like(x, dtype),
        paddle.full_like(x, d.real(-2, 2)),
        paddle.eye(d.int(1, 4), d.int(1, 4), dtype),
        paddle.assign(np.array(d.ints(3, -5, 5), dtype)),
        paddle.numel(x),
    ]


def reshape(d):
    x = d.x(d.size(), 6, d.size())
    shape = paddle.shape(x)
    return [
        x.reshape(d.pick([0, 2, -1], [-1], [0, 0, 0, 1], [3, -1, 2])),
        x.reshape([shape[0], 3, 2 * shape[2]]),
        x.reshape(d.given([-1, 3])),
        x.flatten(d.int(0, 1), d.pick(1, -1)),
    ]


def joins(d):
    shape, axis = d.shape(2), d.int(-2, 1)
    parts = [d.x(*shape) for _ in range(d.int(1, 3))]
    return paddle.concat(parts, axis), paddle.stack(parts, d.int(-3, 2))


def splits(d):
    x = d.x(d.size(), 6, 2)
    sections = d.pick(2, 3, [1, -1, 2], [d.given([4]), 2])
    return (
        paddle.split(x, sections, d.pick(1, -2)),
        paddle.chunk(x, 2, 2),
        paddle.unbind(x, -1),
        paddle.unstack(x, 2),
    )


def loop(d):
    def body(step, x):
        return step + 1, paddle.tanh(x) + step.astype("float32")

    limit, first = d.index(1, low=0, high=5), paddle.zeros([1], "int64")
    return paddle.static.nn.while_loop(
        lambda step, x: step < limit, body, [first, d.x(d.size(), 3) * 1]
    )


def branch(d):
    x = d.any()
    return paddle.static.nn.cond(x.sum() > 0, lambda: (x * 2, x.max()), lambda: (x.exp(), x.min()))


RECIPES = {
    "creation": creation,
    "arange": lambda d: [
        paddle.arange(d.int(-3, 0), d.given(d.int(1, 9), "int64"), d.int(1, 3)),
        paddle.arange(2, -1, -0.4, "float32"),
        paddle.arange(paddle.shape(d.any())[0]),
    ],
    "linspace": lambda d: paddle.linspace(d.real(-3, 3), d.given([2.5], "float32"), d.int(1, 7)),
    "meshgrid": lambda d: paddle.meshgrid([d.x(size) for size in d.shape(2, 3)]),
    "triangles": lambda d: [f(anything(d, 2), d.int(-2, 2)) for f in (paddle.tril, paddle.triu)],
    "diagonals": lambda d: [
        paddle.diag(d.x(*d.shape(1, 2)), d.int(-1, 1)),
        paddle.diagonal(d.any(2), d.int(-1, 1)),
        paddle.diag_embed(d.x(2, 3), d.int(-1, 1)),
    ],
    "reshape": often(2, reshape),
    "squeeze": lambda d: [
        paddle.squeeze(d.x(1, 3, 1, 2), d.pick(None, 0, [0, -2], [1, 2])),
        paddle.unsqueeze(anything(d), d.pick(0, -1, [0, 2], [1, -1])),
    ],
    "transpose": lambda d: [
        (x := d.x(*d.shape(3, 3))).transpose([a % 3 for a in d.axes(x, 3)]),
        x.moveaxis(0, -1),
        x.T,
    ],
    "joins": often(2, joins),
    "splits": often(2, splits),
    "expand": lambda d: [
        paddle.expand(x := d.x(n := d.size(), 1), [2, -1, 3]),
        paddle.expand_as(d.x(1, 3), d.x(2, 4, 3)),
        paddle.broadcast_to(x, paddle.shape(d.x(n, d.size()))),
        paddle.broadcast_tensors([d.x(2, 1), d.x(3)]),
    ],
    "tile": lambda d: paddle.tile(anything(d), d.mutable(d.ints(d.int(1, 4), 1, 2))),
    "repeat_interleave": often(
        2,
        lambda d: paddle.repeat_interleave(
            d.x(3, d.size()), d.pick(2, d.index(3, low=1, high=4)), 0
        ),
    ),
    "flip": lambda d: [paddle.flip(x := anything(d, 2), d.axes(x)), paddle.rot90(x, d.int(-3, 3))],
    "roll": lambda d: [
        paddle.roll(x := anything(d), d.ints(len(axes := d.axes(x)), -6, 6), axes),
        paddle.roll(x, d.int(-6, 6)),
    ],
    "subscript": often(6, subscript),
    "slice": lambda d: paddle.slice(
        anything(d, 2), [0, 1], [d.mutable(d.int(-3, 0)), 0], d.mutable([9, d.int(-1, 3) or 1])
    ),
    "strided_slice": lambda d: paddle.strided_slice(
        anything(d, 2), [0, 1], [d.int(0, 1), -1], d.mutable([9, 0]), [2, -1]
    ),
    "crop": lambda d: paddle.crop(d.x(4, 5), d.mutable([2, 3]), d.mutable(d.ints(2, 0, 2))),
    "assignment": often(4, assignment),
    "fancy": fancy,
    "fancy_assignment": lambda d: [
        paddle.static.setitem((x := d.x(4, d.size())) * 1, distinct(d, 2, 4), 5.0),
        paddle.static.setitem(x * 2, x > 0, -1.0),
    ],
    "gather": lambda d: [
        f(x := anything(d), d.index(d.size(), high=2), d.int(0, x.ndim - 1))
        for f in (paddle.gather, paddle.index_select)
    ],
    "gather_nd": lambda d: paddle.gather_nd(
        x := anything(d), d.index(*d.shape(0, 2), d.int(1, x.ndim), high=2)
    ),
    "along_axis": lambda d: [
        paddle.take_along_axis(x := d.x(3, 4), at := d.index(3, 2, high=4), 1),
        paddle.index_sample(x, at),
        paddle.take(x, at),
        paddle.put_along_axis(x, at[:, :1], d.x(3, 1), 1, d.pick("assign", "add", "mul")),
    ],
    "scatter": lambda d: paddle.scatter(
        d.x(5, n := d.size()), d.index(3, high=5), d.x(3, n), d.flag()
    ),
    "scatter_nd": lambda d: [
        paddle.scatter_nd_add(
            d.x(3, 4, 2), at := d.index(n := d.size(), 2, high=3), updates := d.x(n, 2)
        ),
        paddle.scatter_nd(at, updates, [3, 3, 2]),
    ],
    "index_put": lambda d: [
        paddle.index_put(x := d.x(4, 3), (at := distinct(d, 2, 4),), d.x(2, 3), d.flag()),
        paddle.index_add(x, at, 0, d.x(2, 3)),
    ],
    "masks": lambda d: [
        paddle.masked_select(x := anything(d), x > 0),
        paddle.nonzero(x > 0),
        paddle.masked_fill(x, x > 0, 3),
    ],
    "sort": lambda d: [f(x := d.any(), d.axis(x), d.flag()) for f in (paddle.sort, paddle.argsort)],
    "topk": often(
        2, lambda d: paddle.topk(x := d.any(), d.mutable(d.int(1, 2)), d.axis(x), d.flag())
    ),
    "kthvalue": lambda d: paddle.kthvalue(x := d.any(), d.int(1, 2), d.axis(x), d.flag()),
    "unique": lambda d: paddle.unique(d.index(d.size(5, 12), high=5), d.flag(), d.flag(), d.flag()),
    "unique_consecutive": lambda d: paddle.unique_consecutive(
        d.index(d.size(5, 12), high=3), d.flag(), d.flag()
    ),
    "searchsorted": lambda d: paddle.searchsorted(
        d.x(d.size()).round().sort(), d.any(dtypes=["float32"]).round(), d.flag(), d.flag()
    ),
    "counting": lambda d: [
        paddle.bincount(d.index(d.size(), high=6), minlength=d.int(0, 8)),
        paddle.histogram(d.x(20), 4, -3, 3),
    ],
    "diff": lambda d: paddle.diff(d.x(3, 5), axis=d.int(-2, 1)),
    "empty": lambda d: [
        (x := d.x(d.size(), 0, 3)) + 1,
        x.sum(1),
        paddle.concat([x, x], 2),
        x.transpose([1, 2, 0]),
    ],
    "random": lambda d: [
        paddle.rand(shape := paddle.shape(d.any())) < 1,
        paddle.randn(shape).isfinite(),
        paddle.randint(3, 5, shape) // 3,
        paddle.randperm(5).sort(),
    ],
    "loop": loop,
    "branch": branch,
}
