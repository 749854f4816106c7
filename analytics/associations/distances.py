"""How unlike two appliances are, by each of three measures. Each gives a square table."""

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.clock import HOURS
from ..model.days import DaySelection
from ..model.house import House
from .bits import day_bits


def euclidean(profiles: Floats) -> Floats:
    """Between the rows of appliances × 24 values of ftu (A §3.3)."""
    return np.linalg.norm(profiles[:, None] - profiles, axis=-1)


def correlation(profiles: Floats) -> Floats:
    """1 − r over the hours that both have, so 0 to 2. It is 1 where either profile is flat."""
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
    """Of the jointly observed day-hours with either on, the share with only one. 1 with none."""
    from .kernels import pair_counts  # the other measures need no numba

    together, one, _ = pair_counts(day_bits(house).select(slice(HOURS), days.mask(house)))
    either = one + one.T - together
    return ratio(either - together, either, empty=1)
