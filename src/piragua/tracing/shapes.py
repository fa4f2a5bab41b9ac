"""Checks and arithmetic on axes and shapes, shared by many ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from piragua.errors import InferError
from piragua.ir import Dim, DType, Expr, Shape, TensorType
from piragua.ir.dims import equal, floor_div, product, proven
from piragua.tracing.builder import require

T = TypeVar("T")


def static(dim: Dim, what: str) -> int:
    if isinstance(dim, Expr):
        raise InferError(f"{what} must be known before the call, got {dim}")
    return dim


def normalize_axis(axis: Dim, rank: int) -> int:
    axis = static(axis, "an axis")
    if not -rank <= axis < rank:
        raise InferError(f"axis must be in [{-rank}, {rank}) for rank {rank}, got {axis}")
    return axis % rank


def normalize_axes(axes: Dim | Iterable[Dim] | None, rank: int) -> tuple[int, ...]:
    """None means every axis."""
    listed = range(rank) if axes is None else [axes] if isinstance(axes, int | Expr) else axes
    normal = tuple(normalize_axis(axis, rank) for axis in listed)
    if len(set(normal)) != len(normal):
        raise InferError(f"an axis is named twice in {list(normal)}")
    return normal


def replaced(items: Sequence[T], position: int, item: T) -> tuple[T, ...]:
    changed = list(items)
    changed[position] = item
    return tuple(changed)


def inverse(perm: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(range(len(perm)), key=perm.__getitem__))


def with_rank(shape: Shape, rank: int) -> Shape:
    if len(shape) > rank:
        raise InferError(f"the shape {list(shape)} does not broadcast to rank {rank}")
    return (1,) * (rank - len(shape)) + shape


def same_size(a: Dim, b: Dim, what: str, hint: str = "") -> Dim:
    """Requires two sizes to be equal, and returns the simpler spelling."""
    if a == b:
        return a
    require(equal(a, b), f"{what} must match, got {a} and {b}", hint)
    return min(a, b, key=lambda dim: (isinstance(dim, Expr), len(str(dim))))


def same_shape(a: Shape, b: Shape, what: str) -> Shape:
    if len(a) != len(b):
        raise InferError(f"{what} must match, got {list(a)} and {list(b)}")
    described = f"{what} ({list(a)}, {list(b)})" if a != b else what
    return tuple(same_size(left, right, described) for left, right in zip(a, b, strict=True))


def same_dtype(*types: TensorType) -> DType:
    if any(type.dtype != types[0].dtype for type in types):
        found = " and ".join(map(str, types))
        raise InferError(f"element types must match, got {found}", "cast one of them")
    return types[0].dtype


def broadcast_shapes(*shapes: Shape) -> Shape:
    """NumPy's rule. A dynamic size is taken not to be a 1 that broadcasts."""
    rank = max(map(len, shapes))
    result = list(with_rank(shapes[0], rank))
    for shape in shapes[1:]:
        for axis, size in enumerate(shape, rank - len(shape)):
            if result[axis] == 1:
                result[axis] = size
            elif size not in (1, result[axis]):
                what = f"sizes at axis {axis} of {' and '.join(str(list(s)) for s in shapes)}"
                result[axis] = same_size(result[axis], size, what)
    return tuple(result)


def reshape_groups(old: Shape, new: Shape) -> list[tuple[list[int], list[int]]]:
    """The runs of old and of new axes that hold the same elements. Axes of size 1 are left out."""
    rest = [[axis for axis, size in enumerate(shape) if size != 1] for shape in (old, new)]
    groups = []
    while any(rest):
        counts = (
            (i, j)
            for i in range(1, len(rest[0]) + 1)
            for j in range(1, len(rest[1]) + 1)
            if product(old[a] for a in rest[0][:i]) == product(new[a] for a in rest[1][:j])
        )
        i, j = next(counts, (len(old), len(new)))
        groups.append((rest[0][:i], rest[1][:j]))
        rest = [rest[0][i:], rest[1][j:]]
    return groups


def resolve_unknown(shape: Shape, x: TensorType) -> Shape:
    """Fill in the size that is given as -1."""
    if -1 not in shape:
        return shape
    known = product(size for size in shape if size != -1)
    if shape.count(-1) > 1 or proven(known <= 0):
        raise InferError(f"cannot tell what -1 stands for in {list(shape)} for {x}")
    return replaced(shape, shape.index(-1), floor_div(x.size, known))
