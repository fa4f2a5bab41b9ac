"""Run by Paddle's own interpreter: computes the single ops listed in FOLDER/calls.json.

Paddle 3 calls each op eagerly. Paddle 2 makes a program of each legacy op, and saves that too.
"""

import json
import sys
from pathlib import Path

import numpy as np
import paddle


def flat(results):
    if isinstance(results, (list, tuple)):
        return [x for result in results for x in flat(result)]
    return [] if results is None else [results]


def eager(call, arrays, path):
    def tensor(key):
        if isinstance(key, list):
            return [tensor(member) for member in key]
        return key and paddle.to_tensor(arrays[key])

    def attribute(value):
        return getattr(paddle, value["dtype"]) if isinstance(value, dict) else value

    attrs = call["attrs"]
    if call["op"] in ("argmax", "argmin") and attrs.pop(
        "flatten"
    ):  # These have Python's signature.
        attrs["axis"] = None
    arguments = [*map(tensor, call["inputs"].values()), *map(attribute, attrs.values())]
    return [x.numpy() for x in flat(getattr(paddle._C_ops, call["op"])(*arguments))]


def legacy(call, arrays, path):
    program, executor = paddle.static.Program(), paddle.static.Executor()
    with paddle.static.program_guard(program):
        block = program.global_block()
        feeds = {key: paddle.static.data(key, x.shape, x.dtype) for key, x in arrays.items()}
        inputs = {slot: [feeds[key] for key in flat(keys)] for slot, keys in call["inputs"].items()}
        slots = paddle.base.framework.OpProtoHolder.instance().get_op_proto(call["op"]).outputs
        outputs = {
            slot.name: [block.create_var() for _ in (arrays if slot.duplicable else [slot])]
            for slot in slots
        }
        block.append_op(type=call["op"], inputs=inputs, outputs=outputs, attrs=call["attrs"])
        fetches = [outputs[slot][0] for slot in call["outputs"]]
        results = executor.run(program, dict(arrays), fetches)
        paddle.static.save_inference_model(
            str(path), list(feeds.values()), fetches, executor, program=program, clip_extra=False
        )
    return results


def main(folder):
    is_legacy = paddle.__version__.startswith("2")
    if is_legacy:
        paddle.enable_static()
    for number, call in enumerate(json.loads((folder / "calls.json").read_text())):
        arrays = dict(np.load(folder / f"{number}.inputs.npz"))
        try:
            results = (legacy if is_legacy else eager)(call, arrays, folder / str(number))
            np.savez(folder / f"{number}.outputs.npz", *results)
        except Exception as error:
            (folder / f"{number}.error").write_text(str(error))


main(Path(sys.argv[1]))
