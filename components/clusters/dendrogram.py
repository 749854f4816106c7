"""The dendrogram, beside its heat map of profiles."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.associations.clusters import Cut, Dendrogram
from analytics.associations.presets import Measure
from analytics.model.clock import HOURS
from components.charts.figures import (
    CATEGORIES,
    MUTED,
    SEQUENTIAL,
    colour_key,
    draggable_line,
    figure,
    hour_axis,
    name_axis,
    rows_height,
)

_DISTANCES = {
    "linked": "1 − the size of the link",
    "ftu": "Euclidean distance in FTU",
    "rhythm": "Correlation distance, 1 − r",
    "together": "Jaccard distance",
}


def colours(cut: Cut) -> list[str]:
    """Return a colour for each cluster. A lone appliance is grey, and neighbours differ."""
    palette = cycle(each for each in CATEGORIES if each != MUTED)
    return [next(palette) if len(each.members) > 1 else MUTED for each in cut.clusters]


def dendrogram(
    tree: Dendrogram, cut: Cut, names: Mapping[str, str], zone: str, narrow: bool
) -> dict[str, Any]:
    """Return a figure of the tree and its cut, beside a heat map unless the screen is narrow."""
    labels = [names[key] for key in tree.leaves]
    reach = _reach(tree.height)
    return figure(
        *([] if narrow else [_heat_map(tree, labels)]),
        *_branches(tree, cut),
        _leaves(cut, labels),
        height=rows_height(len(labels)),
        showlegend=False,
        dragmode=False,
        margin={"t": 28 if narrow else 62},
        shapes=[cut_line(cut.height, tree.height)],
        xaxis=hour_axis(zone) | {"domain": [0, 0.42], "showgrid": False, "ticks": ""},
        xaxis2={
            "domain": [0 if narrow else 0.43, 1],
            "anchor": "y",
            "range": [-0.02 * reach, reach],
            "fixedrange": True,
            "title": _DISTANCES[tree.measure],
        },
        yaxis=name_axis(labels, 20 if narrow else 26) | {"anchor": "x2" if narrow else "x"},
    )


def within_sight(height: float, tree_height: float) -> float:
    """Return the nearest height to this one at which the cut's line can be seen and grasped."""
    return min(max(height, 0), 0.98 * _reach(tree_height))


def cut_line(height: float, tree_height: float) -> dict[str, Any]:
    """Return the line of a cut. One above the whole tree is drawn just above it."""
    return draggable_line(within_sight(height, tree_height), "x2")


def _reach(tree_height: float) -> float:
    return 1.12 * tree_height or 1.0


def profile_format(measure: Measure) -> tuple[str, str]:
    """Return the title of a profile's values, and a format for both Python and Plotly."""
    return ("FTU", ".2f") if measure == "ftu" else ("Days on", ".0%")


def _heat_map(tree: Dendrogram, labels: list[str]) -> go.Heatmap:
    title, form = profile_format(tree.measure)
    return go.Heatmap(
        z=tree.profiles,
        text=np.repeat(np.array(labels, object)[:, None], HOURS, axis=1),
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=SEQUENTIAL,
        hoverongaps=False,
        colorbar=colour_key(title, dtick=0.5, tickformat=form),
        hovertemplate=f"%{{text}}, in the hour from %{{x:02d}}:00"
        f"<br>{title} %{{z:{form}}}<extra></extra>",
    )


def _branches(tree: Dendrogram, cut: Cut) -> list[go.Scatter]:
    """A trace for each colour, rather than for each merge, which would be slow."""
    of_cluster = colours(cut)
    corners: dict[str, list[tuple[float | None, float | None]]] = defaultdict(list)
    for merge, branch in zip(tree.merges, cut.branches, strict=True):
        bracket = zip(merge.heights, merge.places, strict=True)
        corners[MUTED if branch is None else of_cluster[branch]] += [*bracket, (None, None)]
    return [
        go.Scatter(
            x=[height for height, _ in points],
            y=[place for _, place in points],
            xaxis="x2",
            mode="lines",
            line={"color": colour, "width": 1.2 if colour == MUTED else 2.2},
            hoverinfo="skip",
        )
        for colour, points in corners.items()
    ]


def _leaves(cut: Cut, labels: list[str]) -> go.Scatter:
    places = np.repeat(np.arange(len(cut.clusters)), [len(each.members) for each in cut.clusters])
    return go.Scatter(
        x=np.zeros(len(labels)),
        y=np.arange(len(labels)),
        xaxis="x2",
        mode="markers",
        marker={"color": np.array(colours(cut))[places].tolist(), "size": 8},
        text=labels,
        customdata=np.array(cut.numbers)[places].tolist(),
        hovertemplate="%{text}<br>Cluster %{customdata}<extra></extra>",
    )
