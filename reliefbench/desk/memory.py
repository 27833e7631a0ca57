"""Keeping a process that runs for days from holding on to memory that it has freed."""

import ctypes

import pyarrow as pa

_M_ARENA_MAX = -8  # from glibc's malloc.h
_C_LIBRARY = ctypes.CDLL(None)


def share_one_pool() -> None:
    """Make all threads and Arrow use one pool. By default each has its own, which stays at its largest."""
    pa.set_memory_pool(pa.system_memory_pool())
    if hasattr(_C_LIBRARY, "mallopt"):
        _C_LIBRARY.mallopt(_M_ARENA_MAX, 1)


def release_unused() -> None:
    """Return the pool's free pages to the system."""
    pa.system_memory_pool().release_unused()
