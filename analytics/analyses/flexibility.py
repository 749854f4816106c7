"""The analysis `flexibility`: how much load can leave the peak, and where it returns."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..describe.use import TOTAL, metered_watts
from ..flexibility.hourly import HourlyReplay
from ..flexibility.plan import Plan
from ..flexibility.replay import Replay, hourly_replay, replay
from ..flexibility.replay_days import ReplayDays
from ..flexibility.suggestions import Suggestion, suggest
from ..flexibility.usual_days import usual_peak_days
from ..model.arrays import Floats, ratio
from ..model.clock import HOURS, to_date
from ..model.days import REPLAYABLE_DAYS, DayCount, Days, DaySelection
from ..model.end_uses import FIXED
from ..model.peak_days import PeakDays
from ..model.readings import sums_between
from .analysis import LOADS, Need, analysis
from .days import peak_notes
from .peak_settings import AUTO
from .plan_settings import OTHERS, FlexibilitySettings, class_texts
from .subject import Subject

DECIMALS = 6  # of a kW. Beyond a milliwatt there is only rounding, such as 1e-17 for nothing.

_WATTS = Need(
    lambda house: bool(house.loads_with_power),
    "This house has no load to move",
    "The meters say only when appliances are on. Moving load needs watts or kWh.",
    LOADS,
)


def suggestions(subject: Subject) -> dict[str, Suggestion]:
    """Return each appliance's suggested class, by key."""

    def compute() -> dict[str, Suggestion]:
        history = subject.load_history()
        return {each.key: suggest(history, each) for each in subject.house.loads}

    return subject.cached(("suggested classes",), compute)


def plan_days(subject: Subject, settings: FlexibilitySettings) -> DaySelection:
    """Return the days that the settings select, which by default are the usual peak days."""
    days, window = settings.plan.days, settings.window
    if settings.peak_days != AUTO:
        return days

    def compute() -> PeakDays | None:
        moving = [key for key, each in suggestions(subject).items() if not each.suggested.is_fixed]
        return usual_peak_days(subject.house, days, window, moving)

    return replace(days, peak=subject.cached(("usual peak days", days, window), compute))


def same_peak_days(subject: Subject, settings: FlexibilitySettings) -> str:
    """Return a value of `peak_days` that gives the same days whatever is usual."""
    days = plan_days(subject, settings)
    if days.peak and days.peak.uncounted:
        return ",".join(map(str, DayCount.of(subject.house, days).dates))
    return str(days.peak or "all")


def whole_plan(subject: Subject, settings: FlexibilitySettings) -> Plan:
    """Return the plan with its days, and each appliance's class: its own, or the suggested."""
    plan, suggested = settings.plan, suggestions(subject)
    others = plan.classes.get(OTHERS)
    classes = {key: plan.classes.get(key, others or suggested[key].suggested) for key in suggested}
    days, broken = plan_days(subject, settings), settings.broken_in(subject.house)
    return replace(plan, days=days, classes=classes, broken=broken)


def every_class(subject: Subject, settings: FlexibilitySettings) -> list[str]:
    """Return a value of `classes` that gives the same plan whatever is suggested."""
    classes = whole_plan(subject, settings).classes if subject.house.loads_with_power else {}
    movable = {key: each for key, each in classes.items() if each != FIXED}
    return class_texts(movable | {OTHERS: FIXED})


def replayed(subject: Subject, settings: FlexibilitySettings) -> Replay | None:
    """Return the plan's simulation, or None if no day can be replayed."""
    return subject.cached(
        ("replay", FlexibilitySettings.taken_from(settings)),
        lambda: replay(subject.load_history(), whole_plan(subject, settings)),
    )


def replayed_by_hour(
    subject: Subject, settings: FlexibilitySettings, days: Days
) -> HourlyReplay | None:
    """Replay a plan on given days, counted from 1970, in place of those that it selects.

    Days on which something that moves was not metered are left out. With none left, it is None.
    """
    if not subject.house.loads_with_power:
        return None
    listed = PeakDays(count=len(days), dates=tuple(map(to_date, days)))
    any_day = settings.model_copy(update={"peak_days": None})
    plan = replace(whole_plan(subject, any_day), days=replace(REPLAYABLE_DAYS, peak=listed))
    return hourly_replay(subject.load_history(), plan)


def _notes(subject: Subject, settings: FlexibilitySettings) -> list[str]:
    notes = peak_notes(subject.house, plan_days(subject, settings))
    if replayed(subject, settings) is None:
        notes.append(f"Flexibility needs a day with {settings.window} metered for all that moves.")
    elif subject.use().meters.is_net:
        notes.append(f"The load of {TOTAL} is net of generation that is not fully metered.")
    return notes


@analysis(FlexibilitySettings, [_WATTS], _notes)
def flexibility(subject: Subject, settings: FlexibilitySettings) -> pd.DataFrame:
    """Simulate moving load out of the peak on the house's own past days, respecting its habits.

    The days are the peak days, less any on which something that may move was not metered during
    the peak. Each one runs for 24 hours, from four hours before the peak.

    Returns
    -------
    DataFrame
        A row for each `appliance` with watts and each local `hour`, from 0 to 23. `load_kw` is
        its mean load on those days, as it was. `reduction_kw` is the mean that the plan takes
        out, which is negative where load returns. The appliance (total) comes first. Its load
        is the house's use: its total, a net total plus generation, or else the sum of the
        appliances, with a part counted once.
    """
    columns = ["appliance", "hour", "load_kw", "reduction_kw"]
    if not subject.house.loads_with_power or (result := replayed(subject, settings)) is None:
        return pd.DataFrame(columns=columns)
    history, impact = subject.load_history(), result.impact
    days = ReplayDays(history, settings.plan.window, impact.days - subject.house.usage.days.start)

    def reduction_kw(change_kwh: Floats) -> Floats:
        return -ratio(_by_hour(days, change_kwh), _by_hour(days, days.slot_hours), empty=0)

    rows = [(TOTAL, _total_kw(subject, days, impact.baseline_kw), reduction_kw(impact.change_kwh))]
    for each in subject.house.loads_with_power:
        kw, known = (table[history.keys.index(each.key)] for table in days.half_hours)
        change_kwh = result.changes_kwh.get(each.key, np.zeros(kw.shape))
        rows.append((subject.names[each.key], _mean_kw(days, kw, known), reduction_kw(change_kwh)))
    names, loads, reductions = zip(*rows, strict=True)
    # Adding 0 turns -0.0 into 0.0.
    figures = (np.concatenate(each).round(DECIMALS) + 0 for each in (loads, reductions))
    labels = np.repeat(names, HOURS), np.tile(np.arange(HOURS), len(names))
    return pd.DataFrame(dict(zip(columns, (*labels, *figures), strict=True)))


def _by_hour(days: ReplayDays, table: NDArray[Any]) -> Floats:
    """Sum a table of days × 48 half hours into the 24 clock hours."""
    return days.by_hour(table.sum(axis=0, dtype=np.float64))


def _mean_kw(days: ReplayDays, kw: Floats, weights: Floats) -> Floats:
    return ratio(_by_hour(days, kw.astype(np.float64) * weights), _by_hour(days, weights))


def _total_kw(subject: Subject, days: ReplayDays, summed_kw: Floats) -> Floats:
    """Return the house's use in each hour, or the loads' sum if its meters missed one."""
    meters = subject.use().meters
    if meters.totals:
        read = partial(metered_watts, subject.house, meters)
        sums = np.zeros((2, len(edges := days.history.slot_edges)))
        for first, last in days.slot_runs:
            sums[:, first:last] = sums_between(read, edges[first : last + 1])
        watt_minutes, known = (_by_hour(days, table[days.slot_indices]) for table in sums)
        if known.all():
            return watt_minutes / known / 1000
    return _mean_kw(days, summed_kw, days.slot_hours)
