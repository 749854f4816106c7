"""What a model said at the chosen step of the timeline, and why."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from analytics.model import clock
from analytics.prediction.explain import Explanation
from analytics.prediction.forecaster import ForecastResult
from analytics.prediction.scores import Task
from components.base import words
from components.base.blocks import plain_table
from components.prediction.terms import SUBJECTS, duration, moment, share
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.timeline import Stretch


def explained(
    run: Run, query: PredictionQuery, shown: Stretch, why: Explanation | None
) -> list[Any]:
    if (at := shown.chosen) is None:
        return [dmc.Text("Click the timeline, or use the buttons here.", className="quiet")]
    line, name, zone = shown.line, run.names[shown.key], run.house.timezone
    said = (
        f"{moment(int(line.minutes[at]), zone)}: {SUBJECTS[query.model]} said that {name} would "
        f"{'' if line.said_on[at] else 'not '}be on within {duration(line.horizon_minutes)}."
    )
    outcome = "It was wrong." if line.wrong[at] else "It was right."
    if not line.known[at]:
        outcome = "The data has a gap here, so this step is not scored."
    verdict = html.P(f"{said} {outcome}", className="answer")
    if isinstance(shown.result, ForecastResult):
        forecast = shown.result.forecast(shown.key, shown.task, shown.horizon)
        basis = forecast.explanation(run.names) if forecast else ""
        chance = share(float(line.certainty[at]))
        return [verdict, dmc.Text(f"Its probability of on was {chance}. {basis}.")]
    return [verdict, *_window(run, query, shown, why)] if why else [verdict]


def _window(run: Run, query: PredictionQuery, shown: Stretch, why: Explanation) -> list[Any]:
    mean = "mean support, weighted by length," if query.certainty == "wavg" else "mean support"
    usable = "" if shown.task is Task.STATE else f" without {run.names[shown.key]}"
    basis = (
        f"Its certainty was {why.certainty:.3f}: the {mean} of the "
        f"{words.counted(len(why.sequences), 'supported sequence')}{usable} in its window."
        if why.sequences
        else f"Its window held no supported sequence{usable}, so its certainty was 0."
    )
    step, zone = shown.result.steps.step, shown.result.steps.timezone
    times = [
        f"{clock.to_local(why.minute + ago * step, zone):%H:%M}"
        for ago in range(1 - len(why.window), 1)
    ]
    empty = "Nothing" if shown.line.known[shown.chosen] else "Nothing known"
    on = [", ".join(run.names[key] for key in each) or empty for each in why.window]
    return [dmc.Text(basis), plain_table("The window", [f"Window ({zone})", *times], [["On", *on]])]
