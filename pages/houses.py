"""Houses: where files are dropped, and every house so far."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, empty_state, heading, pending
from components.base.messages import go_to
from components.portfolio.house_card import finding_text, peak_figure
from pages.framework import uploads
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.view import Stored, View
from services.houses.catalog import list_houses
from services.intake.pending import pending_jobs
from services.intake.samples import request_sample_house
from services.runtime.actor import Level, may
from services.views.houses import HouseCard, HousesQuery, cards, summaries_coming
from services.views.query import house_path

PAGE_SIZE = 24

view = View("houses", HousesQuery)
poller = Poller("house-summaries", every_ms=2000)


@page("/", "Houses", icon="house")
def layout(**values: Any) -> list[Any]:
    query, coming = HousesQuery.parse(values), summaries_coming()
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
        *poller.layout(coming > 0, state=coming),
    ]


@poller.check()
def check_summaries(_: int) -> Poll:
    coming = summaries_coming()
    return Poll(coming > 0, state=coming)


@callback(
    Output("house-list", "children"),
    Output(view.control_id("page"), "total"),
    view.input,
    poller.changed,
)
def draw(stored: Stored, _: int) -> tuple[Component, int]:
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
    return html.Div([_card(each) for each in cards(shown)], className="house-list"), pages


@callback(Input("add-sample", "n_clicks"), prevent_initial_call=True)
def add_sample(clicks: int | None) -> None:
    if clicks:
        request_sample_house()
        go_to("/")


def _card(card: HouseCard) -> Component:
    house, record, summary = card.house, card.house.latest.summary, card.summary
    facts = [record.contents.capitalize(), f"{words.percent(record.coverage)} of hours observed"]
    if not record.appliances and record.kwh is not None:
        facts[0] = f"{words.amount(record.kwh)} kWh"
    content: list[Component] = [
        dmc.Title(house.name, order=2),
        dmc.Text(words.span(record.first_day, record.last_day), className="quiet"),
        dmc.Text(" · ".join(facts), className="quiet"),
    ]
    if summary and summary.peak:
        kw, label = peak_figure(summary.peak)
        figure = [html.Strong(kw), html.Span(label, className="quiet")]
        content.append(html.Div(figure, className="house-peak"))
    if not record.appliances:
        content.append(dmc.Text("Metered only as a whole.", className="quiet"))
    elif record.note:
        content.append(dmc.Text(record.note, className="quiet"))
    elif summary:
        content.append(dmc.Text(finding_text(summary.finding, card.names)))
    else:
        content.append(dmc.Text("Its peak and main finding are not ready yet.", className="quiet"))
    return dcc.Link(content, href=house_path(house.id, "overview"), className="card")
