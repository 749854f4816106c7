"""Daily energy against outdoor temperature, with the fitted response, in the zone's own degrees."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.describe.response import Daily, Response, Slope
from analytics.model.arrays import Mask
from analytics.model.clock import is_in_us
from analytics.model.temperature import F_PER_C, degree_unit, in_degrees
from components.base import words
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, tint
from components.overview.shapes import SMALL_HEIGHT


def chart(daily: Daily, chosen: Mask, response: Response | None, zone: str) -> dict[str, Any]:
    """Return a point for each day, with those not `chosen` in grey, and the response's line."""
    unit, dates = degree_unit(zone), daily.days.astype("datetime64[D]").astype(str)
    is_known = np.isfinite(daily.kwh + daily.celsius)
    hover = f"%{{customdata}}<br>%{{y:,.1f}} kWh at %{{x:.1f}} {unit}<extra></extra>"
    kinds = ("Other days", ~chosen, tint(MUTED, 0.45)), ("Chosen days", chosen, tint(ACCENT, 0.6))
    traces = [
        go.Scatter(
            x=in_degrees(daily.celsius[days & is_known], zone),
            y=daily.kwh[days & is_known],
            customdata=dates[days & is_known],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 5},
            hovertemplate=hover,
        )
        for name, days, colour in kinds
        if (days & is_known).any()
    ]
    if response and response.slopes:
        balances = [each.balance_c for each in response.slopes]
        corners = np.sort([response.celsius.min(), *balances, response.celsius.max()])
        x, kwh = in_degrees(corners, zone), response.kwh(corners)
        swing = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
        if response.darkness_kwh:
            fill = {"fill": "tonexty", "fillcolor": tint(CONTRAST, 0.18), "name": "By day length"}
            traces += [
                go.Scatter(x=x, y=kwh - response.darkness_kwh, showlegend=False, **swing),
                go.Scatter(x=x, y=kwh + response.darkness_kwh, **fill, **swing),
            ]
        line = {"color": CONTRAST, "width": 2.5}
        traces.append(go.Scatter(x=x, y=kwh, name="Fit", mode="lines", line=line, hoverinfo="skip"))
    return figure(
        *traces,
        height=SMALL_HEIGHT,
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
        xaxis={"title": f"Daily mean outdoor temperature ({unit})", "fixedrange": True},
        yaxis={"title": "Energy (kWh a day)", "rangemode": "tozero", "fixedrange": True},
    )


def sentences(response: Response | None, zone: str) -> list[str]:
    """Return what the response says, if it has a slope."""
    if not response or not response.slopes:
        return []
    days = words.counted(len(response.celsius), "day")
    return [
        *(_slope(each, response, zone) for each in response.slopes),
        f"The base is {words.amount(response.base_kwh)} kWh a day. R² is "
        f"{response.r_squared:.2f}, over {days}.",
    ]


def _slope(slope: Slope, response: Response, zone: str) -> str:
    unit, per_degree = degree_unit(zone), F_PER_C if is_in_us(zone) else 1
    mean, low, high = (
        f"{each / per_degree:.2f}" for each in (slope.kwh_per_degree, *slope.interval)
    )
    balance = in_degrees(np.array(slope.balance_c), zone)
    assumed = "an assumed " * slope.is_assumed
    share = slope.kwh(response.celsius).mean() / response.mean_kwh
    return (
        f"Estimated {slope.side} is {words.percent(share)} of the energy: {mean} kWh a day "
        f"({low} to {high}) for each {unit} {'below' if slope.side == 'heating' else 'above'} "
        f"{assumed}{round(float(balance), 0 if is_in_us(zone) else 1):g} {unit}."
    )
