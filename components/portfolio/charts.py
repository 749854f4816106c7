"""The chosen houses' days against the target, and houses' average days."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.model.clock import to_date
from analytics.portfolio.target import HouseSelection
from components.base.words import shortened, span
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, hour_axis, tint
from components.portfolio.columns import WINDOW

HEIGHT = 280


def daily_total(selection: HouseSelection) -> dict[str, Any]:
    """Return bars of the chosen houses' total kW on each day, against the target."""
    has_target = np.isfinite(selection.target_kw)
    level = selection.target_kw if has_target else selection.dependable_kw
    days, total = selection.days.astype("datetime64[D]").astype(str), selection.total_kw
    met = selection.reaches(level)
    bars = [
        go.Bar(
            x=days[which],
            y=total[which],
            name=f"{name} ({which.sum():,})",
            width=0.85 * 86_400_000,
            marker={"color": colour, "line": {"width": 0}},
            hovertemplate="%{x|%a %-d %b %Y}: %{y:,.2f} kW<extra></extra>",
        )
        for which, name, colour in ((met, "Days met", ACCENT), (~met, "Days short", CONTRAST))
    ]
    line = go.Scatter(
        x=days[[0, -1]],
        y=[level, level],
        mode="lines",
        name=f"{'Target' if has_target else 'Dependable'}: {level:,.2f} kW",
        line={"color": "#e03131", "width": 1.5, "dash": "dash"},
        hoverinfo="skip",
    )
    return figure(
        *bars,
        line,
        height=HEIGHT,
        barmode="overlay",
        xaxis={"type": "date", "showgrid": False, "tickformat": "%-d %b\n%Y"},
        yaxis={"title": "Out of the window (kW)", "rangemode": "tozero", "fixedrange": True},
    )


def average_days(profiles: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Return a line for each house's average day, given as 24 values in kW by its name."""
    lines = [
        go.Scatter(
            x=list(range(24)),
            y=list(kw),
            name=shortened(name, 32),
            mode="lines",
            line={"width": 2},
            hovertemplate="%{y:,.2f} kW",
        )
        for name, kw in profiles.items()
    ]
    edges = {"x0": WINDOW.start / 60 - 0.5, "x1": WINDOW.end / 60 - 0.5, "y0": 0, "y1": 1}
    wash = {"yref": "paper", "fillcolor": tint(MUTED, 0.18), "line": {"width": 0}, "layer": "below"}
    return figure(
        *lines,
        height=HEIGHT + 20,
        showlegend=True,
        hovermode="x unified",
        shapes=[{"type": "rect", "name": "Peak window", "showlegend": True} | edges | wash],
        xaxis=hour_axis("each house’s own"),
        yaxis={"title": "Mean use (kW)", "rangemode": "tozero", "fixedrange": True},
    )


def day_span(selection: HouseSelection) -> str:
    """Return the first and last of the days that the chosen houses share, in words."""
    return span(to_date(selection.days[0]), to_date(selection.days[-1]))
