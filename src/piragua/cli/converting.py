"""`convert`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import piragua as pg
from piragua.cli import report
from piragua.cli.inputs import parse_shape, read_inputs
from piragua.cli.options import Inputs, Json


def convert(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A model's folder, file or prefix.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="A .json, .pdmodel or .onnx file.")],
    inputs: Inputs = None,
    shape: Annotated[
        list[str] | None,
        Option(metavar="NAME=SHAPE", help="Fix an input's sizes, as in x=1x3x48x-1. Repeatable."),
    ] = None,
    output: Annotated[
        list[str] | None, Option(metavar="NAME", help="An output to keep. Repeatable.")
    ] = None,
    fold: Annotated[bool, Option("--fold", help="Fold constants and batch norms.")] = False,
    opset: Annotated[int, Option(help="For ONNX.")] = 17,
    pir_version: Annotated[int, Option(help="For .json; every Paddle 3 loads 1.")] = 1,
    verify: Annotated[bool, Option(help="Write only if both models agree on INPUT.")] = True,
    tolerance: Annotated[float | None, Option(help="Largest error over largest value.")] = None,
    json: Json = False,
) -> None:
    """Convert to either Paddle format or ONNX, and check the result."""
    named = (text.rpartition("=") for text in shape or ())
    with report.working("Converting"):
        conversion = pg.convert(
            source,
            target,
            shapes={name: parse_shape(sizes) for name, _, sizes in named},
            outputs=output or None,
            fold=fold,
            opset=opset,
            pir_version=pir_version,
            verify=verify,
            inputs=read_inputs(pg.load(source), inputs, random=True) if inputs else None,
            tolerance=tolerance,
        )
    if json:
        files = list(map(str, conversion.files))
        report.say_json({"files": files, "difference": conversion.difference})
    else:
        report.say(str(conversion))
