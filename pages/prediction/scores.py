"""The prediction paper's three tables, under a chart of each model beside the baselines."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html, no_update

from components.base.blocks import aria, card, controls, notice, pending
from components.charts.figures import graph, rows_height
from components.controls.day_controls import options
from components.prediction import scores
from components.prediction.answer import sentences
from components.prediction.terms import MODELS
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import part, select, table, view
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import Task, run_scores

_COLUMN_SETS = {"paper": "The paper’s columns", "baselines": "Every baseline"}


def _sheet(task: Task, stored: Stored) -> Sheet:
    run, query = view.read(stored)
    rows = run_scores(run, query).table(query.table, task, run.names)
    shown = scores.columns(task, query.columns), scores.with_verdicts(rows)
    if task is Task.ENERGY:
        return Sheet("energy", *shown, analysis="energy")
    return Sheet(f"prediction {task}", *shown, analysis="prediction", where={"task": task})


_TABLES = {
    task: table(name, partial(_sheet, task), f"{name}_sort", "table", "columns")
    for task, name in zip(scores.TITLES, ("state", "energy", "failed"), strict=True)
}


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    found = run_scores(run, query)
    if (steps := found.steps) is None:
        return None
    about = scores.task_meanings(query.m * steps.step)
    titles = scores.task_titles(bool(run.house.loads_with_power))
    chooser = dmc.SegmentedControl(
        **view.control("chart", query), data=options(titles), size="xs", **aria("Task in the chart")
    )
    height = rows_height(len(run.house.loads) + 1)
    no_power = card("Energy", dmc.Text("These channels give on and off only, with no watts."))
    return [
        card(
            "Each model beside the best baseline",
            html.P(
                sentences(found.overall, steps.step), id="prediction-answer", className="answer"
            ),
            graph("prediction-comparison", "Models beside the best baseline", height),
            actions=chooser,
        ),
        controls(
            select("table", query, "Tables for", MODELS, w=200),
            dmc.SegmentedControl(
                **view.control("columns", query), data=options(_COLUMN_SETS), **aria("Columns")
            ),
        ),
        pending("prediction-lacking", 0),
        *(
            card(title, _TABLES[task].layout(), about=about[task]) if task in titles else no_power
            for task, title in scores.TITLES.items()
        ),
    ]


@callback(Output("prediction-comparison", "figure"), part("comparison", "chart"))
def draw_comparison(stored: Stored) -> Any:
    run, query = view.read(stored)
    rows = run_scores(run, query).comparison(task := Task(query.chart), run.names)
    return no_update if rows.empty else scores.comparison(rows, task)


@callback(Output("prediction-lacking", "children"), part("lacking", "table"))
def tell_of_empty_tables(stored: Stored) -> Any:
    run, query = view.read(stored)
    if query.table in run_scores(run, query).overall:
        return None
    return notice(f"{MODELS[query.table]}: there are no scores with these settings yet.")
