"""Jobs: what the workers are doing, what waits for them, and what became of the rest."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, empty_state, heading, notice, plain_table
from components.base.messages import notify
from components.controls import progress
from components.controls.lists import pager, search_box
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.uploads import job_path
from pages.framework.view import Stored, View
from services.jobs import records
from services.jobs.records import Job
from services.runtime.actor import Level, may
from services.views.jobs import PAGE_SIZE, SECTIONS, Board, JobsQuery, board
from services.views.query import house_path

ABOUT = "Imports, changes of settings and models, which run in the background."

view = View("jobs", JobsQuery)
_poller = Poller("jobs", every_ms=1000)
_OUTPUTS = (
    *(Output(f"jobs-{name}", "children") for name in SECTIONS),
    *(Output(view.control_id(name), "total") for name in SECTIONS),
)


@page("/jobs", "Jobs", icon="jobs", order=88)
def layout(**values: Any) -> list[Any]:
    found = board(query := JobsQuery.parse(values))
    is_long = query.find or found.counts.total() > PAGE_SIZE
    search = [search_box(view.control("find", query), "Find a job or a house")] if is_long else []
    parts = [*view.stores("/jobs", query), heading("Jobs", ABOUT, *search)]
    parts += _poller.layout(True, _no_worker(found), found.version)
    for name, section in zip(SECTIONS, _sections(found), strict=True):
        parts.append(html.Div(section, id=f"jobs-{name}", className="stack"))
        parts.append(pager(view.control(name, query), f"{name} jobs", found.pages[name]))
    return parts


@_poller.check(*_OUTPUTS, view.input)
def follow_jobs(shown_version: str, stored: Stored) -> Poll:
    found = board(view.query_of(stored))
    if found.version == shown_version:
        return Poll(True, outputs=(no_update,) * len(_OUTPUTS))
    outputs = *_sections(found), *found.pages.values()
    return Poll(True, _no_worker(found), found.version, outputs)


@callback(Input({"job": ALL, "do": ALL}, "n_clicks"), prevent_initial_call=True)
def act(_: list[int | None]) -> None:
    if not (ctx.triggered and ctx.triggered[0]["value"]):  # Buttons were drawn, not clicked.
        return
    if ctx.triggered_id["do"] == "Cancel":
        records.cancel(ctx.triggered_id["job"])
        notify("The job is cancelled, unless it had just ended.")
    else:
        records.retry(ctx.triggered_id["job"])
        notify("The job is queued again.")


def _no_worker(found: Board) -> Component | None:
    text = (
        "No worker is alive. Jobs are safe, and will go on as soon as one starts "
        "(the command is “coload worker”)."
    )
    return None if found.workers else notice(text, problem=True)


def _sections(found: Board) -> list[Component | None]:
    running, waiting = found.counts["running"], found.counts["queued"]
    workers = words.counted(found.workers, "worker")
    state = f"{running:,} running and {waiting:,} waiting, with {workers}."
    about = "A job that fails changes nothing. Its files are kept for a while, for a retry."
    active = _section("In progress", state, found, "active")
    if active is None and not found.search:
        active = empty_state("Nothing is running", "Jobs appear here when data is uploaded.")
    elif not found.counts:
        active = empty_state("No job found", "No job’s title or house matches that.")
    return [
        active,
        _section("Failed", about, found, "failed"),
        _section("Ended", "Newest first.", found, "ended"),
    ]


def _section(title: str, about: str, found: Board, name: str) -> Component | None:
    rows = [_row(job, found.can_retry(job)) for job in found.jobs[name]]
    table = plain_table(title, ["Job", "State", "Queued (UTC)", "Action"], rows)
    return card(title, html.Div(table, className="jobs"), about=about) if rows else None


def _row(job: Job, can_retry: bool) -> list[Any]:
    house = job.house_id and house_path(job.house_id, "overview")
    target = job_path(job) if job.has_report and may(Level.ANALYST) else house
    title = dcc.Link(job.title, href=target) if target else job.title
    queued = f"{words.day(job.created_at)}, {job.created_at:%H:%M}"
    return [title, _state(job), queued, _action(job, can_retry)]


def _state(job: Job) -> Component | str:
    if job.state == "running":
        again = f" (attempt {job.attempt})" if job.attempt > 1 else ""
        return progress.bar((job.stage if job.stages else "Starting") + again, job.done)
    if job.state == "failed":
        return dmc.Text(job.error, c="var(--problem)")
    return "Waiting" if job.is_active else job.state.capitalize()


def _action(job: Job, can_retry: bool) -> Component | None:
    if not (may(Level.ANALYST) and (job.is_active or can_retry)):
        return None
    do = "Cancel" if job.is_active else "Retry"
    return dmc.Button(
        do, id={"job": job.id, "do": do}, variant="default", size="xs", **aria(f"{do}: {job.title}")
    )
