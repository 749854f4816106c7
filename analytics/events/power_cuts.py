"""Tells a power cut on an event day, which would pass for a reduction, from a full pause.

The rules for outages know nothing of events, and mark only what is sure. They leave a row that an
outage partly covers, and zeros on the total alone, twice in a day, or on plugs with no total.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..model.arrays import Mask, Watts, ratio
from ..model.channels import usual_step
from ..model.clock import HourSlots
from ..model.house import House
from ..model.meters import RARE_ZERO_DAYS
from ..model.spans import Spans, true_spans

FEWEST_PLUGS = 2  # One alone at 0 may have been switched off for the event.
EDGE_MINUTES = 15  # by which a pause may miss its event's start and end
LOW_SHARE = 0.5  # A row beside a gap is an outage's if it has less of the usual load than this.


@dataclass(frozen=True, eq=False)
class PowerCuts:
    """Where a house read 0 or fell silent on its event days, and why."""

    hours: Mask  # days × 24: whether the power may have been off for a part of each
    pauses: Spans  # of zeros that began and ended with an event, and so are its reduction

    @classmethod
    def of(cls, house: House, totals: Sequence[str]) -> PowerCuts:
        """Look for where all of the `totals` read 0, or with none all of the loads.

        Where rows are longer than a minute, the row on either side of the zeros is off too, and so
        is a low one beside a gap. Zeros or gaps that come on many days are the meter's habit.
        """
        usage, keys = house.usage, totals or house.top_level_keys
        on_event_days = house.is_event_day[:, None]
        none = cls(np.zeros(usage.observed.shape[1:], bool), Spans.of(()))
        if not totals and len(keys) < FEWEST_PLUGS:
            return none
        rows = [usage.keys.index(key) for key in keys]
        step = usual_step(house[key].channel.stretches for key in keys)
        most_days = RARE_ZERO_DAYS * usage.observed[rows].any(axis=(0, 2)).sum()
        has_zero = usage.idle_minutes[rows].min(axis=0) > 0
        has_gap = usage.known_minutes[rows].max(axis=0) < 60
        # Zeros in most events are the house's answer to them, as with a battery that runs down.
        events = min(len(house.events), int(house.is_event_day.sum()))
        is_answer = _days_with(has_zero & on_event_days) > max(events / 2, 1)
        zero_is_cut = not is_answer and _days_with(has_zero) <= most_days
        gap_is_cut = step > 1 and _days_with(has_gap & ~np.roll(has_gap, 1)) <= most_days
        if not ((has_zero | has_gap) & on_event_days).any():
            return none  # so most houses' minutes are never read

        pauses = _pauses(house, keys, step)
        if not ((has_zero & zero_is_cut | has_gap & gap_is_cut) & on_event_days).any():
            return cls(none.hours, pauses)
        hours = HourSlots.of(usage.days, house.timezone)
        watts = np.zeros(hours.end - hours.start, np.float32)
        is_gap = np.full(len(watts), gap_is_cut)
        for key in keys:
            own = house.watts(key, hours.start, hours.end)
            watts += np.abs(own)
            is_gap &= np.isnan(own)
        is_zero, paused = (watts == 0) & zero_is_cut, pauses.minutes() - hours.start
        is_zero[paused] = is_gap[paused] = False
        edges = [edge - hours.start for each in house.events for edge in (each.start, each.end)]
        reach = 2 * step - 1
        is_off = maximum_filter1d(is_zero, reach)
        is_off |= maximum_filter1d(is_gap, reach) & _is_low(watts, edges)
        return cls(np.asarray((hours.total(is_off) > 0) & on_event_days), pauses)


def _pauses(house: House, keys: Sequence[str], step: int) -> Spans:
    """Return the spans in which all of these read 0, from an event's start to its end."""
    # A lone total's zeros may be stored as an outage. One that loads bear out stays so.
    read = house.watts if house.loads else house.readings.held
    slack, found = max(EDGE_MINUTES, step - 1), []
    for event in house.events:
        first, last = event.start - slack - 1, event.end + slack + 1
        is_zero = np.all([read(key, first, last) == 0 for key in keys], axis=0)
        for start, end in (np.transpose(true_spans(is_zero)) + first).tolist():
            if max(abs(start - event.start), abs(end - event.end)) <= slack:
                found.append((start, end))
    return Spans.of(found)


def _is_low(watts: Watts, edges: Sequence[int]) -> Mask:
    """Whether each minute is far under the mean of its own event, or of the time between two."""
    part = np.searchsorted(np.sort(edges), np.arange(len(watts)), "right")
    usual = ratio(np.bincount(part, np.nan_to_num(watts)), np.bincount(part, ~np.isnan(watts)))
    return np.asarray(watts < LOW_SHARE * usual[part])


def _days_with(hours: Mask) -> int:
    return int(hours.any(axis=1).sum())
