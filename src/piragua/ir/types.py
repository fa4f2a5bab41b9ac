"""Element types and tensor types."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from piragua.errors import InferError
from piragua.ir.dims import Atom, Dim, Expr, product, symbols_in

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[Dim, ...]

K = TypeVar("K")


@cache
def bfloat16() -> DType:
    import ml_dtypes  # It takes longer to import than a model takes to load.

    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    return dtype


class DTypeTable(Mapping[K, DType]):
    """Element types by some key, each made only when it is asked for."""

    def __init__(self, numpy_names: Mapping[K, str]) -> None:
        self.numpy_names = numpy_names
        self._keys = {name: key for key, name in numpy_names.items()}

    def __getitem__(self, key: K) -> DType:
        name = self.numpy_names[key]
        return bfloat16() if name == "bfloat16" else np.dtype(name)

    def __iter__(self) -> Iterator[K]:
        return iter(self.numpy_names)

    def __len__(self) -> int:
        return len(self.numpy_names)

    def key_of(self, dtype: DType) -> K:
        return self._keys[_numpy_name(dtype)]


@cache
def _numpy_name(dtype: DType) -> str:
    return dtype.name


DTYPES = DTypeTable(
    {
        "bool": "bool",
        **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
        **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
        **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
        "bf16": "bfloat16",
        "c64": "complex64",
        "c128": "complex128",
    }
)
BOOL, INT32, INT64 = DTYPES["bool"], DTYPES["i32"], DTYPES["i64"]
FLOAT16, FLOAT32, FLOAT64 = DTYPES["f16"], DTYPES["f32"], DTYPES["f64"]


def as_dtype(like: DTypeLike) -> DType:
    try:
        is_named = isinstance(like, str) and like == "bfloat16"
        return DTYPES["bf16" if is_named else DTYPES.key_of(np.dtype(like))]
    except (TypeError, KeyError):
        known = ", ".join(DTYPES.numpy_names.values())
        raise InferError(f"the element type must be one of {known}, got {like!r}") from None


def is_bfloat16(dtype: DType) -> bool:
    return _numpy_name(dtype) == "bfloat16"


def is_half(dtype: DType) -> bool:
    return _numpy_name(dtype) in ("float16", "bfloat16")


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or is_bfloat16(dtype)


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

        text = f"{DTYPES.key_of(self.dtype)}[{listed(self.shape)}]"
        if self.lod:
            text += f"lod[{listed(self.lod)}]"
        if self.content is not None and self.constant is None:
            text += f"=[{listed(self.content.flat)}]"
        return text
