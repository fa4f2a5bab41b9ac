"""PP-OCRv4 in int8 against float32, on rendered text that calibration has not seen.

PIRAGUA_ZOO names a folder with the models `ocrv4-rec` and `ocrv4-det`.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from quantize import rendered

import piragua as pg

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("PIRAGUA_ZOO" not in os.environ, reason="PIRAGUA_ZOO is not set"),
]


def results(name, draw, calibrated, tested):
    program, rng = pg.load(Path(os.environ["PIRAGUA_ZOO"], name)), np.random.default_rng(1)
    quantized = pg.quantize(program, [draw(rng) for _ in range(calibrated)])
    assert quantized.report.int8_share > 0.5
    models, images = map(pg.compile, (program, quantized)), [draw(rng) for _ in range(tested)]
    return [[model(image)[0][0] for image in images] for model in models]


def decoded(probabilities):
    labels = probabilities.argmax(-1)
    return labels[(labels != 0) & (np.diff(labels, prepend=-1) != 0)].tolist()


def test_the_recogniser_reads_the_same_text():
    exact, found = (list(map(decoded, x)) for x in results("ocrv4-rec", rendered.line, 64, 200))
    assert all(exact)
    assert sum(a == b for a, b in zip(exact, found, strict=True)) >= 194


def test_the_detector_finds_the_same_text():
    exact, found = np.array(results("ocrv4-det", rendered.page, 8, 20)) > 0.3
    assert (exact & found).sum() / (exact | found).sum() >= 0.95
