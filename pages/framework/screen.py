"""The visitor's screen, which assets/navigation.js tells with every request."""

from flask import request


def is_narrow() -> bool:
    """Whether it is a phone's. A figure cannot follow a media query, so it is drawn to suit."""
    return bool(request.json.get("narrow"))
