"""A plan's load impact: the reduction in the event window, and the rebound."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, ratio
from ..model.days import Days
from ..model.spans import Times
from .dependable import dependable
from .plan import SLOT_MINUTES

HOURS_AFTER = 3  # that are told with the window's own, as they hold the snapback
NEW_PEAK_RATIO = 1.02  # to the old peak: a smaller rise is lost in the meters' own error


@dataclass(frozen=True)
class Rebound:
    """What a plan does to the highest half hour outside the window. Also called snapback."""

    kw: float  # its rise, on the average day
    peak_kw: float  # its height under the plan
    at: int  # when it begins, in minutes after midnight
    is_new_peak: bool  # whether it tops every half hour of the average day's baseline
    days_with_new_peak: int  # on how many single days it tops that day's baseline


@dataclass(frozen=True)
class HourImpact:
    """One clock hour, or the half of one on a side of the window's edge. All figures are in kW."""

    start: int  # in minutes from the midnight before the window opens
    end: int
    in_window: bool
    load_kw: float  # as it was
    mean_kw: float  # the reduction, which is negative where load returns
    low_kw: float  # 9 days in 10 reach this,
    high_kw: float  # and 9 in 10 stay within this


@dataclass(frozen=True, eq=False)
class LoadImpact:
    """The load without and with a plan, over each replay day's 48 half-hour slots."""

    days: Days  # on which each window opens, in days since 1970
    slot_starts: Times  # 48, in minutes from that day's midnight; some lie in another day
    window_slots: slice
    slot_hours: Floats  # days × 48: 0.5, except at a clock change
    baseline_kw: Floats  # days × 48: the load as it was
    change_kwh: Floats  # days × 48: negative where load leaves
    reduction_kw: Floats  # for each day, the mean taken out of its window
    estimated_share: float  # of the baseline's energy, what stands in for unknown slots

    @cached_property
    def planned_kw(self) -> Floats:
        """The load under the plan, as days × 48."""
        return self.baseline_kw + ratio(self.change_kwh, self.slot_hours, empty=0)

    @property
    def mean_kw(self) -> float:
        """The mean of the days' reductions."""
        return float(self.reduction_kw.mean())

    @property
    def dependable_kw(self) -> float:
        """The reduction that 9 days in 10 reach."""
        return dependable(self.reduction_kw)

    @property
    def daily_window_kw(self) -> Floats:
        """The mean baseline in each day's window."""
        slots = self.window_slots
        return np.average(self.baseline_kw[:, slots], axis=1, weights=self.slot_hours[:, slots])

    @property
    def window_kw(self) -> float:
        """The mean baseline in the window, over all the days."""
        return float(self.daily_window_kw.mean())

    @property
    def peak_kw(self) -> float:
        """The highest half hour of the average day's baseline."""
        return float(self.baseline_kw.mean(axis=0).max())

    @property
    def daily_rebound_kw(self) -> Floats:
        """The rise in each day's highest half hour outside the window."""
        baseline, planned = self._outside(self.baseline_kw), self._outside(self.planned_kw)
        return planned.max(axis=1) - baseline.max(axis=1)

    @cached_property
    def rebound(self) -> Rebound:
        """The rebound of the average day."""
        outside = self._outside(self.planned_kw)
        baseline, planned = self._outside(self.baseline_kw).mean(axis=0), outside.mean(axis=0)
        has_new_peak = outside.max(axis=1) > self.baseline_kw.max(axis=1) * NEW_PEAK_RATIO
        return Rebound(
            kw=float(planned.max() - baseline.max()),
            peak_kw=float(planned.max()),
            at=int(self._outside(self.slot_starts)[planned.argmax()]),
            is_new_peak=bool(planned.max() > self.peak_kw * NEW_PEAK_RATIO),
            days_with_new_peak=int(has_new_peak.sum()),
        )

    def hours(self) -> list[HourImpact]:
        """Return the window hour by hour, and the first hours after it."""
        opens, closes = self.window_slots.start, self.window_slots.stop
        last = closes + HOURS_AFTER * 60 // SLOT_MINUTES
        on_the_hour = [at for at in range(opens, last + 1) if self.slot_starts[at] % 60 == 0]
        found = []
        for first, stop in pairwise(sorted({opens, closes, *on_the_hour})):
            hours = self.slot_hours[:, first:stop].sum(axis=1)
            kw = 0 - ratio(self.change_kwh[:, first:stop].sum(axis=1), hours, empty=0).round(9)
            start, end = self.slot_starts[[first, stop]].tolist()
            load_kw = float(self.baseline_kw[:, first:stop].mean())
            spread = float(kw.mean()), dependable(kw), 0 - dependable(-kw)
            found.append(HourImpact(start, end, first < closes, load_kw, *spread))
        return found

    def _outside(self, table: NDArray[Any]) -> NDArray[Any]:
        return np.delete(table, self.window_slots, axis=-1)
