"""The forms of the elementwise ops."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from piragua.formats.write.onnx.graph import Graph, form
from piragua.ir import DType
from piragua.ir.dims import proven
from piragua.ir.types import BOOL, FLOAT64, INT32, INT64, is_float, is_integer
from piragua.tracing import Tensor, as_tensor, ops
from piragua.tracing.shapes import broadcast_shapes


def numeric(x: Tensor) -> Tensor:
    """ONNX Runtime computes with few integer types, and not with bools."""
    if is_float(x.dtype) or x.dtype.kind == "c" or x.dtype.itemsize == 8:
        return x
    return x.astype(INT64 if x.dtype == np.uint32 else INT32)


def _arithmetic(kind: str) -> Callable[..., Any]:
    def rule(graph: Graph, x: Tensor, *others: Tensor) -> Any:
        return graph.cast(graph.node(kind, *map(numeric, (x, *others))), x.dtype)

    return rule


def _comparison(kind: str) -> Callable[..., Any]:
    return lambda graph, x, y: graph.node(kind, numeric(x), numeric(y))


def _bitwise(kind: str) -> Callable[..., Any]:
    return lambda graph, *xs: graph.node(kind if xs[0].dtype == BOOL else f"Bitwise{kind}", *xs)


def _same(kind: str, **renamed: str) -> Callable[..., Any]:
    """`renamed` gives, for each attribute of the node, the op's name for it."""

    def rule(graph: Graph, *xs: Tensor, **attrs: Any) -> Any:
        return graph.node(kind, *xs, **{new: attrs[old] for new, old in renamed.items()})

    return rule


def _single(kind: str, **renamed: str) -> Callable[..., Any]:
    """For an op that ONNX Runtime lacks in float64, where its decomposition serves instead."""
    rule = _same(kind, **renamed)
    return lambda graph, x, **attrs: (
        rule(graph, x, **attrs) if is_float(x.dtype) and x.dtype != FLOAT64 else NotImplemented
    )


def _rounding(kind: str) -> Callable[..., Any]:
    return lambda graph, x: graph.node(kind, x) if is_float(x.dtype) else x


for _kind in (
    *("Abs", "Exp", "Log", "Sqrt", "Tanh", "Erf", "Sigmoid", "Sin", "Cos", "Tan"),
    *("Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"),
):
    form(_kind.lower())(_same(_kind))
for _name, _rule in {
    "add": _arithmetic("Add"),
    "subtract": _arithmetic("Sub"),
    "multiply": _arithmetic("Mul"),
    "divide": _arithmetic("Div"),
    "elementwise_pow": _arithmetic("Pow"),
    "maximum": _arithmetic("Max"),
    "minimum": _arithmetic("Min"),
    "equal": _comparison("Equal"),
    "less_than": _comparison("Less"),
    "less_equal": _comparison("LessOrEqual"),
    "greater_than": _comparison("Greater"),
    "greater_equal": _comparison("GreaterOrEqual"),
    "bitwise_and": _bitwise("And"),
    "bitwise_or": _bitwise("Or"),
    "bitwise_xor": _bitwise("Xor"),
    "floor": _rounding("Floor"),
    "ceil": _rounding("Ceil"),
    "rint": _rounding("Round"),
    "relu": _single("Relu"),
    "hardswish": _single("HardSwish"),
    "hardsigmoid": _single("HardSigmoid", alpha="slope", beta="offset"),
    "leaky_relu": _single("LeakyRelu", alpha="negative_slope"),
    "elu": _single("Elu", alpha="alpha"),
    "selu": _single("Selu", alpha="alpha", gamma="scale"),
    "softsign": _single("Softsign"),
}.items():
    form(_name)(_rule)


@form("not_equal")
def not_equal(graph: Graph, x: Tensor, y: Tensor) -> Any:
    return graph.Not(x == y)


@form("bitwise_not")
def bitwise_not(graph: Graph, x: Tensor) -> Any:
    return graph.Not(x) if x.dtype == BOOL else -1 - x


@form("remainder")
def remainder(graph: Graph, x: Tensor, y: Tensor) -> Any:
    if not is_float(x.dtype):
        return graph.Mod(x, y)
    rest = graph.Mod(x, y, fmod=1)
    opposed = graph.Less(graph.Mul(rest, graph.Sign(y)), 0)
    return graph.Where(opposed, graph.Add(rest, y), rest)


@form("floor_divide")
def floor_divide(graph: Graph, x: Tensor, y: Tensor) -> Any:
    if _are_sizes(x) and _are_sizes(y):
        return ops.divide(x, y)
    exact = ops.divide(x - x % y, y)
    return graph.Where(y == 0, x / y, graph.Round(exact)) if is_float(x.dtype) else exact


def _are_sizes(x: Tensor) -> bool:
    known = x.type.content if is_integer(x.dtype) else None
    return known is not None and all(n is not None and proven(n >= 0) for n in known.flat)


@form("trunc")
def trunc(graph: Graph, x: Tensor) -> Any:
    return ops.where(x < 0, ops.ceil(x), ops.floor(x))


@form("log2")
def log2(graph: Graph, x: Tensor) -> Any:
    return (ops.log(x.astype(FLOAT64)) / math.log(2)).astype(x.dtype)


@form("log10")
def log10(graph: Graph, x: Tensor) -> Any:
    return (ops.log(x.astype(FLOAT64)) / math.log(10)).astype(x.dtype)


@form("log1p")
def log1p(graph: Graph, x: Tensor) -> Any:
    """The ratio undoes the rounding of 1 + x."""
    rounded = x + 1
    return ops.where((rounded == 1) | (x == math.inf), x, ops.log(rounded) * (x / (rounded - 1)))


@form("expm1")
def expm1(graph: Graph, x: Tensor) -> Any:
    """Near zero, the ratio undoes the rounding of the exponential."""
    rounded = ops.exp(x)
    near = ops.where(rounded == 1, x, (rounded - 1) * (x / ops.log(rounded)))
    return ops.where(abs(x) < 1, near, rounded - 1)


@form("atan2")
def atan2(graph: Graph, x: Tensor, y: Tensor) -> Any:
    def is_negative(t: Tensor) -> Tensor:
        return (t < 0) | (1 / t < 0)  # Minus zero too.

    angle = ops.atan(ops.where(abs(x) == abs(y), (x != 0).astype(x.dtype), abs(x / y)))
    angle = ops.where(is_negative(y), math.pi - angle, angle)
    return ops.where(is_negative(x), -angle, angle)


@form("bitwise_left_shift")
def left_shift(graph: Graph, x: Tensor, y: Tensor, *, is_arithmetic: bool) -> Any:
    return _shifted(graph, x, y, "LEFT").astype(x.dtype)


@form("bitwise_right_shift")
def right_shift(graph: Graph, x: Tensor, y: Tensor, *, is_arithmetic: bool) -> Any:
    if not is_arithmetic or x.dtype.kind == "u":
        return _shifted(graph, x, y, "RIGHT").astype(x.dtype)
    shifted = _shifted(graph, ops.where(x < 0, ~x, x), y, "RIGHT").astype(x.dtype)
    return ops.where(x < 0, ~shifted, shifted)


def _shifted(graph: Graph, x: Tensor, y: Tensor, direction: str) -> Tensor:
    """ONNX shifts only unsigned numbers, and by less than their width."""
    bits = x.astype(f"uint{8 * x.dtype.itemsize}").astype(np.uint64)
    shifted = graph.BitShift(bits, y.astype(np.uint64), direction=direction)
    shifted = graph.typed(shifted, broadcast_shapes(x.shape, y.shape)).astype(INT64)
    return ops.where((y >= 0) & (y < 8 * x.dtype.itemsize), shifted, 0)


@form("cast")
def cast(graph: Graph, x: Tensor, *, dtype: DType) -> Any:
    return graph.cast(x, dtype)


@form("where")
def where(graph: Graph, condition: Tensor, x: Tensor, y: Tensor) -> Any:
    return graph.cast(graph.Where(condition, numeric(x), numeric(y)), x.dtype)


@form("relu6")
def relu6(graph: Graph, x: Tensor) -> Any:
    return graph.Clip(x, 0, 6)


@form("clip")
def clip(graph: Graph, x: Tensor, *, min: Any, max: Any) -> Any:
    if not is_float(x.dtype):
        return NotImplemented
    return graph.Clip(x, *(as_tensor(limit, x.dtype).astype(x.dtype) for limit in (min, max)))


@form("gelu")
def gelu(graph: Graph, x: Tensor, *, approximate: bool) -> Any:
    """Spelled as ONNX Runtime expects, so that it fuses the nodes into one."""
    if approximate:
        return graph.Gelu(x, approximate="tanh")
    return x * (ops.erf(x / math.sqrt(2)) + 1) * 0.5


@form("swish", "silu")
def silu(graph: Graph, x: Tensor) -> Any:
    return graph.Mul(x, graph.Sigmoid(x))
