"""The peak days of several houses together, and their summaries cut down to those days."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model.arrays import Floats, ratio
from ..model.clock import to_day
from ..model.days import Days
from ..model.peak_days import PeakDays
from .summary import HouseSummary

# With fewer of the houses metered than this share of the most at once, a day is not the group's.
REPORTING_SHARE = 0.5


def shared_peak_days(
    peak: PeakDays, houses: Sequence[HouseSummary], measures: Sequence[Floats]
) -> Days:
    """Return the houses' peak days, in days since 1970, among those that were replayed.

    `measures` has each house's °C or kW on each day of its summary. Their mean over the houses
    ranks a day, so that one with a silent meter does not count as low.
    """
    first = min((each.first_day for each in houses if each.days), default=0)
    end = max((each.first_day + len(each.reduction_kw) for each in houses), default=0)
    total, count, days = *np.zeros((2, end - first)), np.arange(first, end)
    for house, measure in zip(houses, measures, strict=True):
        known = np.flatnonzero(np.isfinite(house.reduction_kw + (measure if peak.ranking else 0)))
        total[house.first_day - first + known] += measure[known]
        count[house.first_day - first + known] += 1
    if not peak.ranking:
        return days[(count > 0) & np.isin(days, [to_day(each) for each in peak.dates])]
    return days[peak.leading(ratio(total, count), count >= REPORTING_SHARE * count.max(initial=0))]


def on_days(house: HouseSummary, days: Days) -> HouseSummary:
    """Return a summary whose daily and mean reductions are those of these days alone."""
    is_kept = np.isin(house.first_day + np.arange(len(house.reduction_kw)), days)
    kw = np.where(is_kept, house.reduction_kw, np.nan)
    return replace(
        house, reduction_kw=kw, mean_kw=float(ratio(np.nansum(kw), np.isfinite(kw).sum()))
    )
