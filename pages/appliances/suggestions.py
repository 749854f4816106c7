"""Channels that the data shows to include others."""

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx
from dash.development.base_component import Component

from components.base.blocks import aria, card, pending
from pages.appliances.view import draft_input, draft_of, draft_state, set_draft, view
from pages.framework.view import Stored
from services.houses.drafts import Changes
from services.views.appliances import suggestions


def layout() -> Component:
    return card(
        "Suggested parts",
        pending("appliances-suggestions", 22),
        about="Where one channel always draws at least as much as another, and moves by the same "
        "watts when that one switches, it probably includes it.",
    )


@callback(Output("appliances-suggestions", "children"), draft_input, view.state)
def draw_suggestions(changes: Changes, stored: Stored) -> list[Component]:
    draft = draft_of(stored, changes)
    names = draft.run.names
    rows: list[Component] = []
    for part, whole in suggestions(draft.run, draft.changed("part_of")).items():
        id_ = {"accept_part": part, "of": whole}
        label = aria(f"Accept that {names[part]} is part of {names[whole]}")
        accept = dmc.Button("Accept", id=id_, variant="light", size="xs", **label)
        text = dmc.Text(f"{names[part]} looks like part of {names[whole]}.", flex=1, miw=0)
        rows.append(dmc.Group([accept, text]))
    return rows or [dmc.Text("There is nothing more to suggest.")]


@callback(
    Input({"accept_part": ALL, "of": ALL}, "n_clicks"),
    view.state,
    draft_state,
    prevent_initial_call=True,
)
def draft_suggestion(_: list[int | None], stored: Stored, changes: Changes) -> None:
    if ctx.triggered[0]["value"]:  # Drawing the buttons calls this too.
        part, whole = ctx.triggered_id["accept_part"], ctx.triggered_id["of"]
        set_draft(draft_of(stored, changes).updated({part: {"part_of": whole}}))
