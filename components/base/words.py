"""Numbers, dates and hours as they are written on screen."""

import math
from datetime import date

DASH = "–"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def span(first: date, last: date) -> str:
    return day(first) if first == last else f"{day(first)} to {day(last)}"


def hour(clock_hour: int) -> str:
    return f"{clock_hour:02}:00"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def percent(ratio: float | None, digits: int = 0) -> str:
    """A ratio with no cases is a dash, not 0."""
    return DASH if ratio is None or math.isnan(ratio) else f"{ratio:.{digits}%}"


def amount(value: float) -> str:
    """Three figures or so: 1,234, 12.3 or 0.12."""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 2}f}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(name: str, most: int = 26) -> str:
    """For an axis. The middle goes, as long names often differ only at their end."""
    return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"


def some(names: list[str], most: int = 4) -> str:
    """The first few, and how many more."""
    more = len(names) - most
    return listed([*names[:most], f"{more:,} more"] if more > 1 else names)
