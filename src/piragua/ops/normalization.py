"""Normalisation by batch, layer, group, instance or neighbouring channels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Shape
from piragua.ir.dims import equal, product
from piragua.ops.primitives.movement import pad_axis
from piragua.ops.spatial import (
    along,
    check_positive,
    check_rank,
    from_channels_last,
    is_channels_last,
    to_channels_last,
    widened,
)
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, ops, prim, require
from piragua.tracing.samples import Case, case, f32
from piragua.tracing.shapes import normalize_axis, same_shape, same_size

_IMAGE_RANKS = (2, 3, 4, 5)


def _moments(x: Tensor, axes: Iterable[int]) -> tuple[Tensor, Tensor]:
    """The mean and the biased variance, in two passes, so that a large mean costs no digits."""
    axes = tuple(axes)
    mean = x.mean(axes, keepdims=True)
    return mean, ((x - mean) ** 2).mean(axes, keepdims=True)


def _inverse_deviation(variance: Tensor, epsilon: float) -> Tensor:
    return 1 / ops.sqrt(variance + epsilon)


def _parameter(name: str, given: Tensor, shape: Shape, like: Tensor) -> Tensor:
    same_size(given.size, product(shape), f"the size of {name} and of what it applies to")
    return given.astype(like.dtype).reshape(shape)


def _affine(x: Tensor, scale: Tensor | None, bias: Tensor | None, shape: Shape) -> Tensor:
    x = x if scale is None else x * _parameter("scale", scale, shape, x)
    return x if bias is None else x + _parameter("bias", bias, shape, x)


def _channel_shape(x: Any, data_format: str) -> Any:
    """The shape in which one value per channel broadcasts against x."""
    return x.shape[-1:] if is_channels_last(data_format) else (x.shape[1], *(1,) * (x.ndim - 2))


def _affine_reference(x: Array, scale: Array | None, bias: Array | None, shape: Any) -> Array:
    x = x if scale is None else x * scale.reshape(shape)
    return x if bias is None else x + bias.reshape(shape)


def _standardized(x: Array, axes: Iterable[int], epsilon: float) -> tuple[Array, Array, Array]:
    axes = tuple(axes)
    mean = x.mean(axes, np.float64, keepdims=True)
    variance = x.var(axes, np.float64, keepdims=True)
    out = (x - mean.astype(x.dtype)) / np.sqrt(variance + epsilon).astype(x.dtype)
    return out, mean.squeeze(axes), variance.squeeze(axes)


def is_training(*, is_test: bool, use_global_stats: bool, trainable_statistics: bool) -> bool:
    return not use_global_stats and (trainable_statistics or not is_test)


def _batch_case(x: Any, is_test: bool, data_format: str = "NCHW") -> Case:
    attrs = {"use_global_stats": False, "trainable_statistics": False, "momentum": 0.9}
    inputs = x, f32[3], f32[3].between(0.5, 2), f32[3], f32[3]
    return case(*inputs, is_test=is_test, epsilon=1e-5, data_format=data_format, **attrs)


@rules("batch_norm", "sync_batch_norm")
class BatchNorm:
    """Standardises each channel. In training it also gives the new running statistics."""

    samples = [
        _batch_case(f32[2, 3, 4, 5], is_test=True),
        _batch_case(f32[2, 3, 4, 2], is_test=False),
        _batch_case(f32[2, 4, 3], is_test=False, data_format="NHWC"),
        _batch_case(f32[5, 3], is_test=True),
    ]

    def reference(
        x: Array,
        mean: Array,
        variance: Array,
        scale: Array | None,
        bias: Array | None,
        *,
        momentum: float,
        epsilon: float,
        data_format: str,
        **mode: bool,
    ) -> tuple[Array, ...]:
        running, shape = [mean, variance], _channel_shape(x, data_format)
        if is_training(**mode):
            rows = to_channels_last(x, data_format).reshape(-1, mean.size)
            _, mean, variance = _standardized(rows, [0], epsilon)
            pairs = zip(running, (mean, variance), strict=True)
            running = [old * momentum + new * (1 - momentum) for old, new in pairs]
        factor = 1 / np.sqrt(variance + epsilon)
        out = (x - mean.reshape(shape)) * factor.reshape(shape)
        return _affine_reference(out, scale, bias, shape), *running, mean, factor

    def decompose(
        x: Tensor,
        mean: Tensor,
        variance: Tensor,
        scale: Tensor | None,
        bias: Tensor | None,
        *,
        momentum: float,
        epsilon: float,
        data_format: str,
        **mode: bool,
    ) -> tuple[Tensor, ...]:
        check_rank("x", x, *_IMAGE_RANKS)
        wide = to_channels_last(widened(x), data_format)
        running, shape = [mean, variance], wide.shape[-1:]
        mean = _parameter("mean", mean, shape, wide)
        variance = _parameter("variance", variance, shape, wide)
        if is_training(**mode):
            mean, variance = (m.reshape(shape) for m in _moments(wide, range(x.rank - 1)))
            pairs = zip(running, (mean, variance), strict=True)
            running = [a * momentum + b.astype(a.dtype) * (1 - momentum) for a, b in pairs]
        factor = _inverse_deviation(variance, epsilon)
        slope = _affine(factor, scale, None, shape)
        if is_training(**mode):
            out = _affine((wide - mean) * slope, None, bias, shape)
        else:
            out = wide * slope + _affine(-mean * slope, None, bias, shape)
        return from_channels_last(out.astype(x.dtype), data_format), *running, mean, factor

    def recover(
        *, saved_mean: Tensor, saved_variance: Tensor, epsilon: float, **given: Any
    ) -> dict[str, Tensor]:
        """The statistics matter only outside training, where the running ones are unchanged."""
        if given.get("mean_out") is not None and given.get("variance_out") is not None:
            return {"mean": given["mean_out"], "variance": given["variance_out"]}
        return {"mean": saved_mean, "variance": saved_variance**-2 - epsilon}


@translates("batch_norm")
def _with_momentum_tensor(op: LegacyOp) -> Outputs:
    if (momentum := op.get("MomentumTensor")) is None:
        return op.build("batch_norm")
    results = op.build("batch_norm", momentum=0)
    for slot in ("Mean", "Variance"):
        new = results[f"{slot}Out"]
        results[f"{slot}Out"] = new + (op[slot] - new) * momentum.astype(new.dtype)
    return results


@rules("layer_norm")
class LayerNorm:
    """Standardises over the axes from `begin_norm_axis` on."""

    samples = [
        case(f32[2, 3, 19], f32[19], f32[19], begin_norm_axis=2),
        case(f32[2, 3, 4], f32[12], None, epsilon=0.01),
    ]

    def reference(
        x: Array, scale: Array | None, bias: Array | None, *, epsilon: float, begin_norm_axis: int
    ) -> tuple[Array, ...]:
        out, *moments = _standardized(x, range(x.ndim)[begin_norm_axis:], epsilon)
        return _affine_reference(out, scale, bias, x.shape[begin_norm_axis:]), *moments

    def decompose(
        x: Tensor,
        scale: Tensor | None,
        bias: Tensor | None,
        *,
        epsilon: float,
        begin_norm_axis: int,
    ) -> tuple[Tensor, ...]:
        wide, axes = widened(x), range(normalize_axis(begin_norm_axis, x.rank), x.rank)
        mean, variance = _moments(wide, axes)
        out = (wide - mean) * _inverse_deviation(variance, epsilon)
        out = _affine(out, scale, bias, x.shape[begin_norm_axis:])
        return out.astype(x.dtype), mean.squeeze(axes), variance.squeeze(axes)


@rules("group_norm")
class GroupNorm:
    """Standardises each sample's groups of channels."""

    samples = [
        case(f32[2, 6, 3, 4], f32[6], f32[6], groups=2),
        case(f32[2, 5, 6], None, f32[6], groups=3, data_format="NHWC"),
    ]

    def reference(
        x: Array,
        scale: Array | None,
        bias: Array | None,
        *,
        epsilon: float,
        groups: int,
        data_format: str,
    ) -> tuple[Array, ...]:
        x = to_channels_last(x, data_format)
        grouped = x.reshape(*x.shape[:-1], groups, x.shape[-1] // groups)
        out, *moments = _standardized(grouped, [*range(1, x.ndim - 1), x.ndim], epsilon)
        out = _affine_reference(out.reshape(x.shape), scale, bias, -1)
        return from_channels_last(out, data_format), *moments

    def decompose(
        x: Tensor,
        scale: Tensor | None,
        bias: Tensor | None,
        *,
        epsilon: float,
        groups: int,
        data_format: str,
    ) -> tuple[Tensor, ...]:
        check_rank("x", x, *_IMAGE_RANKS)
        check_positive(groups=groups)
        wide = to_channels_last(widened(x), data_format)
        batch, channels, spatial = wide.shape[0], wide.shape[-1], range(1, x.rank - 1)
        require(equal(channels % groups, 0), f"{groups} groups must divide {channels} channels")
        grouped = batch, groups, channels // groups

        # Only the statistics are regrouped, so the passes over x keep its layout.
        def group_mean(values: Tensor) -> Tensor:
            return values.mean(spatial).reshape(grouped).mean(2)

        def per_channel(values: Tensor) -> Tensor:
            spread = values.unsqueeze(2).broadcast_to(grouped)
            return spread.reshape((batch, *(1,) * len(spatial), channels))

        mean = group_mean(wide)
        centred = wide - per_channel(mean)
        variance = group_mean(centred**2)
        slope = _affine(
            per_channel(_inverse_deviation(variance, epsilon)), scale, None, (channels,)
        )
        out = _affine(centred * slope, None, bias, (channels,))
        return from_channels_last(out.astype(x.dtype), data_format), mean, variance


@rules("instance_norm")
class InstanceNorm:
    """Standardises each channel of each sample."""

    samples = [case(f32[2, 3, 4, 5], f32[3], f32[3]), case(f32[2, 3, 7], None, None)]

    def reference(
        x: Array, scale: Array | None, bias: Array | None, *, epsilon: float
    ) -> tuple[Array, ...]:
        out, mean, variance = _standardized(x, range(2, x.ndim), epsilon)
        out = _affine_reference(out, scale, bias, _channel_shape(x, "NCHW"))
        return out, mean.ravel(), 1 / np.sqrt(variance.ravel() + epsilon)

    def decompose(
        x: Tensor, scale: Tensor | None, bias: Tensor | None, *, epsilon: float
    ) -> tuple[Tensor, ...]:
        check_rank("x", x, *_IMAGE_RANKS)
        wide = to_channels_last(widened(x))
        mean, variance = _moments(wide, range(1, x.rank - 1))
        factor, shape = _inverse_deviation(variance, epsilon), wide.shape[-1:]
        out = _affine((wide - mean) * _affine(factor, scale, None, shape), None, bias, shape)
        flat = (mean.size,)
        return from_channels_last(out.astype(x.dtype)), mean.reshape(flat), factor.reshape(flat)


@rules("batch_norm_grad", "instance_norm_grad")
class NormGrad:
    def recover(*, grad_bias_grad: Tensor | None, **_: Any) -> dict[str, Tensor | None]:
        """The bias's value does not matter, but without one there is no gradient of it."""
        return {"bias": grad_bias_grad}


@rules("rms_norm")
class RmsNorm:
    """Divides by the root of the mean square over the trailing `normalized_shape`."""

    samples = [
        case(f32[2, 3, 19], f32[19], normalized_shape=(19,)),
        case(f32[2, 3, 4], None, normalized_shape=(3, 4)),
    ]

    def reference(
        x: Array, scale: Array | None, *, normalized_shape: Shape, epsilon: float
    ) -> tuple[Array, Array]:
        axes = tuple(range(-len(normalized_shape) or -1, 0))
        factor = 1 / np.sqrt(np.mean(x * x, axes, keepdims=True) + epsilon)
        return _affine_reference(x * factor, scale, None, x.shape[axes[0] :]), factor.squeeze(axes)

    def decompose(
        x: Tensor, scale: Tensor | None, *, normalized_shape: Shape, epsilon: float
    ) -> tuple[Tensor, Tensor]:
        wide, shape = widened(x), normalized_shape or x.shape[-1:]
        same_shape(x.shape[-len(shape) :], shape, "the trailing sizes and normalized_shape")
        axes = range(x.rank - len(shape), x.rank)
        factor = _inverse_deviation((wide**2).mean(axes, keepdims=True), epsilon)
        return _affine(wide * factor, scale, None, shape).astype(x.dtype), factor.squeeze(axes)


@rules("lrn")
class LocalResponseNorm:
    """Divides by (k + alpha * the sum of squares over n neighbouring channels) ** beta."""

    samples = [case(f32[2, 6, 3, 2], alpha=0.1), case(f32[2, 2, 3, 4], n=3, data_format="NHWC")]

    def reference(
        x: Array, *, n: int, k: float, alpha: float, beta: float, data_format: str
    ) -> tuple[Array, Array]:
        x = to_channels_last(x, data_format)
        channels = np.arange(x.shape[-1])
        near = abs(channels - channels[:, None]) <= n // 2
        mid = k + alpha * (x * x) @ near
        return from_channels_last(x * mid**-beta, data_format), from_channels_last(mid, data_format)

    def decompose(
        x: Tensor, *, n: int, k: float, alpha: float, beta: float, data_format: str
    ) -> tuple[Tensor, Tensor]:
        check_rank("x", x, 4)
        if n < 1 or n % 2 == 0:
            raise InferError(f"n must be odd and positive, got {n}")
        x = to_channels_last(x, data_format)
        squares = pad_axis(x * x, 3, n // 2, n // 2)
        first, *others = (squares.narrow(3, start, x.shape[3]) for start in range(n))
        mid = sum(others, first) * alpha + k
        return from_channels_last(x * mid**-beta, data_format), from_channels_last(mid, data_format)


@rules("affine_channel")
class AffineChannel:
    """x * scale + bias, with one scale and one bias per channel."""

    samples = [case(f32[2, 3, 4, 2], f32[3], f32[3])]

    def reference(x: Array, scale: Array, bias: Array, *, data_layout: str) -> Array:
        return _affine_reference(x, scale, bias, _channel_shape(x, data_layout))

    def decompose(x: Tensor, scale: Tensor, bias: Tensor, *, data_layout: str) -> Tensor:
        check_rank("x", x, *_IMAGE_RANKS)
        x = to_channels_last(x, data_layout)
        return from_channels_last(_affine(x, scale, bias, x.shape[-1:]), data_layout)


@rules("spectral_norm")
class SpectralNorm:
    """Divides a weight by its largest singular value, as power iteration from u and v finds it."""

    samples = [case(f32[3, 4, 2], f32[4], f32[6], dim=1, power_iters=0)]

    def reference(
        weight: Array, u: Array, v: Array, *, dim: int, power_iters: int, eps: float
    ) -> Any:
        matrix, u, v = np.moveaxis(weight, dim, 0).reshape(u.size, v.size), u.ravel(), v.ravel()
        for _ in range(power_iters):
            v = u @ matrix / (np.linalg.norm(u @ matrix) + eps)
            u = matrix @ v / (np.linalg.norm(matrix @ v) + eps)
        return weight / (u @ matrix @ v)

    def decompose(
        weight: Tensor, u: Tensor, v: Tensor, *, dim: int, power_iters: int, eps: float
    ) -> Tensor:
        def unit(vector: Tensor) -> Tensor:
            return prim.stop_gradient(vector / (ops.sqrt((vector**2).sum()) + eps))

        same_size(u.size, weight.shape[normalize_axis(dim, weight.rank)], "u and the weight's dim")
        if power_iters > 200:
            raise InferError(f"power_iters must be at most 200, got {power_iters}")
        matrix = weight.moveaxis(dim, 0).reshape((u.size, v.size))
        u, v = along(u, 0, 2), along(v, 1, 2)
        for _ in range(power_iters):
            v = unit((matrix * u).sum(0, keepdims=True))
            u = unit((matrix * v).sum(1, keepdims=True))
        return weight / (matrix * u * v).sum()
