"""Ops that write at indices which come from data. Of equal indices, the last write wins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Shape
from piragua.ir.types import BOOL, INT64, is_integer
from piragua.ops.gathering import along_axis, coordinates, index_vector
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, prim, require, scan, zeros_like
from piragua.tracing.indexing import axis_indices, broadcast_together, wrapped
from piragua.tracing.samples import boolean, case, f32, i32, i64
from piragua.tracing.shapes import normalize_axis, same_shape, with_rank


def _corner(x: Tensor, shape: Shape) -> Tensor:
    """Paddle lets updates be larger than their indices, and ignores the rest."""
    return x if x.shape == shape else prim.slice(x, (0,) * x.rank, shape, (1,) * x.rank)


@rules("scatter")
class Scatter:
    """x, with row `index[i]` replaced by `updates[i]`; without `overwrite`, by the sum of all."""

    samples = [
        case(f32[4, 19], i64[6].between(-4, 4), f32[6, 19]),
        case(f32[5, 3], i32[4, 1].between(0, 3), f32[5, 3], overwrite=False),
        case(f32[5, 3], i64[()].between(0, 5), f32[3]),
    ]

    def reference(x: Array, index: Array, updates: Array, *, overwrite: bool) -> Array:
        out = x.copy()
        out[index.ravel()] = 0
        for row, update in zip(index.ravel(), updates.reshape(-1, *x.shape[1:]), strict=False):
            out[row] = update if overwrite else out[row] + update
        return out

    def decompose(x: Tensor, index: Tensor, updates: Tensor, *, overwrite: bool) -> Tensor:
        rows = wrapped(index_vector(index), x.shape[normalize_axis(0, x.rank)])
        rows = rows.reshape([rows.size])
        updates = updates.reshape(with_rank(updates.shape, x.rank)).narrow(0, 0, rows.size)
        x = x if overwrite else prim.scatter(x, zeros_like(updates), [rows], 0)
        return prim.scatter(x, updates, [rows], 0, accumulate=not overwrite)


@rules("scatter_nd_add")
class ScatterNdAdd:
    """x, plus `updates` where `gather_nd` would read."""

    samples = [
        case(f32[3, 4, 5], i64[2, 6, 2].between(-3, 3), f32[2, 6, 5]),
        case(f32[3, 4], i64[2, 0], f32[2, 3, 4]),
    ]

    def reference(x: Array, index: Array, updates: Array) -> Array:
        out = x.copy()
        for at in np.ndindex(index.shape[:-1]):
            out[tuple(index[at])] += updates[at]
        return out

    def decompose(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
        if places := coordinates(x, index):
            return prim.scatter(x, updates, places, 0, accumulate=True)
        return x + updates.sum(range(index.rank - 1))


@rules("index_add")
class IndexAdd:
    """x, plus `add_value` where `index_select` would read."""

    samples = [case(f32[2, 4, 9], i32[6].between(-4, 4), f32[2, 6, 9], axis=-2)]

    def reference(x: Array, index: Array, add_value: Array, *, axis: int) -> Array:
        out = x.copy()
        np.add.at(np.moveaxis(out, axis, 0), index, np.moveaxis(add_value, axis, 0))
        return out

    def decompose(x: Tensor, index: Tensor, add_value: Tensor, *, axis: int) -> Tensor:
        axis = normalize_axis(axis, x.rank)
        return prim.scatter(x, add_value, [wrapped(index, x.shape[axis])], axis, accumulate=True)


@rules("index_put")
class IndexPut:
    """x after `x[indices] = value`, with integer indices and masks; or after `+=`, repeats too."""

    samples = [
        case(f32[3, 4, 5], [i64[2, 1].between(-3, 3), i32[6].between(0, 4)], f32[5]),
        case(f32[3, 4], [i64[7].between(0, 3)], f32[7, 4], accumulate=True),
        case(f32[3, 4, 2], [boolean[3, 4]], f32[1]),
        case(f32[3, 4], [np.array([True, False, True]), i64[2].between(0, 4)], f32[2]),
    ]

    def reference(x: Array, indices: tuple[Array, ...], value: Array, *, accumulate: bool) -> Array:
        out, value = x.copy(), value.reshape(()) if value.size == 1 else value
        if accumulate:
            np.add.at(out, indices, value)
        else:
            out[indices] = value
        return out

    def decompose(x: Tensor, indices: Sequence[Tensor], value: Tensor, *, accumulate: bool) -> Any:
        value = (value.reshape(()) if value.size == 1 else value).astype(x.dtype)
        require(len(indices) > 0, "indices must hold at least one tensor")
        mask, spare = indices[0], x.rank - indices[0].rank
        if len(indices) == 1 and mask.dtype == BOOL and value.rank <= spare:
            # One value for all places needs no list of them.
            same_shape(mask.shape, x.shape[: mask.rank], "the sizes of a mask and of its axes")
            mask, value = mask.reshape(mask.shape + (1,) * spare), value.broadcast_to(x.shape)
            return ops.where(mask, x + value if accumulate else value, x)
        places: list[Tensor] = []
        for index in indices:
            require(len(places) < x.rank, f"too many indices for {x.type}")
            places += axis_indices(index, x.shape[len(places) :])
        places = broadcast_together(places)
        updates = value.broadcast_to(places[0].shape + x.shape[len(places) :])
        return prim.scatter(x, updates, places, 0, accumulate)


@rules("masked_fill")
class MaskedFill:
    """`value` where the mask is true, and x elsewhere; all three broadcast."""

    samples = [case(f32[3, 19], boolean[19], f32[()]), case(f32[4], boolean[2, 4], f32[1])]

    def reference(x: Array, mask: Array, value: Array) -> Array:
        return np.where(mask, value.reshape(()) if value.size == 1 else value, x)

    def decompose(x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
        value = value.reshape(()) if value.size == 1 else value
        return ops.where(mask.astype(BOOL), value.astype(x.dtype), x)


@rules("masked_fill_double_grad")
class MaskedFillDoubleGrad:
    """`masked_fill` of the gradients, of which an absent one is zero."""

    def decompose(mask: Tensor, *grads: Tensor | None) -> Tensor:
        x, value = (0 if grad is None else grad for grad in grads)
        return ops.masked_fill(x, mask, value)


_REDUCTIONS: dict[str, Any] = {
    "assign": lambda terms: terms[-1],
    "add": np.sum,
    "mean": np.mean,
    **dict.fromkeys(["mul", "multiply"], np.prod),
    "amax": np.max,
    "amin": np.min,
}


def _put_extremes(x: Tensor, places: Sequence[Tensor], values: Tensor, largest: bool) -> Tensor:
    """The last write wins, so the extreme one goes last."""
    order = prim.argsort(values, values.size, descending=not largest)
    return prim.scatter(x, values.take(order), [index.take(order) for index in places], 0)


def _put_products(x: Tensor, places: Sequence[Tensor], values: Tensor) -> Tensor:
    """Equal places are sorted together, and the last write of a running product wins."""
    serial = prim.gather(iota([x.size]).reshape(x.shape), places, 0)
    order = prim.argsort(serial, serial.size)

    def step(product: Tensor, previous: Tensor, place: Tensor, value: Tensor) -> list[Tensor]:
        product = ops.where(place == previous, product * value, value)
        return [product, place, product]

    initial = [full((), 1, x.dtype), full((), -1, INT64)]
    products = scan(step, initial, [serial.take(order), values.take(order)])[-1]
    return prim.scatter(x, products, [index.take(order) for index in places], 0)


@rules("put_along_axis")
class PutAlongAxis:
    """Writes where `take_along_axis` reads. `reduce` is assign, add, mul, mean, amax or amin."""

    samples = [
        case(f32[3, 5], i64[3, 4].between(-5, 5), f32[3, 4], axis=1, reduce=name, include_self=own)
        for name in ("assign", "add", "mul", "mean", "amax", "amin")
        for own in (True, False)[: 1 if name == "assign" else 2]
    ] + [case(i64[4, 3], i32[5, 2].between(0, 4), i64[6, 3], axis=0, reduce="mean")]

    def reference(arr: Array, indices: Array, values: Array, *, axis: int, **attrs: Any) -> Array:
        out = arr.copy()
        terms: dict[tuple[int, ...], list[Any]] = {}
        for at, index in np.ndenumerate(indices):
            place = list(at)
            place[axis] = range(arr.shape[axis])[index]
            own = [arr[tuple(place)]] * attrs["include_self"]
            terms.setdefault(tuple(place), own).append(values[at])
        for at, listed in terms.items():
            result = _REDUCTIONS[attrs["reduce"]](listed)
            out[at] = (
                np.floor(result) if is_integer(arr.dtype) and attrs["reduce"] == "mean" else result
            )
        return out

    def decompose(
        arr: Tensor, indices: Tensor, values: Tensor, *, axis: int, reduce: str, include_self: bool
    ) -> Tensor:
        if reduce not in _REDUCTIONS:
            raise InferError(f"reduce must be one of {list(_REDUCTIONS)}, got {reduce!r}")
        indices = wrapped(indices, arr.shape[normalize_axis(axis, arr.rank)])
        places = [index.reshape([index.size]) for index in along_axis(arr, indices, axis)]
        values = _corner(values, indices.shape).reshape([indices.size]).astype(arr.dtype)
        if reduce == "assign":
            return prim.scatter(arr, values, places, 0)
        if reduce in ("amax", "amin"):
            out = _put_extremes(arr, places, values, largest=reduce == "amax")
            extreme = ops.maximum if reduce == "amax" else ops.minimum
            return extreme(arr, out) if include_self else out
        if reduce in ("mul", "multiply"):
            if include_self:
                return arr * _put_products(full(arr.shape, 1, arr.dtype), places, values)
            return _put_products(arr, places, values)

        def summed(own: Tensor, terms: Tensor) -> Tensor:
            own = own if include_self else prim.scatter(own, zeros_like(terms), places, 0)
            return prim.scatter(own, terms, places, 0, accumulate=True)

        if reduce == "add":
            return summed(arr, values)
        counts = summed(*(full(x.shape, 1, arr.dtype) for x in (arr, values)))
        return (ops.floor_divide if is_integer(arr.dtype) else ops.divide)(
            summed(arr, values), counts
        )


@rules("put_along_axis_grad")
class PutAlongAxisGrad:
    def recover(arr: Tensor, **_: Any) -> dict[str, Any]:
        """It is linear in `grad_out`, so any will do."""
        return {"out": arr, "grad_out": arr}
