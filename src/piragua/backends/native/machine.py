"""The runtime, written in the kernel language: a plan's interpreter and its worker threads.

A worker reads the job only after it has claimed one of its chunks, and the job stays until all of
them are done. So a late or sleeping worker delays nothing: the others take its share.
"""

from __future__ import annotations

from collections.abc import Callable

from piragua.backends.native import llvm_ir
from piragua.backends.native.bytecode import (
    INSTRUCTION_WORDS,
    MAX_ARGUMENTS,
    Job,
    Launch,
    Op,
    Pool,
    Register,
    Worker,
)
from piragua.backends.native.raw import (
    address_of,
    atomic,
    call,
    memory_at,
    pause,
    return_value,
    word,
)
from piragua.backends.native.target import Target
from piragua.ir import Dim
from piragua.ir.types import BOOL, INT64
from piragua.kernel import (
    Buffer,
    Scalar,
    Variable,
    as_index,
    local,
    loop,
    maximum,
    minimum,
    repeat_while,
    scalar,
    when,
    where,
)
from piragua.kernel.program import BEGIN, END, PART_BEGIN, Kernel
from piragua.kernel.scalars import Operand

_CYCLES_PER_CHUNK = 4000  # Less work than this costs more to hand over than to do.
_CHUNKS_PER_THREAD = 4  # So that a thread that falls behind can be relieved.
_SPINS_BEFORE_YIELD, _SPINS_BEFORE_SLEEP = 2000, 20_000


def _invoke(name: str, first: Operand, second: Operand, third: Operand = 0) -> Scalar:
    return call(name, 0, first, second, third, 0)


def _ceil_div(a: Scalar, b: Scalar) -> Scalar:
    return (a + b - 1) / b


def _run_chunk(target: Target) -> None:
    job, chunk, thread = memory_at(BEGIN), scalar(END), scalar(PART_BEGIN)
    registers, launch = memory_at(job[Job.REGISTERS]), memory_at(job[Job.LAUNCH])

    def register(position: Dim) -> Scalar:
        return registers[word(launch, position)]

    units, grain, parts = map(register, (Launch.UNITS, Launch.GRAIN, Launch.PARTS))
    unit_chunks, part_chunks = job[Job.UNIT_CHUNKS], job[Job.PART_CHUNKS]
    part = chunk / unit_chunks
    unit, grains = chunk - part * unit_chunks, _ceil_div(units, grain)
    begin, end = (minimum(n * grains / unit_chunks * grain, units) for n in (unit, unit + 1))
    part_range = [n * parts / part_chunks for n in (part, part + 1)]
    scratch = thread * register(Launch.SCRATCH_BYTES)
    kernels, arguments = memory_at(registers[Register.KERNELS]), local(INT64, MAX_ARGUMENTS)
    cursor = Variable(scalar(Launch.KERNEL_COUNT + 1))
    for position in loop(word(launch, Launch.KERNEL_COUNT)):
        at = as_index(cursor.value)
        count = word(launch, at + 3)
        for n in loop(count):
            # A scratch pointer is set back, so that the kernel can index it like the whole tensor.
            value, unit_bytes = register(at + 4 + 2 * n), register(at + 5 + 2 * n)
            arguments[n] = where(unit_bytes > 0, value + scratch - begin * unit_bytes, value)
        function, rows = kernels[word(launch, at)], register(at + 1)
        share = begin * rows, end * rows, *(n * register(at + 2) for n in part_range)
        failed = call(function, address_of(arguments), *share)
        with when(failed.differs(0)):
            return_value(position + 1)
        cursor.value = at + 4 + 2 * count


def _worker(thread: Dim) -> Dim:
    return Pool.WORKERS + thread * Worker.WORDS


def _drain(target: Target) -> None:
    """Run chunks until none is left, the thread's own first. Returns how many it ran."""
    pool, thread = memory_at(BEGIN), END
    threads, ran = word(pool, Pool.THREADS), Variable(scalar(0))

    def is_open(queue: Scalar) -> Scalar:
        return (queue & 0xFFFFFFFF) < (queue >> 32)

    for turn in loop(threads):
        owner = scalar(thread + turn)
        queue = _worker(as_index(where(owner < threads, owner, owner - threads)))
        more = Variable(is_open(atomic("load", pool, queue)))
        for _ in repeat_while(more):
            claim = atomic("add", pool, queue, 1)
            more.value = is_open(claim + 1)
            with when(is_open(claim)):
                fault = _invoke("run_chunk", BEGIN + 8 * Pool.JOB, claim & 0xFFFFFFFF, thread)
                with when(fault.differs(0)):
                    atomic("max", pool, Pool.FAULT, fault)
                ran.value += 1
    with when(ran.value > 0):
        atomic("add", pool, Pool.DONE, ran.value)
    return_value(ran.value)


def _idle(pool: Buffer, spins: Variable, target: Target) -> None:
    spins.value += 1
    pause(target.is_x86)
    with when((spins.value > _SPINS_BEFORE_YIELD) & (spins.value & 63).equals(0)):
        call(pool[Pool.YIELD])


def _work(target: Target) -> None:
    """A worker's whole life."""
    pool, me = memory_at(BEGIN), _worker(END)
    alive, spins = Variable(scalar(True, BOOL)), Variable(scalar(_SPINS_BEFORE_SLEEP))
    for _ in repeat_while(alive):
        spins.value = where(_invoke("drain", BEGIN, END) > 0, 0, spins.value)
        _idle(pool, spins, target)
        with when(spins.value > _SPINS_BEFORE_SLEEP):
            atomic("xchg", pool, me + Worker.ASLEEP, 1)
            call(pool[Pool.ACQUIRE_LOCK], pool[me + Worker.LOCK], 1)
            spins.value = 0
        alive.value = atomic("load", pool, Pool.STOP).equals(0)


def _launch(target: Target) -> None:
    registers, launch = memory_at(BEGIN), memory_at(END)
    units, grain, band, parts, prefers_parts, cycles = (
        registers[word(launch, field)] for field in range(Launch.CYCLES + 1)
    )
    threads, pool = registers[Register.THREADS], memory_at(registers[Register.POOL])
    wanted = maximum(minimum(cycles / _CYCLES_PER_CHUNK, threads), 1)
    rounds = minimum(cycles / (8 * _CYCLES_PER_CHUNK * threads), _CHUNKS_PER_THREAD)
    shares = wanted * where(threads > 1, maximum(rounds, 1), 1)
    grains = _ceil_div(units, grain)
    by_parts = (prefers_parts > 0) | (grains < wanted)
    part_chunks = where(by_parts, maximum(minimum(parts, shares), 1), 1)
    bands = _ceil_div(_ceil_div(units, band), wanted) * where(by_parts, 1, wanted)
    unit_chunks = minimum(maximum(_ceil_div(shares, part_chunks), bands), grains)
    unit_chunks = maximum(unit_chunks, _ceil_div(units, band))
    chunks = unit_chunks * part_chunks

    def describe(job: Buffer, at: int) -> None:
        values = scalar(BEGIN), scalar(END), unit_chunks, part_chunks
        for field, value in zip(Job, values, strict=True):
            job[at + field] = value

    # Each other caller keeps one processor busy.
    team = minimum(threads + 1 - atomic("load", pool, Pool.CALLERS), minimum(wanted, chunks))
    shared = Variable(team > 1)
    with when(shared.value):
        shared.value = atomic("xchg", pool, Pool.OWNED, 1).equals(0)
    with when(shared.value):
        describe(pool, Pool.JOB)
        pool[Pool.DONE] = pool[Pool.FAULT] = 0
        for thread in loop(as_index(team)):
            first, last = (scalar(n) * chunks / team for n in (thread, thread + 1))
            atomic("store", pool, _worker(thread) + Worker.QUEUE, (last << 32) | first)
        for thread in loop(1, as_index(team)):
            asleep = _worker(thread) + Worker.ASLEEP
            with when(atomic("load", pool, asleep).differs(0)):
                atomic("store", pool, asleep, 0)
                call(pool[Pool.RELEASE_LOCK], pool[_worker(thread) + Worker.LOCK])
        _invoke("drain", registers[Register.POOL], 0)
        waiting, spins = Variable(atomic("load", pool, Pool.DONE) < chunks), Variable(scalar(0))
        for _ in repeat_while(waiting):
            _idle(pool, spins, target)
            waiting.value = atomic("load", pool, Pool.DONE) < chunks
        return_value(pool[Pool.FAULT])
        atomic("store", pool, Pool.OWNED, 0)
    with when(~shared.value):
        describe(job := local(INT64, len(Job)), 0)
        for chunk in loop(as_index(chunks)):
            with when((fault := _invoke("run_chunk", address_of(job), chunk)).differs(0)):
                return_value(fault)


_ARITHMETIC: dict[Op, Callable[[Scalar, Scalar], Scalar]] = {
    Op.ADD: Scalar.__add__,
    Op.MULTIPLY: Scalar.__mul__,
    Op.FLOOR_DIVIDE: Scalar.__floordiv__,
    Op.MINIMUM: minimum,
    Op.MAXIMUM: maximum,
    Op.LOAD_WORD: lambda address, _: memory_at(address)[0],
    Op.LOAD_BYTE: lambda address, _: memory_at(address, "uint8")[0].astype(INT64),
}


def _run(target: Target) -> None:
    """Interpret a plan from an instruction on. Returns the one at which it stopped."""
    registers, counter = memory_at(BEGIN), Variable(scalar(END))
    code, pool = memory_at(registers[Register.CODE]), memory_at(registers[Register.POOL])
    atomic("add", pool, Pool.CALLERS, 1)
    running = Variable(scalar(True, BOOL))
    for _ in repeat_while(running):
        at = as_index(counter.value) * INSTRUCTION_WORDS
        op, a = code[at], word(code, at + 1)
        b, c = registers[word(code, at + 2)], registers[word(code, at + 3)]
        counter.value += 1
        for known, compute in _ARITHMETIC.items():
            with when(op.equals(known)):
                registers[a] = compute(b, c)
                if known in (Op.ADD, Op.MULTIPLY):  # A size that wrapped would be too small.
                    running.value = abs(compute(b.astype(float), c.astype(float))) <= 2.0**63
        with when(op.equals(Op.JUMP_IF) & (b > 0)):
            counter.value = a
        with when(op.equals(Op.TRAP_IF)):
            running.value = b >= 0
        with when(op.equals(Op.LAUNCH)):
            fault = _invoke("launch", BEGIN, registers[Register.TABLES] + 8 * a)
            with when((fault | registers[Register.STEPPING]).differs(0)):
                registers[Register.FAULT] = fault
                running.value = False
    atomic("add", pool, Pool.CALLERS, -1)
    return_value(counter.value - 1)


def functions(target: Target) -> dict[str, llvm_ir.Emitted]:
    emitted = {}
    for write in (_run, _work, _launch, _drain, _run_chunk):
        with Kernel() as kernel:
            write(target)
        emitted[write.__name__.lstrip("_")] = llvm_ir.emit(kernel)
    return emitted
