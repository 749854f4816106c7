"""Replay days: the 24 hours around each selected day's event window, as 48 half-hour slots.

No load leaves its replay day, so each one is replayed by itself.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Mask, ratio
from ..model.clock import HOURS
from ..model.days import Days, DaySelection
from ..model.spans import Spans, Times
from .load_history import MARGIN_DAYS, READ_THROUGH, LoadHistory
from .plan import SLOT_MINUTES, SLOTS_A_DAY, EventWindow
from .rating import Rating

LEAD_MINUTES = 4 * 60  # from a replay day's start to its window's
OBSERVED_SHARE = 0.9  # of a window's minutes, which must be known


@dataclass(frozen=True, eq=False)
class ReplayDays:
    """Some days of a load history, each beginning four hours before its event window."""

    history: LoadHistory
    window: EventWindow
    day_indices: Days  # into house.usage.days

    @classmethod
    def of(cls, history: LoadHistory, window: EventWindow, days: DaySelection) -> ReplayDays:
        """Return the replay days whose window opens on one of the selected days."""
        return cls(history, window, np.flatnonzero(days.mask(history.house)))

    def only(self, which: Mask) -> ReplayDays:
        """Return the replay days that a mask selects."""
        return replace(self, day_indices=self.day_indices[which])

    def __len__(self) -> int:
        return len(self.day_indices)

    @property
    def days(self) -> Days:
        """The local date on which each window opens, in days since 1970."""
        return self.day_indices + self.history.house.usage.days.start

    @property
    def slot_starts(self) -> Times:
        """When each slot begins, in minutes from the midnight before the window opens."""
        return self.window.start - LEAD_MINUTES + SLOT_MINUTES * np.arange(SLOTS_A_DAY)

    @property
    def window_slots(self) -> slice:
        """Which of the 48 slots are in the window."""
        end = LEAD_MINUTES + self.window.length
        return slice(LEAD_MINUTES // SLOT_MINUTES, end // SLOT_MINUTES)

    @cached_property
    def slot_indices(self) -> Times:
        """Each slot's number in the load history, as days × 48."""
        midnights = (self.day_indices[:, None] + MARGIN_DAYS) * SLOTS_A_DAY
        return midnights + self.slot_starts // SLOT_MINUTES

    @cached_property
    def slot_runs(self) -> Spans:
        """The stretches of the load history's slots that are worth reading at one go."""
        return Spans(self.slot_indices[:, 0], self.slot_indices[:, -1] + 1).joined(READ_THROUGH)

    @cached_property
    def slot_hours(self) -> Floats:
        """Hours in each slot, as days × 48: 0.5, except at a clock change."""
        return np.diff(self.history.slot_edges)[self.slot_indices] / 60

    @cached_property
    def spans(self) -> Spans:
        """The minutes that each replay day covers."""
        return self._spans_of(self.slot_indices)

    @cached_property
    def windows(self) -> Spans:
        """The minutes that each day's event window covers."""
        return self._spans_of(self.slot_indices[:, self.window_slots])

    @cached_property
    def half_hours(self) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
        """The mean kW and the known minutes, each as appliances × days × 48."""
        return self.history.half_hours(self.slot_indices)

    @cached_property
    def known_minutes(self) -> Times:
        """How many of the window's minutes are known, as appliances × days."""
        return np.einsum("ads->ad", self.half_hours[1][..., self.window_slots], dtype=np.int64)

    @cached_property
    def observed(self) -> Mask:
        """Whether enough of the window is known, as appliances × days."""
        known = self.known_minutes
        return (known > 0) & (known >= OBSERVED_SHARE * self.windows.lengths)

    def shiftable_watts(self, key: str, minutes: Times) -> Floats:
        """Return what an appliance draws above its standby in some rising minutes of these days.

        Only this can be moved. It is 0 while the appliance is off or unknown.
        """
        house, watts = self.history.house, np.zeros(len(minutes))
        if house[key].channel.is_state:
            return watts
        edges = self.history.slot_edges
        for start, end in Spans(edges[self.slot_runs.starts], edges[self.slot_runs.ends]):
            if len(inside := minutes[(at := slice(*np.searchsorted(minutes, (start, end))))]):
                values, step = house.readings.in_steps(key, start, end, SLOT_MINUTES)
                watts[at] = values[(inside - start) // step]
        is_on = house[key].is_on(watts.astype(np.float32))
        return np.where(is_on, watts - Rating.of(house, key).standby_watts, 0).clip(0)

    def shiftable_kwh(self, key: str) -> Floats:
        """Return the same as energy, for days × 48."""
        if Rating.of(self.history.house, key).never_rests:
            kw, known = (table[self.history.keys.index(key)] for table in self.half_hours)
            return np.asarray(kw.clip(0).astype(np.float64) * known / 60)
        minutes = self.history.activity.on[key].shared(self.spans).minutes()
        return self.kwh(minutes, self.shiftable_watts(key, minutes))

    def kwh(self, minutes: Times, watts: Floats) -> Floats:
        """Sum the watts drawn at some minutes into kWh, as days × 48."""
        edges = self.history.slot_edges
        slots = np.searchsorted(edges, minutes, "right") - 1
        return np.bincount(slots, watts, len(edges))[self.slot_indices] / 60_000

    def by_hour(self, table: NDArray[Any]) -> Floats:
        """Sum the last axis of a table, the 48 slots, into the 24 clock hours."""
        return np.asarray(table @ np.eye(HOURS)[self.slot_starts // 60 % HOURS])

    def kw(self, kwh: Floats) -> Floats:
        """Convert days × 48 kWh to mean kW. A slot that a clock change skips has 0."""
        return ratio(kwh, self.slot_hours, empty=0)

    def _spans_of(self, slots: Times) -> Spans:
        edges = self.history.slot_edges
        return Spans(edges[slots[:, 0]], edges[slots[:, -1] + 1])
