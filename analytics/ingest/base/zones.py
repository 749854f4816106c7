"""Time zones: converting wall-clock times to UTC, and choosing the zone in which to show hours."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ...model import clock
from .context import ImportContext
from .series import MINUTE, Dataset, Times, Values

_QUARTER = clock.QUARTER * MINUTE
_STEP_BACK = 10 * MINUTE  # A smaller step back in time is rows a little out of order.
_SOUTHERN_CLOCK_CHANGE = 4, True, 7, 2  # in April, its first week, on Sunday, from 02:00
_UTC_NAMES = re.compile(r"(Etc/)?(UTC|UCT|GMT([+-]?0)?|Universal|Zulu|Greenwich)")
_COMMON_ZONES = (
    "America/New_York America/Chicago America/Denver America/Los_Angeles Europe/London "
    "Europe/Berlin Europe/Athens Australia/Sydney Australia/Adelaide Pacific/Auckland Asia/Kolkata "
    "America/Phoenix Australia/Brisbane"
)


def to_utc(wall: Times, zone: str) -> tuple[Times, Times, NDArray[np.bool_]]:
    """Convert wall-clock times in an IANA zone to UTC, both in milliseconds.

    Returns three arrays as long as `wall`: the earliest instant at which the clock showed each
    time, the latest, and whether it ever did. The first two differ only in the hour that autumn
    repeats.
    """
    # Rows mostly come in order, so converting one time for each run in a quarter saves the most.
    quarters = wall // _QUARTER * _QUARTER
    starts = np.flatnonzero(np.diff(quarters, prepend=-1))
    lengths, clocks = np.diff(starts, append=len(wall)), pl.Series(quarters[starts])
    first, last = (
        clocks.cast(pl.Datetime("ms"))
        .dt.replace_time_zone(zone, ambiguous=which, non_existent="null")
        .cast(pl.Int64)
        - clocks
        for which in ("earliest", "latest")
    )
    early, late = (wall + each.fill_null(0).to_numpy().repeat(lengths) for each in (first, last))
    return early, late, first.is_not_null().to_numpy().repeat(lengths)


def standard_offset(zone: str, time: int) -> int:
    """Return a zone's offset from UTC without daylight saving, in the year of `time`, all in ms."""
    year = datetime.fromtimestamp(time / 1000, UTC).year
    seasons = (datetime(year, month, 15, tzinfo=ZoneInfo(zone)).utcoffset() for month in (1, 7))
    return min(each or timedelta() for each in seasons) // timedelta(milliseconds=1)


def is_second_pass(times: Times, values: Values, opens_file: bool) -> NDArray[np.bool_]:
    """Return which rows of one repeated autumn hour came after the clocks went back.

    The rows are in the order in which they were written. If no time appears twice, all are in the
    second pass if `opens_file`, and otherwise in the first.
    """
    back = np.diff(times, prepend=times[0]) <= -_STEP_BACK
    is_doubled = back.sum() == 3 and len(times) > 8  # four passes, of over two rows each
    if back.sum() == 1 or is_doubled:
        return back.cumsum() % 2 == 1
    if len(np.unique(times)) == len(times):
        return np.full(len(times), opens_file)
    # The order shows no step back, as with hourly or sorted rows: a time's first value is first.
    rows = pl.DataFrame({"time": times, "value": values})
    same = pl.col("value") == pl.col("value").first()
    later = pl.when(same.all()).then(pl.int_range(pl.len()) > 0).otherwise(~same)
    return rows.select(later.over("time")).to_series().to_numpy()


def display_zone(dataset: Dataset, context: ImportContext) -> str:
    """Return the zone in which to show hours: as chosen, as the files suggest, or the analyst's."""
    return context.choices.timezone or _suggested_zone(dataset, context) or context.local_zone


def check_one_clock(context: ImportContext) -> None:
    """Raise OpenQuestion if times with and without a zone cannot be lined up, as none was given."""
    if context.has_plain_times and context.has_instants:
        _ask_zone("Some times are in UTC or have an offset from it, and others do not", context)


def check_clock_changes(repeated: Collection[int], context: ImportContext) -> None:
    """Raise OpenQuestion if times with no zone repeat as those of Australia and New Zealand do.

    `repeated` has the hours since 1970 in which one time has several readings. Such a house's
    seasons are not the northern ones that go with UTC.
    """
    hours = (datetime.fromtimestamp(3600 * each, UTC) for each in repeated)
    when = {(each.month, each.day <= 7, each.isoweekday(), each.hour) for each in hours}
    if context.has_plain_times and when == {_SOUTHERN_CLOCK_CHANGE}:
        _ask_zone("The clocks go back in April, as they do south of the equator", context)


def _ask_zone(cause: str, context: ImportContext) -> None:
    if not (context.choices.timezone or context.choices.own_timezone):
        text = f"{cause}. Peak hours, rules and seasons need the house's own time zone."
        options = {"America/Chicago": "a house there (or any other zone)", "UTC": "hours in UTC"}
        context.ask("timezone", text, options)


def unknown_zone(what: str) -> InputError:
    """Return the refusal of `what` for a house whose hours are only those that its files wrote."""
    return InputError(
        f"{what} are in UTC or have an offset from it, but the house's carry no zone, so the two "
        "cannot be lined up. Give the house's zone: with --timezone or `timezone` as its files are "
        "read, or later on its Data page or with `coload correct --source-timezone`."
    )


def zone_assumptions(dataset: Dataset, context: ImportContext) -> list[str]:
    """Return the import report's sentences on how times were read and how hours are shown."""
    shown = display_zone(dataset, context)
    sentences = [f"Times that carry no zone are read as {zone}." for zone in context.wall_zones]
    if context.choices.timezone:
        return sentences
    if _suggested_zone(dataset, context):
        return [*sentences, f"Hours are shown in {shown}, as no time zone was chosen."]
    if shown != "UTC":
        why = "your computer's time zone, as the files suggest none"
        return [*sentences, f"Hours are shown in {shown}, {why}."]
    if context.has_plain_times and not context.has_instants:
        return ["The times carry no zone, so hours are shown as the files write them, called UTC."]
    return [*sentences, "Hours are shown in UTC, as no time zone was chosen."]


def _suggested_zone(dataset: Dataset, context: ImportContext) -> str | None:
    """The zone that the format or the times suggest. UTC does not say where a house is."""
    named = (dataset.timezone, context.choices.source_timezone)
    if zone := next((each for each in named if each and not _UTC_NAMES.fullmatch(each)), None):
        return zone
    return zone_with_offsets(context.offsets, context.choices.own_timezone)


def has_offsets(zone: str, offsets: Mapping[int, int]) -> bool:
    """Return whether a zone's clocks have these offsets from UTC at these times.

    Both are in milliseconds.
    """
    return all(
        datetime.fromtimestamp(time / 1000, ZoneInfo(zone)).utcoffset()
        == timedelta(milliseconds=offset)
        for time, offset in offsets.items()
    )


def zone_with_offsets(offsets: Mapping[int, int], preferred: str | None) -> str | None:
    """Return a zone that `has_offsets`, or None. Times in UTC alone suggest no zone."""
    if not any(offsets.values()):
        return None
    return _fitting_zone(tuple(offsets.items()), preferred)


@lru_cache(maxsize=16)  # Every house of an upload asks.
def _fitting_zone(pairs: tuple[tuple[int, int], ...], preferred: str | None) -> str | None:
    offsets = dict(pairs)
    hours, rest = divmod(next(iter(offsets.values())), 60 * MINUTE)
    fixed = [f"Etc/GMT{-hours:+}"] if not rest and -12 <= hours <= 14 else []
    zones = (preferred or "UTC", *_COMMON_ZONES.split(), *fixed, *clock.zone_names().values())
    return next((zone for zone in zones if has_offsets(zone, offsets)), None)
