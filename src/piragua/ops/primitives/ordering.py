"""Primitives that sort and search along the last axis. NaN comes after every number."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua import kernel
from piragua.errors import InferError
from piragua.ir import Array, Dim, TensorType
from piragua.ir.dims import minimum, product
from piragua.ir.types import BOOL, INT64
from piragua.kernel import Buffer, Scalar, Variable, as_index
from piragua.schema import rules
from piragua.tracing import require
from piragua.tracing.samples import boolean, case, f32, i64
from piragua.tracing.shapes import same_dtype, same_shape


def stable_order(x: Array, descending: bool) -> Any:
    if not descending:
        return np.argsort(x, kind="stable")
    return x.shape[-1] - 1 - np.argsort(x[..., ::-1], kind="stable")[..., ::-1]


def _less(a: Scalar, b: Scalar) -> Scalar:
    return ~a & b if a.dtype == BOOL else (a < b) | (a.equals(a) & b.differs(b))


def _check_rows(x: TensorType) -> None:
    if x.rank == 0 or x.dtype.kind == "c":
        raise InferError(f"the operand must have an axis of real numbers, got {x}")


def _rows(x: Buffer) -> Buffer:
    return x.reshape(product(x.shape[:-1]), x.shape[-1])


@rules("prim.argsort")
class Argsort:
    """The first k indices of a stable sort."""

    samples = [
        case(f32[3, 37], k=5, descending=True),
        case(i64[2, 40], k=40),
        case(boolean[9], k=4, descending=True),
        case(f32[2, 3], k=0),
    ]

    def infer(x: TensorType, *, k: Dim, descending: bool) -> TensorType:
        _check_rows(x)
        for fits in (k >= 0, k <= x.shape[-1]):
            require(fits, f"k must be in [0, {x.shape[-1]}], the size of the axis; got {k}")
        return TensorType(INT64, (*x.shape[:-1], k))

    def reference(x: Array, *, k: int, descending: bool) -> Any:
        return stable_order(x, descending)[..., :k]

    def kernel(out: Buffer, x: Buffer, *, k: Dim, descending: bool) -> None:
        """A heapsort within the result. The heap holds the best k so far, the worst on top."""
        heap, x = _rows(out), _rows(x)

        def precedes(row: Dim, a: Scalar, b: Scalar) -> Scalar:
            first, second = (x[row, as_index(at)] for at in ((b, a) if descending else (a, b)))
            return _less(first, second) | (~_less(second, first) & (a < b))

        def sink(row: Dim, item: Scalar, start: Dim, size: Dim) -> None:
            hole = Variable(kernel.scalar(start))
            has_child = Variable(hole.value * 2 + 1 < size)
            for _ in kernel.repeat_while(has_child):
                left = hole.value * 2 + 1
                right = kernel.minimum(left + 1, size - 1)
                is_right = precedes(row, heap[row, as_index(left)], heap[row, as_index(right)])
                child = kernel.where(is_right, right, left)
                worse = heap[row, as_index(child)]
                sinks = precedes(row, item, worse)
                with kernel.when(sinks):
                    heap[row, as_index(hole.value)] = worse
                    hole.value = child
                has_child.value = sinks & (child * 2 + 1 < size)
            heap[row, as_index(hole.value)] = item

        for (row,) in kernel.parallel(x.shape[0]):
            for n in kernel.loop(k):
                sink(row, kernel.scalar(k - 1 - n), k - 1 - n, k)
            for n in kernel.loop(k, x.shape[1] * minimum(k, 1)):
                with kernel.when(precedes(row, kernel.scalar(n), heap[row, 0])):
                    sink(row, kernel.scalar(n), 0, k)
            for n in kernel.loop(1, k):
                item, heap[row, k - n] = heap[row, k - n], heap[row, 0]
                sink(row, item, 0, k - n)


@rules("prim.search")
class Search:
    """For each value, how many elements of its sorted row are below it; with `right`, not above."""

    samples = [
        case(np.array([[-2, 0, 0, 1], [-1, 1, 1, 1]]), i64[2, 9], right=right)
        for right in (False, True)
    ]

    def infer(sequence: TensorType, values: TensorType, *, right: bool) -> TensorType:
        _check_rows(sequence)
        _check_rows(values)
        same_dtype(sequence, values)
        same_shape(sequence.shape[:-1], values.shape[:-1], "the sizes before the last axis")
        return values.with_dtype(INT64)

    def reference(sequence: Array, values: Array, *, right: bool) -> Any:
        out = np.empty(values.shape, INT64)
        for row in np.ndindex(values.shape[:-1]):
            out[row] = np.searchsorted(sequence[row], values[row], "right" if right else "left")
        return out

    def kernel(out: Buffer, sequence: Buffer, values: Buffer, *, right: bool) -> None:
        out, sequence, values = map(_rows, (out, sequence, values))
        for row, n in kernel.parallel(*values.shape):
            low, high = Variable(kernel.scalar(0)), Variable(kernel.scalar(sequence.shape[1]))
            is_open = Variable(low.value < high.value)
            for _ in kernel.repeat_while(is_open):
                middle = (low.value + high.value) >> 1
                element, value = sequence[row, as_index(middle)], values[row, n]
                is_after = ~_less(value, element) if right else _less(element, value)
                low.value = kernel.where(is_after, middle + 1, low.value)
                high.value = kernel.where(is_after, high.value, middle)
                is_open.value = low.value < high.value
            out[row, n] = low.value
