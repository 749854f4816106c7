"""`coload import`: files into the store, returning once the rules are there."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from analytics.analyses.loading import sources_at
from analytics.associations.factors import slots_text
from analytics.errors import InputError
from services.cli import reading
from services.cli.reading import say
from services.cli.running import open_store
from services.houses.catalog import find_house
from services.intake import reports
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.jobs.records import Job
from services.results.changes import changes_since_last_run
from services.runs import Run, open_run, report_of
from services.runtime.names import tidy_name
from services.views.fleet_reports import report_file
from services.views.overview import flat_loads, linked_pairs
from services.views.query import house_path
from services.worker import children

SHOWN_CHANGES = SHOWN_PROBLEMS = 10
SOME_HOUSES_LEFT = 3  # the exit code. 1 is for a refusal of the whole, and 2 for wrong options.


def import_files(options: Namespace) -> None:
    for flag, is_given in ("fresh-thresholds", options.fresh_thresholds), ("force", options.force):
        if is_given and options.paths and not options.append:
            raise InputError(f"--{flag} goes with --append.")
    sources, weather = reading.sources_of(options), sources_at(options.weather)
    if not sources and not weather:
        raise InputError("Give the files to import, or --weather FILE.")
    by_source_id = options.house is None
    if by_source_id and not (options.append and sources):
        raise InputError(
            "Give --house NAME. Only files for stored houses, with --append, need none."
        )
    if options.report:
        _check_report(options.report)
    with open_store():
        is_stored = not by_source_id and (options.append or not sources)
        plan = ImportPlan(
            name="" if by_source_id else tidy_name(options.house),
            house_id=find_house(options.house) if is_stored else None,
            by_source_id=by_source_id,
            choices=reading.choices_of(options),
            threshold_w=reading.threshold_of(options),
            fresh_thresholds=options.fresh_thresholds,
            roles=reading.roles_of(options),
            end_uses=dict(options.end_uses),
            tags=options.tags,
            force=options.force,
            weather_files=len(weather),
        )
        with reading.shown_progress() as progress, children.helpers() as helpers:
            job = import_now([*sources, *weather], plan, progress, helpers)
        if job.has_report:
            _tell_of_fleet(job, options.report)
            return
        if options.report:
            say("No report was written, as only an upload of many houses has one.")
        for house_id, run_id in job.runs:
            _tell_of(open_run(house_id, run_id))
    for sentence in job.weather:
        say(sentence)
    if job.has_changed_data and not job.runs:
        say("That made no run. To take the file back: coload weather NAME --undo")
    if not job.has_changed_data:
        say(f"{plan.name} already holds all of this data, so nothing has changed.")


def _check_report(path: Path) -> None:
    """Refuse now, and not after the work."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise InputError("--report takes a file that ends in .csv or .json.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"The report cannot be written to {path}.")


def _tell_of_fleet(job: Job, report: Path | None) -> None:
    """Print the counts and the first problems. Exit with SOME_HOUSES_LEFT if there are any."""
    counts = reports.counts(job.id)
    say(reports.sentence(counts))
    for line in reports.lines(job.id, reports.PROBLEMS, SHOWN_PROBLEMS):
        say(f"  {line.source_id}: {line.outcome}. {line.detail}")
    problems = sum(counts.get(each, 0) for each in reports.PROBLEMS)
    if problems > SHOWN_PROBLEMS:
        say(f"  And {problems - SHOWN_PROBLEMS:,} more.")
    if reports.Outcome.REFUSED in counts:
        say("To add what was refused, give --force, and --source-houses to choose among them.")
    for sentence in job.weather:
        say(sentence)
    if report:
        report.write_bytes(report_file(job, report.suffix[1:].lower()))
    say(f"The whole report is {f'in {report}' if report else f'at /imports/{job.id}'}")
    if job.problem:
        raise InputError(job.problem)
    if problems:
        sys.exit(SOME_HOUSES_LEFT)


def _tell_of(run: Run) -> None:
    summary = run.info.summary
    say(f"{run.house_name}, run {run.info.number}: {summary.description}.")
    if report := report_of(run):
        reading.tell_of(report)
    if changes := changes_since_last_run(run):
        say(f"  {changes.sentence}")
        for rule in changes.rules.head(SHOWN_CHANGES).to_dict("records"):
            pair = f"{run.names[rule['antecedent']]} => {run.names[rule['consequent']]}"
            say(f"    {pair} at {slots_text('hour', [rule['hour']])}: {rule['change']}")
    for note in flat_loads(run):
        say(f"  {note}")
    if summary.note:
        say(f"  {summary.note}")
    else:
        page = house_path(run.house_id, "rules")
        say(f"  Linked pairs: {linked_pairs(run):,}. Rules: {summary.rules:,}. See {page}")
