"""Activations that are linear in pieces. At a kink the gradient is that of the flatter side."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Shape
from piragua.ir.dims import floor_div
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, ops
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import normalize_axis, replaced, same_size


class Rectifier:
    samples = [case(f32[2, 19].between(-8, 8)), case(f64[5])]


@rules("relu")
class Relu(Rectifier):
    """max(x, 0)."""

    def reference(x: Array) -> Any:
        return np.where(x < 0, 0, x)

    def decompose(x: Tensor) -> Tensor:
        return ops.maximum(x, 0)

    def vjp(grad: Tensor, out: Tensor, x: Tensor) -> Tensor:
        return ops.where(out > 0, grad, 0)


@rules("hardtanh")
class Hardtanh:
    """Limits x to [t_min, t_max]."""

    samples = [case(f32[2, 19], t_min=-1, t_max=1.5)]

    def reference(x: Array, *, t_min: float, t_max: float) -> Any:
        return np.clip(x, t_min, t_max)

    def decompose(x: Tensor, *, t_min: float, t_max: float) -> Tensor:
        return ops.minimum(ops.maximum(x, t_min), t_max)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, t_min: float, t_max: float) -> Tensor:
        return ops.where((out > t_min) & (out < t_max), grad, 0)


@rules("relu6")
class Relu6(Rectifier):
    """Limits x to [0, 6]."""

    def reference(x: Array) -> Any:
        return np.clip(x, 0, 6)

    def decompose(x: Tensor) -> Tensor:
        return ops.hardtanh(x, 0, 6)

    def recover(out: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"x": out}


@translates("relu6")
def translate_relu6(op: LegacyOp) -> Outputs:
    x, threshold = op["X"], op.attrs.get("threshold", 6)
    return {"Out": ops.relu6(x) if threshold == 6 else ops.hardtanh(x, 0, threshold)}


@rules("hardsigmoid")
class Hardsigmoid:
    """x * slope + offset, limited to [0, 1]."""

    samples = [case(f32[2, 19].between(-5, 5)), case(f64[9], slope=0.4, offset=0.25)]

    def reference(x: Array, *, slope: float, offset: float) -> Any:
        return np.clip(x * slope + offset, 0, 1)

    def decompose(x: Tensor, *, slope: float, offset: float) -> Tensor:
        return ops.hardtanh(x * slope + offset, 0, 1)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, *, slope: float, offset: float) -> Tensor:
        return Hardtanh.vjp(grad * slope, out, x, t_min=0, t_max=1)


@rules("hardswish")
class Hardswish(Rectifier):
    """x * relu6(x + 3) / 6."""

    def reference(x: Array) -> Any:
        return x * np.clip(x + 3, 0, 6) / 6

    def decompose(x: Tensor) -> Tensor:
        return x * ops.hardsigmoid(x, 1 / 6, 0.5)


@translates("hard_swish")
def translate_hard_swish(op: LegacyOp) -> Outputs:
    usual = {"threshold": 6, "scale": 6, "offset": 3}
    x, given = op["X"], {name: op.attrs.get(name, value) for name, value in usual.items()}
    if given == usual:
        return {"Out": ops.hardswish(x)}
    return {"Out": x * ops.hardtanh(x + given["offset"], 0, given["threshold"]) / given["scale"]}


@rules("leaky_relu")
class LeakyRelu:
    """x above zero, and x * negative_slope below."""

    samples = [case(f32[2, 19], negative_slope=slope) for slope in (0.2, -1.5)]

    def reference(x: Array, *, negative_slope: float) -> Any:
        return np.maximum(x, 0) + np.minimum(x, 0) * negative_slope

    def decompose(x: Tensor, *, negative_slope: float) -> Tensor:
        return ops.where(x > 0, x, x * negative_slope)


def _slope_shape(x: Shape, data_format: str, mode: str) -> Shape:
    if mode == "all":
        return ()
    if mode not in ("channel", "element") or len(x) < (2 if mode == "channel" else 1):
        raise InferError(f"there is no mode {mode!r} for an x of rank {len(x)}")
    if mode == "element":
        return x[1:]
    if data_format not in ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC"):
        raise InferError(f"there is no data_format {data_format!r}")
    return (x[1], *(1,) * (len(x) - 2)) if data_format.startswith("NC") else x[-1:]


@rules("prelu")
class Prelu:
    """A leaky relu whose slope is a tensor: one for all, for each channel, or for each element."""

    samples = [
        case(f32[2, 19], f32[1]),
        case(f32[2, 3, 4, 5], f32[3], mode="channel"),
        case(f32[2, 3, 4, 5], f32[5], mode="channel", data_format="NHWC"),
        case(f32[2, 3, 4], f32[1, 3, 4], mode="element"),
    ]

    def reference(x: Array, alpha: Array, **layout: str) -> Any:
        slope = alpha.reshape(_slope_shape(x.shape, **layout))  # type: ignore[arg-type]
        return np.maximum(x, 0) + np.minimum(x, 0) * slope

    def decompose(x: Tensor, alpha: Tensor, **layout: str) -> Tensor:
        return ops.where(x > 0, x, x * alpha.reshape(_slope_shape(x.shape, **layout)))


class Thresholded:
    samples = [case(f32[2, 19]), case(f64[9], threshold=1.25)]


@rules("hardshrink")
class Hardshrink(Thresholded):
    """Zero where |x| < threshold, else x."""

    def reference(x: Array, *, threshold: float) -> Any:
        return x * (np.abs(x) >= threshold)

    def decompose(x: Tensor, *, threshold: float) -> Tensor:
        return ops.where(abs(x) < threshold, 0, x)


@rules("softshrink")
class Softshrink(Thresholded):
    """Moves x toward zero by `threshold`, and no further than zero."""

    def reference(x: Array, *, threshold: float) -> Any:
        return np.sign(x) * np.maximum(np.abs(x) - threshold, 0)

    def decompose(x: Tensor, *, threshold: float) -> Tensor:
        return x - ops.clip(x, -threshold, threshold)


@rules("thresholded_relu")
class ThresholdedRelu:
    """x above the threshold, else `value`."""

    samples = [case(f32[2, 19]), case(f64[9], threshold=-0.5, value=2)]

    def reference(x: Array, *, threshold: float, value: float) -> Any:
        return np.where(x > threshold, x, value)

    def decompose(x: Tensor, *, threshold: float, value: float) -> Tensor:
        return ops.where(x > threshold, x, value)


@rules("maxout")
class Maxout:
    """The maximum of each run of `groups` channels."""

    samples = [case(f32[2, 6, 3, 2], groups=3), case(f32[2, 3, 2, 4], groups=2, axis=-1)]

    def reference(x: Array, *, groups: int, axis: int) -> Any:
        return np.maximum.reduceat(x, range(0, x.shape[axis], groups), axis)

    def decompose(x: Tensor, *, groups: int, axis: int) -> Tensor:
        if groups < 1:
            raise InferError(f"groups must be positive, got {groups}")
        axis = normalize_axis(axis, x.rank)
        runs = floor_div(x.shape[axis], groups)
        same_size(runs * groups, x.shape[axis], "the channels in whole groups and all channels")
        shape = replaced(x.shape, axis, runs)
        return x.reshape((*shape[: axis + 1], groups, *shape[axis + 1 :])).max(axis + 1)
