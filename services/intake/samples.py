"""Simulated houses, imported through the same path as anybody's files."""

import tempfile
from pathlib import Path

from analytics.ingest import Choices, Source
from analytics.simulation import SAMPLE_NAME, SAMPLE_TIMEZONE, STREET, write_house, write_sample
from db.houses import NAMES_LOCK, id_named, removals
from db.models import JobState, Priority, Queue
from services.houses.catalog import count_houses
from services.intake.imports import import_files
from services.intake.plans import ImportPlan
from services.jobs.attempts import Attempt
from services.jobs.records import list_jobs, submit
from services.runtime.settings import store

_STREET_NAMES = [name for name, _ in STREET]


def add_if_store_is_new() -> None:
    """Queue the simulated sample house, so that a first visit has something to show.

    A store is not new once a house has been deleted from it, or the sample's import cancelled.
    """
    with store().reading() as session:
        has_lost_houses = removals(session) > 0
    if not (
        count_houses() or has_lost_houses or list_jobs(kind="sample", state=JobState.CANCELLED)
    ):
        request_sample_house()


def request_sample_house() -> None:
    """Queue the import of the sample house, unless it is there or on its way."""
    _request([SAMPLE_NAME])


def request_street() -> None:
    """Queue the import of each house of the simulated street that is not there yet."""
    _request(_STREET_NAMES)


def has_street() -> bool:
    """Return whether the whole simulated street is stored."""
    with store().reading() as session:
        return all(id_named(session, name) for name in _STREET_NAMES)


def _request(names: list[str]) -> None:
    """Queue those of these simulated houses that are neither there nor on their way."""
    for name in names:
        plan = ImportPlan(name=name, choices=Choices(timezone=SAMPLE_TIMEZONE))
        with store().writing(NAMES_LOCK) as session:
            if id_named(session, name) is None:
                order = "sample", f"Import {name}", Queue.QUICK, plan
                submit(session, *order, subject=name, priority=Priority.BACKLOG)


def perform(attempt: Attempt) -> None:
    """The task of a sample: simulate the house, and import it."""
    attempt.progress("Simulating a year", 0)
    name = attempt.job.params["name"]
    with tempfile.TemporaryDirectory(prefix="coload-") as folder:
        path = Path(folder) / "simulated.parquet"
        if name == SAMPLE_NAME:
            write_sample(path)
        else:
            write_house(path, dict(STREET)[name])
        import_files(attempt, [Source(path, path.name)], is_simulated=True)
