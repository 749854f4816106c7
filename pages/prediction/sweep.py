"""The Sweep tab: the SPMM's accuracy and size as r, m and k vary, one at a time."""

from typing import Any

from dash import Input, html

from components.base.blocks import card
from components.charts.figures import graph
from components.controls.grid import Column
from components.prediction import scores, sweep
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import table, view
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
    return Sheet("SPMM sweep", _COLUMNS, sweep_table(*view.read(stored)))


_TABLE = table("sweep", _sheet, "sweep_sort")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (points := sweep_table(run, query)).empty:
        return None
    charts = [
        graph(
            f"prediction-sweep-{each}",
            f"Accuracy and size by {each}",
            drawn=sweep.chart(points, each),
        )
        for each in sweep.SETTINGS
    ]
    return [
        card(
            "Accuracy and model size",
            html.P(sweep.sentence(points), id="prediction-swept", className="answer"),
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


@view.move_on(Input(_TABLE.id, "cellClicked"))
def take_setting(_: Stored, cell: dict[str, Any]) -> dict[str, Any]:
    field, _equals, value = cell["rowId"].partition("=")
    return {field: value, "tab": "scores"}
