"""Run by Paddle 2 or 3: saves small programs with control flow, and what Paddle computes."""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle.static.nn import cond, while_loop


def count(value=0):
    return paddle.full([1], value, "int64")


def branches(x, n):
    return cond(x.sum() > 0, lambda: (x * 2, x[:1]), lambda: (x - 1, x + 3))


def nested_branches(x, n):
    return [cond(n > 1, lambda: cond(x.sum() > 0, lambda: x * 2, lambda: x * 3), lambda: -x)]


def switch(x, n):
    cases = {0: lambda: x + 1, 1: lambda: x * x}
    return [paddle.static.nn.switch_case(n, cases, default=lambda: x * 5)]


def counted_loop(x, n):
    return while_loop(lambda i, y: i < n, lambda i, y: [i + 1, y * 2 + x], [count(), x * 1])


def nested_loops(x, n):
    def outer(i, y):
        _, y = while_loop(lambda j, z: j <= i, lambda j, z: [j + 1, z + x], [count(), y])
        return [i + 1, cond(i > 0, lambda: y * 0.5, lambda: y + 1)]

    return while_loop(lambda i, y: i < n, outer, [count(), x * 1])


def growing_loop(x, n):
    def step(i, y):
        return [i + 1, paddle.concat([y, x + i.astype("float32")])]

    return while_loop(lambda i, y: i < n, step, [count(), x * 1])


def array_in_loop(x, n):
    array = paddle.tensor.create_array("float32")

    def step(i, array):
        paddle.tensor.array_write(x * i.astype("float32"), i, array)
        return [paddle.increment(i), array]

    _, array = while_loop(lambda i, array: i <= n, step, [count(), array])
    length = paddle.tensor.array_length(array) + count()
    last = paddle.tensor.array_read(array, n)
    return [paddle.stack(array, 1), paddle.concat(array, 1), length, last]


def recurrence_in_array(x, n):
    array = paddle.tensor.array_write(x, count())

    def step(i, array):
        previous = paddle.tensor.array_read(array, i)
        i = paddle.increment(i)
        paddle.tensor.array_write(previous * 2 + 1, i, array)
        return [i, array]

    _, array = while_loop(lambda i, array: i < n, step, [count(), array])
    paddle.tensor.array_write(x * 7, n - n, array)
    return [paddle.concat(array, 0)]


def ragged_array(x, n):
    array = paddle.tensor.create_array("float32")

    def step(i, array):
        paddle.tensor.array_write(x[:, : i + 1] * 2, i, array)
        return [i + 1, array]

    _, array = while_loop(lambda i, array: i <= n, step, [count(), array])
    joined, sizes = paddle.tensor.manipulation.tensor_array_to_tensor(array, axis=1)
    return [joined, sizes.astype("int64"), paddle.tensor.array_read(array, n)]


def straight_array(x, n):
    array = paddle.tensor.array_write(x, count())
    paddle.tensor.array_write(x[:1] + 1, count(1), array)
    return [paddle.concat(array, 0), paddle.tensor.array_read(array, count(1))]


def assigned_in_loop(x, n):
    total = x * 0

    def step(i):
        paddle.assign(total + x, total)
        return [i + 1]

    while_loop(lambda i: i < n, step, [count()])
    return [total * 1]


def python_list(x, n):
    rows = []
    for i in paddle.arange(n + 1):
        rows.append(x + paddle.cast(i, "float32"))
    return [paddle.concat(rows), rows[-1], rows[0]]


def python_break(x, n):
    y = x
    for _ in paddle.arange(n + 2):
        if y.sum() > 20:
            break
        z = y.abs() * 2
        y = z + 1
    return [y]


def python_early_return(x, n):
    if x.sum() > 0:
        return x + 1
    if n > 0:
        x = x * 3
    return x - 1


def python_pop(x, n):
    rows = [x]
    for i in paddle.arange(n + 1):
        rows.append(x * paddle.cast(i, "float32"))
    last = rows.pop()
    return [paddle.concat(rows), last]


def python_set_item(x, n):
    y = paddle.zeros([4, 3])
    for i in paddle.arange(n):
        y[i] = x[0] + paddle.cast(i, "float32")
    return [y]


STATIC = [
    *(branches, nested_branches, switch, counted_loop, nested_loops, growing_loop),
    *(array_in_loop, recurrence_in_array, ragged_array, straight_array, assigned_in_loop),
]
CONVERTED = [python_list, python_break, python_early_return, python_pop, python_set_item]
FEEDS = [
    {"x": sign * np.arange(1, rows * 3 + 1, dtype="float32").reshape(rows, 3), "n": np.array([n])}
    for sign, rows, n in [(1, 2, 0), (-1, 4, 1), (1, 1, 3), (-1, 2, 2)]
]


def record(function, prefix):
    """Eagerly, since Paddle's executors fail on some of these programs once they are saved."""
    for position, feed in enumerate(FEEDS):
        outputs = function(*map(paddle.to_tensor, feed.values()))
        outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
        np.savez(f"{prefix}-{position}.npz", *(np.array(x) for x in outputs), **feed)


def main(folder):
    for function in STATIC + CONVERTED:
        record(function, folder / function.__name__)
    specs = [([None, 3], "float32", "x"), ([1], "int64", "n")]
    for function in CONVERTED:
        inputs = [paddle.static.InputSpec(*spec) for spec in specs]
        converted = paddle.jit.to_static(function, input_spec=inputs, full_graph=True)
        paddle.jit.save(converted, str(folder / function.__name__))
    paddle.enable_static()
    for function in STATIC:
        with paddle.static.program_guard(paddle.static.Program(), paddle.static.Program()):
            inputs = [paddle.static.data(name, shape, dtype) for shape, dtype, name in specs]
            outputs, executor = list(function(*inputs)), paddle.static.Executor()
            paddle.static.save_inference_model(
                str(folder / function.__name__), inputs, outputs, executor, skip_prune_program=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
