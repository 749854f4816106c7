"""Old names, until their importers are renamed."""

from .suggestions import Suggestion, suggest

__all__ = ["Suggestion", "suggest"]
