"""The drawer that holds one follow-on rule's evidence."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.base import words
from components.base.blocks import changer, chips
from components.base.units import duration
from components.charts.figures import graph
from components.rules import follow_on as draw
from components.rules.day_words import follow_on_words
from components.rules.drawer import drawer, interval_text, measures, q_value_text
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules import daily
from pages.rules.view import follows_link, is_guest, not_shared, opens_on_click, view
from services.runs import Run
from services.views.rules import follow_on, shared
from services.views.rules.follow_on import FollowOnEvidence
from services.views.rules.query import RulesQuery

_PLACE = "rules-follow"
opened = view.part("followed", ["follow"])
follows_link(f"{_PLACE}-drawer", "follow")


def layout(run: Run, query: RulesQuery) -> Component:
    content = html.Div(_evidence(run, query), id=f"{_PLACE}-all", className="stack")
    return drawer(f"{_PLACE}-drawer", bool(query.follow), content)


@callback(Output(f"{_PLACE}-all", "children"), opened, prevent_initial_call=True)
@for_guests
def draw_follow_on_evidence(stored: Stored) -> Any:
    return _evidence(*view.read(stored))


def _evidence(run: Run, query: RulesQuery) -> Any:
    if not query.follow:
        return dmc.Skeleton(h=420)
    may_open = shared.may_open(run)
    if not may_open(query.follow):
        return not_shared()
    rule, found = follow_on.rule(run, query), follow_on.evidence(run, query)
    x, y = (run.names[key] for key in query.follow)
    totals: list[Component]
    if rule is None:
        none = f"No use of the {y} starts within {duration(query.delay)} of the {x}"
        totals = [html.P(f"{none}: 0 of {found.consequents:,}.", className="answer")]
    else:
        delays = draw.delay_chart(found.delays, query.delay, x)
        totals = [
            html.P(draw.sentence(rule, run.names, query.delay), className="answer"),
            measures(draw.named_columns(x, y), _measures(rule, found)),
            daily.section("Delays", f"The {y} typically starts {draw.usual_delay(rule, x)}."),
            graph(f"{_PLACE}-delays", "Delays", drawn=delays),
        ]
    if may_open(reverse := query.follow[::-1]):
        totals.append(chips(changer("The other way round", {"follow": reverse})))
    if is_guest():
        return totals
    trend = f" The chart has the share of the {y}’s uses that follow the {x}."
    return totals + daily.sections(_PLACE, run, query, found, follow_on_words(x, y), trend=trend)


def _measures(rule: draw.Rule, found: FollowOnEvidence) -> dict[str, tuple[str, str]]:
    lift = f"It follows {rule['lift']:,.1f} times as often" if rule["chance"] > 0 else "Never seen"
    return {
        "consequent_share": (
            words.percent(rule["consequent_share"]),
            f"{found.following:,} of {found.consequents:,}. {interval_text(found.interval)}",
        ),
        "chance": (words.percent(rule["chance"]), lift),
        "antecedent_share": (
            words.percent(rule["antecedent_share"]),
            f"{rule['followed']:,} of {rule['antecedent_activations']:,}",
        ),
        "q_value": q_value_text(rule["q_value"]),
    }


@callback(*daily.day_outputs(_PLACE), view.part("follow-day", ["follow", "day"]))
def draw_follow_on_day(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    if not query.follow:
        raise PreventUpdate
    called = follow_on_words(*(run.names[key] for key in query.follow))
    return daily.one_day(run, follow_on.traces(run, query), None, called)


opens_on_click(f"{_PLACE}-calendar", "clickData", "openDay")
