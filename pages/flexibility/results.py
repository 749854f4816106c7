"""The replay: its answer, its charts, its bill and the cost of habits."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, dcc, html
from dash.development.base_component import Component

from components.base import day_count
from components.base.blocks import PASSES_ON, card, folded, pending, side_by_side
from components.charts.figures import graph
from components.controls.downloads import download_buttons
from components.flexibility import answer, charts
from components.flexibility.bill import bill_parts
from pages.flexibility.view import NO_DAY, priced_input, view
from pages.framework.downloading import on_download
from pages.framework.view import Stored
from services.runs import Run
from services.views.days import count_days
from services.views.downloads import Download
from services.views.flexibility import studies
from services.views.query import house_path

_HOURS = "flexibility-hours"

on_download(view, _HOURS, lambda stored: Download.of("flexibility", *view.read(stored)))


def layout(*controls: Component) -> list[Component]:
    answer_card = card("", pending("flexibility-answer", 76), *controls)
    hours_card = card(
        "Hour by hour",
        pending("flexibility-by-hour", 260),
        about="Simulated. The reduction is negative where load returns.",
        actions=download_buttons(_HOURS),
    )
    return [answer_card, pending("flexibility-figures", 538), hours_card]


@callback(
    Output("flexibility-answer", "children"),
    Output("flexibility-figures", "children"),
    Output("flexibility-by-hour", "children"),
    Output("flexibility-habits", "children"),
    Output("flexibility-bill", "children"),
    priced_input,
)
def draw_replay(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    study, billing = studies.study(run, query), studies.billing(run, query)
    if (replay := study.replay) is None:
        return (
            _said("No day can be replayed.", _which_days(run, study) + answer.no_day(study.plan)),
            None,
            NO_DAY,
            None,
            NO_DAY,
        )
    impact, zone = replay.impact, run.house.timezone
    path = house_path(run.house_id, "report", query)
    report = dcc.Link("Report with this plan", path, id="flexibility-report", className=PASSES_ON)
    advice = "" if replay.appliances else " Let one move below."
    said = _said(
        [*answer.sentence(replay, study.plan, run.names), advice],
        [answer.basis(replay, run.names), " ", report],
        answer.details(replay, run.names),
    )
    if days := _which_days(run, study):
        is_chosen = "peak_days" in query.chosen()
        said.append(folded("Which days", dmc.Text(days, className="quiet"), is_open=is_chosen))
    profile = charts.profile_chart(impact, zone)
    average_day = card(
        "The average day",
        graph("flexibility-profile", "Simulated load before and after", drawn=profile),
        about=f"Simulated. {answer.peaks(impact)}",
    )
    warnings = answer.warnings(replay, study.plan)
    if impact.reduction_kw.any():
        spread = charts.spread_chart(impact)
        by_day = card(
            "From day to day",
            graph("flexibility-spread", "Simulated reduction over the days", drawn=spread),
            about="Simulated. Each day’s reduction, from the best day to the worst.",
        )
        figures = [answer.figures(impact, billing), *warnings, side_by_side(average_day, by_day)]
    else:
        figures = [*warnings, average_day]
    bill = side_by_side(
        html.Div(bill_parts(billing, impact), className="stack"),
        graph("flexibility-prices", "Prices", drawn=charts.price_chart(impact, billing, zone)),
    )
    habits = answer.habits(replay, billing) if replay.ties else None
    by_hour = answer.hours(impact, zone) if replay.appliances else dmc.Text("Nothing moves.")
    return said, figures, by_hour, habits, bill


def _which_days(run: Run, study: studies.Study) -> str:
    days = count_days(run, study.plan.days)
    return f"{day_count.over(days)} " if days.selection.peak or days.events else ""


def _said(sentence: Any, basis: Any, details: str = "") -> list[Any]:
    more = dmc.Text(details) if details else None
    return [html.P(sentence, className="answer"), more, html.Div(basis, className="quiet")]
