"""Houses: where files are dropped, and every house so far."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, empty_state, heading, pending
from components.base.messages import go_to
from pages.framework import uploads
from pages.framework.routing import page
from pages.framework.view import Stored, View
from services.houses.catalog import Listed, list_houses
from services.intake.pending import pending_jobs
from services.intake.samples import request_sample_house
from services.runtime.actor import Level, may
from services.views.houses import HousesQuery
from services.views.query import house_path

PAGE_SIZE = 24

view = View("houses", HousesQuery)


@page("/", "Houses", icon="house")
def layout(**values: Any) -> list[Any]:
    query = HousesQuery.parse(values)
    search = dmc.TextInput(
        **view.control("name", query), placeholder="Find a house", debounce=200, **aria("Find")
    )
    start = "Upload a house's meter data" if may(Level.ANALYST) else "Open a house"
    return [
        *view.stores("/", query),
        heading("Houses", f"{start} to see which appliances go together.", search),
        *uploads.layout("Drop a house's files here, or choose them"),
        pending("house-list", 130),
        dmc.Pagination(
            **view.control("page", query), total=1, hideWithOnePage=True, withControls=False
        ),
    ]


@callback(Output("house-list", "children"), Output(view.control_id("page"), "total"), view.input)
def draw(stored: Stored) -> tuple[Component, int]:
    query, houses = view.query_of(stored), list_houses()
    found = [each for each in houses if query.name.casefold() in each.name.casefold()]
    pages = max(-(-len(found) // PAGE_SIZE), 1)
    shown = found[(min(query.page, pages) - 1) * PAGE_SIZE :][:PAGE_SIZE]
    if not houses and pending_jobs():
        return html.Div(), 1
    if not houses and not may(Level.ANALYST):
        return empty_state("No houses yet", "They appear here once an analyst has added them."), 1
    if not houses:
        why = "Drop some files above, or look round a year of simulated life first."
        sample = dmc.Button("Add the sample house", id="add-sample")
        return empty_state("No houses yet", why, sample), 1
    if not shown:
        return empty_state("No house has that name", f"None contains “{query.name}”."), 1
    return html.Div([_card(house) for house in shown], className="house-list"), pages


@callback(Input("add-sample", "n_clicks"), prevent_initial_call=True)
def add_sample(clicks: int | None) -> None:
    if clicks:
        request_sample_house()
        go_to("/")


def _card(house: Listed) -> Component:
    summary = house.latest.summary
    figures = {
        "appliances": f"{summary.appliances:,}",
        "of hours observed": words.percent(summary.coverage),
        "rules": words.DASH if summary.note else f"{summary.rules:,}",
    }
    if not summary.appliances:
        energy = words.DASH if summary.kwh is None else words.amount(summary.kwh)
        figures = {"kWh": energy, "of hours observed": words.percent(summary.coverage)}
    note = summary.note if summary.appliances else "Metered only as a whole."
    shown = [
        html.Div([html.Strong(value), html.Span(label, className="quiet")])
        for label, value in figures.items()
    ]
    content = [
        dmc.Title(house.name, order=2),
        dmc.Text(words.span(summary.first_day, summary.last_day), className="quiet"),
        html.Div(shown, className="house-figures"),
        dmc.Text(note, className="quiet") if note else None,
    ]
    return dcc.Link(content, href=house_path(house.id, "overview"), className="card")
