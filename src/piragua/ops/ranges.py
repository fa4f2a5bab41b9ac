"""Evenly spaced numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType
from piragua.ir.dims import clamp, maximum
from piragua.ir.types import FLOAT32, FLOAT64, INT64, is_integer
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, assume, iota, ops, require
from piragua.tracing.indexing import depends_on_data
from piragua.tracing.samples import case


def _numbers(*values: Any) -> list[Array]:
    return [np.array([value], FLOAT32 if isinstance(value, float) else INT64) for value in values]


def _common_dtype(*bounds: Array | Tensor) -> DType:
    """As in Paddle, the count of a float32 range is rounded in float32."""
    if all(is_integer(x.dtype) for x in bounds):
        return INT64
    return FLOAT64 if any(x.dtype == FLOAT64 for x in bounds) else FLOAT32


def _numpy_range(bounds: tuple[Array, ...], inclusive: bool) -> Any:
    start, end, step = (x.astype(_common_dtype(*bounds)).ravel()[0] for x in bounds)
    if step == 0:
        raise InferError("the step must not be zero")
    steps = (end - start) / step
    return start + step * np.arange(int(np.floor(steps) + 1 if inclusive else np.ceil(steps)))


def _as_integer(x: Tensor) -> Tensor:
    """A float bound as the integer that it came from, so that a size in it stays symbolic."""
    if x.constant is not None:
        is_whole = np.all((abs(x.constant) < 2**24) & (np.floor(x.constant) == x.constant))
        return x.astype(INT64) if is_whole else x
    source = x.get_defining_op()
    if source and source.name == "cast" and source.inputs[0].type.content is not None:
        return Tensor(source.inputs[0])
    return x


def _range(bounds: tuple[Tensor, ...], inclusive: bool) -> Tensor:
    if _common_dtype(*(integers := tuple(map(_as_integer, bounds)))) == INT64:
        bounds = integers
    exact = _common_dtype(*bounds)
    start, end, step = (x.reshape(()).astype(exact) for x in bounds)
    (stride,) = (step if exact == INT64 else step != 0).to_dims()
    require(maximum(stride, -stride) > 0, "the step must not be zero")
    if exact == INT64:
        (span,) = (end - start).to_dims()
        count = (span if inclusive else span - clamp(stride, -1, 1)) // stride + 1
    else:
        steps = (end - start) / step
        (count,) = (ops.floor(steps) + 1 if inclusive else ops.ceil(steps)).to_dims()
        start, step = start.astype(FLOAT64), step.astype(FLOAT64)
    if depends_on_data(count) or not assume(count >= 0, "a range is not reversed"):
        count = maximum(count, 0)
    return iota([count]).astype(start.dtype) * step + start


@rules("arange")
class Arange:
    """The numbers from `start` up to `end`, which is left out, `step` apart."""

    samples = [
        case(*_numbers(2, 40, 3), dtype="int32"),
        case(*_numbers(9, -1, -2), dtype="float32"),
        case(*_numbers(0, 0.3, 0.1), dtype="float32"),
        case(*_numbers(3, 1, 1), dtype="int64"),
    ]

    def reference(*bounds: Array, dtype: DType, place: str) -> Any:
        return _numpy_range(bounds, inclusive=False)

    def decompose(*bounds: Tensor, dtype: DType, place: str) -> Tensor:
        return _range(bounds, inclusive=False).astype(dtype)


@translates("range")
def legacy_range(op: LegacyOp) -> Outputs:
    return op.build("arange", dtype=op["Start"].dtype)


@rules("range_v2")
class RangeV2:
    """`arange`, with `end` included."""

    samples = [
        case(*_numbers(2, 8, 3), dtype="int64"),
        case(*_numbers(1, 0, -0.25), dtype="float32"),
    ]

    def reference(*bounds: Array, dtype: DType, place: str) -> Any:
        return _numpy_range(bounds, inclusive=True)

    def decompose(*bounds: Tensor, dtype: DType, place: str) -> Tensor:
        return _range(bounds, inclusive=True).astype(dtype)


def _spaced(start: Tensor, stop: Tensor, number: Tensor, dtype: DType) -> Tensor:
    """In float64. Each half counts from its own end, so that both ends are exact."""
    (count,) = number.reshape(()).to_dims()
    start, stop = (x.reshape(()).astype(dtype).astype(FLOAT64) for x in (start, stop))
    step, steps = (stop - start) / maximum(count - 1, 1), iota([count]).astype(FLOAT64)
    from_stop = stop - step * (count - 1 - steps)
    return ops.where(steps < maximum(count // 2, 1), start + step * steps, from_stop)


@rules("linspace")
class Linspace:
    """`number` numbers from `start` to `stop`, both included."""

    samples = [
        case(*_numbers(-1.0, 2.5, 20), dtype="float32"),
        case(*_numbers(0, 10, 4), dtype="int64"),
        case(*_numbers(2.0, 3.0, 1), dtype="float64"),
    ]

    def reference(start: Array, stop: Array, number: Array, *, dtype: DType, place: str) -> Any:
        if number.item() < 0:
            raise InferError(f"the count must not be negative, got {number.item()}")
        first, last = (x.astype(dtype).item() for x in (start, stop))
        return np.linspace(first, last, int(number.item()))

    def decompose(start: Tensor, stop: Tensor, number: Tensor, *, dtype: DType, place: str) -> Any:
        return _spaced(start, stop, number, dtype).astype(dtype)


@rules("logspace")
class Logspace:
    """`base` to the power of each number of a `linspace`."""

    samples = [case(*_numbers(-1.0, 2.5, 9, 2.0), dtype="float32")]

    def reference(start: Array, stop: Array, num: Array, base: Array, **attrs: Any) -> Any:
        return base.item() ** Linspace.reference(start, stop, num, **attrs)

    def decompose(start: Tensor, stop: Tensor, num: Tensor, base: Tensor, **attrs: Any) -> Tensor:
        exponents = _spaced(start, stop, num, attrs["dtype"])
        return (base.reshape(()).astype(FLOAT64) ** exponents).astype(attrs["dtype"])
