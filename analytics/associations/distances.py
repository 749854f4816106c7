"""Four measures of distance. Each returns a table of appliances × appliances."""

import numpy as np

from ..model.arrays import Floats, ratio
from .pairs.table import LINKED, WEAK_SIZE, is_weak_link

# The suggested cut of "linked": a mean link size of 0.08. See benchmarks/clusters.py.
LINKED_CUT = 0.92


def euclidean(profiles: Floats) -> Floats:
    """Return the associations paper's distance (§3.3), from appliances × 24 values of FTU."""
    return np.linalg.norm(profiles[:, None] - profiles, axis=-1)


def correlation(profiles: Floats) -> Floats:
    """Return 1 − Pearson's r, from appliances × 24 values, over the hours that both have.

    It runs from 0 to 2, and is 1 where either profile is flat.
    """
    known = ~np.isnan(profiles)
    shared = known[:, None] & known
    values = np.where(shared, profiles[:, None], 0)
    # Measuring from the peak first leaves a flat profile exactly zero, whatever its level.
    values = (values - values.max(axis=-1, keepdims=True)) * shared
    x = (values - ratio(values.sum(axis=-1), shared.sum(axis=-1), empty=0)[..., None]) * shared
    y = x.swapaxes(0, 1)
    spread = np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))
    return np.clip(1 - ratio((x * y).sum(axis=-1), spread, empty=0), 0, 2)


def jaccard(together: Floats, alone: Floats) -> Floats:
    """Return the share of a pair's on hours in which only one was on, or 1 if neither ever was.

    `together` counts the hours with x and y on, and `alone` those with x on and y off.
    """
    return ratio(alone + alone.T, alone + alone.T + together, empty=1)


def unlinked(size: Floats, times_chance: Floats, q_value: Floats) -> Floats:
    """Return 1 − the size of each pair's link, or 1 where chance may explain the link.

    Weak links are scaled to lie beyond LINKED_CUT: they shape the tree, but make no group alone.
    """
    scale = np.where(is_weak_link(times_chance, size), (1 - LINKED_CUT) / WEAK_SIZE, 1)
    return 1 - np.where(q_value <= LINKED.max_q, scale * size.clip(0), 0)
