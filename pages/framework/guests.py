"""The allow-list of callbacks that a guest may call. All others are refused before they run."""

from collections.abc import Callable
from typing import Any

from dash import get_app

_ROUTER = ".._pages_content.children..._pages_store.data.."  # Each page then makes its own check.
_allowed: set[Callable[..., Any]] = set()


def for_guests[Function: Callable[..., Any]](function: Function) -> Function:
    """Let guests call a callback that shows nothing of single days. It goes below @callback."""
    _allowed.add(function)
    return function


def is_for_guests(callback_id: str) -> bool:
    """Return whether a guest may call the callback with this id."""
    wrapper = get_app().callback_map.get(callback_id, {}).get("callback")
    return callback_id == _ROUTER or getattr(wrapper, "__wrapped__", None) in _allowed
