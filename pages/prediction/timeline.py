"""The Timeline tab: predicted against actual, and what lies behind the step that is clicked."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, changing, controls
from components.base.messages import notify
from components.charts.figures import graph
from components.controls.boxes import date_box
from components.prediction.terms import MODELS, SUBJECTS, moment, share
from components.prediction.timeline import HEIGHT, chart
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction import sequences, step
from pages.prediction.view import appliance_select, part, select, table, task_select, view
from services.runs import Run
from services.views.prediction import timeline
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores
from services.views.prediction.timeline import ShownTimeline

_FIELDS = ("appliance", "model", "task", "day", "at")


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    why = timeline.explanation(run, timeline.shown_timeline(run, query))
    key = query.target(run.house)
    rows = timeline.sequence_table(why.sequences if why else (), key, run.names)
    return Sheet(f"sequences behind {run.names[key]}", sequences.COLUMNS, rows)


_TABLE = table("behind", _sheet, "behind_sort", *_FIELDS)


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if not run_scores(run, query).results:
        return None
    period = "day" if timeline.days_shown(run.house) == 1 else "week"
    day = date_box(
        run.info.summary.first_day,
        run.info.summary.last_day,
        **view.control("day", query),
        label="Day" if period == "day" else "Week from",
        className="has-default",
    )
    choices = controls(
        appliance_select(run, query),
        select("model", query, "Model", {each: MODELS[each] for each in SUBJECTS}, w=140),
        task_select(run, query),
        day,
        _moves(back=f"Previous {period}", on=f"Next {period}"),
    )
    line = graph("prediction-line", "Predicted against actual", HEIGHT, zoom=True)
    return [
        card(
            "Predicted against actual",
            choices,
            html.P(id="prediction-day", className="answer"),
            html.Div(line, id="prediction-line-box"),
            about="Above 0.5 means on. Click a step to see what lies behind it, or drag to zoom.",
        ),
        card(
            "Behind one prediction",
            html.Div(id="prediction-why", className="stack", **{"aria-live": "polite"}),  # type: ignore[arg-type]
            html.Div(_TABLE.layout(), id="prediction-behind-box", hidden=True),
            actions=_moves(earlier="Earlier step", later="Later step", wrong="Next wrong one"),
        ),
    ]


def _moves(**labels: str) -> Component:
    buttons = [
        dmc.Button(label, **changing({"move": to}), variant="default", px="sm")
        for to, label in labels.items()
    ]
    return dmc.ButtonGroup(buttons, **aria("Move"))


@callback(
    Output("prediction-day", "children"),
    Output(view.control_id("day"), "placeholder"),
    Output("prediction-line", "figure"),
    Output("prediction-line-box", "hidden"),
    Output("prediction-why", "children"),
    Output("prediction-behind-box", "hidden"),
    part("line", *_FIELDS),
)
def draw(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    if (shown := timeline.shown_timeline(run, query)) is None:
        why_not = (
            "The SPMM does not do this task. Choose the forecaster, or another task."
            if query.model in run_scores(run, query).overall
            else f"There is no timeline until {SUBJECTS[query.model]} has been computed."
        )
        return why_not, no_update, no_update, True, None, True
    steps, why = shown.result.steps, timeline.explanation(run, shown)
    revision = f"{shown.key} {shown.first}"
    return (
        _summary(run, shown, query.model),
        str(shown.first),
        chart(shown.line, query.model, steps.step, steps.timezone, shown.chosen, revision),
        False,
        step.explained(run, query, shown, why),
        not (why and why.sequences),
    )


@view.move_on(Input("prediction-line", "clickData"))
def choose_step(stored: Stored, click: dict[str, Any]) -> dict[str, Any]:
    shown = timeline.shown_timeline(*view.read(stored))
    return shown.at(click["points"][0]["pointNumber"]) if shown else {}


@view.move
def move(stored: Stored, to: str) -> dict[str, Any]:
    run, query = view.read(stored)
    if (shown := timeline.shown_timeline(run, query)) is None:
        return {}
    if to in ("back", "on"):
        return {"day": str(timeline.moved(run, query, 1 if to == "on" else -1))}
    if to in ("earlier", "later"):
        by = 1 if to == "later" else -1
        return shown.at(0 if shown.chosen is None else shown.chosen + by)
    if (place := shown.next_wrong()) is None:
        notify("No prediction in this timeline is wrong.")
        return {}
    return shown.at(place)


def _summary(run: Run, shown: ShownTimeline, model: str) -> str:
    line, name, days = shown.line, run.names[shown.key], words.span(shown.first, shown.last)
    if not (known := int(line.known.sum())):
        return f"{days}: the data of {name} has no gap-free stretch, so nothing is scored."
    right = known - int(shown.line.wrong.sum())
    said = (
        f"{days}: {SUBJECTS[model]} was right about {name} in {right:,} of "
        f"{words.counted(known, 'step')} ({share(right / known)})."
    )
    if line.is_training.any():
        steps = shown.result.steps
        until = moment(steps.split_minute, steps.timezone)
        said += f" It learnt from the steps before {until}, so those flatter it and are not scored."
    return said
