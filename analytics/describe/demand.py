"""The figures that sum up a house's demand: its peak, load factor, always-on load and energy."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.clock import HOURS, to_date
from ..model.days import DaySelection
from ..model.house import House
from .shape import RANGE, Band
from .use import Use, daily_kwh, peak_hour

Range = tuple[float, float]  # the 10th and 90th percentiles over days, NaN with no whole day


@dataclass(frozen=True)
class Demand:
    """A house's demand over some days, from its hourly means."""

    peak_kw: float  # in the highest hour
    peak_day: date
    peak_hour: int
    daily_peak_kw: Range
    mean_kw: float
    always_on_kw: float  # the median day's lowest hour
    lowest_kw: Range
    daily_kwh: Range

    @property
    def load_factor(self) -> float:
        """The mean over the peak. NaN for a net meter that exports more than it imports."""
        return ratio(self.mean_kw, self.peak_kw) if self.mean_kw > 0 else np.nan

    @property
    def kwh_a_day(self) -> float:
        return HOURS * self.mean_kw


def demand_of(house: House, use: Use, days: DaySelection, shape: Band) -> Demand | None:
    """Return the figures of the selected days, whose use has this `shape`, if it is known."""
    chosen = days.mask(house)
    if not (peak := peak_hour(use, chosen)) or np.isnan(shape.mean).all():
        return None
    (day, hour), watts = divmod(peak[0], HOURS), use.watts[chosen]
    kwh = daily_kwh(watts)
    whole_kw = watts[np.isfinite(kwh)] / 1000
    # A net meter reads low, or below zero, whenever the sun shines.
    hours = use.meters.is_dark | (not use.hides_generation)
    lowest = np.fmin.reduce(whole_kw[:, hours], axis=1, initial=np.nan)
    return Demand(
        peak_kw=peak[1] / 1000,
        peak_day=to_date(house.usage.days[day]),
        peak_hour=hour,
        daily_peak_kw=_range(np.fmax.reduce(whole_kw, axis=1)),
        mean_kw=float(np.nanmean(shape.mean)) / 1000,
        always_on_kw=_quantile(lowest, 0.5),
        lowest_kw=_range(lowest),
        daily_kwh=_range(kwh),
    )


def _range(values: Floats) -> Range:
    return _quantile(values, RANGE[0]), _quantile(values, RANGE[1])


def _quantile(values: Floats, share: float) -> float:
    return float(np.nanquantile(values, share)) if np.isfinite(values).any() else np.nan
