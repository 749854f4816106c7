"""`coload undo` and `coload correct`: taking back a change, and putting right a misreading."""

from argparse import Namespace

from analytics.prepare.correcting import Corrections
from services.cli import reading
from services.cli.reading import say
from services.cli.running import open_store
from services.houses import undoing
from services.houses.catalog import find_house
from services.houses.corrections import (
    key_of,
    keys_with_power,
    perform_corrections,
    request_corrections,
)
from services.intake import commands
from services.runs import Run, find_run, open_run


def undo(options: Namespace) -> None:
    """Take back the house's latest change, or go back to the run that is named."""
    with open_store():
        latest = open_run(find_house(options.house))
        if options.to:
            run = undoing.go_back(latest, find_run(latest, options.to).info.number)
        else:
            run = undoing.undo(latest)
    _tell_of(run)
    say(f"  To have run {latest.info.number} again, give --to {latest.info.number}.")


def correct(options: Namespace) -> None:
    """Remove channels, or read the house's files in another unit or zone."""
    with open_store():
        run = open_run(find_house(options.house))
        units = dict.fromkeys(keys_with_power(run), options.unit) if options.unit else {}
        corrections = Corrections(
            tuple(key_of(run, name) for name in options.remove),
            units | {key_of(run, name): unit for name, unit in options.units},
            options.source_timezone,
            options.start,
            options.end,
        )
        commands.drop_killed()
        job = request_corrections(run, corrections, queue=None)
        with reading.shown_progress() as progress:
            job = commands.run_here(job.id, perform_corrections, progress)
        for house_id, run_id in job.runs:
            _tell_of(open_run(house_id, run_id))
    if not job.runs:
        say(f"{run.house_name} was read that way already, so nothing has changed.")


def _tell_of(run: Run) -> None:
    info = run.info
    say(f"{run.house_name}, run {info.number}: {info.cause}. It has {info.summary.description}.")
