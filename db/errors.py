"""What the store raises when the database, and not the request, is at fault."""

from analytics.errors import InputError


class StoreError(InputError):
    """The message is fit for anybody. `detail`, which may name hosts, is for the operator."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = " ".join(detail.split())


class Unavailable(StoreError):
    """The same may well work in a moment."""


class Full(StoreError):
    """There is no room to write."""
