"""The mean over homes of each one's mean over days, with an interval from resampling both.

Each resample gives every home and every day a random weight (the Bayesian bootstrap). Homes share a
day's weight, as they share its weather. Weights are drawn from the home or the day itself, so homes
can be added one at a time, in any order, and the same data always gives the same interval.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..model.arrays import Floats
from ..model.days import Days

RESAMPLES = 1000
INTERVAL = (0.05, 0.95)
DECIMALS = 6  # of a kW. Beyond a milliwatt there is only rounding.


@dataclass(frozen=True)
class Estimate:
    """A mean in kW, with its 90% interval."""

    kw: float
    low_kw: float
    high_kw: float

    def times(self, factor: float) -> Estimate:
        """Return it scaled. A negative factor swaps the interval's ends."""
        low, high = sorted([self.low_kw * factor + 0, self.high_kw * factor + 0])
        return Estimate(self.kw * factor + 0, low, high)


class ResampledMeans:
    """Running means over homes of some named tables. A home that lacks one counts as 0 in it."""

    def __init__(self) -> None:
        self.homes = Counter[str]()  # that have each table
        self._sums: dict[str, Floats] = {}
        self._weight = np.zeros((1 + RESAMPLES, 1))

    def add(self, seed: int, days: Days, tables: dict[str, Floats]) -> None:
        """Add a home, whose tables are versions × its days × columns. `seed` tells it from others.

        The first version is the figure itself. Where that is in doubt, the least and the most that
        it might be follow, and the interval covers them too.
        """
        weight = _weights("home", seed)[:, None]
        by_day = np.column_stack([_weights("day", day) for day in days.tolist()])
        by_day *= weight / by_day.sum(axis=1, keepdims=True)
        self._weight += weight
        self.homes.update(list(tables))
        for name, table in tables.items():
            self._sums[name] = self._sums.get(name, 0) + by_day @ table

    def estimates(self, name: str) -> list[Estimate]:
        """Return the mean of each column of a table."""
        means = self._sums[name] / self._weight
        low, high = np.quantile(means[:, 1:], INTERVAL, axis=1)
        figures = np.vstack([means[0, 0], low.min(axis=0), high.max(axis=0)])
        return [Estimate(*each) for each in (figures.round(DECIMALS) + 0).T.tolist()]


@lru_cache(1024)
def _weights(kind: str, number: int) -> Floats:
    """A weight in each resample, after a 1 for the plain mean."""
    rng = np.random.default_rng([kind == "day", number % 2**32])
    return np.append(1, rng.exponential(size=RESAMPLES))
