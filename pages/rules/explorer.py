"""Linked views of one filter. Only the open one is in the page, so only it is drawn."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card
from components.charts.figures import graph
from components.controls.day_controls import options
from components.rules import charts, measures
from pages.framework.guests import for_guests
from pages.framework.screen import is_narrow
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.rules.view import filtered, opens_on_click, rule_sheet, view
from services.views.rules import found
from services.views.rules.query import FILTER_FIELDS, RulesQuery

MOST_LINKS = 80
MOST_POINTS = 500
_NONE = "No rule passes these filters."


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    shape = query.by, run.house.timezone, query.paper
    if query.fold:
        columns, rules = measures.folded_columns(*shape), found.folded_table(run, query)
    else:
        columns, rules = measures.rule_columns(*shape), found.rule_table(run, query)[0]
    if not rules.empty:
        sheet = rule_sheet(run, query, "rules", columns, rules)
        return sheet if query.fold else replace(sheet, analysis="rules")
    columns = measures.rule_columns(*shape, unproven=True)
    return rule_sheet(run, query, "candidates", columns, found.candidate_table(run, query))


_follows = view.part("table", {*FILTER_FIELDS, "fold", "sort"})
table = Table(view, "table", _sheet, follows=_follows, for_guests=True)
opens_on_click(table.id, "cellClicked", "openRow")


def _table(query: RulesQuery) -> list[Component]:
    hint = "Strongest first, until you sort. Click a row for its evidence."
    fold = dmc.Switch(**view.switch("fold", query), label="One row for each pair")
    head = [dmc.Text(hint, className="quiet"), fold]
    return [dmc.Group(head, justify="space-between"), table.layout(clickable=True)]


def _chart(name: str, label: str) -> Callable[[RulesQuery], list[Component]]:
    opens_on_click(f"rules-{name}", "clickData")
    return lambda _query: [
        dmc.Text(id=f"rules-{name}-note", className="quiet"),
        html.Div(
            graph(f"rules-{name}", label, 460, zoom=name == "scatter"),
            id=f"rules-{name}-place",
            className="scrolls",
            tabIndex=0,
        ),
    ]


VIEWS = {
    "table": ("Table", _table),
    "matrix": ("Matrix", _chart("matrix", "Matrix of rules")),
    "network": ("Network", _chart("network", "Network of rules")),
    "scatter": ("Scatter", _chart("scatter", "Confidence against lift")),
}


def layout(query: RulesQuery) -> Component:
    labels = options({name: label for name, (label, _) in VIEWS.items()})
    tabs = dmc.SegmentedControl(**view.control("view", query), data=labels, **aria("View"))
    stepper = html.Div(id="rules-stepper", role="group", **aria("Step through time"))
    return card(
        "",
        dmc.Group([tabs, stepper], justify="space-between"),
        html.Div(VIEWS[query.view][1](query), id="rules-open", className="stack"),
    )


@callback(Output("rules-open", "children"), view.part("open", ["view"]), prevent_initial_call=True)
@for_guests
def open_view(stored: Stored) -> list[Component]:
    _, query = view.read(stored)
    return VIEWS[query.view][1](query)


def _drawn(name: str) -> list[Output]:
    return [
        Output(f"rules-{name}", "figure"),
        Output(f"rules-{name}-place", "hidden"),
        Output(f"rules-{name}-note", "children"),
    ]


@callback(*_drawn("matrix"), view.part("matrix", {*FILTER_FIELDS, "colour"}))
@for_guests
def draw_matrix(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    pairs, keys = found.pair_table(run, query), found.linked_appliances(run, query)
    note = "Each cell is a pair’s strongest rule. Click it for the evidence."
    figure = charts.matrix(pairs, keys, run.names, query.by, query.colour, is_narrow())
    return figure, not keys, _NONE if pairs.empty else note


@callback(*_drawn("network"), filtered)
@for_guests
def draw_network(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    pairs, nodes = found.pair_table(run, query), found.nodes(run, query)
    note = (
        f"{_share(MOST_LINKS, len(pairs), 'link')} A thicker one held more often. "
        "Click an arrow for its evidence, or an appliance for its rules."
    )
    figure = charts.network(pairs.head(MOST_LINKS), nodes, run.names, query.by, is_narrow())
    return figure, not nodes, _NONE if pairs.empty else note


@callback(*_drawn("scatter"), filtered)
@for_guests
def draw_scatter(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    rules, passing = found.rule_table(run, query, MOST_POINTS)
    note = (
        f"{_share(MOST_POINTS, passing, 'rule')} Higher is more reliable, further right is more "
        "surprising, and larger held more often. Click one for its evidence."
    )
    return charts.scatter(rules, run.names, query.by), not passing, note if passing else _NONE


def _share(most: int, count: int, thing: str) -> str:
    return f"{f'The strongest {most} of ' if count > most else ''}{words.counted(count, thing)}."
