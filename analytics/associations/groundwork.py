"""The slow tests over a house's default days, as arrays that one process can leave for another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.house import House
from .activations import Activity, Timing
from .counts import DEFAULT_DAYS, default_counts
from .follow_on.counts import FollowOnCounts, FollowOnScope, mine_follow_on
from .pairs.counts import PairCounts, PairTest, default_pair_counts

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Groundwork:
    """What was found before in the very same house. Without `arrays`, all is found afresh."""

    arrays: Arrays  # each named "part.field"

    @classmethod
    def of(cls, pairs: PairCounts, follow_on: FollowOnCounts, read: Arrays) -> Groundwork:
        """Gather the tests, and the half hours that were `read`.

        The counts of every hour are left out: they are many times as large, and quicker to find.
        """
        parts = {"pairs": pairs, "test": pairs.test, "follow_on": follow_on}
        named = {part: vars(each) for part, each in parts.items()} | {"read": dict(read)}
        return cls(
            {
                f"{part}.{name}": value
                for part, values in named.items()
                for name, value in values.items()
                if isinstance(value, np.ndarray)
            }
        )

    def part(self, name: str) -> Arrays:
        """Return the arrays of one part, by field."""
        own = (each for each in self.arrays if each.startswith(f"{name}."))
        return {each.partition(".")[2]: self.arrays[each] for each in own}

    def pair_counts(self, house: House) -> PairCounts:
        """Return every pair's test over the default days."""
        if not self.arrays:
            return default_pair_counts(house)
        test = PairTest(**self.part("test"))
        return PairCounts(hourly=default_counts(house), test=test, **self.part("pairs"))

    def follow_on_counts(self, house: House, activity: Activity) -> FollowOnCounts:
        """Return every follow-on rule's counts, over the default days and timing."""
        if not self.arrays:
            return mine_follow_on(house, activity, DEFAULT_DAYS, Timing())
        scope = FollowOnScope.of(house, activity, DEFAULT_DAYS, Timing())
        return FollowOnCounts(scope, **self.part("follow_on"))


NO_GROUNDWORK = Groundwork({})
