"""How far the forecaster's probabilities can be trusted, and what they rest on."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from analytics.prediction.forecasts import CalibrationBin
from components.figures import ACCENT, MUTED, figure, name_axis

HEIGHT = 320
SHOWN_INPUTS = 8


def calibration(bins: Sequence[CalibrationBin]) -> dict[str, Any]:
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
        xaxis=axis | {"title": {"text": "Probability given"}},
        yaxis=axis | {"title": {"text": "Share that were on"}},
    )


def reliance(shares: Sequence[tuple[str, float]]) -> dict[str, Any]:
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
    rows = name_axis(labels) | {"ticktext": [each[:40] for each in labels], "visible": bool(labels)}
    return figure(
        bars,
        height=HEIGHT,
        margin={"r": 32},
        annotations=[] if labels else [none | {"xref": "paper", "yref": "paper"}],
        xaxis={
            "title": {"text": "Share of the trees' gain"},
            "tickformat": ".0%",
            "range": [0, 1],
            "fixedrange": True,
            "visible": bool(labels),
        },
        yaxis=rows,
    )
