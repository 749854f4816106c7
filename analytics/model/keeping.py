"""Results that many analyses ask of one house, which are worked out once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from weakref import WeakKeyDictionary

from .house import House


def kept_with_house[Function: Callable[..., Any]](
    latest_only: bool = False,
) -> Callable[[Function], Function]:
    """A decorator that keeps `function(house, *arguments)` for as long as the house lives.

    Callers share the result, so they must not change it. It must not hold the house, which would
    then live for ever. A large one is kept for the `latest_only` of the houses.
    """

    def decorate(function: Function) -> Function:
        kept: WeakKeyDictionary[House, dict[object, object]] = WeakKeyDictionary()

        @wraps(function)
        def keeping(house: House, *arguments: object) -> object:
            if latest_only and house not in kept:
                kept.clear()
            if arguments not in (own := kept.setdefault(house, {})):
                own[arguments] = function(house, *arguments)
            return own[arguments]

        return cast(Function, keeping)

    return decorate
