"""Some plugs go on showing their last power once they are switched off. This makes that 0.

A power that still moves is believed, whatever the switch says. In a change log, the switch's rows
lie among the readings as SWITCH_OFF and SWITCH_ON, so that the edges keep both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.arrays import Mask
from ...model.channels import SWITCH_OFF, SWITCH_ON
from ..base.series import MINUTE, Times, Values

_LATE_READING = MINUTE  # A reading that comes so soon after "off" was taken before it.


class Switched(NamedTuple):
    """A change log of power, once its switch is allowed for."""

    watts: Values  # from each row to the next
    is_zeroed: Mask  # whether that is not the power that was shown
    live: NDArray[np.intp]  # the rows from which on no earlier one matters


def with_switch(times: Times, watts: Values, switch: tuple[Times, Values]) -> tuple[Times, Values]:
    """Return a log's rows with its switch's among them. `switch` has its times, and 0 for off."""
    at, first = np.unique(switch[0][::-1], return_index=True)  # the last row of each time
    marks = np.where(switch[1][::-1][first] == 0, SWITCH_OFF, SWITCH_ON)
    # At one time, the switch has the last word.
    times, rows = np.unique(np.append(times, at + np.isin(at, times)), return_index=True)
    return times, np.append(watts, marks)[rows]


def switched(times: Times, values: Values) -> Switched:
    """Return the load that a log shows, given its rows of power and any of its switch."""
    is_off, is_on = values == SWITCH_OFF, values == SWITCH_ON
    is_power = ~(is_off | is_on)
    if is_power.all():
        return Switched(values, is_off, np.arange(len(values)))
    padded = np.append(values, np.nan)  # for the rows that have none before them
    shown, known = padded[_latest(is_power)], padded[_latest(is_power & ~np.isnan(values))]
    moves = is_power & ~np.isnan(values) & (values != np.append(np.nan, known[:-1]))
    off, on = _latest(is_off), _latest(is_on)
    is_live = moves & ((off <= on) | (times - times[off] > _LATE_READING))
    is_zeroed = (off > np.maximum(on, _latest(is_live))) & (shown > 0)
    return Switched(np.where(is_zeroed, 0, shown), is_zeroed, np.flatnonzero(is_live))


def switched_head(times: Times, values: Values) -> int:
    """Return the first row of a log on which no switching before the log has any effect."""
    live = switched(times, values).live[1:]
    live = live[times[live] - times[0] > _LATE_READING]
    return int(live[0]) if len(live) else len(times) - 1


def frozen_samples(times: Times, watts: Values, switch: tuple[Times, Values]) -> Mask:
    """Return whether each sample is of a power that stands still while the switch is off."""
    states = np.append(np.nan, switch[1])[np.searchsorted(switch[0], times, "right")]
    repeats = watts[1:] == watts[:-1]
    return (states == 0) & (watts > 0) & (np.append(True, repeats) | np.append(repeats, True))


def _latest(mask: Mask) -> NDArray[np.intp]:
    """For each row, the last one so far for which the mask is True, or -1."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))
