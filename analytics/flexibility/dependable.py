"""Dependable kW: the reduction that is reached on 9 days in 10."""

import numpy as np

from ..model.arrays import Counts, Floats

DEPENDABLE_QUANTILE = 0.1


def dependable(kw: Floats) -> float:
    """Return the kW that 9 days in 10 reach, from one value for each day.

    It is always a real day's value, as fewer than 9 in 10 would reach an interpolated one.
    """
    return float(np.quantile(kw, DEPENDABLE_QUANTILE, method="lower"))


def dependable_rank(day_counts: Counts) -> Counts:
    """Return the index of the dependable day among so many days, sorted from the lowest."""
    return ((day_counts - 1).clip(0) * DEPENDABLE_QUANTILE).astype(np.int64)
