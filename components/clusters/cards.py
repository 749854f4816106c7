"""A cut in words, and a card for each of its clusters."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from analytics.analyses.clusters import Clustering, DescribedCluster
from analytics.associations.cluster_use import ClusterUse
from analytics.associations.factors import slots_text
from analytics.associations.presets import Measure
from analytics.associations.stability import RESAMPLES
from analytics.model.clock import HOURS
from components.base import words
from components.base.blocks import card, folded, term
from components.charts.sparkline import sparkline
from components.clusters.dendrogram import profile_format

SHOWN_MEMBERS = 8
STABLE, UNSTABLE = 0.8, 0.5  # shares of resamples
_LEAST_KW = 0.01  # that two decimals can show
_MEASURE_HINTS = {
    "linked": "Alike when they are on together more often than chance explains.",
    "ftu": "Alike in how often they are on at each hour, as the paper measures it. So the "
    "rarely used are all alike.",
    "rhythm": "Alike in the shape of their day, however often they are used.",
    "together": "Alike when they are on in the same hours of the same days.",
}
_SILHOUETTE_HINT = (
    "From −1 to 1: how much nearer each appliance is to its own cluster than to the next. Above "
    "0.5 the clusters are distinct, and under 0.25 they are barely there."
)
_STABILITY_HINT = (
    f"The days were drawn again at random {RESAMPLES} times, and clustered each time. This is how "
    "often the same cluster came out, or nearly the same."
)
MEASURES = {
    "linked": "Linked use",
    "ftu": "Utility (FTU)",
    "rhythm": "Daily rhythm",
    "together": "Used together",
}


def cut_answer(found: Clustering, names: Mapping[str, str], days: str) -> Component:
    """Return what the cut gives, in sentences. `days` says which days were counted."""
    tree, cut = found.tree, found.cut
    details: list[Any] = [f"{days} {_MEASURE_HINTS[tree.measure]} {_where_cut(found)}"]
    if found.is_suggested:
        details.append(" This is the suggested cut.")
    # Links are not cut by their silhouette, which counts against an appliance that stands alone.
    if cut.silhouette is not None and tree.measure != "linked":
        details += [" ", term("Silhouette", _SILHOUETTE_HINT), f" {cut.silhouette:.2f}."]
        if not found.is_suggested and (best := found.suggested.silhouette) is not None:
            count = len(found.suggested.clusters)
            details.append(f" The suggested {count} clusters score {best:.2f}.")
    answer = html.P(_answer(found, names), className="answer")
    return html.Div([answer, html.Div(details, className="quiet")])


def _answer(found: Clustering, names: Mapping[str, str]) -> str:
    groups = [each for each in found.described if each.is_group]
    count, alone = len(found.tree.leaves), len(found.described) - len(groups)
    if not groups:
        is_finding = found.is_suggested and found.tree.measure == "linked"
        why = ": no two are clearly used together in these days" if is_finding else ""
        return f"Each of the {count} appliances stands alone{why}."
    sentence = f"The {count} appliances form {words.counted(len(groups), 'cluster')}"
    sentence += f", and {alone} {'stands' if alone == 1 else 'stand'} alone." if alone else "."
    # The answer should not rest on weak links, or on a group that other days would not have given.
    firm = [each for each in groups if each.stability is None or each.stability >= UNSTABLE]
    main = max(
        firm or groups,
        key=lambda each: (not each.is_weak, each.use.kwh_a_day or 0, len(each.cluster.members)),
    )
    members = words.some([names[key] for key in main.cluster.members])
    which = "cluster" if len(groups) == 1 else "main cluster"
    return f"{sentence} The {which} is {members}: {_group_use(main)}."


def _where_cut(found: Clustering) -> str:
    height = found.tree.rounded(found.cut.height)
    count = words.counted(len(found.cut.clusters), "cluster")
    if found.cut.parts_a_tie:
        return f"No height gives {count}: merges tie at {height}, and only some of them are made."
    has_lone = not all(each.is_group for each in found.described)
    return f"A cut at {height} gives {count}{', counting those alone' * has_lone}."


def _use(use: ClusterUse) -> str:
    if not use.hours:
        return "always on, at a steady level" if use.is_steady else "never on in these days"
    when = slots_text("hour", use.hours)
    when = when if len(use.hours) == HOURS else f"mostly {when}"
    if use.kw is None:
        return when
    draw = f"{words.amount(use.kw)} kW" if use.kw >= _LEAST_KW else f"under {_LEAST_KW} kW"
    return f"{draw} in an hour of use, {when}"


def _group_use(group: DescribedCluster) -> str:
    weak = ". Its links are weak, and may mean only that somebody is at home"
    return _use(group.use) + weak * group.is_weak


def _stability(share: float | None) -> str:
    if share is None:
        return "Too few days to tell how stable it is"
    verdict = "Stable" if share >= STABLE else "Fairly stable" if share >= UNSTABLE else "Unstable"
    return f"{verdict}: found in {share:.0%} of resamples"


def group_line(group: DescribedCluster, names: Mapping[str, str]) -> str:
    """Return a group's members, use and stability, in a line for the report."""
    members = words.some([names[key] for key in group.cluster.members], SHOWN_MEMBERS)
    return f"{members}: {_group_use(group)}. {_stability(group.stability)}."


def group_card(
    group: DescribedCluster, names: Mapping[str, str], colour: str, measure: Measure, pairs: str
) -> Component:
    """Return a group's card, with its members, profile, use and stability, and a link."""
    members, number = [names[key] for key in group.cluster.members], group.number
    values = [None if np.isnan(each) else each for each in group.cluster.profile]
    rest, use = members[SHOWN_MEMBERS:], _group_use(group)
    content = [
        dmc.Title(f"Cluster {number} · {words.counted(len(members), 'appliance')}", order=3),
        html.P(", ".join(members[:SHOWN_MEMBERS]), className="members"),
        folded(f"And {len(rest)} more", html.P(", ".join(rest))) if rest else None,
        sparkline(values, f"{profile_format(measure)[0]} of cluster {number}", 240, colour),
        html.Div([html.Span(words.hour(each)) for each in (0, 12, 24)], className="hours quiet"),
        html.Div(use[0].upper() + use[1:]),
        html.Div(term(_stability(group.stability), _STABILITY_HINT), className="quiet"),
        dcc.Link("Linked pairs among these", href=pairs),
    ]
    return html.Div(content, className="card cluster", style={"borderTopColor": colour})


def lone_card(alone: Sequence[tuple[DescribedCluster, str]], names: Mapping[str, str]) -> Component:
    """Return one card for all clusters of one appliance. Each comes with the link to its pairs."""
    items = []
    for each, link in sorted(alone, key=lambda item: -(item[0].use.kwh_a_day or 0)):
        about = _use(each.use)
        if each.stability is not None and each.stability < STABLE:
            about += f" · alone in {each.stability:.0%} of resamples"
        name = dcc.Link(names[each.cluster.members[0]], href=link)
        items.append(html.Li([name, html.Div(about, className="quiet")]))
    return card("Standing alone", html.Ul(items, className="lone-appliances"))
