"""Runs single ops in Paddle: `python run_in_paddle.py legacy|eager CALLS RESULTS`.

Both files are pickles. A tensor is `(elements as lists, dtype, shape, lod)`, which every version
of NumPy reads.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import paddle


def unpacked(tensor):
    elements, dtype, shape, _ = tensor
    return np.array(elements, dtype).reshape(shape)


def packed(array, lod=()):
    return array.tolist(), array.dtype.name, array.shape, list(lod)


def legacy(type, inputs, attrs, outputs, wanted):
    paddle.enable_static()
    program, feed = paddle.static.Program(), {}
    block = program.global_block()

    def fed(tensor):
        array, lod, name = unpacked(tensor), tensor[3], f"input{len(feed)}"
        feed[name] = paddle.base.core.LoDTensor()
        feed[name].set(array, paddle.CPUPlace())
        feed[name].set_lod(lod)
        return block.create_var(name=name, shape=array.shape, dtype=array.dtype, lod_level=len(lod))

    slots = {slot: list(map(fed, tensors)) for slot, tensors in inputs.items()}
    results = {slot: [block.create_var() for _ in range(n)] for slot, n in outputs.items()}
    block.append_op(type=type, inputs=slots, outputs=results, attrs=attrs)
    fetch = [variable for slot in wanted for variable in results[slot]]
    found = paddle.static.Executor().run(program, feed, fetch, return_numpy=False)
    return [packed(np.array(tensor), tensor.lod()) for tensor in found]


def eager(name, inputs, attrs):
    def converted(slot):
        if isinstance(slot, list):
            return list(map(converted, slot))
        return slot and paddle.to_tensor(unpacked(slot))

    results = getattr(paddle._C_ops, name)(*map(converted, inputs), *attrs)
    return [packed(tensor.numpy()) for tensor in paddle.utils.flatten(results)]


if __name__ == "__main__":
    mode, calls, results = sys.argv[1:]
    answers = []
    for call in pickle.loads(Path(calls).read_bytes()):
        try:
            answers.append({"legacy": legacy, "eager": eager}[mode](*call))
        except Exception as error:
            answers.append(str(error)[-600:])
    Path(results).write_bytes(pickle.dumps(answers))
