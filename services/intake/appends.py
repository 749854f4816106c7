"""An upload added to a stored house: this house's rows of it, the check, and the next run."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import db.houses
from analytics import ingest
from analytics.errors import InputError
from analytics.ingest import Recording, Source, Survey
from analytics.model.channels import Channel
from analytics.model.house import House
from analytics.model.spelling import listed
from analytics.prepare.appending import append_upload, match_keys
from analytics.prepare.belonging import AppendCheck, Cause, check_append
from analytics.prepare.conventions import Conventions, check_zone, extended
from analytics.prepare.editing import Edits, apply_edits
from analytics.prepare.loose_ends import with_disproved_cleared
from analytics.prepare.named_roles import check_named
from analytics.prepare.net_totals import newly_net, with_net_totals
from analytics.prepare.silences import unplugged_notes
from analytics.prepare.source_ids import own_house
from analytics.progress import Progress
from services.houses.publishing import PendingRun, stage
from services.intake.plans import ImportPlan, choices_of, with_settings
from services.jobs.attempts import Attempt
from services.runs import Run, conventions_of, holding
from services.runtime.settings import store


@dataclass(frozen=True)
class Preview:
    """What an append would do, from the whole upload. It is stored as JSON."""

    run_id: str  # against which it was checked
    houses: tuple[str, ...]  # in the files
    house: str | None = None  # the one of them that is taken; None until the analyst chooses
    check: AppendCheck | None = None  # None until the files can be read as one house
    problem: str | None = None  # why they cannot


class _WhichHouse(InputError):
    """The files hold several houses, and nothing says which of them is this one."""

    def __init__(self, names: Sequence[str], base: Run) -> None:
        super().__init__(
            f"These files hold several houses ({listed(names)}), and it is not clear which is "
            f"{base.house_name}. Choose one, with --source-houses or the API's `houses`."
        )


class NotBelonging(InputError):
    """The check objects to an append that was not forced."""

    def __init__(self, check: AppendCheck, base: Run) -> None:
        self.reasons = " ".join(each.text for each in check.objections)
        super().__init__(
            f"This does not seem to belong to {base.house_name}, so nothing was added. "
            f"{self.reasons} "
            "To add it anyway, give --force, or force=yes in the API, or confirm it in its review."
        )


def preview(
    attempt: Attempt, plan: ImportPlan, base: Run, sources: Sequence[Source], survey: Survey
) -> Preview:
    """Read all of an upload, and return what appending it would do. Nothing is stored."""
    houses = [each.name for each in survey.houses]
    recording, problem = None, None
    try:
        recording = _read(attempt, plan, base, sources, houses)
    except _WhichHouse, ingest.OpenQuestion:
        pass  # The review asks.
    except InputError as error:  # The review's corrections may put it right.
        problem = str(error)
    if recording is None:
        chosen = next(iter(plan.choices.houses), None) or _own_house(base, houses)
        return Preview(base.id, tuple(dict.fromkeys(houses)), chosen, problem=problem)
    every = tuple(dict.fromkeys([*houses, recording.name]))
    names = [each.name for each in recording.channels]
    keys = match_keys(base.house, names, _known_names(base, names))
    recording = with_disproved_cleared(base.house, recording, keys)
    check = _check(base.house, conventions_of(base), recording, keys, attempt.progress)
    return Preview(base.id, every, recording.name, check)


def read(attempt: Attempt, plan: ImportPlan, base: Run, sources: Sequence[Source]) -> Recording:
    """Read this house's rows of an upload. Raises InputError if the plan names others' channels."""
    recording = _read(attempt, plan, base, sources, [])
    check_named(plan.roles, plan.end_uses, [each.name for each in recording.channels])
    return recording


def next_run(
    job_id: str, plan: ImportPlan, base: Run, recording: Recording, progress: Progress
) -> PendingRun | None:
    """Return the run that an upload's readings make, or None if the house holds them all already.

    Raises NotBelonging, before anything is stored, if they do not belong and are not forced.
    """
    arriving = [each.name for each in recording.channels]
    known = _known_names(base, arriving)
    keys = match_keys(base.house, arriving, known)
    recording = with_disproved_cleared(base.house, recording, keys)
    channels, blocks = recording.channels, recording.blocks
    old = holding(base.house, ((keys[name], month) for name, month in blocks))
    conventions = conventions_of(base)
    check = _check(old, conventions, recording, keys, progress)
    if check.objections and not plan.force:
        raise NotBelonging(check, base)
    times = check_zone(old, conventions, recording)
    recording = _reported(recording, check, times.note)
    house = append_upload(old, channels, blocks, known, plan.threshold_w, progress)
    names = {key: name for name, key in keys.items()}
    recording = recording.with_notes(unplugged_notes(house, names))
    house = with_settings(house, plan, names, progress)
    totals = list(newly_net(house, recording, keys, conventions.choices.kinds))
    house = with_net_totals(house, totals, progress)
    recording = recording.with_notes(f"{each.name} is now a net total." for each in totals)
    if times.zone != house.timezone:
        house = apply_edits(house, Edits(timezone=times.zone), progress)
        moved = replace(conventions.choices, timezone=times.zone)
        conventions = replace(conventions, choices=moved)
    months = [(keys[name], month) for name, month in blocks]
    changed = [at for at in months if house.blocks.get(at) != old.blocks.get(at)]
    if not changed and (house.appliances, house.timezone) == (old.appliances, old.timezone):
        return None
    progress("Mining rules", 0)
    conventions = extended(conventions, choices_of(plan, base), recording)
    return stage(job_id, house, base, "Data added", conventions, changed, recording, names)


def matches(run: Run, names: Sequence[str]) -> dict[str, str]:
    """The display name of the appliance that each of these channels would be added to, if any."""
    keys = match_keys(run.house, names, _known_names(run, names))
    return {name: run.names[key] for name, key in keys.items() if key in run.house.usage.keys}


def stored_channels(base: Run | None) -> list[Channel]:
    """The channels that a run has, so that an upload's are read alike."""
    return [each.channel for each in base.house.appliances] if base else []


def _read(
    attempt: Attempt, plan: ImportPlan, base: Run, sources: Sequence[Source], seen: list[str]
) -> Recording:
    """Read this house's rows of an upload. The houses that were chosen among join `seen`."""

    def choose(names: Sequence[str]) -> str:
        seen.extend(names)
        if own := _own_house(base, names):
            return own
        raise _WhichHouse(names, base)

    choices, previous = choices_of(plan, base), stored_channels(base)
    recordings = ingest.read(sources, choices, attempt.progress, previous, choose=choose)
    first = next(recordings)
    if second := next(recordings, None):
        raise _WhichHouse([first.name, second.name], base)
    return first


def _check(
    house: House,
    conventions: Conventions,
    recording: Recording,
    keys: Mapping[str, str],
    progress: Progress,
) -> AppendCheck:
    progress("Comparing with the stored readings", 0)
    return check_append(house, conventions, recording, keys, int(time.time()) // 60)


def _reported(recording: Recording, check: AppendCheck, zone_note: str | None) -> Recording:
    """Return the recording, with what its append replaces and overrules in its report."""
    forced = [f"Added by force: {each.text}" for each in check.objections]
    said = (*recording.report.assumptions, *filter(None, [zone_note]), *forced)
    report = replace(recording.report, assumptions=said, replaced=check.replaced)
    # A new id alone is a meter that was exchanged. With more amiss, the files may be another's.
    is_own = all(each.cause is Cause.SOURCE_ID for each in check.objections)
    return replace(recording, report=report, source_id=recording.source_id if is_own else None)


def _own_house(base: Run, names: Sequence[str]) -> str | None:
    return own_house(names, conventions_of(base).source_id, base.house_name)


def _known_names(run: Run, arriving: Sequence[str]) -> Mapping[str, str]:
    """Keys by every name that an appliance has gone by. A source's name outranks a display name.

    An appliance that arrives under its source's name takes no second channel by its display name.
    """
    with store().reading() as session:
        rows = db.houses.appliances(session, run.house_id)
    sources = {name: row.key for row in rows for name in row.source_names}
    taken = {sources.get(name) for name in arriving}
    return {row.display_name: row.key for row in rows if row.key not in taken} | sources
