"""Every channel's saved settings. Choosing a row opens it in the editor."""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, callback, clientside_callback
from dash.development.base_component import Component

from components.appliances.settings import end_use_text
from components.base.blocks import card
from components.controls.grid import Column
from pages.appliances.view import draft_of, draft_state, set_draft, view
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from services.houses.drafts import Changes
from services.views import overview

_COLUMNS = [
    Column("appliance", "Appliance", width=150, options={"cellClass": "link-cell"}),
    Column("role", "Role", width=100),
    Column("end_use", "End use", width=120),
    Column("threshold_w", "Threshold (W)", "number", 2, width=96),
    Column("threshold_from", "Chosen", width=96, hint="An automatic threshold follows the data"),
    Column("part_of", "Part of", width=120),
]


def _sheet(stored: Stored) -> Sheet:
    run = view.run_of(stored)
    origins = {
        each.key: "by hand" if each.threshold_is_set else "automatic"
        for each in run.house.appliances
        if each.has_threshold
    }
    end_uses = {each.key: end_use_text(each) for each in run.house.loads}
    rows = overview.channels(run).sort_index()
    rows = rows.assign(threshold_from=rows.key.map(origins), end_use=rows.key.map(end_uses))
    return Sheet("appliances", _COLUMNS, rows, analysis="appliances")


table = Table(view, "list", _sheet, follows=view.part("list", ["sort"]))


def layout(editable: bool) -> Component:
    reset = dmc.Button(
        "All back to automatic", id="appliances-all-automatic", variant="default", size="xs"
    )
    return card(
        "As saved",
        table.layout(clickable=True),
        about="Choose a row to open its settings.",
        actions=reset if editable else None,
    )


clientside_callback(
    ClientsideFunction("appliances", "choose"),
    Input(table.id, "cellClicked"),
    prevent_initial_call=True,
)


@callback(
    Input("appliances-all-automatic", "n_clicks"),
    view.state,
    draft_state,
    prevent_initial_call=True,
)
def draft_all_automatic(_: int, stored: Stored, changes: Changes) -> None:
    draft = draft_of(stored, changes)
    set_draft(draft.automatic(*draft.run.house.appliances))
