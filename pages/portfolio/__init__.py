"""Portfolio: what a group of houses could shed in a demand-response programme."""

from typing import Any

from dash import Output, callback, html

from components.base.blocks import heading, tabs
from pages.framework.groups import group_link
from pages.framework.routing import page
from pages.framework.view import Stored
from pages.portfolio import choosing, listing, load, programme, target, tomorrow, waiting
from pages.portfolio.view import view
from services.houses.catalog import count_houses, house_names
from services.houses.groups import census
from services.views.portfolio import PortfolioQuery
from services.views.query import BadSetting

ABOUT = "What a group of houses could shed in a programme, simulated on their own past days."

_TABS = {
    "programme": ("Programme", programme.layout),
    "targeting": ("Targeting", target.layout),
    "load": ("Load shape", load.layout),
    "houses": ("Houses", listing.houses),
    "tomorrow": ("Tomorrow", tomorrow.layout),
    "links": ("Recurring links", listing.links),
}

copy_link = group_link(view)


@page("/portfolio", "Portfolio", icon="portfolio", order=5)
def layout(**values: Any) -> list[Any]:
    query = PortfolioQuery.parse(values)
    census(query)  # which refuses a group that is not here
    if not (query.group or set(query.compare).issubset(house_names(query.compare))):
        raise BadSetting("compare", "One of the houses to compare is not here. It may be deleted.")
    body = [
        *choosing.layout(query),
        tabs(view.control("tab", query), {tab: title for tab, (title, _) in _TABS.items()}),
        html.Div(_TABS[query.tab][1](query), id="portfolio-tab", className="stack"),
    ]
    return [
        *view.stores("/portfolio", query),
        heading("Portfolio", ABOUT, waiting.street_button(), copy_link.button()),
        *waiting.layout(),
        html.Div(body, id="portfolio-body", className="stack", hidden=not count_houses()),
    ]


@callback(Output("portfolio-tab", "children"), view.part("tab", ["tab"]), prevent_initial_call=True)
def open_tab(stored: Stored) -> list[Any]:
    query = view.query_of(stored)
    return _TABS[query.tab][1](query)
