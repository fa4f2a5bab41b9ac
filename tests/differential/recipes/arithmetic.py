"""Elementwise functions, reductions and products."""

from functools import partial

import paddle

from recipes import IS_LEGACY, often

NUMBERS = ("float32", "float64", "int32", "int64")
# Paddle 2.6 truncates to float16, where everyone else rounds.
HALF = "float32" if IS_LEGACY else "float16"


def unary(names, d, dtypes=("float32", "float64"), **bounds):
    x = d.any(0, dtypes, **bounds)
    return [getattr(paddle, name)(x) for name in names.split()]


def broadcastable(d, dtype, low=-9, other_low=-9):
    shape = d.shape(0)
    other = [d.pick(size, size, 1) for size in shape[d.int(0, len(shape)) :]]
    shapes = d.pick((shape, other), (other, shape))
    return [
        d.x(*s, low=least, high=9, dtype=dtype)
        for s, least in zip(shapes, (low, other_low), strict=True)
    ]


def binary(names, d, dtypes=NUMBERS, **bounds):
    x, y = broadcastable(d, d.pick(*dtypes), **bounds)
    return [getattr(paddle, name)(x, y) for name in names.split()]


def divisions(d):
    x, y = broadcastable(d, d.pick(*NUMBERS), other_low=1)
    y = y * d.pick(1, -1)
    return x / y, x % y, x // y if "int" in str(x.dtype).lower() else x


def with_numbers(d):
    x, number = d.any(0, NUMBERS, low=1, high=9), d.pick(2, 3, 1.5)
    return x + number, number - x, x * number, x / number, number / x, x**2, -x, x > number, x % 2


def reductions(names, d, dtypes=("float32", "float64")):
    x = d.any(1, dtypes)
    axis, keepdim = d.pick(None, d.axis(x), d.axes(x)), d.flag()
    return [getattr(paddle, name)(x, axis=axis, keepdim=keepdim) for name in names.split()]


def along_axis(name, d, dtypes=("float32", "float64"), **attrs):
    x = d.any(1, dtypes)
    return getattr(paddle, name)(x, d.axis(x), **{key: d.flag() for key in attrs})


def matmul(d):
    rows, depth, columns, batch = d.size(), d.size(), d.size(), d.shape(0, 2)
    flip_x, flip_y = d.flag(), d.flag()
    left = [*batch, *[rows, depth][:: -1 if flip_x else 1]]
    right = [*batch[d.int(0, 2) :], *[depth, columns][:: -1 if flip_y else 1]]
    x, y = (d.x(*d.pick(shape, shape, [depth])) for shape in (left, right))
    return paddle.matmul(x, y, flip_x and x.ndim > 1, flip_y and y.ndim > 1)


def einsum(d):
    equation = d.pick(
        "bij,bjk->bik",
        "bhid,bhjd->bhij",
        "ij->ji",
        "i,j->ij",
        "ij,ij->",
        "bij->b",
        "ij,jk,kl->il",
        "ii->i",
    )
    sizes = {letter: d.size() for letter in equation}
    terms = equation.partition("->")[0].split(",")
    return paddle.einsum(equation, *(d.x(*map(sizes.get, term)) for term in terms))


def parts(z):
    return paddle.real(z), paddle.imag(z)


def spectra(d):
    x, norm = d.x(d.size(), d.int(4, 9), d.int(4, 9)), d.pick("backward", "forward", "ortho")
    half = paddle.fft.rfft(x, d.pick(None, 6), d.int(1, 2), norm)
    return (
        parts(half),
        half.abs(),
        paddle.fft.irfft(half, norm=norm),
        parts(paddle.fft.fft2(x, norm=norm)),
    )


def well_conditioned(d):
    x = d.x(d.size(), 3, 3, low=-1, high=1)
    return x @ x.transpose([0, 2, 1]) + paddle.eye(3)


RECIPES = {
    "smooth": partial(unary, "exp expm1 sin cos atan sinh cosh asinh erf square neg stanh deg2rad"),
    "positive": partial(unary, "log log2 log10 log1p sqrt rsqrt reciprocal", low=0.1),
    "special": partial(unary, "lgamma digamma", low=0.1),
    "within_one": partial(unary, "asin acos atanh erfinv tan logit", low=0.05, high=0.95),
    "above_one": partial(unary, "acosh", low=1.1),
    "rounding": partial(unary, "floor ceil round trunc frac sign abs"),
    "halves": lambda d: paddle.round(d.index(9, low=-9, high=9).astype("float32") / 2),
    "classification": lambda d: [
        f(paddle.log(d.any().round()))
        for f in (paddle.isnan, paddle.isinf, paddle.isfinite, paddle.nan_to_num)
    ],
    "binary": often(3, partial(binary, "add subtract multiply maximum minimum fmax fmin")),
    "real_binary": partial(binary, "logaddexp hypot", dtypes=["float32"]),
    "unbroadcast": lambda d: [
        f(d.x(*(s := d.shape())).round(), d.x(*s)) for f in (paddle.atan2, paddle.heaviside)
    ],
    "pow": lambda d: [
        paddle.pow(*(pair := broadcastable(d, "float32", low=1))),
        pair[0] ** d.pick(-1, 0.5, 3, 2.5),
    ],
    "comparisons": often(
        2, partial(binary, "equal not_equal less_than less_equal greater_than greater_equal")
    ),
    "logical": partial(binary, "logical_and logical_or logical_xor", dtypes=["int32", "float32"]),
    "bitwise": partial(binary, "bitwise_and bitwise_or bitwise_xor", dtypes=["int32", "int64"]),
    "negations": lambda d: [paddle.logical_not(x := d.mask(*d.shape())), ~x, ~d.any(0, ["int32"])],
    "divisions": often(3, divisions),
    "with_numbers": often(3, with_numbers),
    "closeness": lambda d: [
        f(x := d.any(), x * 1.01, atol=0.02) for f in (paddle.isclose, paddle.allclose)
    ],
    "scale": lambda d: (
        paddle.scale(
            d.any(0, NUMBERS),
            d.mutable([2.0], "float32") if d.flag() else 3,
            d.int(-2, 2),
            d.flag(),
        )
        if d.flag()
        else paddle.scale(d.any(), 0.3, 0.7, d.flag())
    ),
    "clip": lambda d: paddle.clip(
        d.any(0, ["float32"]), d.pick(None, -1.0, d.given([-0.5], "float32")), d.pick(None, 1.5)
    ),
    "cast": often(
        3,
        lambda d: d.any(0, NUMBERS, low=0).astype(
            d.pick(*NUMBERS, "bool", "uint8", "int8", "int16", HALF)
        ),
    ),
    "lerp": lambda d: paddle.lerp(*broadcastable(d, "float32"), d.real(0, 1)),
    "add_n": lambda d: paddle.add_n([d.x(*shape) for shape in [d.shape()] * d.int(1, 4)]),
    "where": lambda d: paddle.where((pair := broadcastable(d, d.pick(*NUMBERS)))[0] > 0, *pair),
    "sums": often(3, partial(reductions, "sum prod max min amax amin", dtypes=NUMBERS)),
    "statistics": often(
        2, partial(reductions, "mean var std logsumexp nansum nanmean count_nonzero")
    ),
    "truth": lambda d: [
        f(x := d.mask(*d.shape()), d.pick(None, d.axes(x)), keepdim=d.flag())
        for f in (paddle.all, paddle.any)
    ],
    "count": lambda d: d.mask(*d.shape()).sum(d.int(-1, 0)),
    **{name: partial(along_axis, name, keepdim=True) for name in ("argmax", "argmin", "median")},
    **{
        name: partial(along_axis, name)
        for name in ("cumsum", "cumprod", "cummax", "cummin", "logcumsumexp")
    },
    "flat": lambda d: [
        paddle.argmax(x := d.any()),
        paddle.cumsum(x),
        paddle.argmin(x, keepdim=True, dtype="int32"),
    ],
    "norm": often(
        2,
        lambda d: paddle.linalg.norm(
            x := d.any(), d.pick(0, 1, 2, 2.5, float("inf"), -float("inf")), d.axis(x), d.flag()
        ),
    ),
    "frobenius": lambda d: paddle.linalg.norm(d.any(2), "fro", d.pick(None, [0, 1]), d.flag()),
    "distances": lambda d: [
        paddle.dist(x := d.x(n := d.size(), 4), d.x(n, 4), d.int(1, 3)),
        paddle.cdist(x, d.x(3, 4)),
    ],
    "matmul": often(4, matmul),
    "products": lambda d: [
        paddle.bmm(d.x(n := d.size(), 2, 3), d.x(n, 3, 4)),
        paddle.mv(x := d.x(n, 3), v := d.x(3)),
        paddle.dot(v, v),
        paddle.outer(v, v),
        paddle.addmm(d.x(1, 2), x, d.x(3, 2), 0.5, 2.0),
        paddle.cross(x, d.x(n, 3), 1),
        paddle.kron(d.x(2, 2), d.x(2, 3)),
        paddle.trace(x, d.int(-1, 1)),
    ],
    "tensordot": lambda d: paddle.tensordot(d.x(2, 3, 4), d.x(3, 4, 5), 2),
    "einsum": often(3, einsum),
    "spectra": often(2, spectra),
    "stft": lambda d: paddle.abs(paddle.signal.stft(d.x(2, 40), 8, d.int(2, 4), center=d.flag())),
    "inverse": lambda d: paddle.linalg.inv(well_conditioned(d)),
    "determinant": lambda d: paddle.linalg.det(well_conditioned(d)),
    "cholesky": lambda d: paddle.linalg.cholesky(well_conditioned(d), d.flag()),
    "solve": lambda d: paddle.linalg.solve(x := well_conditioned(d), x[..., :2] + 1),
}
