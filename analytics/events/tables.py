"""A study as the frames `events`, `event_results`, `event_summary` and `event_appliances`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from ..describe.use import TOTAL
from ..model import clock
from ..prediction.day_ahead.tables import DECIMALS
from .baselines.estimate import METHODS, Method
from .baselines.ranges import pooled_reduction
from .delivery import Delivery, placebo_errors, verdict
from .measuring import NO_HISTORY, Measured
from .study import Study, zone_of

ALL = "(all)"  # what `event_summary` calls every name together

_RANGE = ["reduction_kw", "low_kw", "high_kw"]
_DELIVERY = [
    *("hours", "participants", "expected_kw", "actual_kw", *_RANGE),
    *("participant_kw", "participant_low_kw", "participant_high_kw"),
    *("snapback_kw", "snapback_low_kw", "snapback_high_kw"),
    *("net_kwh", "net_low_kwh", "net_high_kwh", "verdict"),
]


def hour_table(study: Study, events: Sequence[Measured]) -> pd.DataFrame:
    """Return a row for each of these events, each series, each baseline and each real hour."""
    calls = {each.call for each in events}
    series = {TOTAL: events, **(study.loads() if calls else {})}
    rows = [
        (each.event.start, time, study.name(key), *figures)
        for key, own in series.items()
        for each in own
        if each.call in calls
        for time, *figures in _hours(each)
    ]
    columns = ["start", "time", "appliance", "baseline", "expected_kw", "actual_kw", *_RANGE]
    frame = _frame(rows, [*columns, "name", "minutes", "participants"], zone_of(events))
    return frame.sort_values("start", kind="stable", ignore_index=True)


def result_table(events: Sequence[Measured], method: Method) -> pd.DataFrame:
    """Return a row for each event."""
    rows = [
        (*astuple(each.event), method, *_figures(Delivery.of([each], method), each.why_not))
        for each in events
    ]
    return _frame(rows, ["start", "end", "name", "baseline", *_DELIVERY], zone_of(events))


def summary_table(events: Sequence[Measured]) -> pd.DataFrame:
    """Return a row for each baseline, over all events and over those of each name."""
    rows = []
    for name, own in ({ALL: events} | kinds(events) if events else {}).items():
        for method in METHODS:
            found = Delivery.of(own, method)
            errors = placebo_errors(own, method)
            placebos = errors.days, errors.rmse_kw, errors.bias_kw, errors.mean_kw
            rows.append((name, method, found.events, *_figures(found, NO_HISTORY), *placebos))
    errors_of = [f"placebo_{each}" for each in ("days", "rmse_kw", "bias_kw", "mean_kw")]
    return _frame(rows, ["name", "baseline", "events", *_DELIVERY, *errors_of])


def share_table(
    study: Study, events: Sequence[Measured], method: Method, planned_kw: Mapping[str, float]
) -> pd.DataFrame:
    """Return a row for the total, for each load and for the rest."""
    rows = [
        (
            study.name(each.key),
            *astuple(each.reduction),
            *(each.cut_kwh, each.before_kwh, each.after_kwh, *astuple(each.net)),
            planned_kw.get(each.key, np.nan),
            verdict(each.reduction),
        )
        for each in (study.shares(events, method) if events else ())
    ]
    energies = ["cut_kwh", "before_kwh", "after_kwh", "net_kwh", "net_low_kwh", "net_high_kwh"]
    return _frame(rows, ["appliance", *_RANGE, *energies, "planned_kw", "verdict"])


def kinds(events: Sequence[Measured]) -> dict[str, Sequence[Measured]]:
    """Return the events by name, or nothing if all have the same."""
    names = sorted({each.event.name for each in events})
    by_name = {name: [each for each in events if each.event.name == name] for name in names}
    return dict(by_name) if len(names) > 1 else {}


def _hours(measured: Measured) -> Iterator[tuple[Any, ...]]:
    """The hour that the clocks repeat has two rows, with the same kW."""
    event, zone = measured.call
    minutes = np.arange(event.start, event.end)
    wall = clock.wall_minutes(minutes, zone)
    times, firsts, covered = np.unique(minutes - wall % 60, return_index=True, return_counts=True)
    hours = wall[firsts] // 60 - measured.days.start * clock.HOURS
    for method, baseline in measured.baselines.items():
        for time, hour, length in zip(times, hours, covered, strict=True):
            at = baseline.window.span == hour
            kw = baseline.baseline_kw[at].item(), baseline.actual_kw[at].item()
            cut = pooled_reduction([baseline], [at])
            yield time, method, *kw, *astuple(cut), event.name, length, len(measured.houses)


def _figures(found: Delivery, why_not: str) -> tuple[Any, ...]:
    amounts = found.reduction, found.a_participant(found.reduction), found.snapback, found.net
    return (
        *(found.hours, found.participants, found.expected_kw, found.actual_kw),
        *(value for each in amounts for value in astuple(each)),
        verdict(found.reduction) if found.events else why_not,
    )


def _frame(rows: Sequence[tuple[Any, ...]], columns: list[str], zone: str = "UTC") -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns)
    for column in {"start", "end", "time"} & set(columns):
        seconds = frame[column].to_numpy(np.int64) * 60
        frame[column] = pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone)
    figures = frame.select_dtypes(float)
    # Adding 0 turns -0.0 into 0.0.
    return frame.assign(**{str(name): figures[name].round(DECIMALS) + 0 for name in figures})
