"""What is timed: a model with its input sizes, and the arithmetic that this takes."""

import random
from dataclasses import dataclass, field
from pathlib import Path

from piragua.ir.dims import product, substitute, total
from piragua.passes.lower import has_code, lower


@dataclass
class Row:
    """With `widths` it is a stream: one call at each, the last axis of the input taking them."""

    name: str
    folder: Path
    shapes: list[str]
    widths: list[int] = field(default_factory=list)

    @property
    def program_file(self):
        patterns = ("*.pdmodel", "*.json", "__model__")
        return next(file for pattern in patterns for file in self.folder.glob(pattern))


_SPEED_SET = {
    "ocrv4-det": "1x3x640x640",
    "ocrv4-rec": "1x3x48x320",
    "ocrv4-cls": "6x3x48x192",
    "pir-ocrv5-mobile-det": "1x3x960x736",
    "pir-ocrv5-mobile-rec": "6x3x48x320",
    "pir4-mobilenetv3": "1x3x224x224",
    "pir4-resnet50": "1x3x224x224",
    "pir4-text-encoder": "1x128",
}


def speed_set(zoo):
    widths = random.Random(0).sample(range(103, 694, 10), 60)
    stream = Row("ocrv4-rec-stream", zoo / "ocrv4-rec", ["6x3x48x320"], widths)
    return [*(Row(name, zoo / name, [shape]) for name, shape in _SPEED_SET.items()), stream]


def plain_flops(program, inputs, widths):
    """Two for each multiply-add of the matrix products and convolutions; a stream's mean.

    None if it depends on the data.
    """
    function = lower(
        program.module.function, keep=lambda info: has_code(info) or _is_transposed_conv(info.name)
    )
    if any(op.regions for op in function.body):
        return None
    flops = 2 * total(map(_multiply_adds, function.body.ops))
    sizes = {
        str(dim): size
        for value in program.inputs
        for dim, size in zip(value.shape, inputs[value.name].shape, strict=True)
    }
    changes = [{str(program.inputs[0].shape[-1]): width} for width in widths] or [{}]
    summed = total(substitute(flops, sizes | change) for change in changes)
    return summed / len(changes) if isinstance(summed, int) else None


def _is_transposed_conv(name):
    return "conv" in name and name.endswith("_transpose")


def _multiply_adds(op):
    if op.name == "prim.matmul":
        return op.result.type.size * op.inputs[0].shape[-1]
    if op.name == "prim.conv":
        return op.result.type.size * product(op.inputs[1].shape[:-1])
    if _is_transposed_conv(op.name):
        return op.inputs[0].type.size * product(op.inputs[1].shape[1:])
    return 0
