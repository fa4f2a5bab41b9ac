"""Simulated quantisation. A scale is the largest magnitude, and the integers stay floats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir.types import FLOAT32, is_float
from piragua.ops.spatial import Image, along, check_choice
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, ops
from piragua.tracing.samples import case, f32, i8
from piragua.tracing.shapes import normalize_axis, same_size

_SCALE = f32[1].between(1, 2)
_MOVING_RATE = 0.9


def _largest_level(bit_length: int) -> int:
    if not 1 <= bit_length <= 16:
        raise InferError(f"bit_length must be in [1, 16], got {bit_length}")
    return (1 << (bit_length - 1)) - 1


@dataclass(frozen=True)
class _Levels:
    """`round_type` 0 sends ties to even, and has one more negative level; 1 sends them outward."""

    bit_length: int
    round_type: int

    def quantize(self, x: Any, scale: Any) -> Any:
        """Paddle's order of operations is kept, since it decides which way a near tie falls."""
        check_choice("round_type", self.round_type, (0, 1))
        top, to_even = _largest_level(self.bit_length), self.round_type == 0
        bottom = -top - 1 if to_even else -top
        vanishes = scale <= 1e-30
        steps = x * (top * (1 / (scale + vanishes.astype(x.dtype) * 1e-6)))
        if isinstance(steps, Tensor):
            steps = ops.minimum(ops.maximum(steps, bottom), top)
            if to_even:
                return ops.rint(steps)
            # A whole half would carry the float just below a tie over it.
            half = np.nextafter(*np.array([0.5, 0], x.dtype))
            return ops.trunc(steps + ops.where(steps < 0, -half, half))
        exact = steps.astype(float)
        whole = np.rint(exact) if to_even else np.trunc(exact + np.sign(exact) / 2)
        return np.clip(whole, bottom, top).astype(x.dtype)

    def apply(self, x: Image, scale: Image, restores: bool) -> Image:
        levels: Image = self.quantize(x, scale)
        return levels * scale / _largest_level(self.bit_length) if restores else levels


def _spread(scale: Image, x: Image, axis: int | None = None) -> Image:
    """One scale, or one per index of an axis, shaped to broadcast against x."""
    if axis is None or scale.size == 1:
        same_size(scale.size, 1, "the numbers of scales given and needed")
        return scale.reshape(()).astype(x.dtype)
    axis = normalize_axis(axis, x.ndim)
    same_size(scale.size, x.shape[axis], f"the number of scales and the size of axis {axis}")
    return along(scale, axis, x.ndim).astype(x.dtype)


def _largest_magnitude(x: Image, axis: int | None = None) -> Image:
    kept = None if axis is None else normalize_axis(axis, x.ndim)
    largest: Any = abs(x).max(tuple(n for n in range(x.ndim) if n != kept))
    vector: Image = largest.reshape((largest.size,))
    return vector


def _moving_average(
    x: Image, accum: Image | None, state: Image | None, rate: float
) -> tuple[Image, Image, Image]:
    """The scale, and the decayed count and sum that it is the quotient of."""
    if accum is None or state is None:
        raise InferError("in_accum and in_state are needed unless is_test is set")
    state, accum = state * rate + 1, accum * rate + _largest_magnitude(x).astype(accum.dtype)
    return accum / state, state, accum


def _as_float(x: Image) -> Image:
    return x if is_float(x.dtype) else x.astype(FLOAT32)


class _Shared:
    """These ops are written once, in what arrays and tensors share; only rounding has two forms."""

    compute: Any

    @classmethod
    def reference(cls, *inputs: Any, **attrs: Any) -> Any:
        return cls.compute(*inputs, **attrs)

    decompose = reference


class _StraightThrough:
    """Restores the range of x, and lets the gradient pass as if nothing had been rounded."""

    restores = True

    def vjp(grad: Any, out: Any, x: Tensor, *statistics: Any, **attrs: Any) -> Any:
        return grad[0], *[None] * len(statistics)

    def recover(*, out_grad: Tensor, **_: Any) -> dict[str, Any]:
        unit = full((1,), 1, out_grad.dtype)
        return dict.fromkeys(("in_scale", "in_accum", "in_state"), unit)


@rules("quantize_linear")
class QuantizeLinear(_Shared):
    """round(x / scale * the largest level). As in Paddle, `zero_point` is not used."""

    samples = [
        case(f32[2, 3, 7], _SCALE, f32[1], None, None, quant_axis=-1),
        case(f32[4, 3], f32[3].between(1, 2), f32[3], None, None, quant_axis=1, round_type=1),
        case(f32[4, 3], _SCALE, f32[1], _SCALE, _SCALE, quant_axis=-1, is_test=False),
    ]

    def compute(x: Any, scale: Any, zero_point: Any, accum: Any, state: Any, **attrs: Any) -> Any:
        levels, axis = _linear_levels(**attrs), _axis(attrs["quant_axis"])
        statistics = None, None, None
        if not attrs["is_test"] and axis is None:
            scale, state, accum = _moving_average(x, accum, state, _MOVING_RATE)
            statistics = state, accum, scale
        elif not attrs["is_test"]:
            statistics = None, None, (scale := _largest_magnitude(x, axis))
        if attrs["only_observer"]:
            return x, *statistics
        return levels.quantize(x, _spread(_given(scale), x, axis)), *statistics


@rules("dequantize_linear")
class DequantizeLinear(_Shared):
    """x * scale / the largest level. As in Paddle, `zero_point` is not used."""

    samples = [
        case(f32[2, 3, 7], _SCALE, f32[1], None, None, quant_axis=-1),
        case(i8[4, 3], f32[3].between(1, 2), f32[3], None, None, quant_axis=1),
    ]

    def compute(x: Any, scale: Any, *unused: Any, **attrs: Any) -> Any:
        x, top = _as_float(x), _largest_level(_linear_levels(**attrs).bit_length)
        if attrs["only_observer"]:
            return (x,)
        return (x * _spread(_given(scale), x, _axis(attrs["quant_axis"])) / top,)


def _linear_levels(*, bit_length: int, round_type: int, qmin: int, qmax: int, **_: Any) -> _Levels:
    """Files from before `qmin` and `qmax` get their defaults, whatever `bit_length` is."""
    top = _largest_level(bit_length)
    if (qmin, qmax) not in ((-128, 127), (-top - 1, top)):
        raise InferError(f"qmin and qmax must be {-top - 1} and {top}, got {qmin} and {qmax}")
    return _Levels(bit_length, round_type)


def _axis(quant_axis: int) -> int | None:
    return None if quant_axis < 0 else quant_axis


def _given(scale: Image | None) -> Image:
    if scale is None:
        raise InferError("the input scale is missing")
    return scale


@translates("quantize_linear")
def _with_moving_rate(op: LegacyOp) -> Outputs:
    rate = op.attrs.get("moving_rate", _MOVING_RATE)
    if not op.attrs.get("is_test", True) and not np.isclose(rate, _MOVING_RATE):
        raise InferError(f"quantize_linear: moving_rate must be {_MOVING_RATE}, got {rate}")
    return op.build("quantize_linear")


@rules("fake_quantize_abs_max")
class AbsMax(_Shared):
    """Quantises with the largest magnitude of x as the scale."""

    restores = False
    samples = [case(f32[3, 7]), case(f32[3, 7], bit_length=4, round_type=0)]

    @classmethod
    def compute(cls, x: Any, *, bit_length: int, round_type: int, **attrs: Any) -> Any:
        scale = _largest_magnitude(x, axis := attrs.get("quant_axis"))
        return _Levels(bit_length, round_type).apply(
            x, _spread(scale, x, axis), cls.restores
        ), scale


@rules("fake_quantize_dequantize_abs_max")
class RestoredAbsMax(_StraightThrough, AbsMax):
    """Rounds x to the levels that its largest magnitude sets."""


@rules("fake_channel_wise_quantize_abs_max")
class ChannelAbsMax(AbsMax):
    """`fake_quantize_abs_max`, with one scale per index of `quant_axis`."""

    samples = [case(f32[3, 2, 5]), case(f32[5, 3], quant_axis=1)]


@rules("fake_channel_wise_quantize_dequantize_abs_max")
class RestoredChannelAbsMax(_StraightThrough, ChannelAbsMax):
    """`fake_quantize_dequantize_abs_max`, with one scale per index of `quant_axis`."""


@rules("fake_quantize_moving_average_abs_max")
class MovingAverage(_Shared):
    """Quantises with `in_scale`, or in training with a moving average of the largest magnitude."""

    restores = False
    samples = [case(f32[3, 7], _SCALE, None, None, is_test=True), case(f32[3, 7], *[_SCALE] * 3)]

    @classmethod
    def compute(
        cls,
        x: Any,
        scale: Any,
        accum: Any,
        state: Any,
        *,
        moving_rate: float,
        is_test: bool,
        **levels: int,
    ) -> Any:
        if not is_test:
            scale, state, accum = _moving_average(x, accum, state, moving_rate)
        return _Levels(**levels).apply(x, _spread(scale, x), cls.restores), scale, state, accum


@rules("fake_quantize_dequantize_moving_average_abs_max")
class RestoredMovingAverage(_StraightThrough, MovingAverage):
    """Rounds x to the levels that `in_scale`, or in training a moving average, sets."""


@rules("moving_average_abs_max_scale")
class Observer(_Shared):
    """Passes x on, and gives the moving average of its largest magnitude."""

    samples = [case(f32[3, 7], _SCALE, _SCALE), case(f32[3, 7], None, None, is_test=True)]

    def compute(x: Any, accum: Any, state: Any, *, moving_rate: float, is_test: bool) -> Any:
        if not is_test:
            return x, *_moving_average(x, accum, state, moving_rate)
        unobserved = accum is None or state is None
        return x, _largest_magnitude(x) if unobserved else accum / state, state, accum


@rules("fake_quantize_range_abs_max")
class RangeAbsMax(_Shared):
    """Quantises with `in_scale`, the largest magnitude that training saw within a window."""

    samples = [case(f32[3, 7], _SCALE, None, is_test=True)]

    def compute(
        x: Any, scale: Any, iter: Any, *, window_size: int, is_test: bool, **levels: int
    ) -> Any:
        # Training reads earlier scales out of the op's own result, which SSA cannot express.
        check_choice("is_test", is_test, (True,))
        return _Levels(**levels).quantize(x, _spread(scale, x)), scale


@rules("fake_dequantize_max_abs")
class Dequantize(_Shared):
    """x * scale / max_range."""

    samples = [case(f32[3, 7], _SCALE, max_range=127)]

    def compute(x: Any, scale: Any, *, max_range: float) -> Any:
        return (x := _as_float(x)) * _spread(scale, x) / max_range


@rules("fake_channel_wise_dequantize_max_abs")
class ChannelDequantize(_Shared):
    """Scales each channel back. A second scale is that of the input of the op that gave x."""

    samples = [
        case(f32[3, 7], [f32[7]], quant_axis=1),
        case(f32[2, 3, 4], [f32[3], _SCALE], quant_bits=(8, 4)),
    ]

    def compute(
        x: Any,
        scales: Sequence[Any],
        *,
        quant_bits: Sequence[int],
        quant_axis: int,
        x_num_col_dims: int,
    ) -> Any:
        if not 1 <= len(scales) <= min(len(quant_bits), 2):
            found = f"{len(scales)} and {list(quant_bits)}"
            raise InferError(f"there must be one or two scales, each with quant_bits, got {found}")
        x, top = _as_float(x), _largest_level(quant_bits[0])
        if len(scales) == 1:
            return (
                x
                * _spread(scales[0], x, x_num_col_dims if x_num_col_dims > 1 else quant_axis)
                / top
            )
        out = x * _spread(scales[0], x, x_num_col_dims) * _spread(scales[1], x)
        return out / (top * _largest_level(quant_bits[1]))
