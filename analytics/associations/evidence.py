"""One rule, day by day: what its figures rest on, and how it has fared."""

from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..model.arrays import Counts, Mask
from ..model.clock import to_date
from ..model.days import Days, DaySelection, all_days, weekdays
from ..model.house import House
from . import measures
from .factors import SLOTS, Factor, partition
from .history import LoadStates
from .kernels import RECENT_DAYS
from .presets import Status
from .rules import iso_dates, texts

_WEEKLY_UP_TO = 120  # days; a longer record's confidence is shown by month


class DayOutcome(StrEnum):
    """What became of a rule on one day. The first that applies is given."""

    EVENT = "event day"  # left out for that
    NOT_SELECTED = "not selected"
    AWAY = "away"  # left out only for that
    UNOBSERVED = "not observed"
    PARTLY = "partly held"  # in some of a pooled day's hours
    HELD = "held"
    FAILED = "failed"
    CONSEQUENT_ONLY = "consequent only"
    NEITHER = "neither on"


@dataclass(frozen=True)
class RuleHistory:
    """When a rule held, and how its recent days compare with the earlier ones."""

    status: Status
    first_day: date | None  # the exhibition period; None if the two were never on together
    last_day: date | None
    recent_together: int  # of recent_days; always in days, also where hours are pooled
    recent_days: int
    earlier_together: int
    earlier_days: int
    stopped: tuple[str, ...]  # the keys of meters that have stopped


@dataclass(frozen=True, eq=False)
class Evidence:
    """A rule's two-by-two table of days, with its calendar and history.

    With a factor other than the hour, the counts are of day-hours.
    """

    both: int
    antecedent_only: int
    consequent_only: int
    neither: int
    interval: tuple[float, float]  # of the confidence; NaN if the antecedent was never on
    history: RuleHistory
    calendar: pd.DataFrame  # every day: day, outcome, together, antecedent, consequent, observed
    period: str  # "week" or "month"
    over_time: pd.DataFrame  # every period: start, together, antecedent, confidence, low, high


def evidence(
    house: House,
    days: DaySelection,
    antecedent: str,
    consequent: str,
    slot: int,
    factor: Factor = "hour",
) -> Evidence:
    """Return the evidence for antecedent ⇒ consequent in one slot, such as the hour 21.

    The rule need not pass any limit. InputError is raised if the pair or the slot does not exist.
    """
    pair = antecedent, consequent
    check_pair(house, *pair)
    if slot not in SLOTS[factor]:
        raise InputError(f"There is no {factor} {slot}.")

    hours, in_slot = partition(house, factor, slot)
    selected, rows = days.mask(house) & in_slot, [house.usage.keys.index(key) for key in pair]
    seen = house.usage.observed[rows, :, hours].all(axis=0) & selected[:, None]
    x, y = house.usage.on[rows, :, hours] & seen
    both, x_on, y_on, observed = (flags.sum(axis=1) for flags in (x & y, x, y, seen))
    in_period = selected | (replace(days, away=True).mask(house) & in_slot)
    dates, period_days = all_days(house), (days.event_days(house) & in_slot, in_period, selected)
    calendar = {
        "day": iso_dates(dates),
        "outcome": day_outcomes(*period_days, observed > 0, both, x_on, x_on, y_on),
        "together": both,
        "antecedent": x_on,
        "consequent": y_on,
        "observed": observed,
    }
    states = LoadStates.of(house, days, selected)
    period, over_time = confidence_over_time(dates, both, x_on, observed)
    return Evidence(
        both=int(both.sum()),
        antecedent_only=int((x & ~y).sum()),
        consequent_only=int((y & ~x).sum()),
        neither=int((seen & ~x & ~y).sum()),
        interval=measures.interval_over_days(both, x_on),
        history=rule_history(house, states, pair, dates[observed > 0], both[observed > 0] > 0),
        calendar=pd.DataFrame(calendar),
        period=period,
        over_time=over_time,
    )


def day_outcomes(
    event_days: Mask,
    in_period: Mask,
    selected: Mask,
    observed: Mask,
    held: Counts,
    trials: Counts,
    x_on: Counts,
    y_on: Counts,
) -> Any:
    """Return each day's DayOutcome as text, from arrays with a value for each day.

    `event_days` are those of the period, and `in_period` is `selected` with its away days put
    back. The rule `held` in so many of the day's `trials`, and x and y were on so many times.
    """
    outcomes = {
        DayOutcome.EVENT: event_days & ~selected,
        DayOutcome.NOT_SELECTED: ~in_period,
        DayOutcome.AWAY: ~selected,
        DayOutcome.UNOBSERVED: ~observed,
        DayOutcome.PARTLY: (held > 0) & (held < trials),
        DayOutcome.HELD: held > 0,
        DayOutcome.FAILED: x_on > 0,
        DayOutcome.CONSEQUENT_ONLY: y_on > 0,
        DayOutcome.NEITHER: np.ones_like(observed),
    }
    return texts([each.value for each in outcomes], np.argmax(list(outcomes.values()), axis=0))


def check_pair(house: House, antecedent: str, consequent: str) -> None:
    """Raise InputError unless the keys are those of two different appliances."""
    keys = [each.key for each in house.loads]
    if unknown := [key for key in (antecedent, consequent) if key not in keys]:
        raise InputError(f"This house has no appliance '{unknown[0]}' to make rules of.")
    if antecedent == consequent:
        raise InputError("A rule needs two different appliances.")


def rule_history(
    house: House, states: LoadStates, keys: tuple[str, ...], observed: Days, held: Mask
) -> RuleHistory:
    """Return the history of a rule between these loads.

    It has the days on which they were jointly `observed`, and whether it `held` on each.
    """
    members = [house.loads.index(house[key]) for key in keys]
    earlier, recent = held[:-RECENT_DAYS], held[-RECENT_DAYS:]
    together = observed[held]
    return RuleHistory(
        status=states.status(members, observed, held),
        first_day=to_date(together[0]) if len(together) else None,
        last_day=to_date(together[-1]) if len(together) else None,
        recent_together=int(recent.sum()),
        recent_days=len(recent),
        earlier_together=int(earlier.sum()),
        earlier_days=len(earlier),
        stopped=tuple(house.loads[at].key for at in members if states.stopped[at]),
    )


def confidence_over_time(
    days: Days, together: Counts, antecedent: Counts, observed: Counts
) -> tuple[str, pd.DataFrame]:
    """Return "week" or "month", and a row for each with the confidence and its 95% interval.

    Each argument has a value for each day: its date, and then its three counts.
    """
    seen = np.flatnonzero(observed)
    span = slice(seen[0], seen[-1] + 1) if len(seen) else slice(0)
    days = days[span]
    if len(days) <= _WEEKLY_UP_TO:
        period, starts = "week", days - weekdays(days) + 1
    else:
        months = days.astype("datetime64[D]").astype("datetime64[M]")
        period, starts = "month", months.astype("datetime64[D]").astype(np.int64)
    starts, firsts = np.unique(starts, return_index=True)
    held, tried = (np.add.reduceat(each[span], firsts) for each in (together, antecedent))
    by_period = (np.split(each[span], firsts)[1:] for each in (together, antecedent))
    low, high = np.reshape([*map(measures.interval_over_days, *by_period, strict=True)], (-1, 2)).T
    columns = {"start": iso_dates(starts), "together": held, "antecedent": tried}
    columns |= {"confidence": measures.confidence(held, tried), "low": low, "high": high}
    return period, pd.DataFrame(columns)
