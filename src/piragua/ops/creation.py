"""Tensors that are filled with a value, copied, or made of another's sizes."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType, Shape
from piragua.ir.lod import lod_of
from piragua.ir.types import INT32
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, as_tensor, from_dims, full, ops
from piragua.tracing.legacy import legacy_dtype
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import normalize_axis, replaced


@rules("full")
class Full:
    """A tensor whose every element is `value`."""

    samples = [
        case(shape=(2, 3), value=1.5),
        case(shape=(), value=2**40 + 1, dtype="int64"),
        case(shape=(0, 2), value=1, dtype="bool"),
    ]

    def reference(*, shape: Any, value: Any, dtype: DType, **_: Any) -> Array:
        return np.full(shape, value).astype(dtype)

    def decompose(*, shape: Shape, value: Any, dtype: DType, **_: Any) -> Tensor:
        return full(shape, value, dtype)


@rules("full_")
class FullInPlace:
    """`full`, as the new value of `output`."""

    samples = [case(f32[2, 3], shape=(2, 3), value=-1)]

    def reference(output: Array, **attrs: Any) -> Array:
        return Full.reference(**attrs)

    def decompose(output: Tensor, **attrs: Any) -> Tensor:
        return ops.full(**attrs)


def _exact_value(op: LegacyOp) -> Any:
    """`value` is only a float32, so a file may spell the number out beside it."""
    text = op.attrs.get("str_value")
    if not text:
        return op.attrs.get("value", 0.0)
    try:
        return int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        raise InferError(f"{op.type}: str_value must be a number, got {text!r}") from None


@translates("fill_constant")
def fill_constant(op: LegacyOp) -> Outputs:
    dtype, value = legacy_dtype(op.attrs["dtype"]), op.get("ValueTensor")
    shape = op.inputs.get("ShapeTensor") or op.inputs.get("ShapeTensorList")
    if value is None and not shape:
        return {"Out": ops.full(op.attrs["shape"], _exact_value(op), dtype)}
    value = ops.full([], _exact_value(op), dtype) if value is None else value
    return {"Out": ops.full_with_tensor(value, shape or op.attrs["shape"], dtype)}


@rules("full_int_array")
class FullIntArray:
    """A vector of the given integers."""

    samples = [case(value=(2, -1, 2**40), dtype="int64"), case(value=(), dtype="int32")]

    def reference(*, value: Any, dtype: DType, place: str) -> Array:
        return np.array(value, np.int64).astype(dtype)

    def decompose(*, value: Shape, dtype: DType, place: str) -> Tensor:
        return from_dims(value).astype(dtype)


@rules("full_like", "fill")
class FullLike:
    """A tensor of x's shape, and by default its dtype, whose every element is `value`."""

    samples = [case(f32[2, 3], value=1.5), case(i64[()], value=-2)]

    def reference(x: Array, *, value: Any, dtype: DType | None = None, **_: Any) -> Array:
        return np.full(x.shape, value)

    def decompose(x: Tensor, *, value: Any, dtype: DType | None = None, **_: Any) -> Tensor:
        return full(x.shape, value, dtype or x.dtype)


@translates("fill_zeros_like")
def fill_zeros_like(op: LegacyOp) -> Outputs:
    return {"Out": ops.full_like(op["X"], 0)}


@rules("full_with_tensor")
class FullWithTensor:
    """A tensor whose every element is the one element of `value`."""

    samples = [case(f32[1], shape=(2, 3)), case(i64[()], shape=(4,), dtype="int32")]

    def reference(value: Array, *, shape: Any, dtype: DType) -> Array:
        return np.full(shape, value.item())

    def decompose(value: Tensor, *, shape: Shape, dtype: DType) -> Tensor:
        return full(shape, value.reshape(()), dtype)


def batch_size_like(x: Tensor, shape: Shape, input_dim_idx: int, output_dim_idx: int) -> Shape:
    """`shape` with one size of x in it. The rows of a tensor with LoD count by sequence."""
    axis = normalize_axis(input_dim_idx, x.rank)
    size = x.type.lod[-1] if x.type.lod and axis == 0 else x.shape[axis]
    return replaced(shape, normalize_axis(output_dim_idx, len(shape)), size)


@rules("full_batch_size_like")
class FullBatchSizeLike:
    """`full`, with one of its sizes taken from `input`."""

    samples = [
        case(f32[4, 3], shape=(2, -1), dtype="int64", value=7, input_dim_idx=0, output_dim_idx=1)
    ]

    def reference(input: Array, *, shape: Any, value: Any, **attrs: Any) -> Array:
        axis, lod = attrs["input_dim_idx"], lod_of(input)
        size = len(lod[-1]) - 1 if lod and axis == 0 else input.shape[axis]
        return np.full(replaced(shape, attrs["output_dim_idx"], size), value)

    def decompose(input: Tensor, *, shape: Shape, dtype: DType, value: Any, **attrs: Any) -> Tensor:
        shape = batch_size_like(input, shape, attrs["input_dim_idx"], attrs["output_dim_idx"])
        return full(shape, value, dtype)


@translates("fill_constant_batch_size_like")
def fill_constant_batch_size_like(op: LegacyOp) -> Outputs:
    return op.build("full_batch_size_like", value=_exact_value(op))


@rules("empty")
class Empty:
    """A tensor that is to be overwritten. It holds zeros."""

    samples = [case(shape=(2, 3))]

    def reference(*, shape: Any, dtype: DType, place: str) -> Array:
        return np.zeros(shape)

    def decompose(*, shape: Shape, dtype: DType, place: str) -> Tensor:
        return full(shape, 0, dtype)


@rules("empty_like")
class EmptyLike:
    """`empty`, with x's shape and by default its dtype."""

    samples = [case(f32[2, 3], dtype="int32")]

    def reference(x: Array, *, dtype: DType | None, place: str) -> Array:
        return np.zeros(x.shape)

    def decompose(x: Tensor, *, dtype: DType | None, place: str) -> Tensor:
        return ops.full_like(x, 0, dtype)


@rules("assign_value")
class AssignValue:
    """A tensor of the listed values, in row-major order."""

    samples = [
        case(shape=(2, 2), dtype="float32", values=(1.5, 2, -3, 0)),
        case(shape=(), dtype="int64", values=(2**53 + 1,)),
    ]

    def reference(*, shape: Any, dtype: DType, values: Any, place: str) -> Array:
        return np.reshape(values, shape)

    def decompose(*, shape: Shape, dtype: DType, values: Any, place: str) -> Tensor:
        with np.errstate(over="ignore"):
            return as_tensor(np.array(values).astype(dtype)).reshape(shape)


def listed_values(op: LegacyOp) -> Any:
    """Up to Paddle 2.6 there is one attribute per dtype: `fp32_values`, `int64_values`, ..."""
    lists = (value for name, value in op.attrs.items() if name.endswith("values"))
    return next((values for values in lists if len(values)), ())


@translates("assign_value")
def assign_value(op: LegacyOp) -> Outputs:
    return op.build("assign_value", values=listed_values(op))


@rules("assign", "share_data")
class Assign:
    """The value of x."""

    samples = [case(f32[2, 3])]

    def reference(x: Array, **_: Any) -> Array:
        return x.copy()

    def decompose(x: Tensor, **_: Any) -> Tensor:
        return x


@rules("memcpy", "memcpy_d2h", "memcpy_h2d")
class Memcpy(Assign):
    """The value of x: there is one device."""

    samples = [case(f32[2, 3], dst_place_type=0)]


@rules("shape64")
class Shape64:
    """The sizes of `input`, as int64."""

    samples = [case(f32[2, 3]), case(f32[()])]

    def reference(input: Array) -> Array:
        return np.array(input.shape)

    def decompose(input: Tensor) -> Tensor:
        return from_dims(input.shape)


@rules("shape")
class Shape32(Shape64):
    """The sizes of `input`, as int32."""

    def decompose(input: Tensor) -> Tensor:
        return from_dims(input.shape).astype(INT32)


@rules("numel")
class Numel:
    """The number of elements."""

    samples = [case(f32[2, 3]), case(f32[0])]

    def reference(x: Array) -> int:
        return x.size

    def decompose(x: Tensor) -> Tensor:
        return as_tensor(x.size)


@rules("is_empty")
class IsEmpty:
    """Whether x has no elements."""

    samples = Numel.samples

    def reference(x: Array) -> bool:
        return x.size == 0

    def decompose(x: Tensor) -> Tensor:
        return ops.numel(x) == 0
