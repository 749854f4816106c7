"""From counts to p-values and q-values."""

import numpy as np
from scipy.special import ndtr

from ..model.arrays import Counts, Floats


def cmh_p_value(excess: Floats | float, variance: Floats | float) -> Floats:
    """Return the one-sided Cochran-Mantel-Haenszel p-value, with its continuity correction.

    `excess` is the count less its mean under independence, and `variance` is that count's.
    """
    return ndtr((0.5 - excess) / np.sqrt(variance))


def share_change_p_value(a: Counts, of_a: Counts, b: Counts, of_b: Counts) -> Floats:
    """Return that test's two-sided p-value, with one stratum, for a / of_a against b / of_b."""
    n, hits = (of_a + of_b).astype(np.float64), a + b
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = hits * (n - hits) * of_a * of_b / (n**2 * (n - 1))
        p = 2 * cmh_p_value(np.abs(a - hits * of_a / n), variance)
    return np.where(variance > 0, np.minimum(p, 1), 1)


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Return the q-value of each of a flat array of p-values."""
    order = np.argsort(p_values)
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values = np.empty_like(p_values)
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values
