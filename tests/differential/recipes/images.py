"""Convolutions, pooling, normalisation, resizes and sampling."""

from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from recipes import IS_LEGACY, both, evaluated, often

LAYOUTS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def image(d, rank=2, channels=3, layout="NCHW", least=5, sizes=None, **bounds):
    sizes = sizes or [d.size(least, least + 8 // rank) for _ in range(rank)]
    shape = [channels, *sizes] if layout[1] == "C" else [*sizes, channels]
    return d.x(d.size(1, 3), *shape, **bounds)


def padding(d, rank, most=2):
    return d.pick(d.int(0, most), d.ints(rank, 0, most), d.ints(2 * rank, 0, most), "SAME", "VALID")


def convolution(function, layer, rank, d):
    layout, groups = d.pick(*LAYOUTS[rank]), d.int(1, 3)
    channels, outputs, window = groups * d.int(1, 3), groups * d.int(1, 3), d.ints(rank, 1, 3)
    x = image(d, rank, channels, layout)
    attrs = {"stride": d.ints(rank, 1, 3), "dilation": d.ints(rank, 1, 2), "groups": groups}
    attrs |= {"padding": padding(d, rank), "data_format": layout}
    filter_shape = outputs, channels // groups
    if "transpose" in function.__name__:
        filter_shape = channels, outputs // groups
        attrs["output_padding"] = d.pick(0, [d.int(0, step - 1) for step in attrs["stride"]])
    elif isinstance(attrs["padding"], int):
        mode = d.pick("zeros", "reflect", "replicate", "circular")
        layer = partial(layer, padding_mode=mode)
    direct = function(x, d.x(*filter_shape, *window), d.x(outputs), **attrs)
    return direct, layer(channels, outputs, window, **attrs)(x)


def sized_transpose(d):
    size = d.mutable([d.int(7, 8), d.int(9, 10)])
    return F.conv2d_transpose(d.x(d.size(), 2, 3, 4), d.x(2, 3, 3, 3), stride=2, output_size=size)


def pool(function, layer, rank, d):
    layout = LAYOUTS[rank][d.flag() and rank > 1]
    strides = d.ints(rank, 1, 3)
    window = [d.int(2, 3 if stride == 1 else 4) for stride in strides]  # It may overhang the input.
    attrs = {"kernel_size": window, "stride": strides, "padding": padding(d, rank, 1)}
    attrs |= {"ceil_mode": d.flag(), **({"data_format": layout} if rank > 1 else {})}
    if "avg" in function.__name__:
        attrs["exclusive"] = d.flag()
    elif function.__name__.startswith("lp"):
        attrs["norm_type"] = d.pick(1, 2, 2.5, float("inf"))
    elif layout[1] == "C":
        attrs["return_mask"] = d.flag()
    return both(function, layer, image(d, rank, 2, layout, 3, low=0.1), **attrs)


def adaptive_pool(function, layer, rank, d):
    attrs = {"output_size": d.ints(rank, 1, 6) if rank > 1 else d.int(1, 6)}
    if "max" in function.__name__:
        attrs["return_mask"] = d.flag()
    elif rank > 1:
        attrs["data_format"] = d.pick(*LAYOUTS[rank])
    return both(function, layer, image(d, rank, 2, attrs.get("data_format", "NC"), 3), **attrs)


def fractional_pool(function, layer, rank, d):
    attrs = {"output_size": d.ints(rank, 2, 4), "kernel_size": d.pick(None, d.ints(rank, 1, 3))}
    attrs |= {"random_u": d.real(0.05, 0.95), "return_mask": True}
    return both(function, layer, image(d, rank, least=7), **attrs)


def unpool(pool, function, layer, rank, d):
    x = image(d, rank, sizes=[2 * size for size in d.ints(rank, 1, 3)])
    return both(function, layer, *pool(x, 2, return_mask=True), kernel_size=2)


def batch_norm(layer, rank, d):
    layout = d.pick(*LAYOUTS[rank])
    x = image(d, rank, 3, layout)
    statistics = d.x(3), d.x(3, low=0.01, high=0.2), d.x(3), d.x(3)
    direct = F.batch_norm(x, *statistics, epsilon=d.pick(1e-5, 1e-3), data_format=layout)
    return direct, evaluated(layer(3, data_format=layout))(x)


def instance_norm(layer, rank, d):
    x = image(d, rank)
    return F.instance_norm(x, eps=d.real(0.01, 0.1)), layer(3)(x)


def group_norm(d):
    rank, groups = d.int(1, 3), d.pick(1, 2, 3, 6)
    x = image(d, rank, 6, layout := d.pick(*LAYOUTS[rank]))
    return nn.GroupNorm(groups, 6, bias_attr=d.pick(None, False), data_format=layout)(x)


def layer_norm(d):
    shape = d.ints(d.int(1, 3), 2, 5)
    return both(F.layer_norm, nn.LayerNorm, d.x(*d.shape(1, 2), *shape), normalized_shape=shape)


def resize(mode, rank, d):
    layout = d.pick(*LAYOUTS[rank]).replace("L", "W")
    attrs = {"mode": mode, "data_format": layout}
    if mode not in ("nearest", "area"):
        attrs |= {"align_corners": d.flag(), "align_mode": d.int(0, 1)}
    sizes = d.ints(rank, 1, 12)
    scales = [d.pick(0.5, 0.7, 1.0, 1.1, 1.5, 2.0, 3.0, d.real(0.4, 3)) for _ in sizes]
    attrs |= d.pick(
        lambda: {"size": d.mutable(sizes)},
        lambda: {"size": [d.given([sizes[0]]), *sizes[1:]]},
        lambda: {"scale_factor": d.mutable(scales, "float32")},
        lambda: {"scale_factor": scales[0]},
    )()
    return both(F.interpolate, nn.Upsample, image(d, rank, 2, layout, 3), **attrs)


def antialias(d):
    sizing = d.pick({"size": d.ints(2, 1, 12)}, {"scale_factor": d.pick(0.4, 0.5, 1.5, 2.0)})
    mode, layout = d.pick("bilinear", "bicubic"), d.pick(*LAYOUTS[2])
    attrs = {"mode": mode, "align_corners": d.flag(), "data_format": layout}
    return F.interpolate(image(d, layout=layout), antialias=True, **sizing, **attrs)


def grid_sample(d):
    rank, batch = d.int(2, 3), d.size()
    x, shape = d.x(batch, 2, *d.shape(rank, rank)), (batch, *d.shape(rank, rank), rank)
    # Quarters fall on elements and between them, where rounding has ties.
    quarters = d.index(*shape, low=-9, high=9).astype("float32") / 4
    grid = quarters + d.x(*shape, low=0, high=d.pick(0, 0.25))
    mode, outside = d.pick("bilinear", "nearest"), d.pick("zeros", "border", "reflection")
    if IS_LEGACY and (rank, mode) == (3, "nearest"):
        outside = "border"  # There Paddle 2.6 tests the bounds before it rounds.
    return F.grid_sample(x, grid, mode, outside, d.flag())


def affine_grid(d):
    rank = d.int(2, 3)
    return F.affine_grid(d.x(2, rank, rank + 1), d.mutable([2, 3, *d.ints(rank, 2, 5)]), d.flag())


def deformable(d):
    batch, parts, groups, stride = d.size(), d.int(1, 2), d.int(1, 2), d.int(1, 2)
    counts, step = [(size - 1) // stride + 1 for size in (5, 6)], d.int(1, 2)
    layer = paddle.vision.ops.DeformConv2D(4, 6, 3, stride, step, step, parts, groups)
    mask = d.x(batch, 9 * parts, *counts) if d.flag() else None
    return layer(d.x(batch, 4, 5, 6), d.x(batch, 18 * parts, *counts), mask)


def shuffle(function, layer, attribute, d):
    layout, factor = d.pick(*LAYOUTS[2]), d.int(1, 3)
    sizes = [factor * size for size in d.ints(2, 1, 3)] if "down" in attribute else None
    x = image(d, 2, 2 * factor**2, layout, 2, sizes)
    return both(function, layer, x, **{attribute: factor}, data_format=layout)


def blocks(d):
    attrs = {"kernel_sizes": d.ints(2, 1, 3), "strides": d.ints(2, 1, 3)}
    attrs |= {"paddings": d.ints(d.pick(2, 4), 0, 2), "dilations": d.ints(2, 1, 2)}
    columns = both(F.unfold, nn.Unfold, image(d, sizes=(sizes := d.ints(2, 5, 8))), **attrs)
    return columns, both(F.fold, nn.Fold, columns[0], output_sizes=sizes, **attrs)


def temporal_shift(d):
    frames, layout = d.int(1, 4), d.pick(*LAYOUTS[2])
    x = d.x(2 * frames, d.int(4, 9), d.size(), d.int(4, 9))
    return F.temporal_shift(x, frames, d.real(0.1, 0.49), data_format=layout)


def by_rank(name, recipe, *variants, weight=2):
    return {
        f"{name}{rank}d": often(
            weight, partial(lambda make, n, d: recipe(*make(), n, d), make, rank)
        )
        for rank, make in enumerate(variants, 1)
        if make
    }


RECIPES = {
    **by_rank(
        "conv",
        convolution,
        lambda: (F.conv1d, nn.Conv1D),
        lambda: (F.conv2d, nn.Conv2D),
        lambda: (F.conv3d, nn.Conv3D),
    ),
    **by_rank(
        "conv_transpose",
        convolution,
        lambda: (F.conv1d_transpose, nn.Conv1DTranspose),
        lambda: (F.conv2d_transpose, nn.Conv2DTranspose),
        lambda: (F.conv3d_transpose, nn.Conv3DTranspose),
    ),
    **by_rank(
        "avg_pool",
        pool,
        lambda: (F.avg_pool1d, nn.AvgPool1D),
        lambda: (F.avg_pool2d, nn.AvgPool2D),
        lambda: (F.avg_pool3d, nn.AvgPool3D),
    ),
    **by_rank(
        "max_pool",
        pool,
        lambda: (F.max_pool1d, nn.MaxPool1D),
        lambda: (F.max_pool2d, nn.MaxPool2D),
        lambda: (F.max_pool3d, nn.MaxPool3D),
    ),
    **by_rank(
        "lp_pool",
        pool,
        lambda: (F.lp_pool1d, nn.LPPool1D),
        lambda: (F.lp_pool2d, nn.LPPool2D),
        weight=1,
    ),
    **by_rank(
        "adaptive_avg_pool",
        adaptive_pool,
        lambda: (F.adaptive_avg_pool1d, nn.AdaptiveAvgPool1D),
        lambda: (F.adaptive_avg_pool2d, nn.AdaptiveAvgPool2D),
        lambda: (F.adaptive_avg_pool3d, nn.AdaptiveAvgPool3D),
        weight=1,
    ),
    **by_rank(
        "adaptive_max_pool",
        adaptive_pool,
        lambda: (F.adaptive_max_pool1d, nn.AdaptiveMaxPool1D),
        lambda: (F.adaptive_max_pool2d, nn.AdaptiveMaxPool2D),
        lambda: (F.adaptive_max_pool3d, nn.AdaptiveMaxPool3D),
        weight=1,
    ),
    **by_rank(
        "fractional_pool",
        fractional_pool,
        None,
        lambda: (F.fractional_max_pool2d, nn.FractionalMaxPool2D),
        lambda: (F.fractional_max_pool3d, nn.FractionalMaxPool3D),
        weight=1,
    ),
    **by_rank(
        "unpool",
        unpool,
        lambda: (F.max_pool1d, F.max_unpool1d, nn.MaxUnPool1D),
        lambda: (F.max_pool2d, F.max_unpool2d, nn.MaxUnPool2D),
        lambda: (F.max_pool3d, F.max_unpool3d, nn.MaxUnPool3D),
        weight=1,
    ),
    **by_rank(
        "batch_norm",
        batch_norm,
        lambda: [nn.BatchNorm1D],
        lambda: [nn.BatchNorm2D],
        lambda: [nn.BatchNorm3D],
        weight=1,
    ),
    **by_rank(
        "instance_norm",
        instance_norm,
        lambda: [nn.InstanceNorm1D],
        lambda: [nn.InstanceNorm2D],
        lambda: [nn.InstanceNorm3D],
        weight=1,
    ),
    **{
        f"{mode}{rank}d": often(3 if rank == 2 else 1, partial(resize, mode, rank))
        for mode, ranks in {
            "nearest": (2, 3),
            "linear": [1],
            "bilinear": [2],
            "bicubic": [2],
            "trilinear": [3],
            "area": [2],
        }.items()
        for rank in ranks
    },
    "sized_transpose": sized_transpose,
    "pool_to_given_size": lambda d: F.adaptive_avg_pool2d(image(d), [d.given([d.int(1, 4)]), 3]),
    "batch_statistics": lambda d: F.batch_norm(
        image(d), *(d.x(3) for _ in range(4)), use_global_stats=False
    ),
    "old_batch_norm": lambda d: evaluated(nn.BatchNorm(3, act="relu", is_test=True))(image(d)),
    "group_norm": often(2, group_norm),
    "group_norm_function": lambda d: F.group_norm(image(d, channels=4), 2, weight=d.x(4)),
    "layer_norm": layer_norm,
    "response_norm": lambda d: both(
        F.local_response_norm,
        nn.LocalResponseNorm,
        image(d, sizes=[3, 4], channels=6),
        size=d.int(1, 5),
        alpha=0.1,
    ),
    "spectral_norm": lambda d: nn.SpectralNorm([3, 4, 2], d.int(0, 1), d.int(1, 3))(d.x(3, 4, 2)),
    "upsampling": lambda d: [
        F.upsample(x := image(d), scale_factor=2),
        nn.UpsamplingNearest2D(scale_factor=d.int(1, 3))(x),
        nn.UpsamplingBilinear2D(d.ints(2, 2, 9))(x),
    ],
    "resize_to_other": lambda d: F.interpolate(
        image(d), paddle.shape(image(d))[2:], mode=d.pick("nearest", "bilinear")
    ),
    "antialias": often(2, antialias),
    "grid_sample": often(4, grid_sample),
    "affine_grid": affine_grid,
    "deformable": often(2, deformable),
    "pixel_shuffle": partial(shuffle, F.pixel_shuffle, nn.PixelShuffle, "upscale_factor"),
    "pixel_unshuffle": partial(shuffle, F.pixel_unshuffle, nn.PixelUnshuffle, "downscale_factor"),
    "channel_shuffle": partial(shuffle, F.channel_shuffle, nn.ChannelShuffle, "groups"),
    "blocks": blocks,
    "temporal_shift": temporal_shift,
}
