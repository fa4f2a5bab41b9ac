"""The values of a kernel. One rule computes a single element or a vector of them alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from piragua.ir import Dim, DType, Expr
from piragua.ir.types import (
    BOOL,
    FLOAT32,
    INT64,
    as_dtype,
    is_bfloat16,
    is_float,
    is_half,
)
from piragua.kernel.program import current

Operand: TypeAlias = "Scalar | float | Expr"


def computed_as(dtype: DType) -> DType:
    """Half types are storage: a kernel computes them in float32."""
    return FLOAT32 if is_half(dtype) else dtype


def _operator(
    op: str, reflected: bool = False, dtype: DType | None = None
) -> Callable[[Scalar, Operand], Scalar]:
    def method(self: Scalar, other: Operand) -> Scalar:
        return apply(op, *((other, self) if reflected else (self, other)), dtype=dtype)

    return method


class Scalar:
    """`//` and `%` follow Python, `/` on integers truncates, and integer division by 0 gives 0."""

    __slots__ = ("dtype", "lanes", "literal")

    def __init__(self, dtype: DType, lanes: int = 1, literal: Any = None) -> None:
        self.dtype, self.lanes, self.literal = dtype, lanes, literal

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __and__, __rand__ = _operator("and"), _operator("and", True)
    __or__, __ror__ = _operator("or"), _operator("or", True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", True)
    __lshift__, __rshift__ = _operator("shl"), _operator("shr")
    __lt__, __le__ = _operator("lt", dtype=BOOL), _operator("le", dtype=BOOL)
    __gt__, __ge__ = _operator("lt", True, BOOL), _operator("le", True, BOOL)
    equals, differs = _operator("eq", dtype=BOOL), _operator("ne", dtype=BOOL)

    def __truediv__(self, other: Operand) -> Scalar:
        if is_float(self.dtype):
            return apply("div", self, other)
        divisor = scalar(other, self.dtype)
        # The processor traps on these two divisors.
        zero, flips = divisor.equals(0), divisor.equals(-1) & (self.dtype.kind == "i")
        quotient = apply("div", self, where(zero | flips, 1, divisor))
        return where(zero, 0, where(flips, -self, quotient))

    def __rtruediv__(self, other: Operand) -> Scalar:
        return scalar(other, self.dtype) / self

    def __mod__(self, other: Operand) -> Scalar:
        divisor = scalar(other, self.dtype)
        if is_float(self.dtype):
            rest = libm("fmod", self, divisor)
        else:
            rest = where(divisor.equals(0), 0, self - self / divisor * divisor)
        return where(rest.differs(0) & ((rest < 0) ^ (divisor < 0)), rest + divisor, rest)

    def __floordiv__(self, other: Operand) -> Scalar:
        if is_float(self.dtype):
            rounded = intrinsic("roundeven", (self - self % other) / other)
            return where(scalar(other, self.dtype).equals(0), self / other, rounded)
        quotient = self / other
        rounds_up = (quotient * other).differs(self) & (
            (self < 0) ^ (scalar(other, self.dtype) < 0)
        )
        return quotient - (rounds_up & scalar(other, self.dtype).differs(0)).astype(self.dtype)

    def __neg__(self) -> Scalar:
        return apply("neg", self) if is_float(self.dtype) else 0 - self

    def __abs__(self) -> Scalar:
        return intrinsic("fabs", self) if is_float(self.dtype) else where(self < 0, -self, self)

    def __invert__(self) -> Scalar:
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("a kernel's value has no truth value; use `where` or `when`")

    def astype(self, dtype: DTypeLike) -> Scalar:
        """A half type gives its rounded value, still as a float32."""
        target = as_dtype(dtype)
        if target != computed_as(target):
            return from_half(to_half(self.astype(FLOAT32), target), target)
        if target == self.dtype:
            return self
        return self.differs(0) if target == BOOL else apply("cast", self, dtype=target)

    def view(self, dtype: DTypeLike) -> Scalar:
        """The same bits, in as many lanes as they fill."""
        target = as_dtype(dtype)
        result = Scalar(target, self.lanes * self.dtype.itemsize // target.itemsize)
        current().emit("bitcast", result, self)
        return result

    def pick(self, lanes: Sequence[int]) -> Scalar:
        """A vector of the chosen lanes."""
        if self.lanes == 1 or tuple(lanes) == tuple(range(self.lanes)):
            return self
        result = Scalar(self.dtype, len(lanes))
        current().emit("shuffle", result, self, tuple(lanes))
        return result

    def fold(self, combine: Callable[[Scalar, Scalar], Scalar], lanes: int = 1) -> Scalar:
        """Combine the lanes, in a fixed order, until that many are left."""
        half = self.lanes // 2
        if half < lanes:
            return self
        folded = combine(self.pick(range(half)), self.pick(range(half, 2 * half)))
        folded = folded.fold(combine, lanes)
        return combine(folded, self.pick([2 * half])) if self.lanes % 2 else folded


def scalar(value: Operand, dtype: DTypeLike = INT64) -> Scalar:
    """A number or an index as a value of the kernel."""
    if isinstance(value, Scalar):
        return value
    if isinstance(value, Expr):
        result = Scalar(INT64, current().lanes_of(value))
        current().emit("index", result, value)
        return result.astype(dtype)
    target = computed_as(as_dtype(dtype))
    with np.errstate(all="ignore"):
        return Scalar(target, literal=np.asarray(value).astype(target).item())


def _unified(operands: Sequence[Operand]) -> list[Scalar]:
    dtypes = {x.dtype for x in operands if isinstance(x, Scalar)}
    if len(dtypes) > 1:
        raise TypeError(f"a kernel mixes the element types {', '.join(sorted(map(str, dtypes)))}")
    dtype = dtypes.pop() if dtypes else FLOAT32 if float in map(type, operands) else INT64
    return [scalar(x, dtype) for x in operands]


def apply(op: str, *operands: Operand, dtype: DType | None = None, name: str = "") -> Scalar:
    args = _unified(operands)
    result = Scalar(dtype or args[0].dtype, max(x.lanes for x in args))
    current().emit(op, result, *args, *([name] if name else []))
    return result


def where(condition: Scalar, if_true: Operand, if_false: Operand) -> Scalar:
    args = [condition, *_unified([if_true, if_false])]
    result = Scalar(args[1].dtype, max(x.lanes for x in args))
    current().emit("select", result, *args)
    return result


def intrinsic(name: str, *operands: Operand) -> Scalar:
    """One of: sqrt, fabs, floor, ceil, trunc, roundeven, copysign, fmuladd."""
    return apply("intrinsic", *operands, name=name)


def libm(name: str, *operands: Operand) -> Scalar:
    """A function of C's math library, by its double name, called once per lane."""
    return apply("libm", *operands, name=name)


def fma(a: Operand, b: Operand, c: Operand) -> Scalar:
    x, y, z = _unified([a, b, c])
    return intrinsic("fmuladd", x, y, z) if is_float(x.dtype) else x * y + z


def _extreme(a: Operand, b: Operand, beats: Callable[[Scalar, Scalar], Scalar]) -> Scalar:
    x, y = _unified([a, b])
    x, y = (y, x) if x.literal is not None else (x, y)
    # Against a number, one compare and select already passes a NaN on, in one instruction.
    if not is_float(x.dtype) or (y.literal is not None and not np.isnan(y.literal)):
        return where(beats(y, x), y, x)
    return where(y.differs(y), y, where(beats(y, x), y, x))


def maximum(a: Operand, b: Operand) -> Scalar:
    return _extreme(a, b, lambda x, y: x > y)


def minimum(a: Operand, b: Operand) -> Scalar:
    return _extreme(a, b, lambda x, y: x < y)


def to_half(x: Scalar, dtype: DType) -> Scalar:
    """The bits of a float32 rounded to a half type. LLVM's own routines are not linked in."""
    bits = x.view(np.uint32)
    if is_bfloat16(dtype):
        rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
        return where(x.differs(x), 0x7FC0, rounded).astype(np.uint16)
    size = bits & 0x7FFFFFFF
    normal = (size - (112 << 23) + 0xFFF + ((size >> 13) & 1)) >> 13
    tiny = (abs(x) + 0.5).view(np.uint32) - (126 << 23)  # The addition rounds at 2**-24.
    half = where(size < (113 << 23), tiny, minimum(normal, 0x7C00))
    return (where(x.differs(x), 0x7E00, half) | ((bits >> 16) & 0x8000)).astype(np.uint16)


def from_half(half: Scalar, dtype: DType) -> Scalar:
    bits = half.astype(np.uint32)
    if is_bfloat16(dtype):
        return (bits << 16).view(FLOAT32)
    size = (bits & 0x7FFF) << 13
    finite = (size.view(FLOAT32) * 2.0**112).view(np.uint32)
    widened = where(size >= (0x1F << 23), size | (0xFF << 23), finite)
    return (widened | ((bits & 0x8000) << 16)).view(FLOAT32)


def as_index(value: Scalar | Dim, low: int = 0, high: int = 2**62) -> Dim:
    """Name a value as an index. The caller vouches for its bounds; see `checked_index`."""
    if isinstance(value, int):
        return value
    value = scalar(value).astype(INT64)
    index = current().index(low, high, value.lanes)
    current().emit("let", index, value)
    return index
