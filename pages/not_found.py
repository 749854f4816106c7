"""Any path that is no page."""

from typing import Any

import dash
from dash import html
from dash.development.base_component import Component

from components.base.blocks import empty_state, link_button


def layout(**_: Any) -> Component:
    advice = "The link may have been cut short or mistyped."
    state = empty_state("No such page", advice, link_button("See all houses", "/"), heading=1)
    return html.Div(state, className="page")


dash.register_page("not_found_404", path="/not-found", title="Not found · Coload", layout=layout)
