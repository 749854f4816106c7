"""Finds the days on which a load's meter had failed, though it went on reporting.

A load that runs round the clock, such as a fridge, shows this by going flat. But heating stops
with the season, and things are switched off for a holiday, so those readings must stand.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Mask
from ..model.clock import HOURS, HourSlots, to_date
from ..model.days import Days, away_mask
from ..model.house import Appliance, FlatSpell, House
from ..model.meters import meters_of
from ..model.spans import Span, true_spans
from ..model.spelling import listed
from ..model.use import hourly_use

_FEWEST_FLAT_DAYS = 3
_FEWEST_RUNNING_DAYS = 7
_JUDGED_HOURS = 20  # A day with fewer observed is passed over.
_PARTS_OF_DAY = 4  # A load that runs round the clock is on in each of them,
_RUNNING_SHARE = 0.8  # on at least this share of the days that are not flat.
_FLAT_SHARE = 0.1  # of a running day's mean power
_STUCK_SHARE = 0.01  # of a running day's swing from hour to hour
_LEAST_SWING = 0.1  # of its mean power. A steadier load cannot be seen to stick.
_STEADY_RATIO = 2  # between its high and low days. A load that follows the weather has more.
_ROOM_SHARE = 0.75  # of the power that a failed meter misses, which the total must have room for
_STILL_W = 0.01  # A smaller swing is rounding.


@dataclass(frozen=True, eq=False)
class _Daily:
    """One load's power on the days that are judged."""

    days: Days  # indices into the usage matrix
    hourly: Floats  # mean watts in every hour of the record, NaN where not observed
    mean: Floats
    swing: Floats  # the standard deviation of its hours

    @classmethod
    def of(cls, house: House, key: str) -> "_Daily":
        hourly = house.usage.mean_watts(key).astype(np.float64)
        known = ~np.isnan(hourly)
        days = np.flatnonzero(known.sum(axis=1) >= _JUDGED_HOURS)
        watts, known = hourly[days], known[days]
        mean, swing = watts.mean(axis=1, where=known), watts.std(axis=1, where=known)
        return cls(days, hourly.ravel(), mean, swing)


def flat_spells(house: House) -> dict[str, tuple[FlatSpell, ...]]:
    """Return, by key, the spells in which loads' meters had failed, in order of time.

    The house must have none yet, so that its usage matrix holds those days as they were read.
    """
    found = {each.key: list(_own_spells(house, each)) for each in house.loads_with_power}
    if failures := {(each.first_day, each.last_day) for own in found.values() for each in own}:
        for key, own in found.items():
            own += [
                spell
                for spell in _still_spells(house, key)
                if (spell.first_day, spell.last_day) in failures
                and not any(each.start < spell.end and spell.start < each.end for each in own)
            ]
    return {key: tuple(sorted(own)) for key, own in found.items() if own}


def flat_notes(house: House, names: Mapping[str, str]) -> list[str]:
    """Return a sentence for each meter's failures. `names` has the name to show for each key."""
    together: dict[str, list[str]] = {}
    for load in house.loads:
        if load.flat:
            longest = max(load.flat, key=lambda spell: spell.days)
            others = sum(spell.days for spell in load.flat) - longest.days
            when = f"for {longest.days:,} days, from {longest.first_day} to {longest.last_day}"
            when += f", and on {others:,} other days" if others else ""
            together.setdefault(when, []).append(names[load.key])
    return [
        f"{listed(which)} went flat {when}. The meter seems to have failed, so those days count "
        f"as unknown for {'them' if len(which) > 1 else 'it'}, and not as off."
        for when, which in together.items()
    ]


def _own_spells(house: House, load: Appliance) -> Iterator[FlatSpell]:
    """Yield a load's flat spells, if it runs round the clock."""
    on = house.usage.on[house.usage.keys.index(load.key)]
    parts = on.reshape(len(on), _PARTS_OF_DAY, HOURS // _PARTS_OF_DAY)
    runs = parts.max(axis=2).all(axis=1)
    if runs.sum() < _FEWEST_RUNNING_DAYS or (load.end_use and load.end_use.is_seasonal):
        return
    daily = _Daily.of(house, load.key)
    if (runs := runs[daily.days]).sum() < _FEWEST_RUNNING_DAYS:
        return
    usual, usual_swing = np.median(daily.mean[runs]), np.quantile(daily.swing[runs], 0.75)
    is_flat = daily.mean < _FLAT_SHARE * usual
    if usual_swing > _LEAST_SWING * usual:
        is_flat |= daily.swing < _STUCK_SHARE * usual_swing
    # Away days are dear to find, and nearly every load is ruled out without them.
    if not (spells := _long_spans(is_flat)) or runs.sum() < (~is_flat).sum() / 2:
        return
    at_home = ~away_mask(house)[daily.days]
    live = ~is_flat & at_home
    if (runs & live).sum() < max(_FEWEST_RUNNING_DAYS, _RUNNING_SHARE * live.sum()):
        return
    low, high = np.quantile(daily.mean[live], [0.1, 0.9])
    may_be_seasonal = high > _STEADY_RATIO * low or is_flat.mean() > 0.5
    if may_be_seasonal and not (load.end_use and load.end_use.never_stops):
        return
    for first, last in spells:
        is_holiday = at_home[first:last].sum() < max(_FEWEST_FLAT_DAYS, (last - first) / 2)
        missed_w = usual - daily.mean[first:last].mean()
        if not (is_holiday or _was_off(house, daily.days[first:last], daily.days[live], missed_w)):
            yield _spell(house, daily, first, last)


def _still_spells(house: House, key: str) -> Iterator[FlatSpell]:
    """Yield the spells without any change of a load that changes on most other days.

    One that begins and ends with another load's flat spell is a failure of the meter they share.
    """
    daily = _Daily.of(house, key)
    moves = daily.swing > _STILL_W
    for first, last in _long_spans(~moves):
        if moves.sum() >= max(_RUNNING_SHARE * (len(moves) - last + first), _FEWEST_RUNNING_DAYS):
            yield _spell(house, daily, first, last)


def _long_spans(is_flat: Mask) -> list[Span]:
    spans = zip(*(each.tolist() for each in true_spans(is_flat)), strict=True)
    return [(first, last) for first, last in spans if last - first >= _FEWEST_FLAT_DAYS]


def _was_off(house: House, flat_days: Days, live_days: Days, missed_w: float) -> bool:
    """Whether the house's total leaves no room for the power that a failed meter would miss."""
    meters = meters_of(house)
    if not meters.totals or meters.is_net or missed_w <= 0:
        return False
    metered = np.nansum([house.usage.mean_watts(a.key) for a in house.loads_with_power], axis=0)
    unmetered = hourly_use(house, meters) - metered
    during, besides = (
        unmetered[days][~np.isnan(unmetered[days])] for days in (flat_days, live_days)
    )
    if not (during.size and besides.size):
        return False
    # Loads that include one another add up to more than the total.
    return bool(during.mean() - min(besides.mean(), 0) < _ROOM_SHARE * missed_w)


def _spell(house: House, daily: _Daily, first: int, last: int) -> FlatSpell:
    """Return the spell of some judged days, with the hours either side that read the same."""
    first_day, last_day = daily.days[[first, last - 1]].tolist()
    whole_days = slice(first_day * HOURS, (last_day + 1) * HOURS)
    is_stuck = np.abs(daily.hourly - np.nanmedian(daily.hourly[whole_days])) <= _STILL_W
    is_stuck[whole_days] = True
    starts, ends = true_spans(is_stuck)
    at = np.searchsorted(ends, whole_days.start, "right")
    start, end = (_hour_start(house, int(each[at])) for each in (starts, ends))
    days = house.usage.days
    return FlatSpell(start, end, to_date(days[first_day]), to_date(days[last_day]), last - first)


def _hour_start(house: House, hour: int) -> int:
    """Return the minute at which an hour begins, counted from the usage matrix's first."""
    day = house.usage.days.start + hour // HOURS
    hours = HourSlots.of(range(day, day + 1), house.timezone)
    edges = np.append(hours.start + hours.edges, hours.end)
    return int(edges[np.searchsorted(hours.slots, hour % HOURS)])
