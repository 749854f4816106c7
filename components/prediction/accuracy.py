"""The accuracy table: both models beside the best baseline, and which wins for each appliance."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from analytics.prediction.scores import OVERALL, Model, Task
from analytics.prediction.steps import Steps
from components.base import words
from components.base.blocks import plain_table
from components.controls.grid import Column
from components.prediction.scores import STEPS
from components.prediction.terms import MEANINGS, MODELS, SUBJECTS, duration_in_words, moment, share

TASKS = {Task.STATE: "On or off", Task.ENERGY: "Power", Task.FAILED_SENSOR: "Failed sensor"}

_WIDE = {"tooltipField": "appliance", "flex": 200}  # where there is room
_NAMES = {"refData": {str(model): name for model, name in MODELS.items()}}
_BASELINE = "The simple rule that proved best for this appliance, such as repeating its state"


def columns(task: Task) -> list[Column]:
    """Return the columns for the rows of `RunScores.comparison`. The winning score stands out."""

    def score(field: str, title: str, hint: str, wins: str) -> Column:
        marked = {"cellClassRules": {"wins": f"params.data.winner === {wins}"}}
        if task is Task.ENERGY:
            return Column(field, f"{title} error (W)", "number", 2, hint, 96, marked)
        return Column(field, f"{title} correct", "percent", 2, hint, 96, marked)

    models = (Model.SPMM, Model.FORECASTER)
    return [
        Column("appliance", "Appliance", width=112, options=_WIDE),
        Column("winner", "Best model", hint="A baseline wins a tie", width=104, options=_NAMES),
        *(score(each.value, MODELS[each], MEANINGS[each], f"'{each}'") for each in models),
        score("best", "Best baseline", _BASELINE, "params.data.best_baseline"),
        Column("gain", "Fewer errors than the baseline", "percent", 1, width=124),
        STEPS,
    ]


def sentence(rows: pd.DataFrame, task: Task, steps: Steps, m: int) -> str:
    """Return a task's question, and for how many appliances each model answers it best.

    `rows` are those of `RunScores.comparison`, and `m` is the horizon in steps.
    """
    within = f"Will it be on within {duration_in_words(m * steps.step)}"
    question = {
        Task.STATE: f"{within}?",
        Task.FAILED_SENSOR: f"{within}, judging by the other appliances alone?",
        Task.ENERGY: f"What will it draw in the next {_period(steps.step)}?",
    }[task]
    winners = rows["winner"].drop(OVERALL, errors="ignore").dropna()
    counts = winners.map(lambda each: SUBJECTS.get(each, "a simple baseline")).value_counts()
    if counts.empty:
        return f"{question} No appliance could be scored."
    (leader, most), *others = counts.items()
    first = f"{str(leader)[0].upper()}{str(leader)[1:]} is best for {most} of "
    first += words.counted(len(winners), "appliance")
    return f"{question} {words.listed([first, *(f'{who} for {count}' for who, count in others)])}."


def basis(steps: Steps, has_events: bool) -> str:
    """Return which part of the record the scores are of."""
    split = moment(steps.split_minute, steps.timezone)
    said = f"Models learn from the data before {split}, and are scored on the rest."
    return said + " Event days are left out of both." * has_events


def printed(rows: pd.DataFrame) -> Component:
    """Return the rows of an on/off task as a plain table, for the report."""
    cells = [
        [
            row["appliance"],
            html.Span(MODELS.get(row["winner"], words.DASH), style={"whiteSpace": "nowrap"}),
            *(share(row[each], 2) for each in ("spmm", "forecaster", "best")),
            f"{row['steps']:,}",
        ]
        for row in rows.to_dict("records")
    ]
    scores = [f"{each} correct" for each in ("SPMM", "Forecaster", "Best baseline")]
    return plain_table("Accuracy", ["Appliance", "Best model", *scores, STEPS.title], cells)


def _period(minutes: int) -> str:
    return {1: "minute", 60: "hour"}.get(minutes) or duration_in_words(minutes)
