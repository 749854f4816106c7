"""Every event of a house or a group, with the baselines of the meters that reported in it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from ..model.arrays import known_mean
from ..model.clock import HOURS
from ..model.events import Event, event_days
from .baselines.estimate import Baseline, Method, baselines
from .cohorts import Pool
from .participants import Participant
from .timing import Timing, clock_minutes, window_of

OUTSIDE, SILENT, NO_HISTORY = "outside the record", "no readings", "too little history"

Call = tuple[Event, str]
"""An event, and the time zone of houses that had it. Those on other clocks are measured apart."""


@dataclass(frozen=True, eq=False)
class Measured:
    """One series in one event. With no `baselines`, `why_not` says why."""

    call: Call
    days: range  # of the table that the baselines' hours are counted in
    called: int  # the houses that had the event
    houses: frozenset[int] = frozenset()  # those of them that are measured, by their place
    baselines: Mapping[Method, Baseline] = field(default_factory=dict)
    timing: Timing = field(default_factory=lambda: Timing({}, {}, {}))
    why_not: str = NO_HISTORY

    @property
    def event(self) -> Event:
        return self.call[0]


def measure(
    houses: Sequence[Participant],
    key: str,
    gap_hours: int | None,
    among: Mapping[Call, Collection[int]] | None = None,
) -> list[Measured]:
    """Return every event that any house had, in order, measured on the series with this key.

    `among` limits each event to the `Measured.houses` of another series.
    """
    found: list[Measured] = []
    for zone in {each.timezone for each in houses if each.events}:
        own = [each for each in houses if each.timezone == zone and each.events]
        found += _in_one_zone(own, key, gap_hours, among)
    return sorted(found, key=lambda each: each.call)


def _in_one_zone(
    houses: Sequence[Participant],
    key: str,
    gap_hours: int | None,
    among: Mapping[Call, Collection[int]] | None,
) -> Iterator[Measured]:
    zone = houses[0].timezone
    days = range(min(each.days.start for each in houses), max(each.days.stop for each in houses))
    pool = Pool(houses, key, days)
    celsius = known_mean(np.array([each.placed(each.celsius, days) for each in houses]), axis=0)
    called = defaultdict(list)
    for place, house in enumerate(houses):
        for event in house.events:
            called[event].append(place)
    windows = {event: window_of(event, zone, days) for event in called}

    cohorts: dict[tuple[int, ...], list[Measured]] = defaultdict(list)
    for event, window in windows.items():
        blank = Measured((event, zone), days, len(called[event]))
        reporting = pool.reporting(window, called[event] if among is None else among[blank.call])
        if (counted := reporting & pool.has_history).any():
            cohorts[tuple(np.flatnonzero(counted))].append(blank)
        elif window.stop <= 0 or window.start >= len(days) * HOURS:
            yield replace(blank, why_not=OUTSIDE)
        else:
            yield blank if reporting.any() else replace(blank, why_not=SILENT)

    for rows, blanks in cohorts.items():
        cohort, own = np.array(rows), [each.event for each in blanks]
        had = pool.events(cohort)
        made = baselines(
            pool.summed_kw(cohort, event_days(had, days, zone)),
            days,
            [windows[event] for event in own],
            others=[windows[event] for event in had.difference(own)],
            celsius=celsius,
            gap_hours=gap_hours,
        )
        owners, leads = (
            frozenset(pool.owners[cohort].tolist()),
            cache(partial(pool.lead_kwh, cohort)),
        )
        for at, blank in enumerate(blanks):
            by_method = {method: each[at] for method, each in made.items()}
            others = [windows[event] for event in had if event != blank.event]
            minutes = clock_minutes(blank.event, zone, days)
            timing = Timing.of(minutes, by_method["model"], others, leads)
            yield replace(blank, houses=owners, baselines=by_method, timing=timing)
