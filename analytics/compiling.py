"""Numba kernels that are compiled once, and then loaded from disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator like `numba.njit(**options)`, with a disk cache and without the GIL."""

    def compile_(function: Callable[..., Any]) -> Any:
        # The app imports this package as `analytics`, and a notebook as `coload.analytics`.
        # A cached kernel imports its module by name, so each name needs its own cache files.
        function.__qualname__ = f"{function.__module__.partition('.')[0]}_{function.__qualname__}"
        compiled = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # With no folder to write to, each process compiles anew.
            compiled.enable_caching()
        return compiled

    return compile_
