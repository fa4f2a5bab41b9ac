"""Tensor ops at their edges: 0-D and empty tensors, odd bounds, NaN, ties, computed attributes."""

from functools import partial

import numpy as np
import paddle
from paddle.nn import functional
from paddle.static import setitem

from recipes import IS_LEGACY, often
from recipes.legacy import op


def ties(d, *shape, nan=False):
    """Few distinct values. Paddle's sort is stable only up to 16 of them."""
    choices = [-1, 0, 2, 2.5, np.inf] + [np.nan] * nan
    return d.input(shape, lambda rng, sizes: rng.choice(choices, sizes), "float32")


def counter(d, low, high):
    return d.index(low=low, high=high)


def strided(d):
    # Past the end of the axis, Paddle 2.6 reads out of bounds.
    start, end = d.ints(2, -8, 3 if IS_LEGACY else 8)
    return paddle.strided_slice(
        d.x(2, d.size(4, 6)), [1], *map(d.mutable, ([start], [end], [d.pick(1, 2, -1, -2)]))
    )


def assignment(d):
    x = d.x(n := d.size(), 6, 3)
    key, shape = d.pick(
        (np.s_[:, 2], [n, 3]),
        (np.s_[:, 1:3], [2, 1]),
        (np.s_[:, None, 1:3], [n, 1, 2, 3]),
        (np.s_[:, 4, None], [n, 1, 3]),
        (np.s_[None, :, -1, 1:], [1, n, 2]),
        (np.s_[:, ::-2], [3, 3]),
        (np.s_[:, 4:0:-3, ::2], [2, 2]),
        (np.s_[-1], [1, 6, 3]),
        (np.s_[:, 3:3], []),
        (np.s_[..., -1], []),
    )
    return setitem(x * 1, key, d.x(*shape))


def counted_assignment(d):
    x, at = d.x(d.size(), 6, 3), counter(d, 0, 4)
    return [
        setitem(x * 1, (slice(None), at), d.x(3)),
        setitem(x * 2, (slice(None), slice(at, at + 2)), d.x(2, 3)),
        setitem(x * 3, (slice(None), slice(at, None)), 7.0),
    ]


def changed_shape(d):
    x = d.x(d.size(), d.size(), 4)
    return x.reshape(setitem(paddle.shape(x) * 1, 2, -1))


def put(reduce, d):
    x, at = d.x(3, d.size(4, 5)), d.index(3, 4, high=3)
    return paddle.put_along_axis(x, at, d.x(3, 4), 1, reduce, d.flag(), broadcast=False)


def padded(mode, d):
    rank = d.int(1, 3)
    layout = d.pick(*[("NCL", "NLC"), ("NCHW", "NHWC"), ("NCDHW", "NDHWC")][rank - 1])
    widths = d.ints(2 * rank, 0, 2 if mode == "reflect" else 5)
    x = d.x(*(d.size(3, 4) for _ in range(rank + 2)))
    return functional.pad(x, d.mutable(widths), mode, 1.5, data_format=layout)


def median(function, d):
    x, keepdim = ties(d, 3, n := d.size(4, 7), nan=d.flag()).clip(-9, 9), d.flag()
    lower = [] if IS_LEGACY else function(x + d.x(3, n), 1, keepdim, "min")
    return function(x, d.pick(None, 0, -1), keepdim), lower


def first_unique(d):
    attrs = {"dtype": int(paddle.int64), "is_sorted": False}
    return op("unique", {"X": d.x(d.size(8, 12)).round()}, attrs, "Out", "Index")


RECIPES = {
    "scalars": lambda d: [
        (x := d.x()).flatten(),
        x.reshape([1, -1]),
        x.squeeze(0),
        x.unsqueeze(-1),
        x.expand([2]),
        x.tile([2, 1]),
        paddle.stack([x, x]),
        paddle.flip(x, []),
        paddle.topk(x, 1),
        paddle.argsort(x),
        paddle.kthvalue(x, 1),
        paddle.numel(x),
    ],
    "scalar_indices": lambda d: [
        paddle.gather(x := d.x(4, d.size()), at := counter(d, 0, 2), d.int(0, 1)),
        paddle.scatter(d.x(4, 3), at, d.x(3)),
        x[at],
        x[:, at],
        x[at - 2],
        x[at:],
        x[: at - 3],
        functional.one_hot(at, 3),
    ],
    "nothing_found": lambda d: [
        found := paddle.masked_select(x := d.x(d.size()), x > 9),
        paddle.gather(x, paddle.nonzero(x > 9)),
        paddle.concat([found, x]),
        found[:2],
    ],
    "strided": often(12, strided),
    "slice": often(
        4, lambda d: paddle.slice(d.x(d.size()), [0], [d.int(-7, 7)], d.mutable([d.int(-7, 7)]))
    ),
    "reversed": often(2, lambda d: [(x := d.x(d.size(), 5))[::-1], x[:, 3::-2], x[:0:-1]]),
    "assignment": often(10, assignment),
    "counted_assignment": counted_assignment,
    "changed_shape": changed_shape,
    "listed_values": lambda d: setitem(d.x(3, 4) * 1, np.s_[1:, ::2], np.float32([[1, 2], [3, 4]])),
    "given_shapes": lambda d: [
        (x := d.x(d.size(), 1, 6)).reshape(d.given(d.pick([0, -1, 2], [-1, 0, 0]))),
        x.expand(d.given([-1, 2, -1])),
        x.tile(d.given([2, 1, 2])),
        paddle.roll(x, d.given([d.int(-9, 9)], "int64"), 2),
    ],
    "smaller_indices": lambda d: paddle.take_along_axis(
        d.x(4, 5, 3), d.index(2, 7, 2, high=5), 1, broadcast=False
    ),
    "broadcast_indices": lambda d: paddle.take_along_axis(
        d.x(d.size(), 5), d.index(1, 3, high=5), 1
    ),
    "mask_and_index": lambda d: paddle.index_put(
        d.x(3, 4), (d.given([True, False, True], "bool"), d.index(2, high=4)), d.x(2)
    ),
    "mask_rows": lambda d: setitem(d.x(n := d.size(), 3) * 1, d.mask(n), d.x(3)),
    **{
        f"put_{name}": partial(put, name)
        for name in ("assign", "add", "mul", "amax", "amin", "mean")
    },
    **{
        f"pad_{mode}": often(2, partial(padded, mode))
        for mode in ("constant", "reflect", "replicate", "circular")
    },
    "pad_every_axis": lambda d: functional.pad(d.x(d.size(), 3), d.ints(4, 0, 2), value=-1.0),
    "pad_cuts": lambda d: functional.pad(d.x(2, 2, 4, d.size(4, 6)), [-1, 2, 1, -2]),
    "embedding": lambda d: functional.embedding(
        d.index(d.size(), 3, high=4), d.x(4, 3), d.int(-4, 3)
    ),
    "multiplex": lambda d: paddle.multiplex(
        [d.x(3, 2), d.x(3, 2)], d.index(3, 1, high=2, dtype="int32")
    ),
    "shard_index": lambda d: paddle.shard_index(d.index(9, 1, high=7), 7, 2, d.int(0, 1)),
    # Which of equal elements Paddle's topk names is left to its C++ library.
    "topk": often(
        2, lambda d: paddle.topk(ties(d, 3, 9, nan=True), d.int(1, 9), largest=d.flag())[0]
    ),
    "argsort": often(2, lambda d: paddle.argsort(ties(d, 3, 9, nan=True), descending=d.flag())),
    "kthvalue": lambda d: paddle.kthvalue(ties(d, 3, 9, nan=True), d.int(1, 9))[0],
    "mode": often(2, lambda d: paddle.mode(ties(d, 3, d.size(5, 9)), d.int(-1, 0), d.flag())),
    "median": often(3, partial(median, paddle.median)),
    "quantile": lambda d: paddle.quantile(d.x(3, 7), [0.2, 0.75], 1),
    "search_rows": often(
        2,
        lambda d: paddle.searchsorted(
            ties(d, 3, 6).clip(-9, 9).sort(), ties(d, 3, 9, nan=True), right=d.flag()
        ),
    ),
    "unique_rows": lambda d: [
        paddle.unique(x := d.index(d.size(5, 9), 2, high=2), True, True, True, axis=0),
        paddle.unique_consecutive(x, True, True, axis=0),
        paddle.unique(x, True, True, True),
    ],
    "weighted_counts": lambda d: paddle.bincount(
        d.index(9, high=4), d.x(9, dtype=d.pick("float32", "float64", "int32"))
    ),
    "histogram": lambda d: [paddle.histogram(d.x(20), 5), paddle.histogram(d.index(5, high=1), 3)],
    "ranges": lambda d: [
        paddle.arange(d.given(d.int(3, 9), "int64"), -2, -d.int(1, 3)),
        paddle.arange(0, d.given(d.pick(0.3, 0.7, 2.1), "float32"), 0.1, "float32"),
        paddle.linspace(-3, 10, d.int(1, 7), "int32"),
        paddle.logspace(-1, 2, d.int(1, 5), 3.0),
    ],
    "triangle_indices": lambda d: [
        f(d.int(1, 4), d.int(1, 4), d.int(-1, 0))
        for f in (paddle.tril_indices, paddle.triu_indices)
    ],
    "diagonals": lambda d: [
        paddle.diag(d.x(3), d.int(-2, 2), 7),
        paddle.diagonal(x := d.x(3, 2, 4), d.int(-2, 2), 2, 0),
        paddle.diag_embed(x, d.int(-2, 2), 2, 0),
        paddle.diagflat(x),
        paddle.diagonal_scatter(d.x(3, 4), d.x(3), 1),
    ],
    "dropout": often(
        2,
        lambda d: functional.dropout(
            d.any(), 0.3, training=False, mode=d.pick("upscale_in_train", "downscale_in_infer")
        ),
    ),
    "dropout_scale": lambda d: functional.dropout(paddle.ones([200]) * d.x(1).abs(), 0.2).max(),
    "certain_draws": lambda d: [
        paddle.bernoulli((x := d.mask(3, 9)).astype("float32")),
        paddle.multinomial(paddle.eye(4), 3, True),
        paddle.multinomial(x[0].astype("float32") + 1, 9).sort(),
    ],
}

if IS_LEGACY:
    RECIPES |= {
        "top_k": lambda d: op("top_k", {"X": d.x(d.size(), 5)}, {"k": 2}, "Out", "Indices"),
        "crop": lambda d: op("crop", {"X": d.x(4, 5), "Y": d.x(2, 3)}, {"offsets": [1, 2]}),
        "crop_to_end": lambda d: paddle.crop(d.x(4, 5), [-1, 2], [1, 2]),
        "first_unique": first_unique,
        "batch_size_like": lambda d: op(
            "fill_constant_batch_size_like",
            {"Input": d.x(2, d.size())},
            {"shape": [-1, 3], "input_dim_idx": 1, "value": 1.0, "str_value": "2.5"},
        ),
        "fill_diagonal": often(
            3,
            lambda d: op(
                "fill_diagonal",
                {"X": d.x(d.int(2, 9), 3)},
                {"value": 7.0, "offset": d.int(-1, 1), "wrap": d.flag()},
            ),
        ),
    }
else:
    RECIPES |= {
        "empty_shapes": lambda d: [
            (x := d.x(0, 3, d.size())).flatten(1),
            x.reshape([3, 0]),
            x.unsqueeze(1),
            paddle.split(x, [1, 2], 1),
            paddle.concat([x, x]),
        ],
        "negative_indices": lambda d: [
            paddle.gather_nd(x := d.x(4, 3), at := d.index(3, 2, low=-3, high=0)),
            x[at[:, 0]],
            paddle.index_put(x, (at[:, 0], at[:, 1]), d.x(3), True),
        ],
        "nanmedian": often(3, partial(median, paddle.nanmedian)),
    }
