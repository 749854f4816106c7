"""Every pair's test over the whole day, and its hours. No limit is applied yet."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Counts, Floats, Mask
from ...model.clock import HOURS
from ...model.days import DaySelection
from ...model.house import House
from ...model.keeping import kept_with_house
from .. import kernels
from ..bits import day_bits
from ..counts import DEFAULT_DAYS, RuleCounts, default_counts, mirrored
from ..history import LoadStates
from ..significance import benjamini_hochberg, cmh_p_value
from .shuffling import StratifiedDays, moments, p_value

TESTED_HOURS = 5  # A pair with fewer hours together has a p-value of 1.
HOUR_Q = 0.05  # the false discovery rate among one pair's hours
LEAST_VARIANCE = 1e-9  # Less is rounding: no shuffle changes the count.
_SCREENED_Z = 1.5  # standard deviations. Most pairs' p-values are still over 0.05 there.


@dataclass(frozen=True, eq=False)
class PairTest:
    """What the pairs' q-values come from. Tables are x × y, and filled below the diagonal."""

    excess: Floats  # the hours together beyond chance
    variance: Floats  # of the excess when days are shuffled, like the next
    third_moment: Floats
    eligible: Mask  # the pairs that count as tests

    def q_values(self) -> Floats:
        """Return a symmetric table of q-values."""
        p_values, tested = np.ones(self.excess.shape), self.variance > LEAST_VARIANCE
        p_values[tested] = p_value(
            self.excess[tested], self.variance[tested], self.third_moment[tested]
        )
        q_value = np.ones(self.excess.shape)
        q_value[self.eligible] = benjamini_hochberg(p_values[self.eligible]).clip(max=1)
        return np.minimum(q_value, q_value.T)

    def judge(self, max_q: float) -> Callable[[Floats], Mask]:
        """Return a function that says which q-values would be at most `max_q` with another excess.

        It is for many resamples. An excess whose p-value is surely over `max_q` is not tested.
        """
        x, y = np.nonzero(self.eligible & (self.variance > LEAST_VARIANCE))
        variance, third, tests = self.variance[x, y], self.third_moment[x, y], self.eligible.sum()
        floor = _SCREENED_Z * np.sqrt(variance)
        floor[p_value(floor, variance, third) <= max_q] = -np.inf

        def is_linked(excess: Floats) -> Mask:
            own = excess[x, y]
            at = np.flatnonzero(own > floor)
            q_values = benjamini_hochberg(p_value(own[at], variance[at], third[at]))
            at = at[q_values * tests <= max_q * len(at)]
            found = np.zeros_like(self.eligible)
            found[x[at], y[at]] = True
            return mirrored(found)

        return is_linked


@dataclass(frozen=True, eq=False)
class PairCounts:
    """Symmetric tables of appliances × appliances, with the 24 hours first where that is said."""

    hourly: RuleCounts  # in every hour: the days together, those expected, and each one's days on
    is_linked_hour: Mask  # hours first: more than chance explains. It holds only in a linked pair
    test: PairTest
    q_value: Floats
    days_together: Counts  # in any hour
    days_observed: Counts
    first_day: Counts  # together, in days since 1970, like the next
    last_day: Counts
    status: NDArray[np.int8]  # indices in STATUSES


def mine_pairs(house: House, days: DaySelection, hourly: RuleCounts) -> PairCounts:
    """Test every pair of a house's appliances once. `hourly` is `mine` over the same days."""
    bits, selected = day_bits(house), days.mask(house)
    together = hourly.together.sum(axis=0)
    once = np.tri(len(hourly.keys), k=-1, dtype=np.bool_)  # each unordered pair
    met = once & (together > 0)

    excess, variance, third = moments(
        StratifiedDays.of(house, selected), once & (together >= TESTED_HOURS)
    )
    # Only pairs that could have been linked count as tests: one that is never on adds no risk.
    hours_on = hourly.antecedent.sum(axis=0)
    eligible = once & (np.minimum(hours_on, hours_on.T) >= TESTED_HOURS)
    test = PairTest(excess, variance, third, eligible)

    is_linked_hour = np.zeros(hourly.together.shape, np.bool_)
    is_linked_hour[:, met] = _linked_hours(
        hourly.together[:, met] - hourly.expected[:, met], hourly.variance[:, met]
    )
    timeline = kernels.timelines(bits.select(slice(0, HOURS), selected), met)
    first_day, last_day, days_observed, days_together = mirrored(timeline[:4])
    return PairCounts(
        hourly=hourly,
        is_linked_hour=mirrored(is_linked_hour),
        test=test,
        q_value=test.q_values(),
        days_together=days_together,
        days_observed=days_observed,
        first_day=first_day,
        last_day=last_day,
        status=LoadStates.of(house, days, selected).pair_statuses(timeline),
    )


@kept_with_house(latest_only=True)
def default_pair_counts(house: House) -> PairCounts:
    """Return `mine_pairs` over the default days, which a run and its summary both start from."""
    return mine_pairs(house, DEFAULT_DAYS, default_counts(house))


def _linked_hours(excess: Floats, variance: Floats) -> Mask:
    """Benjamini-Hochberg over each pair's own hours, of the Cochran-Mantel-Haenszel test."""
    tested = variance > LEAST_VARIANCE
    p_values = np.full(variance.shape, np.inf)
    p_values[tested] = cmh_p_value(excess[tested], variance[tested])
    ordered = np.sort(p_values, axis=0)
    ranks = np.arange(1, HOURS + 1)[:, None]
    passes = ordered <= HOUR_Q * ranks / tested.sum(axis=0).clip(1)
    return p_values <= np.where(passes, ordered, -1).max(axis=0)
