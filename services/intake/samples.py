"""Simulated houses, imported through the same path as anybody's files."""

import tempfile
from pathlib import Path

from sqlalchemy import exists, select

from analytics.ingest import Choices, Source
from analytics.simulation import SAMPLE_NAME, SAMPLE_TIMEZONE, STREET, write_house, write_sample
from db.models import ACTIVE, HouseRow, JobRow
from services.houses.catalog import id_named
from services.intake.imports import ImportPlan, import_files
from services.jobs.attempts import Attempt
from services.jobs.records import Job, Lane, submit
from services.runtime.settings import store


def add_if_store_is_empty() -> None:
    with store().reading() as session:
        is_empty = not session.scalar(select(exists().select_from(HouseRow)))
    if is_empty:
        request([SAMPLE_NAME])


def request(names: list[str]) -> list[Job]:
    """Queue those of these simulated houses that are neither there nor on their way."""
    with store().writing() as session:
        coming = set(session.scalars(select(JobRow.subject).where(JobRow.state.in_(ACTIVE))))
        return [
            submit(session, "sample", f"Import {name}", Lane.QUICK, _plan(name), subject=name)
            for name in names
            if name not in coming and id_named(session, name) is None
        ]


def perform(attempt: Attempt) -> None:
    attempt.progress("Simulating a year", 0)
    name = attempt.job.params["name"]
    with tempfile.TemporaryDirectory(prefix="coload-") as folder:
        path = Path(folder) / "simulated.parquet"
        if name == SAMPLE_NAME:
            write_sample(path)
        else:
            write_house(path, dict(STREET)[name])
        import_files(attempt, [Source(path, path.name)])


def _plan(name: str) -> ImportPlan:
    return ImportPlan(name=name, choices=Choices(timezone=SAMPLE_TIMEZONE))
