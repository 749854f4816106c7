"""The evidence that tells of single days: a rule's history, its calendar and its power traces."""

import json
from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.base import words
from components.base.blocks import changer, chips
from components.charts.figures import graph
from components.rules import evidence as draw
from components.rules.day_words import DayWords, rule_words
from components.rules.findings import status_tag
from pages.framework.screen import is_narrow
from pages.framework.view import Stored
from pages.rules.view import opened, opens_on_click, view
from services.runs import Run
from services.views.rules.evidence import DayTraces, Evidence, day_by_day, traces
from services.views.rules.follow_on import FollowOnEvidence
from services.views.rules.pairs import JointEvidence
from services.views.rules.query import RulesQuery

_STEPS = "earlier", "later", "failure"


def layout(run: Run, query: RulesQuery) -> Component:
    """Return the open rule's history, calendar and power traces."""
    return html.Div(_history(run, query), id="rules-history", className="stack")


@callback(Output("rules-history", "children"), opened, prevent_initial_call=True)
def draw_history(stored: Stored) -> list[Any]:
    return _history(*view.read(stored))


def _history(run: Run, query: RulesQuery) -> list[Any]:
    if (rule := query.opened) is None:
        return []
    called = rule_words(run.names[rule.consequent])
    return sections("rules", run, query, day_by_day(run, query, rule), called)


def sections(
    place: str,
    run: Run,
    query: RulesQuery,
    found: Evidence | FollowOnEvidence | JointEvidence,
    called: DayWords,
    key: str = "",
    trend: str = "",
) -> list[Any]:
    """Return a rule's history, its calendar and a place for one day's power.

    `place` begins their ids, as other findings have these too. `key` explains the calendar, and
    `trend` the chart of the history.
    """
    labels = zip(_STEPS, ("Earlier", "Later", called.failure), strict=True)
    steps = [changer(label, {}, id=f"{place}-{name}") for name, label in labels]
    history = ["History ", status_tag(found.history.status)]
    calendar = draw.calendar(found.calendar, is_narrow(), called.outcomes)
    return [
        section(history, draw.history_text(found.history, run.names) + trend),
        graph(f"{place}-over-time", "Confidence over time", drawn=draw.over_time(found, query.by)),
        section("Day by day", f"{key}Click a day to see its power."),
        graph(f"{place}-calendar", "Calendar of the rule", drawn=calendar),
        html.Div([html.H3("One day", id=f"{place}-day"), chips(*steps)], className="heading"),
        graph(f"{place}-traces", "Power through the day", 320, zoom=True),
    ]


def day_outputs(place: str) -> list[Output]:
    """Return the Outputs that `one_day` fills, in the sections whose ids begin with `place`."""
    props = "data-change", "disabled"
    steps = [Output(f"{place}-{name}", each) for name in _STEPS for each in props]
    return [Output(f"{place}-day", "children"), Output(f"{place}-traces", "figure"), *steps]


@callback(*day_outputs("rules"), view.part("day", ["rule", "period", "day"]))
def draw_day(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    if (rule := query.opened) is None:
        raise PreventUpdate
    hour = rule.slot if query.by == "hour" else None
    return one_day(run, traces(run, query, rule), hour, rule_words(run.names[rule.consequent]))


def one_day(run: Run, found: DayTraces, hour: int | None, called: DayWords) -> list[Any]:
    """Return the values of `day_outputs`: the title, the figure and the buttons to other days."""
    shown = [
        (run.names[each.key], each, watts)
        for each, watts in zip(found.appliances, found.watts, strict=True)
    ]
    figure = draw.traces(found.day, found.clock, shown, hour, run.house.timezone)
    title = f"{found.day:%A} {words.day(found.day)}: {called.outcomes[found.outcome]}"
    days = [getattr(found, name) for name in _STEPS]
    steps = [each for day in days for each in (json.dumps({"day": day}, default=str), not day)]
    return [title, figure, *steps]


def section(title: Any, about: str) -> Component:
    """Return a subheading, with a line below it."""
    return html.Div([html.H3(title), html.Div(about, className="quiet")])


opens_on_click("rules-calendar", "clickData", "openDay")
