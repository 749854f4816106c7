"""A few houses, side by side."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Output, callback, dcc
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, changer, pending, plain_table, term
from components.charts.figures import graph
from components.controls.grid import Column
from components.portfolio import charts
from components.portfolio.columns import FIGURES
from pages.framework.view import Stored
from pages.portfolio.view import arrivals, view
from services.houses.groups import GROUP_FIELDS
from services.views import portfolio
from services.views.query import house_path


def layout() -> Component:
    return card(
        "Side by side",
        pending("portfolio-compared", 800),
        about="The first in the list, until you click others. Each is over its own days.",
        actions=changer("Clear", {"compare": []}),
    )


@callback(
    Output("portfolio-compared", "children"),
    view.part("compared", {*GROUP_FIELDS, "compare", "sort"}),
    arrivals,
)
def draw_compared(stored: Stored, _: str) -> list[Any]:
    found = portfolio.compared(view.query_of(stored))
    if (table := found.figures).empty:
        return [dmc.Text("There is no house to show.", className="quiet")]
    links: list[Any] = [
        dcc.Link(name, href=house_path(id_, "overview"))
        for id_, name in zip(table["id"], table["name"], strict=True)
    ]
    rows = [
        [
            term(column.title, column.hint) if column.hint else column.title,
            *(_written(column, value) for value in table[field]),
        ]
        for field, column in FIGURES.items()
        if field != "name"
    ]
    profiles = found.profiles_kw
    chart = graph("portfolio-profiles", "Average days", drawn=charts.average_days(profiles))
    return [chart if profiles else None, plain_table("Side by side", ["Figure", *links], rows)]


def _written(column: Column, value: Any) -> str:
    if pd.isna(value):
        return words.DASH
    if column.format == "text":
        return value or words.DASH
    if column.format == "day":
        return words.day(value)
    if column.format == "percent":
        return words.percent(value)
    return f"{value:z,.{column.digits}f}"
