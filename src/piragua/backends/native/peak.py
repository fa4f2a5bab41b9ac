"""Measures what the processor can do at best: multiply-adds on registers alone."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor

from piragua.backends.native import jit, llvm_ir
from piragua.backends.native.pool import Entry
from piragua.backends.native.raw import return_value
from piragua.backends.native.target import host_target
from piragua.ir.types import FLOAT32, INT64
from piragua.kernel import Variable, fma, lane, loop, scalar
from piragua.kernel.program import BEGIN, END, Kernel

_CHAINS, _STEPS, _ROUNDS = 12, 10_000_000, 5


def peak_flops(threads: int) -> float:
    """Float32 operations per second."""
    target = host_target()
    with Kernel() as kernel:
        start = scalar(BEGIN + lane(target.lanes), FLOAT32)
        chains = [Variable(start + n) for n in range(_CHAINS)]
        for _ in loop(END):
            for chain in chains:
                chain.value = fma(chain.value, 0.5, 1.0)
        result = sum((chain.value for chain in chains), start)
        return_value(result.fold(lambda a, b: a + b).astype(INT64))
    code = jit.compile_object({"peak": llvm_ir.emit(kernel)}, target)
    library = jit.Library(code, ["peak"], target)
    run, best = Entry(library.addresses[0]), float("inf")
    with ThreadPoolExecutor(threads) as executor:
        for _ in range(_ROUNDS):
            started = time.perf_counter()
            list(executor.map(lambda _: run(0, 1, _STEPS), range(threads)))
            best = min(best, time.perf_counter() - started)
    return 2 * _CHAINS * target.lanes * _STEPS * threads / best
