"""Where Paddle's CPU kernels take less than Piragua's ops of the same name.

A rule respells the op in place, or raises `Unsupported` to have it decomposed.
"""

from __future__ import annotations

from collections.abc import Callable

from piragua.formats.write.translation import Unsupported
from piragua.ir import Operation, flatten
from piragua.ir.dims import proven
from piragua.ir.types import is_float
from piragua.tracing import Tensor
from piragua.tracing.indexing import OPEN_END


def _never(op: Operation) -> None:
    raise Unsupported("Paddle cannot run it on a CPU")


def _only_if(accepts: Callable[[Operation], object]) -> Callable[[Operation], None]:
    return lambda op: None if accepts(op) else _never(op)


def _broadcast(op: Operation) -> None:
    op.set_operands([Tensor(x).broadcast_to(op.result.shape).value for x in op.inputs])


def _transform(op: Operation) -> None:
    op.attrs["axes"] = tuple(axis % op.result.type.rank for axis in op.attrs["axes"])


def _interpolation(op: Operation) -> None:
    op.attrs["interp_method"] = op.name.removesuffix("_interp")


def _last_element(op: Operation) -> None:
    """The range from -1 to 0 on a dropped axis."""
    if op.attrs.keys() >= {"starts", "ends"}:
        ranges = zip(op.attrs["axes"], op.attrs["starts"], op.attrs["ends"], strict=True)
        op.attrs["ends"] = tuple(
            OPEN_END if (start, end) == (-1, 0) and axis in op.attrs["decrease_axis"] else end
            for axis, start, end in ranges
        )


def _unstack(op: Operation) -> None:
    op.attrs["num"] = len(op.outputs)


INTERPOLATIONS = [f"{k}_interp" for k in ("linear", "bilinear", "trilinear", "bicubic", "nearest")]
LIMITS: dict[str, Callable[[Operation], None]] = {
    **dict.fromkeys(["flash_attn", "memory_efficient_attention", "rms_norm"], _never),
    **dict.fromkeys(["stateless_gaussian", "stateless_uniform"], _never),
    **dict.fromkeys(["sync_batch_norm", "tensor_unfold", "view_shape", "view_slice"], _never),
    **dict.fromkeys(["allclose", "as_strided", "index_select_strided", "isclose"], _never),
    **dict.fromkeys(["hsigmoid_loss", "margin_cross_entropy", "nll_loss"], _never),
    **dict.fromkeys(["max_with_index", "min_with_index"], _never),
    **dict.fromkeys(["fft_c2c", "fft_c2r", "fft_r2c"], _transform),
    **dict.fromkeys(INTERPOLATIONS, _interpolation),
    "einsum": _only_if(
        lambda op: "->" in (text := op.attrs["equation"]) and "." not in text and len(op.inputs) < 3
    ),
    "nextafter": _broadcast,
    "stft": _only_if(lambda op: op.attrs["onesided"]),
    "affine_channel": _only_if(lambda op: op.attrs["data_layout"] in ("NCHW", "NHWC")),
    "assign_value": _only_if(
        lambda op: not any(abs(n) > 2**53 for n in op.attrs["values"] if isinstance(n, int))
    ),
    "concat": _only_if(lambda op: len({x.type.rank for x in flatten(op.operands[:1])}) == 1),
    "baddbmm": _only_if(lambda op: op.inputs[0].type.rank == 3),
    "clip": _only_if(lambda op: is_float(op.result.dtype)),
    "expand_as": _only_if(lambda op: op.attrs["target_shape"]),
    "pad": _only_if(lambda op: min(op.attrs["paddings"], default=0) >= 0),
    "unpool3d": _only_if(lambda op: min(op.attrs["output_size"], default=0) > 0),
    "crop": _only_if(lambda op: () not in op.attrs.values()),
    "index_select": _only_if(lambda op: op.inputs[1].type.rank == 1),
    "layer_norm": _only_if(lambda op: op.attrs["epsilon"] <= 1e-3),
    "nonzero": _only_if(lambda op: op.inputs[0].type.rank),
    "split": _only_if(lambda op: all(x.type.size != 0 for x in op.outputs)),
    "slice": _last_element,
    "strided_slice": _only_if(
        lambda op: not any(proven(n < 0) for n in op.attrs.get("strides", ()))
    ),
    "unstack": _unstack,
    "where": _broadcast,
}
