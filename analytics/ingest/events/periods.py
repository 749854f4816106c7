"""Reads events' starts and ends, and refuses those that are unclear or cannot be meant."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from ...errors import InputError
from ...model.events import LONGEST_HOURS, MOST_EVENTS, Event
from ..base.api import Choices, OpenQuestion, Option, Question, Source
from ..base.series import DAY, HOUR, MINUTE
from ..base.zones import to_utc, unknown_zone
from ..tables.times import DateOrder, is_date_text, is_epoch, is_serial_date, parse_times
from .rows import WrittenEvent, WrittenTime, event_rows

_LONGEST_NAME = 120
_LONGEST_OVERNIGHT = 12 * HOUR  # With no date for the end, "11:00 to 2:00" is more likely a slip.
_ANY_DAY, _ITS_START = "2000-01-01", 10_957 * DAY  # on which times of day are parsed
_EXCEL_DAY_ZERO = re.compile(r"^(1899-12-3\d|1900-01-0\d) ")
_EITHER_ORDER = re.compile(r"(?<![\d:])\d\d?([-/.])\d\d?\1(\d{4}|\d\d)(?!\d)")
_ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first"}


class _Time(NamedTuple):
    """A start or an end, in milliseconds. With no date, it counts from midnight."""

    value: int
    is_wall: bool  # it gave no offset from UTC
    has_date: bool


def read_events(
    source: Source, zone: str | None, choices: Choices | None = None
) -> tuple[Event, ...]:
    """Return the events in a file, in order and without repeats.

    Args:
        source: A table with the columns `start` and `end`, and perhaps `name`.
        zone: The house's time zone, in which times that carry no offset are read. If it has none,
            times that carry one are refused.
        choices: Only `day_first` counts.

    Raises:
        InputError: It names the row and the cause. It is an OpenQuestion if only the order of day
            and month is in doubt.
    """
    return _events(event_rows(source), zone, choices.day_first if choices else None)


def typed_event(start: str, end: str, name: str, zone: str | None) -> Event:
    """Return an event as typed, such as "2024-07-15 17:00" to "20:00", or raise InputError."""
    row = WrittenEvent("This event", WrittenTime(start.strip()), WrittenTime(end.strip()), name)
    try:
        return _events([row], zone, None)[0]
    except OpenQuestion as error:
        raise InputError(f"{error.question.text} Write them as in 2024-07-15.") from None


def _events(
    rows: Sequence[WrittenEvent], zone: str | None, day_first: bool | None
) -> tuple[Event, ...]:
    if zone is None:
        starts = (each for order in _ORDERS for each in _times([r.start for r in rows], order))
        if any(each and not each.is_wall for each in starts):
            raise unknown_zone("The events' times")
        zone = "UTC"
    places: dict[Event, str] = {}
    spellings: dict[str, str] = {}  # Kinds are told apart by name, and letter case makes no kind.
    for row, period in zip(rows, _in_likely_order(rows, zone, day_first), strict=True):
        name = "".join(filter(str.isprintable, " ".join(row.name.split())))[:_LONGEST_NAME]
        places.setdefault(Event(*period, spellings.setdefault(name.casefold(), name)), row.place)
    if len(places) > MOST_EVENTS:
        raise InputError(f"There are {len(places):,} events, and the limit is {MOST_EVENTS:,}.")
    events = tuple(sorted(places))
    for earlier, later in pairwise(events):
        if later.start < earlier.end:
            raise InputError(
                f"{places[later]}: {later.described(zone)} overlaps {earlier.described(zone)} "
                f"({places[earlier]}). A house has one event at a time, so join them or drop one."
            )
    return events


def _in_likely_order(
    rows: Sequence[WrittenEvent], zone: str, day_first: bool | None
) -> list[tuple[int, int]]:
    """The rows' periods, under the one order of day and month that makes sense of them all."""
    found = (_EITHER_ORDER.search(str(each)) for row in rows for each in (row.start, row.end))
    unclear = next(filter(None, found), None)
    if unclear and unclear[1] == "-" and len(unclear[2]) == 2:
        raise InputError(f"Dates such as {unclear[0]} are unclear. Write years with four digits.")
    if day_first is not None or not unclear or unclear[1] == ".":
        return _periods(rows, zone, "mdy" if day_first is False else "dmy")
    readings = []
    for order in _ORDERS:
        with suppress(InputError):
            readings.append(_periods(rows, zone, order))
    if not readings:  # The row at fault is that under the order which reads the most dates.
        starts = [row.start for row in rows]
        return _periods(rows, zone, min(_ORDERS, key=lambda each: _times(starts, each).count(None)))
    if readings[0] != readings[-1]:
        text = f"Events' dates such as {unclear[0]} could have the day or the month first."
        options = tuple(Option(order == "dmy", label) for order, label in _ORDERS.items())
        raise OpenQuestion(Question("day_first", text, options))
    return readings[0]


def _periods(rows: Sequence[WrittenEvent], zone: str, order: DateOrder) -> list[tuple[int, int]]:
    """Each row's first minute, and the minute after its last."""
    starts = _times([row.start for row in rows], order)
    ends = _times([row.end for row in rows], order)
    spans = [_span(*each) for each in zip(rows, starts, ends, strict=True)]
    given = np.array([(start, end) for start, end, _ in spans], np.int64).ravel()
    is_wall = np.repeat([is_wall for *_, is_wall in spans], 2).astype(np.bool_)
    early, late, exists = to_utc(given, zone)
    for at in np.flatnonzero(is_wall & (~exists | (early != late))).tolist():
        row, how = rows[at // 2], "twice" if exists[at] else "at no time"
        raise InputError(
            f"{row.place}: the clocks of {zone} changed, and showed "
            f"'{row.end if at % 2 else row.start}' {how}. Give its times with offsets from UTC."
        )
    minutes = np.where(is_wall, early, given).reshape(-1, 2) // MINUTE
    return [(start, end) for start, end in minutes.tolist()]


def _span(row: WrittenEvent, start: _Time | None, end: _Time | None) -> tuple[int, int, bool]:
    """A row's start and end in milliseconds, and whether they are on the house's clock."""

    def refusal(cause: str) -> InputError:
        return InputError(f"{row.place}: {cause}.")

    if start is None or end is None:
        side, written = ("start", row.start) if start is None else ("end", row.end)
        if not written.text:
            raise refusal(f"it has no {side}")
        raise refusal(f"its {side}, '{str(written)[:60]}', is not a time such as 2024-07-15 17:00")
    if not start.has_date:
        raise refusal(f"its start, '{row.start}', has no date")
    if start.is_wall != end.is_wall:
        raise refusal("only one of its start and end has an offset from UTC. Give both, or neither")
    length, times = end.value - start.value, f"'{row.start}' to '{row.end}'"
    if not end.has_date or (row.end.date and row.end.date == row.start.date and length <= 0):
        length = length % DAY or DAY
        if length > _LONGEST_OVERNIGHT and start.value % DAY + length > DAY:
            raise refusal(
                f"{times} does not end after it starts. If it runs on, give its end's date"
            )
    elif start.value % DAY == 0 == length % DAY and not re.search("(?i):|[ap]m|\\d{9}", times):
        raise refusal(f"{times} has no times of day. A whole day runs from 00:00 to 24:00")
    if length <= 0:
        raise refusal(f"{times} does not end after it starts")
    if length > LONGEST_HOURS * HOUR:
        raise refusal(f"{times} lasts {length / HOUR:,.0f} hours. The limit is {LONGEST_HOURS}")
    return start.value, start.value + length, start.is_wall


def _times(written: Sequence[WrittenTime], order: DateOrder) -> list[_Time | None]:
    """Each start or end to the nearest minute, or None if it cannot be read."""
    clocks = [_time_of_day(each.text) for each in written]
    texts = [
        f"{_ANY_DAY} {clock}" if clock else each.text
        for each, clock in zip(written, clocks, strict=True)
    ]
    parsed, dates = (
        parse_times(pl.Series(cells, dtype=pl.String), order)
        for cells in (texts, [each.date for each in written])
    )
    found: list[_Time | None] = []
    for at, (each, clock) in enumerate(zip(written, clocks, strict=True)):
        time, day, is_wall = int(parsed.times[at]), int(dates.times[at]), bool(parsed.is_wall[at])
        if not time or (clock and each.date and not day):
            found.append(None)
            continue
        if clock:
            time += day // DAY * DAY - _ITS_START
        if is_wall and each.offset is not None:
            time, is_wall = time - each.offset, False
        found.append(_Time(round(time / MINUTE) * MINUTE, is_wall, bool(day or not clock)))
    return found


def _time_of_day(text: str) -> str | None:
    """A cell that holds no date, as a time of day for the parser. None if it holds one."""
    if not _EXCEL_DAY_ZERO.match(text) and any(
        is_whole(text) for is_whole in (is_date_text, is_epoch, is_serial_date)
    ):
        return None
    return re.sub(r"^(\d\d?)$", r"\1:00", _EXCEL_DAY_ZERO.sub("", text))
