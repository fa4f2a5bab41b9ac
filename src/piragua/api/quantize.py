"""Post-training quantisation to int8."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from piragua.api.model import compile
from piragua.api.program import Program, in_order
from piragua.errors import InputError, PiraguaError
from piragua.ir import Array, Module
from piragua.ir.types import is_float

if TYPE_CHECKING:
    from piragua.passes.calibration import Fit
    from piragua.passes.quantization import Layer

TOLERANCE = 0.02
_RANKING_SAMPLES = 64  # Ranking runs the model once per layer and sample.


@dataclass(frozen=True)
class Report:
    """Layers go by the names of their weights."""

    errors: dict[str, float]  # Per output, on the samples.
    int8_layers: list[str]
    float_layers: list[str]  # Those that could have been quantised, the most harmful first.
    int8_share: float  # Of the weights that all these layers apply, counted at each position.

    def __str__(self) -> str:
        total = len(self.int8_layers) + len(self.float_layers)
        lines = [f"{len(self.int8_layers)} of {total} layers are int8 ({self.int8_share:.0%})"]
        lines += [f"kept in float32: {', '.join(self.float_layers)}"] * bool(self.float_layers)
        lines += [f"error of {name}: {error:.2%}" for name, error in self.errors.items()]
        return "\n".join(lines)


class QuantizedProgram(Program):
    def __init__(self, module: Module, report: Report) -> None:
        super().__init__(module)
        self.report = report


def quantize(
    program: Program, samples: Iterable[Any], tolerance: float = TOLERANCE
) -> QuantizedProgram:
    """Calibrate on the samples, each an array, a tuple of arrays or a dict of them.

    The layers that hurt most stay in float32, until no output's error is above `tolerance`. An
    error is the norm of the difference from float32, over the norm of the float32 output.
    """
    from piragua.passes.portable import folded
    from piragua.passes.quantization import quantized, switchable

    if not tolerance >= 0:
        raise PiraguaError(f"tolerance must not be negative, got {tolerance}")
    exact = compile(program)
    inputs = [in_order(program.inputs, _arguments(sample)) for sample in samples]
    if not inputs:
        raise InputError("quantize needs at least one sample")
    wanted = [exact(*arrays) for arrays in inputs]
    module = folded(program.module)
    fits, work = _calibrate(module, inputs)
    layers, trial = list(fits), compile(Program(switchable(module, fits)))

    def error(chosen: Sequence[Layer], step: int = 1) -> float:
        switches = np.array([layer in chosen for layer in layers])
        return max(_errors([trial(switches, *x) for x in inputs[::step]], wanted[::step]))

    chosen, kept = layers, []
    if error(layers) > tolerance:
        step = -(-len(inputs) // _RANKING_SAMPLES)
        ranked = sorted(layers, key=lambda layer: -(error([layer], step) ** 2) / work[layer])
        cut = bisect_left(range(len(ranked)), True, 1, key=lambda n: error(ranked[n:]) <= tolerance)
        kept = ranked[:cut]
        chosen = [layer for layer in layers if layer not in kept]
    result = quantized(module, {layer: fits[layer] for layer in chosen})
    model = compile(Program(result))
    errors = _errors([model(*arrays) for arrays in inputs], wanted)
    report = Report(
        errors=dict(zip(result.output_names, errors, strict=True)),
        int8_layers=[layer.name for layer in chosen],
        float_layers=[layer.name for layer in kept],
        int8_share=sum(work[layer] for layer in chosen) / sum(work.values()),
    )
    return QuantizedProgram(result, report)


def _arguments(sample: Any) -> tuple[Any, ...]:
    return tuple(sample) if isinstance(sample, tuple | list) else (sample,)


def _calibrate(
    module: Module, inputs: Sequence[Sequence[Any]]
) -> tuple[dict[Layer, Fit], dict[Layer, float]]:
    """Each layer's levels, and how many products it computes."""
    from piragua.passes.calibration import Seen, fit
    from piragua.passes.quantization import find_layers, observed

    if not (layers := find_layers(module)):
        raise PiraguaError("the program has no float32 convolution or matmul that gains from int8")
    model, seen = compile(Program(observed(module, layers))), [Seen(len(inputs)) for _ in layers]
    for arrays in inputs:
        for record, x in zip(seen, model(*arrays), strict=True):
            record.add(np.asarray(x).reshape(-1, x.shape[-1]))
    usable = {layer: record for layer, record in zip(layers, seen, strict=True) if record.is_usable}
    if not usable:
        raise InputError("the samples give every layer only zeros, or values that are not finite")
    fits = {layer: fit(layer.weights, record, not layer.pads) for layer, record in usable.items()}
    return fits, {
        layer: record.count * layer.stored.size / float(np.prod(layer.op.attrs.get("strides", 1)))
        for layer, record in usable.items()
    }


def _errors(found: Sequence[Sequence[Array]], wanted: Sequence[Sequence[Array]]) -> list[float]:
    """Per output, over all samples."""
    pairs = zip(found, wanted, strict=True)
    squares = np.sum([list(map(_squares, *pair)) for pair in pairs], 0)
    return [float(np.sqrt(error / (size or 1))) for error, size in squares]


def _squares(found: Array, wanted: Array) -> tuple[float, float]:
    """A label is right or wrong, and a result of another shape is wholly wrong."""
    is_measure = is_float(wanted.dtype)
    exact = np.nan_to_num(wanted.astype(float), posinf=0, neginf=0) if is_measure else wanted
    size = float(np.square(exact).sum()) if is_measure else wanted.size
    if found.shape != wanted.shape:
        return size or 1, size
    if not is_measure:
        return int(np.count_nonzero(found != wanted)), size
    difference = np.where(np.isfinite(wanted), found - exact, 0)
    return float(np.nan_to_num(np.square(difference).sum(), nan=size or 1)), size
