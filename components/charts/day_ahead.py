"""Tomorrow's hourly kW of a house or a group, and its backtest beside the ten-day mean."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from dash import html
from dash.development.base_component import Component

from analytics.model.temperature import degree_unit, in_degrees
from analytics.prediction.day_ahead.backtest import Score
from analytics.prediction.day_ahead.outlook import Outlook
from analytics.prediction.day_ahead.ten_day import WITHIN_DAYS
from components.base import words
from components.base.blocks import plain_table, term
from components.charts.figures import ACCENT, CONTRAST, figure, hour_axis, tint

HEIGHT = 280

_IDLE_KW = 0.0005  # which rounds to no watts
_PEAK_DAYS = {"hottest": "hottest day", "coldest": "coldest day", "highest": "peak day"}
_ERROR = "The root mean square error of the hourly kW."
_TEN_DAY = "The mean of the last ten weekdays, or weekend days, at the same hour."
_RANGE = "It runs from the 10th to the 90th percentile, so it should hold about 80% of hours."


def title(hours: pd.DataFrame) -> str:
    """Return a heading that names the day of these rows of `day_ahead`."""
    first = hours["time"].iloc[0]
    return f"Tomorrow, {first:%A} {words.day(first)}"


def sentence(name: str, hours: pd.DataFrame) -> str:
    """Return the expected peak with its range and hour, and the energy, from a day's rows."""
    expected = hours["forecast_kw"]
    if expected.isna().all():
        return f"{name} has no forecast, as it has no readings in the last {WITHIN_DAYS} days."
    if expected.abs().max() < _IDLE_KW:
        return f"{name} is expected to draw nothing."
    peak = hours.iloc[expected.argmax()]
    kw, low, high = (
        _kw(peak[each], expected.abs().max()) for each in ("forecast_kw", "low_kw", "high_kw")
    )
    within = "" if np.isnan(peak["low_kw"]) else f" (range {low} to {high})"
    said = f"{name} is expected to peak at {kw} kW{within} in the hour from {peak['time']:%H:%M}"
    if missing := int(expected.isna().sum()):
        return f"{said}. For lack of readings, {words.counted(missing, 'hour')} cannot be forecast."
    return f"{said}, and to use {words.amount(expected.sum())} kWh."


def basis(outlook: Outlook, zone: str) -> str:
    """Return which day is forecast, and whether a temperature forecast was used."""
    if np.isfinite(mean := in_degrees(outlook.celsius, zone)[-1]):
        weather = (
            f"It uses the temperature forecast, whose mean is {mean:z.0f} {degree_unit(zone)}."
        )
    elif np.isfinite(outlook.celsius).any():
        weather = "The weather ends before it, so no temperature forecast is used."
    else:
        weather = "No outdoor temperature is known, so none is used."
    return f"The day after the data. {weather}"


def chart(hours: pd.DataFrame, zone: str) -> dict[str, Any]:
    """Return a figure of a day's forecast within its range, beside the ten-day mean."""
    x, value = hours["time"].dt.hour.tolist(), "%{y:.3f}"

    def line(column: str, name: str, **style: Any) -> go.Scatter:
        style.setdefault("hovertemplate", f"{value} kW")
        return go.Scatter(x=x, y=hours[column].tolist(), name=name, mode="lines", **style)

    return figure(
        line("low_kw", "", line={"width": 0}, showlegend=False, hoverinfo="skip", hovertemplate=""),
        line(
            "high_kw",
            "80% range",
            line={"width": 0},
            fill="tonexty",
            fillcolor=tint(ACCENT, 0.2),
            customdata=hours["low_kw"].tolist(),
            hovertemplate=f"%{{customdata:.3f}} to {value} kW",
        ),
        line("ten_day_kw", "Ten-day mean", line={"color": CONTRAST, "width": 1.5, "dash": "dot"}),
        line("forecast_kw", "Forecast", line={"color": ACCENT, "width": 2.5}),
        height=HEIGHT,
        hovermode="x unified",
        legend={"traceorder": "reversed"},
        xaxis=hour_axis(zone),
        yaxis={"title": "Load (kW)", "rangemode": "tozero", "fixedrange": True},
    )


def backtest(outlook: Outlook) -> list[Component]:
    """Return the past forecasts' errors beside the ten-day mean's, on all days and on peak days."""
    found = outlook.backtest
    scores, scale = (found.all_days, found.peak_days), found.all_days.rmse_kw
    if not found.all_days.hours:
        return [html.P("Too few days have readings to test past forecasts.", className="quiet")]

    def row(label: Any, measure: str) -> list[Any]:
        return [label, *(f"{_kw(getattr(each, measure), scale)} kW" for each in scores)]

    rows = [
        row("Mean load", "mean_kw"),
        row(term("Forecast’s error", _ERROR), "rmse_kw"),
        row(term("Ten-day mean’s error", _TEN_DAY), "ten_day_rmse_kw"),
        ["Difference", *map(_against, scores)],
        [
            term("Hours in the range", _RANGE),
            *(f"{words.percent(each.in_range)} of {each.hours:,}" for each in scores),
        ],
    ]
    kinds = "day", _PEAK_DAYS[found.ranking]
    days = (words.counted(each.days, kind) for each, kind in zip(scores, kinds, strict=True))
    table = plain_table("Backtest", ["Backtest", *days], rows)
    said = "Each day was forecast at midnight, from the days before"
    if np.isfinite(outlook.celsius[:-1]).any():
        said += " and its observed temperature"
    return [table, html.P(f"{said}.", className="quiet")]


def _against(score: Score) -> str:
    if not np.isfinite(score.error_ratio):
        return words.DASH
    change = round(100 * (score.error_ratio - 1))
    return f"{abs(change)}% {'more' if change > 0 else 'less'} error" if change else "None"


def _kw(kw: float, scale: float) -> str:
    """Figures that are read together get the decimals that suit their `scale`, in kW."""
    return f"{kw:z,.{1 if abs(scale) >= 10 else 2 if abs(scale) >= 0.1 else 3}f}"
