"""A house at a glance: energy, coverage and utility by hour."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from analytics.associations.utility import Utilities
from analytics.model.clock import HOURS
from components.base.words import amount
from components.charts.figures import (
    ACCENT,
    MUTED,
    SEQUENTIAL,
    colour_key,
    figure,
    hour_axis,
    name_axis,
    rows_height,
    tint,
)

MOST_BARS = 12
DAY_MS = 86_400_000
_UTILITY_KEYS = {"iu": "IU (days on)", "eu": "Share of days on", "u": "U (days)", "ftu": "FTU"}


def bars_height(bars: int) -> int:
    """Return the height in pixels of the `largest` chart of this many amounts."""
    return 70 + 26 * min(bars, MOST_BARS)


def largest(amounts: pd.Series[float], unit: str) -> dict[str, Any]:
    """Return bars of amounts by name, given largest first. The smallest share the last bar."""
    names, values = list(amounts.index), amounts.tolist()
    colours = [ACCENT] * len(names)
    if len(names) > MOST_BARS:
        kept = MOST_BARS - 1
        names[kept:], values[kept:] = [f"{len(names) - kept} others"], [sum(values[kept:])]
        colours[kept:] = [MUTED]
    bars = go.Bar(
        x=values,
        orientation="h",
        marker={"color": colours, "cornerradius": 3},
        text=[amount(each) for each in values],
        textposition="outside",
        cliponaxis=False,
        customdata=names,
        hovertemplate=f"%{{customdata}}<br>%{{x:,.2f}} {unit}<extra></extra>",
    )
    return figure(
        bars,
        height=bars_height(len(names)),
        margin={"r": 44},
        xaxis={"title": unit, "fixedrange": True, "nticks": 4},
        yaxis=name_axis(names),
    )


def coverage(hours: NDArray[np.uint8], names: Sequence[str], first: date) -> dict[str, Any]:
    """Return a heat map of the hours observed (channels × days), from the day `first`."""
    cells = go.Heatmap(
        z=hours,
        x0=f"{first} 12:00",
        dx=DAY_MS,
        zmin=0,
        zmax=HOURS,
        ygap=2 if hours.size < 20_000 else 0,  # With gaps, each cell is painted on its own.
        colorscale=[[0, tint(ACCENT, 0.04)], [1, tint(ACCENT, 0.65)]],
        colorbar=colour_key("Hours observed", dtick=12),
        hovertemplate="%{y}, %{x|%a %-d %b %Y}<br>%{z} hours observed<extra></extra>",
    )
    return figure(
        cells,
        height=rows_height(len(names)),
        margin={"t": 62},
        xaxis={"type": "date", "fixedrange": True, "showgrid": False},
        yaxis=name_axis(names),
    )


def utility(found: Utilities, measure: str, names: Mapping[str, str], zone: str) -> dict[str, Any]:
    """Return a heat map of one utility measure (iu, eu, u or ftu), by appliance and hour."""
    days = np.broadcast_to(found.days[:, None], found.iu.shape)
    symbols = "<br>EU %{customdata[2]:.3f} · U %{customdata[3]:.2f} · FTU %{customdata[4]:.3f}"
    cells = go.Heatmap(
        z=np.where(found.observed > 0, getattr(found, measure), np.nan).T,
        customdata=np.stack([found.iu, days, found.eu, found.u, found.ftu]).T.round(4),
        zmin=0,
        zmax=1 if measure in ("eu", "ftu") else max(found.days.max(), 1),
        xgap=1,
        ygap=1,
        colorscale=SEQUENTIAL,
        colorbar=colour_key(_UTILITY_KEYS[measure], nticks=4),
        hoverongaps=False,
        hovertemplate="%{y}, in the hour from %{x:02d}:00"
        "<br>On for %{customdata[0]} of %{customdata[1]} days"
        f"{'' if measure == 'eu' else symbols}<extra></extra>",
    )
    return figure(
        cells,
        height=rows_height(len(found.keys)),
        margin={"t": 62},
        xaxis=hour_axis(zone) | {"showgrid": False, "ticks": ""},
        yaxis=name_axis([names[key] for key in found.keys]),
    )
