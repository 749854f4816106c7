"""Clusters: which appliances behave alike, as a dendrogram to cut."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from analytics.associations.clusters import Cut
from components import dendrogram, words
from components.blocks import card, controls, empty_state, folded, link_button, pending, term
from components.day_controls import day_controls, options, preset_control
from components.figures import dragged_to, graph, rows_height, wide
from components.grid import Column
from pages.house_view import HouseView
from pages.table import Sheet, Table
from pages.thresholds import ThresholdOffer
from pages.view import Stored
from services.runs import Run
from services.views import clusters
from services.views.clusters import Clustering, ClustersQuery
from services.views.days import count_days
from services.views.query import house_path

view = HouseView("clusters", ClustersQuery)

_MEASURES = {"ftu": "Utility (FTU)", "rhythm": "Daily rhythm", "together": "Used together"}
_MEASURE_HINTS = {
    "ftu": "Alike in how often they are on at each hour, as the paper measures it. This puts all "
    "rarely used appliances together, whatever their timing: “Daily rhythm” parts them.",
    "rhythm": "Alike in the shape of their day, however often they are used.",
    "together": "Alike when they are on in the same hours of the same days.",
}
_LINKAGES = {"average": "Average", "single": "Single", "complete": "Complete"}
_LINKAGE_HINT = (
    "How far apart two clusters are: the mean over their members' pairs (average), the nearest "
    "pair (single) or the farthest (complete)."
)
_SILHOUETTE_HINT = (
    "From −1 to 1: how much nearer each appliance is to its own cluster than to the next. Above "
    "0.5 the clusters are distinct, and under 0.25 they are barely there."
)
_MERGES = [
    Column("height", "Height", "number", 3, "The distance at which the two branches join", 80),
    Column("first", "This branch", width=240, options={"tooltipField": "first"}),
    Column("second", "joins this one", width=240, options={"tooltipField": "second"}),
    Column("size", "Appliances", "count"),
    Column("cluster", "In cluster", "count", hint="A dash marks a merge above the cut"),
]


def _merges_sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    return Sheet(f"{run.house_name} merges", _MERGES, clusters.merges(run, query))


def _id(field: str) -> dict[str, Any]:
    return view.control(field, ClustersQuery())["id"]


merges_table = Table(view, "merges", _merges_sheet)
threshold_offer = ThresholdOffer(view)


@view.page("Clusters", icon="clusters", order=30)
def layout(run: Run, query: ClustersQuery) -> list[Any]:
    if (leaves := len(run.house.mined)) < 2:
        overview = link_button("See its day", house_path(run.house_id, "overview"), "default")
        why = "Clusters need two appliances or more, and this house has only one."
        return [empty_state("Nothing to compare", why, overview)]
    chart = graph(
        "clusters-tree",
        "Dendrogram",
        rows_height(leaves),
        edits={"shapePosition": True},
    )
    results = [
        card(
            "Dendrogram",
            wide(chart),
            about="Drag the red line to move the cut. All that joins to its left is one cluster.",
        ),
        html.Div(id="clusters-cards", className="cluster-cards"),
        card("Merges", merges_table.layout(), about="Every join in the tree, lowest first."),
    ]
    return [
        card("", pending("clusters-answer", 52), *_controls(run, query)),
        *threshold_offer.layout(run, query),
        html.Div(results, id="clusters-results", className="stack"),
    ]


def _controls(run: Run, query: ClustersQuery) -> list[Component]:
    control, switch = partial(view.control, query=query), partial(view.switch, query=query)
    number: dict[str, Any] = {"allowNegative": False, "debounce": 400, "w": 110}
    linkage = dmc.Select(
        **control("linkage"), label=term("Linkage", _LINKAGE_HINT), data=options(_LINKAGES), w=130
    )
    summary = run.info.summary
    days = day_controls(control, switch, summary.first_day, summary.last_day)
    return [
        controls(
            dmc.Select(**control("measure"), label="Measure", data=options(_MEASURES), w=170),
            dmc.NumberInput(**control("cut"), label="Cut height", hideControls=True, **number),
            dmc.NumberInput(**control("k"), label="Clusters", min=1, allowDecimal=False, **number),
            dmc.Button("Use the suggested cut", id="clusters-suggest", variant="default"),
            preset_control(control),
        ),
        folded(
            "Linkage and days",
            controls(linkage, *days),
            is_open=bool(query.linkage or query.selection != query.method.days),
        ),
    ]


@callback(
    Output("clusters-answer", "children"),
    Output("clusters-results", "hidden"),
    Output("clusters-tree", "figure"),
    Output("clusters-cards", "children"),
    Output("clusters-suggest", "disabled"),
    Output(_id("cut"), "placeholder"),
    Output(_id("k"), "placeholder"),
    Output(_id("k"), "startValue"),
    Output(_id("linkage"), "placeholder"),
    view.part("tree", ClustersQuery.model_fields.keys() - {"sort"}),
)
def draw_clusters(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    days = count_days(run, query.selection)
    if not days.selected:
        why = "Widen the dates, choose another season, or keep away days."
        nothing = html.P("No observed day fits this choice.", className="answer")
        return [nothing, dmc.Text(why, className="quiet")], True, *[no_update] * 7
    found = clusters.clustering(run, query)
    count = len(found.cut.clusters)
    return (
        cut_answer(run, found, days.sentence),
        False,
        dendrogram.dendrogram(found.tree, found.cut, run.names, run.house.timezone),
        _cards(run, query, found.cut),
        query.cut is None and query.k is None,
        f"{found.cut.height:.3g}",
        str(count),
        count,
        _LINKAGES[found.tree.linkage],
    )


@callback(Input("clusters-tree", "relayoutData"), prevent_initial_call=True)
def drag_cut(moved: dict[str, Any] | None) -> None:
    if (height := dragged_to(moved)) is not None:
        view.change(cut=float(f"{max(height, 0):.3g}"))


@callback(Input("clusters-suggest", "n_clicks"), prevent_initial_call=True)
def suggest_cut(_: int) -> None:
    view.change(cut=None, k=None)


def cut_answer(run: Run, found: Clustering, days: str) -> Component:
    tree, cut = found.tree, found.cut
    closest = words.listed([run.names[key] for key in tree.merges[0].members])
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


def _cards(run: Run, query: ClustersQuery, cut: Cut) -> list[Component]:
    """Appliances that stand alone come last."""
    cards = []
    numbered = enumerate(zip(cut.clusters, dendrogram.colours(cut), strict=True), 1)
    for number, (each, colour) in sorted(numbered, key=lambda row: len(row[1][0].members) == 1):
        names = [run.names[key] for key in each.members]
        rules = clusters.rules_link(run, query, each.members)
        cards.append(dendrogram.cluster_card(number, each, names, colour, query.measure, rules))
    return cards
