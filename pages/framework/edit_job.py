"""Shows how far a change of settings has come, and then opens the run that it made."""

from typing import Generic

from dash import Input, State, callback, dcc, html, set_props
from dash.development.base_component import Component

from components.base.blocks import notice
from components.base.messages import go_to, notify
from components.controls import progress
from pages.framework.house_view import HouseView
from pages.framework.view import Query, Stored
from services.houses.edits import edit_job, pending_edit
from services.jobs.records import Job
from services.runs import Run
from services.views.query import house_path


class EditJob(Generic[Query]):
    def __init__(self, view: HouseView[Query]) -> None:
        self._view, self._id = view, f"{view.name}-edit"
        self.input = Input(f"{self._id}-job", "data")  # the job's id while it runs, or else None
        callback(
            Input(f"{self._id}-poll", "n_intervals"),
            State(f"{self._id}-job", "data"),
            view.state,
            prevent_initial_call=True,
        )(self._follow)

    def layout(self, run: Run) -> list[Component]:
        """A job that was under way before the page was opened is followed too."""
        job = pending_edit(run) if run.is_latest else None
        return [
            html.Div(_progress(job) if job else None, id=self._id, className="stack"),
            dcc.Store(f"{self._id}-job", data=job.id if job else None),
            dcc.Interval(f"{self._id}-poll", 500, disabled=job is None),
        ]

    def start(self, job: Job) -> None:
        """From within the callback that requested it."""
        self._show(_progress(job), job.id)

    def _show(self, content: Component | None, job_id: str | None) -> None:
        set_props(self._id, {"children": content})
        set_props(f"{self._id}-job", {"data": job_id})
        set_props(f"{self._id}-poll", {"disabled": job_id is None})

    def _follow(self, _: int, job_id: str | None, stored: Stored) -> None:
        if job_id is None:
            return
        run, query = self._view.read(stored)
        job = edit_job(run, job_id)
        if job.is_active:
            set_props(self._id, {"children": _progress(job)})
        elif job.is_done:
            set_props(f"{self._id}-poll", {"disabled": True})
            same = "Those settings were in force already, so no new run was needed."
            notify("Saved. This is the new run." if job.runs else same)
            go_to(house_path(run.house_id, self._view.name, query.changed(run=None)))
        else:
            why = job.error or "The job was cancelled."
            self._show(notice(f"No new run was made. {why}", problem=True), None)


def _progress(job: Job) -> Component:
    return notice(progress.bar(f"Making a new run: {job.stage.lower()}", job.done))
