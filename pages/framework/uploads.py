"""A drop zone, and under it the uploads that are not imported yet."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.base.blocks import link_button
from components.base.messages import go_on
from components.controls import progress
from components.controls.dropzone import dropzone
from pages.framework.poller import Poll, Poller
from services.intake.pending import pending_jobs
from services.jobs.records import Job
from services.runtime.actor import Level, may
from services.views.query import house_path

SHOWN = 10

_poller = Poller("waiting")


def upload_path(house_id: str | None) -> str:
    """Return the path of the page that takes files for a house, or for new houses if None."""
    return house_path(house_id, "data") if house_id else "/"


def job_path(job: Job) -> str:
    """Return the path of the page that shows an import job."""
    return f"/imports/{job.id}"


def layout(invitation: str, house_id: str | None = None) -> list[Component]:
    """Return a drop zone titled `invitation`, for one house's appends or else for new houses.

    The page is drawn afresh when a job ends. Viewers get nothing.
    """
    if not may(Level.ANALYST):
        return []
    jobs = pending_jobs(house_id)
    active = [job.id for job in jobs if job.is_active]
    return [
        dropzone(invitation, house_id or ""),
        *_poller.layout(bool(active), _rows(jobs), {"house": house_id, "jobs": active}),
    ]


@_poller.check()
def follow_imports(watched: dict[str, Any]) -> Poll:
    jobs = pending_jobs(watched["house"])
    all_active = {job.id for job in jobs if job.is_active}.issuperset(watched["jobs"])
    if not all_active:
        path = upload_path(watched["house"])
        go_on(path, path)
    return Poll(all_active, _rows(jobs))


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
