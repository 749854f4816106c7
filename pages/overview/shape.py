"""The load shape of the chosen days: its figures, its end uses, and what it varies with."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, dcc, html
from dash.development.base_component import Component

from components.base import day_count
from components.base.blocks import card, controls, folded, pending, side_by_side
from components.charts.figures import graph
from components.controls.day_controls import day_controls, preset_control
from components.controls.downloads import download_buttons
from components.overview import shapes as charts
from pages.framework import load_shape
from pages.framework.downloading import on_download
from pages.framework.view import Stored
from pages.overview.view import DAYS, view
from services.runs import Run
from services.runtime.actor import Level, may
from services.views import overview, shapes
from services.views.days import DaysQuery, count_days
from services.views.downloads import Download
from services.views.overview import OverviewQuery
from services.views.query import house_path
from services.views.stored import lacking


def lead(run: Run) -> Component:
    if need := lacking("load_shape", run):
        return html.P(need.reason, className="answer")
    return pending("overview-answer", 150)


def chosen_days(run: Run, query: OverviewQuery) -> list[Component]:
    """Return the count of the chosen days, and the controls that choose them."""
    control, switch = partial(view.control, query=query), partial(view.switch, query=query)
    summary = run.info.summary
    days = day_controls(control, switch, summary.first_day, summary.last_day, run.has_events)
    return [
        dmc.Text(id="overview-days", mih=20),
        folded(
            "Choose the days",
            controls(*days, preset_control(control)),
            is_open=query.selection != DaysQuery().selection,
        ),
    ]


def layout(run: Run, query: OverviewQuery) -> list[Component]:
    def small(name: str, title: str, about: str, *below: Component) -> Component:
        return card(
            title, graph(f"overview-{name}", title, charts.SMALL_HEIGHT), *below, about=about
        )

    notes = " ".join(shapes.notes(run, query))
    shape = [graph("overview-day", "Load shape", charts.HEIGHT), dmc.Text(notes, className="quiet")]
    seasons = small("seasons", "By season", "Weekdays are solid, and weekends dotted.")
    peaks = small("peak-days", "On peak days", "Beside the mean and the range of all days.")
    hours = small("hours", "Every hour", "Over the whole record. A blank is unknown.")
    if lacking("temperature_response", run):
        record = [hours, _how_to_add_weather(run)]
    else:
        about, fit = (
            "Fitted to the whole record, less away days and any event days.",
            dmc.Text(id="overview-response"),
        )
        record = [side_by_side(hours, small("temperature", "Against temperature", about, fit))]
    return [
        card(
            "Load shape",
            *chosen_days(run, query),
            html.Div(shape, id="overview-shape"),
            actions=download_buttons("overview-shape"),
        ),
        html.Div(side_by_side(seasons, peaks), id="overview-compared"),
        *record,
    ]


def _how_to_add_weather(run: Run) -> Component:
    data = dcc.Link("Data", href=house_path(run.house_id, "data"))
    how = ["add a weather file under ", data] if may(Level.ANALYST) else ["ask for a weather file"]
    text = ["This house has no outdoor temperature. To see its heating and cooling, ", *how, "."]
    return html.Div(text, className="quiet", id="overview-no-weather")


on_download(view, "overview-shape", lambda stored: Download.of("load_shape", *view.read(stored)))


@callback(Output("overview-days", "children"), view.part("days", DAYS))
def draw_days(stored: Stored) -> str:
    run, query = view.read(stored)
    return day_count.over(count_days(run, query.selection))


@callback(
    Output("overview-answer", "children"),
    Output("overview-shape", "hidden"),
    Output("overview-compared", "hidden"),
    view.part("answer", DAYS),
)
def draw_answer(stored: Stored) -> tuple[list[Component], bool, bool]:
    answer = load_shape.lead(*view.read(stored))
    unknown = html.P("The house’s use is unknown on the chosen days.", className="answer")
    return answer or [unknown], not answer, not answer


@callback(Output("overview-day", "figure"), view.part("day", DAYS))
def draw_shape(stored: Stored) -> dict[str, Any]:
    return load_shape.stacked_chart(*view.read(stored))


@callback(Output("overview-seasons", "figure"), view.part("seasons", DAYS))
def draw_seasons(stored: Stored) -> dict[str, Any]:
    run, query = view.read(stored)
    return charts.seasons(shapes.by_season(run, query), run.house.timezone)


@callback(Output("overview-peak-days", "figure"), view.part("peak-days", DAYS))
def draw_peak_days(stored: Stored) -> dict[str, Any]:
    run, query = view.read(stored)
    return charts.peak_days(shapes.on_peak_days(run, query), run.house.timezone)


@callback(Output("overview-hours", "figure"), view.part("hours", []))
def draw_hours(stored: Stored) -> dict[str, Any]:
    run = view.run_of(stored)
    return charts.heat_map(overview.use(run).watts, run.info.summary.first_day, run.house.timezone)


@callback(
    Output("overview-temperature", "figure"),
    Output("overview-response", "children"),
    view.part("temperature", DAYS),
)
def draw_temperature(stored: Stored) -> tuple[dict[str, Any], str]:
    return load_shape.temperature_chart(*view.read(stored))
