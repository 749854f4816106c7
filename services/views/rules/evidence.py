"""What one rule rests on. Its figures are totals; its days and minutes are asked for apart."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analytics.associations.evidence import DayOutcome, Evidence, evidence
from analytics.associations.findings import Finding, why_not
from analytics.associations.rules import Rules
from analytics.model import clock
from analytics.model.arrays import Watts
from analytics.model.house import Appliance
from services.runs import Run
from services.views.rules.found import counts_over, is_proven
from services.views.rules.periods import evidence_days
from services.views.rules.query import RuleId, RulesQuery


@dataclass(frozen=True)
class Figures:
    """Totals over the selected days, which tell nothing of any one day."""

    finding: Finding  # its `slots` are all those in which the pair passes the limits
    both: int
    antecedent_only: int
    consequent_only: int
    neither: int
    interval: tuple[float, float]  # of the confidence
    q_value: float
    ftu: float
    utility_confidence: float
    energy_kwh: float
    fails: str  # the limits that it fails, if any
    is_proven: bool


@dataclass(frozen=True, eq=False)
class DayTraces:
    """Two appliances' watts through one day, and the days to step to from it."""

    day: date
    outcome: DayOutcome
    clock: NDArray[np.datetime64]  # what the local clock reads at each minute
    appliances: tuple[Appliance, ...]
    watts: tuple[Watts, ...]
    earlier: date | None  # the nearest days on which the antecedent was on
    later: date | None
    failure: date | None  # the last failed day before this, or else the last of all


def figures(run: Run, query: RulesQuery, rule: RuleId) -> Figures:
    """Return one rule's totals and measures, whether or not it passes the limits."""
    query.check(run)
    mined = counts_over(run, evidence_days(run, query), query.by)
    x, y = rule.antecedent, rule.consequent
    one = Rules.named(mined, x, y, rule.slot)
    pair = replace(query.limits, antecedents=(x,), consequents=(y,), slots=())
    row = one.table().iloc[0]
    days = day_by_day(run, query, rule)
    fails = why_not(row, query.limits)
    return Figures(
        finding=Finding.of(one, tuple(Rules.passing(mined, pair).column(query.by).tolist())),
        both=days.both,
        antecedent_only=days.antecedent_only,
        consequent_only=days.consequent_only,
        neither=days.neither,
        interval=days.interval,
        q_value=row["q_value"],
        ftu=row["ftu"],
        utility_confidence=row["utility_confidence"],
        energy_kwh=row["energy_kwh"],
        fails=fails if days.both else "the two were never on together",
        is_proven=is_proven(row),
    )


def day_by_day(run: Run, query: RulesQuery, rule: RuleId) -> Evidence:
    """Return what became of a rule on each day of the record."""
    query.check(run)
    days = evidence_days(run, query)
    return evidence(run.house, days, rule.antecedent, rule.consequent, rule.slot, query.by)


def traces(run: Run, query: RulesQuery, rule: RuleId) -> DayTraces:
    """Return both appliances' watts through one day of a same-hour rule. See `traces_on`."""
    keys = rule.antecedent, rule.consequent
    return traces_on(run, query, keys, day_by_day(run, query, rule).calendar)


def traces_on(
    run: Run, query: RulesQuery, keys: tuple[str, ...], calendar: pd.DataFrame
) -> DayTraces:
    """Return their watts through the query's day, or else the last on which the rule held."""
    house = run.house
    at = house.usage.days.index(clock.to_day(query.day)) if query.day else _default_day(calendar)
    day = house.usage.days[at]
    start, end = (clock.day_start(each, house.timezone) for each in (day, day + 1))
    days = np.array(house.usage.days)
    tried = days[calendar["antecedent"] > 0]
    failed = days[(calendar["antecedent"] > calendar["together"]) & (days != day)]
    return DayTraces(
        day=clock.to_date(day),
        outcome=DayOutcome(calendar["outcome"].iloc[at]),
        clock=clock.wall_minutes(np.arange(start, end), house.timezone).astype("datetime64[m]"),
        appliances=tuple(house[key] for key in keys),
        watts=tuple(house.watts(key, start, end) for key in keys),
        earlier=_first(tried[tried < day][::-1]),
        later=_first(tried[tried > day]),
        failure=_first(failed[failed < day][::-1]) or _first(failed[::-1]),
    )


def _first(days: NDArray[np.int64]) -> date | None:
    return clock.to_date(days[0]) if len(days) else None


def _default_day(calendar: pd.DataFrame) -> int:
    """The last day on which the rule held, or else the antecedent was on, or else was observed."""
    rank = (calendar[["together", "antecedent", "observed"]] > 0).sum(axis=1)
    return int(np.flatnonzero(rank == rank.max())[-1])
