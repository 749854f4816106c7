"""Old names, until their importers are renamed."""

from .impact import LoadImpact as Outcome

__all__ = ["Outcome"]
