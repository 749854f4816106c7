"""What a replay did to the load, and the figures that sum it up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, ratio
from ..model.days import Days
from ..model.spans import Times
from .frames import dependable
from .tariffs import Tariff

_HIGHER = 1.02  # than the old peak, to be a new one: less is lost in the meters' own error


@dataclass(frozen=True)
class Bill:
    """For the metered appliances over the replayed days, with no standing charge."""

    before: float
    after: float

    @property
    def saving(self) -> float:
        return self.before - self.after


@dataclass(frozen=True)
class Rebound:
    """Of the highest half hour outside the window."""

    kw: float  # its rise, on the average day
    peak_kw: float  # its height afterwards
    at: int  # minutes after midnight
    is_new_peak: bool  # whether it tops every half hour of the average day as it was
    days_with_new_peak: int  # the same, day by day


@dataclass(frozen=True, eq=False)
class Outcome:
    """Tables are days × the 48 half hours around the window."""

    days: Days
    clock: Times  # as in Frames, like the next two
    inside: slice
    hours: Floats
    is_southern: bool
    before: Floats  # kW
    change_kwh: Floats
    reduction: Floats  # kW on each day
    estimated: float  # the share of the energy that stands in for unknown half hours

    @cached_property
    def after(self) -> Floats:
        return self.before + ratio(self.change_kwh, self.hours, empty=0)

    @property
    def mean_kw(self) -> float:
        return float(self.reduction.mean())

    @property
    def dependable_kw(self) -> float:
        return dependable(self.reduction)

    @property
    def daily_window_kw(self) -> Floats:
        """The mean metered load in each day's window, as it was."""
        return np.average(self.before[:, self.inside], axis=1, weights=self.hours[:, self.inside])

    @property
    def window_kw(self) -> float:
        return float(self.daily_window_kw.mean())

    @property
    def peak_kw(self) -> float:
        """The highest half hour of the average day, as it was."""
        return float(self.before.mean(axis=0).max())

    @property
    def daily_rebound_kw(self) -> Floats:
        return self._outside(self.after).max(axis=1) - self._outside(self.before).max(axis=1)

    @cached_property
    def rebound(self) -> Rebound:
        before, after = (self._outside(kw).mean(axis=0) for kw in (self.before, self.after))
        topped = self._outside(self.after).max(axis=1) > self.before.max(axis=1) * _HIGHER
        return Rebound(
            kw=float(after.max() - before.max()),
            peak_kw=float(after.max()),
            at=int(self._outside(self.clock)[after.argmax()]),
            is_new_peak=bool(after.max() > self.peak_kw * _HIGHER),
            days_with_new_peak=int(topped.sum()),
        )

    def prices(self, tariff: Tariff) -> Floats:
        return tariff.prices(self.days[:, None], self.clock, self.is_southern)

    def savings(self, prices: Floats | float) -> Floats:
        """On each day. Rounding keeps a shift between equal prices at exactly nothing."""
        return 0 - (self.change_kwh * prices).sum(axis=1).round(9)

    def bills(self, tariff: Tariff) -> tuple[Bill, Bill]:
        """At the tariff's flat price, and at its time-of-use prices."""

        def bill(prices: Floats | float) -> Bill:
            before = float((self.before * self.hours * prices).sum())
            return Bill(before, before - float(self.savings(prices).sum()))

        return bill(tariff.flat), bill(self.prices(tariff))

    def _outside(self, table: NDArray[Any]) -> NDArray[Any]:
        return np.delete(table, self.inside, axis=-1)
