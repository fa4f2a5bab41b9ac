"""Random ops. The IR is pure, so each is a function of a key: equal keys give equal numbers.

Element i is a hash of i and the key, so the numbers do not depend on threads or vector widths.
"""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType, Shape
from piragua.ir.dims import product
from piragua.ir.types import DTYPES, FLOAT32, FLOAT64, INT64, is_float, is_integer
from piragua.ops.creation import batch_size_like
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, iota, ops, prim, require
from piragua.tracing.samples import case, f32, i32, i64

_U32 = DTYPES["u32"]
_PRECISION = {"float16": 11, "bfloat16": 8, "float32": 24, "float64": 53}


def _mixed(bits: Any) -> Any:
    """MurmurHash3's finalizer, on arrays or tensors: each input bit flips half of the output."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits = (bits ^ (bits // 2**shift)) * factor
    return bits ^ (bits // 2**16)


@rules("stateless_uniform")
class StatelessUniform:
    """Uniform numbers in [0, 1). The key is any few integers, such as a step and a layer."""

    samples = [
        case(i64[2], shape=(3, 37)),
        *(case(i32[()], shape=(19,), dtype=name) for name in ("float16", "float64")),
    ]

    def reference(key: Array, *, shape: tuple[int, ...], dtype: DType) -> Array:
        state = np.full(1, 0x9E3779B9, _U32)
        for word in key.astype("<i8").ravel().view("<u4"):
            state = _mixed(state + word)
        counter = np.arange(np.prod(shape), dtype=_U32).reshape(shape)
        high = _mixed(_mixed(counter + state) ^ _mixed(~state).item())
        bits = high.astype(np.uint64) << 32 | _mixed(high + state)
        precision = _PRECISION[dtype.name]
        return np.reshape((bits >> (64 - precision)) / 2**precision, shape)

    def decompose(key: Tensor, *, shape: Shape, dtype: DType) -> Tensor:
        if not is_integer(key.dtype) or not is_float(dtype):
            raise InferError(f"the key must hold integers and dtype be a float, got {key}, {dtype}")
        state = as_tensor(0x9E3779B9, _U32)
        for number in key.astype(INT64).reshape([key.size]):
            for word in (number & 0xFFFFFFFF, number // 2**32 & 0xFFFFFFFF):
                state = _mixed(state + word.astype(_U32))
        counter = iota([product(shape)]).reshape(shape).astype(_U32)
        high: Tensor = _mixed(_mixed(counter + state) ^ _mixed(~state))
        if dtype == FLOAT64:
            low: Tensor = _mixed(high + state) // 2**11
            return high.astype(dtype) * 2.0**-32 + low.astype(dtype) * 2.0**-53
        steps = 1 << _PRECISION[dtype.name]
        return ((high // ((1 << 32) // steps)).astype(FLOAT32) * (1 / steps)).astype(dtype)


def _draws(key: Any, shape: tuple[int, ...], dtype: DType = FLOAT64) -> Array:
    return StatelessUniform.reference(np.asarray(key), shape=shape, dtype=dtype)


def _at_least_single(dtype: DType) -> DType:
    if not is_float(dtype):
        raise InferError(f"dtype must be a float type, got {dtype}")
    return FLOAT64 if dtype == FLOAT64 else FLOAT32


@rules("stateless_gaussian")
class StatelessGaussian:
    """Standard normal numbers, for a key like that of `stateless_uniform`."""

    samples = [case(i64[2], shape=(3, 37)), case(i32[()], shape=(), dtype="float64")]

    def reference(key: Array, *, shape: tuple[int, ...], dtype: DType) -> Any:
        radius, angle = _draws(key, (2, *shape), _at_least_single(dtype))
        return np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * angle)

    def decompose(key: Tensor, *, shape: Shape, dtype: DType) -> Tensor:
        radius, angle = ops.stateless_uniform(key, (2, *shape), _at_least_single(dtype))
        return (ops.sqrt(-2 * ops.log(1 - radius)) * ops.cos(2 * math.pi * angle)).astype(dtype)


@rules("uniform")
class Uniform:
    """Uniform numbers from `min` to `max`."""

    samples = [case(shape=(3, 37), dtype="float32", min=-1, max=2.5, seed=7)]

    def reference(*, shape: Any, dtype: DType, min: Any, max: Any, seed: int, place: str) -> Any:
        return min + (max - min) * _draws(seed, shape, dtype)

    def decompose(
        *, shape: Shape, dtype: DType, min: Any, max: Any, seed: Dim, place: str
    ) -> Tensor:
        low, high = (as_tensor(bound, dtype).astype(dtype) for bound in (min, max))
        return ops.stateless_uniform(seed, shape, dtype) * (high - low) + low


@rules("gaussian")
class Gaussian:
    """Normal numbers."""

    samples = [case(shape=(3, 37), mean=1, std=2.5, seed=7, dtype="float32")]

    def reference(*, mean: float, std: float, seed: int, place: str, **attrs: Any) -> Any:
        return mean + std * StatelessGaussian.reference(np.array(seed), **attrs)

    def decompose(*, mean: float, std: float, seed: Dim, place: str, **attrs: Any) -> Tensor:
        return ops.stateless_gaussian(seed, **attrs) * std + mean


@translates("uniform_random", "uniform_random_batch_size_like", "gaussian_random_batch_size_like")
def legacy_random(op: LegacyOp) -> Outputs:
    if op.attrs.get("diag_num"):
        raise InferError(f"{op.type}: diag_num must be 0, got {op.attrs['diag_num']}")
    name, like = op.type.partition("_")[0], op.get("Input")
    if like is None:
        return op.build(name)
    axes = (op.attrs.get(f"{side}_dim_idx", 0) for side in ("input", "output"))
    return op.build(name, shape=batch_size_like(like, op.attrs["shape"], *axes))


@rules("truncated_gaussian_random")
class TruncatedGaussian:
    """Normal numbers within [a, b]."""

    samples = [case(shape=(37,), mean=1, std=2, seed=7, a=-2, b=2)]

    def reference(*, mean: float, std: float, a: float, b: float, **attrs: Any) -> Any:
        normal, draws = NormalDist(mean, std), _draws(attrs["seed"], attrs["shape"])
        shares = normal.cdf(a) + draws * (normal.cdf(b) - normal.cdf(a))
        return np.vectorize(normal.inv_cdf, otypes=[float])(shares)

    def decompose(*, mean: float, std: float, a: float, b: float, **attrs: Any) -> Tensor:
        require(std > 0 and a <= b, f"std must be positive and a <= b, got {std}, {a} and {b}")
        low, high = (math.erf((bound - mean) / (std * math.sqrt(2))) for bound in (a, b))
        draws = ops.uniform(attrs["shape"], FLOAT64, low, high, attrs["seed"])
        normal = ops.erfinv(draws) * (std * math.sqrt(2)) + mean
        return ops.clip(normal, a, b).astype(attrs["dtype"])


@translates("truncated_gaussian_random")
def legacy_truncated_gaussian(op: LegacyOp) -> Outputs:
    """Paddle 2 cuts at two standard deviations."""
    mean, reach = op.attrs.get("mean", 0.0), 2 * op.attrs.get("std", 1.0)
    bounds = {"a": op.attrs.get("a", mean - reach), "b": op.attrs.get("b", mean + reach)}
    return op.build(op.type, **bounds)


@rules("randint")
class Randint:
    """Integers in [low, high)."""

    samples = [case(low=-3, high=4, shape=(3, 37)), case(low=0, high=1, shape=(), dtype="int32")]

    def reference(*, low: int, high: int, shape: Any, seed: int, **_: Any) -> Any:
        return low + np.floor(_draws(seed, shape) * (high - low))

    def decompose(*, low: Dim, high: Dim, shape: Shape, dtype: DType, **attrs: Any) -> Tensor:
        require(low < high, f"low must be below high, got {low} and {high}")
        draws = ops.stateless_uniform(attrs["seed"], shape, FLOAT64)
        return ((draws * (high - low)).astype(INT64) + low).astype(dtype)


@rules("randperm")
class Randperm:
    """The integers below n, shuffled."""

    samples = [case(n=100, dtype="int32"), case(n=0, dtype="float32")]

    def reference(*, n: int, seed: int, **_: Any) -> Array:
        return np.argsort(_draws(seed, (n,)), kind="stable")

    def decompose(*, n: Dim, dtype: DType, seed: Dim, place: str) -> Tensor:
        return prim.argsort(ops.stateless_uniform(seed, [n], FLOAT64), n).astype(dtype)


@rules("bernoulli")
class Bernoulli:
    """One with probability x, and otherwise zero."""

    samples = [case(f32[3, 37].between(0, 1))]

    def reference(x: Array, *, seed: int) -> Array:
        return _draws(seed, x.shape, FLOAT32) < x

    def decompose(x: Tensor, *, seed: Dim) -> Tensor:
        exact = _at_least_single(x.dtype)
        draws = ops.stateless_uniform(seed, x.shape).astype(exact)
        return (draws < x.astype(exact)).astype(x.dtype)


@rules("multinomial")
class Multinomial:
    """Positions along the last axis, drawn in proportion to x."""

    samples = [
        case(f32[3, 9].between(0, 1), num_samples=4, replacement=replacement)
        for replacement in (False, True)
    ]

    def reference(x: Array, *, num_samples: int, replacement: bool, seed: int) -> Any:
        if not replacement:
            arrivals = -np.log(1 - _draws(seed, x.shape)) / x
            return np.argsort(arrivals, kind="stable")[..., :num_samples]
        ends = np.cumsum(x, -1, FLOAT64)
        points = _draws(seed, (*x.shape[:-1], num_samples)) * ends[..., -1:]
        return (points[..., None] >= ends[..., None, :-1]).sum(-1)

    def decompose(x: Tensor, *, num_samples: Dim, replacement: bool, seed: Dim) -> Tensor:
        require(x.rank in (1, 2), f"x must be a vector or a matrix, got {x.type}")
        x = x.astype(FLOAT64)
        if not replacement:  # The first to ring of clocks with the rates x.
            arrivals = -ops.log(1 - ops.stateless_uniform(seed, x.shape, FLOAT64)) / x
            return prim.argsort(arrivals, num_samples)
        ends = prim.cumsum(x, x.rank - 1)
        draws = ops.stateless_uniform(seed, (*x.shape[:-1], num_samples), FLOAT64)
        return ops.searchsorted(ends[..., :-1], draws * ends[..., -1:], right=True)


@rules("exponential_")
class Exponential:
    """Exponential numbers with the rate `lam`, as the new value of x."""

    samples = [case(f32[3, 37], lam=2)]

    def reference(x: Array, *, lam: float, seed: int) -> Any:
        return -np.log1p(-_draws(seed, x.shape, FLOAT32)) / lam

    def decompose(x: Tensor, *, lam: float, seed: Dim) -> Tensor:
        draws = ops.stateless_uniform(seed, x.shape).astype(_at_least_single(x.dtype))
        return (ops.log(1 - draws) / -lam).astype(x.dtype)


@rules("seed")
class Seed:
    """`seed` as a tensor: the key of a dropout."""

    samples = [case(seed=5)]

    def reference(*, seed: int, **_: Any) -> Array:
        return np.array([seed])

    def decompose(*, seed: Dim, **_: Any) -> Tensor:
        return ops.full([1], seed, "int32")


def _upscales(mode: str) -> bool:
    if mode not in ("upscale_in_train", "downgrade_in_infer", "downscale_in_infer"):
        raise InferError(f"mode must be upscale_in_train or downgrade_in_infer, got {mode!r}")
    return mode == "upscale_in_train"


@rules("dropout_grad")
class DropoutGrad:
    """Dropout with a given mask: it is linear, and its own transpose."""

    def decompose(mask: Any, x: Tensor, *, p: Any, is_test: bool, mode: str) -> Tensor:
        if not isinstance(p, Tensor):
            require(0 <= p <= 1, f"p must be in [0, 1], got {p}")
        if _upscales(mode) != is_test:
            share = as_tensor(1 - p, x.dtype).astype(x.dtype)
            x = x * (share if is_test else 1 / ops.where(share > 0, share, 1))
        return x if is_test else ops.where(mask.astype(bool), x, 0)


@rules("dropout")
class Dropout:
    """Zeroes each element with probability p. The key is `seed_tensor`, or else `seed`."""

    samples = [
        case(f32[2, 19], None, p=0.25, is_test=True),
        case(f32[2, 19], None, is_test=True, mode="upscale_in_train"),
        case(f32[2, 19], None, seed=3),
        *(case(f32[2, 19], i32[1], p=p, mode="upscale_in_train") for p in (0.25, 1)),
    ]

    def reference(x: Array, seed_tensor: Any, *, p: Any, mode: str, **attrs: Any) -> Any:
        if attrs["is_test"]:
            return x if _upscales(mode) else x * (1 - p)
        key = attrs["seed"] if seed_tensor is None else seed_tensor
        kept = _draws(key, x.shape, FLOAT32) >= np.float32(p)
        return np.where(kept, x / (1 - p) if _upscales(mode) else x, 0), kept

    def decompose(x: Tensor, seed_tensor: Any, *, seed: Dim, fix_seed: bool, **attrs: Any) -> Any:
        if attrs["is_test"]:
            return DropoutGrad.decompose(None, x, **attrs)
        draws = ops.stateless_uniform(seed if seed_tensor is None else seed_tensor, x.shape)
        kept = draws >= as_tensor(attrs["p"], FLOAT32).astype(FLOAT32)
        return DropoutGrad.decompose(kept, x, **attrs), kept.astype(np.uint8)
