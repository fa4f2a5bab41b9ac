"""The loaded runtime and its threads: Python threads parked in generated code, without the GIL."""

from __future__ import annotations

import atexit
import ctypes
import os
import threading
from functools import cache

import numpy as np

from piragua.backends.native import cache as disk
from piragua.backends.native import jit, system
from piragua.backends.native.bytecode import Pool, Worker
from piragua.backends.native.target import host_target
from piragua.backends.native.workspace import aligned_empty

Entry = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)

_python = ctypes.pythonapi
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_int64)(("PyThread_allocate_lock", _python))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int64, ctypes.c_int)(
    ("PyThread_acquire_lock", _python)
)
_release = ctypes.PYFUNCTYPE(None, ctypes.c_int64)(("PyThread_release_lock", _python))


@cache
def _runtime() -> jit.Library:
    target = host_target()

    def build() -> tuple[bytes, bytes]:
        from piragua.backends.native import machine

        return jit.compile_object(machine.functions(target), target), b""

    code, _ = disk.cached(disk.key("runtime", target), build)
    return jit.Library(code, ["run", "work"], target)


class Team:
    """The caller and `threads` - 1 workers. All models with that thread count share it."""

    def __init__(self, threads: int) -> None:
        self._library = _runtime()
        self.run, work = map(Entry, self._library.addresses)
        words = self._words = aligned_empty(8 * (Pool.WORKERS + threads * Worker.WORDS)).view(
            np.int64
        )
        words[:] = 0
        words[Pool.THREADS], words[Pool.YIELD] = threads, system.yield_address()
        words[Pool.ACQUIRE_LOCK] = system.function_address(_acquire)
        words[Pool.RELEASE_LOCK] = system.function_address(_release)
        self.address: int = words.ctypes.data
        self._workers = {}
        for number in range(1, threads):
            at = Pool.WORKERS + number * Worker.WORDS
            words[at + Worker.LOCK] = lock = _new_lock()
            _acquire(lock, 1)
            thread = threading.Thread(target=work, args=(0, self.address, number), daemon=True)
            thread.name = f"piragua-{number}"
            thread.start()
            self._workers[at] = thread

    def stop(self) -> None:
        """Exit would unmap the code under a running worker."""
        self._words[Pool.STOP] = 1
        for at, thread in self._workers.items():
            while thread.is_alive():
                if self._words[at + Worker.ASLEEP]:
                    self._words[at + Worker.ASLEEP] = 0
                    _release(int(self._words[at + Worker.LOCK]))
                thread.join(0.001)


_teams: dict[int, Team] = {}
_starting = threading.Lock()


def team(threads: int) -> Team:
    if threads not in _teams:
        with _starting:
            if threads not in _teams:
                _teams[threads] = Team(threads)
    return _teams[threads]


@atexit.register
def _stop_all() -> None:
    for running in _teams.values():
        running.stop()


def _forget_all() -> None:
    """A forked child has none of the threads."""
    global _starting
    _teams.clear()
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_all)
