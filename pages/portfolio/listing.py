"""The ranked houses, and the links that recur among them."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import card
from components.controls.lists import pager
from components.portfolio.columns import LISTED, RECURRING
from components.portfolio.recurring import recurring_text
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.portfolio import compare
from pages.portfolio.view import arrivals, view
from services.houses.groups import GROUP_FIELDS, census
from services.runtime.paging import Paging
from services.views import portfolio
from services.views.portfolio import MOST_COMPARED, MOST_FOR_LINKS, PAGE_SIZE, PortfolioQuery


def _houses_sheet(stored: Stored) -> Sheet:
    rows, total = portfolio.page_of(query := view.query_of(stored))
    every_row = partial(portfolio.ranking, query)
    return Sheet("portfolio", LISTED, rows, total=total, every_row=every_row)


def _rules_sheet(stored: Stored) -> Sheet:
    return Sheet("recurring links", RECURRING, portfolio.recurring(view.query_of(stored)))


def _table(name: str, sheet: Any, sort: str, *fields: str) -> Table[PortfolioQuery]:
    follows = view.part(name, {*GROUP_FIELDS, sort, *fields})
    return Table(view, name, sheet, sort, follows, refreshes=[arrivals])


houses_table = _table("houses", _houses_sheet, "sort", "page")
rules_table = _table("rules", _rules_sheet, "rule_sort")


def houses(query: PortfolioQuery) -> list[Component]:
    """Return the cards with the ranked houses, and with a few side by side."""
    ranked = card(
        "Houses, ranked",
        houses_table.layout(clickable=True),
        pager(view.control("page", query), "Houses"),
        about="By what each sheds on its own peak days, which differ from the group’s. "
        "Click houses to compare them below.",
    )
    return [ranked, compare.layout()]


def links(_: PortfolioQuery) -> list[Component]:
    """Return the card with the links that recur among the houses."""
    about = (
        "Each link is in at least two of these houses. Whole-house meters show none. "
        f"At most {MOST_FOR_LINKS:,} houses are counted, at random."
    )
    answer = html.P(id="portfolio-recurring", className="answer")
    return [card("", answer, dmc.Text(about, className="quiet"), rules_table.layout())]


@callback(Output("portfolio-recurring", "children"), view.part("recurring", GROUP_FIELDS), arrivals)
def draw_recurring(stored: Stored, _: str) -> str:
    return recurring_text(portfolio.recurring(view.query_of(stored)))


@callback(Output(view.control_id("page"), "total"), view.part("pages", GROUP_FIELDS), arrivals)
def count_pages(stored: Stored, _: str) -> int:
    return Paging(census(view.query_of(stored)).size, PAGE_SIZE).pages


@view.move_on(Input(houses_table.id, "cellClicked"))
def compare_row(stored: Stored, clicked: dict[str, Any]) -> dict[str, Any]:
    others = [each for each in view.query_of(stored).compare if each != clicked["rowId"]]
    return {"compare": [*others, clicked["rowId"]][-MOST_COMPARED:]}
