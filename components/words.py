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


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
