"""The rest of `paddle.nn`: activations, padding, dropout, attention and recurrent layers."""

from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from recipes import both, evaluated, often
from recipes.images import LAYOUTS, image


def wide(d):
    return d.any(0, low=-8, high=8)


def in_place(d):
    functions = (
        F.relu_,
        F.elu_,
        F.tanh_,
        F.softmax_,
        F.hardtanh_,
        F.leaky_relu_,
        F.thresholded_relu_,
    )
    x = d.any()
    return [function(x * 2) + 1 for function in functions]


def pad(layer, rank, d):
    layout, mode = d.pick(*LAYOUTS[rank]), d.pick("constant", "reflect", "replicate", "circular")
    x, widths, value = image(d, rank, 2, layout, 3), d.ints(2 * rank, 0, 2), d.real(-2, 2)
    return F.pad(x, d.mutable(widths), mode, value, layout), layer(widths, mode, value, layout)(x)


def named_pads(d):
    layers = [
        (nn.ZeroPad1D, nn.CircularPad1D, nn.ReflectionPad1D, nn.ReplicationPad1D, nn.ConstantPad1D),
        (nn.ZeroPad2D, nn.CircularPad2D, nn.ReflectionPad2D, nn.ReplicationPad2D, nn.ConstantPad2D),
        (nn.ZeroPad3D, nn.CircularPad3D, nn.ReflectionPad3D, nn.ReplicationPad3D, nn.ConstantPad3D),
    ]
    results = []
    for rank, (*plain, constant) in enumerate(layers, 1):
        x, widths = image(d, rank, least=3), d.ints(2 * rank, 0, 2)
        results += [layer(widths)(x) for layer in (*plain, partial(constant, value=1.5))]
    return results


def dropouts(d):
    x, volume, p = image(d), image(d, 3), d.real(0.1, 0.9)
    mode = d.pick("upscale_in_train", "downscale_in_infer")
    return [
        F.dropout(x, p, d.pick(None, 1), training=False, mode=mode),
        F.dropout2d(x, p, training=False),
        F.dropout3d(volume, p, training=False),
        F.alpha_dropout(x, p, training=False),
        *(evaluated(layer(p))(x) for layer in (nn.Dropout, nn.Dropout2D, nn.AlphaDropout)),
        evaluated(nn.Dropout3D(p))(volume),
    ]


def attention(d):
    batch, rows, keys = d.size(), d.size(), d.size()
    mask = d.pick(
        lambda: None, lambda: d.x(batch, 2, rows, keys), lambda: d.mask(batch, 1, 1, keys) | True
    )
    layer = evaluated(nn.MultiHeadAttention(8, 2, kdim=3, vdim=5, need_weights=True))
    return layer(d.x(batch, rows, 8), d.x(batch, keys, 3), d.x(batch, keys, 5), mask())


def transformer(d):
    batch, attrs = d.size(), {"activation": d.pick("relu", "gelu"), "normalize_before": d.flag()}
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 12, **attrs), 1)
    decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 12, **attrs), 1)
    model = evaluated(nn.Transformer(8, 2, custom_encoder=encoder, custom_decoder=decoder))
    mask = model.generate_square_subsequent_mask(3)
    return model(d.x(batch, d.size(), 8), d.x(batch, 3, 8), tgt_mask=mask)


def recurrent(layer, d):
    batch, steps, time_major = d.size(), d.size(3, 6), d.flag()
    model = layer(3, 5, d.int(1, 2), d.pick("forward", "bidirect"), time_major)
    lengths = d.index(batch, low=1, high=4) if d.flag() else None
    x = d.x(steps, batch, 3) if time_major else d.x(batch, steps, 3)
    return evaluated(model)(x, sequence_length=lengths)


def cells(d):
    cell = d.pick(nn.SimpleRNNCell, nn.GRUCell, nn.LSTMCell)
    model = d.pick(lambda: nn.RNN(cell(3, 4), d.flag()), lambda: nn.BiRNN(cell(3, 4), cell(3, 4)))()
    return model(d.x(d.size(), d.size(), 3))


def beam_search(d):
    cell, embedding, head = nn.GRUCell(4, 4), nn.Embedding(7, 4), nn.Linear(4, 7)
    decoder = nn.BeamSearchDecoder(cell, 0, 1, 2, embedding, head)
    return nn.dynamic_decode(decoder, d.x(d.size(), 4), max_step_num=4)[0]


RECIPES = {
    "celu": lambda d: both(F.celu, nn.CELU, wide(d), alpha=d.real(0.2, 2)),
    "elu": lambda d: both(F.elu, nn.ELU, wide(d), alpha=d.real(0.2, 2)),
    "gelu": lambda d: both(F.gelu, nn.GELU, wide(d), approximate=d.flag()),
    "hardshrink": lambda d: both(F.hardshrink, nn.Hardshrink, wide(d), threshold=d.real(0, 3)),
    "softshrink": lambda d: both(F.softshrink, nn.Softshrink, wide(d), threshold=d.real(0, 3)),
    "hardtanh": lambda d: both(
        F.hardtanh, nn.Hardtanh, wide(d), min=d.real(-3, 0), max=d.real(0, 3)
    ),
    "hardsigmoid": lambda d: [
        F.hardsigmoid(x := wide(d), d.real(0.1, 1), d.real(0, 1)),
        nn.Hardsigmoid()(x),
    ],
    "leaky_relu": lambda d: both(F.leaky_relu, nn.LeakyReLU, wide(d), negative_slope=d.real(-1, 2)),
    "selu": lambda d: both(F.selu, nn.SELU, wide(d), scale=d.real(1.1, 2), alpha=d.real(0, 2)),
    "softplus": lambda d: both(
        F.softplus, nn.Softplus, wide(d), beta=d.real(0.5, 2), threshold=d.int(2, 20)
    ),
    "thresholded_relu": lambda d: both(
        F.thresholded_relu, nn.ThresholdedReLU, wide(d), threshold=d.real(0, 3)
    ),
    "plain_activations": lambda d: [
        both(F.hardswish, nn.Hardswish, x := wide(d)),
        both(F.log_sigmoid, nn.LogSigmoid, x),
        both(F.mish, nn.Mish, x),
        both(F.relu, nn.ReLU, x),
        both(F.relu6, nn.ReLU6, x),
        both(F.sigmoid, nn.Sigmoid, x),
        both(F.silu, nn.Silu, x),
        both(F.softsign, nn.Softsign, x),
        both(F.swish, nn.Swish, x),
        both(F.tanh, nn.Tanh, x),
        both(F.tanhshrink, nn.Tanhshrink, x),
    ],
    "in_place": in_place,
    "softmax": lambda d: both(F.softmax, nn.Softmax, x := d.any(), axis=d.axis(x)),
    "log_softmax": lambda d: both(F.log_softmax, nn.LogSoftmax, x := d.any(), axis=d.axis(x)),
    "softmax2d": lambda d: nn.Softmax2D()(image(d)),
    "maxout": lambda d: both(
        F.maxout, nn.Maxout, d.x(d.size(), 6, d.size(), 6), groups=d.int(2, 3), axis=d.pick(1, -1)
    ),
    "prelu": lambda d: [
        F.prelu(x := d.x(d.size(), 3, d.size(), 3), d.x(d.pick(1, 3)), d.pick(*LAYOUTS[2])),
        nn.PReLU(3)(x),
    ],
    "rrelu": lambda d: [
        F.rrelu(x := wide(d), 0.1, d.real(0.2, 0.9), training=False),
        evaluated(nn.RReLU())(x),
    ],
    # The noise is random, so only what does not depend on it is compared.
    "gumbel_softmax": lambda d: F.gumbel_softmax(
        x := d.any(), d.real(0.5, 2), d.flag(), axis := d.axis(x)
    ).sum(axis),
    "glu": lambda d: F.glu(d.x(4, d.size(), 6), d.pick(0, -1)),
    "gated": lambda d: [nn.GLU()(x := d.x(d.size(), 6)), F.swiglu(x), F.swiglu(x, x * 2)],
    "pad1d": often(2, partial(pad, nn.Pad1D, 1)),
    "pad2d": often(2, partial(pad, nn.Pad2D, 2)),
    "pad3d": often(2, partial(pad, nn.Pad3D, 3)),
    "pad_all": lambda d: [
        F.pad(x := image(d), d.ints(8, 0, 2), value=1.0),
        F.zeropad2d(x, d.ints(4, 0, 2)),
    ],
    "named_pads": named_pads,
    "dropouts": dropouts,
    "newer_dropouts": lambda d: [
        F.dropout1d(x := image(d, 1), 0.3, training=False),
        F.feature_alpha_dropout(x, 0.3, training=False),
        evaluated(nn.FeatureAlphaDropout(0.3))(x),
    ],
    "linear": lambda d: [
        F.linear(x := d.x(*d.shape(0, 3), 3), d.x(3, 5), d.x(5)),
        nn.Linear(3, 2)(x),
    ],
    "bilinear": lambda d: [
        F.bilinear(x := d.x(n := d.size(), 3), y := d.x(n, 2), d.x(4, 3, 2)),
        nn.Bilinear(3, 2, 5)(x, y),
    ],
    "embedding": lambda d: [
        F.embedding(ids := d.index(*d.shape(), high=5), d.x(5, 3), d.pick(None, 0, -1)),
        nn.Embedding(5, 2, 1)(ids),
        F.one_hot(ids, 6),
    ],
    "shapes": lambda d: nn.Sequential(nn.Flatten(1, 2), nn.Identity(), nn.Unflatten(1, [2, 3]))(
        d.x(d.size(), 3, 2, 4)
    ),
    "normalize": lambda d: F.normalize(x := d.any(2), d.pick(1, 2, 3), d.axis(x)),
    "cosine_similarity": lambda d: both(
        F.cosine_similarity,
        nn.CosineSimilarity,
        d.x(*(s := d.shape(2))),
        d.x(*s),
        axis=d.int(-2, 1),
    ),
    "pairwise_distance": lambda d: both(
        F.pairwise_distance,
        nn.PairwiseDistance,
        d.x(*(s := d.shape(1, 2))),
        d.x(*s),
        p=d.pick(1.0, 2.0, 3.0),
        keepdim=d.flag(),
    ),
    "label_smooth": lambda d: F.label_smooth(
        d.x(d.size(), 4), d.x(1, 4) if d.flag() else None, d.real(0, 1)
    ),
    "sequence_mask": lambda d: F.sequence_mask(
        d.index(*d.shape(1, 2), low=1, high=6), d.pick(None, 7), d.pick("int64", "float32")
    ),
    "gather_tree": lambda d: F.gather_tree(
        d.index(*(s := (d.size(), d.size(), 3)), high=9), d.index(*s, high=3)
    ),
    "attention": often(2, attention),
    "dot_product_attention": lambda d: F.scaled_dot_product_attention(
        *(d.x(2, 5, 2, 8) for _ in range(3)), is_causal=d.flag(), training=False
    ),
    "transformer": transformer,
    "simple_rnn": partial(recurrent, nn.SimpleRNN),
    "gru": partial(recurrent, nn.GRU),
    "lstm": often(2, partial(recurrent, nn.LSTM)),
    "cells": often(2, cells),
    "beam_search": beam_search,
    "viterbi": lambda d: paddle.text.viterbi_decode(
        d.x(n := d.size(), 5, 4), d.x(4, 4), d.index(n, low=2, high=6), d.flag()
    ),
}
