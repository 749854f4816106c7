"""Tells a wrong unit from a change of season or a holiday, by an upload's level and swing.

A wrong unit scales a day's mean power and its swing from hour to hour alike. An appliance that
falls idle loses its swing far more than its mean.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..model import clock
from ..model.arrays import Floats
from ..model.house import House
from .overlap import Overlap

_LEAST_FACTOR = 25  # Watt-hours a minute, read as watts, are off by 60.
_KILO = 300, 3000  # One channel alone varies more, so it must be off by about a thousand.
_PLAUSIBLE_W = 1, 10_000  # A day's mean in this range may be standby, or a season's first day.
_UNLIKE = 3  # Two factors that one unit explains differ by less than this.
_BEYOND = 10  # Nearly all days of one side are this many times above those of the other.
_NEARLY_ALL = 0.9
_LEAST_HOURS = 6  # of a day that is judged
_LEAST_DAYS = 7  # in use, before one channel's usual level is known
_STEADY_HOURS = 16  # a day: a fridge or a total, and no passing blip


def house_factor(house: House, uploads: Mapping[str, Overlap]) -> float | None:
    """Return the factor by which these channels together, by key, are off, or None if by none."""
    if not uploads:
        return None
    stored = [_stored(house, key) for key in uploads]
    days = np.unique(np.concatenate([each.days for each in uploads.values()]))
    uploaded = [_uploaded(each, days) for each in uploads.values()]
    before, after = _in_use(np.sum(stored, axis=0)), _in_use(np.sum(uploaded, axis=0))
    if (factor := _factor(before, after)) is None:
        return None
    pairs = [(_in_use(a), _in_use(b)) for a, b in zip(stored, uploaded, strict=True)]
    # A wrong unit scales every load, where a holiday stops some and leaves others as they were.
    regular = [(was, now) for was, now in pairs if 2 * was.shape[1] > before.shape[1]]
    if 2 * sum(_is_scaled(was, now, factor) for was, now in regular) <= len(regular):
        return None
    # On a quiet day, one blip can be any share of the usual use. Two seldom agree.
    own = (_factor(was, now) for was, now in pairs)
    agreeing = sum(each is not None and 1 / _UNLIKE < each / factor < _UNLIKE for each in own)
    return factor if agreeing > 1 or _is_telling(before, after) else None


def single_factor(house: House, key: str, upload: Overlap) -> float | None:
    """Return the factor by which one channel is off, if that is about a thousand either way."""
    after = _in_use(_uploaded(upload, np.unique(upload.days)))
    if not after.size or _PLAUSIBLE_W[0] < (level := np.median(after[0])) < _PLAUSIBLE_W[1]:
        return None
    before = _in_use(_stored(house, key))
    factor = _factor(before, after) if before.shape[1] >= _LEAST_DAYS else None
    if not (factor and _KILO[0] < max(factor, 1 / factor) < _KILO[1]):
        return None
    is_familiar = before[0].min() < level * _UNLIKE and level < before[0].max() * _UNLIKE
    return factor if not is_familiar and _is_telling(before, after) else None


def _is_scaled(stored: Floats, uploaded: Floats, factor: float) -> bool:
    """Return whether a channel is still in use, at a level that has moved by about this factor."""
    if not uploaded.size:
        return False
    moved = np.median(uploaded[0]) / np.median(stored[0])
    return bool(abs(np.log(moved / factor)) < abs(np.log(moved)))


def _is_telling(*sides: Floats) -> bool:
    """Return whether each side has a steady load, or else each has many days in use."""
    # A load that is on for n hours of a day, and else off, gives n.
    busy_hours = (clock.HOURS * each[0] ** 2 / (each**2).sum(axis=0) for each in sides)
    is_steady = all(np.median(each) >= _STEADY_HOURS for each in busy_hours)
    return is_steady or all(each.shape[1] >= _LEAST_DAYS for each in sides)


def _stored(house: House, key: str) -> Floats:
    """Return a stored channel's `_levels` on each day of the record."""
    usage, row = house.usage, house.usage.keys.index(key)
    seen = usage.observed[row]
    watts = (
        abs(usage.energy_wh[row].astype(np.float64)) * seen * 60 / usage.known_minutes[row].clip(1)
    )
    ones = np.ones(clock.HOURS)
    return _levels(seen @ ones, watts @ ones, watts**2 @ ones)


def _uploaded(upload: Overlap, days: NDArray[np.int64]) -> Floats:
    """Return an uploaded channel's `_levels` on each of these days, which include its own."""
    at, watts = days.searchsorted(upload.days), abs(upload.watts)
    return _levels(*(np.bincount(at, watts**n, len(days)).astype(np.float64) for n in range(3)))


def _levels(hours: Floats, sums: Floats, squares: Floats) -> Floats:
    """Return the mean and the swing (2 × days), from each day's sums over its hourly watts."""
    mean = sums / hours.clip(1)
    swing = np.sqrt((squares / hours.clip(1) - mean**2).clip(0))
    return np.array([mean, swing]) * (hours >= _LEAST_HOURS)


def _in_use(levels: Floats) -> Floats:
    return levels[:, levels[0] > 0]


def _factor(stored: Floats, uploaded: Floats) -> float | None:
    """Return uploaded over stored levels, if they differ as a unit would make them."""
    if not (stored.size and uploaded.size):
        return None
    low, high = sorted((stored, uploaded), key=lambda levels: float(np.median(levels[0])))
    (low_mean, low_swing), (high_mean, high_swing) = (np.median(e, axis=1) for e in (low, high))
    factor = float(high_mean / low_mean)
    if factor < _LEAST_FACTOR:
        return None
    is_alike = low_swing * factor / _UNLIKE < high_swing < low_swing * factor * _UNLIKE
    is_beyond = np.quantile(high[0], 1 - _NEARLY_ALL) > _BEYOND * np.quantile(low[0], _NEARLY_ALL)
    if not (is_alike and is_beyond):
        return None
    return factor if high is uploaded else 1 / factor
