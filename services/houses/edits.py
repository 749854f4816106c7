"""New settings for a house or its appliances, which make a new run."""

from dataclasses import replace

from analytics.model.json_values import from_json
from analytics.prepare.editing import Edits, apply_edits
from db.models import ACTIVE, Queue
from services.errors import NotFound
from services.houses.catalog import write_names
from services.houses.publishing import outcome_of, publish, stage
from services.jobs.attempts import Attempt
from services.jobs.records import Job, get_job, list_jobs, submit
from services.results import predictions
from services.runs import Run, conventions_of, open_run
from services.runtime.settings import store


def request_edit(run: Run, edits: Edits) -> Job:
    """Queue edits. They apply to whichever run is the house's latest when their turn comes."""
    with store().writing(run.house_id) as session:
        title = f"Apply settings to {run.house_name}"
        return submit(session, "edit", title, Queue.CHANGES, edits, run.house_id)


def request_time_zone(run: Run, zone: str) -> Job:
    """Queue a new run of the house, with its hours in the IANA time zone `zone`."""
    return request_edit(run, Edits(timezone=zone))


def pending_edit(run: Run) -> Job | None:
    """The house's latest edit or correction that has not ended yet."""
    kinds = "edit", "correction", "weather"
    return next(iter(list_jobs(1, house_id=run.house_id, kind=kinds, state=ACTIVE)), None)


def edit_job(run: Run, job_id: str) -> Job:
    """One of this house's jobs. Raises NotFound for another house's."""
    if (job := get_job(job_id)).house_id != run.house_id:
        raise NotFound("This house has no such job.")
    return job


def perform_edit(attempt: Attempt) -> None:
    """The task of an edit: publish a new run, unless nothing would change."""
    base = open_run(attempt.job.house_id or "")
    edits = from_json(Edits, attempt.job.params)
    house = apply_edits(base.house, edits, attempt.progress)
    if (house.appliances, house.timezone) == (base.house.appliances, base.house.timezone):
        with attempt.finishing(outcome_of([])):
            return
    attempt.progress("Mining rules", 0)
    is_rezoned = house.timezone != base.house.timezone
    cause = f"Hours moved to {house.timezone}" if is_rezoned else _cause(edits)
    conventions = conventions_of(base)
    conventions = replace(conventions, is_zone_chosen=conventions.is_zone_chosen or is_rezoned)
    run = stage(attempt.job.id, house, base, cause, conventions)
    with attempt.finishing(outcome_of([run])) as session:
        models = [kind.name for kind in predictions.KINDS]
        publish(session, run, base.id if house.usage is base.house.usage else None, models)
        write_names(session, base.house_id, house.appliances)


def _cause(edits: Edits) -> str:
    if edits == Edits(names=edits.names):
        return "Names changed"
    is_plan = edits.classes or edits.untie or edits.retie
    return "Classes and ties changed" if is_plan else "Settings changed"
