"""Whether a member's link with the rest of a set is only its link with some part of the rest.

The rest is split into a *part* and the *others*. The member holds its place if it comes with the
others while the part is off. Failing that, the others must make a difference to it while the part
is on, wherever the record has the part without them often enough to tell.

The hours in which a part is on differ from day to day, so days cannot be shuffled here. The test is
Cochran-Mantel-Haenszel's, with the hours of one day counted as one.
"""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from ...compiling import kernel
from ...model.arrays import Floats
from ...model.clock import HOURS
from ..pairs.counts import LEAST_VARIANCE
from ..pairs.shuffling import StratifiedDays
from ..significance import cmh_p_value
from .chance import PART_P, Words, all_of, hours_in

LARGEST_PART = 3  # That is every part of a routine of five, and keeps larger ones quick.
LEAST_DIFFERENCE = 0.25  # In a long record, somebody's being at home would pass the test alone.
# A member misses a routine on few days, so a fortnight has too few to compare. Eight weeks do, and
# the looser level lets in no chance routine, as each member has already passed against the rest.
POOLED_STRATA, POOLED_P, POOLED_DIFFERENCE = 8, 0.05, 0.15
LARGE_DIFFERENCE = 0.5  # A close set is so seldom without one member that no test could pass.
# A part stands for the others if it is with them in this share of all its hours, or of those at the
# set's usual times of day. It then explains nothing that they do not.
STANDS_FOR, STANDS_FOR_USUALLY = 0.85, 0.7
INSEPARABLE = 0.95  # of a part's hours
_TELLING_DAYS = 3  # of `Contrast.weight`, at which a full difference would be clear


@dataclass(frozen=True)
class Contrast:
    """A member's hours with the others on, against like hours with them off."""

    excess: float  # of its hours with them, over chance
    variance: float
    weight: float  # the excess if it were on with them always, and never without
    share: float  # of the hours compared, those with the others on

    @classmethod
    def pooled(cls, own: Words, others: Words, among: Words) -> Contrast:
        """Compare all the hours `among`, whatever their time and day."""
        n, x, y, both = hours_in(np.stack([among, own, others, own & others]) & among).tolist()
        weight = y * (n - y) / n
        return cls(both - x * y / n, weight * x * (n - x) / (n * max(n - 1, 1)), weight, y / n)

    @classmethod
    def like_for_like(
        cls, days: StratifiedDays, own: Words, others: Words, among: Words
    ) -> Contrast:
        """Compare the hours `among` only within one clock hour of one stratum."""
        return cls(*_compare(own, others, among, days.edges, np.zeros(HOURS)))

    def __add__(self, other: Contrast) -> Contrast:
        """Join two contrasts of different hours. The share is this one's."""
        excess, variance = self.excess + other.excess, self.variance + other.variance
        return Contrast(excess, variance, self.weight + other.weight, self.share)

    def is_clear(
        self, hours_a_day: float, max_p: float = PART_P, difference: float = LEAST_DIFFERENCE
    ) -> bool:
        """Whether the others raise the member's share of hours, by much and beyond chance."""
        if self.variance < LEAST_VARIANCE or self.excess < difference * self.weight:
            return False
        excess, variance = np.array([self.excess, self.variance * hours_a_day])
        return bool(cmh_p_value(excess, variance) <= max_p)

    def is_large(self, hours_a_day: float) -> bool:
        """Whether the member mostly came with the others, on a day or more. It proves nothing."""
        return self.excess >= LARGE_DIFFERENCE * max(self.weight, hours_a_day)

    def can_tell(self, hours_a_day: float) -> bool:
        """Whether the others were off often enough for no clear difference to mean none."""
        return self.weight >= _TELLING_DAYS * hours_a_day


def is_explained(days: StratifiedDays, own: Words, rest: Words, usual: Words) -> bool:
    """Return whether some part of the `rest`, a row for each member, explains `own`.

    `usual` has the observed hours at the set's usual times of day.
    """
    whole, rest_hours = own & all_of(rest), hours_in(all_of(rest))
    hours_a_day = hours_in(whole) / np.count_nonzero(whole)
    spells = replace(days, edges=np.append(days.edges[:-1:POOLED_STRATA], days.edges[-1]))
    for size in range(1, min(len(rest) - 1, LARGEST_PART) + 1):
        for rows in combinations(range(len(rest)), size):
            part = all_of(rest[list(rows)])
            if rest_hours >= STANDS_FOR * hours_in(part) or _is_core(part, own, rest):
                continue
            others = all_of(np.delete(rest, rows, axis=0))
            with_part = Contrast.pooled(own, others, part)
            if not with_part.can_tell(hours_a_day):
                continue
            without = Contrast.like_for_like(days, own, others, usual & ~part)
            if without.is_large(hours_a_day):
                continue
            off, on = (
                Contrast.like_for_like(spells, own, others, usual & each) for each in (~part, part)
            )
            if _needs_no_part(off, on, hours_a_day):
                continue
            alike = Contrast.like_for_like(days, own, others, usual & part)
            decides = alike.can_tell(hours_a_day) and alike.share < STANDS_FOR_USUALLY
            decides = decides and not _is_core(usual & part, own, rest)
            if not (alike if decides else with_part).is_clear(hours_a_day):
                return True
    return False


def _needs_no_part(off: Contrast, on: Contrast, hours_a_day: float) -> bool:
    """Whether the member comes with the others while the part is `off`.

    Those hours are few, so the hours when it is `on` may add to their evidence.
    """
    is_clear = (each.is_clear(hours_a_day, POOLED_P, POOLED_DIFFERENCE) for each in (off, off + on))
    return off.excess > 0 and any(is_clear)


def _is_core(part: Words, own: Words, rest: Words) -> bool:
    """Whether the part is never without this member, nor without any of the rest but one.

    A lamp may join a TV and its amplifier on most evenings. That the amplifier is on whether or not
    the lamp is, is then no reason to leave it out.
    """
    least = INSEPARABLE * hours_in(part)
    return bool(hours_in(part & own) >= least and (hours_in(part & rest) < least).sum() <= 1)


def expected_by_hour(days: StratifiedDays, own: Words, rest: Words, seen: Words) -> Floats:
    """Return the days together that chance explains, in each clock hour."""
    expected = np.zeros(HOURS)
    _compare(own, rest, seen, days.edges, expected)
    return expected


@kernel(error_model="numpy")
def _compare(xs: Any, ys: Any, among: Any, edges: Any, expected: Any) -> Any:
    """Return the fields of a Contrast, and add each hour's chance to `expected`."""
    excess = variance = weight = with_y = compared = 0.0
    for stratum in range(len(edges) - 1):
        days = range(edges[stratum], edges[stratum + 1])
        any_y = 0
        for day in days:
            any_y |= ys[day] & among[day]
        for hour in range(HOURS):
            if not any_y >> hour & 1:
                continue
            n = x = y = both = 0
            for day in days:
                counts = among[day] >> hour & 1
                n += counts
                x += xs[day] >> hour & counts
                y += ys[day] >> hour & counts
                both += (xs[day] & ys[day]) >> hour & counts
            expected[hour] += x * y / n
            excess += both - x * y / n
            variance += x * (n - x) * y * (n - y) / (n * n * max(n - 1, 1))
            weight += y * (n - y) / n
            with_y, compared = with_y + y, compared + n
    return excess, variance, weight, with_y / max(compared, 1)
