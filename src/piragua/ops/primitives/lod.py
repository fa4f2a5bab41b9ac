"""The bridge between LoD and tensors. `passes/lod.py` removes these ops before a backend runs."""

from __future__ import annotations

from typing import Any

from piragua.errors import InferError
from piragua.ir import Array, TensorType
from piragua.ir.dims import fresh_size
from piragua.ir.lod import lengths_of, lod_of, with_lengths, with_lod
from piragua.ir.types import INT64
from piragua.schema import rules
from piragua.tracing import Tensor
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import same_size


@rules("prim.lengths")
class Lengths:
    """The length of each sequence of one level."""

    samples = [case(f32[5, 2].with_lod([0, 1, 3], [0, 2, 2, 5]), level=level) for level in (0, -1)]

    def infer(x: TensorType, *, level: int) -> TensorType:
        if not x.lod:
            raise InferError(
                f"expected sequences, but {x} has no LoD",
                "pass a pg.LoDTensor; when tracing, declare it with pg.Spec(..., lod_level=1)",
            )
        if not -len(x.lod) <= level < len(x.lod):
            raise InferError(f"{x} has no LoD level {level}")
        return TensorType(INT64, (x.lod[level],))

    def reference(x: Array, *, level: int) -> Array:
        return lengths_of(x)[level]


@rules("prim.with_lengths")
class WithLengths:
    """x, cut by one vector of lengths per level. The caller vouches that they add up."""

    samples = [case(f32[6, 2], [i64[3].between(2, 3)])]

    def infer(x: TensorType, lengths: tuple[TensorType, ...]) -> TensorType:
        if x.rank == 0 or {(level.dtype, level.rank) for level in lengths} != {(INT64, 1)}:
            raise InferError(f"{x} cannot be cut into sequences by {list(lengths)}")
        return TensorType(x.dtype, x.shape, tuple(fresh_size() for _ in lengths))

    def reference(x: Array, lengths: tuple[Array, ...]) -> Array:
        return with_lengths(x, lengths)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, lengths: Any) -> tuple[Tensor, None]:
        return grad, None


@rules("prim.share_lod")
class ShareLoD:
    """x, with the first `levels` levels of the source's LoD."""

    samples = [case(f32[3, 4], f32[5, 2].with_lod([0, 1, 3], [0, 2, 2, 5]), levels=1)]

    def infer(x: TensorType, source: TensorType, *, levels: int) -> TensorType:
        if levels:
            same_size(x.shape[0], (*source.lod, source.shape[0])[levels], "the numbers of rows")
        return TensorType(x.dtype, x.shape, source.lod[:levels])

    def reference(x: Array, source: Array, *, levels: int) -> Array:
        return with_lod(x, lod_of(source)[:levels])

    def vjp(grad: Tensor, out: Tensor, x: Tensor, source: Tensor, *, levels: int) -> Any:
        return grad, None
