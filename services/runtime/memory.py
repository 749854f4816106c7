"""Household data that a process keeps in memory, and must drop when a house is deleted."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

CLEARERS: list[Callable[[], object]] = []


def remembered(most: int) -> Callable[[F], F]:
    """An `lru_cache` that `forget_everything` reaches."""

    def decorate(function: F) -> F:
        kept = lru_cache(most)(function)
        CLEARERS.append(kept.cache_clear)
        return cast(F, kept)

    return decorate


def forget_everything() -> None:
    for clear in CLEARERS:
        clear()
