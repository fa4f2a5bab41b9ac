"""Writes small model files by hand, without Piragua's writers."""

import json
import struct

import numpy as np

from piragua.formats.proto import ProgramDesc, TensorDesc

CODES = {"bool": 0, "int32": 2, "int64": 3, "float32": 5, "float64": 6, "int8": 21}
PIR_TYPES = {"bool": "bool", "int32": "i32", "int64": "i64", "float32": "f32"}


def record(array, lod=()):
    description = TensorDesc(data_type=CODES[array.dtype.name], dims=array.shape)
    levels = b"".join(struct.pack(f"<{len(level) + 1}Q", 8 * len(level), *level) for level in lod)
    head = struct.pack("<IQ", 0, len(lod)) + levels + struct.pack("<Ii", 0, description.ByteSize())
    return head + description.SerializeToString() + array.tobytes()


class Files:
    def save(self, folder, name="model"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}{self.suffix}").write_bytes(self.program())
        if self.weights:
            (folder / f"{name}.pdiparams").write_bytes(self.records())
        return folder / f"{name}{self.suffix}"

    def records(self):
        return b"".join(record(array) for _, array in sorted(self.weights.items()))


class Legacy(Files):
    """Slots are the keywords that start with a capital: `op("relu", "y", X="x")`."""

    suffix = ".pdmodel"

    def __init__(self, version=2006002):
        self.desc, self.weights = ProgramDesc(), {}
        self.desc.version.version = version
        self.block = self.desc.blocks.add(idx=0, parent_idx=-1)

    def var(self, name, shape=(), dtype="float32", kind=7, lod_level=0, **flags):
        type = self.block.vars.add(name=name, **flags).type
        type.type, type.dense_tensor.lod_level = kind, lod_level
        type.dense_tensor.tensor.MergeFrom(TensorDesc(data_type=CODES[dtype], dims=shape))
        return name

    def feed(self, name, shape, dtype="float32", col=0, **options):
        return self.op("feed", self.var(name, shape, dtype, **options), X="feed", col=col)

    def weight(self, name, array):
        self.weights[name] = array
        return self.var(name, array.shape, array.dtype.name, persistable=True)

    def op(self, type, outputs, **keywords):
        op = self.block.ops.add(type=type)
        for slot, names in (outputs if isinstance(outputs, dict) else {"Out": outputs}).items():
            op.outputs.add(parameter=slot, arguments=np.atleast_1d(names))
        for name, value in keywords.items():
            if name[0].isupper():
                op.inputs.add(parameter=name, arguments=np.atleast_1d(value))
            else:
                op.attrs.add(name=name, **_legacy_attribute(name, value))
        return outputs

    def constant(self, name, value, dtype="int64"):
        return self.op("fill_constant", name, shape=[1], value=float(value), dtype=CODES[dtype])

    def nested(self, type, fill, **keywords):
        outer = self.block
        self.op(type, {}, sub_block=len(self.desc.blocks), **keywords)
        self.block = self.desc.blocks.add(idx=len(self.desc.blocks), parent_idx=outer.idx)
        fill()
        self.block = outer

    def when(self, condition, fill):
        self.nested("conditional_block", fill, Cond=condition, is_scalar_condition=True)

    def fetch(self, *names):
        for col, name in enumerate(names):
            self.op("fetch", "fetch", X=name, col=col)
        return self

    def program(self):
        return self.desc.SerializeToString()


def _legacy_attribute(name, value):
    if name == "sub_block":
        return {"type": 8, "block_idx": value}
    kinds = {int: (0, "i"), float: (1, "f"), str: (2, "s"), bool: (6, "b"), list: (3, "ints")}
    code, field = kinds[type(value)]
    return {"type": code, field: value}


class Pir(Files):
    """Result types are not to be trusted, so most are left as a float32 scalar."""

    suffix = ".json"

    def __init__(self, version=4):
        self.version, self.ops, self.weights, self.last_id = version, [], {}, 0

    def _result(self, type=None):
        self.last_id += 1
        return {"%": self.last_id, "TT": type or pir_type(())}

    def op(self, name, *operands, types=(None,), regions=(), **attrs):
        results = list(map(self._result, types))
        self.ops.append(
            {
                "#": name if "." in name else f"1.{name}",
                "I": [{"%": operand} for operand in operands],
                "O": results,
                "A": [{"N": key, "AT": _pir_attribute(key, value)} for key, value in attrs.items()],
                **({"regions": list(regions)} if regions else {}),
            }
        )
        return results[0]["%"] if len(results) == 1 else [result["%"] for result in results]

    def data(self, label, shape, dtype="float32"):
        id = self.op("data", types=[pir_type(shape, dtype)], shape=shape, dtype=dtype)
        return self._named(label, id)

    def _named(self, label, id):
        self.ops[-1]["A"].append({"N": "name", "AT": {"#": "0.a_str", "D": label}})
        return id

    def weight(self, name, array):
        self.weights[name], result = array, self._result(pir_type(array.shape, array.dtype.name))
        self.ops.append({"#": "p", "A": [0, 1, 1, name], "O": result, "OA": [1, 0, 1]})
        return result["%"]

    def constant(self, value, dtype="int64"):
        return self.op("full", shape=[1], value=float(value), dtype=dtype)

    def ints(self, *values):
        return self.op("full_int_array", value=list(values), dtype="int64")

    def region(self, fill, arg_count=0):
        """`fill(*args)` returns what is yielded."""
        outer, self.ops = self.ops, []
        args = [{"#": -self._result()["%"], "TT": pir_type(())} for _ in range(arg_count)]
        self.op("2.yield", *fill(*(arg["#"] for arg in args)), types=())
        inner, self.ops = self.ops, outer
        return {"blocks": [{"args": args, "ops": inner}]}

    def loop(self, condition, fill, *initial):
        regions = [self.region(fill, len(initial))]
        return self.op("while", condition, *initial, types=[None] * len(initial), regions=regions)

    def fetch(self, *ids):
        for col, id in enumerate(ids):
            self._named(f"fetch_name_{col}", self.op("fetch", id, col=col))
        return self

    def document(self):
        return {
            "base_code": {"magic": "pir", "version": self.version, "trainable": True},
            "program": {"regions": [{"blocks": [{"args": [], "ops": self.ops}]}]},
        }

    def program(self):
        return json.dumps(self.document(), separators=",:").encode()


def pir_type(shape, dtype="float32"):
    element = {"#": f"0.t_{PIR_TYPES[dtype]}"}
    return {"#": "0.t_dtensor", "D": [element, list(shape), "NCHW", [], 0]}


def pir_vector(length):
    return {"#": "0.t_vec", "D": [pir_type(())] * length}


def _pir_attribute(name, value):
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {"#": "0.a_array", "D": [_pir_attribute("", item) for item in value]}
    kinds = {int: "0.a_i32", float: "0.a_f32", str: "0.a_str", bool: "0.a_bool"}
    return {"#": "1.a_dtype" if name == "dtype" else kinds[type(value)], "D": value}


_random = np.random.default_rng(0)
W, B, X = (_random.standard_normal(shape).astype("float32") for shape in [(3, 4), (4,), (5, 3)])
Y = np.maximum(X @ W + B, 0)


def legacy_linear():
    """Y from X. The weights' order in the program is not that in the file."""
    model = Legacy()
    model.op("matmul_v2", "h", X=model.feed("x", [-1, 3]), Y=model.weight("w", W))
    model.op("elementwise_add", "h", X="h", Y=model.weight("b", B), axis=-1)
    return model.fetch(model.op("relu", "y", X="h"))


def pir_linear(version=4):
    model = Pir(version)
    product = model.op("matmul", model.data("x", [-1, 3]), model.weight("w", W))
    return model.fetch(model.op("relu", model.op("add", product, model.weight("b", B))))


FILTER = _random.standard_normal((4, 3, 3, 3)).astype("float32")
WINDOW = {"strides": [1, 1], "paddings": [1, 1]}


def legacy_network():
    model = Legacy(2003002)
    x = model.feed("x", [-1, 3, -1, 8])
    model.op(
        "conv2d", {"Output": "h"}, Input=x, Filter=model.weight("f", FILTER), groups=1, **WINDOW
    )
    statistics = dict.fromkeys(["Scale", "Bias", "Mean", "Variance"], model.weight("b", abs(B)))
    model.op("batch_norm", {"Y": "h"}, X="h", is_test=True, epsilon=1e-5, **statistics)
    model.op("pool2d", "h", X="h", pooling_type="max", ksize=[3, 3], **WINDOW)
    model.op("nearest_interp_v2", "h", X="h", out_h=6, out_w=6, align_corners=False)
    model.op("split", ["a", "c"], X="h", num=2, axis=1)
    model.op("concat", "h", X=["c", "a"], axis=2)
    model.op("transpose2", "h", X="h", axis=[0, 2, 3, 1])
    model.op("slice", "h", Input="h", axes=[1], starts=[1], ends=[5])
    model.op("reshape2", "h", X="h", shape=[0, -1])
    model.op("reduce_mean", "m", X="h", dim=[1], keep_dim=True)
    return model.fetch(model.op("softmax", "y", X="h", axis=-1), "m")


def pir_network():
    model = Pir()
    h = model.op("conv2d", model.data("x", [-1, 3, -1, 8]), model.weight("f", FILTER), **WINDOW)
    pooling = {"ceil_mode": False, "exclusive": True, "global_pooling": False, "adaptive": False}
    pooling |= {"data_format": "NCHW", "pooling_type": "avg", "padding_algorithm": "EXPLICIT"}
    h = model.op("pool2d", model.op("relu_", h), model.ints(3, 3), **WINDOW, **pooling)
    halves = model.op("split_with_num", h, model.constant(1), num=2, types=[pir_vector(2)])
    a, c = model.op("0.split", halves, types=[None, None])
    h = model.op("concat", model.op("0.combine", c, a), model.constant(2))
    h = model.op("reshape", model.op("transpose", h, perm=[0, 2, 3, 1]), model.ints(0, -1))
    h = model.op("tile", model.op("gather", h, model.ints(1, 0), model.constant(1)), model.ints(2))
    return model.fetch(model.op("softmax", h, axis=-1))


def legacy_powers():
    """Stacks x, x * x, ... x ** (n + 1), through a tensor array."""
    model = Legacy()
    x, n = model.feed("x", [-1, 3]), model.feed("n", [1], "int64", col=1)
    model.op("write_to_array", model.var("array", kind=13), X=x, I=model.constant("i", 0))

    def body():
        model.op(
            "elementwise_mul", "next", X=model.op("read_from_array", "p", X="array", I="i"), Y=x
        )
        model.op("write_to_array", "array", X="next", I=model.op("increment", "i", X="i", step=1.0))
        model.op("less_than", "again", X="i", Y=n)

    model.nested("while", body, Condition=model.op("less_than", "again", X="i", Y=n))
    return model.fetch(model.op("tensor_array_to_tensor", "y", X="array", axis=0, use_stack=True))


def pir_powers():
    """The same, with a counter and an array that the loop captures and changes in place."""
    model = Pir()
    x, n = model.data("x", [-1, 3]), model.data("n", [1], "int64")
    array, i = model.op("create_array"), model.constant(0)

    def body(power):
        model.op("array_write_", array, power, i)
        model.op("increment_", i, value=1.0)
        return model.op("less_equal", i, n), model.op("multiply", power, x)

    model.loop(model.op("less_equal", i, n), body, x)
    stacked, _ = model.op("array_to_tensor", array, axis=0, use_stack=True, types=[None, None])
    return model.fetch(stacked)


def legacy_choice():
    """relu(x) if c else tanh(x), as Paddle 2 spells a `cond`."""
    model = Legacy()
    x, c = model.feed("x", [-1, 3]), model.feed("c", [1], "bool", col=1)
    model.when(c, lambda: model.op("relu", "a", X=x))
    model.when(model.op("logical_not", "not_c", X=c), lambda: model.op("tanh", "b", X=x))
    model.op("cast", "mask", X=c, in_dtype=0, out_dtype=2)
    return model.fetch(model.op("select_input", "y", X=["b", "a"], Mask="mask"))


def pir_choice():
    model = Pir()
    x, c = model.data("x", [-1, 3]), model.data("c", [1], "bool")
    regions = [model.region(lambda op=op: [model.op(op, x)]) for op in ("relu", "tanh")]
    return model.fetch(model.op("if", c, regions=regions))
