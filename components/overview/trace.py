"""Power over time: a panel for each channel, as a kettle's scale would flatten a lamp."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.describe.trace import Trace, wall_time
from analytics.model.arrays import Floats
from analytics.model.channels import Kind
from analytics.model.clock import MINUTES_A_DAY
from analytics.model.house import Appliance
from components.base.words import day, shortened
from components.charts.figures import ACCENT, CONTRAST, figure

_STEPS = {1: "Each minute", 15: "15-minute means", 60: "Hourly means", MINUTES_A_DAY: "Daily means"}
_HEADROOM = 0.24  # of a panel, for its name


def chart_height(panels: int) -> int:
    """Return the height in pixels of a trace with this many panels."""
    return 80 + max(104 * panels, 200)


def caption(trace: Trace, channels: Sequence[Appliance]) -> str:
    """Return a line that gives a trace's step and its local start and end."""
    first, last = (wall_time(each) for each in (trace.window.start, trace.window.end))
    has_line = trace.step == 1 and any(each.has_threshold for each in channels)
    dotted = " The dotted line is the threshold." if has_line else ""
    ends = " to ".join(f"{day(each)} {each:%H:%M}" for each in (first, last))
    return f"{_STEPS[trace.step]}, {ends}.{dotted}"


def chart(
    trace: Trace, channels: Sequence[Appliance], names: Mapping[str, str], zone: str
) -> dict[str, Any]:
    """Return a figure with a panel for each of `channels`, in the order of the trace's values."""
    lines, titles, thresholds, axes = [], [], [], {}
    for panel, (each, values) in enumerate(zip(channels, trace.values, strict=True)):
        number, is_state = panel + 1 if panel else "", each.channel.is_state
        top, bottom = (1 - (panel + part) / len(channels) for part in (_HEADROOM, 1))
        unit = "°C" if each.kind is Kind.TEMPERATURE else "W"
        lines.append(_line(trace, values, f"y{number}", is_state, unit))
        axes[f"yaxis{number}"] = {
            "domain": [bottom, top],
            "fixedrange": True,
            "rangemode": "tozero",
            "nticks": 3,
        } | ({"tickformat": ".0%", "range": [0, 1.05]} if is_state else {"ticksuffix": f" {unit}"})
        title = shortened(names[each.key], 44) + (" (share of time on)" if is_state else "")
        place = {"xref": "paper", "x": 0, "yref": "paper", "y": top, "yanchor": "bottom"}
        titles.append(place | {"text": title, "showarrow": False, "font": {"weight": 600}})
        if trace.step == 1 and each.has_threshold:
            level = {"yref": f"y{number}", "y0": each.threshold_w, "y1": each.threshold_w}
            style = {"type": "line", "line": {"color": CONTRAST, "width": 1, "dash": "dot"}}
            thresholds.append(level | style | {"xref": "paper", "x0": 0, "x1": 1})
    time_axis = {
        "type": "date",
        "range": [str(wall_time(each)) for each in (trace.window.start, trace.window.end)],
        "anchor": f"y{len(channels)}" if len(channels) > 1 else "y",
        "title": f"Time ({zone})",
        "hoverformat": "%a %-d %b %Y" + (" %H:%M" if trace.step < MINUTES_A_DAY else ""),
    }
    return figure(
        *lines,
        height=chart_height(len(channels)),
        showlegend=False,
        hovermode="x",
        margin={"t": 12},
        annotations=titles,
        shapes=thresholds,
        xaxis=time_axis,
        **axes,
    )


def _line(trace: Trace, values: Floats, axis: str, is_state: bool, unit: str) -> go.Scatter:
    # A step is drawn up to the next point, so the last one before each gap needs a point to end at.
    heights = np.append(values, np.nan).round(3 if is_state else 1)
    ends = np.flatnonzero(np.isnan(heights[1:]) & ~np.isnan(heights[:-1])) + 1
    steps = np.insert(np.arange(len(heights)), ends, ends)
    return go.Scatter(
        x=(trace.start + steps * trace.step) * 60_000,
        y=np.insert(heights, ends, heights[ends - 1]),
        yaxis=axis,
        mode="lines",
        line={"color": ACCENT, "width": 1.2, "shape": "hv"},
        hovertemplate=("%{y:.0%} on" if is_state else f"%{{y:,.1f}} {unit}") + "<extra></extra>",
    )
