"""Old names, until their importers are renamed."""

from .dependable import DEPENDABLE_QUANTILE as DEPENDABLE
from .dependable import dependable
from .event_days import EventDays as Frames

__all__ = ["DEPENDABLE", "Frames", "dependable"]
