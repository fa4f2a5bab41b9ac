"""Ops that add a border. A negative width cuts instead."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Dim, Shape
from piragua.ir.dims import maximum, total
from piragua.ir.types import BOOL
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, assume, full, iota, ops, prim, require
from piragua.tracing.indexing import depends_on_data
from piragua.tracing.samples import case, f32, i64

_NUMPY_MODES = {
    "constant": "constant",
    "reflect": "reflect",
    "replicate": "edge",
    "circular": "wrap",
}


def _added(width: Dim) -> Dim:
    if depends_on_data(width):
        return maximum(width, 0)
    return width if assume(width >= 0, "padding is not negative") else 0


def _numpy_pad(x: Any, paddings: Any, mode: Any, **options: Any) -> Any:
    widths = np.reshape(paddings, (-1, 2))
    padded: Any = np.pad(x, np.maximum(widths, 0), mode, **options) if x.ndim else x
    cuts = np.maximum(-widths, 0)
    return padded[(..., *(slice(before, -after or None) for before, after in cuts))]


@rules("pad")
class Pad:
    """Pads with one value. `paddings` has the widths before and after each axis in turn."""

    samples = [
        case(f32[2, 3, 9], paddings=(0, 0, 1, 2, 3, -1), pad_value=-1.5),
        case(i64[0, 2], paddings=(1, 1, 0, 0), pad_value=7),
    ]

    def reference(x: Array, *, paddings: tuple[int, ...], pad_value: Any) -> Any:
        return _numpy_pad(x, paddings, "constant", constant_values=pad_value)

    def decompose(x: Tensor, *, paddings: Shape, pad_value: Any) -> Tensor:
        if len(paddings) != 2 * x.rank:
            raise InferError(f"paddings must have two widths per axis of {x.type}")
        shape = tuple(map(total, zip(paddings[::2], x.shape, paddings[1::2], strict=True)))
        if x.size == 0:
            return full(shape, pad_value, x.dtype)
        if not isinstance(pad_value, int | float):
            inside = ops.pad(full(x.shape, True, BOOL), paddings, 0)
            return ops.where(inside, ops.pad(x, paddings, 0), full((), pad_value, x.dtype))
        added = tuple(map(_added, paddings))
        x = prim.pad(x, added[::2], added[1::2], pad_value) if any(added) else x
        for axis, size in enumerate(shape):
            x = x.narrow(axis, added[2 * axis] - paddings[2 * axis], size)
        return x


@translates("pad_constant_like")
def pad_constant_like(op: LegacyOp) -> Outputs:
    pairs = zip(op["X"].shape, op["Y"].shape, strict=True)
    paddings = [width for target, size in pairs for width in (0, target - size)]
    return {"Out": ops.pad(op["Y"], paddings, op.attrs["pad_value"])}


def _per_axis(paddings: Shape, data_format: str) -> Shape:
    if len(paddings) != 6:
        raise InferError(f"paddings must have 6 widths, got {list(paddings)}")
    if data_format not in ("NCDHW", "NDHWC"):
        raise InferError(f"data_format must be NCDHW or NDHWC, got {data_format!r}")
    spatial = (*paddings[4:], *paddings[2:4], *paddings[:2])
    return (0, 0, 0, 0, *spatial) if data_format == "NCDHW" else (0, 0, *spatial, 0, 0)


def _sources(size: Dim, before: Dim, after: Dim, mode: str) -> Tensor:
    """For each position of a padded axis, the position that it copies."""
    positions, last = iota([before + size + after]) - before, size - 1
    if mode == "circular":
        return positions % size
    if mode == "replicate":
        return ops.minimum(ops.maximum(positions, 0), last)
    require(maximum(before, after) < size, f"reflected padding must be below the size {size}")
    return last - abs(last - abs(positions))


@rules("pad3d")
class Pad3d:
    """Pads a volume. `paddings` is left, right, top, bottom, front, back."""

    samples = [
        *(case(f32[2, 2, 2, 3, 9], paddings=(3, 2, 0, 2, 1, 0), mode=m) for m in _NUMPY_MODES),
        case(f32[2, 1, 3, 4, 9], paddings=(1, -1, 2, 0, 0, 0), pad_value=2, data_format="NDHWC"),
        case(f32[2, 1, 1, 3, 4], paddings=(9, 0, -1, 0, 0, 0), mode="circular"),
    ]

    def reference(x: Array, *, paddings: Any, mode: str, pad_value: float, data_format: str) -> Any:
        options = {"constant_values": pad_value} if mode == "constant" else {}
        return _numpy_pad(x, _per_axis(paddings, data_format), _NUMPY_MODES[mode], **options)

    def decompose(
        x: Tensor, *, paddings: Shape, mode: str, pad_value: float, data_format: str
    ) -> Tensor:
        require(x.rank == 5, f"x must have 5 axes, got {x.type}")
        require(mode in _NUMPY_MODES, f"mode must be one of {list(_NUMPY_MODES)}, got {mode!r}")
        widths = _per_axis(paddings, data_format)
        if mode == "constant":
            return ops.pad(x, widths, pad_value)
        for axis, (before, after) in enumerate(zip(widths[::2], widths[1::2], strict=True)):
            if before != 0 or after != 0:
                x = x.take(_sources(x.shape[axis], before, after, mode), axis)
        return x


@rules("pad_double_grad", "pad3d_double_grad")
class PadDoubleGrad:
    """The padding is a constant, so its share is zero."""

    def decompose(grad_x_grad: Tensor, *, pad_value: Any, **attrs: Any) -> Tensor:
        return (ops.pad3d if "mode" in attrs else ops.pad)(grad_x_grad, pad_value=0, **attrs)


@translates("pad2d")
def pad2d(op: LegacyOp) -> Outputs:
    given = op.get("Paddings")
    top, bottom, left, right = op.attrs["paddings"] if given is None else given
    mode, layout = op.attrs["mode"], op.attrs["data_format"]
    depth = [layout.find("H")]
    padded = ops.pad3d(
        ops.unsqueeze(op["X"], depth),
        [left, right, top, bottom, 0, 0],
        "replicate" if mode == "edge" else mode,
        op.attrs["pad_value"],
        layout.replace("H", "DH"),
    )
    return {"Out": ops.squeeze(padded, depth)}
