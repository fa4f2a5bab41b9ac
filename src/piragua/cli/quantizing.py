"""`quantize`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import piragua as pg
from piragua.api.quantize import TOLERANCE
from piragua.cli import report
from piragua.cli.inputs import image_options, read_inputs
from piragua.cli.options import Bgr, Json, Mean, ModelPath, Size, Std


def quantize(
    model: ModelPath,
    target: Annotated[Path, Argument(metavar="TARGET", help="A .json, .pdmodel or .onnx file.")],
    samples: Annotated[
        list[str],
        Argument(metavar="SAMPLE", help="A .npz file of all inputs, a .npy file or an image."),
    ],
    tolerance: Annotated[
        float, Option(help="The largest relative error of an output.")
    ] = TOLERANCE,
    size: Size = None,
    mean: Mean = "0",
    std: Std = "1",
    bgr: Bgr = False,
    json: Json = False,
) -> None:
    """Quantise to int8, calibrating on the samples, and report the error."""
    program, images = pg.load(model), image_options(size, mean, std, bgr)
    arrays = [read_inputs(program, [sample], images=images) for sample in samples]
    with report.working("Calibrating"):
        result = pg.quantize(program, arrays, tolerance)
        pg.save(result, target)
    if json:
        report.say_json(asdict(result.report))
    else:
        report.say(str(result.report))
