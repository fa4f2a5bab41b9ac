"""The losses of `paddle.nn`."""

import paddle.nn.functional as F
from paddle import nn

from recipes import both


def loss(d, function, layer, *inputs, **attrs):
    return both(function, layer, *inputs, reduction=d.pick("mean", "sum", "none"), **attrs)


def alike(d, count=2, **bounds):
    shape = d.size(), 4
    return [d.x(*shape, **bounds) for _ in range(count)]


def classes(d):
    return d.x(n := d.size(3, 6), 4), d.index(n, high=4)


def signs(d, *shape):
    return d.input(shape, lambda rng, sizes: rng.choice([-1, 1], sizes), "float32")


def signed(d):
    return d.x(n := d.size(), 4), signs(d, n, 4)


def weight(d):
    return d.x(4, low=0.1) if d.flag() else None


def cross_entropy(d):
    if d.flag():
        x, soft = alike(d)
        return loss(d, F.cross_entropy, nn.CrossEntropyLoss, x, F.softmax(soft), soft_label=True)
    attrs = {"weight": weight(d), "ignore_index": d.pick(-100, 1)}
    return loss(d, F.cross_entropy, nn.CrossEntropyLoss, *classes(d), **attrs)


def ctc(d):
    lengths = d.index(2, low=6, high=8), d.index(2, low=1, high=4)
    inputs = d.x(7, 2, 5), d.index(2, 3, low=1, high=5, dtype="int32"), *lengths
    return loss(d, F.ctc_loss, nn.CTCLoss, *inputs)


def transducer(d):
    labels = d.index(2, 3, low=1, high=5, dtype="int32")
    inputs = F.log_softmax(d.x(2, 4, 4, 5)), labels, d.given([4, 3]), d.given([2, 3])
    return loss(d, F.rnnt_loss, nn.RNNTLoss, *inputs, fastemit_lambda=0.0)


def hierarchical(d):
    x, labels = d.x(n := d.size(), 3), d.index(n, 1, high=6)
    return F.hsigmoid_loss(x, labels, 6, d.x(5, 3), d.x(5, 1)), nn.HSigmoidLoss(3, 6)(x, labels)


RECIPES = {
    "cross_entropy": cross_entropy,
    "softmax_with_cross_entropy": lambda d: F.softmax_with_cross_entropy(
        d.x(n := d.size(), 4, 3), d.index(n, 1, 3, high=4), return_softmax=True, axis=1
    ),
    "nll": lambda d: loss(
        d, F.nll_loss, nn.NLLLoss, *classes(d), weight=weight(d), ignore_index=d.pick(-100, 1)
    ),
    "bce": lambda d: loss(
        d, F.binary_cross_entropy, nn.BCELoss, *alike(d, low=0.01, high=0.99), weight=weight(d)
    ),
    "bce_with_logits": lambda d: loss(
        d,
        F.binary_cross_entropy_with_logits,
        nn.BCEWithLogitsLoss,
        *alike(d),
        weight=weight(d),
        pos_weight=weight(d),
    ),
    "kl_div": lambda d: loss(d, F.kl_div, nn.KLDivLoss, *alike(d)),
    "l1": lambda d: loss(d, F.l1_loss, nn.L1Loss, *alike(d)),
    "mse": lambda d: [
        loss(d, F.mse_loss, nn.MSELoss, *(pair := alike(d))),
        F.square_error_cost(*pair),
    ],
    "smooth_l1": lambda d: loss(
        d, F.smooth_l1_loss, nn.SmoothL1Loss, *alike(d), delta=d.real(0.5, 2)
    ),
    "log": lambda d: F.log_loss(d.x(n := d.size(), 1, low=0, high=1), d.x(n, 1, low=0, high=1)),
    "dice": lambda d: F.dice_loss(d.x(n := d.size(), 4, low=0), d.index(n, 1, high=4)),
    "focal": lambda d: F.sigmoid_focal_loss(
        *alike(d, low=0, high=1), d.x(1, low=1), d.real(0, 1), d.real(1, 3)
    ),
    "npair": lambda d: F.npair_loss(d.x(4, 3), d.x(4, 3), d.index(4, high=2).astype("float32")),
    "poisson": lambda d: loss(
        d,
        F.poisson_nll_loss,
        nn.PoissonNLLLoss,
        *alike(d, low=0.1),
        log_input=d.flag(),
        full=d.flag(),
    ),
    "gaussian": lambda d: loss(
        d, F.gaussian_nll_loss, nn.GaussianNLLLoss, *alike(d, 3, low=0.1), full=d.flag()
    ),
    "margin_ranking": lambda d: loss(
        d, F.margin_ranking_loss, nn.MarginRankingLoss, *alike(d, 3), margin=d.real(0, 1)
    ),
    "hinge": lambda d: loss(
        d, F.hinge_embedding_loss, nn.HingeEmbeddingLoss, *signed(d), margin=d.real(0, 2)
    ),
    "soft_margin": lambda d: loss(d, F.soft_margin_loss, nn.SoftMarginLoss, *signed(d)),
    "multi_label_soft_margin": lambda d: loss(
        d, F.multi_label_soft_margin_loss, nn.MultiLabelSoftMarginLoss, *signed(d)
    ),
    "multi_margin": lambda d: loss(
        d, F.multi_margin_loss, nn.MultiMarginLoss, *classes(d), p=d.int(1, 2)
    ),
    "multi_label_margin": lambda d: loss(
        d,
        F.multi_label_margin_loss,
        nn.MultiLabelMarginLoss,
        d.x(2, 4),
        d.given([[3, 0, -1, -1], [1, -1, -1, -1]], "int64"),
    ),
    "cosine_embedding": lambda d: loss(
        d,
        F.cosine_embedding_loss,
        nn.CosineEmbeddingLoss,
        d.x(3, 4),
        d.x(3, 4),
        signs(d, 3),
        margin=d.real(-1, 1),
    ),
    "triplet": lambda d: loss(
        d, F.triplet_margin_loss, nn.TripletMarginLoss, *alike(d, 3), swap=d.flag()
    ),
    "triplet_with_distance": lambda d: loss(
        d, F.triplet_margin_with_distance_loss, nn.TripletMarginWithDistanceLoss, *alike(d, 3)
    ),
    "ctc": ctc,
    "transducer": transducer,
    "hierarchical": hierarchical,
}
