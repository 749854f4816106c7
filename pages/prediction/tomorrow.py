"""Tomorrow's forecast. It needs no job, so it shows while the other models train."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html, no_update
from dash.development.base_component import Component

from components.base.blocks import aria, card, clearable, pending, side_by_side
from components.charts import day_ahead
from components.charts.figures import graph
from components.controls.day_controls import options
from components.controls.downloads import download_buttons
from pages.framework.downloading import on_download
from pages.framework.view import Stored
from pages.prediction.view import part, view
from services.runs import Run
from services.views.downloads import Download
from services.views.prediction.query import PredictionQuery
from services.views.prediction.tomorrow import download, tomorrow, whole_name


def layout(run: Run, query: PredictionQuery) -> Component:
    if isinstance(found := tomorrow(run, query), str):
        return card("Tomorrow", dmc.Text(found, className="quiet"))
    hourly = graph("prediction-tomorrow-chart", "Tomorrow’s load", day_ahead.HEIGHT)
    backtest = pending("prediction-backtest", 220)
    return card(
        day_ahead.title(found.hours),
        html.P(id="prediction-tomorrow", className="answer"),
        side_by_side(_exported(hourly, "day_ahead"), _exported(backtest, "day_ahead_scores")),
        about=day_ahead.basis(found.outlook, run.house.timezone),
        actions=_appliance_select(run, query),
    )


def _appliance_select(run: Run, query: PredictionQuery) -> Component | None:
    if not (names := {each.key: run.names[each.key] for each in run.house.loads_with_power}):
        return None
    return dmc.Select(
        **view.control("appliance", query),
        data=options(names),
        placeholder=whole_name(run),
        searchable=True,
        className="has-default",
        w=220,
        **aria("Forecast for"),
        **clearable("Clear the appliance"),
    )


def _exported(content: Component, analysis: str) -> Component:
    return html.Div([content, download_buttons(f"prediction-{analysis}")], className="exported")


@callback(
    Output("prediction-tomorrow", "children"),
    Output("prediction-tomorrow-chart", "figure"),
    Output("prediction-backtest", "children"),
    part("tomorrow", "appliance"),
)
def draw(stored: Stored) -> Any:
    run, query = view.read(stored)
    if isinstance(found := tomorrow(run, query), str):
        return no_update
    return (
        day_ahead.sentence(found.name, found.hours),
        day_ahead.chart(found.hours, run.house.timezone),
        day_ahead.backtest(found.outlook),
    )


def _download(analysis: str, stored: Stored) -> Download:
    return download(analysis, *view.read(stored))


for _analysis in ("day_ahead", "day_ahead_scores"):
    on_download(view, f"prediction-{_analysis}", partial(_download, _analysis))
