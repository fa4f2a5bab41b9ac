import json
from pathlib import Path

import numpy as np
import pytest

import piragua as pg
from piragua.ir import map_slots
from piragua.schema import REQUIRED
from piragua.testing import sweep

pytestmark = pytest.mark.paddle

HERE = Path(__file__).parent

# The ops of the legacy models that the project is measured on, without feed, fetch and while.
LEGACY_OPS = """
abs arg_max argsort assign assign_value batch_norm bilinear_interp bilinear_interp_v2 bitwise_and
box_coder cast clip concat conv2d conv2d_transpose conv3d cos crf_decoding cumsum depthwise_conv2d
dropout einsum elementwise_add elementwise_div elementwise_floordiv elementwise_mod elementwise_mul
elementwise_pow elementwise_sub exp expand expand_v2 fake_channel_wise_dequantize_max_abs
fake_channel_wise_quantize_dequantize_abs_max fake_quantize_dequantize_moving_average_abs_max
fake_quantize_range_abs_max fill_any_like fill_constant fill_constant_batch_size_like flatten2
flatten_contiguous_range flip floor gather gather_nd gelu greater_equal grid_sampler group_norm gru
hard_sigmoid hard_swish index_put index_select layer_norm leaky_relu less_equal less_than log
lookup_table lookup_table_v2 lstm matmul matmul_v2 mul multiclass_nms multiclass_nms2
multiclass_nms3 nearest_interp nearest_interp_v2 not_equal one_hot_v2 pool2d pow prelu prior_box
range reduce_max reduce_mean reduce_sum relu relu6 reshape2 rnn roi_align scale sequence_pool
set_value shape sigmoid silu sin slice softmax split sqrt squeeze2 stack sum swish take_along_axis
tanh tile top_k_v2 transpose2 tril_triu unsqueeze2 viterbi_decode where yolo_box
""".split()  # noqa: SIM905


def described(call):
    inputs = map_slots(
        lambda x: {"shape": np.shape(x), "dtype": str(np.asarray(x).dtype)}, call.inputs
    )
    absent = [None] * (len(call.info.tensors) - len(inputs))
    attrs = [(attr.type, call.attrs.get(attr.name, attr.default)) for attr in call.info.attrs]
    return [*inputs, *absent], [
        (t, np.dtype(v).name if t == "DataType" and v else v) for t, v in attrs
    ]


def test_operand_names_and_grad_semantics(paddle3, tmp_path):
    names = [name for name in sweep.checked_ops() if "." not in name]
    calls = {name: list(map(described, sweep.samples_of(name)[:3])) for name in names}
    (tmp_path / "calls.json").write_text(
        json.dumps(calls, default=lambda x: np.asarray(x).tolist() if x is not REQUIRED else None)
    )
    found = json.loads(
        paddle3(HERE / "paddle_operands.py", tmp_path / "calls.json").splitlines()[-1]
    )
    built = {name: answer for name, answer in found.items() if answer}
    assert len(built) > 0.95 * len(found) > 200, found.keys() - built.keys()
    problems = []
    for name, (operands, flags) in built.items():
        info = pg.op_info(name)
        own = {port.name: port.with_grad_semantic for port in info.inputs}
        lacking = any(flag and not mine for flag, mine in zip(flags, own.values(), strict=False))
        # Where Paddle has no gradient at all, we may have one.
        if list(own) != operands or lacking or (any(flags) and flags != list(own.values())):
            problems.append(f"{name}: {own}, in Paddle {operands} {flags}")
    assert not problems, "\n".join(problems)


@pytest.fixture(scope="module")
def protos(paddle2):
    return json.loads(paddle2(HERE / "paddle_protos.py").splitlines()[-1])


def is_same(default, theirs):
    if isinstance(theirs, str | bool) or default is REQUIRED:
        return default == theirs
    return np.size(default) == np.size(theirs) and np.allclose(default, theirs, rtol=1e-6, atol=0)


@pytest.mark.parametrize("name", LEGACY_OPS)
def test_op_protos(protos, name):
    proto, theirs = pg.op_proto(name), protos[name]
    for side in ("inputs", "outputs"):
        assert {slot.name for slot in getattr(proto, side)} == set(theirs[side])
    own = {attr.name: attr.default for attr in proto.attrs}
    assert not theirs["attrs"].keys() - own.keys()
    assert not {a.name for a in proto.attrs if not a.extra} - {*theirs["attrs"], *theirs["extra"]}
    # Paddle keeps backends' attributes beside the proto. We list those that models carry.
    defaults = theirs["attrs"] | {k: v for k, v in theirs["extra"].items() if k in own}
    differing = {
        k: (own[k], v) for k, v in defaults.items() if v is not None and not is_same(own[k], v)
    }
    assert not differing
