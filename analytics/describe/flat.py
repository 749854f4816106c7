"""Finds the days on which a load that runs round the clock, such as a fridge, went flat.

Its meter still reports, so the days count as observed, but the meter or the appliance has probably
failed. Heating and cooling stop with the season, and things are switched off for a holiday, so
neither is reported.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ..model.arrays import Mask
from ..model.clock import HOURS, to_date
from ..model.days import away_mask
from ..model.house import Appliance, House
from ..model.spans import true_spans

FEWEST_FLAT_DAYS = 3
_FEWEST_RUNNING_DAYS = 7
_JUDGED_HOURS = 20  # A day with fewer observed is passed over.
_PARTS_OF_DAY = 4  # A load that runs round the clock is on in each of them,
_RUNNING_SHARE = 0.8  # on at least this share of the days that are not flat.
_FLAT_SHARE = 0.1  # of a running day's mean power, or of its swing from hour to hour
_LEAST_SWING = 0.1  # of its mean power. A steadier load cannot be seen to stick.
_STEADY_RATIO = 2  # between its high and low days. A load that follows the weather has more.


@dataclass(frozen=True)
class FlatSpell:
    """A run of days on which one load was flat."""

    key: str
    first_day: date
    last_day: date
    days: int  # those observed
    mean_w: float
    usual_w: float  # its mean on the median day on which it ran


def flat_spells(house: House) -> list[FlatSpell]:
    """Return every load's flat spells, the longest first."""
    away = away_mask(house)
    found = [spell for each in house.loads_with_power for spell in _spells(house, each, away)]
    return sorted(found, key=lambda spell: -spell.days)


def flat_notes(spells: Sequence[FlatSpell], names: Mapping[str, str]) -> list[str]:
    """Return a sentence for each load that went flat. `names` has the name to show for each key."""
    notes = []
    for key in dict.fromkeys(spell.key for spell in spells):
        longest, *others = (spell for spell in spells if spell.key == key)
        more = f" It did so on {sum(each.days for each in others):,} other days too."
        notes.append(
            f"{names[key]} runs round the clock, but went flat for {longest.days:,} days, from "
            f"{longest.first_day} to {longest.last_day}: {longest.mean_w:,.0f} W, against its "
            f"usual {longest.usual_w:,.0f} W.{more if others else ''} Its meter may have failed. "
            "Those days are counted as they were read."
        )
    return notes


def _spells(house: House, load: Appliance, away: Mask) -> list[FlatSpell]:
    usage, row = house.usage, house.usage.keys.index(load.key)
    end_use = load.end_use
    days = np.flatnonzero(usage.observed[row].sum(axis=1) >= _JUDGED_HOURS)
    if len(days) < _FEWEST_RUNNING_DAYS or (end_use and end_use.is_seasonal):
        return []
    hourly = usage.mean_watts(load.key)[days].astype(np.float64)
    mean, swing = np.nanmean(hourly, axis=1), np.nanstd(hourly, axis=1)
    parts = usage.on[row, days].reshape(-1, _PARTS_OF_DAY, HOURS // _PARTS_OF_DAY)
    runs = parts.any(axis=2).all(axis=1)
    if runs.sum() < _FEWEST_RUNNING_DAYS:
        return []

    usual, usual_swing = np.median(mean[runs]), np.quantile(swing[runs], 0.75)
    is_flat = mean < _FLAT_SHARE * usual
    if usual_swing > _LEAST_SWING * usual:
        is_flat |= swing < _FLAT_SHARE**2 * usual_swing
    live = ~is_flat & ~away[days]
    if (runs & live).sum() < max(_FEWEST_RUNNING_DAYS, _RUNNING_SHARE * live.sum()):
        return []
    low, high = np.quantile(mean[live], [0.1, 0.9])
    if high > _STEADY_RATIO * low and not (end_use and end_use.never_stops):
        return []
    return [
        FlatSpell(
            load.key,
            to_date(usage.days[days[start]]),
            to_date(usage.days[days[end - 1]]),
            int(end - start),
            float(mean[start:end].mean()),
            float(usual),
        )
        for start, end in zip(*true_spans(is_flat), strict=True)
        if (~away[days[start:end]]).sum() >= max(FEWEST_FLAT_DAYS, (end - start) / 2)
    ]
