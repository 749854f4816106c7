"""The search for chains: appliances that run one after another, perhaps never in the same hour.

Each step of a chain is a proven follow-on rule that mostly runs one way. A chain is then cut
at each step, and its tail must start after its head more often than with whole days shuffled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...model.arrays import Counts, Mask, ratio
from ...model.clock import HOURS
from ...model.spans import Spans, Times
from ..counts import containment, is_background
from ..follow_on.counts import FollowOnCounts, FollowOnScope
from ..follow_on.rules import FollowOnLimits
from ..pairs.shuffling import StratifiedDays, as_words
from ..significance import cmh_p_value
from .chance import FEWEST_DAYS, MAX_Q, PART_P, MemberTest, Words, all_of, shuffled
from .order import hours_of, step_of
from .together import Tested, allowing_for_search

LEAST_SHARE = 0.3  # of the head's runs that the tail follows, or of the tail's that follow the head
# A step's ratio to chance, or else its size: a chain on most mornings cannot have a high ratio.
LEAST_RATIO, LEAST_SIZE = FollowOnLimits.min_lift, 0.5
# A member that is led or followed so often has no life of its own for the two sides to share.
MOSTLY_LED, MOSTLY_FOLLOWED = 0.7, 0.9
ONE_WAY = 1.5  # times as often as the other way, which a second wash during the drying counts as


@dataclass(frozen=True, eq=False)
class Runs:
    """Each time that some appliances ran in their order. Tables are members × runs, in minutes."""

    starts: Times
    ends: Times

    @classmethod
    def of(cls, scope: FollowOnScope, members: Sequence[int]) -> Runs:
        """Find the runs: each member starts after the one before, and soon after that one ends."""
        keys, step = [scope.house.loads[each].key for each in members], step_of(scope, members)
        first = scope.activations[keys[0]]
        starts, ends = first.starts[None], first.ends[None]
        for key in keys[1:]:
            spans = scope.activations[key]
            after = np.searchsorted(spans.starts, starts[-1] + step)
            follows = np.append(spans.starts, np.inf)[after] <= ends[-1] + scope.timing.within
            follows &= np.diff(after, append=-1) != 0  # Of two washes, the later has the drying.
            starts = np.vstack([starts[:, follows], spans.starts[after[follows]]])
            ends = np.vstack([ends[:, follows], spans.ends[after[follows]]])
        selected = scope.selected[scope.day_of(starts[0])]
        return cls(starts[:, selected], ends[:, selected])


def chains(days: StratifiedDays, counts: FollowOnCounts) -> list[tuple[Tested, Runs]]:
    """Return the chains of three or more that can grow no further, each with its runs.

    They may overlap.
    """
    house = counts.scope.house
    appliances = int((~is_background(house)).sum())
    search = _Search(days, counts.scope, _steps(counts), containment(house), appliances)
    found: list[Tested] = []
    firsts, seconds = np.nonzero(search.steps)
    for at in np.argsort(-search.steps[firsts, seconds], kind="stable"):
        seed = int(firsts[at]), int(seconds[at])
        if not any({*seed} <= {*each.members} for each in found):
            found += list(search.growing(seed))[-1:]
    return [
        (each, Runs.of(search.observing(each.members), each.members))
        for each in dict.fromkeys(found)
    ]


def _steps(counts: FollowOnCounts) -> Counts:
    """How often y follows x, as x × y, where that could be a step of a chain. Elsewhere 0."""
    house, limits = counts.scope.house, FollowOnLimits()
    share = ratio(counts.following, counts.consequents, empty=0)
    larger = np.maximum(share, ratio(counts.followed, counts.antecedents, empty=0))
    is_step = (counts.q_value <= limits.max_q) & (larger >= LEAST_SHARE)
    chance = np.nan_to_num(counts.chance)
    is_step &= (share >= LEAST_RATIO * chance) | (share - chance >= LEAST_SIZE * (1 - chance))
    times = np.minimum(counts.following, counts.followed)
    is_step &= times >= ONE_WAY * times.T
    takes_part = ~is_background(house)
    return times * (is_step & takes_part & takes_part[:, None])


@dataclass(frozen=True, eq=False)
class _Search:
    days: StratifiedDays
    scope: FollowOnScope
    steps: Counts
    contains: Mask
    appliances: int  # that may take part
    tried: dict[tuple[int, ...], Tested | None] = field(default_factory=dict)

    def growing(self, members: tuple[int, ...]) -> Iterator[Tested]:
        """Yield ever longer chains, each with the commonest step at either end that passes."""
        after, before = self.steps[members[-1]], self.steps[:, members[0]]
        longer = {(*members, each): after[each] for each in np.flatnonzero(after).tolist()}
        longer |= {(each, *members): before[each] for each in np.flatnonzero(before).tolist()}
        for chain in sorted(longer, key=lambda each: -longer[each]):
            if chain not in self.tried:
                self.tried[chain] = self._tested(chain) if self._may_be(chain) else None
            if found := self.tried[chain]:
                yield found
                yield from self.growing(chain)
                return

    def observing(self, members: tuple[int, ...]) -> FollowOnScope:
        """Return the scope with only the days on which all of these were observed."""
        selected = np.zeros_like(self.scope.selected)
        selected[self.days.rows] = all_of(self.days.observed[list(members)]) > 0
        return replace(self.scope, selected=selected)

    def _may_be(self, members: tuple[int, ...]) -> bool:
        return len({*members}) == len(members) and not self.contains[np.ix_(members, members)].any()

    def _tested(self, members: tuple[int, ...]) -> Tested | None:
        scope = self.observing(members)
        whole = Runs.of(scope, members)
        if len(np.unique(scope.day_of(whole.starts[0]))) < FEWEST_DAYS:
            return None
        heads = [Runs.of(scope, members[:cut]) for cut in range(1, len(members))]
        tails = [Runs.of(scope, members[cut:]) for cut in range(1, len(members))]
        seen = all_of(self.days.observed[list(members)])
        cuts = [self._cut(*sides, whole, seen) for sides in zip(heads, tails, strict=True)]
        links, p_value = np.count_nonzero(self.steps), max(each.p_value for each in cuts)
        # Twice the links, as a chain can grow at either end.
        q_value = allowing_for_search(p_value, len(members), 2 * int(links), self.appliances)
        if q_value > MAX_Q or any(map(_is_weak, cuts)):
            return None
        for member, head, tail in zip(members[1:], heads[1:], tails, strict=False):
            starts = scope.chosen(scope.house.loads[member].key).starts
            if _only_shares(np.isin(starts, head.starts[-1]), np.isin(starts, tail.starts[0])):
                return None
        # A member is tested by the step that leads to it, and the first by the step from it.
        lead = cuts[0]
        first = MemberTest(lead.times, lead.expected, lead.rest_times, lead.own_times, lead.p_value)
        return Tested(members, (first, *cuts), q_value)

    def _cut(self, head: Runs, tail: Runs, whole: Runs, seen: Words) -> MemberTest:
        """Test the hours in which the tail starts against those in which it would follow."""
        begins = self._words(tail.starts[0], tail.starts[0])
        reach = self._words(head.starts[-1], head.ends[-1] + self.scope.timing.within)
        [test] = shuffled(self.days, begins[None], reach[None], seen)
        times = whole.starts.shape[1]
        expected = times * test.expected / max(test.times, 1)
        return MemberTest(times, expected, tail.starts.shape[1], head.starts.shape[1], test.p_value)

    def _words(self, firsts: Times, lasts: Times) -> Words:
        flags = np.zeros((len(self.scope.selected), HOURS), np.bool_)
        hours = Spans(hours_of(self.scope, firsts), hours_of(self.scope, lasts) + 1)
        flags.flat[hours.minutes()] = True
        return as_words(flags)[self.days.rows]


def _is_weak(cut: MemberTest) -> bool:
    is_rare = cut.times < LEAST_SHARE * min(cut.own_times, cut.rest_times)
    return is_rare or (cut.ratio < LEAST_RATIO and cut.size < LEAST_SIZE)


def _only_shares(is_led: Mask, is_followed: Mask) -> bool:
    """Whether a chain's two sides only share the member between them.

    The masks say, for each of its activations, whether the head came before and the tail after.
    """
    if is_led.mean() >= MOSTLY_LED or is_followed.mean() >= MOSTLY_FOLLOWED:
        return False
    cases, after_head = len(is_led), is_led.sum()
    followed = is_followed.sum()
    excess = (is_led & is_followed).sum() - after_head * followed / cases
    variance = after_head * (cases - after_head) * followed * (cases - followed) / cases**2
    return bool(cmh_p_value(excess, variance / (cases - 1)) > PART_P)
