"""`coload export`: the files of `analyze`, from the store."""

from argparse import Namespace

from analytics.errors import InputError
from services.access import audit
from services.cli import writing
from services.cli.running import open_store
from services.houses.catalog import find_house
from services.runs import Run, open_run, runs_of
from services.views.downloads import about_run
from services.views.stored import StoredRun


def export(options: Namespace) -> None:
    """Write a run's files. No model is trained: only those that are stored have rows."""
    settings = writing.settings_of(options)
    with open_store():
        run = _run(find_house(options.house), options.run)
        results = writing.Results.of(StoredRun(run, is_limited=False), settings, about_run(run))
        audit.record_export(f"all tables of {run.label}")
    results.write(run.label, options.out)
    results.tell_notes()


def _run(house_id: str, wanted: str | None) -> Run:
    latest = open_run(house_id)
    if wanted is None:
        return latest
    runs = runs_of(latest)
    for each in runs:
        if wanted in (each.id, str(each.number)):
            return open_run(house_id, each.id)
    raise InputError(f"{latest.house_name} has no run {wanted}. Its latest is {runs[0].number}.")
