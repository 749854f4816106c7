"""Infers from its values whether a series is a counter: a running total of energy."""

import numpy as np

from ...model import clock
from ...model.channels import Gaps
from ..base import limits
from ..base.series import DAY, MINUTE, Values
from .samples import SeriesSample, is_rounded

# Without a unit, a series could be any load, so the evidence must be strong.
_CHANCE_RISES = 7  # A load can rise this often in a row by chance,
_RAMP_RISES = 50  # and this often while it warms up.
_RISES_PER_FALL = 20  # A counter falls only at a reset or a false reading.
_SAWTOOTH_RISE_SIZES = 4  # A load that cycles through levels rises by only a few amounts.
_CHANCE_VALUES = 9  # So few coarse values may all rise by chance, as a temperature does.

# A series known to be energy needs less: energy per row falls about as often as it rises.
_ENERGY_RISES_PER_FALL = 8
_MAX_KWH_PER_ROW = limits.WATTS / 1000  # an hour at the highest plausible power
_LEAST_LEVEL = 20  # times its largest change. A net meter's counter often falls, but never far.

# A counter that restarts, each night or after each use.
_NEARLY_ALL = 0.9  # of its falls, which leaves room for a false reading
_RESTART_FRACTION = 0.5  # It falls to this much of its level at most.
_ROWS_PER_RESTART = 10  # It stays above zero for many rows in between,
_RISES_PER_RESTART = 3  # and rises in several of them.

# A counter with a long past, and some false zeros.
_MIN_NONZERO_SHARE = 0.6  # With more zeros, they are an appliance that is off.
_MAX_GROWTH = 1.5  # One sample adds little to all that it has counted.


def is_energy_sensor(sample: SeriesSample) -> bool:
    """Return whether a series without a unit in a change log counts energy, by name or values."""
    if sample.is_named_power:
        return False
    values = sample.values
    creeps = _creeps_up(values) and (len(values) > _CHANCE_VALUES or not is_rounded(values, 1))
    return sample.is_named_energy or rises_steadily(sample) or creeps


def rises_steadily(sample: SeriesSample) -> bool:
    """Return whether values without a unit rise so steadily that they must be a counter's."""
    changes = np.diff(sample.values)
    rises, falls = changes[changes > 0], int(np.count_nonzero(changes < 0))
    if len(rises) <= max(_CHANCE_RISES, _RISES_PER_FALL * falls):
        return False
    if np.ptp(sample.times) >= DAY and not falls:  # No load goes a day without once falling.
        return True
    is_ramp = len(rises) == len(changes) and is_rounded(sample.values, 0) and not np.ptp(rises)
    is_sawtooth = falls > 0 and len(np.unique(rises)) <= _SAWTOOTH_RISE_SIZES
    return len(rises) > _RAMP_RISES and not is_ramp and not is_sawtooth


def is_counter(sample: SeriesSample, timezone: str) -> bool | None:
    """Return whether a series of energy is a counter (True) or the energy of each row (False).

    The result is None if the readings do not tell, as when they never change. `timezone` is the
    house's, at whose midnight a daily total restarts.
    """
    if sample.stored and "Wh" in sample.stored.unit:
        return sample.stored.unit.endswith("counter")
    if sample.series.gaps is Gaps.EXACT:
        return False
    if sample.series.change_only:
        return True
    # One reading for each time, or the two passes of autumn's repeated hour would zigzag.
    values = np.abs(sample.values[np.unique(sample.times, return_index=True)[1]])
    changes = np.diff(values)
    rises, falls = np.count_nonzero(changes > 0), np.count_nonzero(changes < 0)
    if not rises and not falls:
        return True if len(values) and values[0] > _MAX_KWH_PER_ROW else None
    most = _MAX_KWH_PER_ROW if sample.series.unit == "kWh" else limits.WATTS
    if values.min() > max(most, _LEAST_LEVEL * np.abs(changes).max()):
        return True
    if rises >= _ENERGY_RISES_PER_FALL * falls or _creeps_up(values):
        # One step up could as well be a load that came on and stayed on.
        return True if rises > 1 or values[0] > 0 else None
    return _restarts(sample, timezone)


def _restarts(sample: SeriesSample, timezone: str) -> bool:
    """Whether the values fall as a counter's do: to near zero, and at midnight or seldom."""
    values = np.abs(sample.values)
    changes = np.diff(values)
    rises, falls = np.count_nonzero(changes > 0), np.flatnonzero(changes < 0)
    days = clock.wall_minutes(sample.times // MINUTE, timezone) // clock.MINUTES_A_DAY
    at_midnight = (days[falls + 1] > days[np.maximum(falls - 1, 0)]).mean() > _NEARLY_ALL
    to_zero = (values[falls + 1] <= values[falls] * _RESTART_FRACTION).mean() > _NEARLY_ALL
    stays_up = len(falls) < np.count_nonzero(values) / _ROWS_PER_RESTART
    is_daily = at_midnight and rises >= len(falls) and np.ptp(values[values > 0]) > 0
    return bool(to_zero and (is_daily or (stays_up and rises > _RISES_PER_RESTART * len(falls))))


def _creeps_up(values: Values) -> bool:
    """Whether the values rise slowly from a high level and never fall, false zeros aside."""
    nonzero = values[values > 0]
    if len(nonzero) < max(2, _MIN_NONZERO_SHARE * len(values)):
        return False
    first, last = nonzero[0], nonzero[-1]
    return bool((np.diff(nonzero) >= 0).all() and first < last < _MAX_GROWTH * first)
