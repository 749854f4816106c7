"""Jobs: what the workers are doing, what waits for them, and what became of the rest."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, dcc, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria, card, empty_state, heading, notice, plain_table
from components.base.messages import notify
from components.controls import progress
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.uploads import job_path
from services.jobs import records
from services.jobs.board import Board, board
from services.jobs.records import Job
from services.runtime.actor import Level, may
from services.views.query import house_path

_poller = Poller("jobs", every_ms=1000)


@page("/jobs", "Jobs", icon="jobs", order=88)
def layout(**_: Any) -> list[Any]:
    found = board()
    return [
        heading("Jobs", "Imports, changes of settings and models, which run in the background."),
        *_poller.layout(True, _draw(found), found.version),
    ]


@_poller.check()
def follow_jobs(shown_version: str) -> Poll:
    found = board()
    return Poll(True) if found.version == shown_version else Poll(True, _draw(found), found.version)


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


def _draw(found: Board) -> list[Component]:
    running, waiting = found.counts["running"], found.counts["queued"]
    workers = words.counted(found.workers, "worker")
    state = f"{running:,} running and {waiting:,} waiting, with {workers}."
    no_worker = (
        "No worker is alive. Jobs are safe, and will go on as soon as one starts "
        "(the command is “coload worker”)."
    )
    parts = [] if found.workers else [notice(no_worker, problem=True)]
    if found.active:
        parts.append(_section("In progress", state, found.active, running + waiting))
    else:
        parts.append(empty_state("Nothing is running", "Jobs appear here when data is uploaded."))
    if found.failed:
        about = "A job that fails changes nothing. Its files are kept for a while, for a retry."
        parts.append(_section("Failed", about, found.failed, found.counts["failed"]))
    if found.ended:
        total = found.counts["done"] + found.counts["cancelled"]
        parts.append(_section("Ended", "Newest first.", found.ended, total))
    return parts


def _section(title: str, about: str, jobs: list[Job], total: int) -> Component:
    table = plain_table(title, ["Job", "State", "Queued (UTC)", "Action"], [*map(_row, jobs)])
    rest = total - len(jobs)
    more = dmc.Text(f"And {rest:,} more.", className="quiet") if rest > 0 else None
    return card(title, html.Div(table, className="jobs"), more, about=about)


def _row(job: Job) -> list[Any]:
    house = job.house_id and house_path(job.house_id, "overview")
    target = job_path(job) if job.has_report and may(Level.ANALYST) else house
    title = dcc.Link(job.title, href=target) if target else job.title
    queued = f"{words.day(job.created_at)}, {job.created_at:%H:%M}"
    return [title, _state(job), queued, _action(job)]


def _state(job: Job) -> Component | str:
    if job.state == "running":
        again = f" (attempt {job.attempt})" if job.attempt > 1 else ""
        return progress.bar((job.stage if job.stages else "Starting") + again, job.done)
    if job.state == "failed":
        return dmc.Text(job.error, c="var(--problem)")
    return "Waiting" if job.is_active else job.state.capitalize()


def _action(job: Job) -> Component | None:
    if not (may(Level.ANALYST) and (job.is_active or job.can_retry)):
        return None
    do = "Cancel" if job.is_active else "Retry"
    return dmc.Button(
        do, id={"job": job.id, "do": do}, variant="default", size="xs", **aria(f"{do}: {job.title}")
    )
