"""Paddle's tensor arrays, as ordinary tensors: the IR and the backends never meet one."""

from __future__ import annotations

from dataclasses import dataclass, replace

from piragua.errors import InferError
from piragua.ir import Dim, Shape
from piragua.ir.dims import clamp, equal, maximum
from piragua.ir.types import INT32, INT64
from piragua.tracing import Tensor, concat, from_dims, full, iota, ops, prim, require
from piragua.tracing.shapes import normalize_axis, replaced, same_dtype


@dataclass(frozen=True, eq=False)
class TensorArray:
    """`data` is the elements stacked; it is None until a first element gives their type.

    Along the `ragged` axes, on which elements may differ, they are padded to the largest, and
    `sizes` then holds the shape of each.
    """

    data: Tensor | None = None
    sizes: Tensor | None = None
    ragged: frozenset[int] = frozenset()

    @property
    def length(self) -> Dim:
        return 0 if self.data is None else self.data.shape[0]

    @property
    def stacked(self) -> Tensor:
        if self.data is None:
            raise InferError("the tensor array is empty")
        return self.data

    @property
    def shapes(self) -> Tensor:
        """One row per element."""
        if self.sizes is not None:
            return self.sizes
        length, *shape = self.stacked.shape
        return from_dims(shape).broadcast_to((length, len(shape)))

    def loosened(self, axes: frozenset[int]) -> TensorArray:
        return TensorArray(self.data, self.shapes, self.ragged | axes) if axes else self

    def read(self, index: Dim) -> Tensor:
        self._require_element(index)
        x = self.stacked.narrow(0, index, 1).squeeze(0)
        for axis in sorted(self.ragged):
            (size,) = self.shapes.narrow(0, index, 1).narrow(1, axis, 1).to_dims()
            x = x.narrow(axis, 0, size)
        return x

    def written(self, index: Dim, x: Tensor) -> TensorArray:
        require(index >= 0, f"a tensor array has no element {index}")
        if self.data is None:
            return TensorArray(full((0, *x.shape), 0, x.dtype)).written(index, x)
        same_dtype(self.data.type, x.type)
        if x.rank != self.data.rank - 1:
            raise InferError(f"a tensor array of rank {self.data.rank - 1} cannot hold {x.type}")
        ragged = self.ragged | differing_axes(self.data.shape[1:], x.shape)
        sizes = _with_row(self.shapes, index, from_dims(x.shape)) if ragged else None
        room = tuple(map(maximum, self.data.shape[1:], x.shape))
        data = _with_row(_padded(self.data, (self.length, *room)), index, _padded(x, room))
        return TensorArray(data, sizes, ragged)

    def wrapped(self, index: Dim) -> Dim:
        """An index below zero counts from the end."""
        return index - clamp(index, -1, 0) * self.length

    def sliced(self, start: Dim, end: Dim) -> TensorArray:
        if self.data is None:
            return self
        start, end = (clamp(self.wrapped(index), 0, self.length) for index in (start, end))
        return self._chosen(iota([maximum(end - start, 0)]) + start)

    def without(self, index: Dim) -> TensorArray:
        self._require_element(index)
        positions = iota([self.length - 1])
        return self._chosen(positions + (positions >= index).astype(INT64))

    def joined(self, axis: int, use_stack: bool) -> tuple[Tensor, Tensor]:
        """The elements stacked or concatenated, and the size of each along the axis."""
        rank = self.stacked.rank - 1
        axis = normalize_axis(axis, rank + use_stack)
        sizes = self.shapes[:, axis] if axis < rank else full([self.length], 1, INT64)
        data = self._trimmed(self.ragged if use_stack else self.ragged - {axis}).moveaxis(0, axis)
        if not use_stack and axis in self.ragged:
            data = _concatenated(data, sizes, axis)
        elif not use_stack:
            length, size, *rest = data.shape[axis:]
            data = data.reshape((*data.shape[:axis], length * size, *rest))
        return data, sizes.astype(INT32)

    def _require_element(self, index: Dim) -> None:
        for condition in (index >= 0, index < self.length):
            require(condition, f"a tensor array of length {self.length} has no element {index}")

    def _chosen(self, positions: Tensor) -> TensorArray:
        sizes = None if self.sizes is None else self.sizes.take(positions)
        return replace(self, data=self.stacked.take(positions), sizes=sizes)

    def _trimmed(self, axes: frozenset[int]) -> Tensor:
        """Without the padding along axes on which the elements must turn out to agree."""
        data = self.stacked
        for axis in sorted(axes):
            sizes = self.shapes[:, axis]
            (least,), (most,) = sizes.min().to_dims(), sizes.max().to_dims()
            require(equal(least, most), f"the array's elements must agree in size on axis {axis}")
            data = data.narrow(axis + 1, 0, most)
        return data


def differing_axes(a: Shape, b: Shape) -> frozenset[int]:
    return frozenset(axis for axis in range(len(a)) if a[axis] != b[axis])


def _padded(x: Tensor, shape: Shape) -> Tensor:
    """Unlike `prim.pad`, it takes an empty tensor."""
    for axis in sorted(differing_axes(x.shape, shape)):
        zeros = full(replaced(x.shape, axis, shape[axis] - x.shape[axis]), 0, x.dtype)
        x = concat([x, zeros], axis)
    return x


def _with_row(rows: Tensor, index: Dim, row: Tensor) -> Tensor:
    if index == rows.shape[0]:
        return concat([rows, row.unsqueeze(0)]) if index != 0 else row.unsqueeze(0)
    shape = (maximum(rows.shape[0], index + 1), *row.shape)
    return ops.where(iota(shape) == index, row.broadcast_to(shape), _padded(rows, shape))


def _concatenated(data: Tensor, sizes: Tensor, axis: int) -> Tensor:
    """Merges `axis` with the next one, of which each row has only its first `sizes` entries."""
    positions = iota(sizes.sum().to_dims())
    is_past = (positions.unsqueeze(1) >= prim.cumsum(sizes, 0)).astype(INT64)
    return prim.gather(data, [is_past.sum(1), positions - (is_past * sizes).sum(1)], axis)
