"""Shows how far a change of settings has come, and then opens the run that it made."""

from dash.development.base_component import Component

from components.base.blocks import notice
from components.base.messages import go_on, notify
from components.controls import progress
from pages.framework.house_view import HouseView
from pages.framework.poller import Poll, Poller
from pages.framework.view import Stored
from services.houses.edits import edit_job, pending_edit
from services.jobs.records import Job
from services.runs import Run
from services.views.query import ViewQuery, house_path


class EditJob[Query: ViewQuery]:
    """Follows the job that makes a new run, on the page of `view`."""

    def __init__(self, view: HouseView[Query]) -> None:
        self._view, self._poller = view, Poller(f"{view.name}-edit")
        self._poller.check(view.state)(self._follow)
        self.input = self._poller.changed  # the job's id while it runs, or else None

    def layout(self, run: Run) -> list[Component]:
        """Return the place for its progress. A job that is under way already is followed too."""
        job = pending_edit(run) if run.is_latest else None
        return self._poller.layout(job is not None, job and _progress(job), job and job.id)

    def start(self, job: Job) -> None:
        """Follow a job. Call it in the callback that requested the job."""
        self._poller.start(job.id)

    def _follow(self, job_id: str | None, stored: Stored) -> Poll:
        if job_id is None:
            return Poll(False)
        run, query = self._view.read(stored)
        job = edit_job(run, job_id)
        if job.is_active:
            return Poll(True, _progress(job))
        if not job.is_done:
            why = job.error or "The job was cancelled."
            return Poll(False, notice(f"No new run was made. {why}", problem=True), state=None)
        same = "Those settings were in force already, so no new run was needed."
        notify("Saved, as a new run." if job.runs else same)
        here = house_path(run.house_id, self._view.name)
        go_on(here, house_path(run.house_id, self._view.name, query.changed(run=None)))
        return Poll(False)


def _progress(job: Job) -> Component:
    return notice(progress.bar(f"Making a new run: {job.stage.lower()}", job.done))
