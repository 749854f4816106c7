"""`coload import`: files into the store, returning once the rules are there."""

from argparse import Namespace

from analytics.analyses.loading import sources_at
from analytics.associations.factors import slots_text
from analytics.errors import InputError
from services.cli import reading
from services.cli.reading import say
from services.cli.running import open_store
from services.houses.catalog import find_house
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.results.changes import changes_since_last_run
from services.runs import Run, open_run, report_of
from services.runtime.names import tidy_name
from services.views.overview import flat_loads, linked_pairs
from services.views.query import house_path

SHOWN_CHANGES = 10


def import_files(options: Namespace) -> None:
    for flag, is_given in ("fresh-thresholds", options.fresh_thresholds), ("force", options.force):
        if is_given and options.paths and not options.append:
            raise InputError(f"--{flag} goes with --append.")
    sources, weather = reading.sources_of(options), sources_at(options.weather)
    if not sources and not weather:
        raise InputError("Give the files to import, or --weather FILE.")
    with open_store():
        plan = ImportPlan(
            name=tidy_name(options.house),
            house_id=find_house(options.house) if options.append or not sources else None,
            choices=reading.choices_of(options),
            threshold_w=reading.threshold_of(options),
            fresh_thresholds=options.fresh_thresholds,
            roles=reading.roles_of(options),
            end_uses=dict(options.end_uses),
            tags=options.tags,
            force=options.force,
            weather_files=len(weather),
        )
        with reading.shown_progress() as progress:
            job = import_now([*sources, *weather], plan, progress)
        for house_id, run_id in job.runs:
            _tell_of(open_run(house_id, run_id))
    for sentence in job.weather:
        say(sentence)
    if job.has_changed_data and not job.runs:
        say("That made no run. To take the file back: coload weather NAME --undo")
    if not job.has_changed_data:
        say(f"{plan.name} already holds all of this data, so nothing has changed.")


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
