"""A run under a plan. Reading its minutes is slow and is done once; a replay is then quick."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

import pandas as pd

from analytics.analyses import flexibility
from analytics.analyses.plan_settings import class_texts
from analytics.analyses.settings import BadSetting, check_keys
from analytics.associations.rules import iso_dates
from analytics.flexibility.bills import Billing, Supply
from analytics.flexibility.load import window_load
from analytics.flexibility.plan import DEFAULT_FLEXIBILITY, Plan
from analytics.flexibility.replay import Replay
from analytics.flexibility.replay_days import ReplayDays
from analytics.flexibility.suggestions import Suggestion
from analytics.flexibility.tariffs import Tariff
from analytics.flexibility.ties import Tie
from analytics.model.end_uses import Flexibility, LoadClass
from analytics.model.house import Role
from services.runs import Run
from services.views.flexibility.query import FlexibilityQuery
from services.views.flexibility.tariffs import tariff_by_id
from services.views.query import house_path
from services.views.stored import StoredRun


@dataclass(frozen=True, eq=False)
class Study:
    """A plan, what was suggested for each appliance by key, and the plan's simulation."""

    plan: Plan  # with every appliance's class
    suggestions: Mapping[str, Suggestion]
    replay: Replay | None  # None if no day can be replayed


def check(run: Run, query: FlexibilityQuery) -> None:
    """Refuse a link that names an appliance or a tariff that does not exist."""
    query.check_house(run.house)
    tariff_of(query)


def tariff_of(query: FlexibilityQuery) -> Tariff:
    """Return the tariff that the query names, or the example."""
    if (tariff := tariff_by_id(query.tariff)) is None:
        raise BadSetting("tariff", "There is no such tariff. The link may have been cut short.")
    return tariff


def billing(run: Run, query: FlexibilityQuery) -> Billing:
    """Return what prices the query's days and plan."""
    stored = StoredRun(run)
    history = stored.load_history()
    supply = stored.cached(("supply",), lambda: Supply.of(history))
    return Billing.of(history, supply, tariff_of(query), query.selection)


def study(run: Run, query: FlexibilityQuery) -> Study:
    """Return the query's plan and its simulation."""
    stored = StoredRun(run)
    plan, suggested = flexibility.whole_plan(stored, query), flexibility.suggestions(stored)
    return Study(plan, suggested, flexibility.replayed(stored, query))


def with_classes(run: Run, query: FlexibilityQuery, chosen: Mapping[str, Flexibility]) -> list[str]:
    """Return the link's classes after an edit. One that is as suggested is left out."""
    stored = StoredRun(run)
    suggested = flexibility.suggestions(stored)
    check_keys("classes", chosen, suggested)
    classes = {**flexibility.whole_plan(stored, query).classes, **chosen}
    return class_texts({k: each for k, each in classes.items() if each != suggested[k].suggested})


def letting_move(run: Run, query: FlexibilityQuery, key: str) -> list[str]:
    """Return the link's classes once a fixed appliance may move. A fridge pauses; others wait."""
    check_keys("classes", [key], run.house.usage.keys)
    pauses = run.house[key].role is Role.BACKGROUND
    load_class = LoadClass.INTERRUPTIBLE if pauses else LoadClass.SCHEDULABLE
    return with_classes(run, query, {key: DEFAULT_FLEXIBILITY[load_class]})


def load_table(run: Run, query: FlexibilityQuery) -> pd.DataFrame:
    """Return each appliance's load in the window as it was, with its class. Largest first."""
    stored = StoredRun(run)
    plan = flexibility.whole_plan(stored, query)
    table = stored.cached(
        ("window load", plan.window, plan.days),
        lambda: window_load(ReplayDays.of(stored.load_history(), plan.window, plan.days)),
    )
    keys, kinds = table["appliance"], {k: v.load_class.title() for k, v in plan.classes.items()}
    for compressor, handlers in stored.load_history().systems.items():
        if plan.classes[compressor].load_class is LoadClass.INTERRUPTIBLE:
            following = (key for key in handlers if plan.classes[key].is_fixed)
            kinds |= dict.fromkeys(following, f"With {run.names[compressor]}")
    return table.assign(
        id=keys,
        appliance=keys.map(run.names),
        kind=keys.map(kinds),
        is_fixed=keys.map(kinds) == LoadClass.FIXED.title(),
        part_of=[run.names.get(run.house[key].part_of or "", "") for key in keys],
    )


def largest_loads(run: Run, query: FlexibilityQuery, most: int = 12) -> pd.DataFrame:
    """Return the first rows of `load_table` that have any load."""
    table = load_table(run, query)
    return table[table["mean_kw"] > 0].head(most).reset_index(drop=True)


def day_table(run: Run, query: FlexibilityQuery) -> pd.DataFrame:
    """Return each replayed day's kW in the window, its rebound, and the money that it saves."""
    columns = ["day", "before_kw", "after_kw", "reduction_kw", "rebound_kw", "saving"]
    if (replayed := study(run, query).replay) is None:
        return pd.DataFrame(columns=columns)
    impact = replayed.impact
    figures = (
        iso_dates(impact.days),
        impact.daily_window_kw,
        impact.daily_window_kw - impact.reduction_kw,
        impact.reduction_kw,
        impact.daily_rebound_kw,
        billing(run, query).savings(impact),
    )
    return pd.DataFrame(dict(zip(columns, figures, strict=True)))


def rule_link(run: Run, query: FlexibilityQuery, tie: Tie) -> str:
    """Return the path of the rule behind a tie. It has no filter of days, as ties have none."""
    pair = f"{tie.x},{tie.y}"
    rule = {"rule": f"{pair},{tie.hour}"}
    follow_on = {"tab": "follow-on", "among": pair, "follow": pair}
    pairs = ({"run": query.run} if query.run else {}) | (follow_on if tie.hour is None else rule)
    return f"{house_path(run.house_id, 'rules')}?{urlencode(pairs, safe=',')}"
