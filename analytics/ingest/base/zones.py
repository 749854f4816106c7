"""Time zones: converting wall-clock times to UTC, and choosing the zone in which to show hours."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...model import clock
from .context import ImportContext
from .series import MINUTE, Dataset, Times, Values

_QUARTER = clock.QUARTER * MINUTE
_STEP_BACK = 10 * MINUTE  # A smaller step back in time is rows a little out of order.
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
    choices = context.choices
    return choices.timezone or _suggested_zone(dataset, context) or choices.own_timezone


def zone_assumptions(dataset: Dataset, context: ImportContext) -> list[str]:
    """Return the import report's sentences on how times were read and how hours are shown."""
    shown, choices = display_zone(dataset, context), context.choices
    sentences = [f"Times that carry no zone are read as {zone}." for zone in context.wall_zones]
    if choices.timezone:
        return sentences
    if _suggested_zone(dataset, context):
        return [*sentences, f"Hours are shown in {shown}, as no time zone was chosen."]
    if shown != "UTC":
        why = "your computer's time zone, as the files suggest none"
        return [*sentences, f"Hours are shown in {shown}, {why}."]
    if list(context.wall_zones) == ["UTC"] and not (dataset.timezone or choices.source_timezone):
        return ["The times carry no zone, so hours are shown as the files write them, called UTC."]
    return [*sentences, "Hours are shown in UTC, as no time zone was chosen."]


def _suggested_zone(dataset: Dataset, context: ImportContext) -> str | None:
    """The zone that the format or the times suggest. UTC does not say where a house is."""
    named = (dataset.timezone, context.choices.source_timezone)
    if zone := next((each for each in named if each and each != "UTC"), None):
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


def zone_with_offsets(offsets: Mapping[int, int], preferred: str) -> str | None:
    """Return a zone that `has_offsets`, or None. Times in UTC alone suggest no zone."""
    if not any(offsets.values()):
        return None
    return _fitting_zone(tuple(offsets.items()), preferred)


@lru_cache(maxsize=16)  # Every house of an upload asks.
def _fitting_zone(pairs: tuple[tuple[int, int], ...], preferred: str) -> str | None:
    offsets = dict(pairs)
    hours, rest = divmod(next(iter(offsets.values())), 60 * MINUTE)
    fixed = [f"Etc/GMT{-hours:+}"] if not rest and -12 <= hours <= 14 else []
    zones = (preferred, *_COMMON_ZONES.split(), *fixed, *clock.zone_names().values())
    return next((zone for zone in zones if has_offsets(zone, offsets)), None)
