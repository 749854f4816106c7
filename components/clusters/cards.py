"""A cut in words, and a card for each of its clusters."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from analytics.associations.clusters import Cluster, Clustering
from analytics.associations.factors import slots_text
from analytics.associations.presets import Measure
from components.base import words
from components.base.blocks import folded, term
from components.charts.sparkline import sparkline
from components.clusters.dendrogram import profile_format

SHOWN_MEMBERS = 8
FEWEST_LUMPED = 3  # that are worth a warning
_MEASURE_HINTS = {
    "ftu": "Alike in how often they are on at each hour, as the paper measures it.",
    "rhythm": "Alike in the shape of their day, however often they are used.",
    "together": "Alike when they are on in the same hours of the same days.",
}
_SILHOUETTE_HINT = (
    "From −1 to 1: how much nearer each appliance is to its own cluster than to the next. Above "
    "0.5 the clusters are distinct, and under 0.25 they are barely there."
)
MEASURES = {"ftu": "Utility (FTU)", "rhythm": "Daily rhythm", "together": "Used together"}


def lump_warning(found: Clustering) -> str | None:
    """Return a warning if appliances share a cluster only for being rarely used, or None."""
    if (lumped := found.tree.lumped(found.cut)) < FEWEST_LUMPED:
        return None
    return (
        f"{lumped:,} appliances share a cluster only because each is rarely used: FTU cannot see "
        "their timing. Daily rhythm groups them by when they run."
    )


def cut_answer(found: Clustering, names: Mapping[str, str], days: str) -> Component:
    """Return what the cut gives, in sentences. `days` says which days were counted."""
    tree, cut = found.tree, found.cut
    closest = words.listed([names[key] for key in tree.merges[0].members])
    sentence = (
        f"Cut at {cut.height:.3g}, the {len(tree.leaves)} appliances form "
        f"{words.counted(len(cut.clusters), 'cluster')}."
    )
    # By FTU the closest two are merely the least used, such as a router and a vacuum cleaner.
    is_telling = tree.measure != "ftu" and len(tree.leaves) > 2
    if is_telling and tree.merges[0].height < tree.merges[1].height:
        sentence += f" The most alike are {closest}."
    details: list[Any] = [f"{days} {_MEASURE_HINTS[tree.measure]} "]
    if cut.silhouette is not None:
        details += [term("Silhouette", _SILHOUETTE_HINT), f" {cut.silhouette:.2f}"]
        details.append(". This is the suggested cut." if found.is_suggested else ".")
    if not found.is_suggested and (best := found.suggested.silhouette) is not None:
        details.append(f" The suggested {len(found.suggested.clusters)} clusters score {best:.2f}.")
    return html.Div([html.P(sentence, className="answer"), html.Div(details, className="quiet")])


def cluster_card(
    number: int, cluster: Cluster, members: list[str], colour: str, measure: Measure, rules: str
) -> Component:
    """Return a cluster's card, with its members' names, its profile and a link to `rules`."""
    title, form = profile_format(measure)
    profile = np.nan_to_num(cluster.profile)
    is_flat = profile.min() > 0.9 * profile.max()
    highest = slots_text("hour", np.flatnonzero(profile == profile.max()).tolist())
    shape = "Level all day" if is_flat else f"Peaks at {highest}"
    peak = f"{shape} · {title} {profile.max():{form}}"
    about = peak if profile.any() else "Never on in these days"
    values = [None if np.isnan(each) else each for each in cluster.profile]
    rest = members[SHOWN_MEMBERS:]
    content = [
        dmc.Title(f"Cluster {number} · {words.counted(len(members), 'appliance')}", order=3),
        html.P(", ".join(members[:SHOWN_MEMBERS]), className="members"),
        folded(f"And {len(rest)} more", html.P(", ".join(rest))) if rest else None,
        sparkline(values, f"Mean profile of cluster {number}", 240, colour),
        html.Div([html.Span(words.hour(each)) for each in (0, 12, 24)], className="hours quiet"),
        html.Div(about, className="quiet"),
        dcc.Link("Rules among these" if len(members) > 1 else "Its rules", href=rules),
    ]
    return html.Div(content, className="card cluster", style={"borderTopColor": colour})
