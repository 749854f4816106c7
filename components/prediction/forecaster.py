"""How far the forecaster's probabilities can be trusted, what they rest on, and what they say."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from analytics.prediction.forecaster.estimator import CalibrationBin, EstimatorInfo
from analytics.prediction.forecaster.latest import HouseForecast
from analytics.prediction.scores import OVERALL, Model, Scores, Task
from components.base import words
from components.charts.figures import ACCENT, MUTED, figure, name_axis
from components.prediction.answer import against
from components.prediction.terms import MODELS, duration_in_words, share

HEIGHT = 320
SHOWN_INPUTS = 8


def forecast_sentence(latest: HouseForecast, names: Mapping[str, str]) -> str:
    """Return what is on at the end of the data, and what is likeliest to come on."""
    on = [names[each.key] for each in latest.appliances if each.is_on]
    off = [each for each in latest.likeliest_first if each.is_on is False]
    if not on and not off:
        return "Every sensor is silent at the end of the data."
    now = f"On now: {words.some(on)}." if on else "Nothing is on now."
    if not off:
        return now
    ahead = duration_in_words(off[0].probabilities[-1][0])
    likely = [
        f"{names[each.key]} ({share(each.probability, 0)})"
        for each in off
        if each.probability > 0.5
    ]
    if not likely:
        return f"{now} Nothing {'else ' if on else ''}is likely to come on within {ahead}."
    return f"{now} Likely to come on within {ahead}: {words.some(likely)}."


def calibration(bins: Sequence[CalibrationBin]) -> dict[str, Any]:
    """Return a figure of how often things were on, against the predicted probability."""
    ideal = go.Scatter(
        x=[0, 1],
        y=[0, 1],
        name="Perfectly calibrated",
        mode="lines",
        line={"color": MUTED, "width": 1, "dash": "dot"},
        hoverinfo="skip",
    )
    found = go.Scatter(
        x=[each.predicted for each in bins],
        y=[each.observed for each in bins],
        customdata=[each.steps for each in bins],
        name="Forecaster (larger dots hold more steps)",
        mode="markers",
        marker={"color": ACCENT, "size": [3 + 2 * len(str(each.steps)) for each in bins]},
        hovertemplate="Given %{x:.1%} on average<br>On after %{y:.1%} of %{customdata:,} steps"
        "<extra></extra>",
    )
    axis = {"range": [-0.05, 1.05], "tickformat": ".0%", "fixedrange": True}
    return figure(
        ideal,
        found,
        height=HEIGHT,
        xaxis=axis | {"title": "Probability given"},
        yaxis=axis | {"title": "Share that were on"},
    )


def importance(shares: Sequence[tuple[str, float]]) -> dict[str, Any]:
    """Return bars of the leading inputs' importance, from (label, share) pairs in order."""
    labels = [label for label, _ in shares[:SHOWN_INPUTS]]
    bars = go.Bar(
        x=[share for _, share in shares[:SHOWN_INPUTS]],
        y=list(range(len(labels))),
        customdata=labels,
        orientation="h",
        width=0.5,
        marker={"color": ACCENT},
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{customdata}: %{x:.1%}<extra></extra>",
    )
    none = {"text": "A baseline decides here, so no input does.", "showarrow": False}
    rows = name_axis(labels) | {"visible": bool(labels)}
    return figure(
        bars,
        height=HEIGHT,
        margin={"r": 32},
        annotations=[] if labels else [none | {"xref": "paper", "yref": "paper"}],
        xaxis={
            "title": "Share of the trees' gain",
            "tickformat": ".0%",
            "range": [0, 1],
            "fixedrange": True,
            "visible": bool(labels),
        },
        yaxis=rows,
    )


def choices_sentence(
    scores: Scores, task: Task, horizon: int, forecasts: Sequence[EstimatorInfo]
) -> str:
    """Return how the forecaster does at a task, `horizon` steps ahead, and what training chose."""
    overall = scores.of_state(OVERALL, task, horizon)
    own = overall[Model.FORECASTER]
    rival, trees = scores.best_baseline(own), sum(not each.chosen.is_baseline for each in forecasts)
    return (
        f"right {share(own.correct)} of the time, "
        f"{against(own, overall[rival])} “{MODELS[rival].lower()}”. Training chose the trees for "
        f"{trees} of {words.counted(len(forecasts), 'appliance')}"
        f"{', and a baseline for the rest' if 0 < trees < len(forecasts) else ''}."
    )
