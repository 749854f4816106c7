"""Computed views, kept in each web process's memory. Runs never change, so none goes stale."""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar
from weakref import WeakValueDictionary

from flask_caching.backends import SimpleCache

from services.runs import Run
from services.runtime.memory import CLEARERS

T = TypeVar("T")

# The backend itself, so that services work outside a Flask request too.
cache = SimpleCache(threshold=128, default_timeout=1800)
CLEARERS.append(cache.clear)

# One change of a filter starts several callbacks at once. One computes, and the rest wait for it.
_turns: WeakValueDictionary[str, Lock] = WeakValueDictionary()
_turns_lock = Lock()


def cached(run: Run, key: tuple[object, ...], compute: Callable[[], T]) -> T:
    """A view of a run, by its name and canonical filters. Display names must stay out of it.

    Taking a Run means that the caller has already been allowed to see the house.
    """
    full_key = repr((run.id, *key))
    with _turns_lock:
        turn = _turns.setdefault(full_key, Lock())
    with turn:
        if (found := cache.get(full_key)) is None:
            found = (compute(),)
            cache.set(full_key, found)
    return found[0]
