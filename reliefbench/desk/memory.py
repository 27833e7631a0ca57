"""Keeping a process that runs for days from holding on to memory that it has freed."""

import ctypes
import platform
import sys

import pyarrow as pa

_M_ARENA_MAX = -8  # from glibc's malloc.h


def share_one_pool() -> None:
    """Make all threads and Arrow use one pool. With glibc each has its own, which stays at its largest."""
    pa.set_memory_pool(pa.system_memory_pool())
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL("libc.so.6").mallopt(_M_ARENA_MAX, 1)


def release_unused() -> None:
    """Return the pool's free pages to the system."""
    pa.system_memory_pool().release_unused()
