"""Sizes a programme in two passes over a group, each of which holds one house at a time.

The first finds the peak days, and the second replays each house on them.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from ..describe.estimate import estimated_load
from ..describe.response import response_of
from ..describe.use import TOTAL, average_use
from ..flexibility.dependable import dependable
from ..model.arrays import Floats
from ..model.days import EVERY_DAY, DayCount, Days
from ..model.peak_days import window_mean
from ..model.temperature import daily_celsius, has_temperature
from ..portfolio.demand import SummedDemand, sound_kw
from ..portfolio.peak_days import FEWEST_DAYS, DailyLoad, cohorts
from ..portfolio.programme import Absence, Participant, Programme, Reduction
from ..portfolio.resampling import ResampledMeans
from ..portfolio.shapes import SHAPES, shape_of
from ..portfolio.shedding import Shedding
from ..progress import Progress, silent
from .flexibility import plan_days, replayed_by_hour
from .plan_settings import FlexibilitySettings
from .programme_settings import SizingSettings
from .subject import Subject

_NO_DAYS: Days = np.zeros(0, np.int64)


def size_programme(
    ids: Sequence[str],
    subject_of: Callable[[str], Subject],
    settings: SizingSettings,
    progress: Progress = silent,
) -> Programme:
    """Return the programme of the houses with these ids, which `subject_of` opens."""
    summed, loads, zones = SummedDemand(), [], set()
    lacks: list[Absence | None] = []
    for at, id_ in enumerate(ids):
        progress("Finding the peak days", at / len(ids))
        subject = subject_of(id_)
        summed.add(subject.house.usage.days.start, kw := sound_kw(subject.use()))
        loads.append(_daily_load(subject, kw, settings))
        lacks.append(_lack(subject))
        zones.add(subject.house.timezone)

    found = list(cohorts(settings.group_peak, loads))
    own_days = {at: days for cohort in found for at, days in cohort.own_days.items()}
    tally, absent = _Tally(settings), defaultdict(list)
    for at, id_ in enumerate(ids):
        progress("Replaying the houses", at / len(ids))
        lack = lacks[at] or (None if at in own_days else Absence.NO_DAYS)
        if not lack:
            trial_days = found[0].trial_days if at in found[0].own_days else _NO_DAYS
            lack = tally.add(id_, subject_of(id_), loads[at], own_days[at], trial_days)
        if lack:
            absent[lack].append(id_)

    days = found[0].days if found else _NO_DAYS
    total, end_uses, shapes = tally.reductions()
    return Programme(
        days=days.tolist(),
        among=found[0].among if found else 0,
        trial_days=found[0].trial_days.tolist() if found else [],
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
    house, usual = subject.house, SizingSettings()
    if np.isfinite(_daily_load(subject, sound_kw(subject.use()), usual).kw).sum() < FEWEST_DAYS:
        return None
    days = plan_days(subject, FlexibilitySettings())
    dates = DayCount.of(house, days).dates  # none where no day stands out
    settings = SizingSettings.parse({"peak_days": dates or None})
    return next(iter(size_programme([""], lambda _: subject, settings).participants), None)


def _daily_load(subject: Subject, kw: Floats, settings: SizingSettings) -> DailyLoad:
    house, peak = subject.house, settings.group_peak
    is_allowed = replace(settings.selection, peak=None).mask(house)
    in_window = np.where(is_allowed, window_mean(kw, peak.window), np.nan).astype(np.float32)
    celsius = daily_celsius(house) if peak.needs_temperature else np.zeros(0)
    return DailyLoad(house.usage.days.start, in_window, celsius.astype(np.float32))


def _lack(subject: Subject) -> Absence | None:
    if subject.use().kwh is None:
        return Absence.NO_WATTS
    is_blind = not (subject.house.loads_with_power or has_temperature(subject.house))
    return Absence.NO_WEATHER if is_blind else None


class _Tally:
    """The participants so far, and their running means."""

    def __init__(self, settings: SizingSettings) -> None:
        self.participants: list[Participant] = []
        self._settings, self._hours = settings, list(settings.window.hours)
        self._all = ResampledMeans()
        self._by_shape = {shape: ResampledMeans() for shape in SHAPES}

    def add(
        self, id_: str, subject: Subject, load: DailyLoad, days: Days, trial_days: Days
    ) -> Absence | None:
        """Replay a house and count it in, or return why that cannot be done."""
        house, use, settings = subject.house, subject.use(), self._settings
        metered_days = load.first_day + np.flatnonzero(np.isfinite(load.kw))
        wanted, r_squared = np.intersect1d(np.union1d(days, trial_days), metered_days), None
        if house.loads_with_power:
            plan = FlexibilitySettings.taken_from(settings)
            if (replay := replayed_by_hour(subject, plan, wanted)) is None:
                return Absence.NO_DAYS
            shed = Shedding.metered(house, replay)
        elif response := response_of(house, use):
            watts, r_squared = estimated_load(house, use, response), response.r_squared
            shed = Shedding.estimated(house, watts, wanted, settings.window, settings.strategy)
        else:
            return Absence.NO_ESTIMATE
        if not len((own := shed.on(days)).days):
            return Absence.NO_DAYS

        shape = shape_of(average_use(house, use, EVERY_DAY))
        # The last column of each is its mean in the window.
        tables = {
            name: np.column_stack([kw, kw[:, self._hours].mean(axis=1)])
            for name, kw in {TOTAL: own.kw, **own.end_uses}.items()
        }
        seed = crc32(load.kw[np.isfinite(load.kw)].tobytes(), load.first_day % 2**32)
        self._all.add(seed, own.days, tables)
        if shape:
            self._by_shape[shape].add(seed, own.days, {TOTAL: tables[TOTAL]})
        by_day = dict(zip(shed.days, shed.kw[:, self._hours].mean(axis=1).tolist(), strict=True))
        participant = Participant(
            id_,
            shape,
            own.days.tolist(),
            window_kw=float(load.kw[own.days - load.first_day].mean()),
            mean_kw=float(tables[TOTAL][:, -1].mean()),
            dependable_kw=dependable(tables[TOTAL][:, -1]),
            moved=sorted(own.end_uses, key=lambda name: -tables[name][:, -1].sum()),
            r_squared=r_squared,
            trial_kw=[by_day.get(day, np.nan) for day in trial_days],
        )
        self.participants.append(participant)
        return None

    def reductions(self) -> tuple[Reduction | None, list[Reduction], list[Reduction]]:
        """Return the total, the end uses and the load shapes, each with the most kW first."""
        if not self.participants:
            return None, [], []
        total, *end_uses = (_reduction(name, self._all, name) for name in self._all.homes)
        shapes = [_reduction(name, each) for name, each in self._by_shape.items() if each.homes]
        for parts in (end_uses, shapes):
            parts.sort(key=lambda each: (-each.mean.kw, each.name))
        return total, end_uses, shapes


def _reduction(name: str, means: ResampledMeans, table: str = TOTAL) -> Reduction:
    *hours, mean = means.estimates(table)
    return Reduction(name, means.homes[table], mean, hours)
