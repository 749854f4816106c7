"""Clusters: which appliances behave alike, as a dendrogram to cut."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, Patch, callback, html, no_update, set_props
from dash.development.base_component import Component

from components.base import day_count, words
from components.base.blocks import (
    card,
    changer,
    controls,
    folded,
    pending,
    term,
)
from components.charts.figures import dragged_to, graph, rows_height
from components.clusters import dendrogram
from components.clusters.cards import MEASURES, cut_answer, group_card, lone_card
from components.controls.boxes import number_box
from components.controls.day_controls import day_controls, every_day_button, options, preset_control
from components.controls.grid import Column
from pages.framework.house_view import HouseView
from pages.framework.needs import unmet
from pages.framework.screen import is_narrow
from pages.framework.table import Sheet, Table
from pages.framework.thresholds import ThresholdOffer
from pages.framework.view import Stored
from services.runs import Run
from services.views import clusters
from services.views.clusters import Clustering, ClustersQuery
from services.views.days import count_days
from services.views.stored import lacking

view = HouseView("clusters", ClustersQuery)

MOST_CARDS = 24  # The rest are folded, so that the dendrogram stays within reach.
_LINKAGES = {"average": "Average", "single": "Single", "complete": "Complete"}
_LINKAGE_HINT = (
    "How far apart two clusters are: the mean over their members’ pairs (average), the nearest "
    "pair (single) or the farthest (complete)."
)
_MERGES = [
    Column("height", "Height", "number", 3, "The distance at which the two branches join", 80),
    Column("first", "This branch", width=240, options={"tooltipField": "first"}),
    Column("second", "joins this one", width=240, options={"tooltipField": "second"}),
    Column("size", "Appliances", "count"),
    Column("cluster", "In cluster", "count", hint="A dash marks a merge above the cut"),
]


def _merges_sheet(stored: Stored) -> Sheet:
    return Sheet("dendrogram", _MERGES, clusters.merges(*view.read(stored)), analysis="dendrogram")


merges_table = Table(view, "merges", _merges_sheet)
threshold_offer = ThresholdOffer(view)


@view.page("Clusters", icon="clusters", order=30)
def layout(run: Run, query: ClustersQuery) -> list[Any]:
    if need := lacking("dendrogram", run):
        return [unmet(need, run, query)]
    height = rows_height(len(run.house.loads))
    chart = graph("clusters-tree", "Dendrogram", height, edits={"shapePosition": True})
    results = [
        html.Div(id="clusters-cards", className="cluster-cards"),
        card(
            "Dendrogram",
            chart,
            about="Drag the red line to move the cut. All that joins to its left is one cluster.",
        ),
        html.Div(id="clusters-alone"),
        card("Merges", merges_table.layout(), about="Every join in the tree, lowest first."),
    ]
    return [
        card("", pending("clusters-answer", 52), *_controls(run, query)),
        *threshold_offer.layout(run, query),
        html.Div(results, id="clusters-results", className="stack"),
    ]


def _controls(run: Run, query: ClustersQuery) -> list[Component]:
    control, switch = partial(view.control, query=query), partial(view.switch, query=query)
    linkage = dmc.Select(
        **control("linkage"), label=term("Linkage", _LINKAGE_HINT), data=options(_LINKAGES), w=130
    )
    uncut, look = {"cut": None, "k": None}, "link-button default"
    suggest = changer("Use the suggested cut", uncut, look, id="clusters-suggest", disabled=True)
    summary = run.info.summary
    days = day_controls(control, switch, summary.first_day, summary.last_day, run.has_events)
    return [
        controls(
            dmc.Select(**control("measure"), label="Measure", data=options(MEASURES), w=170),
            number_box(**control("cut"), label="Cut height", step=0.1, w=110),
            number_box(**control("k"), label="Clusters", least=1, whole=True, w=110),
            suggest,
            preset_control(control),
        ),
        folded(
            "Linkage and days",
            controls(linkage, *days),
            is_open="linkage" in query.values() or query.selection != query.method.days,
        ),
    ]


@callback(
    Output("clusters-answer", "children"),
    Output("clusters-results", "hidden"),
    Output("clusters-tree", "figure"),
    Output("clusters-cards", "children"),
    Output("clusters-alone", "children"),
    Output("clusters-suggest", "disabled"),
    Output(view.control_id("cut"), "placeholder"),
    Output(view.control_id("k"), "placeholder"),
    view.part("tree", ClustersQuery.model_fields.keys() - {"sort"}),
)
def draw_clusters(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    days = count_days(run, query.selection)
    if not days.counted:
        nothing = html.P(day_count.why_none(days), className="answer")
        return [nothing, html.Div(every_day_button())], True, *[no_update] * 6
    found = clusters.clustering(run, query)
    return (
        cut_answer(found, run.names, day_count.over(days)),
        False,
        dendrogram.dendrogram(found.tree, found.cut, run.names, run.house.timezone, is_narrow()),
        *_cards(run, query, found),
        query.cut is None and query.k is None,
        "" if found.cut.parts_a_tie else str(found.tree.rounded(found.cut.height)),
        str(len(found.cut.clusters)),
    )


@view.move_on(Input("clusters-tree", "relayoutData"))
def drag_cut(stored: Stored, moved: dict[str, Any]) -> dict[str, Any]:
    if (dropped := dragged_to(moved)) is None:
        return {}
    top = clusters.tree_height(*view.read(stored))
    height = float(f"{dendrogram.within_sight(dropped, top):.3g}")
    # If the cut is the same as before, nothing else would bring the line back into sight.
    figure = Patch()
    figure["layout"]["shapes"] = [dendrogram.cut_line(height, top)]
    set_props("clusters-tree", {"figure": figure})
    return {"cut": height}


def _cards(
    run: Run, query: ClustersQuery, found: Clustering
) -> tuple[list[Component], Component | None]:
    """A card for each group, and one for all the appliances that stand alone."""
    groups, alone = [], []
    for each, colour in zip(found.described, dendrogram.colours(found.cut), strict=True):
        link = clusters.rules_link(run, query, each.cluster.members)
        if each.is_group:
            groups.append(group_card(each, run.names, colour, query.measure, link))
        else:
            alone.append((each, link))
    if rest := groups[MOST_CARDS:]:
        more = html.Div(rest, className="cluster-cards")
        groups[MOST_CARDS:] = [folded(words.counted(len(rest), "more cluster"), more)]
    return groups, lone_card(alone, run.names) if alone else None
