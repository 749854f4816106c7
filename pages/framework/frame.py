"""What surrounds every page: the header, the side bar and messages."""

import logging
import re
from typing import Any
from urllib.parse import parse_qs, urlencode

import dash
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc
from dash.development.base_component import Component
from dash.types import RendererHooks

from components import shell
from components.base.messages import notify
from pages.framework.guests import for_guests
from pages.framework.house_search import house_offers
from pages.framework.routing import TABS
from services.errors import InputError
from services.houses.catalog import house_names
from services.runtime.actor import Level, may

ROUTING_INPUTS: dict[str, Input | State] = {"_visit": Input("visit", "data")}
"""Draws the page again when the router would see no change: see assets/navigation.js."""

HOOKS: RendererHooks = {
    "request_pre": "(request) => dash_clientside.navigation.describeVisitor(request)"
}

log = logging.getLogger(__name__)


def layout() -> Component:
    """Return the app's frame. It is the same for everybody, so it must hold no data."""
    stores = dcc.Store("visit"), dcc.Store("uploaded")  # An upload outlasts the page it began on.
    return shell.shell(dash.page_container, dcc.Location("address"), *stores)


def show_error(error: Exception) -> None:
    """Show a callback's InputError to the visitor. Log any other, and show a general message."""
    if isinstance(error, InputError):
        notify(str(error), problem=True)
    else:
        log.error("A callback failed", exc_info=error)
        notify("Coload met a fault of its own. The server's log has the details.", problem=True)


@callback(
    Output("side-bar", "children"),
    Output("house-switcher", "data"),
    Output("house-switcher", "value"),
    Input("address", "pathname"),
    Input("address", "search"),
    Input("visit", "data"),
)
@for_guests
def draw_navigation(path: str, search: str | None, _visit: object) -> tuple[Any, ...]:
    may_list = may(Level.VIEWER)
    names = house_names(re.findall(r"^/houses/([^/]+)/", path)) if may_list else {}
    house_id = next(iter(names), None)
    runs = parse_qs((search or "").lstrip("?")).get("run")
    pinned = f"?{urlencode({'run': runs[0]})}" if runs else ""
    general, of_house = [], []
    for tab in sorted(each for each in TABS if each.is_offered):
        if "<house_id>" not in tab.path:
            general.append(shell.tab(tab.title, tab.icon, tab.path, path == tab.path))
        elif house_id:
            target = tab.path.replace("<house_id>", house_id)
            # With a run and no tab, Rules opens the hourly rules, as in the links of 0.1.0.
            link = target + pinned + ("&tab=pairs" if pinned and target.endswith("/rules") else "")
            of_house.append(shell.tab(tab.title, tab.icon, link, path == target))
    houses = house_offers("", names) if may_list else []
    return shell.side_bar(general, names.get(house_id or ""), of_house), houses, house_id


clientside_callback(
    ClientsideFunction("navigation", "switchHouse"), Input("house-switcher", "value")
)
clientside_callback(
    ClientsideFunction("navigation", "foldSideBar"),
    Output("shell", "navbar"),
    Input("burger", "opened"),
    State("shell", "navbar"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("navigation", "goTo"),
    Input("destination", "data"),
    prevent_initial_call=True,
)
