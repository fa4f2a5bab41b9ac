"""Programs that every format must hold, with inputs of two sizes, and ways to run the files."""

from dataclasses import replace

import numpy as np

import piragua as pg
from piragua import Spec, ops
from piragua.ir.lod import lod_of
from piragua.schema import op_info
from piragua.tracing.calls import OpFunction


def normal(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)


def with_weights(function, *specs, **weights):
    """`function(*inputs, **weights)`, where the weights are stored parameters."""
    parameter = OpFunction(op_info("builtin.parameter"))

    def traced(*inputs):
        return function(*inputs, **{k: parameter(k, w.shape, w.dtype) for k, w in weights.items()})

    return pg.Program(replace(pg.trace(traced, *specs).module, parameters=weights))


def network(bias=0.0):
    def layers(image, filter, shift, mean, variance, scale, dense):
        x = ops.conv2d(image, filter, strides=(2, 2), paddings=(1, 1)) + shift.reshape((1, 4, 1, 1))
        flags = {"is_test": True, "use_global_stats": False, "trainable_statistics": False}
        attrs = {"momentum": 0.9, "epsilon": 1e-5, "data_format": "NCHW", **flags}
        x = ops.leaky_relu(ops.batch_norm(x, mean, variance, scale, shift, **attrs)[0], 0.2)
        large = ops.nearest_interp(x, scale=(2, 2), align_corners=False)
        return {"scores": ops.softmax(ops.mean(x, (2, 3)) @ dense.T, -1), "large": large}

    return with_weights(
        layers,
        Spec(["N", 3, "H", "W"], name="image"),
        filter=normal(4, 3, 3, 3),
        shift=normal(4) + np.float32(bias),
        mean=normal(4)[::-1],
        variance=normal(4) ** 2 + 0.5,
        scale=normal(4) * 2,
        dense=normal(5, 4),
    )


def _branch(x, y):
    return pg.cond(x.sum() > 0, lambda: [x * 2, y], lambda: [ops.concat([x, x]), y - x.max()])


def _loop(x, y):
    def step(rows, a, b):
        (inner,) = pg.cond(a.sum() > b.sum(), lambda: [a * 0.5], lambda: [a + 1])
        rows = ops.concat([rows, (inner + y)[None]])
        return [ops.shape(rows)[0] < 4, rows, b, inner]

    return pg.while_loop(ops.shape(x)[0] < 4, step, [x, y, y * 3])


def _scan(x, y):
    return pg.scan(lambda h, row: [ops.tanh(h + row), h * row], [y], [x], reverse=True)


def _indexing(x, y):
    picked = x[x[:, 0] > x[:, 0].min()]
    return [x[::-1, ::2].T.reshape((-1,)), picked.sum(0) * y, x[-1], x.mean(0), y]


def _constants(x, y):
    big = np.array([2**53 + 1, -(2**62)])
    odd = np.array([np.nan, np.inf, -np.inf], np.float32)
    return [x @ normal(3, 40), y.astype(np.int64)[:2] * 0 + big, y + odd, y + np.float32(np.nan)]


def _gradients(image, filter):
    features = ops.tanh(ops.conv2d(image, filter, strides=(2, 1), paddings=(1, 1)))
    window = {"kernel_size": (2, 2), "strides": (2, 2), "paddings": (0, 0), "data_format": "NCHW"}
    flags = dict.fromkeys(("ceil_mode", "exclusive", "global_pooling", "adaptive"), False)
    pooled = ops.pool2d(
        features, pooling_type="max", padding_algorithm="EXPLICIT", **window, **flags
    )
    (slope,) = pg.grad([pooled[:, [1, 1, 0]].sum()], [image])
    return pg.grad([(slope * slope).sum()], [image, filter])


def examples():
    """Name -> a program, and lists of inputs for it."""
    table = [Spec(["N", 3], name="x"), Spec([3], name="y")]
    rows = [[abs(normal(2, 3)), normal(3)], [-abs(normal(5, 3)), normal(3)]]
    images = [[normal(1, 3, 8, 8)], [normal(2, 3, 7, 10)]]
    functions = _branch, _loop, _scan, _indexing, _constants
    return {
        "network": (network(), images),
        **{function.__name__[1:]: (pg.trace(function, *table), rows) for function in functions},
        "gradients": (
            pg.trace(_gradients, Spec([None, 3, None, None]), Spec([2, 3, 3, 3])),
            [[image, normal(2, 3, 3, 3) / 4] for (image,) in images],
        ),
    }


def run(program, inputs):
    return pg.compile(program, "reference")(*inputs)


def run_onnx(path, program, inputs):
    import onnx
    import onnxruntime

    onnx.checker.check_model(path, full_check=True)
    feed = {}
    for value, array in zip(program.inputs, inputs, strict=True):
        feed[value.name] = np.asarray(array)
        feed |= {f"{value.name}.lengths{n}": np.diff(lod) for n, lod in enumerate(lod_of(array))}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(path, options).run(None, feed)[: len(program.outputs)]
