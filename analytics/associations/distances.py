"""Four measures of distance. Each returns a table of appliances × appliances."""

from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from ..model.arrays import Floats, Mask, ratio


def euclidean(profiles: Floats) -> Floats:
    """Return the associations paper's distance (§3.3), from appliances × 24 values of FTU."""
    return cdist(profiles, profiles)


def correlation(profiles: Floats) -> Floats:
    """Return 1 − Pearson's r, from appliances × 24 values, over the hours that both have.

    It runs from 0 to 2, and is 1 where either profile is flat.
    """
    known = ~np.isnan(profiles)
    found = np.ones((len(profiles), len(profiles)))
    groups: dict[bytes, list[int]] = {}  # Nearly always, all have the same hours.
    for row, hours in enumerate(known):
        groups.setdefault(hours.tobytes(), []).append(row)
    for xs, ys in product(groups.values(), repeat=2):
        if (shared := known[xs[0]] & known[ys[0]]).any():
            x, y = (_standardised(profiles[rows][:, shared]) for rows in (xs, ys))
            found[np.ix_(xs, ys)] = 1 - x @ y.T
    return found.clip(0, 2)


def _standardised(profiles: Floats) -> Floats:
    """Each row with a mean of 0 and a length of 1, or all 0 if it is flat."""
    # Measuring from the peak first leaves a flat profile exactly zero, whatever its level.
    values = profiles - profiles.max(axis=1, keepdims=True)
    values -= values.mean(axis=1, keepdims=True)
    return ratio(values, np.linalg.norm(values, axis=1, keepdims=True), empty=0)


def jaccard(together: Floats, alone: Floats) -> Floats:
    """Return the share of a pair's on hours in which only one was on, or 1 if neither ever was.

    `together` counts the hours with x and y on, and `alone` those with x on and y off.
    """
    return ratio(alone + alone.T, alone + alone.T + together, empty=1)


def unlinked(size: Floats, is_linked: Mask) -> Floats:
    """Return 1 − the size of each pair's link, or 1 where chance may explain the link."""
    return 1 - np.where(is_linked, size.clip(0), 0)
