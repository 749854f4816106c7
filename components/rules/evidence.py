"""One rule's evidence: its counts, its history, its calendar and its minutes."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from dash import html
from dash.development.base_component import Component

from analytics.associations.evidence import DayOutcome, Evidence, RuleHistory
from analytics.associations.factors import Factor, unit
from analytics.associations.follow_on.evidence import FollowOnEvidence
from analytics.associations.kernels import RECENT_DAYS
from analytics.associations.pairs.evidence import JointEvidence
from analytics.associations.presets import Status
from analytics.model.arrays import Watts
from analytics.model.house import Appliance
from components.base import words
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, tint
from components.rules.charts import Figure

_WEEKS = 54  # the most that a year touches
_BAND = 9  # rows for each year: its seven weekdays, and a gap
_TRACES = ACCENT, CONTRAST, "#009e73", "#cc79a7", "#56b4e9", MUTED
_GAP = 0.15  # of each trace's room, which is left empty below it
_COLOURS = {
    DayOutcome.HELD: ACCENT,
    DayOutcome.PARTLY: tint(ACCENT, 0.5),
    DayOutcome.FAILED: CONTRAST,
    DayOutcome.CONSEQUENT_ONLY: tint(MUTED, 0.65),
    DayOutcome.NEITHER: tint(MUTED, 0.3),
    DayOutcome.AWAY: tint("#009e73", 0.3),
    DayOutcome.EVENT: tint("#cc79a7", 0.4),
    DayOutcome.UNOBSERVED: tint(MUTED, 0.08),
    DayOutcome.NOT_SELECTED: tint(MUTED, 0.08),
}
_KEY_LETTERS = 30  # The key has several columns while no label is longer.


def four_counts(x: str, y: str, counts: Sequence[int], factor: Factor) -> Component:
    """Return a 2 × 2 table for appliances named x and y: both on, only x, only y, neither."""
    cells = [
        html.Td(f"{count:,}", className=look)
        for count, look in zip(counts, ("held", "failed", "", ""), strict=True)
    ]
    head = [f"{sum(counts):,} {unit(factor)} observed", f"{y} on", f"{y} off"]
    rows = [
        html.Tr([html.Th(each, scope="col") for each in head]),
        html.Tr([html.Th(f"{x} on", scope="row"), *cells[:2]]),
        html.Tr([html.Th(f"{x} off", scope="row"), *cells[2:]]),
    ]
    return html.Table(html.Tbody(rows), className="four-counts")


def history_text(history: RuleHistory, names: Mapping[str, str]) -> str:
    """Return when a rule was seen and how it has fared lately, in sentences."""
    if history.first_day is None or history.last_day is None:
        return "They were never on together."
    period = f"Seen together: {words.span(history.first_day, history.last_day)}."
    if history.status is Status.METER_STOPPED:
        stopped = words.listed([names[key] for key in history.stopped])
        return f"{period} Readings of {stopped} have stopped, so the habit may well go on unseen."
    if history.status is Status.TOO_SHORT:
        days = words.counted(history.recent_days + history.earlier_days, "day")
        return f"{period} A trend needs {2 * RECENT_DAYS} observed days, and there are {days}."
    return (
        f"{period} Together on {history.recent_together} of the last {history.recent_days} "
        f"observed days, and on {history.earlier_together:,} of the "
        f"{history.earlier_days:,} before."
    )


def over_time(found: Evidence | FollowOnEvidence | JointEvidence, factor: Factor) -> Figure:
    """Return a figure of a rule's confidence in each week or month, with its interval."""
    periods = found.over_time
    measure = "Share of days" if isinstance(found, JointEvidence) else "Confidence"
    counted = unit(factor)
    if isinstance(found, FollowOnEvidence):
        measure, counted = "Share", "uses"
    start, share = periods["start"].to_numpy(), periods["confidence"].to_numpy()
    when = "%{x|%b %Y}" if found.period == "month" else "Week of %{x|%-d %b %Y}"
    points = go.Scatter(
        x=start,
        y=share,
        mode="lines+markers",
        line={"color": ACCENT, "width": 1.5},
        error_y={
            "array": periods["high"].to_numpy() - share,
            "arrayminus": share - periods["low"].to_numpy(),
            "color": tint(ACCENT, 0.25),
            "thickness": 4,
            "width": 0,
        },
        customdata=periods[["together", "antecedent"]].to_numpy(),
        hovertemplate=f"{when}: %{{y:.0%}}, %{{customdata[0]}} of %{{customdata[1]}} {counted}"
        "<extra></extra>",
    )
    # A period in which the first was never on has no confidence, but belongs on the axis.
    idle = go.Scatter(
        x=start[np.isnan(share)],
        y=np.zeros(np.isnan(share).sum()),
        mode="markers",
        marker={"symbol": "x-thin", "line": {"color": MUTED, "width": 1.5}},
        hovertemplate=f"{when}: no {counted} to count<extra></extra>",
    )
    return figure(
        points,
        idle,
        height=190,
        showlegend=False,
        xaxis={"type": "date", "fixedrange": True, "showgrid": False},
        yaxis={
            "title": f"{measure} by {found.period}",
            "tickformat": ".0%",
            "range": [-0.06, 1.06],
            "fixedrange": True,
        },
    )


def calendar(days: pd.DataFrame, narrow: bool, names: Mapping[DayOutcome, str]) -> Figure:
    """Return a calendar of each day's outcome. A long record has a band for each year."""
    dates = pd.DatetimeIndex(days["day"])
    weekday, is_long = dates.day_of_week.to_numpy(), len(dates) > 7 * (_WEEKS - 1)
    band = (dates.year - dates.year[0]).to_numpy() * is_long
    into = dates.dayofyear.to_numpy() - 1 if is_long else np.arange(len(dates))
    at = band * _BAND + weekday, (into - weekday + 6) // 7
    codes = np.full((band[-1] * _BAND + 7, max(at[1].max() + 1, 26)), np.nan)
    ids, hovers = np.full((2, *codes.shape), None)
    outcomes = pd.Categorical(days["outcome"], [each.value for each in _COLOURS]).codes
    labels, colours = [names[each] for each in _COLOURS], list(_COLOURS.values())
    codes[at], ids[at], hovers[at] = outcomes, days["day"], np.array(labels)[outcomes]
    cells = go.Heatmap(
        z=codes,
        zmin=0,
        zmax=len(colours) - 1,
        colorscale=list(colours),
        text=ids,
        hovertext=hovers,
        hovertemplate="%{text}: %{hovertext}<extra></extra>",
        hoverongaps=False,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    key = [
        go.Scatter(
            x=[None],
            y=[None],
            mode="markers",
            name=f"{labels[code]} ({words.counted(count, 'day')})",
            marker={"symbol": "square", "size": 10, "color": colours[code]},
        )
        for code, count in zip(*np.unique(outcomes, return_counts=True), strict=True)
    ]
    firsts = np.flatnonzero((dates.day == 1) | (np.arange(len(dates)) == 0) & (dates.day < 15))
    months = {f"{dates[each]:%b}": at[1][each] for each in firsts[::-1]}
    if is_long:
        rows = {str(dates.year[0] + each): each * _BAND + 3 for each in range(band[-1] + 1)}
    else:
        rows = {"Mon": 0, "Wed": 2, "Fri": 4, "Sun": 6}
    fixed = {"fixedrange": True, "showgrid": False, "tickangle": 0}
    is_listed = narrow or max(map(len, labels)) > _KEY_LETTERS
    return figure(
        cells,
        *key,
        height=len(codes) * (11 if is_long else 14) + (50 + 20 * len(key) if is_listed else 90),
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False, "maxheight": 1},
        xaxis=fixed | {"tickvals": list(months.values()), "ticktext": list(months)},
        yaxis=fixed
        | {"tickvals": list(rows.values()), "ticktext": list(rows), "autorange": "reversed"},
    )


def traces(
    day: date,
    clock: Any,
    shown: Sequence[tuple[str, Appliance, Watts]],
    hour: int | None,
    zone: str,
) -> Figure:
    """Return a figure of some appliances' power through a day, with the rule's hour shaded.

    `clock` has each minute's local time, and `shown` each appliance's name, settings and W.
    """
    times = np.datetime_as_string(clock)
    lines, shapes, axes = [], [], {}
    for at, (name, appliance, watts) in enumerate(shown):
        axis, colour = str(at + 1) if at else "", _TRACES[at % len(_TRACES)]
        top = 1 - at / (len(shown) - _GAP)
        domain = [max(top - (1 - _GAP) / (len(shown) - _GAP), 0), top]
        is_state = appliance.channel.is_state
        label = "" if is_state else f" (on above {appliance.threshold_w:,g} W)"
        lines.append(
            go.Scatter(
                x=times,
                y=watts.astype(np.float64).round(1),
                yaxis=f"y{axis}",
                name=words.shortened(name, 30) + label,
                mode="lines",
                line={"color": colour, "width": 1.3, "shape": "hv"},
                hovertemplate=f"%{{x|%H:%M}}: %{{y:,}}{'' if is_state else ' W'}<extra></extra>",
            )
        )
        states = {"tickvals": [0, 1], "ticktext": ["Off", "On"], "range": [-0.1, 1.1]}
        scale = states if is_state else {"title": "Power (W)", "rangemode": "tozero"}
        axes[f"yaxis{axis}"] = {"domain": domain, "fixedrange": True, **scale}
        if not is_state:
            level = dict.fromkeys(("y0", "y1"), appliance.threshold_w)
            dotted = {"color": MUTED, "width": 1, "dash": "dot"}
            across = {"xref": "paper", "x0": 0, "x1": 1, "yref": f"y{axis}"}
            shapes.append({"type": "line", "line": dotted, **across, **level})
    if hour is not None:
        during = {"x0": f"{day} {hour:02}:00", "x1": f"{day} {hour:02}:59:59"}
        wash = {"fillcolor": tint(MUTED, 0.2), "line": {"width": 0}, "layer": "below"}
        shapes.append({"type": "rect", "yref": "paper", "y0": 0, "y1": 1, **during, **wash})
    return figure(
        *lines,
        height=140 + 90 * len(shown),
        shapes=shapes,
        hovermode="x",
        xaxis={
            "title": f"Time ({zone})",
            "type": "date",
            "tickformat": "%H:%M",
            "anchor": f"y{len(shown)}",
        },
        **axes,
    )
