"""Taking back a change, and putting right how a house's files were read."""

from datetime import date

from pydantic import Field, Json

from analytics.analyses.settings import Many, Settings
from analytics.ingest import PlainUnit
from analytics.prepare.correcting import Corrections
from services.houses import undoing
from services.houses.corrections import key_of, request_corrections
from services.runs import find_run, open_run
from services.web.api.houses import JobStatus, MadeRun
from services.web.api.routes import endpoint


class Undo(Settings):
    run: str | None = Field(
        None, description="The run to take back. If it is not the latest, nothing is done"
    )
    to: str | None = Field(None, description="The number or id of a run to go back to instead")


class Correct(Settings):
    remove: Many[str] = Field((), description="Channels to take out, by key or name")
    units: Json[dict[str, PlainUnit]] = Field(
        default_factory=dict, description="A JSON object of true units, by channel"
    )
    source_timezone: str | None = Field(None, description="The true zone of times without one")
    start: date | None = Field(None, description="The first day to correct, if not all")
    end: date | None = None


@endpoint("POST", "/houses/<house_id>/undo", status=201)
def post_undo(house_id: str, form: Undo) -> MadeRun:
    """Take back the latest change, in a new run. Name the `run`, so that a retry undoes no more."""
    latest = open_run(house_id)
    latest = find_run(latest, form.run) if form.run else latest
    if form.to:
        run = undoing.go_back(latest, find_run(latest, form.to).info.number)
    else:
        run = undoing.undo(latest)
    return MadeRun(house=house_id, run=run.id)


@endpoint("POST", "/houses/<house_id>/corrections", status=202)
def post_corrections(house_id: str, form: Correct) -> JobStatus:
    """Remove channels, or read the house's files in another unit or zone."""
    run = open_run(house_id)
    removed = tuple(key_of(run, name) for name in form.remove)
    units = {key_of(run, name): unit for name, unit in form.units.items()}
    corrections = Corrections(removed, units, form.source_timezone, form.start, form.end)
    return JobStatus.of(request_corrections(run, corrections))
