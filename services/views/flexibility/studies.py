"""A run under a plan. Reading its minutes is slow and is done once; a replay is then quick."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from threading import Lock
from urllib.parse import urlencode

import pandas as pd

from analytics.associations.activations import Activity
from analytics.associations.rules import iso_dates
from analytics.flexibility.classes import Suggestion, suggest
from analytics.flexibility.frames import Frames
from analytics.flexibility.load import window_load
from analytics.flexibility.plan import USUAL, Class, Kind, Plan
from analytics.flexibility.record import Record
from analytics.flexibility.replay import Replay, replay
from analytics.flexibility.tariffs import Tariff
from analytics.flexibility.ties import Tie
from analytics.model.house import House, Role
from services.results.activity import activity_of
from services.runs import Run
from services.runtime.cache import cached
from services.runtime.memory import remembered
from services.views.flexibility.query import FlexibilityQuery, class_texts
from services.views.flexibility.tariffs import tariff_by_id
from services.views.query import BadLink, check_keys, house_path

# A page's callbacks start together. One reads the minutes, and the rest wait for it.
_reading = Lock()


@dataclass(frozen=True, eq=False)
class Study:
    plan: Plan  # with every appliance's class
    suggestions: Mapping[str, Suggestion]
    replay: Replay | None


def record_of(run: Run) -> Record:
    with _reading:
        return _record(run.house, activity_of(run))


@remembered(most=4)
def _record(house: House, activity: Activity) -> Record:
    return Record.of(house, activity)


def check(run: Run, query: FlexibilityQuery) -> None:
    known, plan = [each.key for each in run.house.mined], query.plan
    check_keys("classes", plan.classes, known)
    check_keys("untie", sorted(key for pair in plan.broken for key in pair), known)
    tariff_of(query)


def tariff_of(query: FlexibilityQuery) -> Tariff:
    if (tariff := tariff_by_id(query.tariff)) is None:
        raise BadLink("tariff", "There is no such tariff. The link may have been cut short.")
    return tariff


def suggestions(run: Run) -> dict[str, Suggestion]:
    def compute() -> dict[str, Suggestion]:
        record = record_of(run)
        return {each.key: suggest(record, each) for each in run.house.mined}

    return cached(run, ("suggested classes",), compute)


def study(run: Run, query: FlexibilityQuery) -> Study:
    suggested = suggestions(run)
    classes = {key: each.suggested for key, each in suggested.items()} | dict(query.plan.classes)
    plan = replace(query.plan, classes=classes)
    asked = query.changed(run=None, tariff=None, sort=None, day_sort=None).search()
    return Study(
        plan, suggested, cached(run, ("replay", asked), lambda: replay(record_of(run), plan))
    )


def with_classes(run: Run, query: FlexibilityQuery, chosen: Mapping[str, Class]) -> list[str]:
    """The link's classes after an edit. One that is as suggested is left out."""
    suggested = suggestions(run)
    check_keys("classes", chosen, suggested)
    classes = {**query.plan.classes, **chosen}
    return class_texts({k: each for k, each in classes.items() if each != suggested[k].suggested})


def letting_move(run: Run, query: FlexibilityQuery, key: str) -> list[str]:
    """The link's classes once a fixed appliance may move. A fridge pauses, and the rest wait."""
    check_keys("classes", [key], suggestions(run))
    kind = Kind.INTERRUPTIBLE if run.house[key].role is Role.BACKGROUND else Kind.SCHEDULABLE
    return with_classes(run, query, {key: USUAL[kind]})


def load_table(run: Run, query: FlexibilityQuery) -> pd.DataFrame:
    plan = study(run, query).plan
    table = cached(
        run,
        ("window load", plan.window, plan.days),
        lambda: window_load(Frames.of(record_of(run), plan.window, plan.days)),
    )
    keys = table["appliance"]
    return table.assign(
        id=keys,
        appliance=keys.map(run.names),
        kind=[plan.classes[key].kind.title() for key in keys],
        is_fixed=[plan.classes[key].kind is Kind.FIXED for key in keys],
        part_of=[run.names.get(run.house[key].part_of or "", "") for key in keys],
    )


def largest_loads(run: Run, query: FlexibilityQuery, most: int = 12) -> pd.DataFrame:
    table = load_table(run, query)
    return table[table["mean_kw"] > 0].head(most).reset_index(drop=True)


def day_table(run: Run, query: FlexibilityQuery) -> pd.DataFrame:
    columns = ["day", "before_kw", "after_kw", "reduction_kw", "rebound_kw", "saving"]
    if (replayed := study(run, query).replay) is None:
        return pd.DataFrame(columns=columns)
    outcome = replayed.outcome
    figures = (
        iso_dates(outcome.days),
        outcome.daily_window_kw,
        outcome.daily_window_kw - outcome.reduction,
        outcome.reduction,
        outcome.daily_rebound_kw,
        outcome.savings(outcome.prices(tariff_of(query))),
    )
    return pd.DataFrame(dict(zip(columns, figures, strict=True)))


def rule_link(run: Run, query: FlexibilityQuery, tie: Tie) -> str:
    """With no filter of days, since ties are found on the whole record."""
    pair = f"{tie.x},{tie.y}"
    rule = {"rule": f"{pair},{tie.hour}"}
    follow_on = {"tab": "follow-on", "among": pair, "follow": pair}
    pairs = ({"run": query.run} if query.run else {}) | (follow_on if tie.hour is None else rule)
    return f"{house_path(run.house_id, 'rules')}?{urlencode(pairs, safe=',')}"
