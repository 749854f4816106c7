"""A few houses, side by side."""

from collections.abc import Mapping
from math import isnan
from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, dcc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, clearable, pending, plain_table, term
from components.charts.figures import graph
from components.controls.day_controls import options
from components.controls.grid import Column
from components.portfolio import charts
from components.portfolio.columns import FIGURES
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, view
from services.views import portfolio
from services.views.portfolio import FILTER_FIELDS, MOST_COMPARED, PortfolioQuery
from services.views.query import ViewQuery, house_path


def layout(query: PortfolioQuery, names: Mapping[str, str]) -> Component:
    choice = dmc.MultiSelect(
        **view.control("compare", query),
        data=options(names),
        placeholder=f"Choose up to {MOST_COMPARED} houses",
        searchable=True,
        **clearable("Clear the houses"),
        limit=50,
        maxValues=MOST_COMPARED,
        nothingFoundMessage="No house found",
        **aria("Houses to compare"),
    )
    return card(
        "Side by side",
        choice,
        pending("portfolio-compared", 800),
        about="The first in the list, until you choose. "
        "Each is over its own days, and its name opens its plan.",
    )


@callback(
    Output("portfolio-compared", "children"),
    view.part("compared", {*FILTER_FIELDS, "compare", "sort"}),
    arrivals,
)
def draw_compared(stored: Stored, _: str) -> list[Any]:
    houses = portfolio.compared(view.query_of(stored))
    if not houses:
        return [dmc.Text("There is no house to show.", className="quiet")]
    table = portfolio.house_table(houses)
    links: list[Any] = [
        dcc.Link(each.name, href=house_path(each.id, "flexibility", ViewQuery(run=each.run_id)))
        for each in houses
    ]
    rows = [
        [
            term(column.title, column.hint) if column.hint else column.title,
            *(_written(column, value) for value in table[field]),
        ]
        for field, column in FIGURES.items()
        if field != "name"
    ]
    profiles = {each.name: each.summary.profile_kw for each in houses if each.summary.profile_kw}
    chart = graph("portfolio-profiles", "Average days", drawn=charts.average_days(profiles))
    return [chart if profiles else None, plain_table("Side by side", ["Figure", *links], rows)]


def _written(column: Column, value: Any) -> str:
    if column.format == "text":
        return value or words.DASH
    if column.format == "day":
        return words.day(value)
    if column.format == "percent":
        return words.percent(value)
    return words.DASH if isnan(value) else f"{value:z,.{column.digits}f}"
