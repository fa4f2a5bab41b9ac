"""Element types and tensor types."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from piragua.errors import InferError
from piragua.ir.dims import Atom, Dim, Expr, product, symbols_in

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[Dim, ...]

DTYPES: dict[str, DType] = {
    "bool": np.dtype(np.bool_),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "c64": np.dtype(np.complex64),
    "c128": np.dtype(np.complex128),
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
BOOL, INT32, INT64 = DTYPES["bool"], DTYPES["i32"], DTYPES["i64"]
FLOAT16, BFLOAT16 = DTYPES["f16"], DTYPES["bf16"]
FLOAT32, FLOAT64 = DTYPES["f32"], DTYPES["f64"]


def as_dtype(like: DTypeLike) -> DType:
    try:
        return DTYPES[DTYPE_NAMES[np.dtype(like)]]
    except (TypeError, KeyError):
        known = ", ".join(dtype.name for dtype in DTYPE_NAMES)
        raise InferError(f"the element type must be one of {known}, got {like!r}") from None


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def is_inexact(dtype: DType) -> bool:
    return dtype.kind not in "biu"


@dataclass(frozen=True, slots=True)
class TensorType:
    """`lod` has one symbol per level: its number of sequences, and the name of its offsets.
    In an eager call, where every size is known, it has those numbers.

    `content` is what is known of the elements: a constant array, or for a small integer tensor
    an object array of dims, with None where unknown. It is no part of the type's identity.
    """

    dtype: DType
    shape: Shape
    lod: Shape = ()
    content: Array | None = field(default=None, compare=False)

    @staticmethod
    def of(array: Array) -> TensorType:
        return TensorType(array.dtype, array.shape, content=array)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Dim:
        return product(self.shape)

    @property
    def is_static(self) -> bool:
        return not any(isinstance(dim, Expr) for dim in self.shape)

    @property
    def constant(self) -> Array | None:
        return None if self.content is None or self.content.dtype == object else self.content

    @property
    def dims(self) -> tuple[Dim | None, ...]:
        """Every place where a symbol can stand: shape, LoD, then symbolic content."""
        symbolic = self.content is not None and self.content.dtype == object
        return (*self.shape, *self.lod, *(self.content.flat if symbolic else ()))  # type: ignore[union-attr]

    @property
    def symbols(self) -> frozenset[Atom]:
        return symbols_in(self.dims)

    def with_shape(self, shape: Iterable[Dim]) -> TensorType:
        return TensorType(self.dtype, tuple(shape))

    def with_dtype(self, dtype: DTypeLike) -> TensorType:
        return TensorType(as_dtype(dtype), self.shape)

    def with_content(self, content: Array | None) -> TensorType:
        return TensorType(self.dtype, self.shape, self.lod, content)

    def with_lod(self, lod: Shape) -> TensorType:
        return TensorType(self.dtype, self.shape, lod, self.content)

    def __repr__(self) -> str:
        def listed(dims: Iterable[Dim | None]) -> str:
            return ",".join("?" if dim is None else str(dim) for dim in dims)

        text = f"{DTYPE_NAMES[self.dtype]}[{listed(self.shape)}]"
        if self.lod:
            text += f"lod[{listed(self.lod)}]"
        if self.content is not None and self.constant is None:
            text += f"=[{listed(self.content.flat)}]"
        return text
