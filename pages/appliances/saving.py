"""The bar that lists unsaved changes, and saves them together."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import bullets, folded
from components.controls.boxes import READS_BOXES
from pages.appliances.view import draft_input, draft_state, is_editable, set_draft, view
from pages.framework.edit_job import EditJob
from pages.framework.view import Stored
from services.houses import drafts
from services.houses.drafts import Changes, Draft
from services.runs import Run

SHOWN_CHANGES = 3

job = EditJob(view)


def layout(run: Run, editable: bool) -> Component:
    buttons = [
        dmc.Button("Discard", id="appliances-discard", variant="default", disabled=True),
        dmc.Button(
            "Save changes",
            id="appliances-apply",
            className=f"guards-leaving {READS_BOXES}",
            disabled=True,
        ),
    ]
    changes = html.Div(id="appliances-changes", role="status")
    bar = html.Div([changes, dmc.Group(buttons, gap="xs")], className="heading")
    return html.Div([bar, *job.layout(run)], className="card save-bar", hidden=not editable)


@callback(
    Output("appliances-changes", "children"),
    Output("appliances-apply", "disabled"),
    Output("appliances-discard", "disabled"),
    Output("appliances-fields", "disabled"),
    draft_input,
    job.input,
    view.state,
)
def draw_changes(changes: Changes, job_id: str | None, stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    draft = Draft(run, changes)
    lines = draft.descriptions()
    listed: Component = dmc.Text("; ".join(lines) or "No unsaved changes.")
    if len(lines) > SHOWN_CHANGES:
        listed = folded(f"Changes to {words.counted(len(lines), 'appliance')}", bullets(lines))
    if lines:
        effect = "Saving makes a new run. Links to the earlier ones keep their numbers."
    else:
        effect = "Change as many appliances as you like, and then save them together."
    is_idle = not lines or job_id is not None
    is_locked = job_id is not None or not is_editable(run, query)
    return [listed, dmc.Text(effect, className="quiet")], is_idle, is_idle, is_locked


@callback(Input("appliances-discard", "n_clicks"), prevent_initial_call=True)
def discard_draft(_: int) -> None:
    set_draft({})


@callback(Input("appliances-apply", "n_clicks"), view.state, draft_state, prevent_initial_call=True)
def save_draft(_: int, stored: Stored, changes: Changes) -> None:
    job.start(drafts.save(Draft(view.run_of(stored), changes)))
