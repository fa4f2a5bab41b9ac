"""Memory that ends at a page which faults, so that an access past a tensor kills the test."""

import ctypes
import mmap

import numpy as np

_PAGE = mmap.PAGESIZE


def guarded_bytes(size, alignment=64):
    pages = -(-size // _PAGE) + 1
    memory = mmap.mmap(-1, (pages + 2) * _PAGE)
    everything = np.frombuffer(memory, np.uint8)
    for page in (0, pages + 1):
        address = ctypes.c_void_p(everything.ctypes.data + page * _PAGE)
        assert ctypes.CDLL(None).mprotect(address, _PAGE, 0) == 0
    start = ((pages + 1) * _PAGE - size) // alignment * alignment
    block = everything[start : start + size]
    block[:] = 0xFF  # NaNs, so that reading what was never written shows.
    return block


def guarded(array):
    copy = guarded_bytes(array.nbytes, array.itemsize).view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
