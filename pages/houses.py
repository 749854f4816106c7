"""Houses: where files are dropped, and every house so far."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import empty_state, heading, pending
from components.base.messages import go_to
from components.controls.lists import pager, search_box
from components.portfolio.house_card import finding_text, peak_figure
from pages.framework import uploads
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.view import Stored, View
from services.houses.catalog import count_houses
from services.intake.pending import pending_jobs
from services.intake.samples import request_sample_house
from services.runtime.actor import Level, may
from services.views.houses import HouseCard, HousesQuery, are_summaries_coming, cards, summary_ids
from services.views.query import house_path

view = View("houses", HousesQuery)
poller = Poller("house-summaries", every_ms=2000)


@page("/", "Houses", icon="house")
def layout(**values: Any) -> list[Any]:
    query = HousesQuery.parse(values)
    search = search_box(view.control("name", query), "Find a house")
    start = "Upload a house's meter data" if may(Level.ANALYST) else "Open a house"
    return [
        *view.stores("/", query),
        heading("Houses", f"{start} to see its load, and what could leave the peak.", search),
        *uploads.layout("Drop a house's files here, or choose them"),
        pending("house-list", 130),
        pager(view.control("page", query), "houses"),
        *poller.layout(are_summaries_coming(), state=summary_ids(query)),
    ]


@poller.check(view.state)
def check_summaries(_: list[str], stored: Stored) -> Poll:
    return Poll(are_summaries_coming(), state=summary_ids(view.query_of(stored)))


@callback(
    Output("house-list", "children"),
    Output(view.control_id("page"), "total"),
    view.input,
    poller.changed,
)
def draw(stored: Stored, _: list[str]) -> tuple[Component, int]:
    shown, pages = cards(query := view.query_of(stored))
    if not shown:
        return _nothing(query.name), 1
    return html.Div([_card(each, query.name) for each in shown], className="house-list"), pages


def _nothing(search: str) -> Component:
    if count_houses():
        return empty_state("No house found", f"No name, source id or tag contains “{search}”.")
    if pending_jobs():
        return html.Div()
    if not may(Level.ANALYST):
        return empty_state("No houses yet", "They appear here once an analyst has added them.")
    why = "Drop some files above, or look round a year of simulated life first."
    return empty_state("No houses yet", why, dmc.Button("Add the sample house", id="add-sample"))


@callback(Input("add-sample", "n_clicks"), prevent_initial_call=True)
def add_sample(clicks: int | None) -> None:
    if clicks:
        request_sample_house()
        go_to("/")


def _card(card: HouseCard, search: str) -> Component:
    house, record, summary = card.house, card.house.latest.summary, card.summary
    facts = [record.contents.capitalize(), f"{words.percent(record.coverage)} of hours observed"]
    if not record.appliances and record.kwh is not None:
        facts[0] = f"{words.amount(record.kwh)} kWh"
    content: list[Component] = [
        dmc.Title(house.name, order=2),
        dmc.Text(words.span(record.first_day, record.last_day), className="quiet"),
        dmc.Text(" · ".join(facts), className="quiet"),
    ]
    if search.strip().casefold() not in house.name.casefold():  # so show why it was found
        found_by = filter(None, [house.source_id, *house.tags])
        content.insert(1, dmc.Text(" · ".join(found_by), className="quiet"))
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
