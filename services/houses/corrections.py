"""Correcting how a house's files were read, which makes a new run."""

from dataclasses import replace

import db.houses
from analytics.errors import InputError
from analytics.model.json_values import from_json
from analytics.model.spelling import chosen, listed
from analytics.prepare.correcting import Corrections, apply_corrections, check_corrections
from db.models import Queue
from services.access import audit
from services.houses import clocks
from services.houses.publishing import outcome_of, publish, stage
from services.jobs.attempts import Attempt
from services.jobs.records import Job, submit
from services.runs import Run, conventions_of, open_run
from services.runtime.settings import store


def key_of(run: Run, name: str) -> str:
    """The key of the run's channel that has this key, this name on screen or this source name."""
    keys = {each.name: each.key for each in run.house.appliances}
    shown = {run.names[key]: key for key in run.house.usage.keys}
    if key := name if name in run.house.usage.keys else chosen(keys | shown, name.strip()):
        return key
    raise InputError(f"{run.house_name} has no channel '{name}', only {listed(list(shown), 60)}.")


def keys_with_power(run: Run) -> list[str]:
    """The keys of the channels that have a unit to correct."""
    return [each.key for each in run.house.appliances if each.channel.has_power]


def request_corrections(
    run: Run, corrections: Corrections, queue: Queue | None = Queue.CHANGES
) -> Job:
    """Queue corrections of the house's latest run. With no queue, the caller does the job."""
    check_corrections(open_run(run.house_id).house, corrections)
    with store().writing(run.house_id) as session:
        audit.record(session, "corrected", f"{run.house_name}: {_cause(run, corrections)}")
        title = f"Correct {run.house_name}"
        return submit(session, "correction", title, queue, corrections, run.house_id)


def perform_corrections(attempt: Attempt) -> None:
    """The task of corrections: publish a new run, unless the files were read so already."""
    base = open_run(attempt.job.house_id or "")
    corrections = from_json(Corrections, attempt.job.params)
    runs = []
    if new := apply_corrections(base.house, conventions_of(base), corrections, attempt.progress):
        removed = (*new.conventions.removed, *_source_names(base, corrections.removed))
        conventions = replace(new.conventions, removed=tuple(dict.fromkeys(removed)))
        attempt.progress("Mining rules", 0)
        cause = _cause(base, corrections)
        runs.append(stage(attempt.job.id, new.house, base, cause, conventions, new.changed))
    with attempt.finishing(outcome_of(runs)) as session:
        for run in runs:
            publish(session, clocks.with_weather_moved(session, run, base.house))
            clocks.move_events(session, run, base.house)


def _source_names(run: Run, keys: tuple[str, ...]) -> list[str]:
    """Every name under which these channels have arrived."""
    with store().reading() as session:
        rows = db.houses.appliances(session, run.house_id)
    return [name for row in rows if row.key in keys for name in row.source_names]


def _cause(run: Run, corrections: Corrections) -> str:
    said = []
    if corrections.removed:
        said.append(f"{listed([run.names[key] for key in corrections.removed], 3)} removed")
    for unit in dict.fromkeys(corrections.units.values()):
        names = [run.names[key] for key, own in corrections.units.items() if own == unit]
        said.append(f"{listed(names, 3)} read in {unit}")
    if corrections.source_timezone:
        said.append(f"Times read as {corrections.source_timezone}")
    return "; ".join(said)
