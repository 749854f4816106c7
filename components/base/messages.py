"""Things that a callback does to the whole window."""

from dash import set_props


def notify(message: str, problem: bool = False) -> None:
    """Show a passing message. That of a `problem` is red, and stays longer."""
    notification = {
        "id": message,  # so that several callbacks with one complaint show it once
        "action": "show",
        "message": message,
        "color": "red" if problem else None,
        "autoClose": 10_000 if problem else 4_000,
        "closeButtonProps": {"aria-label": "Dismiss"},
    }
    set_props("notifications", {"sendNotifications": [notification]})


def go_to(path: str) -> None:
    """Open another page, or draw this one afresh."""
    set_props("destination", {"data": path})
