"""A group's peak days. Houses that were metered at other times get those of their own time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Counts, Floats, Mask, ratio
from ..model.clock import to_day
from ..model.days import Days
from ..model.peak_days import PeakDays

FEWEST_DAYS = 28  # A shorter record has no peak days of its own, and ranks nowhere.
REPORTING_SHARE = 0.5  # of the most houses at once, which a day needs in order to be ranked
PRESENT_SHARE = 0.3  # of the peak days, on which a house must be metered to take part in them


@dataclass(frozen=True, eq=False)
class DailyLoad:
    """What ranks one house's days. Both are NaN on a day that may not be a peak day."""

    first_day: int
    kw: NDArray[np.float32]  # its use in the window
    celsius: NDArray[np.float32]  # the day's mean; empty unless days are ranked by it


@dataclass(frozen=True, eq=False)
class Cohort:
    """Houses that were metered at the same time, and their peak days."""

    days: Days
    among: int  # the days that were ranked
    own_days: dict[int, Days]  # those that each house is scored on, by its index


def cohorts(peak: PeakDays, houses: Sequence[DailyLoad]) -> Iterator[Cohort]:
    """Yield the cohorts, the largest first. A house with too few days is in none."""
    first = min((each.first_day for each in houses), default=0)
    days = np.arange(first, max((each.first_day + len(each.kw) for each in houses), default=0))
    kw, celsius = (_by_day(houses, name, days) for name in ("kw", "celsius"))
    is_known = np.isfinite(kw)
    if not peak.ranking:
        is_listed = np.isin(days, [to_day(each) for each in peak.dates]) & is_known.any(axis=0)
        listed, present = days[is_listed], np.flatnonzero(is_known[:, is_listed].any(axis=1))
        if len(listed):
            own_days = dict.fromkeys(present.tolist(), listed)
            yield Cohort(listed, len(listed), own_days)
        return
    lengths = is_known.sum(axis=1)
    may_lead = lengths >= (FEWEST_DAYS if lengths.max(initial=0) >= FEWEST_DAYS else 1)
    is_left = lengths > 0
    while (may_lead & is_left).any():
        leaders, is_shared = _contemporaries(is_known, np.flatnonzero(may_lead & is_left))
        rows = np.flatnonzero(is_left & is_known[:, is_shared].any(axis=1))
        measure = _mean(celsius[rows], axis=0) if peak.needs_temperature else _excess(kw[rows])
        ranked = peak.ranked(measure, is_shared)
        if len(top := ranked[: peak.count]):
            present = is_known[:, top].sum(axis=1) * is_left
            joined = np.flatnonzero(present >= min(ceil(PRESENT_SHARE * len(top)), present.max()))
            own_days = dict.fromkeys(joined.tolist(), np.sort(days[top]))
            if peak.ranking == "highest" and len(joined) > 1:
                # Days picked by a house's own load would be those on which it had most to shed.
                for row in own_days:
                    others = measure - _excess(kw[[row]])
                    picked = peak.ranked(others, is_shared & is_known[row])[: present[row]]
                    own_days[row] = np.sort(days[picked])
            yield Cohort(np.sort(days[top]), len(ranked), own_days)
            is_left[joined] = False
        else:
            is_left[leaders] = False


def standing_in(peak_days: Days, own_days: Days) -> dict[int, int]:
    """Return the day that a house is scored on for each peak day on which it was metered.

    It is that same day, unless only the house's own load made it a peak.
    """
    others = np.setdiff1d(peak_days, own_days).tolist(), np.setdiff1d(own_days, peak_days).tolist()
    return {day: day for day in own_days.tolist()} | dict(zip(*others, strict=False))


def _by_day(houses: Sequence[DailyLoad], name: str, days: Days) -> NDArray[np.float32]:
    table = np.full((len(houses), len(days)), np.nan, np.float32)
    for row, house in zip(table, houses, strict=True):
        values = getattr(house, name)
        row[house.first_day - days[0] :][: len(values)] = values
    return table


def _contemporaries(is_known: Mask, rows: Counts) -> tuple[Counts, Mask]:
    """Return the rows whose records span the best-metered day, and the days that most have."""
    known = is_known[rows]
    reporting = known.sum(axis=0)
    longest_first = np.argsort(-known.sum(axis=1), kind="stable")
    is_best = reporting == reporting.max()
    day = next(np.argmax(own) for row in longest_first if (own := known[row] & is_best).any())
    spans_it = known[:, : day + 1].any(axis=1) & known[:, day:].any(axis=1)
    return rows[spans_it], known[spans_it].sum(axis=0) >= REPORTING_SHARE * reporting.max()


def _mean(table: NDArray[np.float32], axis: int) -> Floats:
    return ratio(np.nansum(table, axis, np.float64), np.isfinite(table).sum(axis))


def _excess(kw: NDArray[np.float32]) -> Floats:
    """Each day's summed kW above the houses' means, so that a silent meter is no dip."""
    means = _mean(kw, axis=1).astype(np.float32)
    return np.asarray(np.nansum(kw - means[:, None], 0, np.float64))
