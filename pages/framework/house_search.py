"""Selects of houses, which the server searches. One is the switcher in the header."""

from collections.abc import Collection
from typing import Any

from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback

from components.controls.lists import offers
from services.houses.catalog import house_names
from services.views.houses import offered


def house_offers(text: str | None, chosen: Collection[str], but: str | None = None) -> list[Any]:
    """Return the `data` of a select in which a text is typed and these houses are chosen."""
    found, more = offered(text or "")
    return offers({id_: found[id_] for id_ in found if id_ != but}, more, house_names(chosen))


clientside_callback(
    ClientsideFunction("lists", "typed"),
    Output("house-search", "data"),
    Input("house-switcher", "searchValue"),
    State("house-switcher", "value"),
    State("house-switcher", "data"),
    State("house-search", "data"),
    prevent_initial_call=True,
)


@callback(
    Output("house-switcher", "data", allow_duplicate=True),
    Input("house-search", "data"),
    State("house-switcher", "value"),
    prevent_initial_call=True,
)
def search_houses(text: str | None, house_id: str | None) -> list[Any]:
    return house_offers(text, [house_id] if house_id else [])
