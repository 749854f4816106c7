"""Refusals whose message is fit to show."""

from analytics.errors import InputError


class NotFound(InputError):
    """It never existed, or has been deleted."""


class Conflict(InputError):
    """The request was sound, but the state that it meets is not the one that it expects."""
