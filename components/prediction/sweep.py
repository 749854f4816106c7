"""Accuracy above model size, as one setting varies."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.prediction.scores import Model
from components.base import words
from components.charts.figures import MUTED, figure, tint
from components.prediction.terms import COLOURS, MODELS, share

HEIGHT = 400
SETTINGS = {"r": "Support above r", "m": "Window m (steps)", "k": "Longest sequence k"}


def sentence(points: pd.DataFrame) -> str:
    """Return which of the sweep's values of r and k does best, against the present ones."""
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


def chart(points: pd.DataFrame, varies: str) -> dict[str, Any]:
    """Return a figure of accuracy and model size as `varies` (r, m or k) changes.

    The three charts share their scales, so that a setting that matters little looks flat.
    """
    own = points[points["varies"] == varies]
    values, colour = [f"{each:g}" for each in own["value"]], COLOURS[Model.SPMM]

    def accuracy(column: str, name: str, **style: Any) -> go.Scatter:
        return go.Scatter(
            x=values,
            y=own[column].tolist(),
            customdata=own["steps"].tolist(),
            name=name,
            mode="lines+markers",
            hovertemplate=f"{name}: right in %{{y:.2%}} of %{{customdata:,}} steps<extra></extra>",
            **style,
        )

    sizes = go.Bar(
        x=values,
        y=own["sequences"].tolist(),
        yaxis="y2",
        marker={"color": [tint(colour, 1 if each else 0.4) for each in own["is_present"]]},
        showlegend=False,
        hovertemplate="%{y:,} sequences<extra></extra>",
    )
    scores = points[["correct", "same_as_now"]].to_numpy(float)
    low, high = np.nanmin(scores), np.nanmax(scores)
    room = (high - low) / 10 + 0.001
    marked = {"size": [10 if each else 5 for each in own["is_present"]], "opacity": 1}
    return figure(
        accuracy("correct", MODELS[Model.SPMM], line={"color": colour}, marker=marked),
        accuracy("same_as_now", MODELS[Model.SAME_AS_NOW], line={"color": MUTED, "dash": "dot"}),
        sizes,
        height=HEIGHT,
        dragmode=False,
        xaxis={"type": "category", "title": SETTINGS[varies], "anchor": "y2"},
        yaxis={
            "title": "Correct, overall",
            "domain": [0.44, 1],
            "range": [low - room, high + room],
            "tickformat": ".2~%",
        },
        yaxis2={
            "title": "Sequences kept",
            "domain": [0, 0.36],
            "range": [0, 1.05 * points["sequences"].max() + 1],
        },
    )
