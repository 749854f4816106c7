"""Moves Home Assistant's hourly statistics of energy to the time at which they were true."""

import numpy as np

from ..base.series import HOUR, Times, Values


def at_end_of_hour(times: Times, totals: Values) -> tuple[Times, Values]:
    """Return a counter's readings, in time order, with each hourly statistic an hour later.

    A statistic is stamped with the start of its hour, but holds the total at the end. Unlike the
    states among which it is exported, it is on the hour to the millisecond, as is its neighbour.
    """
    distinct, which = np.unique(times, return_inverse=True)
    is_pair = (np.diff(distinct) == HOUR) & (distinct[1:] % HOUR == 0)
    is_statistic = (np.append(is_pair, False) | np.append(False, is_pair))[: len(distinct)]
    moved = distinct + HOUR * is_statistic
    # The last statistic's hour may hold the first states, which tell more.
    is_kept = np.append(moved[:-1] < moved[1:], True)[which]
    return moved[which][is_kept], totals[is_kept]
