"""Classes of load shape, by which houses are grouped for targeting.

A house's class depends on its own average day alone, so it does not change with the other houses.
"""

from typing import Literal, get_args

import numpy as np

from ..model.arrays import Floats

Shape = Literal["morning", "daytime", "evening", "night", "flat"]
SHAPES: tuple[Shape, ...] = get_args(Shape)

FLAT_RATIO = 1.15  # A day is flat if no period's mean is this many times the whole day's.
_PERIODS: dict[Shape, list[int]] = {
    "morning": [*range(6, 10)],
    "daytime": [*range(10, 17)],
    "evening": [*range(17, 22)],
    "night": [22, 23, *range(6)],
}


def shape_of(profile_kw: Floats) -> Shape | None:
    """Return the period in which an average day's 24 hours are highest. None if one is unknown."""
    if not np.isfinite(profile_kw).all():
        return None
    means = {shape: profile_kw[hours].mean() for shape, hours in _PERIODS.items()}
    highest = max(means, key=means.__getitem__)
    return highest if means[highest] > FLAT_RATIO * np.abs(profile_kw).mean() else "flat"
