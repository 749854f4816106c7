"""Things that a callback does to the whole window."""

from typing import Any

from dash import set_props


def notify(message: str, problem: bool = False) -> None:
    """Show a passing message. That of a `problem` is red, and stays longer."""
    look = {"color": "red" if problem else None, "autoClose": 10_000 if problem else 4_000}
    # The message is its id, so that several callbacks with one complaint show it once.
    set_props("notifications", {"sendNotifications": [_notification(message, message) | look]})


def go_to(path: str) -> None:
    """Open another page, or draw this one afresh."""
    set_props("destination", {"data": path})


def go_on(origin: str, path: str, otherwise: Any = None) -> None:
    """Open `path` when background work ends, but only if the visitor is still at `origin`.

    If they are not, the message `otherwise` stays up until they dismiss it or open `path`.
    """
    message = _notification(path, otherwise) | {"autoClose": False} if otherwise else None
    set_props("destination", {"data": {"origin": origin, "path": path, "message": message}})


def _notification(id_: str, message: Any) -> dict[str, Any]:
    dismiss = {"aria-label": "Dismiss"}
    return {"id": id_, "action": "show", "message": message, "closeButtonProps": dismiss}
