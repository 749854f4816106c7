"""How an appliance's minutes spread over power, which shows where its threshold belongs."""

from dataclasses import dataclass

import numpy as np

from ..model import clock
from ..model.arrays import Counts, Floats, Watts
from ..model.house import House
from ..prepare.settling import settled_ends, settled_threshold

MOST_MONTHS = 14  # enough for every season, and few enough to read while a page waits
_BINS = 72


@dataclass(frozen=True, eq=False)
class Histogram:
    """The minutes that an appliance spent at each power, and its automatic threshold."""

    levels: Watts  # each distinct power, in rising order
    minutes: Counts  # at each level
    automatic_w: float
    is_sample: bool  # whether some months were left out

    @property
    def known(self) -> int:
        """The number of minutes counted."""
        return int(self.minutes.sum())

    def on_minutes(self, threshold_w: float) -> int:
        """Return how many minutes are above a threshold."""
        return int(self.minutes[self.levels > np.float32(threshold_w)].sum())

    def bins(self, threshold_w: float) -> tuple[Floats, Counts]:
        """Return bin edges in watts, and the minutes in each bin. The first is for 0 W and less.

        They are even in log(1 + W), so that standby and full power can both be seen. The threshold
        is an edge, so that each bin is wholly off or wholly on.
        """
        top = 1.2 * max(float(self.levels.max(initial=10)), threshold_w)
        edges = np.expm1(np.arange(-1, _BINS) * np.log1p(top) / (_BINS - 1))
        if threshold_w > 0:
            edges[2 + np.abs(np.log1p(edges[2:-1]) - np.log1p(threshold_w)).argmin()] = threshold_w
        places = np.searchsorted(edges[1:].astype(np.float32), self.levels)
        return edges, np.bincount(places, self.minutes, _BINS).astype(np.int64)


def histogram(house: House, key: str) -> Histogram:
    """Return a channel's histogram. A long record is judged by MOST_MONTHS, spread evenly."""
    each, channel = house[key], house[key].channel
    months = clock.months_in(channel.start, channel.end)
    chosen = np.unique(np.linspace(months[0], months[-1], MOST_MONTHS).round().astype(int)).tolist()
    watts = np.concatenate(
        [house.watts(key, clock.month_start(at), clock.month_start(at + 1)) for at in chosen]
    )
    levels, minutes = np.unique(watts[np.isfinite(watts)], return_counts=True)
    automatic_w = each.threshold_w
    if each.threshold_is_set:
        automatic_w = settled_threshold(house, key, settled_ends(house)[key])
    return Histogram(levels, minutes, automatic_w, len(chosen) < len(months))
