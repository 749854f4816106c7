"""Numbers, dates and hours as they are written on screen."""

import math
from datetime import date

DASH = "–"


def day(when: date) -> str:
    """Return a date such as "3 Jan 2024"."""
    return f"{when.day} {when:%b %Y}"


def span(first: date, last: date) -> str:
    """Return a range of days such as "3 Jan 2024 to 9 Jan 2024", or one day alone."""
    return day(first) if first == last else f"{day(first)} to {day(last)}"


def hour(clock_hour: int) -> str:
    """Return an hour of the day such as "07:00"."""
    return f"{clock_hour:02}:00"


def counted(count: int, one: str, many: str = "") -> str:
    """Return a count with its noun, such as "2 days". `many` is an irregular plural."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def percent(ratio: float | None, digits: int = 0) -> str:
    """Return a fraction as a percentage, or a dash if it is None or NaN."""
    return DASH if ratio is None or math.isnan(ratio) else f"{ratio:.{digits}%}"


def amount(value: float) -> str:
    """Return a number with about three figures, such as 1,234, 12.3 or 0.12."""
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 1 else 2}f}"


def listed(names: list[str]) -> str:
    """Return names as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(name: str, most: int = 26) -> str:
    """Return a name of at most `most` letters. The middle goes, as names often differ last."""
    return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"


def some(names: list[str], most: int = 4, total: int = 0) -> str:
    """Return about `most` of the names and a count of the rest, such as "a, b and 3 more".

    With a `total`, the names need only be the first `most` + 1 of so many.
    """
    more = (total or len(names)) - most
    return listed([*names[:most], f"{more:,} more"] if more > 1 else names)
