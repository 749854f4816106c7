"""The grid operators' baselines: CAISO's ten-in-ten, and PJM's high four of five.

Each gives shifts × the hours of a window's span: its baseline, were the event that many days later.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.arrays import Floats, Mask, known_mean, ratio
from ...model.clock import HOURS
from ...prediction.day_ahead.expected import or_zero
from ...prediction.day_ahead.ten_day import WITHIN_DAYS, ten_day_mean
from .record import Indices, Record, Window, at, shifted

RATIO_LIMITS = (0.8, 1.2)
HIGHEST_DAYS, OF_DAYS = 4, 5


@dataclass(frozen=True, eq=False)
class Operators:
    record: Record

    def ten_in_ten(self, window: Window, shifts: Indices) -> Floats:
        """Return the ten-day mean, times the day's ratio to it in the adjustment hours."""
        before = shifted(self.record.adjustment_hours(window), shifts)
        actual, usual = at(self.record.undisturbed_kw, before), at(self._ten_day_kw, before)
        both = ~np.isnan(actual + usual)
        factor = ratio(actual.sum(axis=1, where=both), usual.sum(axis=1, where=both))
        factor = np.where(np.isnan(factor), 1, factor.clip(*RATIO_LIMITS))
        return at(self._ten_day_kw, self._as_of_start(window, shifts)) * factor[:, None]

    def high_4_of_5(self, window: Window, shifts: Indices) -> Floats:
        """Return the highest days' mean, plus the day's difference in the adjustment hours."""
        record, before = self.record, self.record.adjustment_hours(window)
        chosen, is_chosen = self._highest_days(window, shifts)
        hours = np.append(before, window.span) + HOURS * chosen[..., None]
        is_past = hours < (window.start + HOURS * shifts)[:, None, None]
        kw = np.where(is_chosen[..., None] & is_past, at(record.undisturbed_kw, hours), np.nan)
        usual_before, usual = np.split(known_mean(kw, axis=1), [len(before)], axis=1)
        difference = at(record.undisturbed_kw, shifted(before, shifts)) - usual_before
        return usual + or_zero(known_mean(difference, axis=1))[:, None]

    @cached_property
    def _ten_day_kw(self) -> Floats:
        return ten_day_mean(self.record.learnt_kw, np.array(self.record.days))

    def _as_of_start(self, window: Window, shifts: Indices) -> Indices:
        """Return the span's hours, moved back to the event's first day of their type.

        The ten-day mean of a placebo's second day would otherwise include its first.
        """
        day, hour = np.divmod(shifted(window.span, shifts), HOURS)
        is_weekend, source = self.record.is_weekend, day
        for own in reversed(window.days):
            earlier = (own + shifts)[:, None]
            is_alike = is_weekend.take(earlier, mode="clip") == is_weekend.take(day, mode="clip")
            source = np.where(is_alike & (earlier < day), earlier, source)
        return source * HOURS + hour

    def _highest_days(self, window: Window, shifts: Indices) -> tuple[Indices, Mask]:
        """Return shifts × 4: the highest of the last five like days, and which of them exist."""
        record = self.record
        earlier = shifts[:, None] - np.arange(len(window.days), WITHIN_DAYS + 1)
        is_weekend = record.is_weekend.take(window.days.start + earlier, mode="clip")
        own_type = record.is_weekend.take(window.days.start + shifts, mode="clip")
        load = at(record.learnt_kw, window.hours + HOURS * earlier[..., None]).mean(axis=2)
        is_like = ~np.isnan(load) & (is_weekend == own_type[:, None])
        is_like &= is_like.cumsum(axis=1) <= OF_DAYS
        order = np.argsort(np.where(is_like, -load, np.inf), kind="stable")[:, :HIGHEST_DAYS]
        return np.take_along_axis(earlier, order, 1), np.take_along_axis(is_like, order, 1)
