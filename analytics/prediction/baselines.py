"""The baselines: simple predictions that a model has to beat to be of use."""

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Mask, Watts
from ..model.clock import MINUTES_A_DAY
from .scores import Model, Task
from .steps import States


def usually_on(truth: Mask, trainable: Mask, minute_of_day: NDArray[np.int16]) -> Mask:
    """Return, for each of the day's 1,440 minutes, whether the truth is mostly on then.

    The arguments have one value for each step, and only `trainable` steps count.
    """
    known = np.bincount(minute_of_day[trainable], minlength=MINUTES_A_DAY)
    return 2 * np.bincount(minute_of_day[trainable & truth], minlength=MINUTES_A_DAY) > known


def state_baselines(
    task: Task, on: Mask, usual: Mask, minute_of_day: NDArray[np.int16]
) -> dict[Model, Mask]:
    """Return each baseline's on/off prediction at each step.

    `on` and `minute_of_day` have one value for each step, and `usual` comes from `usually_on`.
    A failed sensor hides the present state, so those tasks have no `same_as_now`.
    """
    return ({Model.SAME_AS_NOW: on} if task is Task.STATE else {}) | {
        Model.ALWAYS_OFF: np.zeros_like(on),
        Model.ALWAYS_ON: np.ones_like(on),
        Model.TIME_OF_DAY: usual[minute_of_day],
    }


def median_off_watts(watts: Watts, states: States, end: int) -> float | None:
    """Return the median watts while off, before step `end`, or None if it was never off."""
    off = watts[:end][states.known[:end] & ~states.on[:end]]
    # Sorting is several times faster than np.median's partition on so many equal values.
    return float(np.sort(off)[[(len(off) - 1) // 2, len(off) // 2]].mean()) if len(off) else None


def energy_baselines(watts: Watts, off_w: float | None) -> dict[Model, Watts]:
    """Return each baseline's prediction of the next step's watts, at each step of `watts`.

    `off_w` comes from `median_off_watts`.
    """
    return {Model.SAME_AS_NOW: watts, Model.ALWAYS_OFF: np.full_like(watts, off_w or 0)}
