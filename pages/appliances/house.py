"""The house itself: its name, its time zone, and deleting it."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import ON_ENTER, card, controls, icon
from components.base.messages import go_to, notify
from components.controls.zones import zone_select
from pages.appliances.saving import job
from pages.appliances.view import draft_input, draft_state, view
from pages.framework.confirmation import Confirmation
from pages.framework.view import Stored
from services.houses import catalog
from services.houses.drafts import Changes, Draft
from services.houses.edits import request_time_zone
from services.runs import Run, runs_of
from services.sharing.saved_views import saved_views
from services.views.appliances import last_reading
from services.views.origins import wall_zones
from services.views.query import house_path

deletion = Confirmation("house-deletion", "Delete for good")


def layout(run: Run, editable: bool) -> Component:
    name = dmc.TextInput(
        id="house-name", label="House name", value=run.house_name, w=320, **ON_ENTER
    )
    rename = dmc.Button("Rename", id="house-rename", variant="default")
    delete = dmc.Button(
        "Delete house…",
        id="house-delete",
        variant="default",
        c="var(--problem)",
        leftSection=icon("trash"),
        ml="auto",
    )
    zone = _zone(run) if editable else None
    return card("This house", controls(name, rename, delete), zone, deletion.layout())


def _zone(run: Run) -> Component:
    move = dmc.Button("Move the hours", id="house-rezone", variant="default", disabled=True)
    zone = zone_select("house-zone", "Time zone", run.house.timezone)
    effect = dmc.Text(id="house-zone-effect", className="quiet", mt=6)
    return html.Div([controls(zone, move), effect])


@callback(
    Input("house-rename", "n_clicks"),
    Input("house-name", "n_submit"),
    State("house-name", "value"),
    view.state,
    draft_state,
    prevent_initial_call=True,
)
def rename_house(_clicks: int, _submits: int, name: str, stored: Stored, changes: Changes) -> None:
    run, query = view.read(stored)
    catalog.rename_house(run, name)
    notify("The house is renamed.")
    if not Draft(run, changes).descriptions():  # Drawing the page afresh would lose them.
        go_to(house_path(run.house_id, view.name, query))


@callback(
    Output("house-zone-effect", "children"),
    Output("house-rezone", "disabled"),
    Input("house-zone", "value"),
    draft_input,
    view.state,
)
def draw_zone_effect(zone: str, changes: Changes, stored: Stored) -> tuple[Any, bool]:
    run = view.run_of(stored)
    if zone == run.house.timezone:
        return "The clock by which hours are shown.", True
    if Draft(run, changes).descriptions():
        return "Save or discard the changes to appliances first.", True
    was, will_be = last_reading(run, run.house.timezone), last_reading(run, zone)
    moves = f"In a new run, the last reading moves from {was:%H:%M} to {will_be:%H:%M}."
    if run.house.timezone not in wall_zones(run.house):
        return moves, False
    correct = dcc.Link("correct their zone", href=house_path(run.house_id, "data"))
    return [f"{moves} If the files were written by that clock, ", correct, " instead."], False


@callback(
    Input("house-rezone", "n_clicks"),
    State("house-zone", "value"),
    view.state,
    prevent_initial_call=True,
)
def move_hours(_: int, zone: str, stored: Stored) -> None:
    job.start(request_time_zone(view.run_of(stored), zone))


@callback(Input("house-delete", "n_clicks"), view.state, prevent_initial_call=True)
def ask_before_deleting(_: int, stored: Stored) -> None:
    run = view.run_of(stored)
    losses = (
        f"This removes all of its readings, {words.counted(len(runs_of(run)), 'run')} and "
        f"{words.counted(len(saved_views(run)), 'saved view')}, and every link to it stops "
        "working. It cannot be undone."
    )
    deletion.ask(f"Delete {run.house_name}?", losses)


@deletion.action(view.state)
def delete_house(_: str, stored: Stored) -> None:
    run = view.run_of(stored)
    catalog.delete_house(run)
    notify(f"{run.house_name} has been deleted.")
    go_to("/")
