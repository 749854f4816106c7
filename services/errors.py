"""Refusals whose message is fit to show."""

from analytics.errors import InputError
from db.errors import StoreError as StoreError  # for pages, which do not reach into db


class NotFound(InputError):
    """It never existed, or has been deleted."""


class Conflict(InputError):
    """The request was sound, but the state that it meets is not the one that it expects."""


class Forbidden(InputError):
    """The one who asks may not have this."""


class TooMany(InputError):
    """A limit on how often has been reached."""


class TooLarge(InputError):
    """A limit on size has been passed."""
