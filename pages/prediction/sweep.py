"""The Sweep tab: the SPMM's accuracy and size as r, m and k vary, one at a time."""

from typing import Any

import pandas as pd
from dash import Input, Output, callback, html, no_update

from components import words
from components.blocks import card
from components.figures import graph
from components.grid import Column
from components.prediction import scores, sweep
from components.prediction.terms import share
from pages.prediction.view import part, table, view
from pages.table import Sheet
from pages.view import Stored
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.sweep import sweep_table

_COLUMNS = [
    Column("id", "Setting", width=100),
    scores.CORRECT,
    scores.NOW,
    scores.F1,
    scores.MCC,
    Column("sequences", "Sequences kept", "count", hint="The model's size, over all appliances"),
    scores.STEPS,
]


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    return Sheet(f"{run.house_name} SPMM sweep", _COLUMNS, sweep_table(run, query))


_TABLE = table("sweep", _sheet, "sweep_sort")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (points := sweep_table(run, query)).empty:
        return None
    charts = [
        graph(f"prediction-sweep-{each}", f"Accuracy and size by {each}", sweep.HEIGHT)
        for each in sweep.SETTINGS
    ]
    return [
        card(
            "Accuracy and model size",
            html.P(_sentence(points), id="prediction-swept", className="answer"),
            html.Div(charts, className="sweep-charts"),
            about="One setting varies while the others stay as they are; the present value is "
            "marked. m is also the horizon, so the task itself gets harder as m grows.",
        ),
        card(
            "Each setting tried",
            _TABLE.layout(clickable=True),
            about="Click a row to take its setting. These are scores on the scored part, so the "
            "best of them is a little too hopeful.",
        ),
    ]


@callback([Output(f"prediction-sweep-{each}", "figure") for each in sweep.SETTINGS], part("swept"))
def draw(stored: Stored) -> list[Any]:
    points = sweep_table(*view.read(stored))
    return [no_update if points.empty else sweep.chart(points, each) for each in sweep.SETTINGS]


@callback(Input(_TABLE.id, "cellClicked"), prevent_initial_call=True)
def take_setting(cell: dict[str, Any] | None) -> None:
    if cell:
        field, _, value = cell["rowId"].partition("=")
        view.change(**{field: value}, tab="scores")


def _sentence(points: pd.DataFrame) -> str:
    present = points[points["is_present"]].iloc[0]
    same_task = points[points["varies"] != "m"]
    best = same_task.sort_values(["correct", "sequences"], ascending=[False, True]).iloc[0]

    def result(point: Any) -> str:
        return f"{share(point['correct'])} with {words.counted(point['sequences'], 'sequence')}"

    found = (
        f"Of the r and k tried, {best['varies']} = {best['value']:g} does best: {result(best)}, "
        f"against {result(present)} now."
        if best["correct"] > present["correct"]
        else f"No r or k tried does better than the present ones: {result(present)}."
    )
    beaten = int((points["correct"] > points["same_as_now"]).sum())
    where = f"{beaten} of the" if beaten else "none of the"
    return f"{found} The SPMM beats repeating the current state at {where} {len(points)} points."
