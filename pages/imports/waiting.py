"""A drop zone, and under it the uploads that are not imported yet."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from components.base.blocks import link_button
from components.base.messages import go_to
from components.controls import progress
from components.controls.dropzone import dropzone
from services.intake.pending import pending_jobs
from services.jobs.records import Job
from services.runtime.actor import Level, may
from services.views.query import house_path

SHOWN = 10


def job_path(job: Job) -> str:
    return f"/imports/{job.id}"


def layout(invitation: str, house_id: str | None = None) -> list[Component]:
    """For new houses, or for one house's appends. The page is drawn afresh when a job ends."""
    if not may(Level.ANALYST):
        return []
    path = house_path(house_id, "data") if house_id else "/"
    jobs = pending_jobs(house_id)
    active = [job.id for job in jobs if job.is_active]
    return [
        dropzone(invitation, house_id or ""),
        html.Div(_rows(jobs), id="waiting", className="stack"),
        dcc.Store("waiting-for", data={"house": house_id, "jobs": active, "path": path}),
        dcc.Interval("waiting-poll", 500, disabled=not active),
    ]


@callback(
    Output("waiting", "children"),
    Output("waiting-poll", "disabled"),
    Input("waiting-poll", "n_intervals"),
    State("waiting-for", "data"),
    prevent_initial_call=True,
)
def follow(_: int, watched: dict[str, Any]) -> tuple[list[Component], bool]:
    jobs = pending_jobs(watched["house"])
    ended = not {job.id for job in jobs if job.is_active}.issuperset(watched["jobs"])
    if ended:
        go_to(watched["path"])
    return _rows(jobs), ended


def _rows(jobs: list[Job]) -> list[Component]:
    more = dmc.Text(f"And {len(jobs) - SHOWN} more.", className="quiet")
    return [*map(_row, jobs[:SHOWN]), *([more] if len(jobs) > SHOWN else [])]


def _row(job: Job) -> Component:
    if job.is_active:
        state, action = progress.bar(job.stage, job.done), "Open"
    elif job.is_done:
        state, action = dmc.Text("Uploaded, and waiting for your go-ahead."), "Review"
    else:
        state, action = dmc.Text(job.error or "Cancelled.", c="var(--problem)"), "Open"
    text = html.Div([dmc.Title(job.title, order=2, mb=4), state])
    return html.Div([text, link_button(action, job_path(job), "default")], className="card pending")
