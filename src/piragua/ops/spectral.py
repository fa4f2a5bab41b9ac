"""Fourier transforms, which run as host calls, and the frames of a signal."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape, TensorType
from piragua.ir.dims import floor_div, minimum
from piragua.ops.complex_numbers import complex_dtype
from piragua.ops.elementwise import real_dtype
from piragua.ops.primitives.movement import pad_axis
from piragua.schema import rules
from piragua.tracing import Tensor, full, iota, ops, prim, require
from piragua.tracing.samples import c64, case, f32, f64
from piragua.tracing.shapes import normalize_axes, normalize_axis, replaced

Axes = tuple[int, ...]

# `normalization` names the direction that divides by the length. This gives the one under which
# the other direction divides as this one does.
_MIRRORED = {"forward": "backward", "backward": "forward", "ortho": "ortho"}


def _last_axis(x: TensorType, axes: Axes, normalization: str) -> int:
    if normalization not in _MIRRORED or not axes:
        raise InferError(f"there is no transform {normalization!r} over the axes {list(axes)}")
    for axis in normalize_axes(axes, x.rank):
        require(x.shape[axis] > 0, f"axis {axis} of {x} is empty, so it has no transform")
    return axes[-1] % x.rank


def _adjoint(*, axes: Axes, normalization: str, forward: bool, **_: Any) -> dict[str, Any]:
    return {"axes": axes, "normalization": _MIRRORED[normalization], "forward": not forward}


def _resized(x: Tensor, axis: int, size: Dim) -> Tensor:
    kept = minimum(x.shape[axis], size)
    return pad_axis(x.narrow(axis, 0, kept), axis % x.rank, 0, size - kept)


def _samples(x: Any, **attrs: Any) -> list[Any]:
    return [
        case(x, axes=(2,), normalization="backward", forward=True, **attrs),
        case(x, axes=(2, 1), normalization="backward", forward=False, **attrs),
        case(x, axes=(1,), normalization="ortho", forward=False, **attrs),
    ]


@rules("fft_c2c")
class FftC2c:
    """The discrete Fourier transform, or with `forward` false its inverse."""

    samples = _samples(c64[2, 4, 5])

    def infer(x: TensorType, *, axes: Axes, normalization: str, forward: bool) -> TensorType:
        _last_axis(x, axes, normalization)
        return x.with_dtype(complex_dtype(x.dtype))

    def reference(x: Array, *, axes: Axes, normalization: Any, forward: bool) -> Any:
        return (np.fft.fftn if forward else np.fft.ifftn)(x, axes=axes, norm=normalization)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
        return ops.fft_c2c(grad, **_adjoint(**attrs))


@rules("fft_r2c")
class FftR2c:
    """The transform of real numbers. `onesided` leaves out the half that mirrors the other."""

    samples = [*_samples(f32[2, 4, 5], onesided=True), *_samples(f64[2, 2, 3], onesided=False)[:1]]

    def infer(
        x: TensorType, *, axes: Axes, normalization: str, forward: bool, onesided: bool
    ) -> TensorType:
        last = _last_axis(x, axes, normalization)
        shape = replaced(x.shape, last, floor_div(x.shape[last], 2) + 1) if onesided else x.shape
        return TensorType(complex_dtype(x.dtype), shape)

    def reference(
        x: Array, *, axes: Axes, normalization: Any, forward: bool, onesided: bool
    ) -> Any:
        transform = np.fft.rfftn if onesided else np.fft.fftn
        norm: Any = normalization if forward else _MIRRORED[normalization]
        out = transform(x, axes=axes, norm=norm)
        return out if forward else out.conj()

    def vjp(grad: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
        last = attrs["axes"][-1]
        return ops.real(ops.fft_c2c(_resized(grad, last, x.shape[last]), **_adjoint(**attrs)))


@rules("fft_c2r")
class FftC2r:
    """The real transform of half a spectrum. A `last_dim_size` of 0 means the even size."""

    samples = [*_samples(c64[2, 4, 5]), *_samples(c64[2, 2, 3], last_dim_size=5)[:1]]

    def infer(
        x: TensorType, *, axes: Axes, normalization: str, forward: bool, last_dim_size: int
    ) -> TensorType:
        last = _last_axis(x, axes, normalization)
        size = last_dim_size or 2 * (x.shape[last] - 1)
        require(size > 0, f"the result must not be empty, got the size {size}")
        return TensorType(real_dtype(complex_dtype(x.dtype)), replaced(x.shape, last, size))

    def reference(
        x: Array, *, axes: Axes, normalization: Any, forward: bool, last_dim_size: int
    ) -> Any:
        sizes = [
            *(x.shape[axis] for axis in axes[:-1]),
            last_dim_size or 2 * (x.shape[axes[-1]] - 1),
        ]
        norm: Any = _MIRRORED[normalization] if forward else normalization
        return np.fft.irfftn(x.conj() if forward else x, sizes, axes, norm)

    def vjp(grad: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
        last = attrs["axes"][-1] % grad.rank
        half = ops.fft_r2c(grad, onesided=True, **_adjoint(**attrs))
        bins = iota(half.shape, last)
        is_mirrored = (bins > 0) & (bins * 2 < grad.shape[last])
        return _resized(ops.where(is_mirrored, half * 2, half), last, x.shape[last])

    def recover(out_grad: Tensor, **attrs: Any) -> dict[str, Tensor]:
        return {"x": ops.fft_r2c(out_grad, onesided=True, **_adjoint(**attrs))}


def _sample_numbers(frames: Dim, length: Dim, hop_length: int, axis: int) -> Tensor:
    """Where in the signal each element of each frame is. The frames' axis is the outer one."""
    if axis not in (0, -1) or hop_length < 1:
        raise InferError(
            f"axis must be 0 or -1 and hop_length positive, got {axis} and {hop_length}"
        )
    shape: Shape = (frames, length)
    numbers = iota(shape, 0) * hop_length + iota(shape, 1)
    return numbers if axis == 0 else numbers.T


@rules("frame")
class Frame:
    """Cuts the last axis into [frame_length, frames], or the first into [frames, frame_length]."""

    samples = [
        case(f32[2, 11], frame_length=4, hop_length=3),
        case(f32[7, 2], frame_length=3, hop_length=2, axis=0),
    ]

    def reference(x: Array, *, frame_length: int, hop_length: int, axis: int) -> Any:
        starts = range(0, x.shape[axis] - frame_length + 1, hop_length)
        return np.stack(
            [x.take(range(start, start + frame_length), axis) for start in starts], axis
        )

    def decompose(x: Tensor, *, frame_length: int, hop_length: int, axis: int) -> Tensor:
        room = x.shape[normalize_axis(axis, x.rank)] - frame_length
        require(room >= 0, f"a frame of {frame_length} does not fit in {x}")
        frames = floor_div(room, max(hop_length, 1)) + 1
        return x.take(_sample_numbers(frames, frame_length, hop_length, axis), axis)


@rules("overlap_add")
class OverlapAdd:
    """Adds frames up into a signal: the transpose of `frame`."""

    samples = [case(f32[2, 4, 3], hop_length=3), case(f32[3, 4, 2], hop_length=2, axis=0)]

    def reference(x: Array, *, hop_length: int, axis: int) -> Any:
        frames = x if axis == 0 else x.T
        out = np.zeros(
            ((len(frames) - 1) * hop_length + frames.shape[1], *frames.shape[2:]), x.dtype
        )
        for number, frame in enumerate(frames):
            out[number * hop_length :][: len(frame)] += frame
        return out if axis == 0 else out.T

    def decompose(x: Tensor, *, hop_length: int, axis: int) -> Tensor:
        at = normalize_axes((0, 1) if axis == 0 else (-2, -1), x.rank)[0]
        frames, length = x.shape[:2] if axis == 0 else x.shape[:-3:-1]
        shape = (*x.shape[:at], (frames - 1) * hop_length + length, *x.shape[at + 2 :])
        numbers = _sample_numbers(frames, length, hop_length, axis)
        return prim.scatter(full(shape, 0, x.dtype), x, [numbers], at, accumulate=True)


@rules("stft")
class Stft:
    """The spectra of the windowed frames of [batch, samples], as [batch, frequencies, frames]."""

    samples = [
        case(f32[2, 11], f32[4], n_fft=4, hop_length=2, normalized=choice, onesided=not choice)
        for choice in (False, True)
    ]

    def reference(
        x: Array, window: Array, *, n_fft: int, hop_length: int, normalized: bool, onesided: bool
    ) -> Any:
        frames = np.lib.stride_tricks.sliding_window_view(x, n_fft, -1)[..., ::hop_length, :]
        out = (np.fft.rfft if onesided else np.fft.fft)(frames * window).swapaxes(-1, -2)
        return out / np.sqrt(n_fft) if normalized else out

    def decompose(
        x: Tensor, window: Tensor, *, n_fft: int, hop_length: int, normalized: bool, onesided: bool
    ) -> Tensor:
        frames = ops.frame(x, n_fft, hop_length) * window.reshape((n_fft, 1))
        return ops.fft_r2c(frames, [-2], "ortho" if normalized else "backward", True, onesided)
