"""Follow-on rules, counted: how often y starts during x or soon after, and how often by chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, stdtr

from ...model import clock
from ...model.arrays import Counts, Floats, Mask, ratio
from ...model.days import DaySelection, all_days, weekdays
from ...model.house import House
from ...model.spans import Spans, Times
from ..activations import Activity, Timing
from ..significance import benjamini_hochberg
from . import kernels

SHIFTS = 24  # other days that each activation is moved to, to estimate chance
FEWEST_SHIFTS = 3  # with fewer, their spread says nothing
TESTED_ACTIVATIONS = 5  # each of a pair needs this many for the pair to be tested


@dataclass(frozen=True, eq=False)
class FollowOnScope:
    """A house's activations, and the selected days. An activation counts on the day it starts."""

    house: House
    days: DaySelection
    timing: Timing
    activations: dict[str, Spans]  # of every day, since one may follow another past midnight
    unknown: dict[str, Spans]
    selected: Mask  # for each of the house's days
    midnights: Times  # the minute at which each of them begins

    @classmethod
    def of(
        cls, house: House, activity: Activity, days: DaySelection, timing: Timing
    ) -> FollowOnScope:
        """Find the activations that `timing` makes of a house's activity."""
        activations = {each.key: activity.activations(each.key, timing) for each in house.loads}
        midnights = np.array([clock.day_start(day, house.timezone) for day in house.usage.days])
        unknown = dict(activity.unknown)
        return cls(house, days, timing, activations, unknown, days.mask(house), midnights)

    def day_of(self, minutes: Times) -> Times:
        """Return the day of each minute, as an index into house.usage.days."""
        return np.searchsorted(self.midnights, minutes, "right") - 1

    def chosen(self, key: str) -> Spans:
        """Return an appliance's activations that start on a selected day."""
        every = self.activations[key]
        return every.only(self.selected[self.day_of(every.starts)])


@dataclass(frozen=True, eq=False)
class FollowOnCounts:
    """Tables of antecedents × consequents, not yet filtered."""

    scope: FollowOnScope
    antecedents: Counts  # x's activations with y known throughout
    followed: Counts  # those of them that one of y's follows
    following: Counts  # y's activations, with x known throughout, that follow one of x's
    chance: Floats  # the share of y's that follow when shifted to other days
    p_value: Floats
    q_value: Floats

    @property
    def keys(self) -> tuple[str, ...]:
        """The appliances, in the order of both axes."""
        return tuple(self.scope.activations)

    @property
    def consequents(self) -> Counts:
        """How many activations y has with x known throughout."""
        return self.antecedents.T


def mine_follow_on(
    house: House, activity: Activity, days: DaySelection, timing: Timing
) -> FollowOnCounts:
    """Count and test x → y for every ordered pair of appliances, over the selected days.

    No limit is applied yet: pass the result to `follow_on_table`.
    """
    scope = FollowOnScope.of(house, activity, days, timing)
    (consequents, following, followed), tried, held = _count(scope)
    tried_in_all, held_in_all = tried.sum(axis=-1), held.sum(axis=-1)
    tested = np.minimum(consequents, consequents.T) >= TESTED_ACTIVATIONS
    tested &= np.count_nonzero(tried, axis=-1) >= FEWEST_SHIFTS
    np.fill_diagonal(tested, False)
    p_value, q_value = np.ones((2, *tested.shape))
    for first in range(0, len(tested), kernels.WIDTH):  # All at once would fill the memory.
        rows = slice(first, first + kernels.WIDTH)
        tables = (each[rows][tested[rows]] for each in (following, consequents, held, tried))
        p_value[rows][tested[rows]] = _p_value(*tables)
    q_value[tested] = benjamini_hochberg(p_value[tested])
    chance = ratio(held_in_all, tried_in_all)
    return FollowOnCounts(scope, consequents.T, followed.T, following, chance, p_value, q_value)


def day_shifts(scope: FollowOnScope) -> Times:
    """Return the minutes from each day to the days that stand in for it, as days × shifts.

    These are its nearest selected days of the same type, weekday or weekend, taken in a ring. So a
    shared time of day, week or year is part of chance, and makes no rule.
    """
    house = scope.house
    usable = scope.days.counted(house)
    is_weekend = weekdays(all_days(house)[usable]) > 5
    rings = usable[is_weekend], usable[~is_weekend]
    count = int(np.clip(max(map(len, rings)) - 1, 0, SHIFTS))
    # Counted back from the next midnight, the clock reads right after a change in the small hours.
    ends = np.append(scope.midnights[1:], clock.day_start(house.usage.days.stop, house.timezone))
    # A day with no stand-in is shifted off the record, where everything is unknown.
    shifts = np.full((len(ends), count), house.end - house.start, np.int64)
    for ring in rings:
        if len(ring) > 1:
            turn = np.arange(count) % (len(ring) - 1)
            steps = (turn // 2 + 1) * np.where(turn % 2, -1, 1)
            others = ring[(np.arange(len(ring))[:, None] + steps) % len(ring)]
            shifts[ring] = ends[others] - ends[ring, None]
    return shifts


def _count(scope: FollowOnScope) -> tuple[Counts, Counts, Counts]:
    """Each appliance's activations (second axis) against each other appliance (first axis)."""
    keys, within, shifts = list(scope.activations), scope.timing.within, day_shifts(scope)
    if not keys:
        nothing = np.zeros((0, 0, shifts.shape[1]), np.int64)
        return np.zeros((3, 0, 0), np.int64), nothing, nothing
    start, end, activations = scope.house.start, scope.house.end, _day_by_day(scope)
    questions = 3 + 2 * shifts.shape[1]
    by_pair = np.zeros((len(keys), len(keys), questions), np.int32)
    for first in range(0, len(keys), kernels.WIDTH):
        tally = np.zeros((len(keys), questions, kernels.WIDTH), np.int64)
        batch = keys[first : first + kernels.WIDTH]
        others = [scope.activations[key] for key in batch]
        unknown = [scope.unknown[key] for key in batch]
        reach = [Spans(each.starts, each.ends + within + 1).joined(0) for each in others]
        begins = [Spans(each.starts, each.starts + 1) for each in others]
        tracks = tuple(kernels.track(spans, start, end) for spans in (unknown, reach, begins))
        kernels.count(activations, shifts, within, tracks, tally)
        by_pair[first : first + len(batch)] = tally.transpose(2, 0, 1)[: len(batch)]
    tried, held = np.split(by_pair[..., 3:], 2, axis=-1)
    return np.moveaxis(by_pair[..., :3], -1, 0).astype(np.int64), tried, held


def _day_by_day(scope: FollowOnScope) -> Times:
    """The selected activations, as kernels.count takes them."""
    spans = scope.activations.values()
    owners = np.repeat(np.arange(len(spans)), [len(each) for each in spans])
    starts, ends = np.concatenate([(each.starts, each.ends) for each in spans], axis=1)
    days, origin = scope.day_of(starts), scope.house.start
    order = np.argsort(days, kind="stable")
    rows = np.column_stack([owners, days, starts - origin, ends - origin])
    return rows.take(order[scope.selected[days[order]]], axis=0)


def _p_value(following: Counts, activations: Counts, held: Counts, tried: Counts) -> Floats:
    """The larger of two tests. Bursts of activations would fool the binomial one alone."""
    # One case more keeps a chance that was never seen from being taken as impossible.
    chance = (held.sum(axis=1) + 1) / (tried.sum(axis=1) + 1)
    binomial = np.where(following > 0, betainc(following, activations - following + 1, chance), 1)
    shares, shifts = ratio(held, tried), np.count_nonzero(tried, axis=1)
    excess = following / activations - np.nanmean(shares, axis=1)
    spread = np.nanstd(shares, axis=1, ddof=1) * np.sqrt(1 + 1 / shifts)
    # The spread is an estimate, so the normal test takes Student's tails.
    return np.maximum(binomial, stdtr(shifts - 1, -excess / np.maximum(spread, 1e-12)))
