"""Files into the store: a first look at them, then a new house or an append to one."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import db.houses
import db.jobs
import db.uploads
from analytics import ingest
from analytics.errors import InputError
from analytics.ingest import Choices, Recording, Source
from analytics.model.channels import Channel
from analytics.model.house import House, Role
from analytics.model.json_values import from_json, to_json
from analytics.prepare.appending import append_upload, match_keys, new_house
from analytics.prepare.conventions import check_zone, choices_for, extended, first_conventions
from analytics.prepare.editing import Edits, apply_edits
from analytics.prepare.named_roles import check_roles, role_edits
from analytics.progress import Progress
from db.models import HouseRow, JobRow, Priority, Queue
from db.store import Transaction
from services.access import audit
from services.houses import catalog
from services.houses.publishing import PendingRun, outcome_of, publish, stage
from services.intake import commands, uploads
from services.jobs.attempts import Attempt
from services.jobs.records import Job, submit
from services.runs import Run, conventions_of, open_run
from services.runtime.settings import store

BULK_BYTES = 100 * 10**6


@dataclass(frozen=True)
class ImportPlan:
    """What to make of some files."""

    name: str = ""  # of a new house; by default, what the files call it
    house_id: str | None = None  # the house to append to
    choices: Choices = field(default_factory=Choices)
    threshold_w: float | None = None  # for every new appliance, instead of an automatic one
    fresh_thresholds: bool = False  # on an append, derive every threshold again
    roles: Mapping[str, Role] = field(default_factory=dict)  # by channel name
    is_reviewed: bool = False  # the choices name all that is left out, even if that is nothing
    force: bool = False  # append it even if it does not seem to belong


def request_survey(upload_ids: Sequence[str], plan: ImportPlan) -> Job:
    """Queue a quick look at uploads, for the review page."""
    _base(plan)
    with store().writing(plan.house_id) as session:
        title = f"Upload of {_describe(uploads.complete(session, upload_ids))}"
        return submit(session, "survey", title, Queue.QUICK, plan, plan.house_id, upload_ids)


def request_import(upload_ids: Sequence[str], plan: ImportPlan) -> Job:
    """Queue an import of uploads, or an append. A request that is sent twice gives one job."""
    base = _base(plan)
    _choices(plan, base)
    subject = hashlib.sha256(repr((list(upload_ids), to_json(plan))).encode()).hexdigest()
    with store().writing(plan.house_id or db.houses.NAMES_LOCK) as session:  # as its twin's finish
        files = uploads.complete(session, upload_ids)
        if twin := db.jobs.active(session, subject):  # so that it is not audited twice
            return Job.of(twin)
        is_bulk = sum(each.size for each in files) > BULK_BYTES
        queue = Queue.CHANGES if base else Queue.BULK if is_bulk else Queue.QUICK
        title = _announce(session, plan, base, _describe(files))
        # New houses come in hundreds, and must not keep a survey waiting.
        priority = Priority.ASKED if base else Priority.BACKLOG
        return submit(
            session, "import", title, queue, plan, plan.house_id, upload_ids, subject, priority
        )


def import_now(sources: Sequence[Source], plan: ImportPlan, progress: Progress) -> Job:
    """Import in this process, for a command that need not wait for a worker."""
    base = _base(plan)
    _choices(plan, base)
    commands.drop_killed()
    with store().writing(plan.house_id) as session:
        title = _announce(session, plan, base, _describe(sources))
        job = submit(session, "import", title, None, plan, plan.house_id)
    return commands.run_here(job.id, lambda attempt: import_files(attempt, sources), progress)


def matches(run: Run, names: Sequence[str]) -> dict[str, str]:
    """The display name of the appliance that each of these channels would be added to, if any."""
    keys = match_keys(run.house, names, _known_names(run, names))
    return {name: run.names[key] for name, key in keys.items() if key in run.house.usage.keys}


def perform_survey(attempt: Attempt) -> None:
    """The task of a survey: its findings become the job's outcome."""
    plan = from_json(ImportPlan, attempt.job.params)
    base = _base(plan)
    attempt.progress("Looking at the files", 0)
    with uploads.on_disk(attempt.job.upload_ids) as sources:
        survey = ingest.survey(sources, _choices(plan, base), _channels(base))
    with attempt.finishing(to_json(survey)):
        pass


def perform_import(attempt: Attempt) -> None:
    """The task of an import or an append of staged uploads."""
    attempt.progress("Reading files", 0)
    with uploads.on_disk(attempt.job.upload_ids) as sources:
        import_files(attempt, sources)


def import_files(attempt: Attempt, sources: Sequence[Source]) -> None:
    """Read files under the job's plan. All their houses appear in one transaction, or none does."""
    plan = from_json(ImportPlan, attempt.job.params)
    base = _base(plan)
    choices = _choices(plan, base)
    is_typed = not plan.is_reviewed
    recordings = ingest.read(sources, choices, attempt.progress, _channels(base), is_typed)
    if base:
        runs = list(_appended(attempt, plan, base, _only_one(recordings)))
    else:
        runs = [(each.name, _first_run(attempt, plan, each)) for each in recordings]
        check_roles(plan.roles, (name for _, run in runs for name in run.source_names.values()))
    with attempt.finishing(outcome_of(run for _, run in runs)) as session:
        for name, run in runs:
            if base is None:
                _add_house(session, run, _house_name(session, plan, name, len(runs)))
            publish(session, run)
        if len(runs) == 1:  # so that deleting the house takes this record too
            session.get_one(JobRow, attempt.job.id).house_id = runs[0][1].house_id
        db.uploads.discard(session, attempt.job.upload_ids)


def _base(plan: ImportPlan) -> Run | None:
    """The run that an append builds on."""
    return open_run(plan.house_id) if plan.house_id else None


def _announce(session: Transaction, plan: ImportPlan, base: Run | None, files: str) -> str:
    """Audit an upload, and return its job's title."""
    if base is None and plan.name:
        catalog.free_name(session, plan.name)  # Refuse now, and not after the reading.
    name = base.house_name if base else plan.name or "a new house"
    audit.record(session, "uploaded", f"{files}, for {name}")
    return f"Add {files} to {name}" if base else f"Import {files}"


def _first_run(attempt: Attempt, plan: ImportPlan, recording: Recording) -> PendingRun:
    channels, blocks = recording.channels, recording.blocks
    house = new_house(channels, blocks, recording.timezone, plan.threshold_w, attempt.progress)
    names = {each.key: each.name for each in house.appliances}
    house = _with_plan(house, plan, names, attempt.progress)
    attempt.progress("Mining rules", 0)
    conventions = first_conventions(plan.choices, recording)
    return stage(
        attempt.job.id, house, None, "Imported", conventions, house.blocks, recording, names
    )


def _appended(
    attempt: Attempt, plan: ImportPlan, base: Run, recording: Recording
) -> Iterator[tuple[str, PendingRun]]:
    """The next run, unless the house already holds all of this."""
    old, channels, blocks = base.house, recording.channels, recording.blocks
    arriving = [each.name for each in channels]
    check_roles(plan.roles, arriving)
    conventions = conventions_of(base)
    times = check_zone(old, conventions, recording)
    if times.conflict and not plan.force:
        raise InputError(times.conflict)
    if times.note:
        said = (*recording.report.assumptions, times.note)
        recording = replace(recording, report=replace(recording.report, assumptions=said))
    known = _known_names(base, arriving)
    keys = match_keys(old, arriving, known)
    house = append_upload(old, channels, blocks, known, plan.threshold_w, attempt.progress)
    names = {key: name for name, key in keys.items()}
    house = _with_plan(house, plan, names, attempt.progress)
    if times.zone != house.timezone:
        house = apply_edits(house, Edits(timezone=times.zone), attempt.progress)
        moved = replace(conventions.choices, timezone=times.zone)
        conventions = replace(conventions, choices=moved)
    months = [(keys[name], month) for name, month in blocks]
    changed = [at for at in months if house.blocks[at] != old.blocks.get(at)]
    if changed or (house.appliances, house.timezone) != (old.appliances, old.timezone):
        attempt.progress("Mining rules", 0)
        conventions = extended(conventions, _choices(plan, base), recording)
        run = stage(
            attempt.job.id, house, base, "Data added", conventions, changed, recording, names
        )
        yield base.house_name, run


def _with_plan(
    house: House, plan: ImportPlan, names: Mapping[str, str], progress: Progress
) -> House:
    roles = role_edits(plan.roles, names).roles
    thresholds = dict.fromkeys(house.usage.keys, plan.threshold_w) if plan.fresh_thresholds else {}
    return apply_edits(house, Edits(thresholds, roles), progress) if roles or thresholds else house


def _choices(plan: ImportPlan, base: Run | None) -> Choices:
    if base is None:
        return plan.choices
    return choices_for(base.house, conventions_of(base), plan.choices, plan.is_reviewed)


def _channels(base: Run | None) -> list[Channel]:
    return [each.channel for each in base.house.appliances] if base else []


def _known_names(run: Run, arriving: Sequence[str]) -> dict[str, str]:
    """Keys by every name that an appliance has gone by. A source's name outranks a display name.

    An appliance that arrives under its source's name takes no second channel by its display name.
    """
    with store().reading() as session:
        rows = db.houses.appliances(session, run.house_id)
    sources = {name: row.key for row in rows for name in row.source_names}
    taken = {sources.get(name) for name in arriving}
    return {row.display_name: row.key for row in rows if row.key not in taken} | sources


def _only_one(recordings: Iterator[Recording]) -> Recording:
    first = next(recordings)
    if second := next(recordings, None):
        raise InputError(
            f"These files hold several houses ({first.name}, {second.name}…). "
            "Choose the one to append."
        )
    return first


def _house_name(session: Transaction, plan: ImportPlan, own_name: str, among: int) -> str:
    """The name asked for, or else one from the files, numbered if it is taken."""
    if plan.name and among == 1:
        return catalog.free_name(session, plan.name)
    return catalog.numbered_name(session, f"{plan.name} {own_name}")


def _add_house(session: Transaction, run: PendingRun, name: str) -> None:
    row = HouseRow(id=run.house_id, name=name, folded_name=name.casefold(), latest_run_id="")
    session.add(row)
    session.flush()


def _describe(files: Sequence[uploads.Upload | Source]) -> str:
    return files[0].name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
