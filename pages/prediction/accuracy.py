"""The accuracy table, which names the best model for each appliance."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html, no_update

from components.base.blocks import aria, card
from components.controls.day_controls import options
from components.prediction import accuracy
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import part, table, view
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import Task, run_scores


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    task = Task(query.accuracy)
    rows = run_scores(run, query).comparison(task, run.names)
    return Sheet(f"accuracy {task}", accuracy.columns(task), rows.reset_index(names="id"))


_TABLE = table("accuracy", _sheet, "accuracy_sort", "accuracy")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (steps := run_scores(run, query).steps) is None:
        return None
    tasks = dict(accuracy.TASKS)
    if not run.house.loads_with_power:
        del tasks[Task.ENERGY]
    chooser = dmc.SegmentedControl(
        **view.control("accuracy", query), data=options(tasks), size="xs", **aria("Task")
    )
    said, about = (
        html.P(id="prediction-winners", className="answer"),
        accuracy.basis(steps, run.has_events),
    )
    if query.spmm != PredictionQuery().spmm:
        about += " The settings are not the defaults."
    return [card("Accuracy by appliance", said, _TABLE.layout(), about=about, actions=chooser)]


@callback(Output("prediction-winners", "children"), part("winners", "accuracy"))
def name_winners(stored: Stored) -> Any:
    run, query = view.read(stored)
    found, task = run_scores(run, query), Task(query.accuracy)
    if found.steps is None:
        return no_update
    return accuracy.sentence(found.comparison(task, run.names), task, found.steps, query.m)
