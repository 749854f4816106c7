"""A group's load shape and coincident peak, added up one house at a time."""

from dataclasses import dataclass

import numpy as np

from ..describe.shape import Band
from ..describe.use import Use, peak_hour
from ..model.arrays import Floats, ratio
from ..model.clock import HOURS
from ..model.days import Days


@dataclass(frozen=True)
class GroupDemand:
    """What some houses use together, by their own clock hours. Shapes are in kW a house."""

    houses: int
    mean_kw: list[float]  # at each hour of the average day
    low_kw: list[float]  # the 10th percentile over days
    high_kw: list[float]  # the 90th
    peak_day_kw: list[float]  # the mean over the peak days
    peak_kw: float  # the coincident peak: the highest hour of the metered houses' sum
    peak_hour: int  # since 1970
    peak_houses: int  # that were metered in that hour
    own_peaks_kw: float  # the sum of those houses' own highest hours


def sound_kw(use: Use) -> Floats:
    """Return a house's use in kW as days × 24, with a meter's spikes unknown."""
    _, peak_watts = peak_hour(use) or (0, np.inf)
    return np.where(use.watts <= peak_watts, use.watts / 1000, np.nan)


class SummedDemand:
    """Running sums over houses for each hour, whose size does not grow with the houses."""

    def __init__(self) -> None:
        self._houses, self._first_day = 0, 0
        self._sums = np.zeros((3, 0, HOURS))  # of kW, of houses metered, and of their own peaks

    def add(self, first_day: int, kw: Floats) -> None:
        """Add a house's use, as days × 24 from a day since 1970."""
        if not (is_known := np.isfinite(kw)).any():
            return
        if not self._houses:
            self._first_day = first_day
        before = max(self._first_day - first_day, 0)
        after = max(first_day + len(kw) - self._first_day - self._sums.shape[1], 0)
        if before or after:
            self._sums = np.pad(self._sums, ((0, 0), (before, after), (0, 0)))
        self._houses, self._first_day = self._houses + 1, self._first_day - before
        at = first_day - self._first_day
        self._sums[:, at : at + len(kw)] += np.nan_to_num(kw), is_known, is_known * np.nanmax(kw)

    def demand(self, peak_days: Days) -> GroupDemand | None:
        """Return the group's figures, or None if no house's use is known."""
        if not self._houses:
            return None
        kw, metered, own_peaks = self._sums
        band = Band.of(ratio(kw, metered), ratio(kw.sum(axis=0), metered.sum(axis=0)))
        rows = peak_days - self._first_day
        on_peak_days = ratio(kw[rows].sum(axis=0), metered[rows].sum(axis=0))
        at = int(np.where(metered > 0, kw, -np.inf).argmax())
        return GroupDemand(
            self._houses,
            mean_kw=band.mean.tolist(),
            low_kw=band.low.tolist(),
            high_kw=band.high.tolist(),
            peak_day_kw=on_peak_days.tolist(),
            peak_kw=float(kw.flat[at]),
            peak_hour=self._first_day * HOURS + at,
            peak_houses=int(metered.flat[at]),
            own_peaks_kw=float(own_peaks.flat[at]),
        )
