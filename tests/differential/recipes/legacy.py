"""Ops that only ProgramDesc files hold, or that no public function builds: quantisation and 1.x."""

from functools import partial

import paddle
from paddle.base.layer_helper import LayerHelper

from recipes import IS_LEGACY, often
from recipes.images import image


def op(type, inputs, attrs, *slots):
    """The first output is the result; the op needs the others to be there."""
    helper = LayerHelper(type)
    outputs = {
        slot: helper.create_variable_for_type_inference("float32") for slot in slots or ["Out"]
    }
    helper.append_op(type=type, inputs=inputs, outputs=outputs, attrs=attrs)
    return next(iter(outputs.values()))


def values(d, *shape):
    """Half of the draws are multiples of a half, so that at a scale of 127 they are ties."""
    if d.flag():
        return d.x(*shape), partial(d.x, low=1, high=3)
    ties = d.index(*shape, low=-280, high=280).astype("float32") / 2
    return ties, lambda size: d.given([127] * size, "float32")


def levels(d):
    return {"bit_length": d.pick(8, 8, 4), "round_type": d.int(0, 1)}


def linear(type, d):
    (x, scales), axis = values(d, 3, 3, d.size(5, 9)), d.int(-1, 1)
    count = 1 if axis < 0 else 3
    inputs = {"X": x, "Scale": scales(count), "ZeroPoint": d.x(count)}
    return op(
        type, inputs, {**levels(d), "quant_axis": axis, "only_observer": not d.int(0, 5)}, "Y"
    )


def abs_max(type, d):
    attrs = levels(d) | ({"quant_axis": d.int(0, 1)} if "channel" in type else {})
    return op(type, {"X": values(d, 3, 4, d.size())[0]}, attrs, "Out", "OutScale")


def stored_scale(type, d):
    x, scales = values(d, d.size(), 19)
    inputs, slots = {"X": x, "InScale": scales(1)}, ["Out", "OutScale"]
    slots += ["OutScales"] if "range" in type else []
    return op(type, inputs, {**levels(d), "is_test": True}, *slots)


def channel_dequantize(d):
    scales = [d.x(3), d.x(1)][: d.int(1, 2)]
    attrs = {
        "quant_bits": [8, 4][: len(scales)],
        "quant_axis": d.int(0, 1),
        "x_num_col_dims": d.int(1, 2),
    }
    return op("fake_channel_wise_dequantize_max_abs", {"X": d.x(3, 3, 3), "Scales": scales}, attrs)


def first_resize(method, rank, d):
    inputs = {"X": image(d, rank, least=3)}
    attrs = {"interp_method": method, "align_corners": d.flag(), "align_mode": d.int(0, 1)}
    attrs |= dict(zip(("out_d", "out_h", "out_w"), d.ints(3, 1, 9), strict=True))
    attrs["scale"] = d.pick(0.0, 2.0, 1.5, 0.7)
    if not d.int(0, 2):
        inputs["OutSize"] = d.given(d.ints(rank, 2, 9))
    return op(f"{method}_interp", inputs, attrs)


def whole_pool(d):
    attrs = {"pooling_type": d.pick("max", "avg"), "ksize": d.ints(2, 1, 4), "paddings": [1, 1]}
    # For a maximum, Paddle's kernel ignores `adaptive`; its layers use max_pool2d_with_index.
    kind = "adaptive" if attrs["pooling_type"] == "avg" and d.flag() else "global_pooling"
    return op("pool2d", {"X": image(d)}, {**attrs, kind: True})


def aligned(type, d):
    axis = d.int(0, 2)
    return op(type, {"X": d.x(3, 3, 3, d.size(), low=0.5), "Y": d.x(3, low=0.5)}, {"axis": axis})


def each(recipe, *types):
    return {type: often(2, partial(recipe, type)) for type in types}


RECIPES = (
    {
        **each(linear, "quantize_linear", "dequantize_linear"),
        **each(
            abs_max,
            "fake_quantize_abs_max",
            "fake_quantize_dequantize_abs_max",
            "fake_channel_wise_quantize_dequantize_abs_max",
        ),
        **each(
            stored_scale,
            *(
                f"fake_quantize_{a}_abs_max"
                for a in ("range", "moving_average", "dequantize_moving_average")
            ),
        ),
        **each(aligned, *(f"elementwise_{a}" for a in ("add", "div", "pow", "max"))),
        **{
            f"{method}_interp": often(2, partial(first_resize, method, rank))
            for method, rank in {
                "nearest": 2,
                "linear": 1,
                "bilinear": 2,
                "bicubic": 2,
                "trilinear": 3,
            }.items()
        },
        "channel_dequantize": often(3, channel_dequantize),
        "dequantize": lambda d: op(
            "fake_dequantize_max_abs", {"X": image(d), "Scale": d.x(1)}, {"max_range": 127.0}
        ),
        "observer": lambda d: op(
            "moving_average_abs_max_scale", {"X": image(d)}, {"is_test": True}, "Out", "OutScale"
        ),
        "whole_pool": often(3, whole_pool),
        "lrn": lambda d: op(
            "lrn",
            {"X": image(d, channels=6)},
            {"n": d.pick(1, 3, 5), "alpha": 0.1},
            "Out",
            "MidOut",
        ),
        "affine_channel": lambda d: op(
            "affine_channel",
            {"X": image(d), "Scale": d.x(3), "Bias": d.x(3)},
            {"data_layout": "NCHW"},
        ),
        "shuffle_channel": lambda d: op(
            "shuffle_channel", {"X": image(d, channels=6)}, {"group": d.int(1, 3)}
        ),
        "mul": lambda d: op(
            "mul", {"X": d.x(d.size(), 2, 3, 2), "Y": d.x(6, 4)}, {"x_num_col_dims": 2}
        ),
        "matmul": lambda d: op(
            "matmul",
            {"X": d.x(d.size(), 3, 3), "Y": d.x(3, 3)},
            {"transpose_X": d.flag(), "transpose_Y": d.flag(), "alpha": d.real(0.1, 2)},
        ),
        "flatten2": lambda d: op(
            "flatten2", {"X": image(d)}, {"axis": d.int(0, 3)}, "Out", "XShape"
        ),
        "expand": lambda d: op("expand", {"X": image(d)}, {"expand_times": d.ints(4, 1, 2)}),
        "lookup_table": lambda d: op(
            "lookup_table",
            {"W": d.x(5, 3), "Ids": d.index(d.size(), 1, high=5)},
            {"padding_idx": d.int(-1, 4)},
        ),
        "fc": lambda d: paddle.static.nn.fc(d.x(d.size(), 3, 4), 5, d.int(1, 2), activation="tanh"),
        "row_conv": lambda d: paddle.static.nn.row_conv(
            d.x(d.size(), d.size(4, 8), 3), d.int(1, 3)
        ),
    }
    if IS_LEGACY
    else {}
)
