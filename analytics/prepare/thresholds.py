"""Where off ends and on begins for one appliance. docs/states.md gives the steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Counts, Watts

STANDBY_CEILING_W = 30  # An appliance that often draws less rests below this.
STATE_THRESHOLD = 0.0  # for on/off data: a minute is on if any of it is
_FULL_POWER_QUANTILE = 0.999  # not the maximum, which may be a spike
_MARGIN, _MARGIN_W = 1.25, 5  # A threshold is this many times a resting level, plus these watts.
_LEVEL_SHARE = 0.02  # of minutes: a range of power with more is a level, and not a passage
_CANDIDATES = np.linspace(0, 1, 64)  # thresholds tried, evenly spaced on a log scale
_WORKING_RATIO = 3  # A level within this factor of full power is work, and not rest.
_NOISE_RATIO = 5  # Full power is at least this many times the upper quartile of noise.
_NOISE_CEILING_W = 50  # A higher upper quartile is a small load that is often on.
_TUKEY_FENCE = 1.5  # interquartile ranges above the upper quartile


@dataclass(frozen=True)
class _Distribution:
    """An appliance's known minutes in order of power. Each value stands for `step` of them."""

    ordered: Watts
    step: int

    @property
    def minutes(self) -> int:
        return len(self.ordered) * self.step

    def quantile(self, share: float) -> float:
        return float(self.ordered[round(share * (self.minutes - 1)) // self.step])

    def minutes_up_to(self, watts: ArrayLike) -> Counts:
        return np.searchsorted(self.ordered, np.asarray(watts, np.float32), "right") * self.step


def automatic_threshold(watts: Watts, step: int = 1) -> float:
    """Return a threshold in watts, just above an appliance's standby level and noise.

    `watts` has its power in each `step` minutes, with NaN where that is unknown.
    """
    known = watts[np.isfinite(watts)]
    known.sort()
    power = _Distribution(known, step)
    if not power.minutes:
        return _just_above(0)
    full_power = power.quantile(_FULL_POWER_QUANTILE)
    lowest = max(_just_above(_standby(power, full_power)), full_power / 100)
    threshold = _clear_of_noise(power, lowest, highest=max(lowest, full_power / 10))
    return round(_clear_of_wide_noise(power, threshold, full_power), 2)


def _standby(power: _Distribution, full_power: float) -> float:
    """Return the watts at which the appliance rests."""
    floor = max(power.quantile(0.05), 0)
    if floor >= STANDBY_CEILING_W:
        return power.quantile(0.1)
    # Each whole watt's count, with all that is negative counted as 0.
    below = np.searchsorted(power.ordered, np.arange(STANDBY_CEILING_W + 1, dtype="f4") + 0.5)
    commonest = float(np.diff(below, prepend=0).argmax())
    # A 20 W lamp that is lit most of the time: its commonest level is its work, not its rest.
    if _just_above(floor) < commonest and full_power < _WORKING_RATIO * commonest:
        return floor
    # A clamp meter's noise goes as far above 0 as below it. Anything deeper is real export.
    undershoot = -power.quantile(0.001)
    return max(commonest, undershoot) if undershoot < STANDBY_CEILING_W else commonest


def _clear_of_noise(power: _Distribution, lowest: float, highest: float) -> float:
    """Return the first threshold that leaves few minutes barely on, or else the one with fewest.

    Many minutes between a threshold and its double are a noise floor or a second standby level.
    """
    candidates = lowest * (highest / lowest) ** _CANDIDATES
    off, barely = power.minutes_up_to(np.outer([1, 2], candidates))
    crowding = np.maximum((barely - off) / power.minutes, _LEVEL_SHARE)
    best = float(candidates[crowding.argmin()])
    # That is the very edge of the noise, so leave the same kind of margin as above standby.
    return lowest if best == candidates[0] else min(_MARGIN * best, highest)


def _clear_of_wide_noise(power: _Distribution, threshold: float, full_power: float) -> float:
    """Return Tukey's upper fence if most minutes would be on at no more than a standby's power.

    A clamp picks up the circuits beside it, and coarse rows flatten its own short runs until that
    noise is over a tenth of full power. Unlike a small load, it fills every level down to 0 and is
    far below full power.
    """
    lower, median, upper = (power.quantile(share) for share in (0.25, 0.5, 0.75))
    off, low = power.minutes_up_to([threshold, 0.75 * median])
    is_spread = low - off > _LEVEL_SHARE * power.minutes and 2 * lower < upper
    is_small = median < STANDBY_CEILING_W and upper < _NOISE_CEILING_W
    if is_small and is_spread and full_power > _NOISE_RATIO * upper:
        return upper + _TUKEY_FENCE * (upper - lower)
    return threshold


def _just_above(level: float) -> float:
    return _MARGIN * level + _MARGIN_W
