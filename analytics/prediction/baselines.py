"""The simple rules that a model has to beat."""

import numpy as np
from numpy.typing import NDArray

from ..model.clock import MINUTES_A_DAY
from ..model.grid import Watts
from .scores import Model, Task
from .steps import Mask, States


def usually_on(truth: Mask, learnable: Mask, minute_of_day: NDArray[np.int16]) -> Mask:
    """For each minute of the day, whether the truth was on for more than half of the known days."""
    known = np.bincount(minute_of_day[learnable], minlength=MINUTES_A_DAY)
    return 2 * np.bincount(minute_of_day[learnable & truth], minlength=MINUTES_A_DAY) > known


def state_baselines(
    task: Task, on: Mask, usual: Mask, minute_of_day: NDArray[np.int16]
) -> dict[Model, Mask]:
    """A failed sensor does not tell the state now, so that task has no `same_as_now`."""
    return ({Model.SAME_AS_NOW: on} if task is Task.STATE else {}) | {
        Model.ALWAYS_OFF: np.zeros_like(on),
        Model.ALWAYS_ON: np.ones_like(on),
        Model.TIME_OF_DAY: usual[minute_of_day],
    }


def off_power(watts: Watts, states: States, end: int) -> float | None:
    """The median power while off before step `end`, if it was ever off."""
    off = watts[:end][states.known[:end] & ~states.on[:end]]
    # Sorting is several times faster than np.median's partition on so many equal values.
    return float(np.sort(off)[[(len(off) - 1) // 2, len(off) // 2]].mean()) if len(off) else None


def energy_baselines(watts: Watts, off_w: float | None) -> dict[Model, Watts]:
    return {Model.SAME_AS_NOW: watts, Model.ALWAYS_OFF: np.full_like(watts, off_w or 0)}
