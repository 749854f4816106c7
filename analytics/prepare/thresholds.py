"""Where off ends and on begins for one appliance. docs/states.md gives the steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Counts, Floats, Watts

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
_NOISE_REACH = 3  # Noise ends within this many times a threshold that cuts through it.
_GAP_RATIO = 1.5  # A gap between noise and work reaches from some power to this many times it,
_GAP_SHARE = 0.1  # and has at most this share of the minutes that lie above it.
_PEAK_QUANTILE = 0.9998  # shows work that is too rare to count as full power
_RARE_WORK_RATIO = 10  # of that peak to full power, where there is such work
_FLOOR_RATIO = 1.15  # A load whose median is nearer than this to its lowest tenth rests there.
# The lower quartile and the median of a cycling load's moves in an hour, as shares of its power
_CYCLE_MOVES = np.array([0.015, 0.07])
_SMALL_LOAD_W, _SMALLEST_STEP_W = 10, 1.5  # Many plugs resolve 1 W, so a step of 1 W is noise.
_SMALL_LEVELS = np.array([0.2, 0.7, 1])  # of its step: where rest ends, and work begins and ends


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

    def share_between(self, low: ArrayLike, high: ArrayLike) -> Floats:
        return (self.minutes_up_to(high) - self.minutes_up_to(low)) / self.minutes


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
    threshold = _clear_of_wide_noise(power, threshold, full_power)
    if full_power < _MARGIN * threshold and (small := _below_small_load(power, full_power)):
        threshold = small
    elif power.share_between(threshold / _MARGIN, threshold) >= _LEVEL_SHARE:
        if (clear := _clear_of_level(power, threshold, full_power)) is not None:
            threshold = clear
        elif _is_one_level(power, threshold, full_power) and _cycles(watts, step):
            threshold = _just_above(0)
    return round(threshold, 2)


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
    crowding = np.maximum(power.share_between(candidates, 2 * candidates), _LEVEL_SHARE)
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
    is_spread = power.share_between(threshold, 0.75 * median) > _LEVEL_SHARE and 2 * lower < upper
    is_small = median < STANDBY_CEILING_W and upper < _NOISE_CEILING_W
    if is_small and is_spread and full_power > _NOISE_RATIO * upper:
        return upper + _TUKEY_FENCE * (upper - lower)
    return threshold


def _below_small_load(power: _Distribution, full_power: float) -> float | None:
    """Return the watts half way between rest and work, if a load of a few watts shows both.

    Noise fills the levels in between. A larger load may show its standby being switched off.
    """
    rest = max(power.quantile(0.05), 0)
    if full_power - rest < _SMALLEST_STEP_W or power.quantile(_PEAK_QUANTILE) > _SMALL_LOAD_W:
        return None
    edges = rest + (full_power - rest) * _SMALL_LEVELS
    between, working = power.share_between(edges[:-1], edges[1:])
    return (rest + full_power) / 2 if 2 * between < working else None


def _clear_of_level(power: _Distribution, threshold: float, full_power: float) -> float | None:
    """Return a threshold clear of the resting level just below this one, if a gap follows it."""
    if (peak := power.quantile(_PEAK_QUANTILE)) > _RARE_WORK_RATIO * full_power:
        full_power = peak
    edges = threshold * _NOISE_REACH**_CANDIDATES
    gap = power.share_between(edges, _GAP_RATIO * edges)
    work = power.share_between(_GAP_RATIO * edges, np.inf)
    if not len(clear := edges[(gap <= _GAP_SHARE * work) & (_GAP_RATIO * edges < full_power)]):
        return None
    edge = float(clear[0])
    is_cut = power.share_between(threshold, edge) >= _LEVEL_SHARE
    rests_there = threshold / _GAP_RATIO < power.quantile(0.5) < edge
    return _MARGIN * edge if is_cut and rests_there else threshold


def _is_one_level(power: _Distribution, threshold: float, full_power: float) -> bool:
    """Whether the threshold cuts through the only level that a load has, with no rest below."""
    near, far = power.share_between(threshold * np.array([1, _GAP_RATIO]), np.inf)
    is_cut = bool(near - far >= max(far, _LEVEL_SHARE))
    low, median = power.quantile(0.1), power.quantile(0.5)
    never_rests = _just_above(0) < low < median / _FLOOR_RATIO
    return is_cut and never_rests and full_power < _WORKING_RATIO * threshold


def _cycles(watts: Watts, step: int) -> bool:
    """Whether its power differs in nearly every hour, as when long rows blur a freezer's cycles.

    A load that really rests at that level, such as a server, stays there for hours.
    """
    lag = max(60 // step, 1)
    moves = np.abs(watts[lag:] - watts[:-lag])
    if not len(moves := moves[np.isfinite(moves)]):
        return False
    return bool((np.quantile(moves, [0.25, 0.5]) > _CYCLE_MOVES * np.nanmedian(watts)).all())


def _just_above(level: float) -> float:
    return _MARGIN * level + _MARGIN_W
