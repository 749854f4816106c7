"""The trace that zooms from years to minutes, and the coverage map that leads into it."""

from datetime import datetime
from typing import Any

import dash_mantine_components as dmc
from dash import (
    ClientsideFunction,
    Input,
    Output,
    callback,
    clientside_callback,
    dcc,
    set_props,
)
from dash.development.base_component import Component

from components.base.blocks import card, changing, controls, folded
from components.charts.figures import graph, rows_height
from components.controls.day_controls import options
from components.overview import charts, trace
from pages.framework.view import Stored
from pages.overview.view import view
from services.runs import Run
from services.views import overview
from services.views.overview import MOST_TRACES, OverviewQuery

_MOVES = {  # a shift and a scale
    "Earlier": (-1, 1),
    "Later": (1, 1),
    "Zoom in": (0, 1 / 4),
    "Zoom out": (0, 4),
}


def layout(run: Run, query: OverviewQuery) -> Component:
    keys = run.house.usage.keys
    chooser = dmc.MultiSelect(
        **view.control("trace", query),
        label="Channels",
        placeholder="Choose others",
        data=options({key: run.names[key] for key in keys}),
        maxValues=MOST_TRACES,
        searchable=True,
        w=320,
    )
    buttons = [
        dmc.Button(label, **changing({"move_trace": label}), variant="default", px="sm")
        for label in (*_MOVES, "Whole record")
    ]
    height = trace.chart_height(len(overview.traced(run, query)))
    return card(
        "Power over time",
        controls(chooser, dmc.Group(buttons, gap=6)),
        graph("overview-trace", "Power over time", height, doubleClick="autosize"),
        dmc.Text(id="overview-trace-caption", className="quiet", mih=20),
        about="Drag across it to zoom, down to single minutes. A gap is unknown, not off.",
        id="overview-trace-card",
    )


def coverage(run: Run) -> Component:
    about = "The hours observed on each day. Click a day to see it in the trace above."
    fold = folded(
        "Gaps in the record, day by day",
        dmc.Text(about, className="quiet"),
        graph("overview-coverage", "Coverage", rows_height(len(run.house.usage.keys))),
    )
    return card("", dcc.Store("overview-traced-day"), fold)


@callback(
    Output("overview-trace", "figure"),
    Output("overview-trace-caption", "children"),
    view.part("trace", ["trace", "zoom"]),
)
def draw_trace(stored: Stored) -> tuple[dict[str, Any], str]:
    run, query = view.read(stored)
    house, power = run.house, overview.power(run, query)
    channels = [house[key] for key in overview.traced(run, query)]
    return trace.chart(power, channels, run.names, house.timezone), trace.caption(power, channels)


@callback(Output("overview-coverage", "figure"), view.part("coverage", []))
def draw_coverage(stored: Stored) -> dict[str, Any]:
    run = view.run_of(stored)
    names = [run.names[key] for key in run.house.usage.keys]
    return charts.coverage(overview.coverage(run), names, run.info.summary.first_day)


@view.move_on(Input("overview-trace", "relayoutData"))
def drag_trace(stored: Stored, moved: dict[str, Any]) -> dict[str, Any]:
    if not any(ends := [moved.get(f"xaxis.range[{end}]") for end in (0, 1)]):
        return {"zoom": None} if moved.get("xaxis.autorange") else {}
    # Dragging one end of the axis reports only that end.
    times = [datetime.fromisoformat(each) if each else None for each in ends]
    zoom, is_unmoved = overview.dragged_zoom(*view.read(stored), times)
    if is_unmoved:  # It was dragged past an end of the record, so put it back.
        set_props("overview-trace", {"figure": draw_trace(stored)[0]})
    return {"zoom": zoom}


@view.move
def move_trace(stored: Stored, label: str) -> dict[str, Any]:
    run, query = view.read(stored)
    move = _MOVES.get(label)
    return {"zoom": move and overview.zoom_to(run, overview.window(run, query).moved(*move))}


@view.move_on(Input("overview-coverage", "clickData"))
def trace_day(stored: Stored, clicked: dict[str, Any]) -> dict[str, Any]:
    run = view.run_of(stored)
    point = clicked["points"][0]
    day = point["x"][:10]
    set_props("overview-traced-day", {"data": day})
    zoom = overview.day_zoom(run, datetime.fromisoformat(day))
    return {"trace": [run.house.usage.keys[int(point["y"])]], "zoom": zoom}


clientside_callback(
    ClientsideFunction("overview", "showTrace"),
    Input("overview-traced-day", "data"),
    prevent_initial_call=True,
)
