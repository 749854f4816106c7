"""Channels that the data shows to include others."""

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx
from dash.development.base_component import Component

from components.base.blocks import aria, card, pending
from pages.appliances.view import draft_input, draft_of, draft_state, set_draft, view
from pages.framework.view import Stored
from services.houses.drafts import Changes
from services.views.appliances import counted_once, suggestions


def layout() -> Component:
    return card(
        "Parts",
        pending("appliances-suggestions", 22),
        about="Where one channel always draws at least as much as another, and moves by the same "
        "watts when that one switches, it includes it. A clear part counts once, and a doubtful "
        "one is suggested.",
    )


@callback(Output("appliances-suggestions", "children"), draft_input, view.state)
def draw_parts(changes: Changes, stored: Stored) -> list[Component]:
    draft = draft_of(stored, changes)
    run, edited = draft.run, draft.changed("part_of")
    rows = []
    for key, whole in counted_once(run, edited).items():
        part, container = run.names[key], run.names[whole]
        said = f"{part} is counted once, as part of {container}."
        rows.append(_row(said, "Undo", f"Undo counting {part} as part of {container}", key, ""))
    for key, whole in suggestions(run, edited).items():
        part, container = run.names[key], run.names[whole]
        said = f"{part} looks like part of {container}."
        rows.append(_row(said, "Accept", f"Accept that {part} is part of {container}", key, whole))
    return rows or [dmc.Text("There is nothing more to suggest.")]


def _row(said: str, verb: str, label: str, key: str, whole: str) -> Component:
    id_ = {"set_part": key, "of": whole}
    button = dmc.Button(verb, id=id_, variant="light", size="xs", **aria(label))
    return dmc.Group([button, dmc.Text(said, flex=1, miw=0)])


@callback(
    Input({"set_part": ALL, "of": ALL}, "n_clicks"),
    view.state,
    draft_state,
    prevent_initial_call=True,
)
def draft_part(_: list[int | None], stored: Stored, changes: Changes) -> None:
    if ctx.triggered[0]["value"]:  # Drawing the buttons calls this too.
        part, whole = ctx.triggered_id["set_part"], ctx.triggered_id["of"]
        set_draft(draft_of(stored, changes).updated({part: {"part_of": whole or None}}))
