import numpy as np
import pytest

import piragua as pg
from piragua.schema import registry
from piragua.tracing import LegacyOp


@pytest.mark.parametrize("backend", ["reference", "native"])
def test_multiclass_nms_tells_the_images_apart_by_lod(backend):
    attrs = {"score_threshold": 0.5, "nms_top_k": 9, "keep_top_k": 9, "nms_threshold": 0.5}

    def detect(boxes, scores):
        op = LegacyOp("multiclass_nms2", {"BBoxes": [boxes], "Scores": [scores]}, attrs)
        return registry.translation(op.type)(op)

    program = pg.trace(detect, pg.Spec([3, 3, 4]), pg.Spec([3, 2, 3]))
    boxes = np.tile(np.array([[0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6]], np.float32), (3, 1, 1))
    scores = np.ones((3, 2, 3), np.float32)  # Class 0 is the background.
    scores[:, 1] = [[0.625, 0.875, 0.75], [0, 0, 0], [1, 0.75, 0]]
    out, index = pg.compile(program, backend)(boxes, scores)
    assert out.tolist() == [[1, 0.875, 0, 0, 4, 3], [1, 0.75, 5, 5, 6, 6], [1, 1, 0, 0, 4, 4]]
    assert index.ravel().tolist() == [1, 2, 6]
    assert out.lod == index.lod == [[0, 2, 2, 3]]
