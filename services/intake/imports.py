"""Files into the store: a first look at them, then a new house or an append to one."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import db.houses
import db.jobs
import db.tags
import db.uploads
from analytics import ingest
from analytics.ingest import Recording, Source, Survey, WeatherFile
from analytics.model.end_uses import end_use_name
from analytics.model.json_values import from_json, to_json
from analytics.prepare.named_roles import check_named
from analytics.progress import Progress
from db.models import JobRow, Priority, Queue
from db.store import Transaction
from services.access import audit
from services.houses import catalog
from services.houses.publishing import PendingRun, outcome_of, publish
from services.houses.tags import tidy_tags
from services.houses.weather import give
from services.intake import appends, commands, fleets, new_houses, uploads, weather
from services.intake.dealing import Helpers
from services.intake.plans import ImportPlan, base_of, choices_of
from services.jobs.attempts import Attempt
from services.jobs.records import Job, submit
from services.jobs.turns import NIGHT
from services.runs import Run
from services.runtime.settings import store

BULK_BYTES = 100 * 10**6


def request_survey(upload_ids: Sequence[str], plan: ImportPlan) -> Job:
    """Queue a quick look at uploads, for the review page."""
    base, plan = base_of(plan), replace(plan, by_source_id=False)  # The review offers that again.
    with store().writing(plan.house_id) as session:
        files = uploads.complete(session, upload_ids)
        queue = Queue.BULK if base and _is_bulk(files) else Queue.QUICK  # An append is read whole.
        title = f"Upload of {_describe(files)}"
        return submit(session, "survey", title, queue, plan, plan.house_id, upload_ids)


def request_import(upload_ids: Sequence[str], plan: ImportPlan) -> Job:
    """Queue an import of uploads, or an append. A request that is sent twice gives one job."""
    base = base_of(plan)
    choices_of(plan, base)
    subject = hashlib.sha256(repr((list(upload_ids), to_json(plan))).encode()).hexdigest()
    with store().writing(plan.house_id or db.houses.NAMES_LOCK) as session:  # as its twin's finish
        files = uploads.complete(session, upload_ids)
        if twin := db.jobs.active(session, subject):  # so that it is not audited twice
            return Job.of(twin)
        queue = Queue.CHANGES if base else Queue.BULK if _is_bulk(files) else Queue.QUICK
        queue = Queue.NIGHTS if plan.by_source_id else queue
        title = _announce(session, plan, base, _describe(files))
        # New houses come in hundreds, and must not keep a survey waiting.
        priority = Priority.ASKED if base or plan.by_source_id else Priority.BACKLOG
        return submit(
            session, _kind(plan), title, queue, plan, plan.house_id, upload_ids, subject, priority
        )


def import_now(
    sources: Sequence[Source], plan: ImportPlan, progress: Progress, helpers: Helpers | None = None
) -> Job:
    """Import in this process, for a command that need not wait for a worker."""
    base = base_of(plan)
    choices_of(plan, base)
    commands.drop_killed()
    with store().writing(plan.house_id) as session:
        title = _announce(session, plan, base, _describe(sources))
        job = submit(session, _kind(plan), title, None, plan, plan.house_id)
    task = partial(import_files, sources=sources, helpers=helpers)
    return commands.run_here(job.id, task, progress)


def perform_survey(attempt: Attempt) -> None:
    """The task of a survey: its findings become the job's outcome, with an append's preview."""
    plan = from_json(ImportPlan, attempt.job.params)
    base = base_of(plan)
    attempt.progress("Looking at the files", 0)
    with uploads.on_disk(attempt.job.upload_ids) as sources:
        meters, outdoors = weather.split(sources, plan)
        preview: appends.Preview | None
        if base and not meters:
            survey, preview = (
                Survey("Weather", base.house.timezone, (), False),
                appends.Preview(base.id, ()),
            )
        else:
            survey = ingest.survey(meters, choices_of(plan, base), appends.stored_channels(base))
            preview = appends.preview(attempt, plan, base, meters, survey) if base else None
        survey = weather.surveyed(survey, outdoors, plan, base) if outdoors else survey
    with attempt.finishing(to_json(survey) | {"preview": preview and to_json(preview)}):
        pass


def perform_import(attempt: Attempt) -> None:
    """The task of an import or an append of staged uploads."""
    attempt.progress("Reading files", 0)
    with uploads.on_disk(attempt.job.upload_ids) as sources:
        import_files(attempt, sources)


def import_files(
    attempt: Attempt,
    sources: Sequence[Source],
    is_simulated: bool = False,
    helpers: Helpers | None = None,
) -> None:
    """Read files under the job's plan, and store what they hold."""
    plan = from_json(ImportPlan, attempt.job.params)
    meters, outdoors = weather.split(sources, plan)
    if plan.by_source_id:
        fleets.append(attempt, plan, meters, outdoors, helpers)
    elif base := base_of(plan):
        _append(attempt, plan, base, meters, outdoors)
    else:
        recordings, dealer = fleets.read_new(attempt, plan, meters, helpers)
        if dealer:
            fleets.add(attempt, plan, dealer, recordings, outdoors)
        else:
            _add_few(attempt, plan, recordings, outdoors, is_simulated)


def _append(
    attempt: Attempt,
    plan: ImportPlan,
    base: Run,
    meters: Sequence[Source],
    outdoors: Sequence[Source],
) -> None:
    file = weather.read(outdoors, plan, base) if outdoors else None
    run = None
    if meters:
        recording = appends.read(attempt, plan, base, meters)
        run = appends.next_run(attempt.job.id, plan, base, recording, attempt.progress)
    _finish(attempt, plan, base, [(base.house_name, run)] if run else [], file)


def _add_few(
    attempt: Attempt,
    plan: ImportPlan,
    recordings: Iterable[Recording],
    outdoors: Sequence[Source],
    is_simulated: bool,
) -> None:
    runs, file = [], None
    for each in recordings:
        if outdoors and not file:
            file = weather.read_for_new(outdoors, plan, each)
        run = new_houses.first_run(attempt.job.id, plan, each, attempt.progress)
        runs.append((each.name, replace(run, house=None)))  # Twenty would fill the memory.
    channels = (name for _, run in runs for name in run.source_names.values())
    check_named(plan.roles, plan.end_uses, channels)
    _finish(attempt, plan, None, runs, file, is_simulated)


def _finish(
    attempt: Attempt,
    plan: ImportPlan,
    base: Run | None,
    runs: Sequence[tuple[str, PendingRun]],
    file: WeatherFile | None,
    is_simulated: bool = False,
) -> None:
    """Publish the runs, which come with their houses' names: all in one transaction, or none."""
    outcome = outcome_of(run for _, run in runs)
    with attempt.finishing(outcome) as session:
        if file:
            version, said = weather.keep(session, file, plan, base)
            runs = [(name, replace(run, weather=version)) for name, run in runs]
            if base and not runs:
                said |= outcome_of(give(session, base.house_id, version.id))
            outcome |= said
        for name, run in runs:
            if base is None:
                shown = new_houses.house_name(session, plan, name, len(runs) == 1)
                new_houses.add_house(session, run, shown, is_simulated)
            publish(session, run)
        for tag in tidy_tags(plan.tags):
            db.tags.add(session, [base.house_id] if base else [r.house_id for _, r in runs], tag)
        if len(runs) == 1:  # so that deleting the house takes this record too
            session.get_one(JobRow, attempt.job.id).house_id = runs[0][1].house_id
        db.uploads.discard(session, attempt.job.upload_ids)


def _announce(session: Transaction, plan: ImportPlan, base: Run | None, files: str) -> str:
    """Audit an upload, and return its job's title."""
    tidy_tags(plan.tags)  # Refuse now, and not after the reading.
    for text in plan.end_uses.values():
        end_use_name(text)
    if base is None and plan.name:
        catalog.free_name(session, plan.name)
    stored = base.house_name if base else plan.by_source_id and "the stored houses"
    name = stored or plan.name or "a new house"
    audit.record(session, "uploaded", f"{files}, for {name}")
    return f"Add {files} to {name}" if stored else f"Import {files}"


def _kind(plan: ImportPlan) -> str:
    return NIGHT if plan.by_source_id else "import"


def _is_bulk(files: Sequence[uploads.Upload]) -> bool:
    return sum(each.size for each in files) > BULK_BYTES


def _describe(files: Sequence[uploads.Upload | Source]) -> str:
    names = list(dict.fromkeys(each.name.partition("/")[0] for each in files))  # a folder is one
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")
