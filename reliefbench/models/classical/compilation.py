"""Compiling the solvers' inner loops with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` for code that runs in threads. The machine code is cached if any folder can be written."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(function, nogil=True, cache=True, **options)
        except RuntimeError:  # a read-only install and home folder: each process compiles for itself
            return njit(function, nogil=True, **options)

    return decorate
