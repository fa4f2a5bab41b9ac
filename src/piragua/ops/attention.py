"""The fused attention ops of models exported on a GPU. Inputs are [batch, length, heads, depth]."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim
from piragua.ir.dims import equal
from piragua.ir.types import BOOL, INT64
from piragua.ops.spatial import check_rank, widened
from piragua.schema import rules
from piragua.tracing import Tensor, as_tensor, full, iota, ops, prim, require
from piragua.tracing.samples import case, f32


def _attend(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float, lookahead: Dim | None
) -> tuple[Tensor, Tensor, Tensor]:
    """The result, the weights and their log-sum-exp. Query i sees keys up to i + `lookahead`."""
    for name, x in (("the query", q), ("the key", k), ("the value", v)):
        check_rank(name, x, 4)
    dtype, heads, shared = q.dtype, q.shape[2], k.shape[2]
    require(equal(heads % shared, 0), f"the {shared} heads of keys must divide the {heads} heads")
    q, k, v = (widened(x).moveaxis(1, 2) for x in (q, k, v))
    if heads != shared:
        k, v = (prim.repeat(x, (1, heads // shared, 1, 1)) for x in (k, v))
    factor = scale if scale > 0 else as_tensor(q.shape[3], q.dtype) ** -0.5
    scores = prim.matmul(q * factor, k.moveaxis(2, 3))
    if mask is not None:
        is_choice = mask.dtype == BOOL
        scores = ops.where(mask, scores, -np.inf) if is_choice else scores + mask.astype(q.dtype)
    if lookahead is not None:
        seen = iota(scores.shape[2:], 1) <= iota(scores.shape[2:], 0) + lookahead
        scores = ops.where(seen, scores, -np.inf)
    top = prim.stop_gradient(ops.maximum(scores.max(3, keepdims=True), np.finfo(q.dtype).min))
    powers = ops.exp(scores - top)
    sums = powers.sum(3, keepdims=True)
    sums = ops.where(sums > 0, sums, 1)  # A query that sees no key gives zeros.
    out = prim.matmul(weights := powers / sums, v).moveaxis(1, 2)
    return out.astype(dtype), weights.astype(dtype), (top + ops.log(sums)).squeeze(3)


def _reference(
    q: Array, k: Array, v: Array, mask: Array | None, scale: float, lookahead: int | None
) -> tuple[Array, Array, Array]:
    k, v = (np.repeat(x, q.shape[2] // x.shape[2], 2) for x in (k, v))
    scores = np.einsum("bihd,bjhd->bhij", q, k) * (scale if scale > 0 else q.shape[3] ** -0.5)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == BOOL else scores + mask
    if lookahead is not None:
        scores = np.where(np.tri(q.shape[1], k.shape[1], lookahead), scores, -np.inf)
    logs = np.logaddexp.reduce(scores, 3, initial=np.finfo(q.dtype).min)
    weights = np.exp(scores - logs[..., None])
    return np.einsum("bhij,bjhd->bihd", weights, v), weights, logs


def _no_dropout(rate: float, is_test: bool) -> Tensor:
    """The state of a generator from which nothing is drawn."""
    if rate and not is_test:
        raise InferError(f"dropout must be 0 unless is_test is set, got {rate}")
    return full((2,), 0, INT64)


@rules("flash_attn")
class FlashAttention:
    """softmax(q k / sqrt(depth) + mask) v. With `causal`, the last query sees the last key."""

    samples = [
        case(f32[2, 3, 4, 5], f32[2, 4, 2, 5], f32[2, 4, 2, 5], None, None, causal=True),
        case(f32[2, 3, 2, 5], f32[2, 4, 2, 5], f32[2, 4, 2, 5], None, f32[2, 1, 3, 4]),
    ]

    def reference(q: Array, k: Array, v: Array, seed: Any, mask: Any, **attrs: Any) -> Any:
        lookahead = k.shape[1] - q.shape[1] if attrs["causal"] else None
        return *_reference(q, k, v, mask, 0, lookahead), np.zeros(2)

    def decompose(q: Tensor, k: Tensor, v: Tensor, seed: Any, mask: Any, **attrs: Any) -> Any:
        check_rank("the query", q, 4)
        lookahead = k.shape[-3] - q.shape[1] if attrs["causal"] else None
        return *_attend(q, k, v, mask, 0, lookahead), _no_dropout(
            attrs["dropout"], attrs["is_test"]
        )


@rules("memory_efficient_attention")
class MemoryEfficientAttention:
    """softmax(q k * scale + bias) v. With `causal`, the first query sees the first key."""

    _usual = {"max_seqlen_q": -1, "max_seqlen_k": -1, "dropout_p": 0, "is_test": True}
    _inputs = f32[2, 3, 2, 5], f32[2, 4, 2, 5], f32[2, 4, 2, 3], f32[2, 2, 3, 4], *[None] * 4
    samples = [case(*_inputs, causal=True, scale=0.3, **_usual)]

    def reference(q: Array, k: Array, v: Array, bias: Any, *packing: Any, **attrs: Any) -> Any:
        out, _, logs = _reference(q, k, v, bias, attrs["scale"], 0 if attrs["causal"] else None)
        return out, logs, np.zeros(2)

    def decompose(q: Tensor, k: Tensor, v: Tensor, bias: Any, *packing: Any, **attrs: Any) -> Any:
        if any(x is not None for x in packing):
            raise InferError(
                "packed sequences (cu_seqlens, seqlen_k, causal_diagonal) are not supported"
            )
        out, _, logs = _attend(q, k, v, bias, attrs["scale"], 0 if attrs["causal"] else None)
        return out, logs, _no_dropout(attrs["dropout_p"], attrs["is_test"])

    def recover(**_: Any) -> dict[str, bool]:
        return {"is_test": False}
