"""The expected load: recent means of each hour, moved to the day's temperature, and blended.

The blend starts from the mean of like days, and a regression learns how far to trust each of the
other means. A steady load ends up near its long mean, and a changeable one near yesterday.
"""

import numpy as np

from ...model.arrays import Floats, ratio
from ...model.clock import HOURS
from ...model.days import Days, weekdays
from .degrees import Degrees
from .online import recent_mean, ridge_coefficients

# Half-lives of the recent means, each in the days that it counts.
LIKE_DAYS = 10  # weekdays for a weekday, and weekend days for a weekend day
YESTERDAY = 0.3
LAST_DAYS = 2.5
LAST_WEEKS = 42
SAME_WEEKDAY = 6

# Both regressions forget slowly, so that last summer still tells of this one's first hot day.
SLOPE_HALF_LIFE = 180
BLEND_HALF_LIFE = 90
SLOPE_PENALTY = 50.0  # in days × °C²: one day 7 °C from the usual earns half of its slope
BLEND_PENALTY = 2.0  # in days

EVENING_HOURS = 4  # the last before the forecast is made
ERROR_HALF_LIFE = 7
LEAST_ERROR = 1e-3  # so that the days of an idle load do not get endless weight

FADING = 0.5 ** (np.arange(HOURS) / 3)
"""How much of what was unusual just before midnight is left in each hour after it."""

_NEARBY = (3.0 - np.abs(np.arange(HOURS)[:, None] - np.arange(HOURS))).clip(0)


def smoothed(table: Floats) -> Floats:
    """Return each hour's weighted mean with the known ones up to two hours before and after."""
    return ratio(or_zero(table) @ _NEARBY, ~np.isnan(table) @ _NEARBY)


def or_zero(values: Floats) -> Floats:
    """Return the values with 0 for NaN, several times faster than `nan_to_num`."""
    return np.where(np.isnan(values), 0, values)


def expected_load(load: Floats, days: Days, degrees: Degrees | None) -> Floats:
    """Return the load expected in each hour, from the days before it and its own temperature.

    `load` is days × 24, with NaN where it is unknown or not to be learnt from. The result is NaN
    until that hour of the day has been seen once.
    """
    means, for_temperature = _recent_means(load, days, degrees)
    like, yesterday, last_days, last_weeks, same_weekday = means
    unusual = or_zero(yesterday - last_weeks)
    columns = (
        last_days - like,
        last_weeks - like,
        same_weekday - like,
        smoothed(yesterday - like),
        smoothed(like) - like,
        unusual.mean(axis=1, keepdims=True),
        unusual[:, -EVENING_HOURS:].mean(axis=1, keepdims=True),
        unusual[:, -1:] * FADING,
        *([for_temperature] if degrees else []),
    )
    features, error = np.stack(np.broadcast_arrays(*columns), axis=-1), load - like
    # Each day is measured against the errors of its time, or one wild week would set the blend.
    scale = _error_scale(error)[:, None]
    scaled = features / scale[..., None], error / scale
    weights = ridge_coefficients(*scaled, ~np.isnan(error), BLEND_HALF_LIFE, BLEND_PENALTY)
    return like + _weighted(weights, features)


def _recent_means(load: Floats, days: Days, degrees: Degrees | None) -> tuple[list[Floats], Floats]:
    """Return the five means at each day's temperature, and what that added to the like days'."""
    table = load[..., None]
    if degrees:  # A mean of the degrees must be over the same hours as the mean of the load.
        table = np.concatenate([table, degrees.values], axis=-1)
        table[np.isnan(load)] = np.nan
    weekday = weekdays(days)
    like = recent_mean(table, LIKE_DAYS, (weekday > 5).astype(np.int64))
    slopes, today = np.zeros((*load.shape, 0)), np.zeros(load.shape)
    if degrees:
        more_degrees, more_load = degrees.values - like[..., 1:], load - like[..., 0]
        learnt = ~np.isnan(more_load) & degrees.is_known[:, None]
        slopes = ridge_coefficients(more_degrees, more_load, learnt, SLOPE_HALF_LIFE, SLOPE_PENALTY)
        today = _weighted(slopes, degrees.values)

    def moved(mean: Floats) -> Floats:
        return mean[..., 0] + today - _weighted(slopes, mean[..., 1:])

    means = [
        moved(like),
        *(moved(recent_mean(table, each)) for each in (YESTERDAY, LAST_DAYS, LAST_WEEKS)),
        moved(recent_mean(table, SAME_WEEKDAY, weekday)),
    ]
    for_temperature = or_zero(means[0] - like[..., 0])
    # A short record may have no like day yet, or none of the same weekday.
    return [np.where(np.isnan(each), means[3], each) for each in means], for_temperature


def _error_scale(error: Floats) -> Floats:
    """Return the root mean square of the errors on each day and on those before it."""
    squares = ratio((or_zero(error) ** 2).sum(axis=1), (~np.isnan(error)).sum(axis=1))
    so_far = recent_mean(np.append(squares, np.nan), ERROR_HALF_LIFE)[1:]
    return np.fmax(np.sqrt(so_far), LEAST_ERROR)


def _weighted(weights: Floats, features: Floats) -> Floats:
    return np.asarray(np.einsum("dhf,dhf->dh", weights, features))
