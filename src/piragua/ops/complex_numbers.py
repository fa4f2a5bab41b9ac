"""Between complex tensors and real ones. These run as host calls."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, DType, TensorType
from piragua.ir.types import FLOAT32, FLOAT64
from piragua.ops.elementwise import real_dtype, unbroadcast
from piragua.schema import rules
from piragua.tracing import Tensor, ops, stack, zeros_like
from piragua.tracing.samples import c64, case, f32, f64
from piragua.tracing.shapes import broadcast_shapes, normalize_axis, same_dtype, same_size


def complex_dtype(dtype: DType) -> DType:
    if real_dtype(dtype) not in (FLOAT32, FLOAT64):
        raise InferError(f"complex numbers are made of float32 or float64, got {dtype}")
    return np.promote_types(dtype, np.complex64)


class Part:
    samples = [case(c64[2, 3])]

    def infer(x: TensorType) -> TensorType:
        return x.with_dtype(real_dtype(x.dtype))

    def recover(out_grad: Tensor) -> dict[str, Tensor]:
        return {"x": out_grad.astype(complex_dtype(out_grad.dtype))}


@rules("real")
class Real(Part):
    """The real part."""

    reference = np.real

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        return grad.astype(x.dtype)


@rules("imag")
class Imag(Part):
    """The imaginary part."""

    reference = np.imag

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        return ops.complex(zeros_like(grad), grad).astype(x.dtype)


@rules("conj")
class Conj:
    """The complex conjugate."""

    samples = [case(c64[2, 3]), case(f32[3])]
    reference = np.conj

    def infer(x: TensorType) -> TensorType:
        return x.with_shape(x.shape)

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        return ops.conj(grad)


@rules("complex")
class Complex:
    """real + i * imag."""

    samples = [case(f32[2, 3], f32[3]), case(f64[2], f64[2])]

    def infer(real: TensorType, imag: TensorType) -> TensorType:
        return TensorType(
            complex_dtype(same_dtype(real, imag)), broadcast_shapes(real.shape, imag.shape)
        )

    def reference(real: Array, imag: Array) -> Any:
        return AsComplex.reference(np.stack(np.broadcast_arrays(real, imag), -1))

    def vjp(grad: Tensor, out: Tensor, real: Tensor, imag: Tensor) -> tuple[Tensor, Tensor]:
        return unbroadcast(ops.real(grad), real, imag), unbroadcast(ops.imag(grad), imag, real)


@rules("as_complex")
class AsComplex:
    """Complex numbers from the pairs on the last axis."""

    samples = [case(f32[3, 4, 2])]

    def reference(x: Array) -> Any:
        return np.ascontiguousarray(x).view(complex_dtype(x.dtype))[..., 0]

    def decompose(x: Tensor) -> Tensor:
        same_size(x.shape[normalize_axis(-1, x.rank)], 2, "the last axis and a pair")
        return ops.complex(x[..., 0], x[..., 1])

    def recover(out_grad: Tensor) -> dict[str, Tensor]:
        return {"x": ops.as_real(out_grad)}


@rules("as_real")
class AsReal:
    """Complex numbers as pairs on a new last axis."""

    samples = [case(c64[3, 4])]

    def reference(x: Array) -> Any:
        return np.stack([x.real, x.imag], -1)

    def decompose(x: Tensor) -> Tensor:
        return stack([ops.real(x), ops.imag(x)], -1)

    def recover(out_grad: Tensor) -> dict[str, Tensor]:
        return {"x": ops.as_complex(out_grad)}


@rules("angle")
class Angle:
    """The argument, in radians."""

    samples = [case(c64[2, 3]), case(f32[5])]

    def reference(x: Array) -> Any:
        return np.angle(x if x.dtype.kind == "c" else x + 0)  # A real -0 is not negative.

    def decompose(x: Tensor) -> Tensor:
        if x.dtype.kind == "c":
            return ops.atan2(ops.imag(x), ops.real(x))
        return ops.where(ops.isnan(x), np.nan, (x < 0).astype(x.dtype) * np.pi)
