"""New thresholds, roles, parents or time zone for a house, which make a new run."""

from analytics.model.json_values import from_json
from analytics.prepare.houses import Edits, edited
from db.models import ACTIVE, JobRow
from services.errors import NotFound
from services.houses.publishing import draft, outcome_of, publish
from services.jobs.attempts import Attempt
from services.jobs.records import Job, Lane, get_job, list_jobs, submit
from services.runs import Run, open_run
from services.runtime.settings import store


def request_edit(run: Run, edits: Edits) -> Job:
    """The edits apply to whichever run is the house's latest when their turn comes."""
    with store().writing() as session:
        title = f"Apply settings to {run.house_name}"
        return submit(session, "edit", title, Lane.QUICK, edits, run.house_id)


def pending_edit(run: Run) -> Job | None:
    """The house's latest edit that has not ended yet."""
    waiting = JobRow.house_id == run.house_id, JobRow.kind == "edit", JobRow.state.in_(ACTIVE)
    return next(iter(list_jobs(*waiting, limit=1)), None)


def edit_job(run: Run, job_id: str) -> Job:
    if (job := get_job(job_id)).house_id != run.house_id:
        raise NotFound("This house has no such job.")
    return job


def perform_edit(attempt: Attempt) -> None:
    base = open_run(attempt.job.house_id or "")
    house = edited(base.house, from_json(Edits, attempt.job.params), attempt.progress)
    if (house.appliances, house.timezone) == (base.house.appliances, base.house.timezone):
        with attempt.finishing(outcome_of([])):
            return
    attempt.progress("Mining rules", 0)
    is_rezoned = house.timezone != base.house.timezone
    cause = f"Hours moved to {house.timezone}" if is_rezoned else "Settings changed"
    run = draft(attempt.job.id, house, base, cause)
    with attempt.finishing(outcome_of([run])) as session:
        publish(session, run)
