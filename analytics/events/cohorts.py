"""An event's cohort: the meters that had the event and reported in it, and their summed load.

A baseline is made from the past of the same meters that are measured. So one that is silent in an
event is left out of both, where a zero or an estimate in its place would pass for a reduction.
"""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from ..model.arrays import Floats, Mask, known_mean
from ..model.clock import HOURS
from ..model.events import Event, event_days
from ..prediction.day_ahead.expected import LIKE_DAYS, or_zero
from ..prediction.day_ahead.online import recent_mean
from .baselines.ranges import FEWEST_PLACEBOS
from .baselines.record import Indices, Window
from .participants import Participant

FEWEST_DAYS = FEWEST_PLACEBOS  # with readings and no event, for a meter to have a baseline
# The share of a cohort's usual load that may be filled in, for an hour of its sum to be known
MOST_FILLED, MOST_FILLED_ON_EVENT_DAYS = 0.5, 0.2
_LEAST_KW = 1e-9  # so that a meter that never drew anything still counts when it is alone


class Pool:
    """One series of some houses in one time zone, with every meter on the same days."""

    def __init__(self, houses: Sequence[Participant], key: str, days: range) -> None:
        self._houses, self._days = houses, days
        owned = [
            (at, each) for at, house in enumerate(houses) for each in house.series.get(key, ())
        ]
        self.owners = np.array([at for at, _ in owned], np.int64)
        self._meters = [each for _, each in owned]
        self._known = np.zeros((len(owned), len(days), HOURS), bool)
        self._usual_kw, self._unusual_kw = np.zeros((2, *self._known.shape))
        self.has_history = np.zeros(len(owned), bool)
        event_mask = cache(lambda events: event_days(events, days, houses[0].timezone))
        for row, (at, meter) in enumerate(owned):
            kw = self._placed(row, meter.kw)
            free_kw = np.where(event_mask(houses[at].events)[:, None], np.nan, kw)
            self._known[row], self._usual_kw[row] = ~np.isnan(kw), _usual_kw(free_kw)
            self._unusual_kw[row] = or_zero(kw - self._usual_kw[row])
            self.has_history[row] = np.isfinite(free_kw).any(axis=1).sum() >= FEWEST_DAYS
        self._size_kw = np.abs(self._usual_kw).mean(axis=(1, 2)) + _LEAST_KW

    def reporting(self, window: Window, houses: Collection[int]) -> Mask:
        """Return which of these houses' meters know each hour of a window that most do."""
        size = len(self._days) * HOURS
        hours = window.hours[(window.hours >= 0) & (window.hours < size)]
        known = self._known.reshape(len(self.owners), size)[:, hours]
        has_any = np.isin(self.owners, list(houses)) & known.any(axis=1)
        is_usual = 2 * known[has_any].sum(axis=0) >= has_any.sum()
        return np.asarray(has_any & known[:, is_usual].all(axis=1))

    def events(self, cohort: Indices) -> set[Event]:
        """Return every event that any house of a cohort had."""
        calendars = {self._houses[at].events for at in set(self.owners[cohort])}
        return set().union(*calendars)

    def summed_kw(self, cohort: Indices, is_event_day: Mask) -> Floats:
        """Return days × 24 of a cohort's kW, with NaN where too much of it would be filled in.

        In a gap, a meter strays from its usual load as those that report do, for its size. So a
        gap is no dip, even on a hot day or in a snapback.
        """
        size = self._size_kw[cohort]
        filled = np.tensordot(size / size.sum(), ~self._known[cohort], 1)
        most = np.where(is_event_day, MOST_FILLED_ON_EVENT_DAYS, MOST_FILLED)[:, None]
        reporting = np.where(filled < most, 1 - filled, np.nan)
        usual, unusual = (each[cohort].sum(axis=0) for each in (self._usual_kw, self._unusual_kw))
        return np.asarray(usual + unusual / reporting)

    def lead_kwh(self, cohort: Indices, minute: int) -> Floats | None:
        """Return the sum of a cohort's `Meter.leads`, or None if any meter is too coarse."""
        if not all(minute in self._meters[row].leads for row in cohort):
            return None
        leads = [or_zero(self._placed(row, self._meters[row].leads[minute])) for row in cohort]
        return np.asarray(np.sum(leads, axis=0))

    def _placed(self, row: int, table: Floats) -> Floats:
        return self._houses[self.owners[row]].placed(table, self._days)


def _usual_kw(free_kw: Floats) -> Floats:
    """Return a meter's recent mean for each hour, or before it began, its whole mean."""
    recent = recent_mean(free_kw, LIKE_DAYS)
    return np.where(np.isnan(recent), or_zero(known_mean(free_kw, axis=0)), recent)
