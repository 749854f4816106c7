"""Moves Home Assistant's hourly statistics of energy to the time at which they were true."""

from collections.abc import Sequence

import numpy as np

from ..base.buffer import ReadingBuffer
from ..base.context import ImportContext
from ..base.series import HOUR, Readings, Times, Values
from ..inference.sensor import Sensor


def move_statistics(
    sensors: Sequence[Sensor], buffer: ReadingBuffer, context: ImportContext
) -> None:
    """Put the counters' hourly statistics in the buffer at the end of their hour.

    Nothing moves if the analyst has said that times end their intervals already.
    """
    for sensor in sensors:
        if sensor.is_counter and sensor.series.has_statistics and not sensor.time_is_end:
            stamped, totals = buffer.take(sensor.series)
            times, totals = _at_end_of_hour(stamped, totals)
            buffer.add(Readings(times, {sensor.series: totals}))
            if not np.array_equal(times, stamped):
                context.assume("An hourly statistic of energy is the total at the end of its hour.")


def _at_end_of_hour(times: Times, totals: Values) -> tuple[Times, Values]:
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
