"""A routine, and its figures. It holds no house and no names, so it can be cached."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ...model.arrays import Counts, Floats, Mask
from ...model.clock import HOURS
from ..pairs.table import NOMINAL_KW
from ..presets import Status
from .chance import USUAL_SHARE, MemberTest


@dataclass(frozen=True, eq=False)
class Routine:
    """Three or more appliances that go together. Its figures are those of the chosen `hours`.

    Most routines have every member on in one hour, and each such hour is one *time*. The members of
    a *chain* run one after another, and each run from first to last is one time.

    Where there are `delays`, the members are in their usual order.
    """

    members: tuple[str, ...]  # keys
    delays: tuple[float, ...]  # median minutes from each one's start to the next one's, or none
    is_chain: bool
    tests: tuple[MemberTest, ...]  # one for each member, over all hours
    q_value: float  # the highest p-value of a member, allowing for the search
    status: Status
    days: Counts  # since 1970, in order: each day together, or the day on which each run began
    is_active: Mask  # those × 24: the clock hours that it took up
    observed_days: Counts  # the selected days on which all members were observed in one hour
    expected_by_hour: Floats  # of `by_hour`, what chance explains
    energy_wh: Floats  # by clock hour: the members' total while it was active. NaN for on/off data
    hours: tuple[int, ...] = ()  # none means all

    def at(self, hours: tuple[int, ...]) -> Routine:
        """Return the routine with its figures counted in these clock hours."""
        return replace(self, hours=hours)

    @cached_property
    def _is_chosen(self) -> Mask:
        return np.isin(range(HOURS), self.hours or range(HOURS))

    @cached_property
    def by_hour(self) -> Counts:
        """How often it was active in each of the 24 clock hours, with 0 in those not chosen."""
        return self.is_active.sum(axis=0) * self._is_chosen

    @cached_property
    def _days(self) -> Counts:
        return self.days[self.is_active @ self._is_chosen]

    @property
    def times(self) -> int:
        """The hours with every member on, or a chain's runs."""
        return len(self._days) if self.is_chain else int(self.by_hour.sum())

    @property
    def times_expected(self) -> float:
        """The times that chance explains, if the member that it explains best were independent."""
        expected = float(self.expected_by_hour[self._is_chosen].sum())
        return (
            expected * self.times / max(int(self.by_hour.sum()), 1) if self.is_chain else expected
        )

    @property
    def ratio(self) -> float:
        """The times over those expected. NaN where none is expected."""
        return self.times / (self.times_expected or np.nan)

    @property
    def size(self) -> float:
        """The mean size of each member's link with the rest: 0 for chance, 1 for never apart."""
        return sum(each.size for each in self.tests) / len(self.tests)

    @property
    def kw(self) -> float:
        """The mean of the members' summed kW in the hours that it took up. NaN for on/off data."""
        hours = int(self.by_hour.sum()) or np.nan
        return float(self.energy_wh[self._is_chosen].sum()) / 1000 / hours

    @property
    def strength(self) -> float:
        """Its kWh a day beyond chance, times its size. It ranks with `Pairs.strength`."""
        excess = float(self.by_hour.sum() - self.expected_by_hour[self._is_chosen].sum())
        kw = NOMINAL_KW if np.isnan(self.kw) else self.kw
        return max(excess, 0) / self.days_observed * kw * self.size

    @cached_property
    def days_together(self) -> Counts:
        """The days on which it happened, since 1970."""
        return np.unique(self._days)

    @property
    def days_observed(self) -> int:
        """On how many days it could have been seen."""
        return len(self.observed_days)

    @property
    def usual_hours(self) -> tuple[int, ...]:
        """The clock hours in which it is active at least half as often as in its busiest."""
        least = max(USUAL_SHARE * self.by_hour.max(), 1)
        return tuple(np.flatnonzero(self.by_hour >= least).tolist())

    @property
    def pairs(self) -> frozenset[frozenset[str]]:
        """The pairs of keys that it stands for: each two of its members."""
        return frozenset(map(frozenset, combinations(self.members, 2)))
