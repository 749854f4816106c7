"""An outlook as a sentence, a chart and a table of its backtest."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import html
from dash.development.base_component import Component

from analytics.model.clock import HOURS, to_date
from analytics.prediction.day_ahead.backtest import Backtest, Score
from analytics.prediction.day_ahead.model import Forecast
from components.base import words
from components.base.blocks import plain_table
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, tint

HEIGHT = 300
DAYS_SHOWN = 5  # with tomorrow

_PEAK_DAYS = {"hottest": "Hottest days", "coldest": "Coldest days", "highest": "Highest days"}


def answer(tomorrow: Forecast, subject: str) -> list[Any]:
    """Return a sentence on the peak and the energy of a one-day forecast of `subject`."""
    kw, day = tomorrow.forecast_kw[0], words.day(to_date(tomorrow.days[0]))
    if np.isnan(kw).all():
        return [f"There are too few recent readings to forecast {subject} on {day}."]
    hour = int(np.nanargmax(kw))
    low, high = tomorrow.low_kw[0, hour], tomorrow.high_kw[0, hour]
    within = f" ({words.amount(low)} to {words.amount(high)} kW)" if np.isfinite(high) else ""
    energy = f", and use {words.amount(kw.sum())} kWh" if np.isfinite(kw).all() else ""
    return [
        f"On {day}, {subject} should peak at ",
        html.Strong(f"{words.amount(kw[hour])} kW"),
        f"{within} in the hour from {words.hour(hour)}{energy}.",
    ]


def last_days(forecast: Forecast, zone: str) -> dict[str, Any]:
    """Return a chart of tomorrow and the days before it: metered, forecast and ten-day mean."""
    shown = forecast.since(forecast.days.stop - DAYS_SHOWN)
    hours = np.arange(shown.days.start * HOURS, shown.days.stop * HOURS)
    times = hours.astype("datetime64[h]").astype("datetime64[m]").astype(str)

    def line(
        kw: Any, name: str, colour: str, width: float, dash: str = "solid", **more: Any
    ) -> Any:
        style = {"color": colour, "width": width, "dash": dash}
        hover = "%{y:,.2f} kW"
        return go.Scatter(
            x=times, y=kw.ravel(), name=name, mode="lines", line=style, hovertemplate=hover, **more
        )

    band = line(shown.high_kw, "Range", ACCENT, 0, fill="tonexty", fillcolor=tint(ACCENT, 0.18))
    band.update(customdata=shown.low_kw.ravel(), hovertemplate="%{customdata:,.2f} to %{y:,.2f} kW")
    floor = line(shown.low_kw, "Low", ACCENT, 0, showlegend=False, hoverinfo="skip")
    floor.update(hovertemplate=None)
    edges = {"x0": times[-HOURS], "x1": times[-1], "y0": 0, "y1": 1, "yref": "paper"}
    wash = {"fillcolor": tint(MUTED, 0.14), "line": {"width": 0}, "layer": "below"}
    return figure(
        floor,
        band,
        line(shown.ten_day_kw, "Ten-day mean", MUTED, 1.5, "dot"),
        line(shown.actual_kw, "Metered", CONTRAST, 1.5),
        line(shown.forecast_kw, "Forecast", ACCENT, 2),
        height=HEIGHT,
        hovermode="x unified",
        legend={"traceorder": "reversed"},
        shapes=[{"type": "rect"} | edges | wash],
        xaxis={
            "type": "date",
            "title": f"Time ({zone})",
            "tickformat": "%a\n%-d %b",
            "hoverformat": "%a %-d %b, %H:%M",
            "dtick": 86_400_000,
        },
        yaxis={"title": "Use (kW)", "rangemode": "tozero", "fixedrange": True},
    )


def backtest_table(scores: Backtest) -> Component:
    """Return the errors beside the ten-day mean's, or a sentence if no day could be scored."""
    if not scores.all_days.hours:
        return html.Div("There are too few days for a backtest.", className="quiet")
    headings = ["Backtest", "Mean use", "Forecast’s error", "Ten-day mean’s", "Hours in the range"]
    rows = [_row("All days", scores.all_days), _row(_PEAK_DAYS[scores.ranking], scores.peak_days)]
    return plain_table("Backtest", headings, [each for each in rows if each])


def _row(title: str, score: Score) -> list[str]:
    if not score.hours:
        return []
    kw = (
        f"{words.amount(each)} kW" for each in (score.mean_kw, score.rmse_kw, score.ten_day_rmse_kw)
    )
    return [f"{title} ({score.days:,})", *kw, f"{words.percent(score.in_range)} of {score.hours:,}"]
