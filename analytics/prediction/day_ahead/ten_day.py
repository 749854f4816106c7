"""The ten-day mean, which is the usual baseline of demand response and the model's yardstick."""

import numpy as np

from ...compiling import kernel
from ...model.arrays import Floats, Mask
from ...model.clock import HOURS
from ...model.days import Days, weekdays

DAYS = 10
WITHIN_DAYS = 45


def ten_day_mean(kw: Floats, days: Days) -> Floats:
    """Return each hour's mean over the last ten days of the same type on which it is known.

    The types are weekdays and weekends. It looks back 45 days at most, and is NaN with no such day.
    """
    return np.asarray(_mean_of_like_days(kw, weekdays(days) > 5))


@kernel(error_model="numpy")
def _mean_of_like_days(kw: Floats, is_weekend: Mask) -> Floats:
    means = np.empty(kw.shape)
    for day in range(len(kw)):
        for hour in range(HOURS):
            total, count = 0.0, 0
            for earlier in range(day - 1, max(day - WITHIN_DAYS, 0) - 1, -1):
                if is_weekend[earlier] == is_weekend[day] and not np.isnan(kw[earlier, hour]):
                    total, count = total + kw[earlier, hour], count + 1
                    if count == DAYS:
                        break
            means[day, hour] = total / count
    return means
