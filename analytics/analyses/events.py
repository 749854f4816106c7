"""The analyses of events: what each delivered, hour by hour, over all, and by appliance."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache, partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from ..describe.use import TOTAL
from ..errors import InputError
from ..events import tables
from ..events.baselines.estimate import Method
from ..events.baselines.record import GAP_HOURS
from ..events.delivery import with_result
from ..events.measuring import Measured
from ..events.participants import Participant
from ..events.study import Study, notes, zone_of
from ..flexibility.plan import clock_time
from ..model import clock
from ..model.arrays import known_mean
from .analysis import Need, analysis
from .day_ahead import POWER
from .flexibility import replayed_by_hour
from .plan_settings import FlexibilitySettings, StrategySettings
from .settings import BadSetting, Settings
from .subject import Subject

LONGEST_GAP = 12  # hours
PLANNED_DAYS = 10  # the most alike of an event's placebo days, on which the plan is replayed
UNNAMED = "(unnamed)"  # asks for the events that have no name

EVENTS = Need(
    lambda house: bool(house.events),
    "There are no events yet",
    "This house has no events, so there is nothing to measure.",
)
_WATTS = Need(
    POWER.is_met,
    POWER.title,
    "This house's meters say only when appliances are on, so its kW cannot be measured.",
    EVENTS,
)


def _gap(value: object) -> int | str:
    if value == "none":
        return "none"
    if re.fullmatch(r"\d{1,2}", str(value), re.ASCII) and int(str(value)) <= LONGEST_GAP:
        return int(str(value))
    raise ValueError(f"give from 0 to {LONGEST_GAP} hours, or none")


def _start(value: object) -> str | None:
    try:
        return None if value is None else f"{datetime.fromisoformat(str(value)):%Y-%m-%dT%H:%M}"
    except ValueError:
        raise ValueError("give the event's local start, as in 2013-01-07T23:00") from None


def start_of(measured: Measured, zone: str) -> str:
    """Return an event's start as the setting `event` spells it."""
    return f"{clock.to_local(measured.event.start, zone):%Y-%m-%dT%H:%M}"


class EventSettings(Settings):
    """Which events are measured, and how much of its own day a baseline sees."""

    kind: str | None = Field(
        default=None,
        description=f"Only the events with this name, or '{UNNAMED}'. Unset, all of them.",
    )
    event: Annotated[str | None, BeforeValidator(_start)] = Field(
        default=None, description="Only the event with this local start: '2013-01-07T23:00'."
    )
    gap: Annotated[int | Literal["none"], BeforeValidator(_gap)] = Field(
        default=GAP_HOURS,
        description="A baseline sees its own day until so many hours before the event. Widen it "
        "for pre-cooling or pre-heating. With 'none' it sees nothing of the day.",
    )

    @property
    def gap_hours(self) -> int | None:
        """The gap, or None if baselines are not adjusted to their day."""
        return None if self.gap == "none" else self.gap

    def events_of(self, study: Study) -> list[Measured]:
        """Return the events that are asked for. Raise BadSetting if that is none of them."""
        events = study.total()
        zone, kind = zone_of(events), self.kind
        if kind not in (None, tables.ALL):
            events = [each for each in events if (each.event.name or UNNAMED) == kind]
            if not events:
                raise BadSetting("kind", f"No event is named “{kind}”.")
        if self.event:
            events = [each for each in events if start_of(each, zone) == self.event]
            if not events:
                raise BadSetting("event", f"No such event starts at {self.event} in {zone}.")
        return events


class ResultSettings(EventSettings):
    """The same, against one baseline."""

    baseline: Method = Field(
        default="model", description="Coload's baseline, or one of the grid operators' two."
    )


class ShareSettings(ResultSettings, StrategySettings):
    """The same, with the strategy of the plan that the events are compared with."""


def study_of(subject: Subject, settings: EventSettings) -> Study:
    """Return the study of a house's events."""
    house = subject.house
    powered = [each.key for each in house.loads_with_power]
    containers = {
        key: container
        for key in powered
        for container in reversed(house.containers(key))  # so that the innermost stays
        if container in powered
    }
    houses = cache(lambda: [Participant.of(house)] if not _WATTS.unmet(house) else [])
    return Study(houses, settings.gap_hours, subject.cached, subject.names, containers)


def planned_kw(
    subject: Subject, events: Sequence[Measured], settings: ShareSettings
) -> dict[str, float]:
    """Return the mean kW that the house's plan takes out in these events' windows, by key.

    The plan is replayed on days like each event's, as its own day's load was already cut. It is
    empty unless every event has a window that a plan can have, with a whole hour in it.
    """
    by_window = defaultdict(list)
    for each in with_result(events, settings.baseline):
        start = clock.to_local(each.event.start, each.call[1])
        like = each.baselines[settings.baseline].placebo_days[:PLANNED_DAYS] + each.days.start
        by_window[60 * start.hour + start.minute, each.event.end - each.event.start].append(like)
    means, weights, keys = [], [], tuple[str, ...]()
    for (minute, length), like_days in by_window.items():
        window = {"peak": clock_time(minute), "hours": length / 60}
        hours = np.arange(-(-minute // 60), (minute + length) // 60) % clock.HOURS
        days = np.unique(np.concatenate(like_days))
        try:
            plan = FlexibilitySettings.parse(
                StrategySettings.taken_from(settings).values() | window
            )
        except InputError:
            return {}
        key = "replay by hour", plan, days.tolist()
        if not len(hours) or not len(days):
            return {}
        if (found := subject.cached(key, partial(replayed_by_hour, subject, plan, days))) is None:
            return {}
        for own in like_days:
            kw = found.reduction_kw[:, np.isin(found.days, own)][:, :, hours]
            means.append(known_mean(kw.mean(axis=2), axis=1))
            weights.append(length)
        keys = found.keys
    if not means:
        return {}
    kw = np.average(means, axis=0, weights=weights)
    return dict(zip(keys, kw.tolist(), strict=True)) | {TOTAL: float(kw.sum())}


def _notes(subject: Subject, settings: EventSettings) -> list[str]:
    method = ResultSettings.taken_from(settings).baseline
    return notes(settings.events_of(study_of(subject, settings)), method)


@analysis(EventSettings, [_WATTS], _notes)
def events(subject: Subject, settings: EventSettings) -> pd.DataFrame:
    """Measure each hour of each event against three baselines, for the house's use and each load.

    Returns
    -------
    DataFrame
        A row for each event's `start`, each hour's start `time`, each `appliance` and each
        `baseline`: model, ten_in_ten or high_4_of_5. The appliance (total) is the house's use.
        `reduction_kw` is `expected_kw` less `actual_kw`, over the whole clock hour, of which the
        event with this `name` covers `minutes`. `low_kw` and `high_kw` are its 10th and 90th
        percentiles, from the errors on placebo days. `participants` counts a group's houses. An
        event that cannot be measured has no rows.
    """
    study = study_of(subject, settings)
    return tables.hour_table(study, settings.events_of(study))


@analysis(ResultSettings, [_WATTS], _notes)
def event_results(subject: Subject, settings: ResultSettings) -> pd.DataFrame:
    """Tell what each event delivered in the house's use.

    Returns
    -------
    DataFrame
        A row for each event, with its `start`, `end` and `name`, against one `baseline`. Over its
        measured `hours`, `reduction_kw` is `expected_kw` less `actual_kw`, from `low_kw` to
        `high_kw`. `participant_kw`, `participant_low_kw` and `participant_high_kw` are the same
        for one of the `participants`. `snapback_kw` is the mean extra load in the three hours
        after, from `snapback_low_kw` to `snapback_high_kw`. `net_kwh` is the energy saved less
        the extra in the three hours before and after, from `net_low_kwh` to `net_high_kwh`.
        `verdict` is reduction, increase or within noise, or else says why there is no answer.
    """
    return tables.result_table(settings.events_of(study_of(subject, settings)), settings.baseline)


@analysis(EventSettings, [_WATTS], _notes)
def event_summary(subject: Subject, settings: EventSettings) -> pd.DataFrame:
    """Tell what the mean event delivered against each baseline, beside that baseline's error.

    Returns
    -------
    DataFrame
        A row for each `baseline`, for the `name` (all) and for each name, over so many `events`.
        Its figures are those of `event_results`. In the events' windows on `placebo_days`, which
        are like theirs but had none, the load was `placebo_mean_kw`, and the baseline's hourly
        errors have the root mean square `placebo_rmse_kw` and the mean `placebo_bias_kw`.
    """
    return tables.summary_table(settings.events_of(study_of(subject, settings)))


@analysis(ShareSettings, [_WATTS], _notes)
def event_appliances(subject: Subject, settings: ShareSettings) -> pd.DataFrame:
    """Tell which appliances delivered the mean event, and where their load went.

    Returns
    -------
    DataFrame
        The (total), each `appliance` less its parts, and the (rest), which add up to the total.
        `reduction_kw` lies between `low_kw` and `high_kw`. Of the `cut_kwh` in an event,
        `before_kwh` was used in the three hours before and `after_kwh` in the three after, and
        `net_kwh` was not seen again, from `net_low_kwh` to `net_high_kwh`. `planned_kw` is what the
        plan of `flexibility` takes out of the same window on like days. `verdict` is as in
        `event_results`. A house with no appliances has no rows.
    """
    study = study_of(subject, settings)
    chosen = settings.events_of(study)
    planned = planned_kw(subject, chosen, settings)
    return tables.share_table(study, chosen, settings.baseline, planned)
