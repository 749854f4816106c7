"""The 24 hours around each day's window. Load moves within them, so each day stands alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, ratio
from ..model.days import Days, DaySelection
from ..model.spans import Spans, Times
from .plan import SLOT, SLOTS_A_DAY, Window
from .record import MARGIN_DAYS, Record

LEAD = 4 * 60  # minutes from a frame's start to its window's
OBSERVED_SHARE = 0.9  # of a window's minutes
DEPENDABLE = 0.1  # the quantile over days: 9 in 10 reach it


def dependable(kw: Floats) -> float:
    # Between two days' values lies a figure that fewer than 9 days in 10 reach.
    return float(np.quantile(kw, DEPENDABLE, method="lower"))


@dataclass(frozen=True, eq=False)
class Frames:
    record: Record
    window: Window
    places: Days  # in house.usage.days

    @classmethod
    def of(cls, record: Record, window: Window, days: DaySelection) -> "Frames":
        return cls(record, window, np.flatnonzero(days.mask(record.house)))

    def only(self, which: NDArray[np.bool_]) -> "Frames":
        return replace(self, places=self.places[which])

    def __len__(self) -> int:
        return len(self.places)

    @property
    def days(self) -> Days:
        return self.places + self.record.house.usage.days.start

    @property
    def clock(self) -> Times:
        """When each half hour begins, in minutes from the midnight before the window opens."""
        return self.window.start - LEAD + SLOT * np.arange(SLOTS_A_DAY)

    @property
    def inside(self) -> slice:
        """The window's half hours."""
        return slice(LEAD // SLOT, (LEAD + self.window.length) // SLOT)

    @cached_property
    def slots(self) -> Times:
        """Days × 48: places in the record's tables."""
        return (self.places[:, None] + MARGIN_DAYS) * SLOTS_A_DAY + self.clock // SLOT

    @cached_property
    def hours(self) -> Floats:
        """Days × 48: a half, but for clock changes."""
        return np.diff(self.record.edges)[self.slots] / 60

    @cached_property
    def spans(self) -> Spans:
        return self._between(self.slots)

    @cached_property
    def windows(self) -> Spans:
        return self._between(self.slots[:, self.inside])

    @cached_property
    def known(self) -> Times:
        """Appliances × days: the window's known minutes."""
        return np.einsum("ads->ad", self.in_window(self.record.known), dtype=np.int64)

    @cached_property
    def observed(self) -> NDArray[np.bool_]:
        """Appliances × days."""
        return (self.known > 0) & (self.known >= OBSERVED_SHARE * self.windows.lengths)

    def by_day(self, table: NDArray[Any]) -> NDArray[Any]:
        """One of the record's tables as appliances × days × 48, with no copy. See `places`."""
        first = MARGIN_DAYS * SLOTS_A_DAY + int(self.clock[0]) // SLOT
        count = len(self.record.house.usage.days) * SLOTS_A_DAY
        return table[:, first : first + count].reshape(len(table), -1, SLOTS_A_DAY)

    def in_window(self, table: NDArray[Any]) -> NDArray[Any]:
        return self.by_day(table)[:, :, self.inside].take(self.places, axis=1)

    def kwh(self, minutes: Times, watts: Floats) -> Floats:
        """Days × 48: the energy of some minutes' watts."""
        edges = self.record.edges
        slots = np.searchsorted(edges, minutes, "right") - 1
        return np.bincount(slots, watts, len(edges))[self.slots] / 60_000

    def share(self, minutes: Times, watts: Floats) -> Floats:
        """The same, as the kW that each day adds to the average day."""
        return ratio(self.kwh(minutes, watts), self.hours, empty=0) / len(self)

    def _between(self, slots: Times) -> Spans:
        return Spans(self.record.edges[slots[:, 0]], self.record.edges[slots[:, -1] + 1])
