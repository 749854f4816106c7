"""Which of a table's columns give the time, and what they say of its zone and its interval."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ...errors import InputError
from ...model import clock
from ...model.spelling import listed
from ..api import Choices
from ..stream import HOUR
from . import times
from .columns import Columns
from .sheets import NoTable

_TIME = re.compile(r"time|date|epoch|unix|stamp|^ts$|^t$|^dt$|utc|zeit|datum|start|local|changed")
_END = re.compile(r"\b(end|ending|until|to|stop|bis)\b")
_PARTS = ("year|yr|yyyy", "month|mo", "day( of month)?|dy", "hour( ending| of day)?|hr")

Places = tuple[int, ...]


@dataclass(frozen=True)
class TimeColumns:
    used: Places  # one column, or one for each part of a time
    labels: tuple[str, ...]  # of all that could be used, that one first
    timelike: frozenset[int]  # none of these holds readings
    zone: str | None  # of times that carry none, where the file says
    is_end: bool


def find_time(table: Columns, choices: Choices, zone: str | None) -> TimeColumns:
    """`zone` is that of the vendor's times, if it is known."""
    name = table.sheet.file.name
    if sum(bool(times.TIME_OF_DAY.fullmatch(each)) for each in table.labels) >= 24:
        raise InputError(
            f"{name} has a row for each day and a column for each time of day. "
            "Export it with a row for each time instead."
        )
    has_zone = bool(choices.timezone) or choices.own_timezone != "UTC"
    candidates, timelike = _candidates(table, prefer_exact=has_zone and not zone)
    labels = {" + ".join(table.labels[at] for at in each): each for each in candidates}
    if choices.time_column:
        used = labels.get(choices.time_column) or (table.find(choices.time_column),)
    elif candidates:
        used = candidates[0]
    else:
        raise NoTable(f"{name} has no column of dates and times: {listed(table.labels)}.")
    heading = " ".join(table.labels[at] for at in used)
    return TimeColumns(
        used,
        tuple(sorted(labels, key=lambda label: labels[label] != used)),
        frozenset({*timelike, *used}),
        zone or _zone_in(heading) or _zone_of_cells(table, used[-1]),
        any(_END.search(table.words[at]) for at in used) or _reaches_24(table, used),
    )


def check_one_clock(table: Columns, time: TimeColumns, values: list[int]) -> None:
    """Refuse tables pasted side by side, as each one's readings belong to its own times."""
    leads = [at - 1 for at in values if at - 1 in time.timelike]
    for first, second in pairwise(table.cells[at] for at in leads):
        is_alike = len({re.sub(r"\d+", "0", each[0]) for each in (first, second)}) == 1
        if is_alike and len(set(second)) > 1 and any(map(str.__ne__, first, second)):
            raise InputError(
                f"{table.sheet.file.name} has tables side by side, each with its own times. "
                "Save each as its own file, and upload them together."
            )


def _candidates(table: Columns, prefer_exact: bool) -> tuple[list[Places], set[int]]:
    """The ways to read a row's time, best first, and every column that holds part of one."""
    words, every = table.words, table.every
    named = [at for at in every if _TIME.search(words[at]) or not (at or words[at])]
    clocks = [at for at in every if table.mostly(at, times.TIME_OF_DAY.fullmatch)]
    stamps = [at for at in every if at not in clocks and table.mostly(at, times.is_stamp)]
    epochs = [at for at in (named if stamps else named or [0]) if table.mostly(at, times.is_epoch)]
    serials = [at for at in named if words[at] and table.mostly(at, times.is_serial)]

    def is_date(at: int) -> bool:
        texts = (each.removesuffix(" 00:00:00") for each in table.cells[at])
        return not any(re.search(r"[ T_]\d\d?[:.h]\d|\d:\d|[ T_]\d\d-", each) for each in texts)

    def rank(columns: Places) -> tuple[bool, ...]:
        at, first = columns[-1], table.cells[columns[-1]][0]
        is_fixed = len(columns) == 1 and len(set(table.cells[at])) == 1
        is_exact = at in epochs or bool(re.search(r":\d\d(\.\d+)? ?(Z|[+-][\d:]+)$", first))
        is_vague = len(columns) == 1 and at in stamps and is_date(at)
        return is_vague, is_fixed, prefer_exact and not is_exact, bool(_END.search(words[at]))

    *date, hour = map(table.headed, _PARTS)
    dates = [sum(date, ())] if all(date) else []
    dates[:0] = [(day,) for day in stamps + serials if is_date(day)]
    minute = "minute" if "max" in words else "minute|min"
    finer = sum(takewhile(bool, map(table.headed, (minute, "second|sec"))), ())
    pairs = [(*day, at) for day in dates for at in clocks]
    parts = [day + hour + finer for day in dates if hour and not clocks]
    found = [*pairs, *((at,) for at in stamps + epochs + serials), *parts]
    return sorted(found, key=rank), {*clocks, *(at for each in found for at in each)}


def _reaches_24(table: Columns, used: Places) -> bool:
    hour = [at for at in table.headed(_PARTS[-1]) if at in used] or used[-1:]
    return any(re.search(r"(^|[ T])24:00|^24$", cell) for cell in table.cells[hour[0]])


def _zone_in(heading: str) -> str | None:
    for word in re.findall(r"[A-Za-z]+/[\w/+-]+", heading):
        if zone := clock.zone_names().get(word.lower()):
            return zone
    if match := re.search(r"(?<![a-z])(?:utc|gmt)([+-][\d:]+)?(?![a-z])", heading.lower()):
        hours, rest = divmod(times.offset_in(match[1] or "z") or 0, HOUR)
        return clock.zone_names().get(f"etc/gmt{-hours:+}") if hours or rest else "UTC"
    return None


def _zone_of_cells(table: Columns, time: int) -> str | None:
    """The zone that a column of its own names, or that follows each time."""
    zones = {cell for at in table.headed("time ?zone|tz") for cell in table.cells[at]}
    suffixes = (re.search(times.ZONE_SUFFIX, cell) for cell in table.cells[time])
    zones |= {each[0].strip(" []") for each in suffixes if each}
    return clock.zone_names().get(zones.pop().lower()) if len(zones) == 1 else None
