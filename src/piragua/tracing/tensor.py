"""Traced values, with Python's operators and the NumPy-like methods that rules are written in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from piragua.errors import InferError
from piragua.ir import Array, Dim, DType, Expr, Operation, Shape, TensorType, Value
from piragua.ir.dims import product
from piragua.ir.lod import lengths_of
from piragua.ir.types import DTYPES, FLOAT32, INT64, as_dtype, is_float, is_inexact
from piragua.tracing import builder, calls, indexing, shapes

Axes: TypeAlias = int | Iterable[int] | None
TensorLike: TypeAlias = "Tensor | Array | complex | Expr"


def _binary(name: str, reflected: bool = False) -> Callable[[Tensor, TensorLike], Tensor]:
    def method(self: Tensor, other: TensorLike) -> Tensor:
        if isinstance(other, float) and not is_inexact(self.dtype):
            self = self.astype(FLOAT32)
        function: calls.OpFunction = getattr(calls.ops, name)
        return function(other, self) if reflected else function(self, other)

    return method


def _reduction(kind: str) -> Callable[..., Tensor]:
    def method(self: Tensor, axes: Axes = None, keepdims: bool = False) -> Tensor:
        reduced = shapes.normalize_axes(axes, self.rank)
        result = calls.prim.reduce(self, kind, sorted(reduced)) if reduced else self
        return result if keepdims else result.squeeze(reduced)

    return method


class Tensor:
    __slots__ = ("value",)
    __array_ufunc__ = None  # Makes NumPy leave `array + tensor` to the tensor.

    def __init__(self, value: Value) -> None:
        self.value = value

    @property
    def type(self) -> TensorType:
        return self.value.type

    @property
    def dtype(self) -> DType:
        return self.value.type.dtype

    @property
    def shape(self) -> Shape:
        return self.value.type.shape

    @property
    def rank(self) -> int:
        return len(self.value.type.shape)

    ndim = rank

    @property
    def size(self) -> Dim:
        return self.value.type.size

    @property
    def constant(self) -> Array | None:
        """The elements, if they are known while tracing."""
        return self.value.type.constant

    @property
    def stop_gradient(self) -> bool:
        return self.value.stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self.value.stop_gradient = stop or not is_inexact(self.dtype)

    def get_defining_op(self) -> Operation | None:
        return self.value.producer

    def __repr__(self) -> str:
        return f"Tensor({self.type})"

    def __hash__(self) -> int:
        return id(self.value)

    def __bool__(self) -> bool:
        if self.constant is None:
            raise InferError(f"{self} has no truth value while tracing", "use pg.cond or ops.where")
        return bool(self.constant)

    __add__, __radd__ = _binary("add"), _binary("add", True)
    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", True)
    __mul__, __rmul__ = _binary("multiply"), _binary("multiply", True)
    __floordiv__, __rfloordiv__ = _binary("floor_divide"), _binary("floor_divide", True)
    __mod__, __rmod__ = _binary("remainder"), _binary("remainder", True)
    __matmul__, __rmatmul__ = _binary("matmul"), _binary("matmul", True)
    __and__, __rand__ = _binary("bitwise_and"), _binary("bitwise_and", True)
    __or__, __ror__ = _binary("bitwise_or"), _binary("bitwise_or", True)
    __xor__, __rxor__ = _binary("bitwise_xor"), _binary("bitwise_xor", True)
    __lt__, __le__ = _binary("less_than"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater_than"), _binary("greater_equal")
    __rpow__ = _binary("elementwise_pow", True)

    def __eq__(self, other: TensorLike) -> Tensor:  # type: ignore[override]
        return _binary("equal")(self, other)

    def __ne__(self, other: TensorLike) -> Tensor:  # type: ignore[override]
        return _binary("not_equal")(self, other)

    def __truediv__(self, other: TensorLike) -> Tensor:
        return calls.ops.divide(_inexact(self), _inexact(other))

    def __rtruediv__(self, other: TensorLike) -> Tensor:
        return calls.ops.divide(_inexact(other), _inexact(self))

    def __pow__(self, other: TensorLike) -> Tensor:
        if isinstance(other, int | float) and is_inexact(self.dtype):
            return calls.ops.pow(self, other)
        return _binary("elementwise_pow")(self, other)

    def __neg__(self) -> Tensor:
        return self * -1

    def __abs__(self) -> Tensor:
        return calls.ops.abs(self)

    def __invert__(self) -> Tensor:
        return calls.ops.bitwise_not(self)

    def __getitem__(self, key: Any) -> Tensor:
        return indexing.index(self, key)

    def __iter__(self) -> Iterator[Tensor]:
        return (self[row] for row in range(shapes.static(self.shape[0], "the number of rows")))

    sum, prod = _reduction("sum"), _reduction("prod")
    max, min = _reduction("max"), _reduction("min")

    def mean(self, axes: Axes = None, keepdims: bool = False) -> Tensor:
        count = product(self.shape[axis] for axis in shapes.normalize_axes(axes, self.rank))
        return self.sum(axes, keepdims) / count

    def astype(self, dtype: DTypeLike) -> Tensor:
        return self if as_dtype(dtype) == self.dtype else calls.ops.cast(self, dtype)

    def reshape(self, shape: Iterable[Dim]) -> Tensor:
        """One size may be -1."""
        resolved = shapes.resolve_unknown(tuple(shape), self.type)
        return self if resolved == self.shape else calls.prim.reshape(self, resolved)

    def broadcast_to(self, shape: Iterable[Dim]) -> Tensor:
        shape = tuple(shape)
        if shape == self.shape:
            return self
        return calls.prim.broadcast(self.reshape(shapes.with_rank(self.shape, len(shape))), shape)

    def transpose(self, perm: Iterable[int]) -> Tensor:
        perm = tuple(perm)
        return self if perm == tuple(range(self.rank)) else calls.ops.transpose(self, perm)

    @property
    def T(self) -> Tensor:
        return self.transpose(reversed(range(self.rank)))

    def moveaxis(self, source: int, destination: int) -> Tensor:
        perm = list(range(self.rank))
        moved = perm.pop(shapes.normalize_axis(source, self.rank))
        perm.insert(shapes.normalize_axis(destination, self.rank), moved)
        return self.transpose(perm)

    def unsqueeze(self, axis: int) -> Tensor:
        axis = shapes.normalize_axis(axis, self.rank + 1)
        return self.reshape((*self.shape[:axis], 1, *self.shape[axis:]))

    def squeeze(self, axes: int | Iterable[int]) -> Tensor:
        dropped = shapes.normalize_axes(axes, self.rank)
        return self.reshape(size for axis, size in enumerate(self.shape) if axis not in dropped)

    def narrow(self, axis: int, start: Dim, size: Dim, step: Dim = 1) -> Tensor:
        """`size` elements of one axis. Unlike a Python slice, it neither wraps nor clamps."""
        axis = shapes.normalize_axis(axis, self.rank)
        if (start, size, step) == (0, self.shape[axis], 1):
            return self
        starts = shapes.replaced((0,) * self.rank, axis, start)
        steps = shapes.replaced((1,) * self.rank, axis, step)
        return calls.prim.slice(self, starts, shapes.replaced(self.shape, axis, size), steps)

    def take(self, indices: Tensor, axis: int = 0) -> Tensor:
        """Like `np.take`, but an index below zero is an error."""
        return calls.prim.gather(self, [indices], shapes.normalize_axis(axis, self.rank))

    def to_dims(self) -> tuple[Dim, ...]:
        """The elements of a small integer tensor, as dims; unknown ones are read at run time."""
        x = self if self.dtype.kind in "iu" else self.astype(INT64)
        if x.type.content is None or any(dim is None for dim in x.type.content.flat):
            x = calls.prim.read_dims(x)
        assert x.type.content is not None
        return tuple(x.type.content.ravel().tolist())


def _inexact(x: TensorLike) -> TensorLike:
    return x.astype(FLOAT32) if isinstance(x, Tensor) and not is_inexact(x.dtype) else x


def literal(numbers: Any) -> Array:
    """Python numbers as an array, in Paddle's default types: float32, int64 and bool."""
    array = np.asarray(numbers)
    return array.astype({"f": FLOAT32, "c": DTYPES["c64"]}.get(array.dtype.kind, array.dtype))


def as_tensor(x: Any, like: DType | None = None) -> Tensor:
    """A number or a dim takes the dtype `like`; so does a float64 array, if `like` is a float."""
    if isinstance(x, Tensor):
        return x
    if isinstance(x, Expr):
        return from_dims([x]).reshape(()).astype(like or INT64)
    if lengths := lengths_of(x):
        return calls.prim.with_lengths(as_tensor(np.asarray(x), like), lengths)
    if isinstance(x, np.ndarray | np.generic):
        narrows = x.dtype == np.float64 and like is not None and is_float(like)
        array = np.asarray(x, like if narrows else None)
    elif isinstance(x, bool) or like is None or not isinstance(x, int | float | complex):
        array = literal(x)
    else:
        with np.errstate(over="ignore"):
            array = np.asarray(x).astype(like)
    as_dtype(array.dtype)
    return Tensor(builder.current().constant(array))


def from_dims(dims: Sequence[Dim]) -> Tensor:
    """An int64 vector."""
    if any(isinstance(dim, Expr) for dim in dims):
        return calls.prim.dims(dims)
    return as_tensor(np.array(dims, INT64))


def full(shape: Iterable[Dim], value: TensorLike, dtype: DTypeLike) -> Tensor:
    return as_tensor(value, as_dtype(dtype)).astype(dtype).broadcast_to(shape)


def zeros_like(x: Tensor) -> Tensor:
    return full(x.shape, 0, x.dtype)


def iota(shape: Sequence[Dim], axis: int = 0) -> Tensor:
    """Each element's own index along `axis`, as int64."""
    alone = shapes.replaced((1,) * len(shape), axis, shape[axis])
    return calls.prim.iota(shape[axis]).reshape(alone).broadcast_to(shape)


def concat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    axis = shapes.normalize_axis(axis, tensors[0].rank)
    return tensors[0] if len(tensors) == 1 else calls.prim.concat(tensors, axis)


def stack(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    return concat([x.unsqueeze(axis) for x in tensors], axis)
