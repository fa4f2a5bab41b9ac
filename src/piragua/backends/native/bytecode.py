"""The layout of what the plan, the generated runtime and Python share, in 64-bit words."""

from __future__ import annotations

from enum import IntEnum

INSTRUCTION_WORDS = 4
MAX_ARGUMENTS = 512


class Op(IntEnum):
    """An instruction is (op, a, b, c), and r[n] is register n. An overflow returns to Python."""

    ADD = 0  # r[a] = r[b] + r[c]
    MULTIPLY = 1
    FLOOR_DIVIDE = 2
    MINIMUM = 3
    MAXIMUM = 4
    LOAD_WORD = 5  # r[a] = the int64 at the address r[b]
    LOAD_BYTE = 6
    JUMP_IF = 7  # Go to instruction a if r[b] > 0.
    TRAP_IF = 8  # Return to Python if r[b] < 0; it may resume at the next instruction.
    LAUNCH = 9  # Run the launch at word a of the tables, and return to Python if it fails.


class Register(IntEnum):
    """The registers that every plan has."""

    ZERO = 0
    CODE = 1
    TABLES = 2
    KERNELS = 3  # The address of a table of function addresses.
    CONSTANTS = 4
    THREADS = 5
    POOL = 6
    STEPPING = 7  # If set, every launch returns to Python, which times it.
    FAULT = 8  # 1 + the position, in its launch, of a kernel that met a bad index.
    FIRST_FREE = 9


class Launch(IntEnum):
    """A launch runs its kernels in turn on each chunk of `UNITS`. All but the last name registers.

    Per kernel there follow: its number; its rows per unit and its parts per part (registers); its
    argument count; and per argument two registers: the value, and for scratch its bytes per unit.
    """

    UNITS = 0
    GRAIN = 1  # Chunks start at multiples of this.
    BAND = 2  # The most units that the scratch buffers hold; a multiple of the grain.
    PARTS = 3
    PREFERS_PARTS = 4  # If positive, parts are shared out before units are.
    CYCLES = 5
    SCRATCH_BYTES = 6  # Per thread.
    KERNEL_COUNT = 7


class Pool(IntEnum):
    """Words that different threads write lie in different cache lines."""

    THREADS = 0
    STOP = 1
    ACQUIRE_LOCK = 2
    RELEASE_LOCK = 3
    YIELD = 4
    CALLERS = 16
    OWNED = 17
    JOB = 32
    DONE = 48
    FAULT = 49
    WORKERS = 64


class Job(IntEnum):
    REGISTERS = 0
    LAUNCH = 1
    UNIT_CHUNKS = 2
    PART_CHUNKS = 3


class Worker(IntEnum):
    QUEUE = 0  # end << 32 | next: the chunks that this worker takes first.
    ASLEEP = 16
    LOCK = 17
    WORDS = 32
