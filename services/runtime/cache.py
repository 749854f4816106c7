"""What a process keeps in order not to compute it twice. Runs never change, so none goes stale.

Computed views go through Flask-Caching, wherever COLOAD_CACHE says. Houses and models are too large
to copy on each use, so they stay in the process, as do the last few large views. All of it is
dropped when a house is deleted.
"""

import functools
import logging
import pickle
from collections.abc import Callable
from importlib.util import find_spec
from threading import Lock
from typing import Any, Protocol, cast
from weakref import WeakValueDictionary

lazy from flask import Flask
lazy from flask_caching import Cache
lazy from flask_caching.backends.base import BaseCache

from analytics.errors import InputError
from services.runtime.release import release
from services.runtime.settings import REDIS, settings

LARGE_BYTES = 2**25  # The counts of every pair in every hour pass this at about 150 appliances.
MOST_LARGE = 4  # the hourly and the daily counts of two periods, which a comparison needs at once

_remembered: list[Any] = []
_large: dict[str, tuple[Any]] = {}  # the least recently used first
_large_lock = Lock()
# One change of a filter starts several callbacks at once. One computes, and the rest wait for it.
_turns: WeakValueDictionary[str, Lock] = WeakValueDictionary()
_turns_lock = Lock()

log = logging.getLogger(__name__)


class _Run(Protocol):
    @property
    def pin(self) -> str: ...


@functools.cache
def views() -> BaseCache:
    """The configured cache of views. It has a Flask app of its own, so commands can use it too."""
    chosen = settings()
    kind = "RedisCache" if chosen.cache.startswith(REDIS) else "FileSystemCache"
    if kind == "RedisCache" and not find_spec("redis"):
        raise InputError("COLOAD_CACHE names a Redis server, which needs: pip install redis")
    config = {
        "CACHE_TYPE": "SimpleCache" if chosen.cache == "memory" else kind,
        "CACHE_DIR": f"{chosen.cache}/coload-views",  # of its own, as clearing empties it
        "CACHE_REDIS_URL": chosen.cache,
        "CACHE_KEY_PREFIX": "coload:",
        "CACHE_THRESHOLD": chosen.cache_views,
        "CACHE_DEFAULT_TIMEOUT": chosen.cache_seconds,
    }
    with Flask(__name__).app_context() as context:
        return Cache(context.app, config=config).cache


def cached[T](run: _Run, key: tuple[object, ...], compute: Callable[[], T]) -> T:
    """`compute()`, or what it gave before for the same run, weather and key.

    The key is the view's name and settings, and never holds display names, which can change.
    Having a Run means that the caller is allowed to see the house.
    """
    full_key = repr((release(), run.pin, *key))  # A shared cache outlives an upgrade.
    with _turns_lock:
        turn = _turns.setdefault(full_key, Lock())
    with turn:
        if not (found := _large_view(full_key) or _tried(views().get, full_key)):
            found = (compute(),)
            if _size(found) < LARGE_BYTES:
                _tried(views().set, full_key, found)
            else:
                _large_view(full_key, found)
    return found[0]


def remembered[Function: Callable[..., Any]](most: int) -> Callable[[Function], Function]:
    """A decorator like `lru_cache(most)`, whose entries `forget_everything` drops."""

    def decorate(function: Function) -> Function:
        _remembered.append(functools.lru_cache(most)(function))
        return cast(Function, _remembered[-1])

    return decorate


def forget_everything() -> None:
    """Drop every view, house and model, so that no household's data outlives its deletion."""
    _tried(views().clear)
    with _large_lock:
        _large.clear()
    for function in _remembered:
        function.cache_clear()


def _large_view(key: str, new: tuple[Any] | None = None) -> tuple[Any] | None:
    """The large view that is kept under a key, if any, or the `new` one, which is then kept."""
    with _large_lock:
        if found := _large.pop(key, new):
            _large[key] = found
        if len(_large) > MOST_LARGE:
            del _large[next(iter(_large))]
    return found


def _size(value: object) -> int:
    """Its bytes when pickled. Arrays are measured, and not copied."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(each.raw().nbytes for each in arrays)


def _tried(action: Callable[..., Any], *arguments: object) -> Any:
    """A cache that is out of reach makes pages slower, and does not stop them."""
    try:
        return action(*arguments)
    except Exception as error:
        log.warning("The cache could not be used: %s", type(error).__name__)
        return None
