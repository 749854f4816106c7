"""Load shapes: stacked by end use, compared between kinds of day, and every hour of the record."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.describe.shape import BASE, ESTIMATED, UNMETERED, Band, LoadShape
from analytics.flexibility.plan import clock_time
from analytics.model.arrays import Floats
from analytics.model.clock import MINUTES_A_DAY
from analytics.model.days import DayType, Season
from analytics.model.peak_days import PeakDays
from components.base.words import counted, shortened
from components.charts.figures import (
    ACCENT,
    CATEGORIES,
    MUTED,
    SEQUENTIAL,
    colour_key,
    figure,
    hour_axis,
    tint,
)
from components.overview.charts import DAY_MS

HEIGHT = 400
SMALL_HEIGHT = 320
NEUTRAL = "#737d8c"  # shows in both themes
_BLUE, _YELLOW, _GREEN, _PINK, _SKY, _RED, *_ = CATEGORIES
SIDE_COLOURS = {"heating": _RED, "cooling": _SKY}

_REST = {
    UNMETERED: ("Unmetered", tint(MUTED, 0.6)),
    BASE: ("Estimated base", _BLUE),
    **{name: (f"Estimated {side}", SIDE_COLOURS[side]) for side, name in ESTIMATED.items()},
}
_SEASON_COLOURS = {"winter": _BLUE, "spring": _GREEN, "summer": _RED, "autumn": _YELLOW}
_PEAK_COLOURS = {"hottest": _RED, "coldest": _BLUE, "highest": _PINK, None: _PINK}
_HOVER = "%{y:,.2f} kW (%{customdata[0]:,.2f} to %{customdata[1]:,.2f})"
_BRIGHTEST = 0.995  # the quantile at which the heat map's scale ends, so one spike cannot fade it


def stacked(shape: LoadShape, names: Sequence[str], whole: str, zone: str) -> dict[str, Any]:
    """Return bars of the shape's loads, which have these names, and the use, called `whole`."""
    layers = [
        (band, shortened(name), colour)
        for band, name, colour in zip(shape.loads.values(), names, CATEGORIES, strict=False)
    ]
    layers += [(band, *_REST[name]) for name, band in shape.rest.items()]
    bars = [
        go.Bar(**_values(band), name=name, marker={"color": colour, "line": {"width": 0}})
        for band, name, colour in layers
    ]
    if bars:  # A band would squash the layers, so the range is told on pointing.
        dots = {"mode": "markers", "marker": {"color": NEUTRAL, "size": 5}}
        total = [go.Scatter(**_values(shape.use), name=whole, **dots)]
    else:
        total = [*_range(shape.use), _line(shape.use, whole, ACCENT)]
    net = [_line(shape.net, "Net of generation", NEUTRAL, "dash")] if shape.net else []
    return _by_hour([*bars, *total, *net], HEIGHT, zone, barmode="relative", bargap=0.12)


def seasons(shapes: Mapping[tuple[Season, DayType], Band], zone: str) -> dict[str, Any]:
    """Return a line for each season's weekdays, and a dotted one for its weekends."""
    lines, seen = [], set()
    for (season, day_type), band in shapes.items():
        dash = "dot" if day_type == "weekends" else "solid"
        line = _line(band, season.title(), _SEASON_COLOURS[season], dash)
        hover = f"{season.title()} {day_type}: {_HOVER}<extra></extra>"
        line.update(legendgroup=season, showlegend=season not in seen, hovertemplate=hover)
        lines.append(line)
        seen.add(season)
    return _by_hour(lines, SMALL_HEIGHT, zone)


def peak_days(shapes: Sequence[tuple[PeakDays | None, int, Band]], zone: str) -> dict[str, Any]:
    """Return a line for each kind of peak day, over the mean and the range of all days."""
    (_, days, every), *peaks = shapes
    lines = [*_range(every), _line(every, f"All {counted(days, 'day')}", NEUTRAL)]
    for peak, count, band in peaks:
        ranking = peak.ranking if peak else None
        name = f"{count} {ranking or 'listed'}"
        if peak and ranking == "highest":
            name += " at " + "–".join(clock_time(each % MINUTES_A_DAY) for each in peak.window)
        lines.append(_line(band, name, _PEAK_COLOURS[ranking]))
    return _by_hour(lines, SMALL_HEIGHT, zone)


def heat_map(watts: Floats, first: date, zone: str) -> dict[str, Any]:
    """Return a heat map of days × 24 watts, from the day `first`. An unknown hour is blank."""
    kw = (watts.T / 1000).round(2).astype(np.float32)
    known = np.append(kw[np.isfinite(kw)], 0)
    cells = go.Heatmap(
        z=kw,
        x0=f"{first} 12:00",
        dx=DAY_MS,
        zmin=min(np.quantile(known, 1 - _BRIGHTEST), 0),
        zmax=np.quantile(known, _BRIGHTEST),
        colorscale=SEQUENTIAL,
        colorbar=colour_key("Power (kW)", nticks=5),
        hoverongaps=False,
        hovertemplate="%{x|%a %-d %b %Y}, from %{y:02d}:00<br>%{z:,.2f} kW<extra></extra>",
    )
    return figure(
        cells,
        height=SMALL_HEIGHT,
        margin={"t": 62},
        xaxis={"type": "date", "fixedrange": True, "showgrid": False},
        yaxis=hour_axis(zone) | {"showgrid": False},
    )


def _values(band: Band) -> dict[str, Any]:
    ends = np.column_stack([band.low, band.high]) / 1000
    return {"y": band.mean / 1000, "customdata": ends, "hovertemplate": _HOVER}


def _range(band: Band) -> list[go.Scatter]:
    edge = {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    fill = {"fill": "tonexty", "fillcolor": tint(MUTED, 0.22), "name": "8 days in 10"}
    low = go.Scatter(y=band.low / 1000, showlegend=False, **edge)
    return [low, go.Scatter(y=band.high / 1000, **fill, **edge)]


def _line(band: Band, name: str, colour: str, dash: str = "solid") -> go.Scatter:
    line = {"color": colour, "width": 2, "dash": dash}
    return go.Scatter(**_values(band), name=name, mode="lines", line=line)


def _by_hour(traces: Sequence[Any], height: int, zone: str, **layout: Any) -> dict[str, Any]:
    title = "From %{x:02d}:00: the mean (and 8 days in 10)"
    return figure(
        *traces,
        height=height,
        hovermode="x unified",
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
        xaxis=hour_axis(zone) | {"unifiedhovertitle": {"text": title}},
        yaxis={"title": "Mean power (kW)", "rangemode": "tozero", "fixedrange": True},
        **layout,
    )
