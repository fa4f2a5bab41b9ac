"""Seeded pictures of text, as PP-OCR's recognisers and detectors take them."""

import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def _text(rng):
    alphabet = list(string.ascii_lowercase)
    words = ["".join(rng.choice(alphabet, rng.integers(2, 8))) for _ in range(rng.integers(1, 4))]
    return " ".join(words).capitalize() + f" {rng.integers(1000)}"


def _paper(rng, width, height):
    image = Image.new("RGB", (width, height), tuple(rng.integers(200, 256, 3).tolist()))
    return image, ImageDraw.Draw(image), tuple(rng.integers(0, 70, 3).tolist())


def _array(image, mean, deviation):
    pixels = (np.asarray(image) / 255 - mean) / deviation
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], "float32")


def line(rng):
    text, font = _text(rng), ImageFont.load_default(int(rng.integers(28, 37)))
    image, draw, ink = _paper(rng, int(font.getlength(text)) + 16, 48)
    draw.text((8, 24), text, ink, font, "lm")
    return _array(image, 0.5, 0.5)


def page(rng):
    image, draw, ink = _paper(rng, 384, 320)
    for top in range(10, 280, 48):
        font = ImageFont.load_default(int(rng.integers(14, 28)))
        draw.text((int(rng.integers(5, 60)), top), _text(rng), ink, font)
    return _array(image, np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225]))
