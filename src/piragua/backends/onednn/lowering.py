"""Lowers to the `onednn_op` dialect. What the library lacks is decomposed, for native kernels.

Composite ops become their twins here, before they are taken apart. Convolutions, matmuls and
arithmetic wait until the portable passes have folded them: see `fusing`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from piragua.backends.native.target import Options, Target
from piragua.backends.onednn import fusing
from piragua.backends.onednn.algorithms import ACTIVATIONS
from piragua.backends.onednn.dialect import MAX_RANK, emit_twin, takes
from piragua.ir import Block, Function, Module, TensorType, flatten
from piragua.ir.core import Slot
from piragua.ir.dims import proven
from piragua.ir.types import FLOAT32
from piragua.ops.onednn import PREFIX, is_byte
from piragua.ops.pooling import Cells, Sliding, pooling_windows
from piragua.ops.spatial import from_channels_last, to_channels_last
from piragua.passes.lower import Lowering, retrace
from piragua.passes.pipeline import PORTABLE, Pass
from piragua.schema import OpInfo
from piragua.tracing import Tensor, assume, invocation, zeros_like
from piragua.tracing.replay import Replay


def lower(module: Module, types: Sequence[TensorType] | None, options: Options) -> Function:
    return retrace(module.function, Replay(module.parameters), _ToDialect(options.target), types)


def passes(options: Options) -> dict[str, Pass]:
    """They take the place of the portable passes."""
    return PORTABLE | {
        "sink_transposes": fusing.sink_through_activations,
        "fuse_layers": fusing.fuse_layers(options.target, options.precision),
        "lower_arithmetic": fusing.lower_arithmetic(options.target),
    }


class _ToDialect(Lowering):
    """Decomposes each op, which checks it and gives the types, then swaps in the twin's results."""

    def __init__(self, target: Target) -> None:
        super().__init__(Block())
        self._target, self._is_in_region = target, False

    def nested(self) -> Self:
        inner = super().nested()
        inner._is_in_region = True
        return inner

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        results, name = super().apply(info, operands, attrs), info.name.removeprefix(PREFIX)
        # The steps of a loop or of a composite op are small, and do better fused natively.
        is_part = self._is_in_region or self.origin.op not in ("", PREFIX + info.name)
        if is_part or name not in _TWINS or (name == "add" and name == info.name):
            return results
        outputs = [Tensor(value) for value in flatten(results)]
        if outputs[0].constant is not None:
            return results
        with self.located(self.origin.within(name)):
            inputs, keywords = invocation.arguments(info, operands, attrs)
            found = _TWINS[name](_Twin(name, self._target, outputs), *inputs, **keywords)
        return (*(x.value for x in found), *results[len(found) :])


class _Twin:
    def __init__(self, name: str, target: Target, outputs: list[Tensor]) -> None:
        self.name, self.target, self.outputs, self.out = name, target, outputs, outputs[0]

    def __call__(self, *operands: Any, like: Sequence[Tensor] = (), **attrs: Any) -> list[Tensor]:
        types = [x.type for x in like or [self.out]]
        return emit_twin(self.name, self.target, operands, types, **attrs)


# Each of these returns the leading results, or none if the library cannot compute them.


def _unary(twin: _Twin, x: Tensor, **attrs: Any) -> list[Tensor]:
    return twin(x, **attrs) if takes(x) and (x.rank or "axis" not in attrs) else []


def _layer_norm(twin: _Twin, x: Tensor, *affine: Tensor | None, **attrs: Any) -> list[Tensor]:
    if not takes(x):
        return []
    return twin(x, *(None if t is None else t.astype(FLOAT32) for t in affine), **attrs)


def _pool(twin: _Twin, x: Tensor, *, data_format: str, **attrs: Any) -> list[Tensor]:
    kind = {name: attrs.pop(name) for name in ("pooling_type", "exclusive")}
    extra = {"mkldnn_data_type": attrs.pop("mkldnn_data_type", "float32")}
    x, out = to_channels_last(x, data_format), to_channels_last(twin.out, data_format)
    windows = []
    for window in pooling_windows(x.shape[1:-1], **attrs):
        if isinstance(window, Cells):
            if window.count != 1:
                return []
            window = Sliding(window.size, window.size, 1)
        counts_overhang = kind == {"pooling_type": "avg", "exclusive": False}
        if not (
            assume(window.size >= 1)
            and all(n == 0 or proven(n < window.taps) for n in (window.before, window.after))
            and (not counts_overhang or proven(window.after <= window.before))
        ):
            return []
        windows.append(window)
    if not takes(x):
        return []
    geometry = {
        "kernel_size": tuple(window.taps for window in windows),
        "strides": tuple(window.stride for window in windows),
        "paddings": tuple(n for window in windows for n in (window.before, window.after)),
    }
    (pooled,) = twin(x, like=[out], data_format="NHWC", **geometry, **kind, **extra)
    return [from_channels_last(pooled, data_format)]


def _scaled_add(twin: _Twin, x: Tensor, y: Tensor, **attrs: Any) -> list[Tensor]:
    is_scaled = is_byte(x.dtype) and is_byte(y.dtype) and twin.out.rank <= MAX_RANK
    return twin(x, y, **attrs) if is_scaled else []


def _add_grad(twin: _Twin, x: Tensor, y: Tensor, grad: Tensor, **attrs: Any) -> list[Tensor]:
    """Only the shapes of x and y count, and the results have those."""
    if not takes(grad, *twin.outputs) or not all(assume(n >= 1) for n in grad.shape):
        return []
    return twin(grad, like=twin.outputs, **attrs)


def _add_double_grad(
    twin: _Twin, y: Tensor, grad: Tensor, of_x: Tensor | None, of_y: Tensor | None, **attrs: Any
) -> list[Tensor]:
    terms = [term for term in (of_x, of_y) if term is not None]
    if not terms or not takes(twin.out, *terms):
        return []
    return twin(*(*terms, zeros_like(twin.out))[:2], **attrs)


_TWINS: dict[str, Callable[..., list[Tensor]]] = {
    **dict.fromkeys([*ACTIVATIONS, "softmax", "log_softmax"], _unary),
    "layer_norm": _layer_norm,
    "pool2d": _pool,
    "add": _scaled_add,
    "add_grad": _add_grad,
    "add_double_grad": _add_double_grad,
    "add_triple_grad": _add_grad,
}
