"""The replay's charts."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.flexibility.bills import Billing
from analytics.flexibility.dependable import DEPENDABLE_QUANTILE
from analytics.flexibility.impact import LoadImpact
from analytics.flexibility.plan import SLOT_MINUTES, clock_time
from analytics.model.arrays import Floats
from components.base.units import kw
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, name_axis, tint

HEIGHT = 320
BAR_WIDTH = 0.8  # in rows. Plotly would widen bars to fill the rows between those of one colour.


def profile_chart(impact: LoadImpact, zone: str) -> dict[str, Any]:
    """Return a figure of the average day in kW, as it was and under the plan."""
    before, after = impact.baseline_kw.mean(axis=0), impact.planned_kw.mean(axis=0)
    filled = {"fill": "tozeroy", "fillcolor": tint(MUTED, 0.25)}
    return _around_window(
        impact,
        zone,
        "Metered load (kW)",
        _steps(impact, before, "As it was", MUTED, "%{y:.2f} kW", **filled),
        _steps(impact, after, "Under the plan", ACCENT, "%{y:.2f} kW"),
    )


def price_chart(impact: LoadImpact, billing: Billing, zone: str) -> dict[str, Any]:
    """Return a figure of the flat and the mean time-of-use price per kWh through the day."""
    tariff, prices = billing.tariff, billing.prices(impact).mean(axis=0)
    return _around_window(
        impact,
        zone,
        f"Price ({tariff.currency} per kWh)",
        _steps(impact, np.full_like(prices, tariff.flat), "Flat", MUTED, "%{y:.4~f}"),
        _steps(impact, prices, "Time of use, mean of the days", ACCENT, "%{y:.4~f}"),
        height=240,
    )


def spread_chart(impact: LoadImpact) -> dict[str, Any]:
    """Return a figure of the share of days on which each reduction in kW is reached."""
    reached = np.sort(impact.reduction_kw)[::-1]
    days = len(reached) - np.searchsorted(reached[::-1], reached)
    curve = go.Scatter(
        x=np.arange(len(reached) + 1) / len(reached),
        y=np.append(reached[0], reached),
        customdata=np.append(days[0], days),
        mode="lines",
        line={"color": ACCENT, "shape": "vh"},
        fill="tozeroy",
        fillcolor=tint(ACCENT, 0.15),
        hovertemplate=f"%{{y:.2f}} kW or more on %{{customdata}} of {len(reached):,} days"
        "<extra></extra>",
        showlegend=False,
    )
    mean = go.Scatter(
        x=[0, 1],
        y=[impact.mean_kw] * 2,
        mode="lines",
        line={"color": MUTED, "dash": "dash", "width": 1.5},
        name=f"Mean, {kw(impact.mean_kw)}",
        hoverinfo="skip",
    )
    dependable = go.Scatter(
        x=[1 - DEPENDABLE_QUANTILE],
        y=[impact.dependable_kw],
        mode="markers",
        marker={"color": CONTRAST, "size": 10},
        name=f"Dependable, {kw(impact.dependable_kw)}",
        hoverinfo="skip",
        cliponaxis=False,
    )
    shares = {"title": "Share of days that reach it", "tickformat": ".0%", "range": [0, 1]}
    return figure(
        curve,
        mean,
        dependable,
        height=HEIGHT,
        xaxis=shares | {"fixedrange": True},
        yaxis={"title": "Reduction (kW)", "rangemode": "nonnegative", "fixedrange": True},
        legend={"traceorder": "normal"},
    )


def load_chart(shown: pd.DataFrame) -> dict[str, Any]:
    """Return bars of mean kW in the window, each with the range that holds 8 days in 10."""
    bars = [
        go.Bar(
            x=rows["mean_kw"].tolist(),
            y=rows.index.tolist(),
            customdata=rows[["appliance", "low_kw", "high_kw"]].to_numpy(),
            orientation="h",
            width=BAR_WIDTH,
            name=name,
            marker={"color": colour},
            hovertemplate="%{customdata[0]}: %{x:.3f} kW on average<br>%{customdata[1]:.3f} to "
            "%{customdata[2]:.3f} kW on 8 days in 10<extra></extra>",
        )
        for name, colour, rows in (
            ("Can move", ACCENT, shown[~shown["is_fixed"]]),
            ("Fixed", tint(MUTED, 0.6), shown[shown["is_fixed"]]),
        )
    ]
    ranges = go.Scatter(
        x=[x for ends in shown[["low_kw", "high_kw"]].to_numpy() for x in (*ends, None)],
        y=np.repeat(shown.index, 3).tolist(),
        mode="lines+markers",
        line={"color": CONTRAST, "width": 1.5},
        marker={"symbol": "line-ns-open", "size": 7},
        name="Range on 8 days in 10",
        hoverinfo="skip",
    )
    return figure(
        *bars,
        ranges,
        height=100 + 26 * max(len(shown), 2),
        barmode="overlay",
        xaxis={"title": "Mean load (kW)", "rangemode": "tozero", "fixedrange": True},
        yaxis=name_axis(shown["appliance"].tolist()),
    )


def _steps(
    impact: LoadImpact, values: Floats, name: str, colour: str, hover: str, **look: Any
) -> go.Scatter:
    """Each half hour's value is drawn across it."""
    times = [f"{clock_time(at)} to {clock_time(at + SLOT_MINUTES)}" for at in impact.slot_starts]
    return go.Scatter(
        x=np.append(impact.slot_starts, impact.slot_starts[-1] + SLOT_MINUTES),
        y=np.append(values, values[-1]),
        text=[*times, times[-1]],
        name=name,
        mode="lines",
        line={"color": colour, "shape": "hv", "width": 2},
        hovertemplate=f"%{{text}}: {hover}",
        **look,
    )


def _around_window(
    impact: LoadImpact, zone: str, measure: str, *traces: go.Scatter, height: int = HEIGHT
) -> dict[str, Any]:
    clock, inside = impact.slot_starts, impact.window_slots
    ticks = clock[clock % 240 == 0].tolist()
    window = {"type": "rect", "x0": clock[inside.start], "x1": clock[inside.stop]}
    band = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    look = {"fillcolor": tint(CONTRAST, 0.14), "name": "Peak window", "showlegend": True}
    return figure(
        *traces,
        height=height,
        shapes=[window | band | look],
        hovermode="closest",
        hoverdistance=-1,
        xaxis={
            "title": f"Time of day ({zone})",
            "tickvals": ticks,
            "ticktext": [*map(clock_time, ticks)],
            "fixedrange": True,
        },
        yaxis={"title": measure, "rangemode": "tozero", "fixedrange": True},
        legend={"traceorder": "normal"},
    )
