"""Finds the days on which a load's meter had failed, though it went on reporting.

A load that runs round the clock, such as a fridge, shows this by going flat. But things are also
unplugged, shed and switched off for the season, so readings stand unless something contradicts
them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, product

import numpy as np

from ..model.arrays import Floats, Mask
from ..model.away import is_used_by_hand
from ..model.clock import HOURS, HourSlots, to_date
from ..model.days import Days, away_mask
from ..model.house import Appliance, FlatSpell, House, Role
from ..model.spans import Span, true_spans
from ..model.spelling import listed
from ..model.usage import IDLE_WATTS
from .witness import Witness

_FEWEST_FLAT_DAYS = 3
_FEWEST_RUNNING_DAYS = 7
_JUDGED_HOURS = 20  # A day with fewer observed is passed over.
_PARTS_OF_DAY = 4  # A load that runs round the clock is on in each of them,
_RUNNING_SHARE = 0.8  # on at least this share of the days that are not flat.
_FLAT_SHARE = 0.1  # of a running day's mean power
_STUCK_SHARE = 0.01  # of a running day's swing from hour to hour
_LEAST_SWING = 0.1  # of its mean power. A steadier load cannot be seen to stick.
_STEADY_RATIO = 2  # between its high and low days. A load that follows the weather has more.
_STILL_W = 0.01  # A smaller swing is rounding.
_IN_USE_SHARE = 0.25  # of a spell's days, on which another load is on
_REST_QUANTILE, _WORKING_RATIO = 0.05, 2  # Over twice the power of its quietest hours is work.

_FAILED = (
    "The meter seems to have failed, so those days count as unknown. If it really was off, set {} "
    "to appliance."
)
_DOUBTED = (
    "Those days count as they were read. Set {} to appliance if it really was off, or to "
    "background if the meter failed."
)


@dataclass(frozen=True, eq=False)
class _Daily:
    """One load's power on the days that are judged."""

    days: Days  # indices into the usage matrix
    hourly: Floats  # mean watts in every hour of the record, NaN where not observed
    mean: Floats
    swing: Floats  # the standard deviation of its hours

    @classmethod
    def of(cls, house: House, key: str) -> _Daily:
        hourly = house.usage.mean_watts(key).astype(np.float64)
        known = ~np.isnan(hourly)
        days = np.flatnonzero(known.sum(axis=1) >= _JUDGED_HOURS)
        watts, known = hourly[days], known[days]
        mean, swing = watts.mean(axis=1, where=known), watts.std(axis=1, where=known)
        return cls(days, hourly.ravel(), mean, swing)


def flat_spells(house: House) -> dict[str, tuple[FlatSpell, ...]]:
    """Return, by key, the spells in which loads' meters had or may have failed, in order of time.

    The house must have none yet, so that its usage matrix holds those days as they were read.
    """
    # The analyst has said that it comes and goes.
    loads = [each for each in house.loads_with_power if each.given_role is not Role.APPLIANCE]
    found = {each.key: list(_own_spells(house, each)) for each in loads}
    spells = chain(*found.values())
    if failures := {(each.first_day, each.last_day) for each in spells if each.is_failure}:
        for key, own in found.items():
            shared = [a for a in _still_spells(house, key) if (a.first_day, a.last_day) in failures]
            own[:] = [a for a in own if a.is_failure or not _overlaps(a, shared)]
            own += [each for each in shared if not _overlaps(each, own)]
    return {key: tuple(sorted(own)) for key, own in found.items() if own}


def flat_notes(house: House, names: Mapping[str, str]) -> list[str]:
    """Return a sentence for each meter's flat spells. `names` has the name to show for each key."""
    together: dict[tuple[str, bool], list[str]] = {}
    for is_failure, load in product((True, False), house.loads):
        if spells := [each for each in load.flat if each.is_failure == is_failure]:
            longest = max(spells, key=lambda spell: spell.days)
            others = sum(spell.days for spell in spells) - longest.days
            when = f"for {longest.days:,} days, from {longest.first_day} to {longest.last_day}"
            when += f", and on {others:,} other days" if others else ""
            together.setdefault((when, is_failure), []).append(names[load.key])
    return [
        f"{listed(which)} went flat {when}. "
        + (_FAILED if is_failure else _DOUBTED).format("their roles" if which[1:] else "its role")
        for (when, is_failure), which in together.items()
    ]


def _overlaps(spell: FlatSpell, others: Iterable[FlatSpell]) -> bool:
    return any(each.start < spell.end and spell.start < each.end for each in others)


def _own_spells(house: House, load: Appliance) -> Iterator[FlatSpell]:
    """Yield the flat spells of a load that runs round the clock, unless it clearly was off."""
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
    if may_be_seasonal and not _keeps_food(load):
        return
    witness = Witness.of(house, load.key, daily.days[live])
    for first, last in spells:
        if at_home[first:last].sum() < max(_FEWEST_FLAT_DAYS, (last - first) / 2):
            continue
        days = daily.days[first:last]
        verdict = witness.shows_failure(days) if witness else None
        is_failure = (
            verdict
            or load.given_role is Role.BACKGROUND
            or _is_frozen_at_work(daily, days, live)
            or _is_needed(house, load, days)
        )
        if verdict is not False:
            yield replace(_spell(house, daily, first, last), is_failure=is_failure)


def _is_frozen_at_work(daily: _Daily, days: Days, live: Mask) -> bool:
    """Whether it shows one working power for days on end, as no real load does."""
    by_day = daily.hourly.reshape(-1, HOURS)
    rest_w = max(np.nanquantile(by_day[daily.days[live]], _REST_QUANTILE), IDLE_WATTS)
    low, high = np.nanmin(by_day[days]), np.nanmax(by_day[days])
    return bool(high - low <= _STILL_W and low > _WORKING_RATIO * rest_w)


def _is_needed(house: House, load: Appliance, days: Days) -> bool:
    """Whether it is a fridge or freezer that a lived-in home had no spare for."""
    usage = house.usage
    days_on = dict(zip(usage.keys, usage.on[:, days].any(axis=2).mean(axis=1), strict=True))
    others = [a for a in house.loads if a is not load and days_on[a.key] >= _IN_USE_SHARE]
    # A home can do with a fridge alone, but not with a freezer.
    spares = [a for a in others if _keeps_food(a) and (_is_freezer(load) or not _is_freezer(a))]
    return _keeps_food(load) and not spares and any(map(is_used_by_hand, others))


def _keeps_food(load: Appliance) -> bool:
    return bool(load.end_use and load.end_use.never_stops)


def _is_freezer(load: Appliance) -> bool:
    name = (load.given_name or load.name).lower()
    return "freezer" in name and "fridge" not in name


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
