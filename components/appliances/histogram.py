"""An appliance's power histogram, with a threshold that can be dragged."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.describe.histogram import Histogram
from components.charts.figures import ACCENT, MUTED, draggable_line, figure

HEIGHT = 330
_TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)


def watts_at(place: float) -> float:
    """Return the power in W at a place on the chart's logarithmic axis, to three figures."""
    return float(f"{math.expm1(max(place, 0)):.3g}")


def chart(found: Histogram, threshold_w: float) -> dict[str, Any]:
    """Return a figure of the minutes spent at each power, split at `threshold_w`."""
    edges, minutes = found.bins(threshold_w)
    places, is_on = np.log1p(edges), edges[:-1] >= threshold_w
    bars = [
        go.Bar(
            x=places[:-1][shown],
            width=np.diff(places)[shown],
            offset=0,
            y=minutes[shown],
            name=name,
            marker={"color": colour, "line": {"width": 0}},
            customdata=np.column_stack([edges[:-1], edges[1:]]).clip(0)[shown],
            hovertemplate="%{customdata[0]:,.1f} to %{customdata[1]:,.1f} W"
            "<br>%{y:,} minutes<extra></extra>",
        )
        for name, colour, shown in (("Off", MUTED, ~is_on), ("On", ACCENT, is_on))
    ]
    return figure(
        *bars,
        height=HEIGHT,
        barmode="overlay",
        dragmode=False,
        showlegend=False,
        shapes=[draggable_line(math.log1p(threshold_w))],
        xaxis={
            "title": "Power (W, log scale)",
            "range": [places[0], places[-1]],
            "tickvals": np.log1p(_TICKS).tolist(),
            "ticktext": [f"{each:,}" for each in _TICKS],
            "fixedrange": True,
        },
        yaxis={
            "title": "Minutes (log scale)",
            "type": "log",
            "dtick": 1,
            "range": [-0.3, math.log10(2 * max(minutes.max(), 5))],
            "fixedrange": True,
        },
    )
