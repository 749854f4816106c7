"""A record's outages and missing days, in words."""

from analytics.model.days import DayCount
from components.base import words
from components.base.units import duration

_ROUNDED_FROM = 10  # hours, under which the minutes are given too


def outage_text(outages: list[tuple[str, float]]) -> str:
    """Return a summary of outages, each given as its local start and its length in hours."""
    hours = sum(hours for _, hours in outages)
    length = f"{hours:,.0f} hours" if hours >= _ROUNDED_FROM else duration(60 * hours)
    return (
        f"{words.counted(len(outages), 'outage')}, {length} in all. The mains and every channel "
        "read 0 or stood frozen, so these minutes count as unknown, not as off."
    )


def missing_text(days: DayCount) -> str:
    """Return how many of a record's days have no readings, given the count of every day."""
    if not days.silent:
        return "Every day has readings."
    verb = "has" if days.silent == 1 else "have"
    return f"{days.silent:,} of the {days.silent + days.counted:,} days {verb} no usable readings."
