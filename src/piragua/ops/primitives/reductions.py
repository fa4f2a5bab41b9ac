"""Primitives that combine the elements along axes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, DType, Shape, TensorType
from piragua.ir.dims import product
from piragua.ir.types import BOOL, is_inexact
from piragua.kernel import Buffer, Scalar
from piragua.ops.elementwise import conjugate
from piragua.ops.primitives.movement import flip
from piragua.schema import rules
from piragua.tracing import Tensor, full, prim, scan
from piragua.tracing.samples import boolean, case, f32, i64
from piragua.tracing.shapes import inverse, normalize_axes, with_rank


@dataclass(frozen=True)
class Monoid:
    ufunc: np.ufunc
    combine: Callable[[Scalar, Scalar], Scalar]
    neutral: float

    def identity(self, dtype: DType) -> Any:
        if is_inexact(dtype) or math.isfinite(self.neutral):
            return self.neutral
        if dtype == BOOL:
            return self.neutral > 0
        return np.iinfo(dtype).max if self.neutral > 0 else np.iinfo(dtype).min


MONOIDS = {
    "sum": Monoid(np.add, operator.add, 0),
    "prod": Monoid(np.multiply, operator.mul, 1),
    "max": Monoid(np.maximum, kernel.maximum, -math.inf),
    "min": Monoid(np.minimum, kernel.minimum, math.inf),
}


@rules("prim.reduce")
class Reduce:
    """The reduced axes stay, with size 1. An empty axis gives the operation's identity."""

    samples = [
        *(case(f32[3, 5, 37], kind=kind, axes=(2,)) for kind in ("sum", "max")),
        *(case(f32[3, 2, 11], kind=kind, axes=(0, 1)) for kind in ("sum", "prod", "min")),
        case(f32[2, 41, 259], kind="sum", axes=(1,)),
        case(i64[4, 9], kind="max", axes=(0, 1)),
        case(boolean[4, 3], kind="min", axes=(1,)),
        case(f32[2, 0], kind="sum", axes=(1,)),
    ]

    def infer(x: TensorType, *, kind: str, axes: tuple[int, ...]) -> TensorType:
        if kind not in MONOIDS or (x.dtype == BOOL and kind == "sum"):
            raise InferError(f"there is no reduction {kind!r} of {x.dtype}")
        axes = normalize_axes(axes, x.rank)
        return x.with_shape(1 if axis in axes else size for axis, size in enumerate(x.shape))

    def reference(x: Array, *, kind: str, axes: tuple[int, ...]) -> Any:
        monoid, exact = MONOIDS[kind], np.float64 if x.dtype.kind == "f" else x.dtype
        return monoid.ufunc.reduce(x, axes, exact, keepdims=True, initial=monoid.identity(x.dtype))

    def on_dims(x: Array, *, kind: str, axes: tuple[int, ...]) -> Any:
        if kind in ("sum", "prod") and not any(dim is None for dim in x.flat):
            return MONOIDS[kind].ufunc.reduce(x, axes, keepdims=True)
        return np.full([1 if axis in axes else size for axis, size in enumerate(x.shape)], None)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, kind: str, axes: tuple[int, ...]) -> Tensor:
        if kind == "sum":
            return grad.broadcast_to(x.shape)
        if kind == "prod":
            return grad * conjugate(_product_of_others(x, axes))
        chosen = (x == out).astype(x.dtype)  # Ties share the gradient.
        return grad / chosen.sum(axes, keepdims=True) * chosen


def _product_of_others(x: Tensor, axes: tuple[int, ...]) -> Tensor:
    """Without dividing, so that it is right at zeros, to every order."""
    perm = [*axes, *(axis for axis in range(x.rank) if axis not in axes)]
    moved = x.transpose(perm)
    rows = moved.reshape((product(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))
    ones = full(rows.shape[1:], 1, x.dtype)
    earlier, later = (
        scan(lambda so_far, row: [so_far * row, so_far], [ones], [rows], reverse)[1]
        for reverse in (False, True)
    )
    return (earlier * later).reshape(moved.shape).transpose(inverse(perm))


@rules("prim.sum_to")
class SumTo:
    """The transpose of broadcasting. It decomposes late, when it is known which sizes are 1."""

    samples = [case(f32[2, 3, 4], shape=(3, 1))]

    def infer(x: TensorType, *, shape: Shape) -> TensorType:
        return x.with_shape(shape)

    def reference(x: Array, *, shape: tuple[int, ...]) -> Any:
        axes = tuple(axis for axis, size in enumerate(with_rank(shape, x.ndim)) if size == 1)
        return x.sum(axes, np.result_type(x, np.float64)).reshape(shape)

    def decompose(x: Tensor, *, shape: Shape) -> Tensor:
        sizes = enumerate(zip(x.shape, with_rank(shape, x.rank), strict=True))
        return x.sum([axis for axis, (old, new) in sizes if new == 1 != old], True).reshape(shape)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, shape: Shape) -> Tensor:
        return grad.broadcast_to(x.shape)


@rules("prim.cumsum")
class Cumsum:
    samples = [case(f32[3, 5, 11], axis=1), case(i64[2, 7], axis=1)]

    def infer(x: TensorType, *, axis: int) -> TensorType:
        return x.with_shape(x.shape)

    def reference(x: Array, *, axis: int) -> Array:
        return np.cumsum(x, axis, x.dtype)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, axis: int) -> Tensor:
        return flip(prim.cumsum(flip(grad, axis), axis), axis)

    def kernel(out: Buffer, x: Buffer, *, axis: int) -> None:
        shape = product(x.shape[:axis]), x.shape[axis], product(x.shape[axis + 1 :])
        out, x = out.reshape(*shape), x.reshape(*shape)
        for (row,) in kernel.parallel(shape[0]):
            for column in kernel.vectors(shape[2]):
                so_far = kernel.Variable(kernel.scalar(0, x.dtype), like=column)
                for step in kernel.loop(shape[1]):
                    so_far.value += x[row, step, column]
                    out[row, step, column] = so_far.value
