"""The 10th, 50th and 90th percentiles of each hour's load.

A home's load is skewed: mostly near its base, and now and then far above it. Its square root is
much less so, and percentiles, unlike means, survive being squared again. So they are found there.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...model.arrays import Floats
from ...model.days import Days
from .degrees import Degrees
from .expected import FADING, expected_load, or_zero, smoothed
from .online import recent_mean, tracked_quantile

LEVELS = (0.1, 0.5, 0.9)
RECENT_DAYS = 28  # whose own percentiles are one of the features
USUAL_HALF_LIFE = 9  # gives a mean of about the same age as those days
SPREAD_HALF_LIFE = 4
LEARNING_RATE = 0.15

FIRST_WEIGHTS = np.array([(0.4, spread, 0.3, 0) for spread in (-1.1, 0, 1.1)])
"""For each level, the weights that the features in `percentiles` start with."""


def percentiles(kw: Floats, days: Days, degrees: Degrees | None) -> Floats:
    """Return 3 × days × 24 kW at the LEVELS, in order, from the same inputs as `expected_load`.

    They are NaN until a forecast's error has been seen.
    """
    root = np.sign(kw) * np.sqrt(np.abs(kw))  # A net total may be negative.
    centre = expected_load(root, days, degrees)
    error = root - centre
    spread = smoothed(recent_mean(np.abs(error), SPREAD_HALF_LIFE))
    change = centre - smoothed(recent_mean(root, USUAL_HALF_LIFE))
    at_midnight = np.append(np.nan, root[:-1, -1])[:, None]
    carried = or_zero(at_midnight - centre) * FADING
    found = []
    for level, recent, weights in zip(LEVELS, _recent(root), FIRST_WEIGHTS, strict=True):
        features = np.stack([or_zero(smoothed(recent) - centre), spread, change, carried], axis=-1)
        found.append(centre + tracked_quantile(features, error, level, weights, LEARNING_RATE))
    roots = np.sort(found, axis=0)
    return np.asarray(roots * np.abs(roots))


def _recent(table: Floats) -> list[Floats]:
    """Return for each level the percentile of each hour's known values in the RECENT_DAYS before.

    Of n values it is the one whose rank is nearest to level × (n + 1).
    """
    padded = np.pad(table[:-1], ((RECENT_DAYS, 0), (0, 0)), constant_values=np.nan)
    windows = sliding_window_view(padded, RECENT_DAYS, axis=0).copy()
    windows.sort()  # NaN goes last.
    so_far = np.pad(np.cumsum(~np.isnan(padded), axis=0), ((1, 0), (0, 0)))
    counts = so_far[RECENT_DAYS:] - so_far[:-RECENT_DAYS]
    starts = np.arange(0, windows.size, RECENT_DAYS).reshape(table.shape)
    ranks = (np.minimum(np.rint(level * (counts + 1)), counts).clip(1) for level in LEVELS)
    return [windows.take(starts + rank.astype(np.int64) - 1) for rank in ranks]
