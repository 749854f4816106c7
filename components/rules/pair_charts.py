"""When linked pairs and routines happen. A cell's `text` has the members that a click opens."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from analytics.associations.joint_use import JointUse
from analytics.model.clock import HOURS
from components.base import words
from components.charts.figures import ACCENT, CONTRAST, MUTED, figure, hour_axis, tint
from components.rules.charts import Figure, Names, by_slot
from components.rules.measures import slot_labels
from components.rules.pairs import kilowatts


def label(use: JointUse, names: Names, room: int) -> str:
    """Return the members' names in about `room` letters."""
    every, joiner = [names[key] for key in use.members], " → " if use.is_chain else " & "
    if len(joiner.join(every)) <= room:
        return joiner.join(every)
    more = f"{joiner}{len(every) - 2} more" if use.is_routine else ""
    room -= len(more) + len(joiner)
    first = words.shortened(every[0], max(room // 2, room - len(every[1])))
    return f"{first}{joiner}{words.shortened(every[1], room - len(first))}{more}"


def hour_map(uses: Sequence[JointUse], names: Names, zone: str, narrow: bool) -> Figure:
    """Return a heat map of each one's days together, by hour. Weak links are grey.

    Each row has its own scale, as a weekly wash would not show beside a nightly TV.
    """
    shape = len(uses), HOURS
    together = np.reshape([each.by_hour for each in uses], shape)
    expected = np.reshape([each.expected_by_hour for each in uses], shape)
    shade = np.where(together, together / together.max(axis=1, keepdims=True, initial=1), np.nan)
    ids, hovers = np.full((2, *shape), None)
    hours = slot_labels("hour")
    for row, use in enumerate(uses):
        title = label(use, names, 60)
        for hour in np.flatnonzero(together[row]).tolist():
            days = words.counted(together[row, hour], "day")
            ids[row, hour] = ",".join(use.members)
            hovers[row, hour] = (
                f"{title}, {hours[hour]}: {days}, against {expected[row, hour]:,.1f} by chance"
            )
    is_weak = np.array([each.is_weak for each in uses], np.bool_)[:, None]
    look = {"showscale": False, "xgap": 2, "ygap": 22 if narrow else 2, "zmin": 0, "zmax": 1}
    blank = [[at, tint(MUTED, 0.08)] for at in (0, 1)]
    cells = [go.Heatmap(z=np.zeros(shape, np.int8), colorscale=blank, hoverinfo="skip", **look)]
    cells += [
        go.Heatmap(
            z=np.where(rows, shade.round(2), np.nan),
            text=np.where(rows, ids, None),
            hovertext=np.where(rows, hovers, None),
            colorscale=[[0, tint(colour, 0.1)], [1, tint(colour, full)]],
            hoverongaps=False,
            hovertemplate="%{hovertext}<extra></extra>",
            **look,
        )
        for rows, colour, full in ((~is_weak, ACCENT, 1), (is_weak, MUTED, 0.6))
        if rows.any()
    ]
    labels = [label(each, names, 38) + " " for each in uses]
    ends = [kilowatts(each.kw) for each in uses]
    return by_slot(cells, labels, hour_axis(zone), narrow, ends)


def against_chance(use: JointUse, zone: str) -> Figure:
    """Return a figure of the days together in each hour, against those that chance explains."""
    hours = list(range(HOURS))
    seen = go.Bar(
        x=hours,
        y=use.by_hour,
        name="Observed",
        marker={"color": ACCENT},
        hovertemplate="%{y:,} days<extra>Observed</extra>",
    )
    chance = go.Scatter(
        x=hours,
        y=use.expected_by_hour.round(1),
        name="Expected by chance",
        mode="lines+markers",
        line={"color": CONTRAST, "width": 1.5, "shape": "hvh"},
        marker={"size": 4},
        hovertemplate="%{y:,} days<extra>By chance</extra>",
    )
    return figure(
        seen,
        chance,
        height=230,
        hovermode="x",
        xaxis=hour_axis(zone) | {"fixedrange": True},
        yaxis={"title": "Days", "fixedrange": True, "rangemode": "tozero"},
    )
