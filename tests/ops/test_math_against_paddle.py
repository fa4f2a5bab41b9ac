"""The values of the mathematical ops against Paddle's: on their samples, and at the edges."""

import json
from pathlib import Path

import numpy as np
import pytest

import piragua as pg
from piragua.ir.lod import lod_of
from piragua.schema import op_info
from piragua.schema.attributes import coerce
from piragua.testing.calls import Call, decomposed, traced
from piragua.testing.sweep import checked_ops, samples_of
from piragua.tracing.legacy import DTYPE_CODES
from piragua.tracing.samples import boolean, c64, case, f32, f64, i32, i64, u8

pytestmark = pytest.mark.paddle

FAMILIES = """activations aggregates alignment arithmetic classification comparisons
complex_numbers cumulative distances elementary factorizations linalg logic losses products
rectifiers scaling special spectral subscripts trigonometry"""

# Where Paddle cannot run a sample, or where we differ on purpose.
EXCUSED = {
    "margin_cross_entropy": lambda call: True,  # GPU only, like the next two.
    "max_with_index": lambda call: True,
    "min_with_index": lambda call: True,
    "where": lambda call: True,  # Paddle's op does not broadcast.
    "stft": lambda call: not call.attrs["onesided"],
    "nll_loss": lambda call: call.attrs.get("reduction") != "none",  # It corrupts Paddle's heap.
    "argmax": lambda call: np.isnan(call.arrays[0]).any(),  # Paddle passes over NaN.
    "argmin": lambda call: np.isnan(call.arrays[0]).any(),
    "logcumsumexp": lambda call: call.attrs.get("exclusive"),  # Its -inf is the lowest float.
}
EXCUSED_IN_EAGER = {
    **dict.fromkeys(["fc", "legacy_matmul", "matmul_with_flatten", "soft_relu"], lambda call: True),
    "einsum": lambda call: "..." in call.attrs["equation"],  # Python spells it out for the op.
    "divide": lambda call: call.arrays[0].dtype.kind == "i",  # The function casts first.
}
EXCUSED_IN_PADDLE_2 = {
    **dict.fromkeys(["all", "any"], lambda call: not call.arrays[0].size),
    **dict.fromkeys(["floor", "ceil"], lambda call: call.arrays[0].dtype.kind == "i"),
    **dict.fromkeys(["isclose", "allclose"], lambda call: "rtol" in call.attrs),
    "cast": lambda call: True,  # It demands `in_dtype`.
    # Paddle 3 has mended these two, and we agree with it.
    "trace": lambda call: "axis1" in call.attrs,
    "sigmoid_cross_entropy_with_logits": lambda call: len(call.arrays) == 3,
}
# The further results are scratch space.
MEANINGFUL_RESULTS = {"einsum": 1, "hsigmoid_loss": 2}


def without(excused, calls):
    return [call for call in calls if not excused.get(call.info.name, lambda _: False)(call)]


def is_mathematical(name):
    return Path(op_info(name).where.rpartition(":")[0]).stem in FAMILIES.split() and "." not in name


SAMPLES = [
    call
    for name in filter(is_mathematical, checked_ops())
    for call in without(EXCUSED, samples_of(name))
    if call.arrays[0].dtype != "float16" and not lod_of(call.arrays[0])
]

rng = np.random.default_rng(0)
EDGES = np.float32([0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 3, -3, 6, 30, -30, 1e-9, 1e9, -1e9])
WILD = np.float32([np.nan, np.inf, -np.inf, 0, 1, -2])
TIES = np.float32([[1, 3, 3, 0], [2, 2, -1, -1]])

UNARY = """abs acos acosh angle asin asinh atan atanh ceil celu cos cosh elu erf exp expm1 floor
gelu hardshrink hardsigmoid hardswish leaky_relu lgamma log log10 log1p log2 logit logsigmoid
reciprocal relu relu6 rint round rsqrt selu sigmoid sign silu sin sinh softplus softshrink softsign
sqrt square tanh tanh_shrink thresholded_relu trunc"""
BINARY = """add subtract multiply divide maximum minimum fmax fmin heaviside copysign atan2
nextafter elementwise_pow remainder equal not_equal less_than greater_equal"""


def calls(names, *inputs, **attrs):
    return [Call(op_info(name), case(*inputs).draw(rng), attrs) for name in names.split()]


CALLS = [
    *without(EXCUSED_IN_EAGER, SAMPLES),
    *calls(UNARY, EDGES),
    *calls("sign exp tanh sigmoid abs log1p", WILD),
    *calls(BINARY, *np.meshgrid(WILD, WILD)),
    *calls("exp log sqrt sin tanh ceil sigmoid log1p", i32[9].between(1, 9)),
    *calls("floor_divide remainder", i32[30].between(-9, 9), i32[30].between(1, 5)),
    *calls("argmax argmin cummax cummin", TIES, axis=1),
    *calls("sum mean", f32[2, 0], axis=[1]),
    *calls("sum cumsum", u8[9]),
    *calls("sum cumsum", i32[9]),
    *calls("where", boolean[9], f32[9], f32[9]),
    *calls("add", f32[3], f64[3]),
    *calls("add", boolean[9], boolean[9]),
    *calls("multiply", f64[()], f32[3]),
    *calls("multiply", f32[()], i64[3]),
    *calls("multiply", i64[()], i32[3]),
    *calls("multiply", c64[3], f32[3]),
    *calls("matmul", c64[2, 3], c64[3, 2]),
    *calls("abs", c64[5]),
    *calls("mean", i64[2, 7], axis=[1]),
    *calls("scale", i32[5], scale=0.5, bias=1.5),
    *calls("pow", i64[5].between(1, 9), y=2),
    *calls("round", i32[9].between(-99, 99), decimals=-1),
    *calls("softmax", np.float32([[-np.inf, 0], [1e4, -1e4]]), axis=1),
    *calls("bce_loss", np.float32([0, 1, 0, 1]), np.float32([0, 0, 1, 1])),
    *calls("argmax", f32[2, 3], axis=0, flatten=True),
    *calls("eigh", f64[3, 3], UPLO="U"),
    *calls("qr", f64[4, 3], mode="r"),
    *calls("warprnnt", *samples_of("warprnnt")[0].inputs, fastemit_lambda=0.5),
]


def legacy(type, outputs=("Out",), **keywords):
    """Slots are the keywords that hold arrays."""
    drawn = dict(zip(keywords, case(*keywords.values()).draw(rng), strict=True))
    inputs = {key: x for key, x in drawn.items() if isinstance(x, np.ndarray)}
    attrs = {key: x for key, x in drawn.items() if key not in inputs}
    return {"op": type, "inputs": inputs, "attrs": attrs, "outputs": outputs}


def as_legacy(call):
    def attribute(type, value):
        if type == "DataType":
            return next(code for code, dtype in DTYPE_CODES.items() if dtype == value)
        return float(value) if type == "Scalar" else coerce(type, value)

    info, compat = call.info, call.info.compat
    pairs = zip(info.tensors, call.inputs, strict=False)
    given = [attr for attr in info.attrs if attr.name in call.attrs]
    return {
        "op": compat.op,
        "inputs": {compat.inputs.get(p.name, p.name): x for p, x in pairs if x is not None},
        "attrs": {
            compat.attrs.get(a.name, a.name): attribute(a.type, call.attrs[a.name]) for a in given
        },
        "outputs": [compat.outputs.get(port.name, port.name) for port in info.outputs[:1]],
    }


ALIGNED = [
    f"elementwise_{name}" for name in ("add", "sub", "mul", "div", "max", "min", "pow", "mod")
]
POSITIVE = f32.between(0.5, 3)
LEGACY_CALLS = [
    *(as_legacy(call) for call in without(EXCUSED_IN_PADDLE_2, SAMPLES) if call.info.compat),
    *(legacy(type, X=POSITIVE[2, 3, 4], Y=POSITIVE[3], axis=1) for type in ALIGNED),
    legacy("less_than", X=f32[3, 3, 3], Y=f32[3], axis=1),
    legacy("elementwise_floordiv", X=i64[2, 3], Y=i64[2].between(1, 3), axis=0),
    legacy("elementwise_sub", X=f32[3], Y=f32[2, 3, 4], axis=1),
    legacy("elementwise_mul", X=f32[2, 3, 4], Y=f32[2, 3], axis=0),
    legacy("elementwise_add", X=f32[2, 3], Y=f32[2, 1], axis=0),
    legacy("cast", X=f32[9], in_dtype=5, out_dtype=2),
    legacy("scale", X=f32[3], ScaleTensor=f32[1], bias=1.0, bias_after_scale=False),
    legacy("clip", X=f32[9], Min=f32[1].between(-2, 0), Max=POSITIVE[1], min=0.0, max=0.0),
    legacy("pow", X=POSITIVE[3], FactorTensor=f32[1]),
    legacy("isclose", Input=f32[9], Other=f32[9], rtol="0.5", atol="1e0"),
    legacy("reduce_sum", X=f32[2, 3], dim=[1], reduce_all=True),
    legacy("reduce_mean", X=f32[2, 3], dim=[1], reduce_all=True, keep_dim=True),
    legacy("reduce_max", X=f32[2, 3]),
    legacy("reduce_sum", X=boolean[2, 3], in_dtype=0, out_dtype=3),
    legacy("arg_max", X=f32[2, 3], axis=1, dtype=-1),
    legacy("round", X=EDGES),
    legacy("matmul", X=f32[2, 4, 3], Y=f32[5, 4], transpose_X=True, transpose_Y=True, alpha=0.5),
    legacy("matmul", X=f32[4], Y=f32[4]),
    legacy("mul", X=f32[2, 3, 4], Y=f32[12, 5]),
    legacy("mul", X=f32[2, 3, 4], Y=f32[4, 5], x_num_col_dims=2),
    legacy("matrix_rank", X=f32[2, 3, 3], TolTensor=POSITIVE[2], use_default_tol=False),
    legacy("cross_entropy", ["Y"], X=POSITIVE[3, 4], Label=i64[3, 1].between(0, 4)),
    legacy("cross_entropy2", ["Y"], X=POSITIVE[3, 4], Label=i64[3].between(0, 4)),
]


def as_eager(call):
    def attribute(attr):
        value = coerce(attr.type, call.attrs.get(attr.name, attr.default))
        return {"dtype": value.name} if isinstance(value, np.dtype) else value

    inputs = dict(zip((port.name for port in call.info.tensors), call.inputs, strict=False))
    attrs = {attr.name: attribute(attr) for attr in call.info.attrs}
    return {"op": call.info.name, "inputs": inputs, "attrs": attrs}


def run(paddle, folder, calls):
    def stored(number, call):
        arrays = {}

        def key(x):
            if isinstance(x, list):
                return list(map(key, x))
            if x is None:
                return None
            arrays[name := f"x{len(arrays)}"] = x
            return name

        call = call | {"inputs": {slot: key(x) for slot, x in call["inputs"].items()}}
        np.savez(folder / f"{number}.inputs.npz", **arrays)
        return call

    (folder / "calls.json").write_text(json.dumps([stored(*pair) for pair in enumerate(calls)]))
    paddle(Path(__file__).with_name("math_in_paddle.py"), folder)
    return folder


@pytest.fixture(scope="module")
def eager_results(paddle3, tmp_path_factory):
    return run(paddle3, tmp_path_factory.mktemp("eager"), map(as_eager, CALLS))


@pytest.fixture(scope="module")
def legacy_results(paddle2, tmp_path_factory):
    return run(paddle2, tmp_path_factory.mktemp("legacy"), LEGACY_CALLS)


def results_of(folder, number):
    if (error := folder / f"{number}.error").exists():
        pytest.fail(error.read_text())
    return list(np.load(folder / f"{number}.outputs.npz").values())


def assert_close(found, wanted):
    assert len(found) >= len(wanted) > 0  # Eager calls hide intermediate results.
    for ours, theirs in zip(found, wanted, strict=False):
        np.testing.assert_allclose(ours, theirs, 1e-4, 1e-5, strict=True)


@pytest.mark.parametrize(("number", "call"), list(enumerate(CALLS)), ids=list(map(str, CALLS)))
def test_op(eager_results, number, call):
    wanted = results_of(eager_results, number)[: MEANINGFUL_RESULTS.get(call.info.name)]
    program = traced(call, call.arrays)
    for path in (program, decomposed(program)):
        assert_close(pg.compile(path, backend="reference")(*call.arrays), wanted)


@pytest.mark.parametrize("number", range(len(LEGACY_CALLS)), ids=[c["op"] for c in LEGACY_CALLS])
def test_legacy_op(legacy_results, number):
    wanted = results_of(legacy_results, number)
    model = pg.compile(pg.load(legacy_results / f"{number}.pdmodel"), backend="reference")
    assert_close(model(dict(np.load(legacy_results / f"{number}.inputs.npz"))), wanted)
