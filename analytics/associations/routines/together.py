"""The search for sets whose members are on in the same hours.

A set grows from a linked pair, one member at a time, for as long as it stays self-sufficient (Webb,
2010): each member comes with the rest beyond chance, and no smaller part of the rest explains that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...model.arrays import Floats
from ..pairs.counts import PairCounts
from ..pairs.shuffling import StratifiedDays
from ..pairs.table import LINKED, WEAK_RATIO, WEAK_SIZE, Pairs
from .chance import (
    FEWEST_DAYS,
    INSEPARABLE,
    MAX_Q,
    PART_P,
    STANDS_FOR,
    MemberTest,
    Words,
    given,
    hours_in,
    shuffled,
)

LEAST_ATTENDANCE = 0.3  # Somebody's being at home seldom raises a member's share so far.
LEAST_SIZE_GIVEN = 0.1  # In a long record, being at home would pass any test given a part.
LARGEST_PART = 3  # That is every part of a routine of five, and keeps larger ones quick.


@dataclass(frozen=True)
class Tested:
    """A set or a chain that has passed its tests."""

    members: tuple[int, ...]  # indices among the house's loads
    tests: tuple[MemberTest, ...]
    q_value: float


def allowing_for_search(p_value: float, members: int, links: int, appliances: int) -> float:
    """Return the q-value of a set, by Bonferroni's bound in layers (Webb, 2008).

    At each size, the set from any link could have taken any other appliance. Sets of three get half
    of the error rate, sets of four a quarter, and so on.
    """
    return min(p_value * links * (appliances - 2) * 2.0 ** (members - 2), 1)


def sets_together(days: StratifiedDays, pairs: PairCounts) -> list[Tested]:
    """Return the self-sufficient sets of three or more that can grow no further.

    Each two members are a linked pair that is not weak. The sets may overlap.
    """
    links = Pairs.passing(pairs, LINKED)
    links = links.only(~links.is_weak)
    sizes = np.zeros(pairs.q_value.shape)
    sizes[links.x, links.y] = sizes[links.y, links.x] = links.size
    search = _Search(days, sizes, len(links.x), int((~pairs.hourly.background).sum()), {})
    found: list[Tested] = []
    for at in np.argsort(-links.size, kind="stable"):
        seed = int(links.x[at]), int(links.y[at])
        if not any({*seed} <= {*each.members} for each in found):
            found += list(search.growing(seed))[-1:]
    return list(dict.fromkeys(found))


@dataclass(frozen=True, eq=False)
class _Search:
    days: StratifiedDays
    sizes: Floats  # of each pair's link, and 0 where there is none
    links: int
    appliances: int
    tried: dict[tuple[int, ...], Tested | None]

    def growing(self, members: tuple[int, ...]) -> Iterator[Tested]:
        """Yield ever larger sets, each with the most closely linked appliance that passes."""
        closeness = self.sizes[list(members)].min(axis=0)
        for other in np.argsort(-closeness, kind="stable")[: np.count_nonzero(closeness)]:
            larger = tuple(sorted((*members, int(other))))
            if larger not in self.tried:
                self.tried[larger] = self._tested(larger)
            if found := self.tried[larger]:
                yield found
                yield from self.growing(larger)
                return

    def _tested(self, members: tuple[int, ...]) -> Tested | None:
        seen = all_of(self.days.observed[list(members)])
        on = self.days.on[list(members)] & seen
        if np.count_nonzero(all_of(on)) < FEWEST_DAYS:
            return None
        rests = [np.delete(on, at, axis=0) for at in range(len(on))]
        tests = shuffled(self.days, on, np.stack([all_of(each) for each in rests]), seen)
        p_value = max(each.p_value for each in tests)
        q_value = allowing_for_search(p_value, len(members), self.links, self.appliances)
        if q_value > MAX_Q or any(map(_is_weak, tests)):
            return None
        if any(self._is_explained(own, rest, seen) for own, rest in zip(on, rests, strict=True)):
            return None
        return Tested(members, tuple(tests), q_value)

    def _is_explained(self, own: Words, rest: Words, seen: Words) -> bool:
        """Whether a member's link with the rest is only its link with some part of them."""
        rest_hours = hours_in(all_of(rest))
        for size in range(1, min(len(rest) - 1, LARGEST_PART) + 1):
            for rows in combinations(range(len(rest)), size):
                part = all_of(rest[list(rows)])
                hours = hours_in(part)
                if rest_hours >= STANDS_FOR * hours or hours_in(part & own) >= INSEPARABLE * hours:
                    continue
                test = given(self.days, own, all_of(np.delete(rest, rows, axis=0)), part, seen)
                if test.p_value > PART_P or test.size < LEAST_SIZE_GIVEN:
                    return True
        return False


def all_of(words: Words) -> Words:
    """Return the hours that are set in every row."""
    return np.bitwise_and.reduce(words, axis=0)


def _is_weak(test: MemberTest) -> bool:
    is_weak_link = test.ratio < WEAK_RATIO and test.size < WEAK_SIZE
    return is_weak_link or test.attendance < LEAST_ATTENDANCE
