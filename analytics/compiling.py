"""Numba kernels that are compiled once, and then loaded from disk."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator like `numba.njit(**options)`, with a disk cache and without the GIL."""

    def compile_(function: Callable[..., Any]) -> Any:
        # The app imports this package as `analytics`, and a notebook as `coload.analytics`.
        # A cached kernel imports its module by name, so each name needs its own cache files.
        function.__qualname__ = f"{function.__module__.partition('.')[0]}_{function.__qualname__}"
        return njit(cache=True, nogil=True, **options)(function)

    return compile_
