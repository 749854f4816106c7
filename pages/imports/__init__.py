"""An upload's way to a house: the first look, the review, and the import itself."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html
from dash.development.base_component import Component

from components.base.blocks import card, heading, link_button, notice
from components.base.messages import go_on, go_to, notify
from components.controls import progress
from pages.framework.confirmation import Confirmation
from pages.framework.poller import Poll, Poller
from pages.framework.routing import page
from pages.framework.uploads import job_path, upload_path
from pages.imports import fleet, form, review
from services.intake import pending, reports
from services.intake.imports import request_import, request_survey
from services.intake.plans import ImportPlan
from services.intake.review import (
    check_answered,
    first_plan,
    for_stored_houses,
    is_as_checked,
    objections,
    stored_houses,
)
from services.jobs.records import Job, live_workers
from services.runs import open_run
from services.runtime.actor import Level
from services.views.query import house_path
from services.views.stored import lacking

_poller = Poller("import-stages", every_ms=250)
_discarding = Confirmation("import-discarding", "Discard the upload")
_forcing = Confirmation("import-forcing", "Add it anyway")


@page("/imports/<job_id>", "Import", needs=Level.ANALYST)
def layout(job_id: str, **_: Any) -> list[Any]:
    job = pending.import_job(job_id)
    plan, survey = pending.plan_of(job), pending.survey_of(job)
    base = open_run(plan.house_id) if plan.house_id else None
    title = f"Add data to {base.house_name}" if base else "Import a house"
    if plan.by_source_id or job.has_report:
        title = "Add data to the stored houses" if plan.by_source_id else "Import houses"
    discard = dmc.Button("Discard", id="import-discard", variant="default")
    if survey:
        ask = dmc.Button("Add this data" if base else "Import", id="import-start")
        body, actions = review.layout(survey, plan, base, pending.preview_of(job)), [discard, ask]
        if not base and (stored := stored_houses(survey)):
            body.insert(0, fleet.offer(stored, len(survey.houses)))
            actions[1] = dmc.Button("Import as new houses", id="import-start", variant="default")
    elif job.has_report:
        body, actions = fleet.report(job), [link_button("Open the Portfolio", "/portfolio")]
    elif job.is_active:
        body, actions = [card("", *_poller.layout(True, _stages(job), job.id))], [discard]
    elif job.is_done:
        body, actions = [notice("This import is done.", link_button("Open it", _result(job)))], []
    elif pending.is_staged(job):
        body, actions = _failure(job, plan), [discard]
    else:
        again = link_button("Upload files", upload_path(plan.house_id))
        gone = "Coload no longer has its files. To import them, upload them again."
        body, actions = [_cause(job), notice(gone, again) if job.upload_ids else None], []
    hidden = *form.stores(job), _discarding.layout(), _forcing.layout()
    return [*hidden, heading(title, job.title, *actions), *body]


@callback(Input("uploaded", "data"), prevent_initial_call=True)
def look_at_upload(uploaded: dict[str, Any]) -> None:
    plan = first_plan(uploaded["house"] or None, str(uploaded["zone"]))
    job = request_survey(uploaded["ids"], plan)
    arrived = html.Span([f"{job.title} has finished. ", dcc.Link("Review it", href=job_path(job))])
    go_on(upload_path(plan.house_id), job_path(job), otherwise=arrived)


@_poller.check()
def follow_import(job_id: str) -> Poll:
    job = pending.import_job(job_id)
    if job.is_active:
        return Poll(True, _stages(job))
    go_on(job_path(job), _result(job) if job.is_done and job.kind != "survey" else job_path(job))
    return Poll(False)


@callback(
    Input({"reading": ALL}, "value"),
    Input("import-again", "n_clicks", allow_optional=True),
    *form.STATES,
    prevent_initial_call=True,
)
def look_again(*_: Any) -> None:
    job, plan = form.read()
    if ctx.triggered_id == "import-again" or form.reading_changes(job):
        go_to(job_path(request_survey(job.upload_ids, plan)))


@callback(
    Input("import-start", "n_clicks"),
    *form.STATES,
    running=[(Output("import-start", "loading"), True, False)],
    prevent_initial_call=True,
)
def start(*_: Any) -> None:
    job, plan = form.read()
    check_answered(job, plan)
    if plan.house_id and not is_as_checked(job, plan):  # Nothing is replaced or forced unseen.
        notify("Nothing is added yet. Look at the new check first.")
        go_to(job_path(request_survey(job.upload_ids, plan)))
    elif reasons := objections(pending.preview_of(job)):
        _forcing.ask("Add data that does not seem to belong?", " ".join(reasons), job.id)
    else:
        go_to(job_path(request_import(job.upload_ids, plan)))  # The job checks it once more.


@callback(Input("import-by-source-id", "n_clicks"), *form.STATES, prevent_initial_call=True)
def add_to_stored_houses(*_: Any) -> None:
    job, plan = form.read()
    go_to(job_path(request_import(job.upload_ids, for_stored_houses(plan))))


@_forcing.action(*form.STATES)
def start_anyway(*_: Any) -> None:
    job, plan = form.read()
    go_to(job_path(request_import(job.upload_ids, replace(plan, force=True))))


@callback(
    Input("import-discard", "n_clicks"), State("import-job", "data"), prevent_initial_call=True
)
def ask_before_discarding(_: int, job_id: str) -> None:
    losses = (
        "Nothing is imported. Coload drops its copy of the files, and any corrections made here. "
        "To import them later, you would upload them again."
    )
    _discarding.ask("Discard this upload?", losses, job_id)


@_discarding.action()
def discard(job_id: str) -> None:
    job = pending.import_job(job_id)
    pending.discard(job)
    go_to(upload_path(pending.plan_of(job).house_id))


def _stages(job: Job) -> Component:
    stage = job.stage
    if not job.stages and not live_workers():
        stage = "Waiting for a worker to start. Your upload is safe meanwhile."
    return progress.stages(["Uploaded", *job.stages[:-1]], stage, job.done)


def _result(job: Job) -> str:
    if job.has_report:
        return job_path(job)
    if house_id := pending.plan_of(job).house_id:
        return house_path(house_id, "data") + ("" if job.has_changed_data else "?unchanged=yes")
    if len(job.runs) != 1:
        return "/"
    run = open_run(*job.runs[0])
    return house_path(run.house_id, "overview" if lacking("rules", run) else "rules")


def _cause(job: Job) -> Component:
    return notice(job.error or "This import was cancelled.", problem=True)


def _failure(job: Job, plan: ImportPlan) -> list[Any]:
    kept = "Nothing has been imported. The upload is kept, in case other settings would read it."
    if counts := reports.counts(job.id):
        kept = f"{reports.sentence(counts)} Those stay. The upload is kept for the others."
    again = dmc.Group(dmc.Button("Look at it again", id="import-again", variant="default"))
    return [
        _cause(job),
        card("How the files are read", form.reading(plan, None), again, about=kept),
    ]
