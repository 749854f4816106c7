"""Predicted against actual state and power, step by step."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.model import clock
from analytics.prediction.scores import Model
from analytics.prediction.timeline import Timeline
from components.charts.figures import MUTED, figure, tint
from components.prediction.terms import COLOURS, duration_in_words

HEIGHT = 440
WRONG_COLOUR = "#e03131"


def chart(
    line: Timeline, model: str, step: int, zone: str, chosen: int | None, revision: str
) -> dict[str, Any]:
    """Return a figure of a model's predictions and what happened, in steps of `step` minutes.

    Every trace has a point for each step, so a click's point number is an index of `line`,
    as is `chosen`. A zoom lasts until `revision` changes.
    """
    offsets = clock.wall_minutes(line.minutes, zone) - line.minutes
    # One offset throughout keeps a repeated hour from being drawn over itself.
    times = (line.minutes + offsets[0]).astype("datetime64[m]")
    shift = "" if offsets[0] == offsets[-1] else ", as before the clock change"
    colour, measure = COLOURS[model], "Certainty" if model == Model.SPMM else "Probability"

    def trace(values: Any, name: str, hover: str, **style: Any) -> go.Scatter:
        return go.Scatter(
            x0=str(times[0]),
            dx=60_000 * step,
            y=np.asarray(values, np.float32),
            name=name,
            hovertemplate=f"{hover}<extra></extra>",
            **{"mode": "lines"} | style,
        )

    actual = {
        "fill": "tozeroy",
        "fillcolor": tint(MUTED, 0.35),
        "line": {"width": 0, "shape": "hvh"},
    }
    predicted = {"line": {"color": colour, "width": 1.6, "shape": "hvh"}}
    truths = np.where(line.known, np.where(line.truth, "on", "off"), "unknown")
    said = np.where(line.predicted_on, "on", "off")
    ahead = duration_in_words(line.horizon_minutes)
    traces = [
        trace(
            line.truth & line.known, "Actual", f"Within {ahead}: %{{text}}", text=truths, **actual
        ),
        trace(
            np.where(line.known, line.certainty, np.nan),
            "Predicted",
            f"Predicted %{{text}} ({measure.lower()} %{{y:.2f}})",
            text=said,
            **predicted,
        ),
        trace(
            np.where(line.wrong, 1.09, np.nan),
            "Wrong",
            "Wrong",
            mode="markers",
            marker={"color": WRONG_COLOUR, "symbol": "line-ns-open", "size": 8},
        ),
    ]
    power = {"yaxis": "y2", "showlegend": False}
    if line.next_watts is not None:
        watts = np.nan_to_num(line.next_watts)
        texts = [f"{each:,.0f} W" if np.isfinite(each) else "unknown" for each in line.next_watts]
        hover = "Next step: %{text}"
        traces.append(trace(watts, "Actual power", hover, text=texts, **actual, **power))
    if line.predicted_watts is not None:
        watts = np.where(line.known, line.predicted_watts, np.nan)
        hover = "Predicted %{y:,.0f} W"
        traces.append(trace(watts, "Predicted power", hover, **predicted, **power))

    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0.5, "y1": 0.5}
    shapes = [across | {"line": {"color": MUTED, "width": 1, "dash": "dot"}}]
    if not line.known.all():
        gaps = {"fill": "tozeroy", "fillcolor": tint(MUTED, 0.05), "line": actual["line"]}
        hatch = {"shape": "/", "fgcolor": tint(MUTED, 0.5), "size": 7, "solidity": 0.15}
        traces.append(trace(~line.known, "Gap: not scored", "", fillpattern=hatch, **gaps))
        traces[-1].update(hovertemplate=None, hoverinfo="skip")
    if chosen is not None:
        at = str(times[chosen])
        down = {"type": "line", "yref": "paper", "x0": at, "x1": at, "y0": 0, "y1": 1}
        shapes.append(down | {"line": {"color": MUTED, "width": 2}})
    has_power = line.next_watts is not None
    half_step = np.timedelta64(30 * step, "s")
    return figure(
        *traces,
        height=HEIGHT,
        hovermode="x unified",
        hoversubplots="axis",
        uirevision=revision,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        shapes=shapes,
        xaxis={
            "type": "date",
            "title": f"Time of the prediction ({zone}{shift})",
            "anchor": "y2" if has_power else "y",
            "range": [str(times[0] - half_step), str(times[-1] + half_step)],
            "tickformat": "%H:%M\n%-d %b",
            "hoverformat": "%-d %b, %H:%M",
        },
        yaxis={
            "title": f"{measure} of on",
            "domain": [0.54 if has_power else 0, 1],
            "range": [-0.02, 1.15],
            "tickvals": [0, 0.5, 1],
            "fixedrange": True,
        },
        yaxis2={
            "title": "Next step's power (W)",
            "domain": [0, 0.46],
            "rangemode": "tozero",
            "fixedrange": True,
        },
    )
