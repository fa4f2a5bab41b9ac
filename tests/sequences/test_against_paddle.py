"""The samples of the sequence and detection ops, in Piragua and in Paddle."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from piragua.ir import flatten
from piragua.ir.lod import lod_of
from piragua.testing.sweep import samples_of
from piragua.tracing.legacy import DTYPE_CODES

pytestmark = pytest.mark.paddle

IN_BOTH = """rnn gru_unit sequence_mask viterbi_decode crf_decoding gather_tree ctc_align prior_box
    box_coder yolo_box nms multiclass_nms3 matrix_nms roi_align roi_pool psroi_pool
    generate_proposals distribute_fpn_proposals collect_fpn_proposals""".split()  # noqa: SIM905
IN_PADDLE2 = """row_conv lstm gru sequence_pool sequence_softmax sequence_conv sequence_expand
    sequence_expand_as sequence_reverse sequence_enumerate lod_reset sequence_pad sequence_unpad
    sequence_concat sequence_reshape sequence_slice sequence_erase im2sequence density_prior_box
    anchor_generator box_clip iou_similarity legacy_generate_proposals""".split()  # noqa: SIM905


def packed(array):
    return array.tolist(), array.dtype.name, array.shape, lod_of(array)


def attributes(call):
    values = {attr.name: call.attrs.get(attr.name, attr.default) for attr in call.info.attrs}
    return {name: list(v) if isinstance(v, tuple) else v for name, v in values.items()}


def as_legacy(call):
    compat, results = call.info.compat, call.results(*call.arrays)
    inputs = {
        compat.inputs[port.name]: list(map(packed, flatten([slot])))
        for port, slot in zip(call.info.tensors, call.inputs, strict=True)
        if slot is not None and port.name in compat.inputs
    }
    attrs = {compat.attrs.get(name, name): value for name, value in attributes(call).items()}
    if "out_dtype" in attrs:
        attrs["out_dtype"] = next(k for k, v in DTYPE_CODES.items() if v == attrs["out_dtype"])
    slots = [compat.outputs[port.name] for port in call.info.outputs]
    counts = {slot: len(flatten([result])) for slot, result in zip(slots, results, strict=True)}
    outputs = {slot: max(count, 1) for slot, count in counts.items()}
    return compat.op, inputs, attrs, outputs, [slot for slot in slots if counts[slot]]


def as_eager(call):
    slots = [
        list(map(packed, slot))
        if isinstance(slot, list)
        else slot
        if slot is None
        else packed(slot)
        for slot in call.inputs
    ]
    return call.info.name, slots, list(attributes(call).values())


def answers(paddle, mode, calls, folder):
    convert = as_legacy if mode == "legacy" else as_eager
    (folder / "calls").write_bytes(pickle.dumps(list(map(convert, calls))))
    paddle(Path(__file__).with_name("run_in_paddle.py"), mode, folder / "calls", folder / "results")
    return zip(calls, pickle.loads((folder / "results").read_bytes()), strict=True)


def assert_agrees(call, answer, with_lod):
    assert not isinstance(answer, str), f"{call}: {answer}"
    for found, (elements, dtype, shape, lod) in zip(call(*call.arrays), answer, strict=True):
        if found.dtype == np.uint8:
            continue  # The dropout state of `rnn` is private to the kernel.
        assert (found.dtype, found.shape) == (dtype, shape), str(call)
        wanted = np.reshape(elements, shape)
        np.testing.assert_allclose(found, wanted, rtol=2e-5, atol=2e-5, err_msg=str(call))
        assert not (with_lod and lod) or lod_of(found) == lod, str(call)


def calls_of(names):
    """Paddle's kernels refuse or crash on a call without boxes or steps."""
    calls = [call for name in names for call in samples_of(name)]
    return [call for call in calls if all(x.size or x.dtype == np.uint8 for x in call.arrays)]


def test_samples_agree_with_paddle2(paddle2, tmp_path):
    for call, answer in answers(paddle2, "legacy", calls_of(IN_BOTH + IN_PADDLE2), tmp_path):
        assert_agrees(call, answer, any(map(lod_of, call(*call.arrays))))


def test_dense_samples_agree_with_paddle3(paddle3, tmp_path):
    dense = [call for call in calls_of(IN_BOTH) if not any(map(lod_of, call.arrays))]
    for call, answer in answers(paddle3, "eager", dense, tmp_path):
        assert_agrees(call, answer, with_lod=False)
