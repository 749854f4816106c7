"""Three measures of distance. Each returns a table of appliances × appliances."""

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.clock import HOURS
from ..model.days import DaySelection
from ..model.house import House
from .bits import day_bits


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


def jaccard(house: House, days: DaySelection) -> Floats:
    """Return the share of a pair's on hours in which only one was on, or 1 if neither ever was.

    Only the selected days' hours in which both were observed count.
    """
    from .kernels import pair_counts  # the other measures need no numba

    together, one, _ = pair_counts(day_bits(house).select(slice(HOURS), days.mask(house)))
    either = one + one.T - together
    return ratio(either - together, either, empty=1)
