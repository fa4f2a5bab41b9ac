"""An image file -> a batch of one, in the layout that an input has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from piragua.errors import InputError
from piragua.ir import Array, Dim, Value
from piragua.ir.types import is_inexact

_MODES: dict[Dim, str] = {1: "L", 3: "RGB"}


@dataclass(frozen=True)
class ImageOptions:
    """Pixels from 0 to 1 become `(pixel - mean) / std`, with one number or one per channel."""

    size: Sequence[int] | None = None
    mean: Sequence[float] = (0.0,)
    std: Sequence[float] = (1.0,)
    bgr: bool = False


def read_image(path: Path, wanted: Value, options: ImageOptions) -> Array:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    try:
        from PIL import Image, ImageOps
    except ImportError:
        raise InputError(f"{path}: reading images needs Pillow (the `images` extra)") from None
    shape = wanted.shape
    if len(shape) != 4 or not (shape[1] in _MODES or shape[3] in _MODES):
        raise InputError(f"input {wanted.name!r} is {wanted.type}, which is no batch of images")
    channels_first = shape[1] in _MODES
    channels, *sizes = shape[1:] if channels_first else (shape[3], *shape[1:3])
    if not {len(options.mean), len(options.std)} <= {1, channels} or 0 in options.std:
        raise InputError(f"--mean and --std take 1 or {channels} numbers, and --std no zero")
    if options.size is not None and (len(options.size) != 2 or min(options.size) < 1):
        raise InputError(f"--size takes a height and a width, got {list(options.size)}")
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert(_MODES[channels])
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: expected a .npy file, a .npz file or an image: {error}"
        ) from None
    height, width = _fitted((image.height, image.width), options.size or sizes)
    pixels = np.atleast_3d(np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)))
    pixels = pixels[..., ::-1] if options.bgr else pixels
    if is_inexact(wanted.dtype):
        pixels = (pixels / 255 - options.mean) / options.std
    return (pixels.transpose(2, 0, 1) if channels_first else pixels)[None].astype(wanted.dtype)


def _fitted(own: Sequence[int], wanted: Sequence[Dim]) -> list[int]:
    """A size that the model leaves free keeps the picture's proportions."""
    pairs = list(zip(own, wanted, strict=True))
    scale = next((size / found for found, size in pairs if isinstance(size, int)), 1.0)
    return [s if isinstance(s, int) else max(1, round(found * scale)) for found, s in pairs]
