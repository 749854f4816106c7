"""A programme's hours, the chosen houses' days, and load shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.flexibility.plan import EventWindow
from analytics.model.clock import HOURS, to_date
from analytics.portfolio.demand import GroupDemand
from analytics.portfolio.programme import Reduction
from analytics.portfolio.target import Selection
from components.base import words
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, hour_axis, tint

HEIGHT = 300
_HOURS_BEFORE = 4  # of the window, at which a replayed day and its chart begin
_FEWEST_HOURS = 12  # It ends once nothing more returns.


def reductions(
    total: Reduction, end_uses: Sequence[Reduction], window: EventWindow, zone: str
) -> dict[str, Any]:
    """Return each hour's kW a participant, stacked by end use, with the total's interval."""
    hours = [(window.hours[0] - _HOURS_BEFORE + each) % HOURS for each in range(HOURS)]
    while len(hours) > _FEWEST_HOURS and not any(total.hours[each].kw for each in hours[-2:]):
        hours.pop()
    labels = list(map(words.hour, hours))
    bars = [
        go.Bar(
            x=labels,
            y=[part.hours[each].kw for each in hours],
            name=end_use_name(part.name),
            marker={"line": {"width": 0}},
            hovertemplate="%{y:,.3f} kW",
        )
        for part in end_uses
    ]
    kw, low, high = np.array([astuple(total.hours[each]) for each in hours]).T
    interval = {"array": high - kw, "arrayminus": kw - low, "color": MUTED, "thickness": 1.5}
    means = go.Scatter(
        x=labels,
        y=np.where(high > low, kw, np.nan),
        name="Total, with its 90% interval",
        mode="markers",
        marker={"color": MUTED, "size": 7},
        error_y=interval,
        customdata=np.column_stack([low, high]),
        hovertemplate="%{y:,.3f} kW (%{customdata[0]:,.3f} to %{customdata[1]:,.3f})",
    )
    ticks = {"type": "category", "tickvals": labels[::2]}
    return figure(
        *bars,
        means,
        height=HEIGHT,
        barmode="relative",
        showlegend=True,
        hovermode="x unified",
        shapes=[_wash(_HOURS_BEFORE, len(window.hours))],
        xaxis={"title": f"Hour from ({zone})", "fixedrange": True, **ticks},
        yaxis={"title": "Shed, or returning (kW a participant)", "fixedrange": True},
    )


def end_use_name(name: str) -> str:
    """Return an end use as a label, such as "Estimated cooling"."""
    bare = name.strip("()")
    return bare[0].upper() + bare[1:]


def scored_days(selection: Selection) -> dict[str, Any]:
    """Return bars of the kW in each day's test of the chosen houses, against the target."""
    days = np.array([words.day(to_date(each)) for each in selection.days])
    met, level = selection.is_met, selection.target_kw
    bars = [
        go.Bar(
            x=days[which],
            y=selection.test_kw[which],
            name=f"{name} ({which.sum():,})",
            marker={"color": colour, "line": {"width": 0}},
            hovertemplate="%{x}: %{y:,.2f} kW<extra></extra>",
        )
        for which, name, colour in ((met, "Days met", ACCENT), (~met, "Days short", CONTRAST))
    ]
    line = go.Scatter(
        x=days[[0, -1]],
        y=[level, level],
        mode="lines",
        name=f"Target: {level:,g} kW",
        line={"color": "#e03131", "width": 1.5, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure(
        *bars,
        line,
        height=HEIGHT,
        barmode="overlay",
        xaxis={"type": "category", "categoryarray": days, "fixedrange": True},
        yaxis={"title": "Shed in the window (kW)", "rangemode": "tozero", "fixedrange": True},
    )


def load_shape(demand: GroupDemand, window: EventWindow, zone: str) -> dict[str, Any]:
    """Return the group's average day with its range over days, and its average peak day."""
    edge = {"x": list(range(HOURS)), "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    fill = {"fill": "tonexty", "fillcolor": tint(ACCENT, 0.15)}
    return _day_chart(
        window,
        zone,
        "Use (kW a house)",
        go.Scatter(**edge, y=demand.low_kw, showlegend=False),
        go.Scatter(**edge, **fill, y=demand.high_kw, name="8 days in 10"),
        _line("Average day", demand.mean_kw, ACCENT),
        _line("Peak days", demand.peak_day_kw, CONTRAST),
    )


def average_days(profiles: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Return a line for each house's average day, given as 24 values in kW by its name."""
    lines = (_line(words.shortened(name, 32), kw) for name, kw in profiles.items())
    return _day_chart(EventWindow(), "each house’s own", "Mean use (kW)", *lines)


def _line(name: str, kw: Sequence[float], colour: str | None = None) -> go.Scatter:
    return go.Scatter(
        x=list(range(HOURS)),
        y=list(kw),
        name=name,
        mode="lines",
        line={"width": 2, "color": colour},
        hovertemplate="%{y:,.2f} kW",
    )


def _day_chart(window: EventWindow, zone: str, title: str, *lines: go.Scatter) -> dict[str, Any]:
    first, hours = window.hours[0], len(window.hours)
    return figure(
        *lines,
        height=HEIGHT,
        showlegend=True,
        hovermode="x unified",
        # The second shows only where the window passes midnight.
        shapes=[_wash(first, hours), _wash(first - HOURS, hours) | {"showlegend": False}],
        xaxis=hour_axis(zone),
        yaxis={"title": title, "rangemode": "tozero", "fixedrange": True},
    )


def _wash(first: int, hours: int) -> dict[str, Any]:
    edges = {"x0": first - 0.5, "x1": first + hours - 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    look = {"fillcolor": tint(MUTED, 0.18), "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", "name": "Peak window", "showlegend": True} | edges | look
