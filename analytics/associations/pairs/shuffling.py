"""What a pair's hours together would be if one appliance's days were shuffled, with no shuffling.

Whole days are shuffled, as the hours of one day are not independent, and only within a stratum: the
weekdays, or the weekend days, of one 14-day block. So a shared clock, a shared week and a shared
season are all chance.

In a stratum of n days, each appliance's on and off values are centred by hour, over the hours in
which both were observed. C[i, j] is the sum over hours of x on day i times y on day j. Then

    excess = trace(C)    variance = ΣC² / (n − 1)    third moment = n ΣC³ / ((n − 1)(n − 2))
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc, gammaincc, ndtr

from ...compiling import kernel
from ...model.arrays import Floats, Mask
from ...model.clock import HOURS
from ...model.days import FIRST_MONDAY, all_days, load_rows, weekdays
from ...model.house import House
from ..bits import BLOCK_DAYS
from ..kernels import count_ones

_MOST_DAYS = 10  # in a stratum
_LEAST_SKEW = 1e-4  # Below it, a Pearson III curve is the normal one, and its formula is unstable.

_compiled = kernel(fastmath={"reassoc", "contract"}, error_model="numpy")


@dataclass(frozen=True, eq=False)
class StratifiedDays:
    """The selected days of a house's appliances, in order of stratum. Bit h of a word is hour h."""

    on: NDArray[np.uint32]  # appliances × days
    observed: NDArray[np.uint32]
    edges: NDArray[np.int64]  # where each stratum begins, and where the last one ends
    rows: NDArray[np.intp]  # each day's index among the house's days

    @classmethod
    def of(cls, house: House, selected: Mask) -> StratifiedDays:
        """Return the days that a mask over the house's days selects."""
        days = all_days(house)
        strata = 2 * ((days - FIRST_MONDAY) // BLOCK_DAYS) + (weekdays(days) > 5)
        rows = np.flatnonzero(selected)[np.argsort(strata[selected], kind="stable")]
        edges = np.flatnonzero(np.diff(strata[rows], prepend=-np.inf, append=np.inf))
        on, observed = (
            as_words(table[load_rows(house)]).take(rows, axis=1)
            for table in (house.usage.on, house.usage.observed)
        )
        return cls(on, observed, edges, rows)


def moments(days: StratifiedDays, wanted: Mask) -> Floats:
    """Return the excess of hours together over chance, its variance and its third moment.

    Each is a table of x × y, which is filled only where `wanted` is true.
    """
    found = np.zeros((3, *wanted.shape))
    _sum_moments(days.on, days.observed, days.edges, wanted, found)
    return found


def p_value(excess: Floats, variance: Floats, third_moment: Floats) -> Floats:
    """Return the chance of so great an excess, from the Pearson III curve with these moments.

    Half an hour is taken off for continuity. The variance must be above 0.
    """
    z, skew = (excess - 0.5) / np.sqrt(variance), third_moment / variance**1.5
    is_skewed = np.abs(skew) > _LEAST_SKEW
    root = 2 / np.where(is_skewed, skew, 1)  # of the gamma's shape, with the sign of the skew
    shape, at = root**2, np.maximum(root * (root + z), 0)
    return np.where(
        is_skewed, np.where(skew > 0, gammaincc(shape, at), gammainc(shape, at)), ndtr(-z)
    )


def as_words(flags: Mask) -> NDArray[np.uint32]:
    """Pack a last axis of 24 hours into one word."""
    padded = np.zeros((*flags.shape[:-1], 4), np.uint8)
    padded[..., :3] = np.packbits(flags.reshape(-1), bitorder="little").reshape(
        *flags.shape[:-1], 3
    )
    return padded.view("<u4")[..., 0]


@_compiled
def _sum_moments(on: Any, observed: Any, edges: Any, wanted: Any, found: Any) -> None:
    words = np.empty((3, _MOST_DAYS), np.uint32)
    xs, ys, seen = words[0], words[1], words[2]
    products, sums = np.empty((_MOST_DAYS, _MOST_DAYS)), np.empty((2, _MOST_DAYS))
    centred = np.empty((2, _MOST_DAYS, HOURS))
    for x, y in zip(*np.nonzero(wanted)):  # noqa: B905  # Numba has no `strict`.
        for stratum in range(len(edges) - 1):
            # A day that either meter missed altogether is no day of this pair's.
            n, any_x, any_y, is_even = 0, 0, 0, True
            for day in range(edges[stratum], edges[stratum + 1]):
                both = observed[x, day] & observed[y, day]
                if both:
                    xs[n], ys[n], seen[n] = on[x, day] & both, on[y, day] & both, both
                    any_x, any_y = any_x | xs[n], any_y | ys[n]
                    is_even &= both == seen[0]
                    n += 1
            if n < 2 or not any_x & any_y:
                continue
            if is_even:
                _products_of_words(xs, ys, n, sums, products)
            else:
                _products_by_hour(xs, ys, seen, n, centred, products)
            trace = squares = cubes = 0.0
            for i in range(n):
                trace += products[i, i]
                for j in range(n):
                    squares += products[i, j] ** 2
                    cubes += products[i, j] ** 3
            found[0, x, y] += trace
            found[1, x, y] += squares / (n - 1)
            found[2, x, y] += n * cubes / ((n - 1) * (n - 2)) if n > 2 else 0


@_compiled
def _products_of_words(xs: Any, ys: Any, n: int, sums: Any, products: Any) -> None:
    """C, where all days have the same hours observed. Centring its rows and columns is then the
    same as centring each hour, so a population count gives each entry.
    """
    sums[:] = 0
    for i in range(n):
        for j in range(n):
            products[i, j] = shared = np.float64(count_ones(np.uint32(xs[i] & ys[j])))
            sums[0, i] += shared
            sums[1, j] += shared
    mean = sums[0].sum() / n**2
    for i in range(n):
        for j in range(n):
            products[i, j] += mean - (sums[0, i] + sums[1, j]) * (1 / n)


@_compiled
def _products_by_hour(xs: Any, ys: Any, seen: Any, n: int, centred: Any, products: Any) -> None:
    """C, where some days lack some hours."""
    for side, words in enumerate((xs, ys)):
        for hour in range(HOURS):
            days_on = days_seen = 0
            for i in range(n):
                days_on += words[i] >> hour & 1
                days_seen += seen[i] >> hour & 1
            mean = days_on / max(days_seen, 1)
            for i in range(n):
                centred[side, i, hour] = ((words[i] >> hour & 1) - mean) * (seen[i] >> hour & 1)
    for i in range(n):
        for j in range(n):
            total = 0.0
            for hour in range(HOURS):
                total += centred[0, i, hour] * centred[1, j, hour]
            products[i, j] = total
