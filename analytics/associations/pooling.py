"""Pooled hours are not separate trials: one long evening puts two appliances together for hours.

So where a slot pools hours, the test's counts are divided by a design effect: the variance of
shuffling whole days within each stratum, over that of shuffling every clock hour apart.
"""

import numpy as np

from ..model.arrays import Floats, Mask, ratio
from ..model.days import FIRST_MONDAY, all_days, load_rows, weekdays
from ..model.house import House
from .bits import BLOCK_DAYS


def design_effect(house: House, selected: Mask) -> Floats:
    """Return how many pooled hours are worth one trial, at least 1, as appliances × appliances.

    `selected` is a mask over the house's days.
    """
    rows, indices = np.array(load_rows(house))[:, None, None], np.flatnonzero(selected)
    days = all_days(house)[indices]
    strata = (days - FIRST_MONDAY) // BLOCK_DAYS * 2 + (weekdays(days) > 5)
    order = np.argsort(strata, kind="stable")
    indices, sizes = indices[order], np.bincount(strata - strata.min(initial=0))
    sizes = np.repeat(sizes, sizes)
    by_days, by_hours = np.zeros((2, len(rows), len(rows)))
    for size in np.unique(sizes[sizes > 1]):
        # Strata of one size make one array, of appliances × strata × days × hours.
        at = rows, indices[sizes == size].reshape(-1, size)
        on = house.usage.on[at].astype(np.float32)
        observed = house.usage.observed[at].astype(np.float32)
        usual = np.einsum("asdh->ash", on) / np.maximum(np.einsum("asdh->ash", observed), 1)
        unusual = on - observed * usual[:, :, None]
        products = unusual.mT.copy() @ unusual  # of each clock hour with each other
        alike = products.reshape(len(rows), -1)
        spread = products.diagonal(axis1=2, axis2=3).reshape(len(rows), -1)
        by_days += alike @ alike.T / (size - 1)
        by_hours += spread @ spread.T / (size - 1)
    return np.maximum(1, ratio(by_days, by_hours, empty=1))
