"""Percentiles of a load in the recent hours that were most like the one to forecast."""

import numpy as np

from ...compiling import kernel
from ...model.arrays import Floats
from ...model.clock import HOURS

DAYS = 35
HALF_LIFE = 20  # in days
LEAST_WIDTH = 1e-3  # for a steady load, whose errors are 0


def analogue_percentiles(
    load: Floats, expected: Floats, width: Floats, levels: tuple[float, ...]
) -> Floats:
    """Return levels × days × 24 weighted percentiles of the load on the DAYS before, or NaN.

    They are over the same hour and those next to it. An earlier hour weighs less with age, and the
    further its expected load was from this hour's: a quarter at a distance of `width`.
    """
    by_age = 0.5 ** (np.arange(DAYS * HOURS + 2) / (HALF_LIFE * HOURS))
    hourly = load.ravel(), expected.ravel(), np.maximum(width, LEAST_WIDTH).ravel()
    return np.asarray(_percentiles(*hourly, np.array(levels), by_age)).reshape(-1, *load.shape)


@kernel(error_model="numpy")
def _percentiles(
    load: Floats, expected: Floats, width: Floats, levels: Floats, by_age: Floats
) -> Floats:
    found = np.full((len(levels), len(load)), np.nan)
    # The earlier hours are kept in order of load, as sorting them for each day takes far longer.
    earlier, so_far = np.empty(len(by_age), np.uint32), np.empty(len(by_age))
    for hour in range(HOURS):
        count = 0
        for now in range(hour, len(load), HOURS):
            candidates, count, total = earlier[:count], 0, 0.0
            centre, scale = expected[now], 1 / width[now]
            for then in candidates:
                if now - then < len(by_age):
                    distance = (expected[then] - centre) * scale
                    total += by_age[now - then] / (1 + distance**2) ** 2
                    earlier[count], so_far[count] = then, total
                    count += 1
            at = 0
            for i in range(len(levels) if total > 0 else 0):
                while so_far[at] < levels[i] * total:
                    at += 1
                found[i, now] = load[earlier[at]]
            for new in range(now - (hour > 0), now + (hour < HOURS - 1) + 1):
                if not np.isnan(load[new] + expected[new]):
                    at, count = count, count + 1
                    while at > 0 and load[earlier[at - 1]] > load[new]:
                        earlier[at], at = earlier[at - 1], at - 1
                    earlier[at] = new
    return found
