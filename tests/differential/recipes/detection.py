"""`paddle.vision.ops`: anchors, boxes, suppression and regions."""

import numpy as np
from paddle.vision import ops

from recipes import often
from recipes.images import image


def boxes(d, *shape, extent=16):
    def make(rng, sizes):
        corners = rng.uniform(0, extent / 2, (*sizes[:-1], 2))
        return np.concatenate([corners, corners + rng.uniform(1, extent / 2, corners.shape)], -1)

    return d.input((*shape, 4), make, "float32")


def regions(d, channels=3):
    return d.x(2, channels, d.size(8, 10), d.size(8, 10)), boxes(d, 5), d.given([2, 3])


def yolo_box(d):
    aware = d.flag()
    x = d.x(n := d.size(), 2 * (8 + aware), side := d.size(), side)
    sizes = d.index(n, 2, low=50, high=99, dtype="int32")
    attrs = {"clip_bbox": d.flag(), "scale_x_y": d.pick(1.0, 1.2), "iou_aware": aware}
    return ops.yolo_box(x, sizes, [10, 13, 16, 30], 3, 0.3, 8, **attrs)


def prior_box(d):
    attrs = {"flip": d.flag(), "clip": d.flag(), "min_max_aspect_ratios_order": d.flag()}
    largest = d.pick(None, [5.0, 9.0])
    return ops.prior_box(
        image(d, least=2), image(d, least=20), [2.0, 4.0], largest, [1.0, 2.0], **attrs
    )


def box_coder(d):
    priors, variance = boxes(d, 3), d.pick(d.x(3, 4, low=0.1, high=1), [0.1, 0.1, 0.2, 0.2])
    encoded = ops.box_coder(priors, variance, boxes(d, d.size()), "encode_center_size", d.flag())
    moves = d.x(3, 3, 4, low=-1, high=1)
    return encoded, ops.box_coder(
        priors, variance, moves, "decode_center_size", d.flag(), d.int(0, 1)
    )


def matrix_nms(d):
    scores = d.x(n := d.size(), 3, 9, low=0, high=1)
    attrs = {"use_gaussian": d.flag(), "background_label": d.int(-1, 0), "normalized": d.flag()}
    return ops.matrix_nms(
        boxes(d, n, 9), scores, 0.2, 0.3, d.pick(-1, 5), d.pick(-1, 6), return_index=True, **attrs
    )


def proposals(d):
    scores, moves = d.x(2, 3, 4, 5), d.x(2, 12, 4, 5, low=-0.5, high=0.5)
    sizes, variances = d.given([[16, 16], [14, 15]], "float32"), d.x(4, 5, 3, 4, low=0.5, high=1)
    attrs = {"pixel_offset": d.flag(), "return_rois_num": True}
    return ops.generate_proposals(
        scores, moves, sizes, boxes(d, 4, 5, 3), variances, 30, 9, **attrs
    )


RECIPES = {
    "yolo_box": often(2, yolo_box),
    "prior_box": prior_box,
    "box_coder": box_coder,
    "nms": lambda d: ops.nms(boxes(d, 12), d.real(0.1, 0.6), d.x(12) if d.flag() else None),
    "matrix_nms": often(2, matrix_nms),
    "proposals": proposals,
    "pyramid": lambda d: ops.distribute_fpn_proposals(
        boxes(d, 9, extent=400), 2, 4, 3, 100, d.flag(), d.given([4, 5])
    ),
    "roi_align": often(
        2, lambda d: ops.roi_align(*regions(d), (d.int(1, 3), 2), 0.5, d.pick(-1, 2), d.flag())
    ),
    "roi_pool": lambda d: ops.roi_pool(*regions(d), (d.int(1, 3), 2), 0.5),
    "psroi_pool": lambda d: ops.psroi_pool(*regions(d, 8), 2, 0.5),
}
