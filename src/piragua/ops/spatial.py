"""Layouts and paddings, shared by the ops on images and volumes and by their references."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import ceil_div, maximum
from piragua.ir.types import FLOAT32, is_float
from piragua.tracing import Tensor, require

Image = TypeVar("Image", Tensor, Array)

_CHANNELS_FIRST = ("NCHW", "NCDHW", "NCW", "NCL", "NC", "AnyLayout")
_CHANNELS_LAST = ("NHWC", "NDHWC", "NWC", "NLC")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in choices:
        raise InferError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def check_rank(name: str, x: Tensor, *ranks: int) -> None:
    if x.rank not in ranks:
        raise InferError(f"{name} must have rank {' or '.join(map(str, ranks))}, got {x.type}")


def check_positive(**attrs: Dim | Sequence[Dim]) -> None:
    for name, value in attrs.items():
        for item in value if isinstance(value, Sequence) else [value]:
            require(item >= 1, f"{name} must be positive, got {value}")


def check_lengths(length: int, **attrs: Sequence[Any]) -> None:
    for name, value in attrs.items():
        if len(value) != length:
            raise InferError(f"{name} must have {length} entries, got {list(value)}")


def is_channels_last(data_format: str) -> bool:
    check_choice("the layout", data_format, _CHANNELS_FIRST + _CHANNELS_LAST)
    return data_format in _CHANNELS_LAST


def spatial_axes(rank: int, data_format: str) -> range:
    return range(1, rank - 1) if is_channels_last(data_format) else range(2, rank)


def to_channels_last(x: Image, data_format: str = "NCHW") -> Image:
    return x if is_channels_last(data_format) else x.transpose((0, *range(2, x.ndim), 1))


def from_channels_last(x: Image, data_format: str = "NCHW") -> Image:
    perm = 0, len(x.shape) - 1, *range(1, len(x.shape) - 1)
    return x if is_channels_last(data_format) else x.transpose(perm)


def along(vector: Image, axis: int, rank: int) -> Image:
    """A vector, shaped to broadcast along one axis."""
    shape: Any = [vector.size if other == axis % rank else 1 for other in range(rank)]
    return vector.reshape(shape)


def widened(x: Tensor) -> Tensor:
    """Half types are for storage: arithmetic on them is done in float32."""
    if not is_float(x.dtype):
        raise InferError(f"the input must be a float tensor, got {x.type}", "cast it first")
    return x.astype(FLOAT32) if x.dtype.itemsize < 4 else x


class Padding(NamedTuple):
    before: Shape
    after: Shape


def explicit_padding(
    paddings: Shape, algorithm: str, sizes: Shape, window: Shape, strides: Shape
) -> Padding:
    """`paddings` has one entry per axis, or a pair per axis."""
    check_choice("padding_algorithm", algorithm, ("EXPLICIT", "SAME", "VALID"))
    rank = len(sizes)
    if algorithm == "VALID":
        return Padding((0,) * rank, (0,) * rank)
    if algorithm == "SAME":
        totals = list(map(_same_padding, sizes, window, strides))
        return Padding(tuple(n // 2 for n in totals), tuple(n - n // 2 for n in totals))
    if len(paddings) not in (rank, 2 * rank):
        raise InferError(f"paddings must have {rank} or {2 * rank} entries, got {list(paddings)}")
    for item in paddings:
        require(item >= 0, f"paddings must not be negative, got {list(paddings)}")
    if len(paddings) == rank:
        return Padding(paddings, paddings)
    return Padding(paddings[::2], paddings[1::2])


def _same_padding(size: Dim, window: Dim, stride: Dim) -> Dim:
    missing = (ceil_div(size, stride) - 1) * stride + window - size
    # It cannot be negative if the windows leave no gaps, and the size stays simple without a max.
    return missing if maximum(window, stride) == window else maximum(missing, 0)
