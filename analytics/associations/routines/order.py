"""The order in which a routine's members start, from their activations."""

from collections.abc import Sequence

import numpy as np

from ...model import clock
from ...model.arrays import Counts
from ...model.clock import HOURS, MINUTES_A_DAY
from ...model.spans import Times
from ..follow_on.counts import FollowOnScope

USUALLY = 0.75  # of the times, each member starts after the one before


def step_of(scope: FollowOnScope, members: Sequence[int]) -> int:
    """Return the minutes by which two starts must differ for the data to show their order."""
    return max(scope.house.step, *(scope.house.loads[each].channel.step for each in members))


def _day_ends(scope: FollowOnScope) -> Times:
    """Counted back from its end, a day's clock reads right after a change in the small hours."""
    house = scope.house
    return np.append(scope.midnights[1:], clock.day_start(house.usage.days.stop, house.timezone))


def hours_of(scope: FollowOnScope, minutes: Times) -> Counts:
    """Return each minute's place in the usage matrix: 24 times its day's index, plus its hour."""
    days = scope.day_of(minutes)
    of_day = (minutes - _day_ends(scope)[days] + MINUTES_A_DAY).clip(0, MINUTES_A_DAY - 1)
    return days * HOURS + of_day // 60


def usual_order(
    scope: FollowOnScope, members: Sequence[int], hours: Counts
) -> tuple[list[int], tuple[float, ...]]:
    """Return the members' places in their usual order, and the median minutes between starts.

    `hours` are the places in the usage matrix at which all were on. With no usual order, the
    members keep their places and there are no delays.
    """
    days, first_hours = np.divmod(hours[np.diff(hours, prepend=-2) > 1], HOURS)
    begins = _day_ends(scope)[days] - MINUTES_A_DAY + 60 * first_hours
    starts = np.empty((len(members), len(begins)), np.int64)
    for row, member in zip(starts, members, strict=True):
        spans = scope.activations[scope.house.loads[member].key]
        row[:] = np.append(spans.starts, scope.house.end)[
            np.searchsorted(spans.ends, begins, "right")
        ]
    order = np.argsort(np.median(starts - starts[0], axis=1), kind="stable")
    delays = np.diff(starts[order], axis=0)
    if (delays >= step_of(scope, members)).mean(axis=1).min() < USUALLY:
        return list(range(len(members))), ()
    return order.tolist(), tuple(np.median(delays, axis=1).tolist())
