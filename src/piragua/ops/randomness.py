"""Random ops. The IR is pure, so each is a function of a key: equal keys give equal numbers.

Element i is a hash of i and the key, so the numbers do not depend on threads or vector widths.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType, Shape
from piragua.ir.dims import product
from piragua.ir.types import DTYPES, FLOAT32, FLOAT64, INT64, is_float, is_integer
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, iota, ops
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
        high = _mixed(_mixed(counter + state) ^ _mixed(~state))
        if dtype == FLOAT64:
            low = _mixed(high + state) // 2**11
            return high.astype(dtype) * 2.0**-32 + low.astype(dtype) * 2.0**-53
        precision = _PRECISION[dtype.name]
        return ((high // 2 ** (32 - precision)).astype(FLOAT32) * 2.0**-precision).astype(dtype)


def _upscales(mode: str) -> bool:
    if mode not in ("upscale_in_train", "downgrade_in_infer", "downscale_in_infer"):
        raise InferError(f"mode must be upscale_in_train or downgrade_in_infer, got {mode!r}")
    return mode == "upscale_in_train"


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
        key = np.array(attrs["seed"]) if seed_tensor is None else seed_tensor
        kept = StatelessUniform.reference(key, shape=x.shape, dtype=FLOAT32) >= np.float32(p)
        return np.where(kept, x / (1 - p) if _upscales(mode) else x, 0), kept

    def decompose(x: Tensor, seed_tensor: Any, *, p: Any, mode: str, **attrs: Any) -> Any:
        if not isinstance(p, Tensor) and not 0 <= p <= 1:
            raise InferError(f"p must be in [0, 1], got {p}")
        share = (1 - p).astype(x.dtype) if isinstance(p, Tensor) else 1 - p
        if attrs["is_test"]:
            return x if _upscales(mode) else x * share
        key = attrs["seed"] if seed_tensor is None else seed_tensor
        kept = ops.stateless_uniform(key, x.shape) >= as_tensor(p, FLOAT32).astype(FLOAT32)
        if _upscales(mode):
            share = as_tensor(share, x.dtype)
            x = x * (1 / ops.where(share > 0, share, 1))
        return ops.where(kept, x, 0), kept.astype(np.uint8)
