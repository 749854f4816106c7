"""A member's tests against chance. They take a word for each day, as in `StratifiedDays`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.clock import HOURS
from ..pairs.counts import LEAST_VARIANCE
from ..pairs.shuffling import StratifiedDays, as_words, moments, p_value

Words = NDArray[np.uint32]

MAX_Q = 0.05
FEWEST_DAYS = 5  # on which a routine must have happened
USUAL_SHARE = 0.5  # of a routine's count in its busiest hour, for an hour to be a usual one
PART_P = 0.01  # for a member's link with the others, given a part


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


def all_of(words: Words) -> Words:
    """Return the hours that are set in every row."""
    return np.bitwise_and.reduce(words, axis=0)


def hours_in(words: Words) -> Any:
    """Return how many hours are set, along the last axis."""
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int64)


def usual_hours(words: Words) -> np.uint32:
    """Return a word of the clock hours that are set at least half as often as the commonest."""
    by_hour = (words[words > 0, None] >> np.arange(HOURS, dtype=np.uint32) & 1).sum(axis=0)
    return as_words((by_hour >= USUAL_SHARE * by_hour.max())[None])[0]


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
