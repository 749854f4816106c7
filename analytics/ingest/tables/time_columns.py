"""Finds the columns that give a table's times, and what they say of the zone and the interval."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ...errors import InputError
from ...model import clock
from ...model.spelling import listed
from ..base.api import Choices
from ..base.series import HOUR
from . import times
from .preview import TablePreview
from .raw import NoTable

_TIME = re.compile(r"time|date|epoch|unix|stamp|^ts$|^t$|^dt$|utc|zeit|datum|start|local|changed")
_END = re.compile(r"\b(end|ending|until|to|stop|bis)\b")
_PARTS = ("year|yr|yyyy", "month|mo", "day( of month)?|dy", "hour( ending| of day)?|hr")

Positions = tuple[int, ...]


@dataclass(frozen=True)
class TimeColumns:
    """Where a table's times are, and how they are meant."""

    used: Positions  # one column, or one for each part of a time
    labels: tuple[str, ...]  # of each way to read the time, the one in use first
    all_columns: frozenset[int]  # that hold any part of a time, and so no readings
    zone: str | None  # of times that carry none, where the file says
    is_end: bool  # a row's time ends its interval
    lacks_year: bool = False


def find_time_columns(table: TablePreview, choices: Choices, zone: str | None) -> TimeColumns:
    """Return the time columns that the analyst chose, or else the best that the table has.

    `zone` is that of the vendor's times, if it is known. Raises NoTable if no column holds times.
    """
    name = table.raw.file.name
    if sum(bool(times.TIME_OF_DAY.fullmatch(each)) for each in table.labels) >= 24:
        raise InputError(
            f"{name} has a column for each time of day, which is read only from text or Excel, "
            "and with the times side by side. Export it with a row for each time instead."
        )
    has_zone = bool(choices.timezone) or choices.own_timezone not in (None, "UTC")
    is_given = choices.source_timezone or zone
    candidates, all_columns = _candidates(
        table, prefer_exact=has_zone and not zone, avoid_utc=not (has_zone or is_given)
    )
    labels = {" + ".join(table.labels[col] for col in each): each for each in candidates}
    if choices.time_column:
        used = labels.get(choices.time_column) or (table.find(choices.time_column),)
    elif candidates:
        used = candidates[0]
    else:
        raise NoTable(f"{name} has no column of dates and times: {listed(table.labels)}.")
    heading = " ".join(table.labels[col] for col in used)
    return TimeColumns(
        used,
        tuple(sorted(labels, key=lambda label: labels[label] != used)),
        frozenset({*all_columns, *used}),
        zone or _zone_in_heading(heading) or _zone_of_cells(table, used[-1]),
        any(_END.search(table.words[col]) for col in used) or _has_hour_24(table, used),
        len(used) == 1 and table.mostly(used[0], times.YEARLESS.fullmatch),
    )


def check_not_side_by_side(table: TablePreview, time: TimeColumns, values: list[int]) -> None:
    """Raise InputError if the columns at `values` are of several tables with their own times."""
    beside = [col - 1 for col in values if col - 1 in time.all_columns]
    for first, second in pairwise(table.cells[col] for col in beside):
        is_alike = len({re.sub(r"\d+", "0", each[0]) for each in (first, second)}) == 1
        if is_alike and len(set(second)) > 1 and any(map(str.__ne__, first, second, strict=False)):
            raise InputError(
                f"{table.raw.file.name} has tables side by side, each with its own times. "
                "Save each as its own file, and upload them together."
            )


def _candidates(
    table: TablePreview, prefer_exact: bool, avoid_utc: bool
) -> tuple[list[Positions], set[int]]:
    """The ways to read a row's time, best first, and every column that holds part of one.

    If `prefer_exact`, times that fix an instant come before wall-clock times. If `avoid_utc`,
    times that show the house's own clock come before those in UTC.
    """

    def holding(test: Callable[[str], object], columns: Iterable[int]) -> list[int]:
        return [col for col in columns if table.mostly(col, test)]

    words, every = table.words, table.positions
    named = [col for col in every if _TIME.search(words[col]) or not (col or words[col])]
    clocks = holding(times.TIME_OF_DAY.fullmatch, every)
    texts = holding(times.is_date_text, (col for col in every if col not in clocks))
    epochs = holding(times.is_epoch, named if texts else named or [0])
    serials = holding(times.is_serial_date, (col for col in named if words[col]))

    def rank(columns: Positions) -> tuple[bool, ...]:
        col, first = columns[-1], table.cells[columns[-1]][0]
        lacks_clock = len(columns) == 1 and col in texts and _is_date_only(table, col)
        is_constant = len(columns) == 1 and len(set(table.cells[col])) == 1
        is_exact = col in epochs or bool(re.search(r":\d\d(\.\d+)? ?(Z|[+-][\d:]+)$", first))
        is_end = bool(_END.search(words[col]))
        is_utc = col in epochs or first.endswith("Z") or _zone_in_heading(words[col]) == "UTC"
        is_worse = (prefer_exact and not is_exact) or (avoid_utc and is_utc)
        return lacks_clock, is_constant, is_worse, is_end

    date_parts, clock_parts = _part_columns(table)
    dates: list[Positions] = [(col,) for col in texts + serials if _is_date_only(table, col)]
    dates += [date_parts] if date_parts else []
    with_clock = [(*day, col) for day in dates for col in clocks]
    with_parts = [day + clock_parts for day in dates if clock_parts and not clocks]
    found = [*with_clock, *((col,) for col in texts + epochs + serials), *with_parts]
    return sorted(found, key=rank), {*clocks, *(col for each in found for col in each)}


def _is_date_only(table: TablePreview, col: int) -> bool:
    texts = (each.removesuffix(" 00:00:00") for each in table.cells[col])
    return not any(re.search(r"[ T_]\d\d?[:.h]\d|\d:\d|[ T_]\d\d-", each) for each in texts)


def _part_columns(table: TablePreview) -> tuple[Positions, Positions]:
    """The columns of the year, month and day, and of the hour and finer. Either may be empty."""
    *date, hour = map(table.find_matching, _PARTS)
    minute = "minute" if "max" in table.words else "minute|min"  # Beside "max", "min" is a value.
    clock_parts = takewhile(bool, [hour, *map(table.find_matching, (minute, "second|sec"))])
    return sum(date, ()) if all(date) else (), sum(clock_parts, ())


def _has_hour_24(table: TablePreview, used: Positions) -> bool:
    """Whether the hours run to 24, which shows that times end their intervals."""
    hour = [col for col in table.find_matching(_PARTS[-1]) if col in used] or used[-1:]
    pattern = r"(^|(?<![-o])[ T])24:00|^24$"  # but not as the end of "23:00 - 24:00"
    return any(re.search(pattern, cell) for cell in table.cells[hour[0]])


def _zone_in_heading(heading: str) -> str | None:
    for word in re.findall(r"[A-Za-z]+/[\w/+-]+", heading):
        if zone := clock.zone_names().get(word.lower()):
            return zone
    if match := re.search(r"(?<![a-z])(?:utc|gmt)([+-][\d:]+)?(?![a-z])", heading.lower()):
        hours, rest = divmod(times.parse_offset(match[1] or "z") or 0, HOUR)
        return clock.zone_names().get(f"etc/gmt{-hours:+}") if hours or rest else "UTC"
    return None


def _zone_of_cells(table: TablePreview, time: int) -> str | None:
    """The zone that a column of its own names, or that follows each time."""
    zones = {cell for col in table.find_matching("time ?zone|tz") for cell in table.cells[col]}
    suffixes = (re.search(times.ZONE_SUFFIX, cell) for cell in table.cells[time])
    zones |= {each[0].strip(" []") for each in suffixes if each}
    return clock.zone_names().get(zones.pop().lower()) if len(zones) == 1 else None
