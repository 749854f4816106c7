"""The day-ahead model: from a table of hourly kW to a forecast of every day in it."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, Mask
from ...model.days import Days
from .degrees import Degrees
from .expected import expected_load, or_zero
from .ranges import percentiles
from .ten_day import WITHIN_DAYS, ten_day_mean


@dataclass(frozen=True, eq=False)
class Forecast:
    """Tables of days × 24 kW. Each day's forecast was made at the midnight that starts it."""

    days: range
    actual_kw: Floats
    forecast_kw: Floats  # the mean, so forecasts can be added up
    low_kw: Floats  # the 10th percentile, or the forecast if that is lower
    high_kw: Floats  # the 90th, or the forecast if that is higher, as for a load that seldom runs
    median_kw: Floats
    ten_day_kw: Floats
    unlearnt: Mask  # for each day: it is forecast, but neither learnt from nor scored

    def since(self, day: int) -> Forecast:
        """Return the part from a day on."""
        at = max(day - self.days.start, 0)
        tables = {name: each[at:].copy() for name, each in vars(self).items() if name != "days"}
        return Forecast(self.days[at:], **tables)


def forecast(
    kw: Floats, days: range, degrees: Degrees | None = None, unlearnt: Mask | None = None
) -> Forecast:
    """Forecast each day of a table of days × 24 kW from the days before it and its temperature.

    To forecast tomorrow, end the table with a row of NaN. `unlearnt` marks days, such as those of
    events, that are forecast but never learnt from. An hour has no forecast unless that hour of the
    day was learnt from in the 45 days before.
    """
    numbers = np.arange(days.start, days.stop)
    learnt = np.where(np.isfinite(kw), kw, np.nan).astype(np.float64)
    unlearnt = np.zeros(len(days), np.bool_) if unlearnt is None else unlearnt
    learnt[unlearnt] = np.nan
    tables = _mean_and_percentiles(learnt, numbers, degrees)
    if degrees and not degrees.is_known.all():
        # Those days get a model that never had a temperature, whose range allows for that.
        without = _mean_and_percentiles(learnt, numbers, None)
        tables = np.where(degrees.is_known[:, None], tables, without)
    tables[:, _is_stale(learnt)] = np.nan
    mean, low, median, high = np.maximum(tables, _floor(learnt))
    low, high = np.minimum(low, mean), np.maximum(high, mean)
    return Forecast(days, kw, mean, low, high, median, ten_day_mean(learnt, numbers), unlearnt)


def _mean_and_percentiles(kw: Floats, days: Days, degrees: Degrees | None) -> Floats:
    mean = np.maximum(expected_load(kw, days, degrees), _floor(kw))
    return np.concatenate([[mean], percentiles(kw, mean)])


def _floor(kw: Floats) -> Floats:
    """Return the least kW that each day may be given: 0, or a net total's lowest so far."""
    return np.minimum.accumulate(np.append(0, or_zero(kw[:-1]).min(axis=1)))[:, None]


def _is_stale(kw: Floats) -> Mask:
    """Return whether each hour of the day is unknown on all of the WITHIN_DAYS before."""
    so_far = np.pad(np.cumsum(~np.isnan(kw[:-1]), axis=0), ((WITHIN_DAYS + 1, 0), (0, 0)))
    return np.asarray(so_far[WITHIN_DAYS:] == so_far[:-WITHIN_DAYS])
