"""The controls of a list that the server searches and pages."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import aria

SEARCHED_AT_SERVER: dict[str, Any] = {"searchable": True, "filter": {"function": "asOffered"}}
"""For a select whose `data` a callback makes with `offers`. The function is in assets/lists.js."""


def search_box(control: Mapping[str, Any], placeholder: str) -> Component:
    """Return a box for the text that is searched for."""
    return dmc.TextInput(**control, placeholder=placeholder, debounce=200, **aria("Find"))


def pager(control: Mapping[str, Any], of: str, pages: int = 1) -> Component:
    """Return the page numbers of a list, unless it has one page. A callback may set its `total`."""
    named = aria(f"Pages of {of}")
    return dmc.Pagination(**control, total=pages, hideWithOnePage=True, withControls=False, **named)


def offers(found: Mapping[str, str], more: int, chosen: Mapping[str, str]) -> list[Any]:
    """Return a select's `data`: the labels `found` by value, and how many `more` match.

    A select drops a value that its data lack, so what is `chosen` is there too, unseen.
    """
    data: list[Any] = [{"value": value, "label": label} for value, label in found.items()]
    unseen = {value: label for value, label in chosen.items() if value not in found}
    data += [{"value": value, "label": label, "unseen": True} for value, label in unseen.items()]
    if more:
        data.append({"value": " ", "label": f"Type to find {more:,} more", "disabled": True})
    return data
