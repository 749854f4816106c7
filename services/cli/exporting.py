"""`coload export`: the files of `analyze`, from the store."""

from argparse import Namespace

from analytics.analyses.loading import events_note
from analytics.ingest import Choices, read_events
from services.access import audit
from services.cli import reading, writing
from services.cli.running import open_store
from services.houses.catalog import find_house
from services.runs import find_run, open_run, zone_of
from services.views.downloads import about_run
from services.views.stored import StoredRun, WithOtherEvents


def export(options: Namespace) -> None:
    """Write a run's files. No model is trained: only those that are stored have rows."""
    settings = writing.settings_of(options)
    with open_store():
        latest = open_run(find_house(options.house))
        run = find_run(latest, options.run) if options.run else latest
        subject, about, note = StoredRun(run, is_limited=False), about_run(run), None
        if file := reading.events_of(options):
            events = read_events(file, zone_of(run), Choices(day_first=options.day_first))
            subject, about = WithOtherEvents(run, events), about | {"events": file.name}
        if subject.house.events:
            note = events_note(subject.house)
        results = writing.Results.of(subject, settings, about)
        audit.record_export(f"all tables of {run.label}")
    results.write(run.label, options.out)
    results.tell_notes(note)
