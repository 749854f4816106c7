"""A panel for each result that is not there yet: it offers the work, follows it and can stop it."""

from collections import defaultdict
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, callback, ctx, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import aria
from components.controls import progress
from components.prediction.terms import SUBJECTS
from pages.framework.poller import Poll, Poller
from pages.framework.view import Stored
from pages.prediction.view import part, view
from services.results.predictions import train_on_opening
from services.runs import Run
from services.runtime.actor import Level, may
from services.views.prediction import jobs
from services.views.prediction.jobs import Status
from services.views.prediction.query import PredictionQuery

_poller = Poller("prediction-jobs", every_ms=700)
READY = _poller.changed  # the results that exist

_SUBJECTS = {"spmm": "The SPMM", "forecaster": "The forecaster", "sweep": "The sweep"}
_STOPPED = ("failed", "cancelled")
_STARTS = {
    "spmm": "Compute the SPMM",
    "forecaster": "Train the forecaster",
    "sweep": "Run the sweep",
}


def _id(role: str, kind: Any = ALL) -> dict[str, Any]:
    return {"prediction": role, "kind": kind}


def layout() -> list[Component]:
    """The buttons are drawn once, so that following a job can never press or swallow them."""
    return [*map(_panel, _SUBJECTS), *_poller.layout(is_active=False)]


def _panel(kind: str) -> Component:
    display = None if may(Level.ANALYST) else "none"
    parts = [
        html.Div(id=_id("text", kind)),
        dmc.Button(id=_id("start", kind), size="xs", display=display),
        dmc.Button("Cancel", id=_id("stop", kind), size="xs", variant="default", display=display),
    ]
    label = aria(_SUBJECTS[kind])
    return html.Div(parts, id=_id("panel", kind), className="job ready", role="group", **label)


@_poller.check(
    Output(_id("panel"), "className"),
    Output(_id("text"), "children"),
    Output(_id("start"), "children"),
    part("jobs"),
    on_load=True,
)
def follow_models(_was_ready: list[str] | None, stored: Stored) -> Poll:
    run, query = view.read(stored)
    train_on_opening(run)
    kinds = [kind for kind in _SUBJECTS if kind != "sweep" or query.tab == "sweep"]
    found = {kind: jobs.status(run, query, kind) for kind in kinds}
    ready = [kind for kind, status in found.items() if status.state == "ready"]
    is_working = any(status.state == "working" for status in found.values())
    shown = {kind: _shown(kind, found, query.tab) for kind in _SUBJECTS}
    looks = [f"job notice {each.state}" for each in shown.values()]
    texts = [_text(kind, each) for kind, each in shown.items()]
    starts = ["Try again" if shown[kind].state in _STOPPED else _STARTS[kind] for kind in shown]
    return Poll(is_working, state=ready, outputs=(looks, texts, starts))


@callback(Input(_id("start"), "n_clicks"), view.state, prevent_initial_call=True)
def start(_: list[int | None], stored: Stored) -> None:
    jobs.request(*view.read(stored), ctx.triggered_id["kind"])
    _poller.start()


@callback(Input(_id("stop"), "n_clicks"), view.state, prevent_initial_call=True)
def stop(_: list[int | None], stored: Stored) -> None:
    jobs.cancel(*view.read(stored), ctx.triggered_id["kind"])
    _poller.start()


def kept_note(run: Run, query: PredictionQuery) -> Component | None:
    """Says what the models learnt from, if the run has kept them from an earlier one."""
    kinds = defaultdict(list)
    for kind, source in jobs.sources(run, query).items():
        if source.id != run.id:
            kinds[source].append(SUBJECTS[kind])
    said = [
        f"The data up to {words.day(source.summary.last_day)} (run {source.number}) trained and "
        f"scored {words.listed(names)}."
        for source, names in kinds.items()
    ]
    if not said:
        return None
    why = "A model is kept until the record has grown by a tenth, or by 30 days."
    return html.P(" ".join([*said, why]), id="prediction-trained-on", className="quiet")


def _shown(kind: str, found: dict[str, Status], tab: str) -> Status:
    """One offer at a time: the SPMM comes first, except on a tab that is about something else."""
    status, spmm = found.get(kind, Status("ready")), found["spmm"]
    if kind == "spmm":
        return status
    is_wanted = spmm.state == "ready" or tab in ("forecaster", "next", "sweep")
    is_repeat = status.state == "refused" and status == spmm
    is_silent = is_repeat or (status.state == "missing" and not is_wanted)
    return Status("ready") if is_silent else status


def _text(kind: str, status: Status) -> Any:
    subject = _SUBJECTS[kind]
    if status.state == "working":
        return progress.bar(f"{subject} is on its way. {status.detail}…", status.done)
    who = "" if may(Level.ANALYST) else " An analyst can start it."
    return {
        "missing": f"{subject} has not been computed for this run with these settings.{who}",
        "refused": f"{subject} cannot be computed. {status.detail}",
        "failed": f"{subject} failed. {status.detail}",
        "cancelled": f"{subject} was cancelled.",
    }.get(status.state)
