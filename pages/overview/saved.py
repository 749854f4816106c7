"""The house's saved views."""

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, icon, plain_table
from components.base.messages import notify
from pages.framework.confirmation import Confirmation
from pages.framework.view import Stored
from pages.overview.view import view
from services.runs import Run
from services.runtime.actor import Level, may
from services.sharing.saved_views import delete_view, saved_views

deletion = Confirmation("view-deletion", "Delete the view")


def layout(run: Run) -> Component:
    saved = html.Div(_card(run), id="overview-saved", className="stack")
    return html.Div([saved, deletion.layout()], style={"display": "contents"})


def _card(run: Run) -> Component | None:
    rows = [
        [
            dcc.Link(each.name, href=each.link),
            each.page.title(),
            f"Run {each.run_number}",
            words.day(each.created_at),
            dmc.ActionIcon(
                icon("trash"),
                id={"delete_view": each.id},
                variant="subtle",
                color="gray",
                disabled=not may(Level.ANALYST),
                **aria(f"Delete the view {each.name}"),
            ),
        ]
        for each in saved_views(run)
    ]
    headings = ["Name", "Page", "Pinned to", "Saved", "Delete"]
    return card("Saved views", plain_table("List of saved views", headings, rows)) if rows else None


@callback(
    Output("overview-saved", "children"),
    Input("overview-saving", "opened"),  # It closes once this page's own view has been saved.
    view.state,
    prevent_initial_call=True,
)
def draw_saved_views(_: bool, stored: Stored) -> Component | None:
    return _card(view.run_of(stored))


@callback(Input({"delete_view": ALL}, "n_clicks"), view.state, prevent_initial_call=True)
def ask_before_deleting(_: list[int | None], stored: Stored) -> None:
    if not ctx.triggered[0]["value"]:  # Drawing the buttons calls this too.
        return
    run, view_id = view.run_of(stored), ctx.triggered_id["delete_view"]
    if saved := next((each for each in saved_views(run) if each.id == view_id), None):
        losses = (
            f"It leaves the list for everybody, and no longer keeps run {saved.run_number} "
            "from being pruned."
        )
        deletion.ask(f"Delete the view “{saved.name}”?", losses, view_id)
    else:  # A colleague has deleted it.
        set_props("overview-saved", {"children": _card(run)})


@deletion.action(view.state)
def delete_saved_view(view_id: str, stored: Stored) -> None:
    run = view.run_of(stored)
    delete_view(run, view_id)
    set_props("overview-saved", {"children": _card(run)})
    notify("The view is off the list. Its link still works.")
