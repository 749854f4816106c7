"""Sizes a programme in two passes over a group, each of which holds one house at a time.

The first finds the peak days, and the second replays each house on them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from ..describe.use import TOTAL, average_use
from ..flexibility.dependable import dependable
from ..model.arrays import Floats
from ..model.days import EVERY_DAY, DayCount
from ..model.peak_days import window_mean
from ..model.temperature import daily_celsius, has_temperature
from ..portfolio.demand import SummedDemand, sound_kw
from ..portfolio.peak_days import FEWEST_DAYS, DailyLoad, cohorts, standing_in
from ..portfolio.programme import Absence, Participant, Programme
from ..portfolio.shapes import shape_of
from ..portfolio.shedding import Shedding
from ..portfolio.tally import Performance, Tally
from ..progress import Progress, silent
from . import temperature
from .flexibility import plan_days, replayed_by_hour
from .plan_settings import FlexibilitySettings
from .programme_settings import SizingSettings
from .subject import Subject


@dataclass(frozen=True)
class Call:
    """The days on which one house is to be replayed, counted from 1970."""

    id: str
    days: list[int]  # that it is scored on
    peak_days: list[int]  # the programme's, or none for a house of another period


Replayer = Callable[[Sequence[Call]], Iterable[Performance | Absence]]
"""Gives the `performance` for each call, in their order."""


def size_programme(
    ids: Sequence[str],
    subject_of: Callable[[str], Subject],
    settings: SizingSettings,
    progress: Progress = silent,
    replayer: Replayer | None = None,
) -> Programme:
    """Return the programme of the houses with these ids, which `subject_of` opens.

    A `replayer` can have the second pass done elsewhere, as by other workers.
    """
    summed, loads, zones = SummedDemand(), [], set()
    lacks: dict[str, Absence | None] = {}
    for at, id_ in enumerate(ids):
        progress("Finding the peak days", at / len(ids))
        subject = subject_of(id_)
        summed.add(subject.house.usage.days.start, _sound_kw(subject))
        loads.append(_daily_load(subject, settings))
        lacks[id_] = _lack(subject)
        zones.add(subject.house.timezone)

    found = list(cohorts(settings.group_peak, loads))
    days = found[0].days if found else np.zeros(0, np.int64)
    called = {
        ids[at]: Call(ids[at], own.tolist(), days.tolist() if cohort is found[0] else [])
        for cohort in found
        for at, own in cohort.own_days.items()
    }
    calls = [called[id_] for id_ in ids if id_ in called and not lacks[id_]]
    here = (performance(subject_of(each.id), each, settings) for each in calls)
    tally, outcomes = Tally(), iter(replayer(calls) if replayer else here)
    absent = defaultdict(list)
    for at, id_ in enumerate(ids):
        progress("Replaying the houses", at / len(ids))
        outcome = lacks[id_] or (next(outcomes) if id_ in called else Absence.NO_DAYS)
        if isinstance(outcome, Absence):
            absent[outcome].append(id_)
        else:
            tally.add(outcome)

    total, end_uses, shapes = tally.reductions()
    return Programme(
        days=days.tolist(),
        among=found[0].among if found else 0,
        participants=tally.participants,
        absent=dict(absent),
        total=total,
        end_uses=end_uses,
        shapes=shapes,
        demand=summed.demand(days),
        timezones=sorted(zones),
    )


def own_participation(subject: Subject) -> Participant | None:
    """Return what a house sheds by default on its own peak days, if its record is long enough."""
    if _lack(subject) or np.isfinite(_daily_load(subject, SizingSettings()).kw).sum() < FEWEST_DAYS:
        return None
    days = plan_days(subject, FlexibilitySettings())
    dates = DayCount.of(subject.house, days).dates  # none where no day stands out
    settings = SizingSettings.parse({"peak_days": dates or None})
    if (own := next(cohorts(settings.group_peak, [_daily_load(subject, settings)]), None)) is None:
        return None
    outcome = performance(subject, Call("", own.days.tolist(), []), settings)
    return None if isinstance(outcome, Absence) else outcome.participant


def performance(subject: Subject, call: Call, settings: SizingSettings) -> Performance | Absence:
    """Replay a house on the days of a call, or return why that cannot be done."""
    house, use, load = subject.house, subject.use(), _daily_load(subject, settings)
    metered_days = load.first_day + np.flatnonzero(np.isfinite(load.kw))
    wanted, r_squared = np.intersect1d(call.days, metered_days), None
    if house.loads_with_power:
        plan = FlexibilitySettings.taken_from(settings)
        if (replay := replayed_by_hour(subject, plan, wanted)) is None:
            return Absence.NO_DAYS
        versions = [Shedding.metered(house, replay)]
    elif fitted := temperature.response(subject):
        r_squared = fitted.r_squared
        versions = [
            Shedding.estimated(house, watts, wanted, settings.window, settings.strategy)
            for watts in (temperature.estimated(subject), *temperature.bounds(subject))
        ]
    else:
        return Absence.NO_ESTIMATE
    if not len((shed := versions[0]).days):
        return Absence.NO_DAYS

    tables = _tables(versions, list(settings.window.hours))
    shed_kw = {name: each[0, :, -1] for name, each in tables.items()}
    by_day = dict(zip(shed.days.tolist(), shed_kw[TOTAL].tolist(), strict=True))
    scored = standing_in(np.intersect1d(call.peak_days, metered_days), wanted)
    participant = Participant(
        call.id,
        subject.cached(("usual shape",), lambda: shape_of(average_use(house, use, EVERY_DAY))),
        shed.days.tolist(),
        window_kw=float(load.kw[shed.days - load.first_day].mean()),
        mean_kw=float(shed_kw[TOTAL].mean()),
        dependable_kw=dependable(shed_kw[TOTAL]),
        moved=sorted(shed.end_uses, key=lambda name: -shed_kw[name].sum()),
        r_squared=r_squared,
        daily_kw=[by_day.get(scored.get(day), np.nan) for day in call.peak_days],
    )
    seed = crc32(load.kw[np.isfinite(load.kw)].tobytes(), load.first_day % 2**32)
    return Performance(participant, seed, {name: each.tolist() for name, each in tables.items()})


def _tables(versions: Sequence[Shedding], hours: list[int]) -> dict[str, Floats]:
    """Return `Performance.kw`, for a window of these clock hours."""
    tables = {TOTAL: np.array([each.kw for each in versions])} | {
        name: np.array([each.end_uses.get(name, 0 * kw) for each in versions])
        for name, kw in versions[0].end_uses.items()
    }
    return {name: np.dstack([kw, kw[..., hours].mean(axis=2)]) for name, kw in tables.items()}


def _sound_kw(subject: Subject) -> Floats:
    return subject.cached(("sound kW",), lambda: sound_kw(subject.use()))


def _daily_load(subject: Subject, settings: SizingSettings) -> DailyLoad:
    house, peak, kw = subject.house, settings.group_peak, _sound_kw(subject)
    is_allowed = replace(settings.selection, peak=None).mask(house)
    in_window = np.where(is_allowed, window_mean(kw, peak.window), np.nan).astype(np.float32)
    celsius = daily_celsius(house) if peak.needs_temperature else np.zeros(0)
    return DailyLoad(house.usage.days.start, in_window, celsius.astype(np.float32))


def _lack(subject: Subject) -> Absence | None:
    if subject.use().kwh is None:
        return Absence.NO_WATTS
    is_blind = not (subject.house.loads_with_power or has_temperature(subject.house))
    return Absence.NO_WEATHER if is_blind else None
