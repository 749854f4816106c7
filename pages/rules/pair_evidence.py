"""The drawer that holds the evidence for a pair or a routine. A guest gets only its totals."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Output, callback, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.base import words
from components.base.blocks import changer, chips, plain_table
from components.charts.figures import graph
from components.rules import pairs as draw
from components.rules.day_words import JOINT_WORDS
from components.rules.drawer import drawer, measures, q_value_text
from components.rules.findings import at_slots, tag
from components.rules.measures import slot_labels
from components.rules.pair_charts import against_chance
from components.rules.pair_columns import PAIR_MEASURES
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules import daily
from pages.rules.period_choice import period_choice
from pages.rules.view import follows_link, is_guest, not_shared, opens_on_click, view
from services.runs import Run
from services.views.rules import pairs, shared
from services.views.rules.pairs import Figures
from services.views.rules.query import RulesQuery

MOST_RULES = 8

_opened = view.part("members", ["members", "period"])
follows_link("rules-pair-drawer", "members")
opens_on_click("rules-pair-calendar", "clickData", "openDay")


def layout(run: Run, query: RulesQuery) -> Component:
    totals = html.Div(_figures(run, query), id="rules-pair-figures", className="stack")
    days = None
    if not is_guest():
        days = html.Div(_history(run, query), id="rules-pair-history", className="stack")
    return drawer("rules-pair-drawer", bool(query.members), totals, days)


@callback(Output("rules-pair-figures", "children"), _opened, prevent_initial_call=True)
@for_guests
def draw_figures(stored: Stored) -> Any:
    return _figures(*view.read(stored))


def _figures(run: Run, query: RulesQuery) -> Any:
    if not query.members:
        return dmc.Skeleton(h=420)
    if not shared.may_open_members(run, query.members):
        return not_shared()
    if (found := pairs.figures(run, query)) is None:
        named = words.listed([run.names[key] for key in query.members])
        return html.P(f"On these days, {named} are not a routine.", className="answer")
    clear = at_slots("hour", found.linked_hours) if found.is_linked else ""
    chart = against_chance(found.all_day, run.house.timezone)
    order = draw.order(found.chosen, run.names)
    return [
        period_choice(run, query),
        html.P(draw.sentence(found.chosen, run.names), className="answer"),
        _standing(query, found),
        html.Div(f"The usual order: {order}.") if order else None,
        measures(PAIR_MEASURES, _measures(found)),
        daily.section("Hour by hour", clear and f"The link is clear{clear}."),
        graph("rules-pair-hours", "Days together by hour, against chance", drawn=chart),
        None if found.tests is None else _member_tests(run, found.tests),
    ]


def _standing(query: RulesQuery, found: Figures) -> Component:
    if not found.is_linked:
        label, why = tag("not linked", "unproven"), "On these days, chance could explain it."
    elif found.all_day.is_weak:
        label, why = tag("weak link"), f"It is beyond chance, but {draw.WEAK}."
    else:
        label = tag("routine" if found.chosen.is_routine else "linked", "proven")
        why = "The hour, the day of the week and the season do not explain it."
    if when := at_slots("hour", query.clock_hours):
        why += f" The counts are those{when}, and the test is of the whole day."
    return html.Div([label, why])


def _measures(found: Figures) -> dict[str, tuple[str, str]]:
    use = found.chosen
    ratio = f"{use.ratio:,.2f}" if use.ratio >= 0 else words.DASH
    shown = {"ratio": (ratio, f"{use.times:,} observed, {use.expected:,.1f} expected")}
    if use.kw >= 0:  # It is unknown with an on/off channel.
        spread = " to ".join(map(words.amount, found.kw_range or ()))
        shown["kw_together"] = words.amount(use.kw), spread and f"{spread} in 8 hours of 10"
    return shown | {"q_value": q_value_text(use.q_value)}


def _member_tests(run: Run, tests: pd.DataFrame) -> Component:
    rows = [
        [
            run.names[each["member"]],
            f"{each['times']:,} of its {each['own_times']:,}",
            f"{each['expected']:,.1f}",
        ]
        for _, each in tests.iterrows()
    ]
    headings = ["Member", "Times with the rest", "By chance"]
    return plain_table("Each member against the rest", headings, rows)


@callback(Output("rules-pair-history", "children"), _opened, prevent_initial_call=True)
def draw_history(stored: Stored) -> list[Any]:
    return _history(*view.read(stored))


def _history(run: Run, query: RulesQuery) -> list[Any]:
    if not query.members:
        return []
    key = "Over all 24 hours. " if query.hour else ""
    found = pairs.day_by_day(run, query)
    days = daily.sections("rules-pair", run, query, found, JOINT_WORDS, key)
    return [*(_hourly_rules(run, query) if query.by == "hour" else ()), *days]


def _hourly_rules(run: Run, query: RulesQuery) -> list[Component]:
    rules = pairs.hourly_rules(run, query)
    if rules.empty:
        none = f"None is proven: a rule must hold on {query.confidence:.0%} of days in one hour."
        return [daily.section("Hourly rules", none)]
    hours = slot_labels("hour")
    buttons = [
        changer(
            f"{hours[each['hour']]}, {run.names[each['antecedent']]} → "
            f"{run.names[each['consequent']]}: {each['days_together']:,} of "
            f"{each['days_antecedent']:,} days",
            {"members": None, "rule": f"{each['antecedent']},{each['consequent']},{each['hour']}"},
            "chip wraps",
        )
        for _, each in rules.head(MOST_RULES).sort_values("hour").iterrows()
    ]
    if len(rules) > MOST_RULES:
        only = dict.fromkeys(("members", "hour", "involving", "when", "then", "status"))
        every = only | {"tab": "same-hour", "among": query.members}
        # That tab counts all the days, and so has other rules than one period.
        label = "Its rules over all days" if query.tab == "compare" else f"All {len(rules):,} rules"
        buttons.append(changer(label, every))
    about = "When the first is on in that hour, so is the second."
    return [daily.section("Hourly rules", about), chips(*buttons)]


@callback(*daily.day_outputs("rules-pair"), view.part("pair-day", ["members", "period", "day"]))
def draw_day(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    if not query.members:
        raise PreventUpdate
    return daily.one_day(run, pairs.traces(run, query), None, JOINT_WORDS)
