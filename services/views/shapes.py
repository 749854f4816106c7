"""Load shapes for the Overview and the report: by end use, by season, and on peak days."""

from dataclasses import replace

import numpy as np

from analytics.analyses import temperature
from analytics.analyses.load_shape import shape_notes, shape_of
from analytics.describe.demand import Demand, demand_of
from analytics.describe.energy import average_day
from analytics.describe.response import Daily, Response
from analytics.describe.shape import Band, LoadShape, use_shape
from analytics.model.arrays import Mask
from analytics.model.clock import to_date
from analytics.model.days import DAY_TYPES, SEASONS, DaySelection, DayType, Season, all_days
from analytics.model.peak_days import RANKINGS, USUAL_COUNT, PeakDays
from services.runs import Run
from services.runtime.cache import cached
from services.views.days import DaysQuery
from services.views.stored import StoredRun

MOST_LAYERS = 7  # With the unmetered rest, that is a layer for each colour.


def stacked(run: Run, query: DaysQuery) -> tuple[LoadShape, list[str]]:
    """Return the chosen days' shape by end use, largest first, and a name for each group of loads.

    The smallest groups share the last place.
    """
    days = query.selection
    day = cached(run, ("average day", days), lambda: average_day(run.house, days))
    watts = dict(zip(day.keys, day.watts.sum(axis=1), strict=True))
    by_type: dict[tuple[str, bool], tuple[str, ...]] = {}
    for key in day.keys:
        end_use = run.house[key].end_use
        kind = (end_use.rule_type, True) if end_use and end_use.rule_type else (key, False)
        by_type[kind] = (*by_type.get(kind, ()), key)
    groups = {
        keys: f"{kind[:1].upper()}{kind[1:]} ({len(keys)})" if keys[1:] else run.names[keys[0]]
        for (kind, _), keys in by_type.items()
    }
    order = sorted(groups, key=lambda keys: -sum(watts[key] for key in keys))
    if len(order) > MOST_LAYERS:
        others = tuple(key for keys in order[MOST_LAYERS - 1 :] for key in keys)
        order[MOST_LAYERS - 1 :], groups[others] = [others], f"{len(others)} others"
    return shape_of(StoredRun(run), days, order), [groups[keys] for keys in order]


def notes(run: Run, query: DaysQuery) -> list[str]:
    """Return a sentence on each way in which the shape is not what it seems."""
    return shape_notes(StoredRun(run), query)


def of_use(run: Run, days: DaySelection) -> Band:
    """Return the shape of the house's use on some days."""
    use = StoredRun(run).use()
    return cached(run, ("use shape", days), lambda: use_shape(run.house, use, days))


def demand(run: Run, query: DaysQuery) -> Demand | None:
    """Return the figures of the chosen days, or None if their use is unknown."""
    days = query.selection
    return demand_of(run.house, StoredRun(run).use(), days, of_use(run, days))


def by_season(run: Run, query: DaysQuery) -> dict[tuple[Season, DayType], Band]:
    """Return the use's shape for each season and type of day that the query's dates hold."""
    days = replace(query.selection, peak=None)
    shapes = {
        (season, day_type): of_use(run, replace(days, season=season, day_type=day_type))
        for season in SEASONS
        for day_type in DAY_TYPES[1:]
    }
    return {kind: band for kind, band in shapes.items() if np.isfinite(band.mean).any()}


def on_peak_days(run: Run, query: DaysQuery) -> list[tuple[PeakDays | None, int, Band]]:
    """Return the use's shape on all chosen days, then on each kind of peak day, with their counts.

    Peak days that the query chooses take the place of the usual ones.
    """
    usual = (query.changed(peak_days=f"{each}:{USUAL_COUNT}").selection.peak for each in RANKINGS)
    peaks = [query.selection.peak] if query.selection.peak else usual
    every = replace(query.selection, peak=None)
    counted = np.isin(np.arange(len(run.house.usage.days)), every.counted(run.house))
    found: list[tuple[PeakDays | None, int, Band]] = []
    for peak in [None, *(each for each in peaks if each and not each.lack(run.house))]:
        chosen = _peak_days_among(run, peak, counted) if peak else counted
        # Listed dates spare each later step from ranking the whole record again.
        listed = peak and PeakDays(None, 0, tuple(map(to_date, all_days(run.house)[chosen])))
        found.append((peak, int(chosen.sum()), of_use(run, replace(every, peak=listed))))
    # In a short record, the ten hottest days are all of them.
    return found[:1] + [each for each in found[1:] if 0 < each[1] < found[0][1]]


def _peak_days_among(run: Run, peak: PeakDays, days: Mask) -> Mask:
    if not peak.ranking:
        return peak.among(run.house, days)
    key = "peak measure", peak.needs_temperature, peak.window
    return peak.leading(cached(run, key, lambda: peak.measure(run.house)), days)


def against_temperature(run: Run) -> tuple[Daily, Response | None, list[str]]:
    """Return the whole record's days, the response that is fitted to them, and any caveats."""
    subject = StoredRun(run)
    fitted = temperature.response(subject)
    daily = fitted.daily if fitted else Daily.of(run.house, subject.use())
    return daily, fitted, temperature.caveat(subject)
