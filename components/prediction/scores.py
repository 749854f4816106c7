"""Scores on screen: the paper's columns, and each model beside the best baseline."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.prediction.scores import Model, Task
from components.charts.figures import figure, name_axis, rows_height, tint
from components.controls.grid import Column
from components.prediction.terms import COLOURS, MEANINGS, MODELS, duration_in_words

# It takes all the room that the other columns leave.
APPLIANCE = Column(
    "appliance", "Appliance", width=124, options={"tooltipField": "appliance", "flex": 600}
)
VERDICT = Column(
    "verdict",
    "Against the baselines",
    hint="Whether the model made fewer errors than every baseline, on the same steps",
    width=188,
    options={
        "cellClassRules": {"worse": "params.data.is_worse", "quiet": "params.data.gain === 0"}
    },
)
STEPS = Column("steps", "Steps scored", "count", hint="What each share is of", width=96)

TITLES = {Task.STATE: "State", Task.ENERGY: "Energy", Task.FAILED_SENSOR: "Failed sensor"}


def percent_column(field: str, title: str, hint: str, width: int = 74) -> Column:
    """Return a column of percentages with two decimals."""
    return Column(field, title, "percent", 2, hint, width)


CORRECT = percent_column("correct", "Correct", "Accuracy: the share of steps predicted rightly", 78)
BEST = percent_column("best", "Best baseline", "Correct, for the baseline that did best", 84)
F1 = Column("f1", "F1", "number", 3, "The harmonic mean of Correct on and On coverage", 58)
MCC = Column("mcc", "MCC", "number", 3, "Matthews correlation: 1 is perfect, 0 is chance", 62)
_PAPER = [
    percent_column(
        "correct_off", "Correct off", "Of the steps predicted off, the share that were off"
    ),
    percent_column("correct_on", "Correct on", "Of the steps predicted on, the share that were on"),
    percent_column("wrong", "Wrong", "The share of steps predicted wrongly"),
    percent_column("device_off", "Device off", "The share of steps after which it stayed off"),
    percent_column("device_on", "Device on", "The share of steps after which it was on"),
    percent_column("on_coverage", "On coverage", "Of the true ons, the share predicted", 84),
    percent_column("off_coverage", "Off coverage", "Of the true offs, the share predicted", 84),
]
_SAME = percent_column(
    "same_prediction", "Same prediction", "How often losing the sensor changed nothing", 88
)
NOW, *_OTHER_BASELINES = (
    percent_column(each.value, MODELS[each], MEANINGS[each])
    for each in (Model.SAME_AS_NOW, Model.TIME_OF_DAY, Model.ALWAYS_OFF, Model.ALWAYS_ON)
)
_LEADING = [APPLIANCE, CORRECT, BEST, VERDICT]
_COLUMNS = {
    Task.STATE: [*_LEADING, *_PAPER, F1, MCC, STEPS, NOW, *_OTHER_BASELINES],
    Task.FAILED_SENSOR: [*_LEADING, _SAME, *_PAPER, F1, MCC, STEPS, *_OTHER_BASELINES],
    Task.ENERGY: [
        APPLIANCE,
        Column("mae_w", "MAE (W)", "number", 2, "The mean absolute error of the next step's power"),
        VERDICT,
        Column("average_w", "Average power (W)", "number", 2, "Over the scored steps"),
        percent_column("mape", "MAPE", "As in the paper: MAE over average power"),
        Column("same_as_now", "MAE of same as now (W)", "number", 2, "Repeats the present power"),
        Column("always_off", "MAE of always off (W)", "number", 2, "Says the median off power"),
        STEPS,
    ],
}


def columns(task: Task, shown: str) -> list[Column]:
    """Return a task's columns. `shown` is "paper" or "baselines", and the rest are hidden.

    Both sets do not fit on a screen, but exports have them all.
    """
    hidden = [BEST, STEPS, NOW, *_OTHER_BASELINES] if shown == "paper" else [_SAME, *_PAPER]
    if task is Task.ENERGY:
        return _COLUMNS[task]
    return [
        each if each.options else replace(each, options={"hide": each in hidden})
        for each in _COLUMNS[task]
    ]


def with_verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the score rows with `verdict` and `is_worse`, against the best baseline."""

    def verdict(gain: float, best: str, steps: int) -> str | None:
        if np.isnan(gain):
            return None if steps else "No data after the split"
        if gain > 0:
            return "Better than all"
        return f"{'Worse than' if gain else 'Equal to'} {MODELS[best].lower()}"

    verdicts = list(map(verdict, rows["gain"], rows["best_baseline"], rows["steps"], strict=True))
    return rows.assign(verdict=pd.Series(verdicts, rows.index, object), is_worse=rows["gain"] < 0)


def comparison(rows: pd.DataFrame, task: Task) -> dict[str, Any]:
    """Return a figure with a row of dots for each appliance: its models and best baseline."""
    labels, places = rows["appliance"].tolist(), np.arange(len(rows))
    models = [each.value for each in (Model.SPMM, Model.FORECASTER) if rows[each].notna().any()]
    values = rows[["best", *models]].astype(float)
    is_energy = task is Task.ENERGY
    value = "MAE %{x:,.2f} W over" if is_energy else "right in %{x:.2%} of"

    def dots(column: str, name: str, whose: list[str], **marker: Any) -> go.Scatter:
        return go.Scatter(
            x=values[column].tolist(),
            y=places,
            name=name,
            mode="markers",
            marker=marker,
            customdata=list(zip(labels, whose, rows["steps"].tolist(), strict=True)),
            hovertemplate=f"%{{customdata[0]}}<br>%{{customdata[1]}}: {value} "
            "%{customdata[2]:,} steps<extra></extra>",
        )

    ends = np.column_stack([values.min(axis=1), values.max(axis=1), np.full(len(rows), np.nan)])
    spread = go.Scatter(
        x=ends.ravel().tolist(),
        y=places.repeat(3),
        mode="lines",
        line={"color": tint(COLOURS["baseline"], 0.4), "width": 3},
        hoverinfo="skip",
        showlegend=False,
    )
    baselines = [MODELS.get(each, "") for each in rows["best_baseline"]]
    tick = {"symbol": "line-ns-open", "size": 14, "line": {"width": 3}}
    shapes = {Model.SPMM.value: "diamond", Model.FORECASTER.value: "circle"}
    return figure(
        spread,
        dots("best", "Best baseline", baselines, color=COLOURS["baseline"], **tick),
        *(
            dots(m, MODELS[m], [MODELS[m]] * len(rows), color=COLOURS[m], symbol=shapes[m], size=9)
            for m in models
        ),
        height=rows_height(len(rows)),
        dragmode=False,
        xaxis={"title": "Mean absolute error (W)", "rangemode": "tozero"}
        if is_energy
        else {"title": "Correct (% of steps)", "tickformat": ".3~%"},
        yaxis=name_axis(labels),
    )


def task_meanings(horizon_minutes: int) -> dict[Task, str]:
    """Return what each task asks, for models that look this far ahead."""
    return {
        Task.STATE: f"Is it on at any time in the next {duration_in_words(horizon_minutes)}? "
        "Overall pools every appliance's steps. As in the paper’s Tables 3 and 4.",
        Task.ENERGY: "Its mean power in the next step. Overall is the error of the summed load. "
        "As in the paper’s Table 5.",
        Task.FAILED_SENSOR: "The state again, but from the other appliances alone, so “same as "
        "now” cannot compete. As in the paper’s Table 6. The SPMM may lean on a channel that "
        "includes the appliance, but the forecaster may not.",
    }


def task_titles(has_power: bool) -> dict[Task, str]:
    """Return the title of each task that a house is scored on. Energy needs watts."""
    return {task: TITLES[task] for task in TITLES if has_power or task is not Task.ENERGY}
