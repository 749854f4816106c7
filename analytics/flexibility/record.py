"""Old names, until their importers are renamed."""

from .load_history import LoadHistory as Record

__all__ = ["Record"]
