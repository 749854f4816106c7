"""A member's tests against chance. They take a word for each day, as in `StratifiedDays`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiling import kernel
from ...model.arrays import Floats
from ...model.clock import HOURS
from ..pairs.counts import LEAST_VARIANCE
from ..pairs.shuffling import StratifiedDays, moments, p_value
from ..significance import cmh_p_value

Words = NDArray[np.uint32]

MAX_Q = 0.05
FEWEST_DAYS = 5  # on which a routine must have happened
PART_P = (
    0.01  # for a member's link with the others, given a part. Only a routine that fails it goes
)
# A part cannot explain a member away if it is this seldom without the others, as it then stands for
# them, or if it is this seldom without the member, as the two are then one.
STANDS_FOR, INSEPARABLE = 0.7, 0.95


@dataclass(frozen=True)
class MemberTest:
    """One member against the rest of its routine, as if they were a pair."""

    times: int  # with the rest
    expected: float  # of those, by chance
    own_times: int  # with the rest or without
    rest_times: int  # with this member or without
    p_value: float  # with no allowance for the search

    @property
    def ratio(self) -> float:
        """The times over those expected."""
        return self.times / (self.expected or np.nan)

    @property
    def size(self) -> float:
        """0 for chance and 1 for never apart, as `Pairs.size`."""
        room = (self.own_times - self.expected) * (self.rest_times - self.expected)
        return min((self.times - self.expected) / room**0.5, 1) if room > LEAST_VARIANCE else 0

    @property
    def attendance(self) -> float:
        """Of the rest's times in which chance would not have the member on, the share it was."""
        room = self.rest_times - self.expected
        return (self.times - self.expected) / room if room > LEAST_VARIANCE else 0


def hours_in(words: Words) -> Any:
    """Return how many hours are set, along the last axis."""
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int64)


def shuffled(days: StratifiedDays, own: Words, rest: Words, seen: Words) -> list[MemberTest]:
    """Test each row of `own` against that row of `rest` by the pairs' test, in the hours `seen`."""
    both, count = np.concatenate([own, rest]) & seen, len(own)
    wanted = np.eye(2 * count, k=count, dtype=np.bool_)
    found = moments(replace(days, on=both, observed=np.tile(seen, (2 * count, 1))), wanted)
    excess, variance, third = found[:, wanted]
    p_values, tested = np.ones(count), variance > LEAST_VARIANCE
    p_values[tested] = p_value(excess[tested], variance[tested], third[tested])
    times, alone = hours_in(own & rest & seen), hours_in(both)
    columns = times, (times - excess).clip(0), alone[:count], alone[count:], p_values
    return [MemberTest(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]


def given(days: StratifiedDays, own: Words, others: Words, part: Words, seen: Words) -> MemberTest:
    """Test `own` against `others`, comparing only hours in which `part` is in the same state.

    Such hours differ from day to day, so days cannot be shuffled. The variance is taken from each
    day's own excess instead, which also allows for the hours of a day being alike.
    """
    expected = np.zeros(HOURS)
    variance = _compare(own, others, np.stack([seen & part, seen & ~part]), days.edges, expected)
    times, own_times, other_times = hours_in(np.stack([own & others, own, others]) & seen).tolist()
    excess = times - expected.sum()
    p = float(cmh_p_value(excess, variance)) if variance > LEAST_VARIANCE else 1.0
    return MemberTest(times, float(expected.sum()), own_times, other_times, p)


def expected_by_hour(days: StratifiedDays, own: Words, rest: Words, seen: Words) -> Floats:
    """Return the days together that chance explains, in each clock hour."""
    expected = np.zeros(HOURS)
    _compare(own, rest, seen[None], days.edges, expected)
    return expected


@kernel(error_model="numpy")
def _compare(xs: Any, ys: Any, groups: Any, edges: Any, expected: Any) -> float:
    """Add each hour's chance to `expected`, and return the variance of the excess over it.

    Days are compared within one stratum, one clock hour and one row of `groups`.
    """
    daily = np.zeros(len(xs))
    for stratum in range(len(edges) - 1):
        days = range(edges[stratum], edges[stratum + 1])
        for group in groups:
            any_x = any_y = 0
            for day in days:
                any_x, any_y = any_x | xs[day] & group[day], any_y | ys[day] & group[day]
            for hour in range(HOURS):
                if not (any_x & any_y) >> hour & 1:
                    continue
                n = x_on = y_on = 0
                for day in days:
                    counts = group[day] >> hour & 1
                    n += counts
                    x_on += xs[day] >> hour & counts
                    y_on += ys[day] >> hour & counts
                expected[hour] += x_on * y_on / n
                # Centring on so few days shrinks their spread, which this undoes.
                x_mean, y_mean, scale = x_on / n, y_on / n, np.sqrt(n / max(n - 1, 1))
                for day in days:
                    x, y = (xs[day] >> hour & 1) - x_mean, (ys[day] >> hour & 1) - y_mean
                    daily[day] += x * y * scale * (group[day] >> hour & 1)
    return float((daily**2).sum())
