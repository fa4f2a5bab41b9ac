"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from piragua.api.model import BACKENDS, PRECISIONS

ModelPath = Annotated[
    str, Argument(metavar="MODEL", help="A model's folder, program file or file prefix.")
]
Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="INPUT",
        help="In the model's order, or as NAME=INPUT: a .npy or .npz file, an image, "
        "or a shape such as 1x3x640x640 to fill with random numbers.",
    ),
]
Backend = Annotated[str, Option(help=f"One of: {', '.join(BACKENDS)}.")]
Threads = Annotated[int | None, Option(help="By default, the processors at hand.")]
Precision = Annotated[str, Option(help=f"One of: {', '.join(PRECISIONS)}.")]
Size = Annotated[str | None, Option(metavar="HxW", help="Resize images.")]
Mean = Annotated[str, Option(help="Subtracted from pixels in 0..1: N, or N,N,N.")]
Std = Annotated[str, Option(help="Then divides them.")]
Bgr = Annotated[bool, Option("--bgr", help="Put an image's blue channel first.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
