"""Where values come from, and the bridge between tensors and dims."""

from __future__ import annotations

import numpy as np

from piragua import kernel
from piragua.ir import Array, Condition, Dim, DType, Shape, TensorType
from piragua.ir.dims import fresh_value
from piragua.ir.types import INT64
from piragua.kernel import Index, Scalar
from piragua.schema import rules
from piragua.tracing import Tensor, require
from piragua.tracing.content import dims_of, simplest
from piragua.tracing.samples import case, f32, i64
from piragua.tracing.shapes import static


@rules("builtin.parameter")
class Parameter:
    """A stored array, by its name in the program's parameters."""

    def infer(*, name: str, shape: Shape, dtype: DType) -> TensorType:
        return TensorType(dtype, shape)


@rules("prim.constant")
class Constant:
    samples = [case(value=np.arange(6.0).reshape(2, 3))]

    def infer(*, value: Array) -> TensorType:
        return TensorType.of(value)

    def reference(*, value: Array) -> Array:
        return value


@rules("prim.dims")
class Dims:
    """Dims as a vector."""

    samples = [case(values=(2, 0, 7))]

    def infer(*, values: Shape) -> TensorType:
        type = TensorType(INT64, (len(values),))
        return type.with_content(simplest(np.array(values, object), type))

    def reference(*, values: tuple[int, ...]) -> Array:
        return np.array(values, INT64)

    def element(index: Index, *, values: Shape) -> Scalar:
        result = kernel.scalar(values[0])
        for position, value in enumerate(values[1:], 1):
            result = kernel.where(kernel.scalar(index[0]).equals(position), value, result)
        return result


@rules("prim.read_dims")
class ReadDims:
    """The identity, whose type names each unknown element with a new symbol."""

    samples = [case(i64[3])]

    def infer(x: TensorType) -> TensorType:
        static(x.size, "the length of a list of sizes")
        known = dims_of(x)
        named = np.array([fresh_value() if dim is None else dim for dim in known.flat], object)
        return x.with_content(simplest(named.reshape(known.shape), x))

    def reference(x: Array) -> Array:
        return x


@rules("prim.guard")
class Guard:
    """A demand on sizes that is checked at the call."""

    samples = [case(condition=Condition(1), message="this holds")]

    def infer(*, condition: Condition, message: str) -> tuple[()]:
        require(condition, message)
        return ()

    def reference(*, condition: Condition, message: str) -> tuple[()]:
        return ()


@rules("prim.iota")
class Iota:
    samples = [case(size=19), case(size=0)]

    def infer(*, size: Dim) -> TensorType:
        require(size >= 0, f"the size must not be negative, got {size}")
        return TensorType(INT64, (size,))

    def reference(*, size: int) -> Array:
        return np.arange(size, dtype=INT64)

    def element(index: Index, *, size: Dim) -> Scalar:
        return kernel.scalar(index[0])


@rules("prim.stop_gradient")
class StopGradient:
    samples = [case(f32[3])]

    def reference(x: Array) -> Array:
        return x

    def decompose(x: Tensor) -> Tensor:
        return x
