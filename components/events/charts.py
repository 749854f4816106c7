"""The mean event against its baseline, its reduction by hour, and the appliances' shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.events.appliances import REST, Share
from analytics.events.baselines.ranges import Reduction
from analytics.events.delivery import Hour
from components.base import words
from components.charts.figures import (
    ACCENT,
    CONTRAST,
    MUTED,
    figure,
    name_axis,
    rows_height,
    tint,
)

HEIGHT = 300
LOADS_SHOWN = 8
_MOST_TICKS = 12
_RANGE = "%{customdata[0]:,.3f} to %{customdata[1]:,.3f}"


def against_baseline(hours: Sequence[Hour], zone: str, unit: str) -> dict[str, Any]:
    """Return a chart of the actual load, and of the baseline with its range."""
    actual = np.array([each.actual_kw for each in hours])
    baseline, low, high = actual + _columns([each.reduction for each in hours])
    low = np.where(np.minimum(actual, baseline) >= 0, low.clip(0), low)  # Only exports are under 0.

    def line(kw: Any, name: str, colour: str, **more: Any) -> Any:
        style = {"color": colour, "width": 2}
        return go.Scatter(y=kw, name=name, line=style, hovertemplate="%{y:,.3f} kW", **more)

    # A bar for each hour, as a filled band would bridge the hours that are not known.
    band = go.Bar(
        y=high - low,
        base=low,
        width=1,
        name="Range",
        marker={"color": tint(ACCENT, 0.18), "line": {"width": 0}},
        customdata=np.column_stack([low, high]),
        hovertemplate=f"{_RANGE} kW",
    )
    return figure(
        band,
        line(baseline, "Baseline", ACCENT, mode="lines+markers", marker={"size": 4}),
        line(actual, "Actual", CONTRAST, mode="lines+markers", marker={"size": 6}),
        height=HEIGHT,
        hovermode="x unified",
        legend={"traceorder": "reversed"},
        yaxis={"title": f"Use ({unit})", "rangemode": "tozero", "fixedrange": True},
        **_event_axis(hours, zone),
    )


def reductions(hours: Sequence[Hour], zone: str, unit: str) -> dict[str, Any]:
    """Return a chart of each hour's reduction with its range. A snapback is below 0."""
    amounts = [each.reduction for each in hours]
    kw, low, high = _columns(amounts)
    bars = go.Bar(
        y=kw,
        marker={"color": list(map(_colour, amounts))},
        error_y=_whiskers(kw, low, high),
        customdata=np.column_stack([low, high, [each.events for each in hours]]),
        hovertemplate=f"%{{y:,.3f}} kW ({_RANGE})<br>Events: %{{customdata[2]}}<extra></extra>",
    )
    axis = {"title": f"Reduction ({unit})", "fixedrange": True, "zeroline": True}
    return figure(
        bars, height=HEIGHT, yaxis=axis | {"zerolinecolor": MUTED}, **_event_axis(hours, zone)
    )


def by_appliance(
    shares: Sequence[Share], name: Callable[[str], str], planned_kw: Mapping[str, float]
) -> dict[str, Any]:
    """Return a chart of the largest shares and the rest, beside what the plan expected."""
    loads = [each for each in shares[1:] if each.key != REST]

    def size(share: Share) -> float:
        return max(abs(share.reduction.kw), planned_kw.get(share.key, 0))

    largest = sorted(loads, key=size, reverse=True)[:LOADS_SHOWN]
    shown = [each for each in shares[1:] if each in largest or each.key == REST]
    amounts, rows = [each.reduction for each in shown], np.arange(len(shown))
    kw, low, high = _columns(amounts)
    bars = go.Bar(
        x=kw,
        y=rows,
        orientation="h",
        showlegend=False,
        marker={"color": list(map(_colour, amounts))},
        error_x=_whiskers(kw, low, high),
        customdata=np.column_stack([low, high]),
        hovertemplate=f"%{{x:,.3f}} kW ({_RANGE})<extra></extra>",
    )
    plan = go.Scatter(
        x=[planned_kw.get(each.key) or None for each in shown],
        y=rows,
        name="The plan",
        mode="markers",
        showlegend=any(planned_kw.values()),
        marker={"symbol": "diamond", "size": 10, "color": "#009e73"},
        hovertemplate="%{x:,.3f} kW",
    )
    return figure(
        bars,
        plan,
        height=rows_height(len(shown)),
        xaxis={"title": "Reduction (kW)", "fixedrange": True},
        yaxis=name_axis([name(each.key) for each in shown], letters=20),
    )


def _columns(amounts: Sequence[Reduction]) -> np.ndarray:
    return np.array([astuple(each) for each in amounts]).T


def _colour(amount: Reduction) -> str:
    return tint(MUTED, 0.5) if not amount.is_clear else ACCENT if amount.kw > 0 else CONTRAST


def _whiskers(kw: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, Any]:
    return {"array": high - kw, "arrayminus": kw - low, "color": MUTED, "thickness": 1.5}


def _event_axis(hours: Sequence[Hour], zone: str) -> dict[str, Any]:
    """Return an axis of clock hours, if the events share them, with the event's hours shaded."""
    by_clock = [words.hour(each.clock_hour) for each in hours if each.clock_hour is not None]
    counted = [
        {"before": f"−{-each.number}", "event": f"{each.number + 1}"}.get(
            each.part, f"+{each.number + 1}"
        )
        for each in hours
    ]
    is_shared, step = len(by_clock) == len(hours), -(-len(hours) // _MOST_TICKS)
    during = [at for at, each in enumerate(hours) if each.part == "event"]
    edges = {"x0": during[0] - 0.5, "x1": during[-1] + 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    wash = {"fillcolor": tint(MUTED, 0.14), "line": {"width": 0}, "layer": "below"}
    axis = {
        "title": f"Hour ({zone})" if is_shared else "Hours before (−), in and after (+) an event",
        "tickvals": list(range(len(hours)))[::step],
        "ticktext": (by_clock if is_shared else counted)[::step],
        "range": [-0.5, len(hours) - 0.5],
        "fixedrange": True,
        "showgrid": False,
    }
    return {"xaxis": axis, "shapes": [{"type": "rect"} | edges | wash]}
