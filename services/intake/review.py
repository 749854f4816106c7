"""The review of an upload: its first plan, its channels, and an analyst's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from analytics.errors import InputError
from analytics.ingest import Choices, Survey, SurveyedChannel
from analytics.model import clock
from analytics.model.channels import Kind
from analytics.model.house import GivenRole, Role, given_role
from analytics.model.json_values import from_json, to_json
from services.intake.appends import Preview
from services.intake.fleets import directory
from services.intake.pending import plan_of, preview_of, survey_of
from services.intake.plans import ImportPlan, base_of
from services.jobs.records import Job
from services.runtime.names import tidy_name

AUTOMATIC = "automatic"


@dataclass(frozen=True)
class Correction:
    """What the review's controls say of one channel."""

    name: str
    unit: str | None  # None for a column that is not read
    role: str  # a load's Role or AUTOMATIC, or else its Kind
    included: bool


@dataclass(frozen=True)
class Row:
    """A column of the files, with its channel or else the reason that it is not read."""

    source: str
    now: Correction
    channel: SurveyedChannel | None
    why_ignored: str = ""


def first_plan(house_id: str | None, browser_zone: str) -> ImportPlan:
    """Return the plan for a new upload, to a house or else as new houses.

    The browser's time zone is used where the files give none. An unknown one counts as UTC.
    """
    zone = clock.zone_names().get(browser_zone.lower(), "UTC")
    return ImportPlan(house_id=house_id, choices=Choices(own_timezone=zone))


def surveyed_days(survey: Survey) -> tuple[date, date] | None:
    """Return the first and last local day of an upload, or None if no channel was read."""
    if not (read := [house for house in survey.houses if house.channels]):
        return None
    ends = min(house.start for house in read), max(house.end for house in read) - 1
    first, last = (clock.to_local(minute, survey.timezone).date() for minute in ends)
    return first, last


def stored_houses(survey: Survey) -> int:
    """Return how many of an upload's houses are stored, if it has several."""
    if len(survey.houses) < 2:
        return 0
    houses = directory()
    return sum(bool(houses.find(each.name)) for each in survey.houses)


def for_stored_houses(plan: ImportPlan) -> ImportPlan:
    """Return a reviewed plan for new houses as one that appends each to its stored house.

    Each of those has its own name, time zone and choice of channels.
    """
    choices = replace(plan.choices, timezone=None, leave_out=())
    return replace(plan, name="", choices=choices, is_reviewed=False, by_source_id=True)


def check_answered(job: Job, plan: ImportPlan) -> None:
    """Raise InputError if the plan leaves one of a survey's questions open."""
    survey, preview = survey_of(job), preview_of(job)
    if preview and len(preview.houses) > 1 and not (preview.house or plan.choices.houses):
        raise InputError("Choose the house to take first.")
    for asked in survey.questions if survey else ():
        if getattr(plan.choices, asked.field) is None:
            raise InputError(f"Answer this first: {asked.text}")


def objections(preview: Preview | None) -> list[str]:
    """Return each reason why an append does not seem to belong."""
    return [each.text for each in preview.check.objections] if preview and preview.check else []


def is_as_checked(job: Job, plan: ImportPlan) -> bool:
    """Return whether a survey's preview holds for this plan, and for the house as it is now."""
    survey, preview, surveyed = survey_of(job), preview_of(job), plan_of(job)
    if not (survey and preview and (base := base_of(plan)) and base.id == preview.run_id):
        return False
    untouched = [row.now for row in rows_of(survey, surveyed)]
    return corrected(surveyed, survey, untouched, []).choices == plan.choices


def rows_of(survey: Survey, plan: ImportPlan) -> list[Row]:
    """Return a row for each column of the files. Houses that share a column share its row."""
    rows: dict[str, Row] = {}
    for each in (channel for house in survey.houses for channel in house.channels):
        kind = Kind.TOTAL if each.is_mains and each.kind is Kind.LOAD else each.kind  # by 0.1.0
        given = plan.roles.get(each.name)
        role = kind if kind is not Kind.LOAD else given if isinstance(given, Role) else AUTOMATIC
        now = Correction(each.name, each.unit, role, each.included)
        rows.setdefault(each.source, Row(each.source, now, each))
    for source, why in (pair for house in survey.houses for pair in house.ignored.items()):
        rows.setdefault(source, Row(source, Correction(source, None, AUTOMATIC, True), None, why))
    return list(rows.values())


def merges_of(survey: Survey) -> list[tuple[str, ...]]:
    """Return each group of columns that look like halves of one appliance."""
    return list(dict.fromkeys(merge for house in survey.houses for merge in house.merges))


def corrected(
    plan: ImportPlan, survey: Survey, corrections: Sequence[Correction], merges: Sequence[int]
) -> ImportPlan:
    """Return the plan with a correction for each of `rows_of`, and these of `merges_of` made.

    Only what the analyst changed becomes a choice. The rest is still left to the files.
    """
    rows, choices = rows_of(survey, plan), plan.choices
    names = {
        row.source: new.name if new.name == row.now.name else tidy_name(new.name)
        for row, new in zip(rows, corrections, strict=True)
    }
    for first, *others in (merges_of(survey)[place] for place in merges):
        names |= dict.fromkeys(others, names[first])
    units, kinds, renamed = dict(choices.units), dict(choices.kinds), dict(choices.names)
    roles: dict[str, GivenRole] = {}
    for row, new in zip(rows, corrections, strict=True):
        if names[row.source] != row.now.name:
            renamed[row.source] = names[row.source]
        if new.unit and new.unit != row.now.unit:
            units[row.source] = new.unit  # type: ignore[assignment]  # checked on the way out
        if (kind := _kind(new.role)) is not _kind(row.now.role):
            kinds[row.source] = kind
        is_role = kind is Kind.LOAD and new.role != AUTOMATIC
        # A kind is given as the role too, so that neither a stored kind nor a guess overrules it.
        is_new_kind = row.source in kinds and kind is not Kind.TEMPERATURE
        if (is_role or is_new_kind) and new.included and new.unit:
            roles[names[row.source]] = given_role(new.role) if is_role else kind
    leave_out = [row.source for row, new in zip(rows, corrections, strict=True) if not new.included]
    choices = replace(choices, units=units, kinds=kinds, names=renamed, leave_out=tuple(leave_out))
    return from_json(
        ImportPlan, to_json(replace(plan, choices=choices, roles=roles, is_reviewed=True))
    )


def _kind(role: str) -> Kind:
    """Return the kind that a Correction's `role` stands for."""
    return Kind(role) if role in set(Kind) else Kind.TOTAL if role == Role.MAINS else Kind.LOAD


def preview_in(channel: SurveyedChannel, unit: str) -> tuple[float | None, ...] | None:
    """Return a channel's preview as it would be in another unit.

    None if that takes more than a factor, as between a counter and power.
    """
    if unit == channel.unit:
        return channel.preview
    watts = {"W": 1.0, "kW": 1000.0}
    if (hours := channel.step_seconds / 3600) > 0:
        watts |= {"Wh": 1 / hours, "kWh": 1000 / hours}
    for sizes in (watts, {"Wh counter": 1, "kWh counter": 1000}):
        if unit in sizes and channel.unit in sizes:
            factor = sizes[unit] / sizes[channel.unit]
            return tuple(None if each is None else each * factor for each in channel.preview)
    return None
