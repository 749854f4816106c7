"""Wall-clock times to UTC, through both clock changes."""

from datetime import UTC, datetime
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..model import clock
from .notes import Notes
from .stream import MINUTE, Layout, Times, Values

_QUARTER = 15 * MINUTE  # Clocks only change on a quarter of an hour.
_PASSES: tuple[Literal["earliest", "latest"], ...] = ("earliest", "latest")
_LIKELY = (
    "America/New_York America/Chicago America/Denver America/Los_Angeles Europe/London "
    "Europe/Berlin Europe/Athens Australia/Sydney Australia/Adelaide Pacific/Auckland Asia/Kolkata"
)


def to_utc(wall: Times, zone: str) -> tuple[Times, Times, NDArray[np.bool_]]:
    """The first and the last instant at which the clock read each time, and whether it ever did."""
    # Rows mostly come in order, so converting one time for each run in a quarter saves the most.
    quarters = wall // _QUARTER * _QUARTER
    starts = np.flatnonzero(np.diff(quarters, prepend=-1))
    lengths, clocks = np.diff(starts, append=len(wall)), pl.Series(quarters[starts])
    first, last = (
        clocks.cast(pl.Datetime("ms"))
        .dt.replace_time_zone(zone, ambiguous=which, non_existent="null")
        .cast(pl.Int64)
        - clocks
        for which in _PASSES
    )
    early, late = (wall + each.fill_null(0).to_numpy().repeat(lengths) for each in (first, last))
    return early, late, first.is_not_null().to_numpy().repeat(lengths)


def second_pass(times: Times, values: Values, opens_file: bool) -> NDArray[np.bool_]:
    """Which of one repeated hour's rows, oldest first, came after the clock went back."""
    back = np.diff(times, prepend=times[0]) <= -10 * MINUTE
    if back.sum() == 1 or (back.sum() == 3 and len(times) > 8):  # 3: the rows all came twice
        return back.cumsum() % 2 == 1
    if len(np.unique(times)) == len(times):
        return np.full(len(times), opens_file)
    # The order shows no step back, as with hourly or sorted rows: a time's first value is first.
    rows = pl.DataFrame({"time": times, "value": values})
    same = pl.col("value") == pl.col("value").first()
    later = pl.when(same.all()).then(pl.int_range(pl.len()) > 0).otherwise(~same)
    return rows.select(later.over("time")).to_series().to_numpy()


def shown_zone(layout: Layout, notes: Notes) -> str:
    """Whose hours are shown."""
    return notes.choices.timezone or _suggested(layout, notes) or notes.choices.own_timezone


def zone_assumptions(layout: Layout, notes: Notes) -> list[str]:
    shown, choices = shown_zone(layout, notes), notes.choices
    said = [f"Times that carry no zone are read as {zone}." for zone in notes.wall_zones]
    if choices.timezone:
        return said
    if _suggested(layout, notes):
        return [*said, f"Hours are shown in {shown}, as no time zone was chosen."]
    if shown != "UTC":
        why = "your computer's time zone, as the files suggest none"
        return [*said, f"Hours are shown in {shown}, {why}."]
    if list(notes.wall_zones) == ["UTC"] and not (layout.timezone or choices.source_timezone):
        return ["The times carry no zone, so hours are shown as the files write them, called UTC."]
    return [*said, "Hours are shown in UTC, as no time zone was chosen."]


def _suggested(layout: Layout, notes: Notes) -> str | None:
    """By the format or the times. UTC says how to read those, and not where the house is."""
    named = (layout.timezone, notes.choices.source_timezone)
    if zone := next((each for each in named if each and each != "UTC"), None):
        return zone
    own = notes.choices.own_timezone
    return _zone_with(notes.offsets, own) if any(notes.offsets.values()) else None


def _zone_with(offsets: dict[int, int], own: str) -> str | None:
    """A zone whose clocks have these offsets from UTC at these times, all in milliseconds."""
    hours, rest = divmod(next(iter(offsets.values())), 60 * MINUTE)
    fixed = [f"Etc/GMT{-hours:+}"] if not rest and -12 <= hours <= 14 else []
    for zone in (own, *_LIKELY.split(), *fixed, *clock.zone_names().values()):
        local = (datetime.fromtimestamp(t / 1000, UTC).astimezone(ZoneInfo(zone)) for t in offsets)
        found = (
            int(shift.total_seconds() * 1000) if (shift := t.utcoffset()) else 0 for t in local
        )
        if all(a == b for a, b in zip(found, offsets.values(), strict=True)):
            return zone
    return None
