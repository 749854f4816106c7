"""The house's tags, which are saved as they are typed."""

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc
from dash.development.base_component import Component

from components.base.blocks import card
from components.controls.tags import tags_input
from pages.data.view import view
from pages.framework.view import Stored
from services.houses.tags import change_tags, tag_counts, tags_of
from services.runs import Run
from services.runtime.actor import Level, may

_BOX, _SAVED = "data-tags", "data-tags-saved"


def layout(run: Run) -> Component | None:
    tags = tags_of(run.house_id)
    if not may(Level.ANALYST):
        return card("Tags", dmc.Text(", ".join(tags))) if tags else None
    about = "Your own words for groups of houses, such as a feeder. The Portfolio chooses by them."
    box = tags_input(_BOX, tags, tag_counts(), maw=640)
    return card("Tags", box, dcc.Store(_SAVED, data=tags), about=about)


@callback(
    Output(_SAVED, "data"),
    Input(_BOX, "value"),
    State(_SAVED, "data"),
    view.state,
    prevent_initial_call=True,
)
def save_tags(tags: list[str], saved: list[str], stored: Stored) -> list[str]:
    """Only what was changed here is saved, so a colleague's change stays."""
    change_tags([view.run_of(stored).house_id], {*tags} - {*saved}, {*saved} - {*tags})
    return tags
