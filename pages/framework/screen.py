"""The visitor's screen, which assets/navigation.js tells with every request."""

from flask import request


def is_narrow() -> bool:
    """Return whether the screen is a phone's. A figure cannot follow a CSS media query."""
    return bool(request.json.get("narrow"))
