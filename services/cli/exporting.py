"""`coload export`: the files of `analyze`, from the store."""

from argparse import Namespace

from services.access import audit
from services.cli import writing
from services.cli.running import open_store
from services.houses.catalog import find_house
from services.runs import find_run, open_run
from services.views.downloads import about_run
from services.views.stored import StoredRun


def export(options: Namespace) -> None:
    """Write a run's files. No model is trained: only those that are stored have rows."""
    settings = writing.settings_of(options)
    with open_store():
        latest = open_run(find_house(options.house))
        run = find_run(latest, options.run) if options.run else latest
        results = writing.Results.of(StoredRun(run, is_limited=False), settings, about_run(run))
        audit.record_export(f"all tables of {run.label}")
    results.write(run.label, options.out)
    results.tell_notes()
