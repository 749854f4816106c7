"""The 10th, 50th and 90th percentiles of each hour's load.

A home's load is skewed: mostly near its base, and now and then far above it. Its square root is
much less so, and percentiles, unlike means, survive being squared again. So they are found there.
"""

import numpy as np

from ...model.arrays import Floats
from .analogues import analogue_percentiles
from .expected import FADING, or_zero, smoothed
from .online import recent_mean, tracked_quantile

LEVELS = (0.1, 0.5, 0.9)
CHANGE_SHARE = 0.4  # An analogue's load is moved by this much of the change in expected load.
WIDTH = 1.25  # in recent errors: how far an analogue's expected load may be from the hour's
USUAL_HALF_LIFE = 9  # gives a mean of about the same age as the analogues
SPREAD_HALF_LIFE = 8
LEARNING_RATE = 0.15

FIRST_WEIGHTS = np.array([(0.8, -0.5, -0.1, 0.1), (0.7, -0.1, 0.1, 0.2), (0.5, 0.8, 0, 0.4)])
"""For each level, the weights that the features in `percentiles` start with."""


def percentiles(kw: Floats, expected_kw: Floats) -> Floats:
    """Return 3 × days × 24 kW at the LEVELS, in order, from the load and its `expected_load`.

    They are NaN until a forecast's error has been seen.
    """
    root, centre = _signed_root(kw), _signed_root(expected_kw)
    error = root - centre
    spread = smoothed(recent_mean(np.abs(error), SPREAD_HALF_LIFE))
    change = centre - smoothed(recent_mean(root, USUAL_HALF_LIFE))
    at_midnight = np.append(np.nan, root[:-1, -1])[:, None]
    carried = or_zero(at_midnight - centre) * FADING
    moved = CHANGE_SHARE * centre
    analogues = moved + analogue_percentiles(root - moved, centre, WIDTH * spread, LEVELS)
    found = []
    for level, analogue, weights in zip(LEVELS, analogues, FIRST_WEIGHTS, strict=True):
        features = np.stack([or_zero(analogue - centre), spread, change, carried], axis=-1)
        found.append(centre + tracked_quantile(features, error, level, weights, LEARNING_RATE))
    roots = np.sort(found, axis=0)
    return np.asarray(roots * np.abs(roots))


def _signed_root(kw: Floats) -> Floats:
    return np.asarray(np.sign(kw) * np.sqrt(np.abs(kw)))  # A net total may be negative.
