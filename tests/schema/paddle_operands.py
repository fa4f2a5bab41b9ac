"""Run by Paddle 3: builds each described op, and prints its operand names and grad semantics."""

import json
import multiprocessing
import sys
from pathlib import Path

import paddle


def operand(name, type):
    if type is None:
        return None
    if isinstance(type, list):
        return [operand(f"{name}_{n}", member) for n, member in enumerate(type)]
    return paddle.static.data(name, type["shape"], type["dtype"])


def attribute(type, value):
    if type == "DataType":
        return getattr(paddle.base.core.DataType, (value or "undefined").upper())
    return paddle.CPUPlace() if type == "Place" else value


def build(name, inputs, attrs, answer):
    with paddle.static.program_guard(program := paddle.static.Program()):
        operands = [operand(f"x{n}", type) for n, type in enumerate(inputs)]
        function = getattr(paddle.base.libpaddle.pir.ops, name)
        function(*operands, *(attribute(*pair) for pair in attrs))
    op = [op for op in program.global_block().ops if op.name() == f"pd_op.{name}"][-1]
    answer.send([op.get_input_names(), op.get_input_grad_semantics()])


paddle.enable_static()
found = {}
for name, calls in json.loads(Path(sys.argv[1]).read_text()).items():
    for call in calls if hasattr(paddle.base.libpaddle.pir.ops, name) else ():
        found[name] = None
        # Each in a fork: Paddle crashes on some calls that it does not accept.
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(
            target=build, args=(name, *call, sender)
        )
        child.start()
        child.join()
        if receiver.poll():
            found[name] = receiver.recv()
            break
print(json.dumps(found))
