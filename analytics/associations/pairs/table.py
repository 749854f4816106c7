"""The linked pairs that pass some limits, with their figures at the chosen hours."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.arrays import Counts, Floats, Mask, ratio
from ...model.clock import HOURS
from ..factors import slots_text
from ..history import STATUSES
from ..presets import SharedLimits
from ..rules import iso_dates, pairs_shown, texts
from .counts import PairCounts

# A link under both is weak. On real homes, somebody's being in is enough to explain so little.
WEAK_RATIO, WEAK_SIZE = 1.5, 0.2
FEWEST_TIMES = 3  # in the chosen hours. Once or twice says nothing of those hours.
NOMINAL_KW = 0.1  # by which a pair is ranked whose data is only on and off


@dataclass(frozen=True)
class PairLimits(SharedLimits):
    """What a pair must pass. Antecedents and consequents may be on either side of it."""

    max_q: float = 0.05
    min_ratio: float = 1
    min_kw: float = 0
    weak: bool = True  # whether weak links are listed
    hours: tuple[int, ...] = ()  # in which its figures are counted; none means all


LINKED = PairLimits(background=False, part_of=False)
"""The limits by default."""


def link_size(excess: Floats, x_excess: Floats, y_excess: Floats) -> Floats:
    """Return `Pairs.size`, from the hours together and each one's hours, less those expected."""
    return ratio(excess, np.sqrt((x_excess * y_excess).clip(0)), empty=0).clip(-1, 1)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Some pairs, as indices into the counts' keys. `x` is the one that is on less often."""

    counts: PairCounts
    x: Counts
    y: Counts
    hours: tuple[int, ...] = ()

    @classmethod
    def passing(cls, counts: PairCounts, limits: PairLimits) -> Pairs:
        """Return the pairs that pass every limit, strongest first."""
        hourly = counts.hourly
        shown = pairs_shown(hourly.keys, hourly.background, hourly.contains, limits)
        shown = np.triu(shown | shown.T) & (counts.q_value <= limits.max_q)
        if limits.statuses:
            shown &= np.isin(counts.status, [STATUSES.index(each) for each in limits.statuses])
        a, b = np.nonzero(shown)
        pairs = cls.of(counts, a, b, limits.hours)
        passes = (pairs.ratio > 1) & (pairs.ratio >= limits.min_ratio)
        passes &= pairs.together >= FEWEST_TIMES * bool(limits.hours)
        passes &= (np.nan_to_num(pairs.kw) >= limits.min_kw) & (limits.weak | ~pairs.is_weak)
        pairs = pairs.only(passes)
        return pairs.only(np.argsort(-pairs.strength, kind="stable"))

    @classmethod
    def of(cls, counts: PairCounts, a: Counts, b: Counts, hours: tuple[int, ...] = ()) -> Pairs:
        """Return the pairs of these indices, linked or not, each in its proper order."""
        hours_on = counts.hourly.iu.sum(axis=0)
        in_order = hours_on[a] <= hours_on[b]
        return cls(counts, np.where(in_order, a, b), np.where(in_order, b, a), hours)

    def only(self, which: NDArray[Any]) -> Pairs:
        """Return the pairs that a mask or an array of indices selects."""
        return Pairs(self.counts, self.x[which], self.y[which], self.hours)

    def by_hour(self, table: NDArray[Any]) -> NDArray[Any]:
        """Return 24 hours × pairs from a table of hours × x × y, with 0 in hours not chosen."""
        is_chosen = np.isin(range(HOURS), self.hours or range(HOURS))
        return table[:, self.x, self.y] * is_chosen[:, None]

    @cached_property
    def together(self) -> Counts:
        """The hours in which both were on."""
        return self.by_hour(self.counts.hourly.together).sum(axis=0)

    @cached_property
    def expected(self) -> Floats:
        """The hours together that chance explains, given the hour, the day type and the season."""
        return self.by_hour(self.counts.hourly.expected).sum(axis=0)

    @cached_property
    def hours_on(self) -> tuple[Counts, Counts]:
        """The hours in which x was on, and in which y was, while the other was observed."""
        on = self.counts.hourly.antecedent
        return self.by_hour(on).sum(axis=0), self.by_hour(on.mT).sum(axis=0)

    @cached_property
    def ratio(self) -> Floats:
        """The hours together over those expected."""
        return ratio(self.together, self.expected)

    @cached_property
    def size(self) -> Floats:
        """0 for no more than chance, and 1 for two appliances that are never on apart.

        It is the hours together beyond chance, over the geometric mean of each one's hours beyond
        it. A ratio cannot say that: two that are never apart, on most evenings, have one near 1.
        """
        x_on, y_on = self.hours_on
        return link_size(self.together - self.expected, x_on - self.expected, y_on - self.expected)

    @cached_property
    def kw(self) -> Floats:
        """The mean of their summed kW in the hours when both were on. NaN for on/off data."""
        watt_hours = self.by_hour(self.counts.hourly.energy_wh).sum(axis=0, dtype=np.float64)
        return ratio(watt_hours / 1000, self.together)

    @property
    def is_weak(self) -> Mask:
        """Whether the link may show no more than that somebody was at home.

        One that is weak over the day is weak at any hour. Where both are nearly always on, chance
        leaves little room, and the slightest excess has a large size.
        """
        is_weak = (self.ratio < WEAK_RATIO) & (self.size < WEAK_SIZE)
        return is_weak | Pairs(self.counts, self.x, self.y).is_weak if self.hours else is_weak

    @property
    def strength(self) -> Floats:
        """What ranks pairs: their kWh a day together beyond chance, times the link's size."""
        days = self.counts.days_observed[self.x, self.y]
        excess = ratio(self.together - self.expected, days, empty=0).clip(0)
        return excess * np.nan_to_num(self.kw, nan=NOMINAL_KW) * self.size

    def linked_hours(self) -> list[tuple[int, ...]]:
        """Return each pair's chosen hours in which the link is clear in that hour alone."""
        is_linked = self.by_hour(self.counts.is_linked_hour).T
        return [tuple(np.flatnonzero(each).tolist()) for each in is_linked]

    def linked_by_hour(self) -> Counts:
        """Return how many of the pairs are linked in each of the 24 hours, taken alone."""
        return self.by_hour(self.counts.is_linked_hour).sum(axis=1)

    def table(self) -> pd.DataFrame:
        """Return a row for each pair. docs/associations.md has the columns."""
        counts, at, keys = self.counts, (self.x, self.y), self.counts.hourly.keys
        excess = self.by_hour(counts.hourly.together) - self.by_hour(counts.hourly.expected)
        when = [slots_text("hour", each) if each else "" for each in self.linked_hours()]
        columns = {
            "first": texts(keys, self.x),
            "second": texts(keys, self.y),
            "hours_together": self.together,
            "hours_expected": self.expected,
            "ratio": self.ratio,
            "q_value": counts.q_value[at],
            "kw_together": self.kw,
            "size": self.size,
            "weak": self.is_weak,
            "linked_hours": pd.array(when, dtype="str"),
            "main_hour": excess.argmax(axis=0),
            "hours_first": self.hours_on[0],
            "hours_second": self.hours_on[1],
            "days_together": counts.days_together[at].astype(np.int64),
            "days_observed": counts.days_observed[at].astype(np.int64),
            "first_day": iso_dates(counts.first_day[at]),
            "last_day": iso_dates(counts.last_day[at]),
            "strength": self.strength,
            "status": texts([each.value for each in STATUSES], counts.status[at]),
        }
        return pd.DataFrame(columns, copy=False)


def clear_links(counts: PairCounts) -> int:
    """Return how many pairs pass the default limits, without weak links."""
    return int((~Pairs.passing(counts, LINKED).is_weak).sum())
