"""Norms of vectors, and the ops that rescale by them. A norm's derivatives at zero are zero."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from piragua.ir import Array, Shape
from piragua.ops.aggregates import Axes, reduced_axes, root
from piragua.ops.elementwise import halves_in_float32
from piragua.schema import rules
from piragua.tracing import Tensor, ops
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import normalize_axis


@halves_in_float32
def _norm(x: Tensor, order: float, axes: Axes | None = None, keepdim: bool = False) -> Tensor:
    size = x if order % 2 == 0 and x.dtype.kind != "c" else abs(x)
    if order == 0:
        return (x != 0).astype(size.dtype).sum(axes, keepdim)
    if math.isinf(order):
        return size.max(axes, keepdim) if order > 0 else size.min(axes, keepdim)
    if order == 1:
        return size.sum(axes, keepdim)
    powers = size**order if order < 0 or order % 1 == 0 else root(size, 1 / order)
    return root(powers.sum(axes, keepdim), order)


def _numpy_norm(x: Array, order: float, axes: Axes | None = None, keepdim: bool = False) -> Any:
    axes = tuple(range(x.ndim)) if axes is None else axes
    return np.linalg.vector_norm(x, axis=axes, keepdims=keepdim, ord=order)


@rules("p_norm")
class PNorm:
    """The norm of order `porder` along an axis, or of all the elements with `asvector`."""

    samples = [
        *(case(f32[2, 9], porder=order) for order in (2, 1, 0, 1.5, math.inf, -math.inf)),
        case(f64[2, 3, 4].between(0.5, 2), porder=-2, axis=1, keepdim=True),
        case(f32[2, 3], porder=3, asvector=True, keepdim=True),
    ]

    def reference(
        x: Array, *, porder: float, axis: int, epsilon: float, keepdim: bool, asvector: bool
    ) -> Any:
        return _numpy_norm(x, porder, reduced_axes(x, (axis,), asvector), keepdim)

    def decompose(
        x: Tensor, *, porder: float, axis: int, epsilon: float, keepdim: bool, asvector: bool
    ) -> Tensor:
        """Paddle's `epsilon` only keeps its own gradient finite."""
        return _norm(x, porder, reduced_axes(x, (axis,), asvector), keepdim)


@rules("frobenius_norm")
class FrobeniusNorm:
    """The root of the sum of the squares."""

    samples = [
        case(f32[2, 3, 4], axis=(-2, -1), keep_dim=True, reduce_all=False),
        case(f64[2, 3], axis=(0,), keep_dim=False, reduce_all=True),
    ]

    def reference(x: Array, *, axis: Axes, keep_dim: bool, reduce_all: bool) -> Any:
        return _numpy_norm(x, 2, reduced_axes(x, axis, reduce_all), keep_dim)

    def decompose(x: Tensor, *, axis: Shape, keep_dim: bool, reduce_all: bool) -> Tensor:
        return _norm(x, 2, reduced_axes(x, axis, reduce_all), keep_dim)


@rules("dist")
class Dist:
    """The norm of x - y."""

    samples = [case(f32[2, 9], f32[9], p=p) for p in (2, 3, math.inf)]

    def reference(x: Array, y: Array, *, p: float) -> Any:
        return _numpy_norm(x - y, p)

    def decompose(x: Tensor, y: Tensor, *, p: float) -> Tensor:
        return _norm(x - y, p)


@rules("l1_norm")
class L1Norm:
    """The sum of the sizes of the elements."""

    samples = [case(f32[2, 9])]

    def reference(x: Array) -> Any:
        return _numpy_norm(x, 1)

    def decompose(x: Tensor) -> Tensor:
        return _norm(x, 1)


@rules("squared_l2_norm")
class SquaredL2Norm:
    """The sum of the squares, with the shape [1]."""

    samples = [case(f32[2, 9])]

    def reference(x: Array) -> Any:
        return np.vdot(x, x).reshape(1)

    @halves_in_float32
    def decompose(x: Tensor) -> Tensor:
        return (x * x).sum().reshape((1,))


@rules("norm")
class Norm:
    """x over sqrt(sum(x * x) + epsilon) along an axis, and that divisor."""

    samples = [case(f32[2, 5, 3], axis=1, epsilon=0.01, is_test=False)]

    def reference(x: Array, *, axis: int, epsilon: float, is_test: bool) -> Any:
        norm = np.hypot(np.linalg.norm(x, axis=axis, keepdims=True), math.sqrt(epsilon))
        return x / norm, norm

    @halves_in_float32
    def decompose(x: Tensor, *, axis: int, epsilon: float, is_test: bool) -> Any:
        norm = ops.sqrt((x * x).sum(axis, keepdims=True) + epsilon)
        return x * (1 / norm), norm


def _limited(x: Tensor, norm: Tensor, limit: float) -> Tensor:
    exceeds = norm > limit
    return x * ops.where(exceeds, limit / ops.where(exceeds, norm, 1), 1)


@rules("clip_by_norm")
class ClipByNorm:
    """Scales x down until its Euclidean norm is at most `max_norm`."""

    samples = [case(f32[2, 9], max_norm=limit) for limit in (2, 99)]

    def reference(x: Array, *, max_norm: float) -> Any:
        return x * np.fmin(max_norm / _numpy_norm(x, 2), 1)

    def decompose(x: Tensor, *, max_norm: float) -> Tensor:
        return _limited(x, _norm(x, 2), max_norm)


def _other_axes(x: Array | Tensor, axis: int) -> Axes:
    return tuple(other for other in range(x.ndim) if other != normalize_axis(axis, x.ndim))


@rules("renorm")
class Renorm:
    """Scales each slice along an axis down until its norm is at most `max_norm`."""

    samples = [case(f32[2, 6, 2], p=3, axis=1, max_norm=3)]

    def reference(x: Array, *, p: float, axis: int, max_norm: float) -> Any:
        norm = (np.abs(x) ** p).sum(_other_axes(x, axis), keepdims=True) ** (1 / p)
        return x * np.fmin(max_norm / norm, 1)

    def decompose(x: Tensor, *, p: float, axis: int, max_norm: float) -> Tensor:
        return _limited(x, _norm(x, p, _other_axes(x, axis), True), max_norm)
