"""The first tab: linked pairs and routines in sentences, then by hour, then in tables."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import card
from components.charts.figures import graph
from components.rules import pair_charts, pair_columns
from pages.framework.guests import for_guests
from pages.framework.screen import is_narrow
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.rules import hours, pair_findings, picker
from pages.rules.view import opens_on_click, pair_sheet, view, with_power
from services.runs import Run
from services.views.rules import pairs
from services.views.rules.query import PAIRS_FIELDS, RulesQuery

ROWS, MORE_ROWS = 12, 60
WEAK_ROWS = 6  # unless more rows are asked for


def _pairs_sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    columns = pair_columns.LINKED_COLUMNS
    sheet = pair_sheet(run, "pairs", columns, pairs.linked(run, query).pairs.table())
    return replace(sheet, analysis="pairs")


def _routines_sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    columns = with_power(run, pair_columns.ROUTINE_COLUMNS)
    found = pairs.routines_table(run, query)
    members = [
        (" → " if is_chain else ", ").join(run.names[key] for key in keys.split(","))
        for keys, is_chain in zip(found["id"], found["chain"], strict=True)
    ]
    rows = found[["id", *(each.field for each in columns)]].assign(members=members)
    return Sheet("routines", columns, rows, analysis="routines")


def _table(name: str, sheet: Any, sort: str) -> Table[RulesQuery]:
    follows = view.part(name, {*PAIRS_FIELDS, sort})
    table = Table(view, name, sheet, sort, follows, for_guests=True)
    opens_on_click(table.id, "cellClicked", "openMembers")
    return table


pairs_table = _table("pairs", _pairs_sheet, "pair_sort")
routines_table = _table("routines", _routines_sheet, "routine_sort")
_TABLES = {"Every routine": routines_table, "Every linked pair": pairs_table}
picked = picker.Picker("pair-map")
opens_on_click("rules-pair-map", "clickData", "openMembers")


def layout(run: Run, query: RulesQuery) -> list[Any]:
    """assets/rules.css hides a table that the findings mark as empty."""
    about = f"Hours are in {run.house.timezone}. Click a row for its evidence."
    return [
        pair_findings.layout(run, query),
        _map(query),
        *hours.layout(),
        *(
            card(title, table.layout(clickable=True), about=about, id=f"{table.id}-card")
            for title, table in _TABLES.items()
        ),
    ]


def _map(query: RulesQuery) -> Component:
    chart = graph("rules-pair-map", "Linked pairs and routines by hour", 120)
    more = dmc.Switch(**view.switch("more", query), label="More rows", size="xs")
    foot = [
        dmc.Text(id="rules-pair-map-note", className="quiet"),
        html.Div(more, id="rules-pair-map-more", hidden=True),
    ]
    return card(
        "When they go together",
        *picked.layout(html.Div(chart, id="rules-pair-map-place")),
        dmc.Group(foot, justify="space-between", mih=20),
        about="Pick an hour in the top row, or drag across several.",
    )


@callback(
    Output("rules-pair-map", "figure"),
    Output("rules-pair-map-place", "hidden"),
    Output("rules-pair-map-note", "children"),
    Output("rules-pair-map-more", "hidden"),
    picked.output,
    view.part("pair-map", {*PAIRS_FIELDS, "by", "more"} - {"hour"}),
)
@for_guests
def draw_map(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    found, most = pairs.all_day(run, query), MORE_ROWS if query.more else ROWS
    uses = found.leading(most)
    uses += found.weak(min(most - len(uses), most if query.more else WEAK_ROWS))
    rows = len(found.routines) + len(found.strong_pairs.x) + len(found.weak_pairs.x)
    note = "Each row is shaded against its own busiest hour."
    if any(each.is_weak for each in uses):
        note += " Weak links are grey."
    if len(uses) < rows:
        note += f" These are the first {len(uses)} rows of {rows:,}."
    return (
        pair_charts.hour_map(uses, run.names, run.house.timezone, is_narrow()),
        not uses,
        note if uses else "",
        len(uses) == rows and not query.more,
        picker.slots(query, found.pairs.linked_by_hour().tolist(), "link"),
    )
