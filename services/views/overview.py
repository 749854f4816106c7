"""Overview: what a house's record holds, where its energy goes, and the zoom of its trace."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, NaiveDatetime, PlainSerializer, field_validator

from analytics.analyses.pairs import pair_counts
from analytics.analyses.settings import Key, Many, check_keys
from analytics.associations.pairs.table import clear_links
from analytics.associations.utility import Utilities, utilities, utility_table
from analytics.describe import energy
from analytics.describe.appliance_table import appliance_table
from analytics.describe.mains import MeteredShare, metered_share
from analytics.describe.trace import Trace, Window, trace, wall_minute, wall_time
from analytics.describe.use import Use
from analytics.model.arrays import ratio
from analytics.model.channels import Kind
from analytics.model.days import watched_rows
from analytics.prepare.flat import flat_notes
from services.runs import Run
from services.runtime.cache import cached
from services.views.days import DaysQuery
from services.views.query import Sort, ViewOnly
from services.views.stored import StoredRun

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
    """Return the appliance table, with what each channel adds to the house. Largest first.

    A channel that is no load has its kind for a role, and neither a threshold nor hours on.
    """

    def tabulate() -> pd.DataFrame:
        house = run.house
        table = appliance_table(house, {key: key for key in house.usage.keys})
        is_load = table.kind == Kind.LOAD
        own = pd.Series(energy.own_kwh(house)).where(is_load & table.energy_kwh.notna())
        on_minutes = table.on_minutes.mask(table.key.isin(house.steady_keys), table.known_minutes)
        return table.assign(
            id=table.key,
            own_kwh=own,
            share=ratio(own, own.sum()),
            mean_w=ratio(table.energy_kwh * 60_000, table.known_minutes),
            hours_on=on_minutes.where(is_load) / 60,
            threshold_w=table.threshold_w.where(is_load),
            role=table.role.where(is_load, table.kind.str.replace("_", " ")),
            hours_observed=house.usage.observed.sum(axis=(1, 2)),
            coverage=house.usage.observed.mean(axis=(1, 2)),
            is_load=is_load,
        ).sort_values(["is_load", "own_kwh", "hours_on"], ascending=False)

    table = cached(run, ("channels",), tabulate)
    return table.assign(appliance=table.key.map(run.names), part_of=table.part_of.map(run.names))


def largest(run: Run) -> tuple[pd.Series[float], str]:
    """Return each appliance's own kWh by name (hours on, with no watts), and that unit."""
    table = channels(run)
    mined = table[table.is_load]
    if mined.own_kwh.isna().all():
        return mined.set_index("appliance").hours_on, "hours"
    names = mined.appliance.mask(mined.appliance.isin(mined.part_of), mined.appliance + " (rest)")
    return mined.set_index(names).own_kwh.dropna(), "kWh"


@dataclass(frozen=True)
class Totals:
    """The figures that sum up a house's record."""

    days: int
    appliances: int
    hours: int  # of all appliances together, or with none of its other meters
    hours_observed: int
    kwh: float | None  # None where every appliance is on/off
    mains: MeteredShare


def totals(run: Run) -> Totals:
    """Return the figures that sum up a run."""
    table, days = channels(run), len(run.house.usage.days)
    mined = table[table.is_load]
    observed = run.house.usage.observed[watched_rows(run.house)]
    return Totals(
        days=days,
        appliances=len(mined),
        hours=observed.size,
        hours_observed=int(observed.sum()),
        kwh=float(mined.own_kwh.sum()) if mined.own_kwh.notna().any() else None,
        mains=_mains(run),
    )


def use(run: Run) -> Use:
    """Return the house's use in each hour."""
    return StoredRun(run).use()


def flat_loads(run: Run) -> list[str]:
    """Return a sentence for each meter whose loads went flat."""
    return flat_notes(run.house, run.names)


def linked_pairs(run: Run) -> int:
    """Return how many linked pairs the Rules page has by default, without weak links."""
    return clear_links(pair_counts(StoredRun(run), DaysQuery().selection))


def coverage(run: Run) -> NDArray[np.uint8]:
    """Return the hours observed, as channels × days."""
    return run.house.usage.observed.sum(axis=2, dtype=np.uint8)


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
    meters = list(use(run).meters.signs)[:DEFAULT_TRACES]
    return (*meters, *table.key[table.is_load][:DEFAULT_TRACES]) or (run.house.watched[0].key,)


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
