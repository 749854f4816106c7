"""Overview: what a house's record holds, where its energy goes, and the zoom of its trace."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, NaiveDatetime, PlainSerializer, field_validator

from analytics.analyses.settings import Key, Many, check_keys
from analytics.associations.utility import Utilities, utilities, utility_table
from analytics.describe import energy
from analytics.describe.appliance_table import appliance_table
from analytics.describe.mains import MeteredShare, metered_share
from analytics.describe.trace import Trace, Window, trace, wall_minute, wall_time
from analytics.model.arrays import Floats, ratio
from analytics.model.clock import HOURS
from services.runs import Run
from services.runtime.cache import cached
from services.views.days import DaysQuery
from services.views.query import Sort, ViewOnly

MOST_TRACES = 8
DEFAULT_TRACES = 3

LocalTime = Annotated[NaiveDatetime, PlainSerializer(lambda at: at.isoformat(timespec="minutes"))]


class OverviewQuery(DaysQuery):
    """The Overview page's link."""

    trace: ViewOnly[Annotated[Many[Key], Field(max_length=MOST_TRACES)]] = ()
    zoom: ViewOnly[Many[LocalTime]] = ()
    utility: Literal["iu", "eu", "u", "ftu"] = "eu"
    sort: Sort = None
    utility_sort: Sort = None

    @field_validator("zoom")
    @classmethod
    def _is_a_span(cls, zoom: tuple[datetime, ...]) -> tuple[datetime, ...]:
        if zoom and (len(zoom) != 2 or zoom[0] >= zoom[1]):
            raise ValueError("it takes two times, the earlier first")
        return zoom


def channels(run: Run) -> pd.DataFrame:
    """Return the appliance table, with what each channel adds to the house. Largest first."""

    def tabulate() -> pd.DataFrame:
        house = run.house
        table = appliance_table(house, {key: key for key in house.usage.keys})
        counts = (table.role != "mains") & table.energy_kwh.notna()
        own = pd.Series(energy.own_kwh(house)).where(counts)
        return table.assign(
            id=table.key,
            own_kwh=own,
            share=ratio(own, own.sum()),
            mean_w=ratio(table.energy_kwh * 60_000, table.known_minutes),
            hours_on=table.on_minutes / 60,
            hours_observed=house.usage.observed.sum(axis=(1, 2)),
            coverage=house.usage.observed.mean(axis=(1, 2)),
            is_mains=table.role == "mains",
        ).sort_values(["is_mains", "own_kwh", "hours_on"], ascending=[True, False, False])

    table = cached(run, ("channels",), tabulate)
    return table.assign(appliance=table.key.map(run.names), part_of=table.part_of.map(run.names))


def largest(run: Run) -> tuple["pd.Series[float]", str]:
    """Return each appliance's own kWh by name (hours on, with no watts), and that unit."""
    table = channels(run)
    mined = table[~table.is_mains]
    if mined.own_kwh.isna().all():
        return mined.set_index("appliance").hours_on, "hours"
    names = mined.appliance.mask(mined.appliance.isin(mined.part_of), mined.appliance + " (rest)")
    return mined.set_index(names).own_kwh.dropna(), "kWh"


@dataclass(frozen=True)
class Totals:
    """The figures that sum up a house's record."""

    days: int
    appliances: int
    hours: int  # of all appliances together
    hours_observed: int
    kwh: float | None  # None where every appliance is on/off
    mains: MeteredShare


def totals(run: Run) -> Totals:
    """Return the figures that sum up a run."""
    table, days = channels(run), len(run.house.usage.days)
    mined = table[~table.is_mains]
    return Totals(
        days=days,
        appliances=len(mined),
        hours=len(mined) * days * HOURS,
        hours_observed=int(mined.hours_observed.sum()),
        kwh=float(mined.own_kwh.sum()) if mined.own_kwh.notna().any() else None,
        mains=_mains(run),
    )


def coverage(run: Run) -> NDArray[np.uint8]:
    """Return the hours observed, as channels × days."""
    return run.house.usage.observed.sum(axis=2, dtype=np.uint8)


def average_day(run: Run, query: OverviewQuery) -> tuple[energy.AverageDay, Floats | None]:
    """Return the appliances' mean day, and the mains' mean watts in each hour if it has any."""
    house, days = run.house, query.selection
    day = cached(run, ("average day", days), lambda: energy.average_day(house, days))
    rows = [house.usage.keys.index(key) for key in _mains(run).mains]
    return day, day.channels[rows].sum(axis=0) if rows else None


def utility(run: Run, query: OverviewQuery) -> Utilities:
    """Return the associations paper's utilities for each appliance and hour of the chosen days."""
    days = query.selection
    return cached(run, ("utilities", days), lambda: utilities(run.house, days))


def utilities_by_hour(run: Run, query: OverviewQuery) -> pd.DataFrame:
    """Return a row of measures for each appliance and hour, over the query's days."""
    return utility_table(utility(run, query), run.names)


def traced(run: Run, query: OverviewQuery) -> tuple[str, ...]:
    """Return the keys that the link names, or else those of the mains and the largest users."""
    check_keys("trace", query.trace, run.house.usage.keys)
    if query.trace:
        return tuple(dict.fromkeys(query.trace))
    table = channels(run)
    return (*_mains(run).mains[:3], *table.key[~table.is_mains][:DEFAULT_TRACES])


def window(run: Run, query: OverviewQuery) -> Window:
    """Return the part of the record that the link zooms to, or else all of it."""
    whole = Window.whole(run.house)
    return Window(*map(wall_minute, query.zoom)).within(whole) if query.zoom else whole


def power(run: Run, query: OverviewQuery) -> Trace:
    """Return the traced channels' watts over that window."""
    return trace(run.house, traced(run, query), window(run, query))


def zoom_to(run: Run, wanted: Window) -> list[str] | None:
    """Return the value of `zoom` that shows a window, or None for the whole record."""
    whole = Window.whole(run.house)
    if (shown := wanted.within(whole)) == whole:
        return None
    return [wall_time(each).isoformat() for each in (shown.start, shown.end)]


def dragged_zoom(
    run: Run, query: OverviewQuery, ends: list[datetime | None]
) -> tuple[list[str] | None, bool]:
    """Return the zoom between two local times, and whether it is what the query shows already.

    An end that is None stays where it is.
    """
    shown = window(run, query)
    start, end = (
        wall_minute(new) if new else old
        for new, old in zip(ends, (shown.start, shown.end), strict=True)
    )
    wanted = Window(start, end)
    return zoom_to(run, wanted), wanted.within(Window.whole(run.house)) == shown


def day_zoom(run: Run, midnight: datetime) -> list[str] | None:
    """Return the zoom that shows the day from a local midnight."""
    return zoom_to(run, Window(wall_minute(midnight), wall_minute(midnight + timedelta(days=1))))


def _mains(run: Run) -> MeteredShare:
    return cached(run, ("mains",), lambda: metered_share(run.house))
