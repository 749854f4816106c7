"""Copying the link of a page about a group, which pins its houses and their runs."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.base.blocks import icon
from pages.framework.sharing import address
from pages.framework.view import Stored, View
from services.houses import groups


class GroupLink:
    """The button, for a view of a GroupQuery. Pinning can take seconds, so it waits for a click."""

    def __init__(self, view: View[Any]) -> None:
        self._view = view
        self._id, self._link, self._label = (
            f"{view.name}-{part}" for part in ("copy", "copy-link", "copy-label")
        )
        callback(
            Output(self._link, "data"),
            Input(self._id, "n_clicks"),
            view.state,
            running=[(Output(self._id, "loading"), True, False)],
            prevent_initial_call=True,
        )(self._pin)
        clientside_callback(
            ClientsideFunction("copying", "deliver"),
            Input(self._link, "data"),
            prevent_initial_call=True,
        )

    def button(self) -> Component:
        """Return the button, for the page's heading."""
        label = html.Span("Copy link", id=self._label, className="after-icon")
        button = dmc.Button([icon("link"), label], id=self._id, className="copies-later", miw=140)
        return html.Div([button, dcc.Store(self._link)])

    def _pin(self, clicks: int, stored: Stored) -> dict[str, Any]:
        query = self._view.query_of(stored).pinned_to_group()
        groups.keep(query.group)
        link = address(stored["path"] + query.pinned(None))
        # The count tells a second click from the first, whose link may be the same.
        return {"link": link, "label": self._label, "clicks": clicks}
