"""Files into the store: a first look at them, then a new house or an append to one."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import db.houses
import db.jobs
import db.tags
import db.uploads
from analytics import ingest
from analytics.ingest import Recording, Source, Survey
from analytics.model.end_uses import end_use_name
from analytics.model.json_values import from_json, to_json
from analytics.prepare.appending import new_house
from analytics.prepare.conventions import first_conventions
from analytics.prepare.named_roles import check_named
from analytics.prepare.silences import unplugged_notes
from analytics.progress import Progress
from db.models import HouseRow, JobRow, Priority, Queue
from db.store import Transaction
from services.access import audit
from services.houses import catalog
from services.houses.publishing import PendingRun, outcome_of, publish, stage
from services.houses.tags import tidy_tags
from services.houses.weather import give
from services.intake import appends, commands, uploads, weather
from services.intake.plans import ImportPlan, base_of, choices_of, with_settings
from services.jobs.attempts import Attempt
from services.jobs.records import Job, submit
from services.runs import Run
from services.runtime.settings import store

BULK_BYTES = 100 * 10**6


def request_survey(upload_ids: Sequence[str], plan: ImportPlan) -> Job:
    """Queue a quick look at uploads, for the review page."""
    base = base_of(plan)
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
        title = _announce(session, plan, base, _describe(files))
        # New houses come in hundreds, and must not keep a survey waiting.
        priority = Priority.ASKED if base else Priority.BACKLOG
        return submit(
            session, "import", title, queue, plan, plan.house_id, upload_ids, subject, priority
        )


def import_now(sources: Sequence[Source], plan: ImportPlan, progress: Progress) -> Job:
    """Import in this process, for a command that need not wait for a worker."""
    base = base_of(plan)
    choices_of(plan, base)
    commands.drop_killed()
    with store().writing(plan.house_id) as session:
        title = _announce(session, plan, base, _describe(sources))
        job = submit(session, "import", title, None, plan, plan.house_id)
    return commands.run_here(job.id, lambda attempt: import_files(attempt, sources), progress)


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


def import_files(attempt: Attempt, sources: Sequence[Source], is_simulated: bool = False) -> None:
    """Read files under the job's plan. All their houses appear in one transaction, or none does."""
    plan = from_json(ImportPlan, attempt.job.params)
    base = base_of(plan)
    meters, outdoors = weather.split(sources, plan)
    runs, file = [], None
    if base:
        file = weather.read(outdoors, plan, base, base.house.timezone) if outdoors else None
        made = appends.next_run(attempt, plan, base, meters) if meters else ()
        runs = [(base.house_name, run) for run in made]
    else:
        is_typed = not plan.is_reviewed
        for each in ingest.read(meters, plan.choices, attempt.progress, is_typed=is_typed):
            if outdoors and not file:
                file = weather.read(outdoors, plan, None, each.timezone)
            runs.append((each.name, _first_run(attempt, plan, each)))
        check_named(
            plan.roles,
            plan.end_uses,
            (name for _, run in runs for name in run.source_names.values()),
        )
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
                _add_house(session, run, _house_name(session, plan, name, len(runs)), is_simulated)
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
    name = base.house_name if base else plan.name or "a new house"
    audit.record(session, "uploaded", f"{files}, for {name}")
    return f"Add {files} to {name}" if base else f"Import {files}"


def _first_run(attempt: Attempt, plan: ImportPlan, recording: Recording) -> PendingRun:
    channels, blocks = recording.channels, recording.blocks
    house = new_house(channels, blocks, recording.timezone, plan.threshold_w, attempt.progress)
    names = {each.key: each.name for each in house.appliances}
    recording = recording.with_notes(unplugged_notes(house, names))
    house = with_settings(house, plan, names, attempt.progress)
    attempt.progress("Mining rules", 0)
    conventions = first_conventions(plan.choices, recording)
    return stage(
        attempt.job.id, house, None, "Imported", conventions, house.blocks, recording, names
    )


def _house_name(session: Transaction, plan: ImportPlan, own_name: str, among: int) -> str:
    """The name asked for, or else one from the files, numbered if it is taken."""
    if plan.name and among == 1:
        return catalog.free_name(session, plan.name)
    return catalog.numbered_name(session, f"{plan.name} {own_name}")


def _add_house(session: Transaction, run: PendingRun, name: str, is_simulated: bool) -> None:
    row = HouseRow(id=run.house_id, name=name, folded_name=name.casefold(), latest_run_id="")
    row.is_simulated = is_simulated
    session.add(row)
    session.flush()


def _is_bulk(files: Sequence[uploads.Upload]) -> bool:
    return sum(each.size for each in files) > BULK_BYTES


def _describe(files: Sequence[uploads.Upload | Source]) -> str:
    return files[0].name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
