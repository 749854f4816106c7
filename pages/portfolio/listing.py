"""The filters, the ranked houses and the links that recur among them."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback
from dash.development.base_component import Component

from components.base.blocks import card, controls, term
from components.portfolio.columns import FIGURES, LISTED, RECURRING
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, view
from services.views import portfolio
from services.views.portfolio import FILTER_FIELDS, LIMITS, MOST_COMPARED, PortfolioQuery


def _houses_sheet(stored: Stored) -> Sheet:
    return Sheet("portfolio", LISTED, portfolio.ranking(view.query_of(stored)))


def _rules_sheet(stored: Stored) -> Sheet:
    return Sheet("recurring links", RECURRING, portfolio.recurring(view.query_of(stored)))


def _table(name: str, sheet: Any, sort: str) -> Table[PortfolioQuery]:
    follows = view.part(name, {*FILTER_FIELDS, sort})
    return Table(view, name, sheet, sort, follows, refreshes=[arrivals])


houses_table = _table("houses", _houses_sheet, "sort")
rules_table = _table("rules", _rules_sheet, "rule_sort")


def filters(query: PortfolioQuery) -> Component:
    """Return the controls that filter the houses."""
    name = dmc.TextInput(
        **view.control("name", query), label="Name contains", placeholder="Any", debounce=300, w=170
    )
    limits = [
        dmc.NumberInput(
            **view.control(field, query),
            label=term(FIGURES[column].title, FIGURES[column].hint),
            placeholder="Any",
            leftSection="≥",
            min=0,
            debounce=400,
            w=152,
            **({"suffix": "%", "max": 100, "step": 5} if scale == 100 else {"step": 0.05}),
        )
        for field, (column, scale) in LIMITS.items()
    ]
    return card("", controls(name, *limits))


def houses() -> Component:
    """Return the card with the ranked houses."""
    return card(
        "Houses, ranked",
        houses_table.layout(clickable=True),
        about="By dependable kW and then mean kW, until you click a heading. "
        "Click a house to set it beside others below.",
    )


def rules() -> Component:
    """Return the card with the links that recur among the houses."""
    return card(
        "Links that recur",
        rules_table.layout(),
        about="Proven in at least two of these houses, by type of appliance. A type is read from "
        "the name in a house’s files, and an appliance whose name does not tell is left out.",
    )


@callback(
    Output(houses_table.id, "cellClicked"),
    Input(houses_table.id, "cellClicked"),
    view.state,
    prevent_initial_call=True,
)
def compare_row(clicked: dict[str, Any] | None, stored: Stored) -> None:
    if clicked:
        others = [each for each in view.query_of(stored).compare if each != clicked["rowId"]]
        view.change(compare=[*others, clicked["rowId"]][-MOST_COMPARED:])
