"""The native loops of detection and decoding, against the references, on inputs full of ties."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import piragua as pg
from piragua import ops

seeds = st.integers(0, 2**32)


def assert_like_eager(model, function, *inputs):
    for found, wanted in zip(model(*inputs), function(*inputs), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5, strict=True)


def test_nms_of_any_size_with_equal_scores_and_empty_boxes():
    def detect(boxes, scores):
        return ops.multiclass_nms3(boxes, scores, None, 0.2, 20, 15, 0.61, nms_eta=0.9)

    model = pg.compile(pg.trace(detect, pg.Spec(["N", "M", 4]), pg.Spec(["N", 3, "M"])))

    @settings(max_examples=40)
    @given(seeds, st.integers(1, 3), st.integers(0, 50))
    def check(seed, images, count):
        rng = np.random.default_rng(seed)
        low, size = rng.integers(0, 4, (2, images, count, 2)).astype(np.float32)
        scores = rng.integers(0, 8, (images, 3, count)).astype(np.float32) / 8
        assert_like_eager(model, detect, np.concatenate([low, low + size], 2), scores)

    check()


def test_viterbi_of_any_lengths():
    transitions = np.random.default_rng(0).integers(-2, 3, (4, 4)).astype(np.float32)

    def decode(potentials, lengths):
        return ops.viterbi_decode(potentials, transitions, lengths)

    model = pg.compile(pg.trace(decode, pg.Spec(["B", "T", 4]), pg.Spec(["B"], "int64")))

    @settings(max_examples=30)
    @given(seeds, st.lists(st.integers(0, 6), min_size=1, max_size=3))
    def check(seed, lengths):
        potentials = np.random.default_rng(seed).integers(-2, 3, (len(lengths), 6, 4))
        assert_like_eager(model, decode, potentials.astype(np.float32), np.array(lengths))

    check()
    with pytest.raises(pg.PiraguaError, match="each length must be from 0"):
        model(np.zeros((1, 3, 4), np.float32), [4])


def test_roi_align_checks_its_counts_and_survives_bad_boxes():
    def align(x, boxes, counts):
        return [ops.roi_align(x, boxes, counts, 2, 2, aligned=True)]

    specs = pg.Spec([2, 3, None, None]), pg.Spec([None, 4]), pg.Spec([2], "int32")
    model = pg.compile(pg.trace(align, *specs))
    x = np.random.default_rng(0).normal(size=(2, 3, 5, 6)).astype(np.float32)
    boxes = np.array([[-40, -40, 50, 50], [4, 4, 1, 1], [2, 2, 2, 2], [90, 90, 99, 99]], np.float32)
    assert_like_eager(model, align, x, boxes, np.array([1, 3], np.int32))
    assert_like_eager(model, align, x, boxes[:0], np.array([0, 0], np.int32))
    for counts in ([1, 1], [5, -1]):
        with pytest.raises(pg.PiraguaError, match="boxes_num must be counts that add up"):
            model(x, boxes, counts)
