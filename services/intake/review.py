"""The channels of a surveyed upload as one list, and an analyst's corrections to it as a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from analytics.errors import InputError
from analytics.ingest import Survey, SurveyedChannel
from analytics.model.house import Role
from analytics.model.json_values import from_json, to_json
from services.intake.imports import ImportPlan
from services.runtime.names import tidy_name

AUTOMATIC = "automatic"


@dataclass(frozen=True)
class Correction:
    name: str
    unit: str | None  # None for a column that is not read
    role: str  # a Role, or AUTOMATIC
    included: bool


@dataclass(frozen=True)
class Row:
    source: str
    now: Correction
    channel: SurveyedChannel | None
    why_ignored: str = ""


def rows_of(survey: Survey, plan: ImportPlan) -> list[Row]:
    """Houses that share a column share its row."""
    rows: dict[str, Row] = {}
    for each in (channel for house in survey.houses for channel in house.channels):
        role = Role.MAINS if each.is_mains else plan.roles.get(each.name, AUTOMATIC)
        now = Correction(each.name, each.unit, role, each.included)
        rows.setdefault(each.source, Row(each.source, now, each))
    for source, why in (pair for house in survey.houses for pair in house.ignored.items()):
        rows.setdefault(source, Row(source, Correction(source, None, AUTOMATIC, True), None, why))
    return list(rows.values())


def merges_of(survey: Survey) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(merge for house in survey.houses for merge in house.merges))


def corrected(
    plan: ImportPlan, survey: Survey, corrections: Sequence[Correction], merges: Sequence[int]
) -> ImportPlan:
    """Only what the analyst changed becomes a choice. The rest is still left to the files."""
    rows, choices = rows_of(survey, plan), plan.choices
    if len(rows) != len(corrections):
        raise InputError("This page is out of date. Reload it.")
    names = {
        row.source: new.name if new.name == row.now.name else tidy_name(new.name)
        for row, new in zip(rows, corrections, strict=True)
    }
    for first, *others in (merges_of(survey)[place] for place in merges):
        names |= dict.fromkeys(others, names[first])
    units, mains, renamed, roles = dict(choices.units), dict(choices.mains), dict(choices.names), {}
    for row, new in zip(rows, corrections, strict=True):
        if names[row.source] != row.now.name:
            renamed[row.source] = names[row.source]
        if new.unit and new.unit != row.now.unit:
            units[row.source] = new.unit  # type: ignore[assignment]  # checked on the way out
        if (new.role == Role.MAINS) != (row.now.role == Role.MAINS):
            mains[row.source] = new.role == Role.MAINS
        if new.role not in (AUTOMATIC, Role.MAINS) and new.included and new.unit:
            roles[names[row.source]] = Role(new.role)
    leave_out = [row.source for row, new in zip(rows, corrections, strict=True) if not new.included]
    choices = replace(choices, units=units, mains=mains, names=renamed, leave_out=tuple(leave_out))
    return from_json(
        ImportPlan, to_json(replace(plan, choices=choices, roles=roles, is_reviewed=True))
    )
