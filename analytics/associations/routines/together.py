"""The search for sets whose members are on in the same hours.

A set grows from a linked pair, one member at a time, for as long as it stays self-sufficient (Webb,
2010): each member comes with the rest beyond chance, and no smaller part of the rest explains that.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Floats
from ..pairs.counts import PairCounts
from ..pairs.shuffling import StratifiedDays
from ..pairs.table import LINKED, WEAK_RATIO, WEAK_SIZE, Pairs
from .chance import FEWEST_DAYS, MAX_Q, MemberTest, all_of, shuffled, usual_hours
from .parts import is_explained

LEAST_ATTENDANCE = 0.5  # Somebody's being at home seldom raises a member's share so far.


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

    Each two members are a linked pair that is not weak, over the day or in its linked hours. The
    sets may overlap.
    """
    links = Pairs.passing(pairs, LINKED)
    at_best = _InLinkedHours(pairs, links.x, links.y)
    links = links.only(~links.is_weak | (~at_best.is_weak & (at_best.together > 0)))
    sizes = np.zeros(pairs.q_value.shape)
    sizes[links.x, links.y] = sizes[links.y, links.x] = links.size
    search = _Search(days, sizes, len(links.x), int((~pairs.hourly.background).sum()), {})
    found: list[Tested] = []
    for at in np.argsort(-links.size, kind="stable"):
        seed = int(links.x[at]), int(links.y[at])
        if not any({*seed} <= {*each.members} for each in found):
            found += list(search.growing(seed))[-1:]
    return list(dict.fromkeys(found))


class _InLinkedHours(Pairs):
    """Pairs whose figures are each counted in its own linked hours."""

    def by_hour(self, table: NDArray[Any]) -> NDArray[Any]:
        return super().by_hour(table) * super().by_hour(self.counts.is_linked_hour)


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
        rest_on = np.stack([all_of(each) for each in rests])
        tests = shuffled(self.days, on, rest_on, seen)
        p_value = max(each.p_value for each in tests)
        q_value = allowing_for_search(p_value, len(members), self.links, self.appliances)
        if q_value > MAX_Q:
            return None
        # What members do alone at other times of day makes a routine no weaker.
        usual = seen & usual_hours(all_of(on))
        if any(map(_is_weak, shuffled(self.days, on, rest_on, usual))):
            return None
        if any(is_explained(self.days, *each, usual) for each in zip(on, rests, strict=True)):
            return None
        return Tested(members, tuple(tests), q_value)


def _is_weak(test: MemberTest) -> bool:
    is_weak_link = test.ratio < WEAK_RATIO and test.size < WEAK_SIZE
    return is_weak_link or test.attendance < LEAST_ATTENDANCE
