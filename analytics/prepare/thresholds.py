"""Where off ends and on begins for one appliance."""

import numpy as np

from ..model.grid import Watts

STANDBY_CEILING_W = 30
STATE_THRESHOLD = 0.0  # for on/off data: a minute is on if any of it is
_CROWD = 0.02  # the share of minutes that makes a range of power a level, not a passage


def automatic_threshold(watts: Watts) -> float:
    """Just above the appliance's standby level and noise, as no fixed value suits real plugs."""
    ordered = np.sort(watts[np.isfinite(watts)])
    if not len(ordered):
        return _just_above(0)
    full_power = _quantile(ordered, 0.999)
    lowest = max(_just_above(_standby(ordered, full_power)), full_power / 100)
    threshold = _clear_of_noise(ordered, lowest, highest=max(lowest, full_power / 10))
    return round(_clear_of_wide_noise(ordered, threshold, full_power), 2)


def _standby(ordered: Watts, full_power: float) -> float:
    """The power at which the appliance rests."""
    floor = max(_quantile(ordered, 0.05), 0)
    if floor >= STANDBY_CEILING_W:
        return _quantile(ordered, 0.1)
    # Each whole watt's count, with all that is negative counted as 0.
    below = np.searchsorted(ordered, np.arange(STANDBY_CEILING_W + 1, dtype=np.float32) + 0.5)
    commonest = float(np.diff(below, prepend=0).argmax())
    # A 20 W lamp that is lit most of the time: its commonest level is its work, not its rest.
    if _just_above(floor) < commonest and full_power < 3 * commonest:
        return floor
    # A clamp meter's noise goes as far above 0 as below it. Anything deeper is real export.
    undershoot = -_quantile(ordered, 0.001)
    return max(commonest, undershoot) if undershoot < STANDBY_CEILING_W else commonest


def _clear_of_noise(ordered: Watts, lowest: float, highest: float) -> float:
    """The first threshold that leaves few minutes barely on, or else the one that leaves fewest.

    Many minutes between a threshold and its double are a noise floor or a second standby level.
    """
    candidates = np.geomspace(lowest, highest, 64)
    off, barely = np.searchsorted(ordered, np.outer([1, 2], candidates).astype(np.float32), "right")
    crowding = np.maximum((barely - off) / len(ordered), _CROWD)
    best = float(candidates[crowding.argmin()])
    # That is the very edge of the noise, so leave the same kind of margin as above standby.
    return lowest if best == candidates[0] else min(1.25 * best, highest)


def _clear_of_wide_noise(ordered: Watts, threshold: float, full_power: float) -> float:
    """Tukey's upper fence, where most minutes would be on at no more than a standby's power.

    A clamp picks up the circuits beside it, and coarse rows flatten its own short runs until that
    noise is over a tenth of full power. Unlike a small load, it fills every level down to 0 and is
    far below full power.
    """
    lower, median, upper = (_quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    off, low = np.searchsorted(ordered, np.array([threshold, 0.75 * median], "f4"), "right")
    is_spread = low - off > _CROWD * len(ordered) and 2 * lower < upper
    if median < STANDBY_CEILING_W and is_spread and full_power > 5 * upper:
        return upper + 1.5 * (upper - lower)
    return threshold


def _just_above(level: float) -> float:
    return 1.25 * level + 5


def _quantile(ordered: Watts, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])
